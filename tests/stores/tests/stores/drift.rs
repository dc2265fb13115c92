//! How a store differs from a schema, and the rows that a moved rule no longer fits.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray};
use schemalint_store_tests::*;

#[tokio::test]
async fn each_kind_of_drift_has_its_count_and_cause() {
    let sandbox = Sandbox::new().await;
    let before = "
enums: { status: [draft, final, gone] }
tables:
  docs: { key: [id], columns: { id: int64, status: status, owner: string?, size: int32? } }
  drafts: { columns: { id: int64 } }
edges:
  cites: { from: docs, to: docs }
  replaces: { from: docs, to: docs }";
    sandbox.apply(before).await;
    let strings =
        |values: [Option<&str>; 3]| Arc::new(StringArray::from(values.to_vec())) as ArrayRef;
    let (status, owner) = (
        strings([Some("draft"), Some("gone"), Some("gone")]),
        strings([Some("ann"), None, Some("bo")]),
    );
    sandbox.write("docs", batch([("id", ints(0..3)), ("status", status), ("owner?", owner)])).await;
    sandbox.write("drafts", batch([("id", ints(0..4))])).await;
    sandbox.write("cites", batch([("src", ints(0..3)), ("dst", ints(0..3))])).await;
    sandbox.write("replaces", batch([("src", ints(0..2)), ("dst", ints(1..3))])).await;
    assert_eq!(sandbox.store.drift(&target(before)).await.unwrap(), []);

    sandbox.write("cites", batch([("src", ints(0..1)), ("dst", ints(9..10))])).await;
    let after = "
enums: { status: [draft, final] }
tables:
  docs: { key: [id], columns: { id: int64, status: status, owner: string, size: int64?, title: string } }
  tags: { columns: { id: int64 } }
edges:
  cites: { from: docs, to: docs }";
    let files = sandbox.files().await;
    let drift = sandbox.store.drift(&target(after)).await.unwrap();
    let line = |drift: &schemalint_runtime::Drift| {
        let cause = drift
            .cause
            .as_ref()
            .map(|cause| (&cause.message, cause.location.as_ref().map(ToString::to_string)));
        format!(
            "{} {} {:?}: {}\n  {cause:?}",
            drift.rule.name(),
            drift.object,
            drift.rows,
            drift.message
        )
    };
    crate::snapshot("drift", &Vec::from_iter(drift.iter().map(line)).join("\n"));
    assert_eq!(sandbox.files().await, files);
}
