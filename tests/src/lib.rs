//! What the tests of several packages share.

mod crates;
mod sandbox;

pub use crates::repository;
pub use sandbox::{Run, Sandbox};
