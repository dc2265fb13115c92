//! Parts that tables refer to by name, and edges between tables.

use serde::{Deserialize, Serialize};

use super::{Column, Meta, Origin, Type, is_default};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Enum {
    pub values: Vec<String>,
    /// Whether the engine rejects other values. An enum of `schema.yaml` on Lance is only a rule.
    #[serde(default, skip_serializing_if = "is_default")]
    pub enforced: bool,
    /// Whether it may have values that are not listed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uncertain: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub meta: Meta,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
}

/// Columns that several tables share. A resolved table holds its interfaces' columns itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    pub columns: Vec<Column>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub meta: Meta,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
}

/// Another name for a type: a domain, a composite type, or a type of `schema.yaml`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NamedType {
    #[serde(rename = "type")]
    pub ty: Type,
    /// A domain's default, as a SQL expression.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub cardinality: Cardinality,
}

/// How many edges leave one row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cardinality {
    pub min: u64,
    pub max: Option<u64>,
}
