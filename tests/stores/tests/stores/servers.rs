//! Stores on a real S3 server, and pylance as another reader. `cargo xtask servers` runs these.

use std::process::Command;

use schemalint_runtime::{Choices, DataLoss, Reason};
use schemalint_store_tests::*;
use serde_json::{Value, json};

use crate::drops::{FULL, WITHOUT, filled, restore};
use crate::recovery::{PAUSES, assert_a_renewed_lease_holds, assert_a_sleeper_does_no_harm};

/// A table's columns as pylance reads them, at a tag or else at the latest version.
fn pylance(sandbox: &Sandbox, tag: Option<&str>) -> Value {
    let python = std::env::var("SCHEMALINT_TEST_PYTHON")
        .expect("SCHEMALINT_TEST_PYTHON is not set: run `cargo xtask servers`");
    let script = "import json, sys, lance; data = lance.dataset(**json.loads(sys.argv[1])); data.validate(); print(json.dumps(data.to_table().to_pydict()))";
    let arguments = json!({ "uri": sandbox.table_uri("people"), "version": tag, "storage_options": sandbox.options.storage });
    let output =
        Command::new(python).args(["-c", script, &arguments.to_string()]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

async fn drop_undo_and_erase(sandbox: Sandbox) {
    let (sandbox, markers) = filled(sandbox, FULL).await;
    let without = json!({ "id": Vec::from_iter(0..10), "name": Vec::from_iter((0..10).map(|row| format!("n{row}"))) });
    let mut full = without.clone();
    full["secret"] = json!(markers.0);

    sandbox.apply(WITHOUT).await;
    assert_eq!(pylance(&sandbox, None), without);
    assert_eq!(pylance(&sandbox, Some("schemalint-undo-2")), full);
    sandbox.try_apply(FULL, &restore("people.secret")).await.unwrap();
    assert_eq!(pylance(&sandbox, None), full);

    assert!(!markers.find(&sandbox).await.is_empty());
    let report = sandbox.try_apply(WITHOUT, &hard()).await.unwrap();
    assert!(report.is_proven() && report.proofs.len() == 1, "{report:#?}");
    assert_eq!(markers.find(&sandbox).await, Sightings::default());
    assert_eq!(pylance(&sandbox, None), without);

    sandbox.apply("tables: { notes: { columns: { id: int64 } } }").await;
    assert!(sandbox.cleanup(DataLoss::Allowed).await.unwrap().is_proven());
    assert!(sandbox.table_files().await.keys().all(|name| name.starts_with("notes.lance/")));
}

#[tokio::test]
#[ignore = "needs pylance"]
async fn pylance_reads_a_folder() {
    drop_undo_and_erase(Sandbox::new().await).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs an S3 server and pylance"]
async fn pylance_reads_a_bucket() {
    drop_undo_and_erase(Sandbox::on_s3().await).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs an S3 server"]
async fn the_lease_holds_in_a_bucket() {
    assert_a_renewed_lease_holds(Sandbox::on_s3().await).await;
    for pauses_at in PAUSES {
        assert_a_sleeper_does_no_harm(Sandbox::on_s3().await, pauses_at).await;
    }
}

#[tokio::test]
#[ignore = "needs an S3 server"]
async fn a_bucket_refuses_a_table_rename_and_a_branch_s_erasure() {
    let (sandbox, _) = filled(Sandbox::on_s3().await, FULL).await;
    let renamed = FULL.replace("people: {", "folk: { renamed_from: people,");
    assert_eq!(
        reasons(sandbox.try_apply(&renamed, &Choices::default()).await)[0].0,
        Reason::Unsupported
    );
    sandbox.store.branch("people", "trial", "2").await.unwrap();
    assert_eq!(reasons(sandbox.try_apply(WITHOUT, &hard()).await)[0].0, Reason::Held);
}
