//! Drops a column of a Lance table, brings it back, and then erases it for good.

use std::error::Error;
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, RecordBatchIterator, StringArray};
use schemalint_runtime::{Choices, DataLoss, Store, StoreOptions, Target};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WITH_EMAIL: &str = "
dialect: lance
tables:
  people:
    key: [id]
    columns: { id: int64, email: string? }";

const WITHOUT_EMAIL: &str = "
dialect: lance
tables:
  people:
    key: [id]
    columns: { id: int64 }";

#[tokio::main]
async fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    print!("{}", walk_through(&folder.path().to_string_lossy()).await?);
    Ok(())
}

pub async fn walk_through(location: &str) -> Result<String> {
    let options = StoreOptions { create: true, ..StoreOptions::default() };
    let store = Store::open_with(location, options).await?;
    let mut log = migrate(&store, WITH_EMAIL, Choices::default()).await?;

    // The tables are ordinary Lance datasets.
    let emails = Arc::new(StringArray::from(vec!["ada@example.org", "bo@example.org"]));
    append(&store, [("id", ids(&[1, 2])), ("email", emails)]).await?;
    log += &rows(&store).await?;

    // A drop is soft: the column is gone, and the version before it is kept under a tag.
    log += &migrate(&store, WITHOUT_EMAIL, Choices::default()).await?;
    append(&store, [("id", ids(&[3]))]).await?;
    log += &rows(&store).await?;

    // Restoring joins the values back on the key, so the row written since stays.
    let restore = ["people.email".to_owned()].into();
    log += &migrate(&store, WITH_EMAIL, Choices { restore, ..Choices::default() }).await?;
    log += &rows(&store).await?;

    // With consent the drop is hard: files are rewritten, history is deleted, and a proof follows.
    let hard = Choices { data_loss: DataLoss::Allowed, ..Choices::default() };
    log += &migrate(&store, WITHOUT_EMAIL, hard).await?;
    log += &rows(&store).await?;
    for proof in store.verify(&[]).await? {
        log += &format!("{}: {:?}\n", proof.name, proof.verdict);
    }
    Ok(log)
}

async fn migrate(store: &Store, yaml: &str, choices: Choices) -> Result<String> {
    let target = Target::new("app", schemalint_core::resolve::from_yaml(yaml)?);
    let plan = store.plan(&target, &choices).await?;
    let report = store.apply(&plan).allow_data_loss(choices.data_loss).run().await?;
    Ok(report.steps.iter().map(|step| format!("{}\n", step.summary)).collect())
}

fn ids(ids: &[i64]) -> ArrayRef {
    Arc::new(Int64Array::from(ids.to_vec()))
}

async fn append<const N: usize>(store: &Store, columns: [(&str, ArrayRef); N]) -> Result<()> {
    let batch = RecordBatch::try_from_iter(columns)?;
    let batches = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
    Ok(store.table("people").await?.append(batches, None).await?)
}

async fn rows(store: &Store) -> Result<String> {
    let latest = store.table("people").await?.version_id().to_string();
    let preview = store.preview("people", &latest, 10).await?;
    Ok(preview.first.iter().map(|row| format!("  {row:?}\n")).collect())
}
