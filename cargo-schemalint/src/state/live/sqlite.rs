//! A SQLite file.

use std::path::Path;

use rusqlite::OpenFlags;
use schemalint_core::model::Dialect;

use super::Connection;

/// In the order of creation, without the tables that a virtual table keeps for itself.
const DDL: &str = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' \
    AND tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') \
    ORDER BY type <> 'table', rowid";

/// What an application registers on its own connection, or attaches to it, is missing on ours.
const NOT_OURS: [&str; 4] =
    ["no such function", "no such module", "no such collation", "unknown database"];

pub(super) fn open(path: &Path) -> anyhow::Result<Box<dyn Connection>> {
    Ok(Box::new(rusqlite::Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?))
}

impl Connection for rusqlite::Connection {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn ddl(&mut self) -> anyhow::Result<Vec<String>> {
        Ok(self.prepare(DDL)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn refusal(&mut self, sql: &str) -> anyhow::Result<Option<String>> {
        let reason = match self.prepare(sql) {
            Ok(_) => return Ok(None),
            Err(rusqlite::Error::SqlInputError { msg, .. }) => msg,
            Err(rusqlite::Error::SqliteFailure(error, Some(message)))
                if error.code == rusqlite::ErrorCode::Unknown =>
            {
                message
            }
            Err(other) => return Err(other.into()),
        };
        Ok(Some(reason).filter(|reason| !NOT_OURS.iter().any(|start| reason.starts_with(start))))
    }
}
