//! Column types: Arrow's, as `schema.yaml` and Lance have them, and a SQL engine's own.

mod on_engine;
mod spelling;

use super::SqlType;

/// It is displayed, parsed and serialized as `schema.yaml` spells it.
#[derive(Debug, Clone, Default, PartialEq)]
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
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub nullable: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeUnit {
    Second,
    Millisecond,
    Microsecond,
    Nanosecond,
}

impl Type {
    /// The types directly inside a list, vector or struct.
    pub fn members(&self) -> Vec<&Self> {
        match self {
            Self::List(item) | Self::LargeList(item) | Self::Vector { element: item, .. } => {
                vec![item]
            }
            Self::Struct(fields) => fields.iter().map(|field| &field.ty).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn members_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::List(item) | Self::LargeList(item) | Self::Vector { element: item, .. } => {
                vec![item]
            }
            Self::Struct(fields) => fields.iter_mut().map(|field| &mut field.ty).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn is_float(&self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }

    /// The values of one of Arrow's integer types.
    pub(crate) fn integer_range(&self) -> Option<std::ops::RangeInclusive<i128>> {
        let signed = |bits: u32| Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1);
        let unsigned = |bits: u32| Some(0..=(1 << bits) - 1);
        match self {
            Self::Int8 => signed(8),
            Self::Int16 => signed(16),
            Self::Int32 => signed(32),
            Self::Int64 => signed(64),
            Self::UInt8 => unsigned(8),
            Self::UInt16 => unsigned(16),
            Self::UInt32 => unsigned(32),
            Self::UInt64 => unsigned(64),
            _ => None,
        }
    }
}
