//! Tables and their parts.

use serde::{Deserialize, Serialize};

use super::{Body, Dialect, Edge, Meta, Origin, Type, Uncertain, is_default};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// As the engine stores it. On PostgreSQL it is `schema.table` outside `public`.
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: TableKind,
    pub columns: Vec<Column>,
    /// The primary key's columns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Vec<String>,
    /// The name of the primary key's constraint, on PostgreSQL.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key_name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub constraints: Vec<Constraint>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub indexes: Vec<Index>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub implements: Vec<String>,
    /// The tables that it inherits from or is a partition of.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parents: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub without_rowid: bool,
    /// A view that lists its columns' names, and does not take them from its query.
    #[serde(default, skip_serializing_if = "is_default")]
    pub names_its_columns: bool,
    /// Lasts only as long as the connection that created it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub temporary: bool,
    /// Columns that it may have, or that may differ from what is said here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uncertain: Vec<Uncertain>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub renamed_from: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub meta: Meta,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
    /// Attributes, such as `key` or `meta.owner`, that a later layer than the table's own set.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overrides: std::collections::BTreeMap<String, Origin>,
}

impl Table {
    /// The column with this stored name.
    pub fn column(&self, dialect: Dialect, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| dialect.same_name(&column.name, name))
    }

    pub fn column_mut(&mut self, dialect: Dialect, name: &str) -> Option<&mut Column> {
        self.columns.iter_mut().find(|column| dialect.same_name(&column.name, name))
    }

    /// The query of a view or materialized view.
    pub fn view_body(&self) -> Option<&Body> {
        match &self.kind {
            TableKind::View(body) | TableKind::MaterializedView(body) => Some(body),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TableKind {
    #[default]
    Table,
    /// Stored as a table whose columns include `src` and `dst`.
    Edge(Edge),
    View(Body),
    MaterializedView(Body),
    /// A SQLite virtual table, with its module's name in lower case.
    Virtual(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub nullable: bool,
    /// A SQL expression: text is in single quotes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub generated: Option<Generated>,
    /// Can be named, but is left out of `*` and of an INSERT without a column list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// The table has it only because a parent does, and loses it with that parent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inherited: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub renamed_from: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub meta: Meta,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
}

/// How the engine fills a column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Generated {
    /// Serial, auto-increment, a rowid alias or identity by default: a value may be given.
    Counter,
    /// `GENERATED ALWAYS AS IDENTITY`.
    Identity,
    /// Computed from this expression; it cannot be written.
    Expression(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    /// The name that was given, or else the one that the engine would choose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    pub columns: Vec<String>,
    pub kind: ConstraintKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    Unique,
    ForeignKey { table: String, columns: Vec<String> },
    Check(String),
    Exclusion,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub name: String,
    /// Column names, or the text of an expression.
    pub columns: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique: bool,
    /// In lower case, such as `gin`, `bitmap` or `ivf_pq`; none for the engine's default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub method: Option<String>,
    /// The condition of a partial index.
    #[serde(default, skip_serializing_if = "is_default")]
    pub predicate: Option<String>,
    /// Settings of the method, such as a vector index's `metric`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Meta,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
}
