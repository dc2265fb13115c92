//! The baseline, drift, and profiles that come from a dependency.

use schemalint_tests::{Run, Sandbox};

use crate::sandbox;

const BEFORE: &str = "
enums:
  status: [draft, published, archived]
tables:
  decision:
    key: [id]
    meta: { review_days: 365 }
    columns: { id: int64, owner: string?, state: status }
  memo: { columns: { id: int64 } }
edges:
  supersedes: { from: decision, to: decision }
";

const AFTER: &str = "
enums:
  status: [draft, published]
tables:
  decision:
    key: [id]
    meta: { review_days: 180 }
    columns: { id: int64, owner: string, state: status }
  test_plan: { columns: { id: int64 } }
";

fn publish(sandbox: &Sandbox, version: &str, path: &str) {
    let manifest = format!(
        "[package]\nname = \"rag-kit\"\nversion = \"{version}\"\nedition = \"2021\"\n\n\
         [package.metadata.schemalint.profiles]\nchunks = \"{path}\"\n"
    );
    sandbox.write("kit/Cargo.toml", manifest);
}

fn with_dependency() -> Sandbox {
    let manifest = "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n\
                    [dependencies]\nrag-kit = { path = \"kit\" }\n\n[workspace]\nexclude = [\"kit\"]\n";
    let sandbox = sandbox(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", ""),
        ("schema.yaml", "dialect: sqlite\nprofiles: [rag-kit/chunks]\n"),
        ("kit/src/lib.rs", ""),
        ("kit/chunks.yaml", BEFORE),
    ]);
    publish(&sandbox, "1.2.0", "chunks.yaml");
    sandbox
}

fn bump(sandbox: &Sandbox) {
    publish(sandbox, "1.3.0", "chunks.yaml");
    sandbox.write("kit/chunks.yaml", AFTER);
}

fn drift(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.run(&["check", "--strict", "--format", "json"]).exits(0).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_bumped_profile_drifts_until_reindex() {
    let sandbox = with_dependency();
    sandbox.run(&["reindex"]).exits(0);
    bump(&sandbox);
    let mut lines = drift(&sandbox);
    lines.sort();
    let expected = [
        "+table test_plan",
        "-edge supersedes",
        "-table memo",
        "enum status: -value archived",
        "table decision: meta.review_days 365 -> 180",
        "table decision: required [] -> [owner]",
    ];
    assert_eq!(
        lines,
        expected.map(|line| format!("{line} (profile rag-kit/chunks, 1.2.0 -> 1.3.0)"))
    );

    let notice = || Run::of(sandbox.command(&["schema"]).env("SCHEMALINT_NOTICE", "1")).stderr;
    assert!(notice().contains("6 changes") && notice().lines().count() == 1, "{}", notice());
    assert_eq!(sandbox.run(&["schema"]).stderr, "");

    sandbox.run(&["reindex"]).exits(0);
    assert!(drift(&sandbox).is_empty() && notice().is_empty());
    assert_eq!(
        sandbox.read(".schemalint/baseline.json"),
        sandbox.run(&["schema", "--format", "json"]).stdout
    );
}

#[test]
fn without_a_baseline_there_is_no_drift_and_the_summary_says_why() {
    let sandbox = with_dependency();
    bump(&sandbox);
    assert!(drift(&sandbox).is_empty());
    assert!(sandbox.run(&["check"]).stdout.contains("no baseline"));
    assert!(!sandbox.root().join(".schemalint").exists());
}

#[test]
fn a_use_that_drift_broke_says_so_and_stays_red_after_reindex() {
    let sandbox = with_dependency();
    sandbox.write("src/lib.rs", "fn f(c: &C) { c.execute(\"DELETE FROM decision WHERE id = ?1\"); c.execute(\"DELETE FROM memo WHERE id = ?1\"); }");
    sandbox.run(&["reindex"]).exits(0);
    bump(&sandbox);
    let run = sandbox.run(&["check", "--format", "short"]).exits(2);
    assert!(
        run.stdout.contains("drift: -table memo (profile rag-kit/chunks, 1.2.0 -> 1.3.0)"),
        "{run:?}"
    );
    sandbox.run(&["reindex"]).exits(0);
    sandbox.run(&["check"]).exits(2);
}

#[test]
fn a_baseline_that_cannot_be_read_is_a_warning() {
    let sandbox = sandbox(&[("schema.yaml", "dialect: lance\nprofiles: [chunks]\n")]);
    for (text, reason) in [("{\"format\": 1, \"da", "damaged"), ("{\"format\": 2}", "format 2")] {
        sandbox.write(".schemalint/baseline.json", text);
        let lines = drift(&sandbox);
        assert!(
            matches!(&lines[..], [line] if line.contains(reason) && line.contains("reindex")),
            "{lines:?}"
        );
    }
}

#[test]
fn a_revision_follows_its_own_lock_file() {
    let sandbox = with_dependency();
    sandbox.run(&["check"]).exits(0);
    sandbox.commit();
    bump(&sandbox);
    crate::snapshot!("diff_of_a_profile", sandbox.run(&["diff"]).exits(0).stdout);

    sandbox.write("Cargo.lock", sandbox.read("Cargo.lock").replace("1.3.0", "1.2.5"));
    sandbox.commit();
    let run = sandbox.run(&["diff"]).exits(1);
    assert!(run.stderr.contains("cannot get profile `rag-kit/chunks`"), "{run:?}");
}

#[test]
fn a_profile_may_be_a_folder_of_migrations() {
    let sandbox = with_dependency();
    publish(&sandbox, "2.0.0", "migrations");
    sandbox.write("kit/migrations/1_jobs.sql", "CREATE TABLE jobs (id INTEGER PRIMARY KEY);");
    let text = sandbox.run(&["schema"]).exits(0).stdout;
    assert!(
        text.lines()
            .any(|line| line.starts_with("table jobs")
                && line.ends_with("profile rag-kit/chunks 2.0.0")),
        "{text}"
    );
}

#[test]
fn a_profile_stays_inside_its_crate() {
    let sandbox = with_dependency();
    sandbox.write("other.yaml", BEFORE);
    publish(&sandbox, "1.2.0", "../other.yaml");
    assert!(sandbox.run(&["schema"]).exits(1).stderr.contains("leads outside its crate"));
}
