//! Brings the records in line with a pending change, whether it just happened or its applier died.

use std::sync::Arc;

use lance::Dataset;
use schemalint_core::model::TableKind;

use super::{Dropped, Part, Pending, Records, committed};
use crate::error::Result;
use crate::fields;
use crate::members;
use crate::store::Store;

impl Records {
    pub async fn settle(&mut self, store: &Store) -> Result<()> {
        match self.pending.take() {
            None => {}
            Some(Pending::DropColumn(mut dropped)) => {
                let Some(dataset) = store.find(&dropped.table).await? else { return Ok(()) };
                if !dropped.is_in(&dataset) {
                    follow(&mut dropped, &dataset).await?;
                    let recorded = self.schema.table_mut(&dropped.table);
                    if let Some((table, path)) = recorded.zip(dropped.column()) {
                        members::remove(table, path);
                    }
                    self.drops.push(dropped);
                }
            }
            Some(Pending::RestoreColumn(dropped)) => {
                let dataset = store.find(&dropped.table).await?;
                let found = dataset.as_ref().zip(dropped.column());
                if found
                    .is_some_and(|(dataset, path)| fields::find(dataset.schema(), path).is_some())
                {
                    self.drops.retain(|other| *other != dropped);
                }
            }
            Some(Pending::ReplaceTable(replaced)) => {
                let Some(dataset) = store.find(&replaced.table).await? else { return Ok(()) };
                if dataset.schema().fields.iter().all(|field| field.id > replaced.last_field_id) {
                    self.drops
                        .retain(|other| other.table != replaced.table || !other.is_tombstone());
                    self.drops.push(Dropped { part: Part::Replaced, ..replaced });
                }
            }
            Some(Pending::RenameTable { from, to }) => {
                let moved = store.find(&to).await?;
                if moved.is_some() {
                    self.rename_table(&from, &to);
                }
            }
            Some(Pending::RenameColumn { table, from, to }) => {
                let dataset = store.find(&table).await?;
                if dataset.is_some_and(|dataset| fields::find(dataset.schema(), &from).is_none()) {
                    self.rename_column(&table, &from, &to);
                }
            }
        }
        Ok(())
    }

    pub fn rename_table(&mut self, from: &str, to: &str) {
        self.retired.insert(from.to_owned());
        self.drops.retain(|dropped| dropped.table != to);
        let rename = |name: &mut String| {
            if name == from {
                to.clone_into(name);
            }
        };
        self.drops.iter_mut().for_each(|dropped| rename(&mut dropped.table));
        for table in std::mem::take(&mut self.schema.tables).into_values() {
            let mut table = Arc::unwrap_or_clone(table);
            rename(&mut table.name);
            if let TableKind::Edge(edge) = &mut table.kind {
                rename(&mut edge.from);
                rename(&mut edge.to);
            }
            self.schema.insert(table);
        }
    }

    pub fn rename_column(&mut self, table: &str, from: &str, to: &str) {
        self.retired.insert(format!("{table}.{from}"));
        self.schema.table_mut(table).into_iter().for_each(|table| members::rename(table, from, to));
    }
}

/// Moves the record on to the last version with the column: others may have written between our
/// reading the table and our commit, and the undo must have their values too.
async fn follow(dropped: &mut Dropped, dataset: &Dataset) -> Result<()> {
    for later in dataset.version_refs().await? {
        if later.version > dropped.version {
            let later = dataset.checkout_version(later.version).await?;
            if !dropped.is_in(&later) {
                break;
            }
            (dropped.version, dropped.committed) = (later.version_id(), committed(&later));
        }
    }
    Ok(())
}
