CREATE TABLE pages (
    url   TEXT PRIMARY KEY NOT NULL,
    body  BLOB NOT NULL,
    score REAL
);
