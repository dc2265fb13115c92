//! Tests against real engines, run by `cargo xtask servers`.

mod against;
mod cases;
mod catalog;
mod macros;
mod queries;
