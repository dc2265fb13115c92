CREATE TYPE status AS ENUM ('active', 'on hold');

CREATE TABLE customers (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    token  uuid NOT NULL DEFAULT gen_random_uuid(),
    email  text NOT NULL UNIQUE,
    status status NOT NULL DEFAULT 'active',
    tags   text[] NOT NULL DEFAULT '{}',
    age    integer
);

COMMENT ON TABLE customers IS 'Everyone who has an account.';
