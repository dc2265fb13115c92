//! The names that an engine gives to constraints and indexes that were declared without one.

use super::names;
use crate::model::{ConstraintKind, Dialect, Table};
use crate::sql::POSTGRES_NAME_BYTES;

fn is_taken(table: &Table, name: &str) -> bool {
    let constraints = table.constraints.iter().filter_map(|constraint| constraint.name.as_deref());
    let indexes = table.indexes.iter().map(|index| index.name.as_str());
    constraints.chain(indexes).chain(table.key_name.as_deref()).any(|taken| taken == name)
}

fn first_free(table: &Table, candidates: impl Iterator<Item = String>) -> String {
    { candidates }.find(|name| !is_taken(table, name)).unwrap_or_default()
}

/// `table_columns_label`, where the longer of the first two is cut until the whole fits.
fn postgres(table: &Table, columns: &[String], label: &str) -> String {
    let function_or_name = |key: &String| match key.split_once('(') {
        Some((function, _)) if !function.is_empty() && !function.contains(' ') => {
            function.to_ascii_lowercase()
        }
        Some(_) => "expr".to_owned(),
        None => key.clone(),
    };
    let columns = columns.iter().map(function_or_name).collect::<Vec<_>>().join("_");
    let own = names::parts(&table.name).1;
    let fitted = |label: String| {
        let room = POSTGRES_NAME_BYTES - label.len() - 1 - usize::from(!columns.is_empty());
        let second = columns.len().min((room / 2).max(room.saturating_sub(own.len())));
        let cut = |text: &str, length| text[..text.floor_char_boundary(length)].to_owned();
        let parts = [cut(own, room - second), cut(&columns, second), label];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
    };
    let labels =
        std::iter::once(label.to_owned()).chain((1..).map(|number| format!("{label}{number}")));
    first_free(table, labels.map(fitted))
}

/// The first column's name, and then that name with a number.
fn mysql_index(table: &Table, columns: &[String]) -> String {
    let first = columns.first().cloned().unwrap_or_default();
    first_free(
        table,
        std::iter::once(first.clone()).chain((2..).map(|number| format!("{first}_{number}"))),
    )
}

/// One more than the highest number in use.
fn mysql_numbered(table: &Table, label: &str) -> String {
    let prefix = format!("{}_{label}_", table.name);
    let numbers = table.constraints.iter().filter_map(|constraint| {
        constraint.name.as_deref()?.strip_prefix(&prefix)?.parse::<u32>().ok()
    });
    format!("{prefix}{}", u64::from(numbers.max().unwrap_or(0)) + 1)
}

pub(super) fn key(dialect: Dialect, table: &Table) -> Option<String> {
    (dialect == Dialect::Postgres).then(|| postgres(table, &[], "pkey"))
}

pub(super) fn index(dialect: Dialect, table: &Table, columns: &[String]) -> String {
    if dialect == Dialect::Mysql {
        mysql_index(table, columns)
    } else {
        postgres(table, columns, "idx")
    }
}

pub(super) fn constraint(
    dialect: Dialect,
    table: &Table,
    columns: &[String],
    kind: &ConstraintKind,
) -> Option<String> {
    use ConstraintKind::{Check, Exclusion, ForeignKey, Unique};
    Some(match (dialect, kind) {
        (Dialect::Postgres, Unique) => postgres(table, columns, "key"),
        (Dialect::Postgres, ForeignKey { .. }) => postgres(table, columns, "fkey"),
        (Dialect::Postgres, Exclusion) => postgres(table, columns, "excl"),
        (Dialect::Postgres, Check(_)) if columns.len() == 1 => postgres(table, columns, "check"),
        (Dialect::Postgres, Check(_)) => postgres(table, &[], "check"),
        (Dialect::Mysql, Unique) => mysql_index(table, columns),
        (Dialect::Mysql, ForeignKey { .. }) => mysql_numbered(table, "ibfk"),
        (Dialect::Mysql, Check(_)) => mysql_numbered(table, "chk"),
        _ => return None,
    })
}
