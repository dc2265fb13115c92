-- A fact can have several sources.
CREATE TABLE fact_sources (
    fact_id INTEGER NOT NULL REFERENCES facts (id) ON DELETE CASCADE,
    provenance TEXT NOT NULL,
    PRIMARY KEY (fact_id, provenance)
);
INSERT INTO fact_sources SELECT id, provenance FROM facts WHERE provenance IS NOT NULL;
ALTER TABLE facts DROP COLUMN provenance;
