//! A small knowledge base. It compiles, and every path but the nightly ingest works.

pub mod ingest;

use rusqlite::{Connection, Result};

const MIGRATIONS: [&str; 2] = [
    include_str!("../migrations/0001_init.sql"),
    include_str!("../migrations/0002_split_provenance.sql"),
];

pub fn open() -> Result<Connection> {
    let db = Connection::open_in_memory()?;
    MIGRATIONS.iter().try_for_each(|migration| db.execute_batch(migration))?;
    Ok(db)
}

pub fn record(db: &Connection, claim: &str, source: &str) -> Result<()> {
    db.execute("INSERT INTO facts (claim) VALUES (?1)", [claim])?;
    db.execute("INSERT INTO fact_sources VALUES (last_insert_rowid(), ?1)", [source])?;
    Ok(())
}

pub fn claims_from(db: &Connection, source: &str) -> Result<Vec<String>> {
    let mut claims = db.prepare(
        "SELECT claim FROM facts JOIN fact_sources ON fact_id = id \
         WHERE provenance = ?1 ORDER BY recorded_at",
    )?;
    claims.query_map([source], |row| row.get(0))?.collect()
}
