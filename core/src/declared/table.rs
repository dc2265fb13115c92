//! Tables, edges and views as `schema.yaml` has them.

use serde::{Deserialize, Serialize};

use super::{ByName, Columns, DefaultValue, Form, Name};
use crate::model::{Meta, is_default};
use crate::yaml::Spanned;

/// A table, edge or view. What a later layer leaves out stays as an earlier one had it.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Table {
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// Its former name, so that the change is a rename and not a drop.
    #[serde(skip_serializing_if = "is_default")]
    pub renamed_from: Option<Name>,
    /// Edges only: the table whose key `src` holds.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Option<Name>,
    /// Edges only: the table whose key `dst` holds.
    #[serde(skip_serializing_if = "is_default")]
    pub to: Option<Name>,
    /// Edges only: how many may leave one row, such as `0..1`. By default `0..*`.
    #[serde(skip_serializing_if = "is_default")]
    pub cardinality: Option<Name>,
    /// Views only: the query.
    #[serde(skip_serializing_if = "is_default")]
    pub sql: Option<Name>,
    /// Views only.
    #[serde(skip_serializing_if = "is_default")]
    pub materialized: bool,
    /// The module of a SQLite virtual table.
    #[serde(skip_serializing_if = "is_default")]
    pub module: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub without_rowid: bool,
    /// The tables that it inherits from or is a partition of.
    #[serde(skip_serializing_if = "is_default")]
    pub parents: Vec<String>,
    /// Interfaces whose columns it has.
    #[serde(skip_serializing_if = "is_default")]
    pub implements: Vec<Name>,
    /// The primary key's columns.
    #[serde(skip_serializing_if = "is_default")]
    pub key: Option<Spanned<Vec<String>>>,
    /// Free-form; drift reports it.
    #[serde(skip_serializing_if = "is_default")]
    pub meta: Meta,
    /// Each is a type, with `?` after it if nullable, or a map.
    #[serde(skip_serializing_if = "is_default")]
    pub columns: Columns,
    /// Each entry is a list of columns that are unique together.
    #[serde(skip_serializing_if = "is_default")]
    pub unique: Vec<Spanned<Form<Vec<String>, OnColumns>>>,
    #[serde(skip_serializing_if = "is_default")]
    pub foreign_keys: Vec<Spanned<ForeignKey>>,
    /// SQL conditions that every row meets.
    #[serde(skip_serializing_if = "is_default")]
    pub checks: Vec<Spanned<Form<String, Check>>>,
    /// The columns of PostgreSQL's exclusion constraints.
    #[serde(skip_serializing_if = "is_default")]
    pub exclusions: Vec<Spanned<Form<Vec<String>, OnColumns>>>,
    /// Each is a list of columns, or a map.
    #[serde(skip_serializing_if = "is_default")]
    pub indexes: ByName<Form<Vec<String>, Index>>,
    /// Patterns of columns that it may also have, each with the reason.
    #[serde(skip_serializing_if = "is_default")]
    pub uncertain: ByName<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Column {
    /// With `?` after it if nullable.
    #[serde(rename = "type")]
    pub ty: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<DefaultValue>,
    /// `counter`, `identity`, or `{ sql: EXPRESSION }`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub generated: Option<Form<String, Generated>>,
    /// Whether `*` leaves it out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Its former name, so that the change is a rename and not a drop.
    #[serde(default, skip_serializing_if = "is_default")]
    pub renamed_from: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// Free-form; drift reports it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub meta: Meta,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Generated {
    pub sql: String,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct OnColumns {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    pub columns: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct ForeignKey {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    pub columns: Vec<String>,
    pub table: String,
    /// The other table's columns; by default its key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub references: Vec<String>,
    /// Whether the other table lies outside this schema.
    #[serde(default, skip_serializing_if = "is_default")]
    pub external: bool,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Check {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    pub sql: String,
    /// The columns that it reads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub columns: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Index {
    /// Columns or expressions.
    pub columns: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique: bool,
    /// Such as `gin`, `bitmap` or `ivf_pq`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub method: Option<String>,
    /// The condition of a partial index.
    #[serde(rename = "where", default, skip_serializing_if = "is_default")]
    pub predicate: Option<String>,
    /// Settings of the method, such as a vector index's `metric`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Meta,
}

impl From<String> for Column {
    fn from(ty: String) -> Self {
        Self { ty, ..Self::default() }
    }
}

impl From<Vec<String>> for OnColumns {
    fn from(columns: Vec<String>) -> Self {
        Self { columns, ..Self::default() }
    }
}

impl From<String> for Check {
    fn from(sql: String) -> Self {
        Self { sql, ..Self::default() }
    }
}

impl From<Vec<String>> for Index {
    fn from(columns: Vec<String>) -> Self {
        Self { columns, ..Self::default() }
    }
}
