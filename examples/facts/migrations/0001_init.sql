CREATE TABLE facts (
    id INTEGER PRIMARY KEY,
    claim TEXT NOT NULL,
    provenance TEXT,
    recorded_at TEXT NOT NULL DEFAULT (datetime('now'))
);
