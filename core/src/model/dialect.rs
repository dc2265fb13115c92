//! The engines.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Postgres,
    Sqlite,
    Mysql,
    Lance,
}

impl Dialect {
    /// The dialects whose schemas are written in DDL.
    pub const SQL: [Self; 3] = [Self::Postgres, Self::Sqlite, Self::Mysql];

    /// The name in configuration.
    pub fn name(self) -> &'static str {
        match self {
            Self::Postgres => "postgres",
            Self::Sqlite => "sqlite",
            Self::Mysql => "mysql",
            Self::Lance => "lance",
        }
    }

    /// Whether stored names that differ only by letter case are one name. MySQL's tables follow
    /// the server's file system, so a difference of case there is never certainly a fault.
    pub fn ignores_case(self) -> bool {
        matches!(self, Self::Sqlite | Self::Mysql)
    }

    /// The key under which a stored name is looked up.
    pub fn key(self, name: &str) -> Cow<'_, str> {
        if self.ignores_case() && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            Cow::Owned(name.to_ascii_lowercase())
        } else {
            Cow::Borrowed(name)
        }
    }

    /// Whether two stored names are one name.
    pub fn same_name(self, a: &str, b: &str) -> bool {
        if self.ignores_case() { a.eq_ignore_ascii_case(b) } else { a == b }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
