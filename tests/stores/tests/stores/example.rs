//! Runs `examples/erase`.

#[path = "../../../../examples/erase/main.rs"]
#[expect(dead_code, reason = "its `main`")]
mod erase;

#[tokio::test]
async fn the_example_drops_undoes_and_erases() {
    let sandbox = schemalint_store_tests::Sandbox::new().await;
    crate::snapshot("example", &erase::walk_through(&sandbox.uri).await.unwrap());
    let holds_an_email = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains("@example.org");
    assert!(!sandbox.files().await.values().any(holds_an_email));
}
