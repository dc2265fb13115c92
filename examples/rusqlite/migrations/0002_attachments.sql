CREATE TABLE attachments (
    note_id INTEGER NOT NULL REFERENCES notes,
    content BLOB NOT NULL
);
