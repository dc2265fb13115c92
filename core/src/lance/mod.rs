//! Lance and LanceDB code: filters, column names and Arrow schemas. It needs no Lance build.
//!
//! `filter` knows the dialect and nothing of Rust, so a macro can use it.

mod filter;
mod names;

pub use filter::{Checked, Hole, Slot, check_filter, check_update};
