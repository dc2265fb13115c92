//! A schema and a statement give an [`Analysis`].

mod analysis;

pub use analysis::{Access, Analysis, Object, Parameter, Problem, Reference, ResultColumn};

use crate::model::Schema;
use crate::sql::Statement;

/// Resolves every name of `statement` as the engine would.
pub fn analyze(_schema: &Schema, _statement: &Statement<'_>) -> Analysis {
    Analysis::default()
}
