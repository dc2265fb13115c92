//! The drivers: which calls run a statement, and what each does with values that do not fit.

use super::value::{Base, Layer};
use crate::finding::Severity;
use crate::model::Dialect;
use Driver::{Hiqlite, Libsql, Postgres, Rusqlite};
use Layer::{Many, Maybe};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Driver {
    Sqlx,
    /// `query!` and its relatives, which count their arguments while they compile.
    SqlxMacro,
    Diesel,
    Rusqlite,
    Hiqlite,
    Libsql,
    /// tokio-postgres, and the blocking client and the pools on top of it.
    Postgres,
}

/// What becomes of a statement that is given fewer values than it asks for, and of one given more.
pub(super) struct Tolerance {
    pub too_few: Severity,
    pub too_many: Severity,
}

impl Driver {
    pub fn speaks(self, dialect: Dialect) -> bool {
        match self {
            Self::Sqlx | Self::SqlxMacro | Self::Diesel => dialect != Dialect::Lance,
            Self::Rusqlite | Self::Hiqlite | Self::Libsql => dialect == Dialect::Sqlite,
            Self::Postgres => dialect == Dialect::Postgres,
        }
    }

    /// An error where every version fails, and a warning where one binds NULL or drops the value.
    pub fn tolerance(self, dialect: Dialect) -> Tolerance {
        use Severity::{Error, Warning};
        let (too_few, too_many) = match (self, dialect) {
            (Self::SqlxMacro | Self::Rusqlite | Self::Postgres, _)
            | (Self::Sqlx, Dialect::Mysql) => (Error, Error),
            (Self::Libsql, _) | (Self::Sqlx, Dialect::Sqlite) => (Warning, Warning),
            (Self::Hiqlite, _) | (Self::Diesel, Dialect::Sqlite) => (Warning, Error),
            // They declare a type for each value, which makes it a parameter even if it is unused.
            (Self::Sqlx | Self::Diesel, _) => (Error, Warning),
        };
        Tolerance { too_few, too_many }
    }

    /// Whether `row.get("ID")` finds the column `id`.
    pub fn ignores_case(self) -> bool {
        !matches!(self, Self::Sqlx | Self::SqlxMacro)
    }

    /// Whether `get` panics on a missing column, and does not return a `Result`.
    pub fn get_panics(self) -> bool {
        matches!(self, Self::Sqlx | Self::Hiqlite | Self::Postgres)
    }
}

/// The drivers that a package depends on.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Drivers(u8);

impl Drivers {
    pub fn among<'a>(crates: impl Iterator<Item = &'a String>) -> Self {
        let driver = |name: &String| match &*name.replace('_', "-") {
            "hiqlite" => Some(Hiqlite),
            "libsql" | "turso" => Some(Libsql),
            "sqlx" => Some(Driver::Sqlx),
            "diesel" => Some(Driver::Diesel),
            "deadpool-sqlite" | "r2d2-sqlite" | "async-sqlite" => Some(Rusqlite),
            "postgres" | "tokio-postgres" | "deadpool-postgres" | "bb8-postgres"
            | "r2d2-postgres" => Some(Postgres),
            name => name.ends_with("rusqlite").then_some(Rusqlite),
        };
        Self(crates.filter_map(driver).fold(0, |set, driver| set | 1 << driver as u8))
    }

    /// Where the manifests name no driver, the form of the call has to tell.
    pub fn allows(self, driver: Driver) -> bool {
        self.0 & 1 << driver as u8 != 0 || (self.0 == 0 && driver != Hiqlite)
    }
}

/// A method that takes or is called on a statement.
pub(super) struct Method {
    pub driver: Driver,
    names: &'static [&'static str],
    pub takes: Takes,
    /// What it returns, outermost layer first, where that is followed.
    pub gives: Option<(&'static [Layer], Base)>,
}

/// A method's arguments after the SQL. Each is their number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    Nothing = 0,
    Values = 1,
    ValuesAndCallback = 2,
}

const fn method(
    driver: Driver,
    names: &'static [&'static str],
    takes: Takes,
    gives: Option<(&'static [Layer], Base)>,
) -> Method {
    Method { driver, names, takes, gives }
}

const PREPARE: &[&str] = &["prepare", "prepare_cached"];
const MAP_ROWS: &[&str] =
    &["query_row", "query_one", "query_row_and_then", "query_map", "query_and_then"];
const HIQLITE_UNREAD: &[&str] = &[
    "execute",
    "execute_returning_map",
    "execute_returning_map_one",
    "query_as",
    "query_as_one",
    "query_as_optional",
    "query_map",
    "query_map_one",
    "query_map_optional",
];

/// The methods of connections, whose first argument is the SQL.
pub(super) const OF_CONNECTION: &[Method] = &[
    method(Hiqlite, HIQLITE_UNREAD, Takes::Values, None),
    method(Hiqlite, &["query_raw"], Takes::Values, Some((&[Maybe, Many], Base::Row))),
    method(
        Hiqlite,
        &["query_raw_one", "execute_returning_one"],
        Takes::Values,
        Some((&[Maybe], Base::Row)),
    ),
    method(Rusqlite, &["execute"], Takes::Values, None),
    method(Rusqlite, MAP_ROWS, Takes::ValuesAndCallback, None),
    method(Rusqlite, PREPARE, Takes::Nothing, Some((&[Maybe], Base::Prepared))),
    method(Libsql, &["execute"], Takes::Values, None),
    method(Libsql, &["query"], Takes::Values, Some((&[Maybe], Base::Cursor))),
    method(Libsql, PREPARE, Takes::Nothing, Some((&[Maybe], Base::Prepared))),
    method(Postgres, &["execute", "execute_raw"], Takes::Values, None),
    method(Postgres, &["query"], Takes::Values, Some((&[Maybe, Many], Base::Row))),
    method(Postgres, &["query_one"], Takes::Values, Some((&[Maybe], Base::Row))),
    method(Postgres, &["query_opt"], Takes::Values, Some((&[Maybe, Maybe], Base::Row))),
    method(Postgres, &["query_raw"], Takes::Values, Some((&[Maybe, Many, Maybe], Base::Row))),
    // Its prepared statement is passed wherever the text could be.
    method(Postgres, PREPARE, Takes::Nothing, Some((&[Maybe], Base::Sql))),
];

/// The methods of prepared statements.
pub(super) const OF_PREPARED: &[Method] = &[
    method(Rusqlite, &["execute", "insert", "exists"], Takes::Values, None),
    method(Rusqlite, &["query"], Takes::Values, Some((&[Maybe], Base::Cursor))),
    method(Rusqlite, MAP_ROWS, Takes::ValuesAndCallback, None),
    method(Libsql, &["execute"], Takes::Values, None),
    method(Libsql, &["query"], Takes::Values, Some((&[Maybe], Base::Cursor))),
    method(Libsql, &["query_row"], Takes::Values, Some((&[Maybe], Base::Row))),
];

impl Method {
    /// `arity` leaves out the SQL.
    pub fn is(&self, name: &str, arity: usize) -> bool {
        self.takes as usize == arity && self.names.contains(&name)
    }
}
