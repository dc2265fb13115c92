//! A service that carries its schema: it brings its store up to date as it starts, writes rows with
//! the generated Arrow schema, and finds them with checked filters.

#![recursion_limit = "256"]

use std::sync::Arc;

use arrow::array::{Int32Array, Int64Array, RecordBatch, RecordBatchIterator, StringArray};
use schemalint_macros::{filter, schema};
use schemalint_runtime::{Store, StoreOptions, Target};

schema! {
    pub mod db;
    arrow = arrow::datatypes;
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    print!("{}", serve(&folder.path().to_string_lossy()).await?);
    Ok(())
}

/// Gives what it found, a line for each filter.
pub async fn serve(location: &str) -> Result<String> {
    let store = Store::open_with(location, StoreOptions { create: true, ..<_>::default() }).await?;
    let target = Target::from_json(db::SCHEMA)?;
    store.add_missing(&target).await?;

    let states = [db::State::Published, db::State::Published, db::State::Draft];
    let rows = RecordBatch::try_new(
        Arc::new(db::people::arrow_schema()),
        vec![
            Arc::new(Int64Array::from(vec![1, 2, 3])),
            Arc::new(StringArray::from(vec!["Ada", "O'Hara", "Grace"])),
            Arc::new(Int32Array::from(vec![Some(36), None, Some(85)])),
            Arc::new(StringArray::from_iter_values(states)),
        ],
    )?;
    let mut people = store.table(db::people::TABLE).await?;
    people.append(RecordBatchIterator::new([Ok(rows.clone())], rows.schema()), None).await?;

    let (min, name, ids) = (18, "O'Hara", vec![1, 3]);
    let mut found = String::new();
    for filter in [
        filter!(people, "age > {min} AND state = {state}", state = db::State::Published),
        filter!(people, "name = {name}"),
        filter!(people, "id IN ({ids})"),
    ] {
        found += &format!("{filter}: {}\n", people.count_rows(Some(filter.clone())).await?);
    }
    Ok(found + &format!("drift: {}\n", store.drift(&target).await?.len()))
}
