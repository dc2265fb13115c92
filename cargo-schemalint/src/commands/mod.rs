//! One module a command.

pub mod audit;
pub mod check;
mod check_states;
pub mod completions;
pub mod diff;
pub mod explain;
pub mod hook;
pub mod impact;
pub mod init;
pub mod reindex;
pub mod schema;
pub mod statements;
pub mod store;
