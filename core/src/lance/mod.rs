//! Lance and LanceDB code: filters, column names and Arrow schemas. It needs no Lance build.
//!
//! `filter`, `query` and `names` know the dialects and nothing of Rust, so a macro can use them.
//! With feature `build`, `scan` finds the calls that `methods` lists, `trace` works out their
//! tables and arguments, `tables` makes a schema of those that create and change tables, and
//! `usage` checks the others.

mod filter;
mod names;
mod query;

#[cfg(feature = "build")]
mod batch;
#[cfg(feature = "build")]
mod bind;
#[cfg(feature = "build")]
mod gather;
#[cfg(feature = "build")]
mod methods;
#[cfg(feature = "build")]
mod scan;
#[cfg(feature = "build")]
mod sites;
#[cfg(feature = "build")]
mod tables;
#[cfg(feature = "build")]
mod trace;
#[cfg(feature = "build")]
mod usage;

pub use filter::{Checked, Hole, Slot, check_filter, check_update};
pub use names::missing_table;
pub use query::check_sql;
#[cfg(feature = "build")]
pub(crate) use {bind::bind, scan::scan, tables::Definition, tables::replay, usage::Usage};
