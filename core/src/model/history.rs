//! Where each part of a schema came from, and what became of the parts that are gone.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::finding::Cause;
use crate::source::Location;

/// One of the layers that a schema resolves from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Core,
    /// `name` as the project wrote it, and the version of the crate that ships it.
    Profile {
        name: String,
        version: Option<String>,
    },
    #[default]
    Project,
}

/// Who declared a part, and where. It is never a difference between two schemas.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub layer: Layer,
    #[serde(flatten)]
    pub location: Option<Location>,
}

impl Origin {
    /// A place in the project's own files.
    pub fn at(location: Location) -> Self {
        Self { layer: Layer::Project, location: Some(location) }
    }
}

/// A table or column name that stopped existing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Removal {
    /// For a column, the table's latest name: it follows the table through renames.
    pub table: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub column: Option<String>,
    pub fate: Fate,
    pub cause: Cause,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Dropped,
    /// To the part's latest name.
    Renamed(String),
}
