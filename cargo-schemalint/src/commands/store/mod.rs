//! The commands that work on a Lance store. Every build lists them; one without feature `lance`
//! says how to get them.

// Only the commands themselves read their arguments.
#![cfg_attr(not(feature = "lance"), allow(dead_code))]

#[cfg(feature = "lance")]
mod lance;
#[cfg(not(feature = "lance"))]
mod missing;

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
#[cfg(feature = "lance")]
pub use lance::{drift, run, schema};
#[cfg(not(feature = "lance"))]
pub use missing::{drift, run, schema};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show what would make a Lance store fit the schema; writes nothing to the store
    Plan {
        #[command(flatten)]
        choices: ChoiceArgs,
        /// Save the plan, for `apply FILE`
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Make a Lance store fit the schema, or finish an interrupted apply
    Apply {
        /// A plan that `plan --out` saved
        #[arg(conflicts_with_all = ["restore", "fresh", "auto_cleanup"])]
        plan: Option<PathBuf>,
        #[command(flatten)]
        choices: ChoiceArgs,
    },
    /// List the versions of a store's tables
    History {
        /// By default, every table
        table: Option<String>,
    },
    /// Show a table's columns and first rows as they were
    Snapshot {
        /// Needed unless the store has only one
        table: Option<String>,
        /// A version number or a tag
        #[arg(long, value_name = "VERSION")]
        at: String,
        /// How many rows to show
        #[arg(long, value_name = "COUNT", default_value_t = 0)]
        rows: u32,
    },
    /// Start a Lance branch at an earlier version of a table
    Branch {
        /// Needed unless the store has only one
        table: Option<String>,
        /// A version number or a tag
        #[arg(long, value_name = "VERSION")]
        from: String,
        /// By default, from-VERSION
        #[arg(long)]
        name: Option<String>,
    },
    /// Erase earlier soft drops; without --allow-data-loss, only show what that would do
    Cleanup {
        #[command(flatten)]
        consent: ConsentArgs,
    },
    /// Prove that hard drops are erased
    Verify {
        /// TABLE or TABLE.COLUMN; by default, every hard drop
        names: Vec<String>,
    },
}

#[derive(Debug, Args)]
pub struct ConsentArgs {
    /// Erase dropped data for good: all that is dropped here, or exactly NAMES (TABLE or TABLE.COLUMN)
    #[arg(long, value_name = "NAMES", num_args = 0.., require_equals = true, value_delimiter = ',')]
    allow_data_loss: Option<Vec<String>>,
}

#[derive(Debug, Args)]
pub struct ChoiceArgs {
    #[command(flatten)]
    consent: ConsentArgs,
    /// Bring back the data of a soft-dropped TABLE or TABLE.COLUMN that is declared again
    #[arg(long, value_name = "NAME")]
    restore: Vec<String>,
    /// Start this TABLE or TABLE.COLUMN empty: it is no soft drop's return, and no rename
    #[arg(long, value_name = "NAME")]
    fresh: Vec<String>,
    /// For a soft drop on a table that cleans itself up, which the undo's tag would stall
    #[arg(long, value_enum, value_name = "CHOICE")]
    auto_cleanup: Option<AutoCleanupArg>,
    /// Start a store if the location has none
    #[arg(long)]
    create: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum AutoCleanupArg {
    /// Turn the table's auto cleanup off, and keep the undo
    Disable,
    /// Leave it on; the undo lasts until it takes it
    Keep,
}
