//! Column types: Arrow's, as `schema.yaml` and Lance have them, and a SQL engine's own.

use serde::{Deserialize, Serialize};

use super::{Dialect, SqlType};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    #[default]
    Unknown,
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float16,
    Float32,
    Float64,
    Decimal {
        precision: u8,
        scale: i8,
    },
    String,
    LargeString,
    Binary,
    LargeBinary,
    FixedBinary(u32),
    /// Bytes that Lance stores out of line.
    Blob,
    Date32,
    Date64,
    Time(TimeUnit),
    Duration(TimeUnit),
    Timestamp {
        unit: TimeUnit,
        zone: Option<String>,
    },
    List(Box<Type>),
    LargeList(Box<Type>),
    /// A list of fixed length.
    Vector {
        width: u32,
        element: Box<Type>,
    },
    Struct(Vec<Field>),
    /// One of the schema's enums; text where the engine has none.
    Enum(String),
    /// Declared in DDL.
    Sql(SqlType),
}

/// A member of a struct.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub nullable: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeUnit {
    Second,
    Millisecond,
    Microsecond,
    Nanosecond,
}

impl Type {
    /// The type that a column of this type has on a SQL engine.
    pub fn to_sql(&self, _dialect: Dialect) -> Option<SqlType> {
        match self {
            Self::Sql(ty) => Some(ty.clone()),
            _ => None,
        }
    }
}
