//! A store as a schema: what Lance says of each table, with what only our records know.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use lance::Dataset;
use schemalint_core::model::{Column, Schema, Table};

use crate::error::{Error, Result};
use crate::records::Records;
use crate::store::{READS_AT_ONCE, Store, require_tables};
use crate::{indexes, members, types};

pub(crate) struct Catalog {
    /// Soft-dropped tables included.
    pub datasets: BTreeMap<String, Dataset>,
    /// The same tables, as Lance alone describes them.
    pub stored: BTreeMap<String, Table>,
}

impl Store {
    /// The store's tables as they are, without the soft-dropped ones. A plan for it has no steps.
    pub async fn schema(&self) -> Result<Schema> {
        let (_, records) = Records::read(self).await?;
        let catalog = Catalog::read(self).await?;
        if records.database.is_none() {
            require_tables(&catalog.datasets)?;
        }
        Ok(catalog.schema(&records.schema, |table| records.tombstone(table).is_none()))
    }
}

impl Catalog {
    pub async fn read(store: &Store) -> Result<Self> {
        let datasets = store.datasets().await?;
        let stored = stream::iter(datasets.clone())
            .map(|(name, dataset)| async move {
                Ok::<_, Error>((name.clone(), describe(&name, &dataset).await?))
            })
            .buffer_unordered(READS_AT_ONCE)
            .try_collect()
            .await?;
        Ok(Self { datasets, stored })
    }

    /// The chosen tables: the recorded ones first, in their order.
    pub fn schema(&self, recorded: &Schema, is_chosen: impl Fn(&str) -> bool) -> Schema {
        let mut schema =
            Schema { tables: Default::default(), history: Vec::new(), ..recorded.clone() };
        let known = recorded.tables.values().filter_map(|table| self.stored.get(&table.name));
        let unknown = self.stored.values().filter(|table| recorded.table(&table.name).is_none());
        for stored in known.chain(unknown).filter(|table| is_chosen(&table.name)) {
            schema.insert(
                recorded
                    .table(&stored.name)
                    .map_or_else(|| stored.clone(), |table| overlay(stored, table)),
            );
        }
        schema
    }
}

/// A version of a table, in the model's terms.
pub(crate) async fn describe(name: &str, dataset: &Dataset) -> Result<Table> {
    let schema = dataset.schema();
    let column = |field: &lance::datatypes::Field| Column {
        name: field.name.clone(),
        ty: types::of_field(field),
        nullable: field.nullable,
        ..Column::default()
    };
    let mut key = schema.unenforced_primary_key();
    if key.iter().any(|field| field.parent_id >= 0) {
        key.clear();
    }
    Ok(Table {
        name: name.to_owned(),
        columns: schema.fields.iter().map(column).collect(),
        key: key.into_iter().map(|field| field.name.clone()).collect(),
        indexes: indexes::stored(dataset).await?,
        ..Table::default()
    })
}

/// The recorded table, corrected wherever the stored one is otherwise.
fn overlay(stored: &Table, recorded: &Table) -> Table {
    let mut table = Table { renamed_from: None, ..recorded.clone() };
    for column in &recorded.columns {
        if !stored.columns.iter().any(|other| other.name == column.name) {
            members::remove(&mut table, &column.name);
        }
    }
    for real in &stored.columns {
        let Some(column) = table.columns.iter_mut().find(|column| column.name == real.name) else {
            table.columns.push(real.clone());
            continue;
        };
        (column.nullable, column.renamed_from) = (real.nullable, None);
        if !types::serves(&real.ty, &column.ty) {
            column.ty = real.ty.clone();
        }
    }
    let index = |real| {
        recorded.indexes.iter().find(|index| indexes::serves(real, index)).unwrap_or(real).clone()
    };
    table.indexes = stored.indexes.iter().map(index).collect();
    table
}
