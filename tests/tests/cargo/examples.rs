//! Generated queries on real SQLite. The example on PostgreSQL is among the engines' tests.

use schemalint_tests::Sandbox;

use crate::{BINARY, SCRATCH};

fn output(example: &str, binary: &str) -> String {
    let sandbox = Sandbox::empty(BINARY);
    sandbox.copy_example(example);
    let output = sandbox.run_example(SCRATCH, binary, &[]).stdout;
    let summary =
        &sandbox.run(&["check", "--strict", "--format", "json"]).exits(0).json()["summary"];
    assert_eq!((&summary["partial"], &summary["skipped"]), (&0.into(), &0.into()));
    output
}

#[test]
fn rusqlite() {
    assert_eq!(
        output("rusqlite", "example-rusqlite"),
        "groceries: Some(4)\ntaxes: None\ntaxes is due Some(\"2027-04-15\")\nnotes 1: groceries\n"
    );
}

#[test]
fn sqlx() {
    assert_eq!(output("sqlx", "sqlite"), "2 pages score 0.5\n");
}
