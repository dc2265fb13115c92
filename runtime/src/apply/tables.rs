//! The steps on whole tables and their indexes.

use lance::dataset::transaction::{Operation, UpdateMap, UpdateMapEntry};
use lance::datatypes::Schema;
use lance::index::DatasetIndexExt;
use schemalint_core::model::Table;

use super::{Applier, Attempts, Event, Stage, unless_outrun};
use crate::error::{Error, Result};
use crate::folder::blocking;
use crate::plan::{AUTO_CLEANUP_KEY, Undo};
use crate::records::{Dropped, Part, Pending, profile};
use crate::{fields, indexes, members, types};

impl Applier<'_> {
    pub(super) async fn create_table(&mut self, table: &Table) -> Result<()> {
        if self.store.find(&table.name).await?.is_some() {
            return Err(Error::changed(&table.name, "someone else has created it"));
        }
        if self.records.drops_of(&table.name).next().is_some() {
            // They are of a dataset that is gone, whose versions and field ids this one will reuse.
            self.records.drops.retain(|dropped| dropped.table != table.name);
            self.save().await?;
        }
        self.create(&table.name, emptied(table, -1)?).await.map(drop)
    }

    pub(super) async fn rename_table(&mut self, from: &str, to: &str) -> Result<()> {
        let on_disk = |table| Ok::<_, Error>(self.store.on_disk(&self.store.table_root(table)?));
        let paths = on_disk(from)?.zip(on_disk(to)?);
        let (old, new) =
            paths.ok_or_else(|| Error::Input("an object store cannot rename a table".into()))?;
        self.announce(Pending::RenameTable { from: from.to_owned(), to: to.to_owned() }).await?;
        (self.listener)(Event::Committing { table: to });
        self.lease.renew().await?;
        // It fails rather than replace a folder that holds anything.
        blocking(move || std::fs::rename(old, new)).await?;
        self.conclude(to).await
    }

    pub(super) async fn drop_table(&mut self, table: &str) -> Result<()> {
        let dataset = self.open(table).await?;
        let recorded = self.records.schema.table(table);
        let profile = recorded.and_then(|table| profile(&table.origin));
        let tombstone = Dropped::new(table, Part::Table, &dataset, &fields::schema_of([]));
        self.records.drops.push(Dropped { profile, ..tombstone });
        self.records.schema.tables.retain(|_, recorded| recorded.name != table);
        self.save().await
    }

    pub(super) async fn restore_table(&mut self, table: &str) -> Result<()> {
        self.records.drops.retain(|dropped| dropped.table != table || !dropped.is_tombstone());
        self.save().await
    }

    pub(super) async fn replace_table(&mut self, table: &Table, undo: Undo) -> Result<()> {
        let name = &table.name;
        let dataset = self.open(name).await?;
        let tombstone =
            self.records.tombstone(name).filter(|tombstone| !tombstone.is_outdated_by(&dataset));
        let written = || Error::changed(name, "it was written to after it was dropped");
        let last_field_id = self.records.last_field_id(name, &dataset);
        let replaced =
            Dropped { last_field_id, ..tombstone.ok_or_else(written)?.clone().kept(undo) };
        self.announce(Pending::ReplaceTable(replaced)).await?;
        self.align_tags(&dataset, name).await?;
        self.try_commit(name, &dataset, emptied(table, last_field_id)?)
            .await?
            .ok_or_else(written)?;
        self.conclude(name).await
    }

    pub(super) async fn disable_auto_cleanup(&mut self, table: &str) -> Result<()> {
        let operation = |_: &lance::Dataset| {
            let update_entries = vec![UpdateMapEntry { key: AUTO_CLEANUP_KEY.into(), value: None }];
            Ok(Operation::UpdateConfig {
                config_updates: Some(UpdateMap { update_entries, replace: false }),
                table_metadata_updates: None,
                schema_metadata_updates: None,
                field_metadata_updates: Default::default(),
            })
        };
        self.commit(table, operation).await.map(drop)
    }

    pub(super) async fn create_index(&mut self, table: &Table, name: &str) -> Result<()> {
        let index = table.indexes.iter().find(|index| index.name == name);
        let column = index.and_then(|index| members::find(table, index.columns.first()?));
        let gone = || Error::changed(&table.name, format!("the column of index `{name}` is gone"));
        let (index, column) = index.zip(column).ok_or_else(gone)?;
        let (kind, params) = indexes::recipe(index, &column.ty).map_err(Error::Input)?;
        let mut stage = Stage::new(self, &table.name)?;
        let mut attempts = Attempts::new(&table.name);
        loop {
            attempts.next().await?;
            let mut dataset = self.open(&table.name).await?;
            let field = fields::find(dataset.schema(), &column.name).ok_or_else(gone)?;
            let path = dataset.schema().field_path_minimal(field.id)?;
            let (columns, uuid) = ([path.as_str()], uuid::Uuid::new_v4());
            let folder = format!("_indices/{uuid}");
            stage.claim(&folder).await?;
            (self.listener)(Event::Committing { table: &table.name });
            let build = dataset
                .create_index_builder(&columns, kind, &*params)
                .name(name.to_owned())
                .index_uuid(uuid);
            if unless_outrun(build.await)?.is_some() {
                return stage.finish().await;
            }
            stage.discard(folder);
        }
    }

    pub(super) async fn drop_index(&mut self, table: &str, name: &str) -> Result<()> {
        let mut attempts = Attempts::new(table);
        loop {
            attempts.next().await?;
            let mut dataset = self.open(table).await?;
            (self.listener)(Event::Committing { table });
            if unless_outrun(dataset.drop_index(name).await)?.is_some() {
                return Ok(());
            }
        }
    }
}

/// Starts a table with no rows, and with field ids above `last_field_id`.
fn emptied(table: &Table, last_field_id: i32) -> Result<Operation> {
    let fields = table
        .columns
        .iter()
        .map(|column| types::to_field(&column.name, &column.ty, column.nullable));
    let arrow = arrow::datatypes::Schema::new(fields.collect::<Result<Vec<_>>>()?);
    let mut schema = Schema::try_from(&arrow)?;
    schema.try_reassign_field_ids(Some(last_field_id))?;
    Ok(Operation::Overwrite {
        fragments: Vec::new(),
        schema,
        config_upsert_values: None,
        initial_bases: None,
    })
}
