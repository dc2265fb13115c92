CREATE TABLE notes (
    id      INTEGER PRIMARY KEY,
    title   TEXT NOT NULL,
    type    TEXT NOT NULL DEFAULT 'plain',
    pinned  BOOLEAN NOT NULL DEFAULT 0,
    due     DATETIME
);
