//! What a store remembers under `_schemalint/`: the applied schema, its drops, the apply that is
//! under way, and the lease.

mod dropped;
mod fence;
mod journal;
mod lease;
mod settle;

use std::collections::BTreeSet;

pub(crate) use dropped::{Dropped, Part, State, TAG_PREFIX, committed, profile};
pub(crate) use fence::Fence;
pub(crate) use journal::Journal;
pub(crate) use lease::Lease;
use schemalint_core::model::{Dialect, Schema};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::plan::{Choices, Scope, Work};
use crate::store::Store;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Records {
    /// None until the first apply.
    pub database: Option<String>,
    /// How many applies have changed `schema`.
    pub revision: u64,
    /// As the last apply declared it. Nothing outside it is ever dropped.
    pub schema: Schema,
    /// Oldest first.
    pub drops: Vec<Dropped>,
    /// The `table` and `table.column` names that were renamed away.
    pub retired: BTreeSet<String>,
    pub intent: Option<Intent>,
    pub pending: Option<Pending>,
}

/// An apply that has begun and not finished.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Intent {
    pub scope: Scope,
    pub work: Work,
    /// The tables that it may have left files or tags in.
    pub tables: BTreeSet<String>,
    /// What it set out to erase.
    pub erases: BTreeSet<String>,
    pub choices: Choices,
}

/// A change to a table that the records must follow. It is written first, since no commit spans
/// both; the table then tells whether it happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pending {
    DropColumn(Dropped),
    RestoreColumn(Dropped),
    ReplaceTable(Dropped),
    RenameTable { from: String, to: String },
    RenameColumn { table: String, from: String, to: String },
}

impl Records {
    /// The records as they are once the pending change is accounted for. Nothing is written.
    pub async fn read(store: &Store) -> Result<(Journal, Self)> {
        let (journal, records) = Journal::read(store, "records").await?;
        let mut records = records.unwrap_or_else(|| Self {
            database: None,
            revision: 0,
            schema: Schema::new(Dialect::Lance),
            drops: Vec::new(),
            retired: BTreeSet::new(),
            intent: None,
            pending: None,
        });
        records.settle(store).await?;
        Ok((journal, records))
    }

    pub fn drops_of<'a>(&'a self, table: &'a str) -> impl DoubleEndedIterator<Item = &'a Dropped> {
        self.drops.iter().filter(move |dropped| dropped.table == table)
    }

    pub fn tombstone<'a>(&'a self, table: &'a str) -> Option<&'a Dropped> {
        self.drops_of(table).find(|dropped| dropped.is_tombstone())
    }

    /// The latest drop of this column, if it can still be undone.
    pub fn undo<'a>(&'a self, table: &'a str, column: &str) -> Option<&'a Dropped> {
        let mut own =
            self.drops_of(table).rev().take_while(|dropped| dropped.part != Part::Replaced);
        own.find(|dropped| dropped.column() == Some(column))
            .filter(|dropped| dropped.state == State::Soft)
    }

    /// The highest field id that the table ever had, as far as is known. Lance would hand out a
    /// dropped column's id again, and a stale writer's values would then show in the new column.
    pub fn last_field_id(&self, table: &str, dataset: &lance::Dataset) -> i32 {
        let dropped = self.drops_of(table).map(|dropped| dropped.last_field_id);
        dropped.fold(dataset.manifest().max_field_id(), i32::max)
    }
}
