//! Generated queries on real PostgreSQL.

use schemalint_tests::Sandbox;

#[test]
fn the_sqlx_example_runs() {
    let server = std::env::var("SCHEMALINT_TEST_POSTGRES").expect("run `cargo xtask servers`");
    let sandbox = Sandbox::empty("");
    sandbox.copy_example("sqlx");
    let run =
        sandbox.run_example(env!("CARGO_TARGET_TMPDIR"), "postgres", &[("DATABASE_URL", &server)]);
    assert_eq!(
        run.stdout,
        "ada@example.com (active) [\"early\"] Some(36)\nbob@example.com (on hold) [] None\n"
    );
}
