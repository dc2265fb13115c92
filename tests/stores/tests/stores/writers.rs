//! Applies beside a writer that never stops.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use arrow::array::{ArrayRef, Int64Array, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::Schema;
use lance::Dataset;
use lance::dataset::{MergeInsertBuilder, WhenMatched, WhenNotMatched};
use schemalint_runtime::{Choices, DataLoss, Store};
use schemalint_store_tests::*;

use crate::drops::restore;

/// Rows in whatever shape the table has now, with `value` in `count`.
fn rows(dataset: &Dataset, ids: &[i64], value: i64, markers: &Markers) -> RecordBatch {
    let schema = Arc::new(Schema::from(dataset.schema()));
    let columns = schema.fields().iter().map(|field| {
        let values: ArrayRef = match field.name().as_str() {
            "id" => Arc::new(Int64Array::from(ids.to_vec())),
            "secret" => markers.array().slice(0, ids.len()),
            _ => Arc::new(Int64Array::from(vec![value; ids.len()])),
        };
        cast(&values, field.data_type()).unwrap()
    });
    RecordBatch::try_new(schema.clone(), columns.collect()).unwrap()
}

/// Appends and upserts in turn, and gives what each acknowledged row must hold.
async fn write_until(
    store: Store,
    markers: Arc<Markers>,
    stop: Arc<AtomicBool>,
) -> BTreeMap<i64, i64> {
    let (mut acknowledged, mut random) = (BTreeMap::new(), fastrand::Rng::with_seed(1));
    for turn in 0.. {
        if stop.load(Ordering::SeqCst) {
            break;
        }
        let mut dataset = store.table("people").await.unwrap();
        let (new, is_upsert) = (1000 + turn, turn % 2 == 1);
        let ids = if is_upsert { [new, random.i64(0..20)] } else { [new, -new] };
        let rows = reader(rows(&dataset, &ids, turn, &markers));
        let outcome = if is_upsert {
            let mut merge =
                MergeInsertBuilder::try_new(Arc::new(dataset), vec!["id".into()]).unwrap();
            merge
                .when_matched(WhenMatched::UpdateAll)
                .when_not_matched(WhenNotMatched::InsertAll)
                .conflict_retries(0);
            merge.try_build().unwrap().execute_reader(rows).await.map(drop)
        } else {
            dataset.append(rows, None).await
        };
        if outcome.is_ok() {
            acknowledged.extend(ids.map(|id| (id, turn)));
        }
        tokio::time::sleep(Duration::from_millis(random.u64(0..120))).await;
    }
    acknowledged
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn no_acknowledged_row_is_lost_or_doubled() {
    let table = |columns| {
        format!("tables: {{ people: {{ key: [id], columns: {{ id: int64, {columns} }} }} }}")
    };
    let (sandbox, markers, stop) =
        (Sandbox::new().await, Arc::new(Markers::new(20)), Arc::new(AtomicBool::new(false)));
    sandbox.apply(&table("count: int32?, secret: string?")).await;
    sandbox
        .write("people", rows(&sandbox.table("people").await, &Vec::from_iter(0..20), -1, &markers))
        .await;
    let writer = tokio::spawn(write_until(sandbox.store.clone(), markers.clone(), stop.clone()));
    for (columns, choices) in [
        ("count: int32?", Choices::default()),
        ("count: int32?, secret: string?", restore("people.secret")),
        ("count: int64?, secret: string?, rank: { type: int16, default: 1 }", Choices::default()),
        ("count: int64?, rank: int16", hard()),
    ] {
        tokio::time::sleep(Duration::from_millis(400)).await;
        sandbox.try_apply(&table(columns), &choices).await.unwrap();
    }
    tokio::time::sleep(Duration::from_millis(400)).await;
    stop.store(true, Ordering::SeqCst);
    let mut expected = BTreeMap::from_iter((0..20).map(|id| (id, -1)));
    expected.extend(writer.await.unwrap());
    println!("{} rows were acknowledged", expected.len());
    assert!(expected.len() > 30, "the writer hardly ran");

    sandbox.cleanup(DataLoss::Allowed).await.unwrap();
    let dataset = sandbox.table("people").await;
    dataset.validate().await.unwrap();
    let numbers =
        |values: Vec<String>| values.into_iter().map(|value| value.parse::<i64>().unwrap());
    let mut found = Vec::from_iter(
        numbers(column(&dataset, "id").await).zip(numbers(column(&dataset, "count").await)),
    );
    found.sort();
    assert_eq!(found, Vec::from_iter(expected));

    // A write that lost its race leaves files behind. The proof must name each that has a marker.
    let (sightings, reasons) =
        (markers.find(&sandbox).await, sandbox.store.verify(&[]).await.unwrap().remove(0).reasons);
    for file in sightings.raw.iter().chain(&sightings.decoded) {
        let name = file.strip_prefix("people.lance/").unwrap();
        assert!(
            reasons.iter().any(|reason| reason.contains(name)),
            "{file} is not among {reasons:#?}"
        );
    }
    assert!(reasons.iter().all(|reason| reason.starts_with("no version names")), "{reasons:#?}");
}
