//! The benchmarks of the command.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::measure::{self, Subject};
use super::workload::Workload;

const ROUNDS: usize = 11;

fn check(name: &str, binary: &Path, folder: &Path) -> Subject {
    Subject::new(name, binary, &["check"], folder, &[0, 2])
}

fn is_installed(program: &str) -> bool {
    let found = Command::new(program).arg("--help").output().is_ok();
    if !found {
        println!("{program} is not on PATH, and is left out");
    }
    found
}

/// sqlshield cannot replay migrations, so it is given their result as one flat file.
fn sqlshield(binary: &Path, folder: &Path, scratch: &Path) -> Result<Subject> {
    let listed =
        Command::new(binary).args(["schema", "--format", "json"]).current_dir(folder).output()?;
    let document: serde_json::Value = serde_json::from_slice(&listed.stdout)?;
    let quote = |name: &serde_json::Value| format!("\"{}\"", name.as_str().unwrap_or_default());
    let mut flat = String::new();
    for table in tables(&document) {
        let columns = table["columns"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|column| format!("{} text", quote(&column["name"])));
        flat += &format!(
            "CREATE TABLE {} ({});\n",
            quote(&table["name"]),
            columns.collect::<Vec<_>>().join(", ")
        );
    }
    let schema = scratch.join("flat.sql");
    std::fs::write(&schema, flat)?;
    let arguments = ["--dialect", "postgres", "--schema", &schema.to_string_lossy()];
    Ok(Subject::new("sqlshield", Path::new("sqlshield"), &arguments, folder, &[0, 1]))
}

/// Every table of every database in the output of `schema --format json`.
fn tables(value: &serde_json::Value) -> Vec<&serde_json::Value> {
    match value {
        serde_json::Value::Object(fields)
            if fields.contains_key("columns") && fields.contains_key("name") =>
        {
            vec![value]
        }
        serde_json::Value::Object(fields) => fields.values().flat_map(tables).collect(),
        serde_json::Value::Array(items) => items.iter().flat_map(tables).collect(),
        _ => Vec::new(),
    }
}

pub fn beside_peers(workspaces: &[PathBuf]) -> Result<()> {
    let binary = measure::release_binary()?;
    let scratch = tempfile::tempdir()?;
    let (large, small, for_sqlc) =
        (scratch.path().join("large"), scratch.path().join("small"), scratch.path().join("sqlc"));
    let has_sqlshield = is_installed("sqlshield");
    Workload::LARGE.write(&large)?;
    let mut subjects = vec![check("schemalint", &binary, &large)];
    if has_sqlshield {
        subjects.push(sqlshield(&binary, &large, scratch.path())?);
    }
    if is_installed("sqlc") {
        Workload::LARGE.write_for_sqlc(&for_sqlc)?;
        subjects.push(Subject::new("sqlc", Path::new("sqlc"), &["compile"], &for_sqlc, &[0]));
    }
    measure::compare("10,000 statements", &mut subjects, ROUNDS)?;

    Workload::SMALL.write(&small)?;
    let metadata = Subject::new(
        "cargo metadata",
        Path::new(env!("CARGO")),
        &["metadata", "--no-deps", "--format-version", "1"],
        &small,
        &[0],
    );
    measure::compare(
        "100 statements",
        &mut [metadata, check("schemalint", &binary, &small)],
        ROUNDS * 5,
    )?;

    for folder in workspaces {
        let mut subjects = vec![check("schemalint", &binary, folder)];
        if has_sqlshield {
            subjects.push(sqlshield(&binary, folder, scratch.path())?);
        }
        measure::compare(
            &folder.file_name().unwrap_or_default().to_string_lossy(),
            &mut subjects,
            ROUNDS,
        )?;
    }
    Ok(())
}

pub fn scale() -> Result<()> {
    let binary = measure::release_binary()?;
    let (large, few) = (Workload::LARGE, Workload { statements: 100, ..Workload::LARGE });
    let pairs = [
        ("statements", large, Workload { statements: 100_000, ..large }),
        (
            "tables",
            Workload { tables: 1_000, migrations: 1_000, ..few },
            Workload { tables: 10_000, migrations: 1_000, ..few },
        ),
        (
            "migrations",
            Workload { migrations: 2_000, ..few },
            Workload { migrations: 20_000, ..few },
        ),
        ("findings", Workload { broken: 1_000, ..large }, Workload { broken: 10_000, ..large }),
    ];
    for (what, one, ten) in pairs {
        let scratch = tempfile::tempdir()?;
        let mut subjects = Vec::new();
        for (name, workload) in [("1x", one), ("10x", ten)] {
            workload.write(&scratch.path().join(name))?;
            subjects.push(check(name, &binary, &scratch.path().join(name)));
        }
        measure::compare(what, &mut subjects, 5)?;
    }
    Ok(())
}

pub fn commands() -> Result<()> {
    const COMMANDS: &[&[&str]] = &[
        &["check"],
        &["statements", "--format", "json"],
        &["schema"],
        &["reindex"],
        &["diff", "git:HEAD"],
        &["check", "--since", "HEAD", "--new-only"],
        &["impact", "t0.name"],
        &["audit", "--quiet"],
    ];
    let binary = measure::release_binary()?;
    for (title, workload) in
        [("100 statements", Workload::SMALL), ("10,000 statements", Workload::LARGE)]
    {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        workload.write(folder)?;
        let git = |arguments: &[&str]| {
            crate::cargo::run(
                Command::new("git")
                    .args(["-c", "user.name=Bench", "-c", "user.email=bench@example.com"])
                    .args(arguments)
                    .current_dir(folder),
            )
        };
        [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Start"]]
            .into_iter()
            .try_for_each(git)?;
        std::fs::write(
            folder.join("migrations/999999_drop.sql"),
            "ALTER TABLE t0 DROP COLUMN score;\n",
        )?;
        git(&["add", "-A"])?;
        let mut subjects: Vec<Subject> = COMMANDS
            .iter()
            .map(|arguments| {
                Subject::new(
                    &format!("`{}`", arguments.join(" ")),
                    &binary,
                    arguments,
                    folder,
                    &[0, 2],
                )
            })
            .collect();
        measure::compare(title, &mut subjects, ROUNDS)?;
    }
    Ok(())
}
