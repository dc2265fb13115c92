//! `check`, `statements`, `init` and `explain`: exit codes, bad input and exact places.

use serde_json::json;

use crate::{sandbox, snapshot};

const INIT: (&str, &str) = (
    "migrations/0001_init.sql",
    "CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, age INTEGER);\n",
);
const DROP: (&str, &str) =
    ("migrations/0002_drop.sql", "-- Nobody needs it.\nALTER TABLE users DROP COLUMN age;\n");
const GOOD: (&str, &str) = ("src/lib.rs", "const A: &str = \"SELECT name FROM users\";\n");
const BROKEN: (&str, &str) = ("src/lib.rs", "const A: &str = \"UPDATE users SET age = 1\";\n");

#[test]
fn the_example_shows_the_forgotten_writer() {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/facts/Cargo.toml");
    snapshot!(
        "check-example",
        sandbox(&[]).run(&["schemalint", "--manifest-path", manifest]).exits(2).stdout
    );
}

#[test]
fn a_finding_has_its_place_class_and_cause() {
    let report = sandbox(&[INIT, DROP, BROKEN]).run(&["--format", "json"]).exits(2).json();
    let finding = &report["findings"][0];
    let expected = json!({
        "code": "SL-QL-102", "rule": "unknown-column", "severity": "error", "file": "src/lib.rs", "line": 1, "column": 35,
        "database": "main", "object": "users.age", "class": "writer",
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&finding[key], value, "{key}");
    }
    assert_eq!((&finding["cause"]["file"], &finding["cause"]["line"]), (&json!(DROP.0), &json!(2)));
    assert_eq!(
        (&report["summary"]["errors"], &report["summary"]["checked"]),
        (&json!(1), &json!(1))
    );
}

#[test]
fn places_count_characters_through_escapes_crlf_and_a_bom() {
    let code = "\u{feff}const É: &str = \"SELECT '\\u{e9}é\\n', \\\r\n\t\\\"name\\\",\\x20age FROM users\";\r\n";
    let migration = format!("\u{feff}{}", DROP.1.replace('\n', "\r\n"));
    let report = sandbox(&[INIT, (DROP.0, &migration), ("src/lib.rs", code)])
        .run(&["--format", "json"])
        .exits(2)
        .json();
    let finding = &report["findings"][0];
    assert_eq!([&finding["line"], &finding["column"], &finding["end_column"]], [2, 15, 18]);
}

#[test]
fn strict_makes_warnings_red() {
    let sandbox = sandbox(&[INIT, DROP, ("tests/users.rs", BROKEN.1)]);
    sandbox.run(&["check"]).exits(0);
    sandbox.run(&["check", "--strict"]).exits(2);
}

#[test]
fn min_checked_counts_skips() {
    let sandbox = sandbox(&[INIT, GOOD, ("src/unused.rs", GOOD.1)]);
    sandbox.run(&["--min-checked", "50"]).exits(0);
    assert!(
        sandbox.run(&["--min-checked", "51"]).exits(2).stderr.contains("50% of the statements")
    );
    sandbox.run(&["--min-checked", "101"]).exits(1);
}

#[test]
fn checking_nothing_is_not_green() {
    assert!(sandbox(&[GOOD]).run(&[]).exits(1).stderr.contains("schema: [db/migrations]"));
    assert!(
        sandbox(&[INIT, ("src/unused.rs", GOOD.1)])
            .run(&[])
            .exits(1)
            .stderr
            .contains("could check none")
    );
    sandbox(&[INIT]).run(&[]).exits(0);
}

#[test]
fn usage_errors_exit_1() {
    let sandbox = sandbox(&[INIT, GOOD]);
    for arguments in [
        &["--nonsense"][..],
        &["--format", "mermaid"],
        &["-p", "ap"],
        &["--database", "other"],
        &["explain", "SL-QL-000"],
        &["--manifest-path", "nowhere"],
    ] {
        sandbox.run(arguments).exits(1);
    }
    sandbox.run(&["--help"]).exits(0);
}

#[test]
fn a_config_error_points_at_its_line() {
    for (config, place, word) in [
        ("exclude: []\ndatabses: {}\n", ":2:", "databses"),
        (
            "rules:\n  SL-QL-102: warn\n  unknown-colum: off\n",
            ":3:",
            "did you mean `unknown-column`",
        ),
        ("databases:\n  app:\n    dialect: oracle\n", ":3:", "oracle"),
        ("databases:\n  app:\n    schema: [migratons]\n", ":3:", "did you mean `migrations`"),
        ("exclude:\n  - \"a[\"\n", ":2:", "no path pattern"),
    ] {
        let stderr = sandbox(&[INIT, GOOD, ("schemalint.yaml", config)]).run(&[]).exits(1).stderr;
        assert!(
            stderr.contains(&format!("schemalint.yaml{place}")) && stderr.contains(word),
            "{stderr}"
        );
    }
}

#[test]
fn an_unreadable_file_is_named_and_the_rest_is_checked() {
    let sandbox = sandbox(&[INIT, DROP, ("src/lib.rs", &format!("mod latin;\n{}", BROKEN.1))]);
    sandbox.write("src/latin.rs", b"// caf\xe9\n");
    let stdout = sandbox.run(&["--format", "short"]).exits(2).stdout;
    assert!(
        stdout.contains("cannot read `src/latin.rs`") && stdout.contains("no column `age`"),
        "{stdout}"
    );
}

#[test]
fn an_unreadable_migration_raises_no_false_alarm() {
    let sandbox =
        sandbox(&[INIT, ("src/lib.rs", "const A: &str = \"SELECT email FROM users\";\n")]);
    sandbox.write(
        "migrations/0002_email.sql",
        b"-- caf\xe9\nALTER TABLE users ADD COLUMN email TEXT;\n",
    );
    assert!(sandbox.run(&[]).exits(0).stdout.contains("cannot read `migrations/0002_email.sql`"));
}

#[test]
fn a_workspace_that_cargo_cannot_load_is_still_checked() {
    let run = sandbox(&[INIT, DROP, BROKEN, ("Cargo.toml", "[package\n")]).run(&[]).exits(2);
    assert!(run.stderr.contains("going on from the file tree"), "{}", run.stderr);
}

#[test]
fn packages_can_be_chosen_from_any_folder() {
    let package = |name: &str| format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\n");
    let sandbox = sandbox(&[
        INIT,
        DROP,
        ("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"vendor\"]\n"),
        ("crates/good/Cargo.toml", &package("good")),
        ("crates/good/src/lib.rs", GOOD.1),
        ("crates/bad/Cargo.toml", &package("bad")),
        ("crates/bad/src/lib.rs", BROKEN.1),
        ("vendor/other/Cargo.toml", &package("other")),
        ("vendor/other/src/lib.rs", BROKEN.1),
    ]);
    sandbox.run(&["-p", "good"]).exits(0);
    sandbox.run(&["--workspace", "--exclude", "bad"]).exits(0);
    let report = sandbox
        .run(&["--manifest-path", "crates/good/Cargo.toml", "--format", "json"])
        .exits(2)
        .json();
    assert_eq!(
        (&report["summary"]["errors"], &report["findings"][0]["file"]),
        (&json!(1), &json!("crates/bad/src/lib.rs"))
    );
}

#[test]
fn check_writes_nothing() {
    let sandbox = sandbox(&[INIT, DROP, BROKEN]);
    sandbox.commit();
    sandbox.run(&["check"]).exits(2);
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]).stdout, "");
}

#[test]
fn init_writes_down_discovery_once() {
    let sandbox = sandbox(&[INIT, DROP, BROKEN]);
    let before = sandbox.run(&["--format", "json"]).stdout;
    sandbox.run(&["init"]).exits(0);
    snapshot!("init-config", sandbox.read("schemalint.yaml"));
    assert_eq!(sandbox.run(&["--format", "json"]).stdout, before);
    assert!(sandbox.run(&["init"]).exits(1).stderr.contains("already exists"));
}

#[test]
fn statements_gives_each_decision_its_reason() {
    let code = "fn f(db: &Db, table: &str) {\n    db.query(\"SELECT id, name FROM users WHERE id = ?1\");\n    db.query(&format!(\"DELETE FROM {table}\"));\n}\n";
    snapshot!(
        "statements-text",
        sandbox(&[INIT, ("src/lib.rs", code), ("src/unused.rs", GOOD.1)])
            .run(&["statements"])
            .exits(0)
            .stdout
    );
}

#[test]
fn explain_takes_a_code_or_a_name() {
    let sandbox = sandbox(&[]);
    let manual = sandbox.run(&["explain", "sl-ql-102"]).exits(0).stdout;
    assert!(manual.starts_with("# SL-QL-102 unknown-column"));
    assert_eq!(sandbox.run(&["explain", "unknown-column"]).stdout, manual);
}
