//! A plan and its steps, in the shape that they are saved in.

use std::collections::BTreeSet;

use schemalint_core::diff::Tier;
use schemalint_core::rules::Rule;
use serde::{Deserialize, Serialize};

use super::{Choices, Target};
use crate::error::{Error, Refusal, Result};

pub(super) const FORMAT: u32 = 1;

/// What an apply would do. It can be saved and applied later, and is never taken on trust: the
/// apply plans again, and goes ahead only if that gives no step which this plan lacks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub(crate) format: u32,
    pub scope: Scope,
    /// How many applies the store had finished.
    pub revision: u64,
    pub work: Work,
    pub steps: Vec<Step>,
    /// With any of these, no step is applied.
    pub refusals: Vec<Refusal>,
    /// What is left alone, and why.
    pub notes: Vec<String>,
    pub choices: Choices,
    pub target: Target,
}

impl Plan {
    /// Reads a saved plan.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |error| Error::Input(format!("this is not a saved plan: {error}"));
        match serde_json::from_str(text).map_err(damaged)? {
            Header { format: FORMAT } => serde_json::from_str(text).map_err(damaged),
            Header { format } => Err(Error::Input(format!(
                "the plan has format {format}, and this version of schemalint reads {FORMAT}"
            ))),
        }
    }

    /// The `table` and `table.column` names whose data it destroys.
    pub fn erases(&self) -> BTreeSet<String> {
        let names = self.steps.iter().filter_map(|step| match &step.action {
            Action::Erase { names } | Action::DeleteTable { names } => Some(names),
            _ => None,
        });
        names.flatten().cloned().collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Whatever makes the store fit the schema.
    Migration,
    /// New tables, columns and indexes alone.
    Additions,
    /// Erasing earlier drops.
    Cleanup,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// No data file is written or deleted.
    CatalogOnly,
    FullRewrite,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// By its declared name. None for a change to an enum or the like.
    pub table: Option<String>,
    #[serde(flatten)]
    pub action: Action,
    /// The rule that `cargo schemalint explain` describes the change under.
    pub code: String,
    pub tier: Tier,
    /// For a drop.
    pub mode: Option<DropMode>,
    /// About how many bytes of data files it writes. For an erasure, the size of those it replaces.
    pub rewrite_bytes: u64,
    /// The versions that it deletes, as of planning.
    pub destroys: Option<Versions>,
    pub summary: String,
}

impl Step {
    pub(super) fn new(
        table: Option<&str>,
        action: Action,
        rule: Rule,
        tier: Tier,
        summary: String,
    ) -> Self {
        let mode = match action {
            Action::DropColumn { undo: Undo::None, .. }
            | Action::Erase { .. }
            | Action::DeleteTable { .. } => Some(DropMode::Hard),
            Action::DropColumn { .. } | Action::DropTable => Some(DropMode::Soft),
            _ => None,
        };
        let (table, code) = (table.map(str::to_owned), rule.code().to_owned());
        Self { table, action, code, tier, mode, rewrite_bytes: 0, destroys: None, summary }
    }
}

/// A column is named by its path, such as `address.zip`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    CreateTable,
    RenameTable {
        from: String,
    },
    /// Lifts a tombstone.
    RestoreTable,
    /// Starts a soft-dropped table anew. Its rows stay in earlier versions.
    ReplaceTable {
        undo: Undo,
    },
    /// Records a tombstone, and touches no file.
    DropTable,
    DeleteTable {
        names: BTreeSet<String>,
    },
    AddColumn {
        column: String,
    },
    RestoreColumn {
        column: String,
    },
    RenameColumn {
        column: String,
        from: String,
    },
    CastColumn {
        column: String,
    },
    MakeRequired {
        column: String,
    },
    MakeNullable {
        column: String,
    },
    /// Changes metadata alone. For a hard drop, an `Erase` follows.
    DropColumn {
        column: String,
        field_id: i32,
        undo: Undo,
    },
    /// Rewrites the files that hold these drops, and deletes the versions that name those files.
    Erase {
        names: BTreeSet<String>,
    },
    CreateIndex {
        index: String,
    },
    DropIndex {
        index: String,
    },
    DisableAutoCleanup,
    /// A change to what Lance does not store, such as a key or an enum.
    Record,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DropMode {
    Soft,
    Hard,
}

/// What becomes of the last version that has a dropped column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Undo {
    Tagged,
    /// It lasts until a cleanup takes it.
    Untagged,
    None,
}

/// Some of the versions from `first` to `last`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions {
    pub count: usize,
    pub first: u64,
    pub last: u64,
}

impl Versions {
    /// From numbers in rising order.
    pub(crate) fn of(numbers: &[u64]) -> Option<Self> {
        Some(Self { count: numbers.len(), first: *numbers.first()?, last: *numbers.last()? })
    }
}

impl std::fmt::Display for Versions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.count {
            1 => write!(f, "version {}", self.first),
            count => write!(f, "{count} versions from {} to {}", self.first, self.last),
        }
    }
}
