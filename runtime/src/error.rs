//! Why the runtime stopped, and why it would not start.

use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing of the plan was carried out.
    #[error("the plan is refused{}", .0.iter().map(|refusal| format!("\n{refusal}")).collect::<String>())]
    Refused(Vec<Refusal>),
    #[error("another apply holds this store's lease, and is still renewing it")]
    Busy,
    #[error("this apply lost the store's lease to another, and has stopped")]
    LeaseLost,
    #[error("interrupted; the next apply finishes the work")]
    Interrupted,
    /// A step did not find what it was planned on. The next apply plans from what is there now.
    #[error("table `{table}` changed during the apply: {what}")]
    Changed { table: String, what: String },
    /// A name, location, schema or stored record that cannot be used.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Lance(#[from] lance::Error),
    #[error(transparent)]
    Arrow(#[from] arrow::error::ArrowError),
    #[error(transparent)]
    Storage(#[from] object_store::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn changed(table: &str, what: impl Into<String>) -> Self {
        Self::Changed { table: table.to_owned(), what: what.into() }
    }
}

/// One thing that stands in the way of a whole plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub reason: Reason,
    pub message: String,
    /// What would lift it.
    pub help: String,
}

impl Refusal {
    pub fn new(reason: Reason, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { reason, message: message.into(), help: help.into() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.help)
    }
}

/// The kinds of [`Refusal`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    EmptySchema,
    OtherDatabase,
    EmptyLocation,
    PossibleRename,
    /// A soft-dropped name is declared again, or an undo tag would stall auto cleanup.
    ChoiceNeeded,
    ConsentNeeded,
    /// An option names something that the plan does not touch.
    UnknownName,
    WrittenSinceDrop,
    /// A tag, a branch or a clone would keep the data, or would break without it.
    Held,
    /// Lance cannot make this change safely.
    Unsupported,
    /// Existing rows do not fit the change.
    Data,
    /// A saved plan no longer describes what would happen.
    StalePlan,
    /// Code still uses what the plan takes away.
    LiveVictim,
}
