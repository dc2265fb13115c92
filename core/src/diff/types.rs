//! What a change of type does to the values that exist.

use super::Tier;
use super::record::{SAFE, Verdict};
use crate::model::{Dialect, Field, SqlType, Type};
use crate::rules::Rule;

const WIDER: Verdict = (Rule::ChangedType, Tier::Safe);
const NARROWER: Verdict = (Rule::NarrowedType, Tier::Validated);
const CONVERTED: Verdict = (Rule::ChangedType, Tier::Validated);
const NEW_WIDTH: Verdict = (Rule::VectorWidth, Tier::Destructive);

/// Each holds every value of those before it.
const LADDERS: [&[&str]; 9] = [
    &["int2", "int4", "int8", "numeric"],
    &["tinyint", "smallint", "mediumint", "int", "bigint"],
    &[
        "tinyint unsigned",
        "smallint unsigned",
        "mediumint unsigned",
        "int unsigned",
        "bigint unsigned",
    ],
    &["float4", "float8"],
    &["float", "double"],
    &["varchar", "text", "mediumtext", "longtext"],
    &["tinyblob", "blob", "mediumblob", "longblob"],
    &["date", "timestamp"],
    &["date", "timestamptz"],
];

/// None where the two are one type. A declared type equals the engine's type that stores it.
pub(super) fn judge(dialect: Dialect, from: &Type, to: &Type) -> Option<Verdict> {
    if from == to {
        return None;
    }
    if !matches!(from, Type::Sql(_)) && !matches!(to, Type::Sql(_)) {
        return Some(declared(from, to));
    }
    match (from.to_sql(dialect), to.to_sql(dialect)) {
        (Some(from), Some(to)) if from == to => None,
        // SQLite stores any value in any column, and ignores lengths.
        _ if dialect == Dialect::Sqlite => Some(WIDER),
        (Some(from), Some(to)) => Some(native(&from, &to)),
        _ => Some(CONVERTED),
    }
}

fn wider_if(holds_all: bool) -> Verdict {
    if holds_all { WIDER } else { NARROWER }
}

fn declared(from: &Type, to: &Type) -> Verdict {
    use Type::*;
    if let Some((from, to)) = from.integer_range().zip(to.integer_range()) {
        return wider_if(to.start() <= from.start() && from.end() <= to.end());
    }
    match (from, to) {
        _ if from == to => WIDER,
        (Vector { width: from, .. }, Vector { width: to, .. }) if from != to => NEW_WIDTH,
        (Vector { element: from, .. }, Vector { element: to, .. }) => {
            (Rule::VectorType, declared(from, to).1)
        }
        (Vector { .. }, _) | (_, Vector { .. }) => (Rule::VectorType, Tier::Validated),
        (Float16, Float32 | Float64) | (Float32, Float64) | (Date32, Date64) => WIDER,
        (Float64, Float32 | Float16) | (Float32, Float16) | (Date64, Date32) => NARROWER,
        (String | Enum(_), LargeString) | (Enum(_), String) => WIDER,
        (LargeString, String) | (String | LargeString | Enum(_), Enum(_)) => NARROWER,
        (FixedBinary(_), Binary) | (FixedBinary(_) | Binary, LargeBinary) => WIDER,
        (LargeBinary, Binary) | (LargeBinary | Binary | FixedBinary(_), FixedBinary(_)) => NARROWER,
        (Decimal { precision: p1, scale: s1 }, Decimal { precision: p2, scale: s2 }) => {
            decimal((i64::from(*p1), i64::from(*s1)), (i64::from(*p2), i64::from(*s2)))
        }
        (Time(from), Time(to)) => wider_if(from < to),
        // A finer unit is no wider, since its range is shorter.
        (Duration(from), Duration(to))
        | (Timestamp { unit: from, .. }, Timestamp { unit: to, .. })
            if from > to =>
        {
            NARROWER
        }
        (List(from), List(to) | LargeList(to)) | (LargeList(from), LargeList(to)) => {
            declared(from, to)
        }
        (LargeList(from), List(to)) => worst([NARROWER, declared(from, to)]),
        (Struct(from), Struct(to)) => fields(from, to),
        _ => CONVERTED,
    }
}

fn fields(from: &[Field], to: &[Field]) -> Verdict {
    let kept = from.iter().map(|old| match to.iter().find(|new| new.name == old.name) {
        None => (Rule::DropColumn, Tier::Destructive),
        Some(new) if old.nullable && !new.nullable => {
            worst([(Rule::TightenedColumn, Tier::Validated), declared(&old.ty, &new.ty)])
        }
        Some(new) => declared(&old.ty, &new.ty),
    });
    let required =
        to.iter().filter(|new| !new.nullable && from.iter().all(|old| old.name != new.name));
    worst(kept.chain(required.map(|_| (Rule::RequiredColumn, Tier::Validated))))
}

fn worst(verdicts: impl IntoIterator<Item = Verdict>) -> Verdict {
    verdicts.into_iter().max_by_key(|(_, tier)| *tier).unwrap_or(WIDER)
}

fn decimal((from_precision, from_scale): (i64, i64), (precision, scale): (i64, i64)) -> Verdict {
    wider_if(
        scale >= from_scale
            && precision.saturating_sub(scale) >= from_precision.saturating_sub(from_scale),
    )
}

fn native(from: &SqlType, to: &SqlType) -> Verdict {
    let is_vector = |ty: &SqlType| matches!(&*ty.name, "vector" | "halfvec" | "sparsevec");
    let number = |ty: &SqlType, position: usize| {
        ty.modifiers.get(position).and_then(|text| text.parse::<i64>().ok())
    };
    if is_vector(from) || is_vector(to) {
        let widths =
            number(from, 0).zip(number(to, 0)).filter(|_| is_vector(from) && is_vector(to));
        return if widths.is_some_and(|(from, to)| from != to) {
            NEW_WIDTH
        } else {
            (Rule::VectorType, Tier::Validated)
        };
    }
    if from.array != to.array {
        return CONVERTED;
    }
    if from.name != to.name {
        let ranks = LADDERS.iter().find_map(|ladder| {
            let rank = |ty: &SqlType| ladder.iter().position(|name| *name == ty.name);
            rank(from).zip(rank(to))
        });
        return match ranks {
            Some(_) if to.name == "numeric" && !to.modifiers.is_empty() => CONVERTED,
            // Without a length, `varchar` is `text`.
            Some((from, rank)) => {
                wider_if(from < rank || (to.name == "varchar" && to.modifiers.is_empty()))
            }
            None => CONVERTED,
        };
    }
    match (&*from.name, number(from, 0), number(to, 0)) {
        ("enum" | "set", ..) if from.modifiers.iter().all(|label| to.modifiers.contains(label)) => {
            SAFE
        }
        ("enum" | "set", ..) => (Rule::RemovedEnumValue, Tier::Validated),
        ("numeric" | "decimal", Some(old), Some(new)) => {
            decimal((old, number(from, 1).unwrap_or(0)), (new, number(to, 1).unwrap_or(0)))
        }
        (_, Some(old), Some(new)) => wider_if(new >= old),
        (_, None, Some(_)) => NARROWER,
        (_, Some(_), None) => WIDER,
        (_, None, None) => CONVERTED,
    }
}
