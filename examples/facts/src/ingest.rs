//! The nightly ingest, which nobody thought of when `provenance` moved.

use rusqlite::{Connection, Result};

pub fn ingest(db: &Connection, feed: &[(String, String)]) -> Result<()> {
    for row in feed.iter().cloned() {
        db.execute("INSERT INTO facts (claim, provenance) VALUES (?1, ?2)", row)?;
    }
    Ok(())
}
