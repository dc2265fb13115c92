CREATE TYPE status AS ENUM ('active', 'on hold');
CREATE TABLE users (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    mail text NOT NULL,
    nickname text,
    age integer,
    status status NOT NULL,
    joined timestamptz NOT NULL
);
CREATE TABLE settings (id integer PRIMARY KEY, value text);
CREATE TABLE sessions (id integer);
ALTER TABLE users RENAME mail TO email;
ALTER TABLE users DROP nickname;
DROP TABLE sessions;

CREATE TYPE "Odd Kind" AS ENUM ('', '2d', 'ALL', 'self', 'a b', 'a_b');
CREATE TYPE nothing AS ENUM ();
CREATE TABLE "type" (
    "fn" text NOT NULL, "self" integer, "2fa" boolean, "e-mail" text, e_mail text, "größe" real,
    "table" text, "createdAt" date, "🙂" "Odd Kind"[], "Option" bytea
);
COMMENT ON TABLE "type" IS '    ``` Not a [test], <b>
```';
CREATE TABLE std ();
