//! Tests against real engines, run by `cargo xtask servers`.

mod catalog;
mod macros;
