//! Sources to one schema.

use std::path::PathBuf;

use crate::files::Files;
use crate::finding::{Finding, InputError};
use crate::model::{Dialect, Schema};

/// The crates that a workspace depends on.
pub trait Dependencies: Sync {}

/// For callers that must not run cargo.
pub struct NoDependencies;

impl Dependencies for NoDependencies {}

/// One of the project's own sources.
pub enum Part<'a> {
    Yaml(String),
    Replay(Box<dyn FnOnce(&mut Schema) + 'a>),
}

pub struct Resolved {
    pub schema: Schema,
    pub warnings: Vec<Finding>,
    pub read: Vec<PathBuf>,
}

/// Applies the parts in order.
pub fn resolve(
    _: &dyn Files,
    dialect: Option<Dialect>,
    parts: Vec<Part<'_>>,
    _: &dyn Dependencies,
) -> Result<Resolved, InputError> {
    let mut schema =
        Schema::new(dialect.ok_or_else(|| InputError::new("the schema names no dialect"))?);
    for part in parts {
        match part {
            Part::Replay(replay) => replay(&mut schema),
            Part::Yaml(path) => {
                return Err(InputError::new(format!("{path}: YAML schemas are not read")));
            }
        }
    }
    Ok(Resolved { schema, warnings: Vec::new(), read: Vec::new() })
}
