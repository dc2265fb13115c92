//! Which types meet: by Lance's rules for a literal beside a column, and otherwise by DataFusion's.

use sqlparser::ast::{DataType, ExactNumberInfo, TimezoneInfo};

use super::value::Literal;
use crate::model::{TimeUnit, Type};
use crate::sql::HOLE;

/// Types that convert alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Unknown,
    Bool,
    Integer,
    Float,
    Decimal,
    Text,
    Bytes,
    Date,
    Timestamp,
    Time,
    Duration,
    List,
    Struct,
}

impl Family {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Unknown | Type::Sql(_) | Type::Blob => Self::Unknown,
            Type::Bool => Self::Bool,
            Type::Int8 | Type::Int16 | Type::Int32 | Type::Int64 => Self::Integer,
            Type::UInt8 | Type::UInt16 | Type::UInt32 | Type::UInt64 => Self::Integer,
            Type::Float16 | Type::Float32 | Type::Float64 => Self::Float,
            Type::Decimal { .. } => Self::Decimal,
            Type::String | Type::LargeString | Type::Enum(_) => Self::Text,
            Type::Binary | Type::LargeBinary | Type::FixedBinary(_) => Self::Bytes,
            Type::Date32 | Type::Date64 => Self::Date,
            Type::Timestamp { .. } => Self::Timestamp,
            Type::Time(_) => Self::Time,
            Type::Duration(_) => Self::Duration,
            Type::List(_) | Type::LargeList(_) | Type::Vector { .. } => Self::List,
            Type::Struct(_) => Self::Struct,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Float | Self::Decimal)
    }

    pub fn is_temporal(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp | Self::Time | Self::Duration)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Unknown => "a value",
            Self::Bool => "a boolean",
            Self::Integer => "an integer",
            Self::Float => "a float",
            Self::Decimal => "a decimal",
            Self::Text => "text",
            Self::Bytes => "binary",
            Self::Date => "a date",
            Self::Timestamp => "a timestamp",
            Self::Time => "a time",
            Self::Duration => "a duration",
            Self::List => "a list",
            Self::Struct => "a struct",
        }
    }
}

pub(super) fn item_of(ty: &Type) -> Option<&Type> {
    match ty {
        Type::List(item) | Type::LargeList(item) | Type::Vector { element: item, .. } => Some(item),
        _ => None,
    }
}

/// Whether Lance converts a literal to the type of the column beside it.
pub(super) fn fits(literal: Literal<'_>, ty: &Type) -> bool {
    match (literal, Family::of(ty)) {
        (Literal::Null, _) | (_, Family::Unknown) => true,
        (Literal::Integer(value), Family::Integer) => {
            ty.integer_range().is_none_or(|it| it.contains(&value))
        }
        (Literal::Integer(value), Family::Decimal) => match *ty {
            Type::Decimal { precision, scale } => {
                let digits = value.unsigned_abs().checked_ilog10().map_or(0, |log| log as i32 + 1);
                i64::try_from(value).is_ok() && digits <= i32::from(precision) - i32::from(scale)
            }
            _ => true,
        },
        (Literal::Integer(_), Family::Time) => {
            matches!(ty, Type::Time(TimeUnit::Second | TimeUnit::Millisecond))
        }
        (Literal::Bytes(digits), Family::Bytes) => {
            !matches!(*ty, Type::FixedBinary(own) if !digits.contains(HOLE) && own as usize != digits.len().div_ceil(2))
        }
        (Literal::Integer(_) | Literal::Float(_), Family::Float)
        | (Literal::Text(_) | Literal::Quoted(_), Family::Text)
        | (Literal::Bool, Family::Bool)
        | (Literal::List, Family::List) => true,
        _ => false,
    }
}

/// Whether DataFusion finds a type in which to compare the two.
pub(super) fn comparable(a: &Type, b: &Type) -> bool {
    use Family::*;
    if let (Some(a), Some(b)) = (item_of(a), item_of(b)) {
        return comparable(a, b);
    }
    let is_fixed = |ty: &Type| matches!(ty, Type::FixedBinary(_));
    let (x, y) = (Family::of(a), Family::of(b));
    match (x.min(y), x.max(y)) {
        (Unknown, _) | (Integer, Date) | (Date, Timestamp | Time) => true,
        (Integer | Float | Decimal, Float | Decimal | Text) | (Text, Date | Timestamp | Time) => {
            true
        }
        (Text, Bytes) => !is_fixed(a) && !is_fixed(b),
        (x, y) => x == y,
    }
}

/// Whether Arrow casts one type to the other.
pub(in crate::lance) fn castable(from: &Type, to: &Type) -> bool {
    use Family::*;
    match (Family::of(from), Family::of(to)) {
        (Unknown, _) | (_, Unknown) | (Struct, Struct) => true,
        (Struct, _) | (_, Struct) => false,
        (List, Text) => !matches!(from, Type::Vector { .. }),
        (List, List) => {
            !matches!((from, to), (Type::Vector { width: a, .. }, Type::Vector { width: b, .. }) if a != b)
        }
        (_, List) => true,
        (List, _) => matches!(from, Type::Vector { width: 1, .. }),
        (Text, _) | (_, Text) => true,
        (Bytes, to) => to == Bytes,
        (from, Bytes) => from == Integer,
        (Bool, other) | (other, Bool) => matches!(other, Bool | Integer | Float),
        (Date, Integer) => matches!(to, Type::Int32 | Type::Int64),
        (Date, Float | Decimal) | (Float | Decimal, Date) => false,
        _ => true,
    }
}

/// Whether a cast of this text to `ty` may succeed. DataFusion runs it while it plans.
pub(super) fn may_parse(text: &str, ty: &Type) -> bool {
    let text = text.trim();
    let has_shape = |separator: char| {
        text.starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c))
            && text.contains(separator)
    };
    text.contains(HOLE)
        || match Family::of(ty) {
            Family::Integer => text.parse::<i128>().is_ok(),
            Family::Float | Family::Decimal => text.parse::<f64>().is_ok(),
            Family::Date => has_shape('-') || (text.len() == 8 && text.parse::<u32>().is_ok()),
            Family::Timestamp => has_shape('-'),
            Family::Time => has_shape(':') || text.parse::<i64>().is_ok(),
            Family::Bool => {
                let words = ["true", "false", "yes", "no", "on", "off", "1", "0"];
                !text.is_empty()
                    && words.iter().any(|word| word.starts_with(&text.to_ascii_lowercase()))
            }
            _ => true,
        }
}

/// The types that Lance's own planner takes in a cast or before a literal.
pub(super) const CAST_TYPES: &str = "Lance casts to string, binary, boolean, tinyint, smallint, int, bigint, each of \
    those unsigned, float, double, decimal(p, s), date, timestamp and datetime";

pub(super) fn cast_target(ty: &DataType) -> Option<Type> {
    Some(match ty {
        DataType::String(_) => Type::String,
        DataType::Binary(_) => Type::Binary,
        DataType::Boolean => Type::Bool,
        DataType::Float(_) => Type::Float32,
        DataType::Double(_) => Type::Float64,
        DataType::TinyInt(_) => Type::Int8,
        DataType::SmallInt(_) => Type::Int16,
        DataType::Int(_) | DataType::Integer(_) => Type::Int32,
        DataType::BigInt(_) => Type::Int64,
        DataType::TinyIntUnsigned(_) => Type::UInt8,
        DataType::SmallIntUnsigned(_) => Type::UInt16,
        DataType::IntUnsigned(_) | DataType::IntegerUnsigned(_) => Type::UInt32,
        DataType::BigIntUnsigned(_) => Type::UInt64,
        DataType::Date => Type::Date32,
        DataType::Timestamp(digits, TimezoneInfo::None) | DataType::Datetime(digits) => {
            let unit = match digits {
                Some(0) => TimeUnit::Second,
                Some(3) => TimeUnit::Millisecond,
                None | Some(6) => TimeUnit::Microsecond,
                Some(9) => TimeUnit::Nanosecond,
                Some(_) => return None,
            };
            Type::Timestamp { unit, zone: None }
        }
        DataType::Decimal(ExactNumberInfo::PrecisionAndScale(precision, scale)) => {
            Type::Decimal { precision: *precision as u8, scale: *scale as i8 }
        }
        _ => return None,
    })
}
