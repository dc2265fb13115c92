//! The pre-commit hook, with real commits.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use schemalint_tests::{Run, Sandbox};

use crate::audit::bare;

const INIT: &str = "CREATE TABLE facts (id INTEGER PRIMARY KEY, provenance TEXT);";
const DROP: &str = "ALTER TABLE facts DROP COLUMN provenance;";
const BROKEN: &str = "db.execute('SELECT provenance FROM facts')\n";
const FIXED: &str = "db.execute('SELECT id FROM facts')\n";
const HOOK: &str = ".git/hooks/pre-commit";

fn repository() -> Sandbox {
    let sandbox = bare(&[("migrations/1.sql", INIT), ("read.py", BROKEN)]);
    sandbox.commit();
    sandbox
}

fn hook(sandbox: &Sandbox, action: &str) {
    let mut command = sandbox.command(&["hook", action]);
    Run::of(command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1")).exits(0);
}

fn stage(sandbox: &Sandbox, path: &str, text: &str) {
    sandbox.write(path, text);
    sandbox.git(&["add", path]).exits(0);
}

fn commit(sandbox: &Sandbox) -> Run {
    sandbox.git(&["commit", "-qm", "Change"])
}

fn write_program(sandbox: &Sandbox, path: &str, text: &str) {
    sandbox.write(path, text);
    std::fs::set_permissions(sandbox.root().join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn it_judges_what_is_staged_and_not_the_work_tree() {
    let sandbox = repository();
    hook(&sandbox, "install");
    stage(&sandbox, "migrations/2.sql", DROP);
    sandbox.write("read.py", FIXED);
    assert!(commit(&sandbox).exits(1).stderr.contains("read.py:1"));
    stage(&sandbox, "read.py", FIXED);
    sandbox.write("read.py", [FIXED, BROKEN].concat());
    sandbox.write("untracked.py", BROKEN);
    assert!(commit(&sandbox).exits(0).stderr.contains("GREEN"));
}

#[test]
fn a_partly_staged_migration_counts_as_far_as_it_is_staged() {
    let sandbox = repository();
    hook(&sandbox, "install");
    stage(&sandbox, "migrations/2.sql", "ALTER TABLE facts ADD COLUMN body TEXT;");
    sandbox.write("migrations/2.sql", DROP);
    commit(&sandbox).exits(0);
    sandbox.git(&["commit", "-qam", "All"]).exits(1);
    stage(&sandbox, "read.py", FIXED);
    // Naming a path commits from an index of its own, without the staged fix.
    sandbox.git(&["commit", "-qm", "Only", "migrations/2.sql"]).exits(1);
    sandbox.git(&["commit", "-qam", "All"]).exits(0);
}

#[test]
fn it_acts_only_on_a_migration_a_schema_or_a_record() {
    let sandbox = repository();
    sandbox.write("migrations/2.sql", DROP);
    sandbox.commit();
    hook(&sandbox, "install");
    for (path, text) in [
        ("README.md", "Hello"),
        ("other.py", BROKEN),
        ("ci.yaml", "a: 1"),
        ("reports/a.sql", "SELECT 1;"),
    ] {
        stage(&sandbox, path, text);
        assert_eq!(commit(&sandbox).exits(0).stderr, "");
    }
    stage(&sandbox, "docs/adr/1.md", "Dropped `facts.provenance` column.");
    commit(&sandbox).exits(1);
}

#[test]
fn it_blocks_a_schema_edit_and_an_inconclusive_audit() {
    let sandbox = repository();
    hook(&sandbox, "install");
    stage(&sandbox, "migrations/1.sql", "CREATE TABLE facts (id INTEGER PRIMARY KEY);");
    assert!(commit(&sandbox).exits(1).stderr.contains("RED"));
    stage(&sandbox, "read.py", "def f(:\n    provenance\n");
    assert!(commit(&sandbox).exits(1).stderr.contains("INCONCLUSIVE"));
}

#[test]
fn the_first_commit_is_judged_too() {
    let sandbox =
        bare(&[("migrations/1.sql", INIT), ("migrations/2.sql", DROP), ("read.py", BROKEN)]);
    sandbox.git(&["init", "-q"]).exits(0);
    hook(&sandbox, "install");
    sandbox.git(&["add", "-A"]).exits(0);
    assert!(commit(&sandbox).exits(1).stderr.contains("RED"));
}

#[test]
fn it_chains_with_any_hook_and_gives_it_back() {
    for earlier in [
        "#!/bin/sh\necho earlier >&2\nexit $(cat verdict)\n",
        "echo earlier >&2\nexit $(cat verdict)",
    ] {
        let sandbox = repository();
        write_program(&sandbox, HOOK, earlier);
        hook(&sandbox, "install");
        let installed = sandbox.read(HOOK);
        hook(&sandbox, "install");
        assert_eq!(sandbox.read(HOOK), installed);
        stage(&sandbox, "verdict", "1");
        commit(&sandbox).exits(1);
        stage(&sandbox, "verdict", "0");
        assert_eq!(commit(&sandbox).exits(0).stderr, "earlier\n");
        stage(&sandbox, "migrations/2.sql", DROP);
        assert!(commit(&sandbox).exits(1).stderr.contains("RED"));
        for _ in 0..2 {
            hook(&sandbox, "uninstall");
            assert_eq!(sandbox.read(HOOK), earlier);
        }
        assert_eq!(commit(&sandbox).exits(0).stderr, "earlier\n");
    }
}

#[test]
fn it_goes_where_hooks_path_says() {
    let sandbox = repository();
    sandbox.git(&["config", "core.hooksPath", "our hooks"]).exits(0);
    hook(&sandbox, "install");
    stage(&sandbox, "migrations/2.sql", DROP);
    assert!(commit(&sandbox).exits(1).stderr.contains("RED"));
    hook(&sandbox, "uninstall");
    assert!(
        !sandbox.root().join("our hooks/pre-commit").exists()
            && !sandbox.root().join(HOOK).exists()
    );
}

#[test]
fn it_judges_the_worktree_that_commits_in_a_folder_of_any_name() {
    let folder = "it's $(a)";
    let sandbox = bare(&[
        (&format!("{folder}/Cargo.toml"), "[workspace]\n"),
        (&format!("{folder}/migrations/1.sql"), INIT),
        ("read.py", BROKEN),
    ]);
    sandbox.commit();
    sandbox.git(&["worktree", "add", "-q", "linked"]).exits(0);
    let mut install =
        sandbox.command(&["hook", "install", "--manifest-path", &format!("linked/{folder}")]);
    Run::of(install.env("GIT_CONFIG_GLOBAL", "/dev/null")).exits(0);
    sandbox.write(&format!("linked/{folder}/migrations/2.sql"), DROP);
    sandbox.git(&["-C", "linked", "add", "-A"]).exits(0);
    assert!(
        sandbox
            .git(&["-C", "linked", "commit", "-qm", "Drop"])
            .exits(1)
            .stderr
            .contains("../read.py:1")
    );
    stage(
        &sandbox,
        &format!("{folder}/migrations/2.sql"),
        "ALTER TABLE facts ADD COLUMN body TEXT;",
    );
    commit(&sandbox).exits(0);
}

#[test]
fn outside_a_repository_there_is_nothing_to_install_into() {
    assert!(
        bare(&[]).run(&["hook", "install"]).exits(1).stderr.contains("not in a git repository")
    );
}
