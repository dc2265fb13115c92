//! The type that each SQL engine stores a declared type as.

use super::Type;
use crate::model::{Dialect, SqlType};

impl Type {
    /// The type that a column of this type has on a SQL engine. Lance's types get PostgreSQL's
    /// names.
    pub fn to_sql(&self, dialect: Dialect) -> Option<SqlType> {
        let (postgres, sqlite, mysql) = match self {
            Self::Unknown => return None,
            Self::Sql(ty) => return Some(ty.clone()),
            Self::Bool => ("bool", "boolean", "tinyint"),
            Self::Int8 => ("int2", "integer", "tinyint"),
            Self::Int16 => ("int2", "integer", "smallint"),
            Self::Int32 => ("int4", "integer", "int"),
            Self::Int64 => ("int8", "integer", "bigint"),
            Self::UInt8 => ("int2", "integer", "tinyint unsigned"),
            Self::UInt16 => ("int4", "integer", "smallint unsigned"),
            Self::UInt32 => ("int8", "integer", "int unsigned"),
            Self::UInt64 => ("numeric", "integer", "bigint unsigned"),
            Self::Float16 | Self::Float32 => ("float4", "real", "float"),
            Self::Float64 => ("float8", "real", "double"),
            Self::Decimal { .. } => ("numeric", "numeric", "decimal"),
            Self::String | Self::Enum(_) => ("text", "text", "text"),
            Self::LargeString => ("text", "text", "longtext"),
            Self::Binary | Self::FixedBinary(_) => ("bytea", "blob", "blob"),
            Self::LargeBinary | Self::Blob => ("bytea", "blob", "longblob"),
            Self::Date32 | Self::Date64 => ("date", "date", "date"),
            Self::Time(_) => ("time", "time", "time"),
            Self::Duration(_) => ("interval", "integer", "bigint"),
            Self::Timestamp { zone: None, .. } => ("timestamp", "datetime", "datetime"),
            Self::Timestamp { .. } => ("timestamptz", "datetime", "timestamp"),
            Self::List(_) | Self::LargeList(_) | Self::Struct(_) => ("jsonb", "text", "json"),
            Self::Vector { .. } => ("vector", "blob", "json"),
        };
        let mut ty = SqlType::named(match dialect {
            Dialect::Postgres | Dialect::Lance => postgres,
            Dialect::Sqlite => sqlite,
            Dialect::Mysql => mysql,
        });
        match (self, dialect) {
            (_, Dialect::Sqlite) => {}
            (Self::Decimal { precision, scale }, _) => {
                ty.modifiers = vec![precision.to_string(), scale.to_string()];
            }
            (Self::Bool, Dialect::Mysql) => ty.modifiers = vec!["1".into()],
            (_, Dialect::Mysql) => {}
            (Self::UInt64, _) => ty.modifiers = vec!["20".into(), "0".into()],
            (Self::Enum(name), Dialect::Postgres) => ty.name = name.clone().into(),
            (Self::Vector { width, element }, _) if element.is_float() => {
                ty.modifiers = vec![width.to_string()];
                if **element == Self::Float16 {
                    ty.name = "halfvec".into();
                }
            }
            (Self::List(item) | Self::LargeList(item) | Self::Vector { element: item, .. }, _) => {
                return item.to_sql(dialect).map(|item| SqlType { array: true, ..item });
            }
            _ => {}
        }
        Some(ty)
    }
}
