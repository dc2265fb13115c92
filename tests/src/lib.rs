//! What the tests of several packages share.

mod crates;
mod sandbox;
mod sql_cases;

pub use crates::repository;
pub use sandbox::{Run, Sandbox};
pub use sql_cases::{SqlCase, sql_cases};
