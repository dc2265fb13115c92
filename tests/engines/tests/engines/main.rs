//! Tests against real engines, run by `cargo xtask servers`.

mod against;
mod catalog;
mod macros;
