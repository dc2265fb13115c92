//! Writers that opened the table before a hard drop.

use schemalint_runtime::DataLoss;

use super::*;

#[tokio::test]
async fn a_stale_append_fails_the_next_proof_until_cleanup() {
    let (sandbox, markers, mut stale) = planted(WriteParams::default()).await;
    assert_erases(&sandbox, &markers).await;
    stale.append(reader(people(0..5, &markers)), None).await.unwrap();
    assert_eq!(sandbox.store.verify(&[]).await.unwrap()[0].verdict, Verdict::NotProven);

    // The new column does not get the dropped one's field id, and so shows none of its values.
    sandbox
        .apply("tables: { people: { columns: { id: int64, name: string?, note: string? } } }")
        .await;
    assert!(column(&sandbox.table("people").await, "note").await.iter().all(|note| note == "null"));
    let report = sandbox.cleanup(DataLoss::Allowed).await.unwrap();
    assert!(report.is_proven() && report.proofs.len() == 1, "{report:#?}");
    assert_eq!(markers.find(&sandbox).await, Sightings::default());
    assert_eq!(column(&sandbox.table("people").await, "id").await.len(), ROWS as usize + 5);
}

#[tokio::test]
async fn dropped_values_under_a_reused_field_id_are_not_proven() {
    let (sandbox, markers) = (Sandbox::new().await, Markers::new(ROWS as usize));
    let rows = |range| people(range, &markers).project(&[0, 2, 1]).unwrap();
    let mut stale = sandbox.write("people", rows(0..ROWS)).await;
    assert_erases(&sandbox, &markers).await;
    let note = Arc::new(Schema::new(vec![Field::new("note", DataType::Utf8, true)]));
    sandbox
        .table("people")
        .await
        .add_columns(NewColumnTransform::AllNulls(note), None, None)
        .await
        .unwrap();
    stale.append(reader(rows(0..1)), None).await.unwrap();
    assert_eq!(column(&sandbox.table("people").await, "note").await.last(), markers.0.first());
    assert_not_proven(&sandbox.cleanup(DataLoss::Allowed).await.unwrap(), "column `note` reads");
}

#[tokio::test]
async fn a_delete_staged_before_the_erasure_cannot_bring_back_swept_files() {
    let (sandbox, markers, mut stale) = planted(WriteParams::default()).await;
    let staged = lance::dataset::DeleteBuilder::new(Arc::new(stale.clone()), "id = 1")
        .execute_uncommitted()
        .await
        .unwrap();
    stale.clone().delete("id = 2").await.unwrap();
    assert_erases(&sandbox, &markers).await;
    let commit = lance::dataset::CommitBuilder::new(Arc::new(stale.clone()))
        .execute(staged.transaction)
        .await;
    assert!(matches!(commit, Err(lance::Error::RetryableCommitConflict { .. })), "{commit:?}");
    stale.checkout_latest().await.unwrap();
    assert_eq!(column(&stale, "id").await.len(), ROWS as usize - 1);
}
