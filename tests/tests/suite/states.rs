//! `schema`, `diff`, and `check` with `--since` or `--against`.

use schemalint_tests::Sandbox;

use crate::{sandbox, snapshot};

const CODE: &str =
    "fn f(c: &C) {\n    c.execute(\"UPDATE users SET email = $1 WHERE id = $2\");\n}\n";

fn committed() -> Sandbox {
    let init = "CREATE TABLE users (id bigserial PRIMARY KEY, email text, age int NOT NULL);\n";
    let sandbox = sandbox(&[("migrations/1_init.sql", init), ("src/lib.rs", CODE)]);
    sandbox.commit();
    sandbox
}

fn lints(migration: &str) -> Vec<String> {
    let sandbox = committed();
    sandbox.write("migrations/2_next.sql", migration);
    let report = sandbox.run(&["check", "--since", "HEAD", "--format", "json"]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| format!("{} {}", finding["line"], finding["rule"].as_str().unwrap()))
        .collect()
}

#[test]
fn diff_shows_each_change_and_what_it_breaks() {
    let sandbox = committed();
    let next = "ALTER TABLE users DROP email;\nCREATE INDEX by_age ON users (age);\nCREATE TABLE \"a`<b>\" (id int);\n";
    sandbox.write("migrations/2_next.sql", next);
    snapshot!("diff_text", sandbox.run(&["diff"]).exits(2).stdout);
    snapshot!("diff_markdown", sandbox.run(&["diff", "--format", "markdown"]).stdout);
    sandbox.commit();
    std::fs::remove_file(sandbox.root().join("migrations/2_next.sql")).unwrap();
    let preview = sandbox.run(&["diff", "git:HEAD~1", "git:HEAD", "--format", "json"]).json();
    assert_eq!(preview["changes"][0]["code"], "SL-DS-104");
    assert_eq!(preview["changes"][0]["victims"][0]["line"], 2);
    assert!(sandbox.run(&["diff", "git:nowhere"]).exits(1).stderr.contains("no revision"));
}

#[test]
fn new_tables_and_safe_ways_are_spared() {
    let migration = "CREATE TABLE t (a int);\nALTER TABLE t ADD b int NOT NULL;\nCREATE UNIQUE INDEX i ON t (a);\n\
                     CREATE INDEX CONCURRENTLY j ON users (age);\nALTER TABLE users ADD c int NOT NULL DEFAULT 0;\n";
    assert_eq!(lints(migration), [""; 0]);
}

#[test]
fn lints_stand_at_their_statements() {
    let migration = "SELECT 1;\nALTER TABLE users ALTER age TYPE bigint;\nALTER TABLE users ALTER email SET NOT NULL;\n";
    let mut found = lints(migration);
    found.sort();
    assert_eq!(
        found,
        ["2 changed-type", "2 table-rewrite", "3 tightened-column", "3 validating-constraint"]
    );
}

#[test]
fn a_column_made_again_has_lost_its_values_unless_they_were_copied() {
    assert_eq!(
        lints("ALTER TABLE users DROP email;\nALTER TABLE users ADD email text;\n"),
        ["1 drop-column"]
    );
    let copied = "ALTER TABLE users ADD e text;\nUPDATE users SET e = email;\nALTER TABLE users DROP email;\nALTER TABLE users RENAME e TO email;\n";
    assert_eq!(lints(copied), [""; 0]);
}

#[test]
fn new_only_fails_on_new_findings_however_lines_moved() {
    let sandbox = committed();
    let broken = CODE.replace("email", "phone");
    sandbox.write("src/lib.rs", &broken);
    sandbox.commit();
    let check = || sandbox.run(&["check", "--since", "HEAD", "--new-only", "--format", "json"]);
    sandbox.write("src/lib.rs", format!("\n\n\n{broken}"));
    check().exits(0);
    sandbox.write("src/lib.rs", format!("{}{broken}", broken.replace("id = $2", "age = $2")));
    let report = check().exits(2).json();
    assert_eq!(
        (report["summary"]["errors"].as_u64(), report["findings"][0]["line"].as_u64()),
        (Some(1), Some(2))
    );
}

#[test]
fn against_says_whether_code_can_ship_before_its_migration() {
    let sandbox = committed();
    sandbox.write("old.json", sandbox.run(&["schema", "--format", "json"]).stdout);
    sandbox.write("migrations/2_next.sql", "ALTER TABLE users ADD phone text;");
    sandbox.run(&["check", "--strict", "--against", "git:HEAD"]).exits(0);
    sandbox.write("src/lib.rs", CODE.replace("email", "phone"));
    sandbox.run(&["check"]).exits(0);
    for state in ["git:HEAD", "old.json"] {
        assert!(
            sandbox
                .run(&["check", "--against", state])
                .exits(2)
                .stdout
                .contains("no column `phone`")
        );
    }
}

#[test]
fn a_schema_is_shown_in_every_format() {
    let own = "dialect: postgres\nprofiles: [./base.yaml]\ntables:\n  people:\n    implements: [soft_deleted]\n    \
               columns:\n      \"o\\\"dd; <b>\": { type: string, default: \"it's\" }\n";
    let base = "enums: { mood: [calm, cross] }\ntables:\n  people: { key: [id], columns: { id: uuid, mood: mood? } }\n\
                edges:\n  knows: { from: people, to: people }\n";
    let sandbox = sandbox(&[("schema.yaml", own), ("base.yaml", base)]);
    let pages = ["text", "yaml", "sql", "mermaid"]
        .map(|format| sandbox.run(&["schema", "--format", format]).exits(0).stdout);
    snapshot!("schema_formats", pages.join("\n========\n"));
}
