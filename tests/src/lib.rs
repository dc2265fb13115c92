//! What the tests of several packages share.

mod sandbox;

pub use sandbox::{Run, Sandbox};
