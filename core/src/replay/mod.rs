//! Replays DDL into a schema.

use crate::model::{Origin, Schema};
use crate::sql::Statement;

/// Applies one statement to `schema`; anything but DDL leaves it as it is. `origin` gives the
/// origin of a byte offset in the statement's text.
pub fn apply(_schema: &mut Schema, _statement: &Statement<'_>, _origin: &dyn Fn(usize) -> Origin) {}
