//! The baseline on disk, and the drift from it.

use std::io::{ErrorKind, Write};

use anyhow::Context;
use schemalint_core::baseline::{self, Baseline};
use schemalint_core::diff::{self, Change};
use schemalint_core::finding::Finding;
use schemalint_core::project::Report;
use schemalint_core::rules::Rule;
use schemalint_core::source::Location;
use schemalint_core::{drift, files};

use crate::cli::Options;
use crate::comparison::{self, Pair};
use crate::session::Session;
use crate::{output, state};

/// None where `reindex` has not run.
pub fn read(session: &Session<'_>) -> anyhow::Result<Option<Baseline>> {
    let baseline = match std::fs::read_to_string(session.root.join(baseline::PATH)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(anyhow::Error::from).and_then(|text| Ok(Baseline::from_json(&text)?)),
    };
    baseline.map(Some).context("cannot read the baseline, so run `cargo schemalint reindex`")
}

/// A reader sees the old baseline or the new one, whole.
pub fn write(session: &Session<'_>, baseline: &Baseline) -> anyhow::Result<()> {
    let folder = session.root.join(files::parent(baseline::PATH));
    let write = || {
        std::fs::create_dir_all(&folder)?;
        if !folder.join(".gitignore").exists() {
            std::fs::write(folder.join(".gitignore"), "*\n")?;
        }
        // Made as any file is, since a temporary one could be read by its owner alone.
        let mut file =
            tempfile::Builder::new().make_in(&folder, |path| std::fs::File::create_new(path))?;
        file.write_all(baseline.to_json().as_bytes())?;
        file.as_file().sync_all()?;
        anyhow::Ok(file.persist(session.root.join(baseline::PATH))?)
    };
    write().map(drop).with_context(|| format!("cannot write {}", baseline::PATH))
}

/// Each database's changes since `baseline`.
pub fn drift(session: &Session<'_>, baseline: &Baseline) -> Vec<(Pair, Vec<Change>)> {
    let is_chosen =
        |pair: &Pair| session.options.database.as_ref().is_none_or(|name| *name == pair.name);
    let pairs = comparison::pairs(&baseline.databases, &state::schemas(&session.project))
        .into_iter()
        .filter(is_chosen);
    pairs
        .map(|pair| {
            let changes = diff::diff(&pair.before, &pair.after);
            (pair, changes)
        })
        .collect()
}

/// Adds the drift to a report, and names it as the cause of what it broke.
pub fn report_drift(session: &Session<'_>, report: &mut Report) {
    let mut findings = Vec::new();
    match read(session) {
        Ok(None) => {}
        Ok(Some(baseline)) => {
            report.has_baseline = true;
            for (pair, changes) in drift(session, &baseline) {
                let database = Some(pair.name);
                for finding in
                    report.findings.iter_mut().filter(|finding| finding.database == database)
                {
                    drift::explain(&changes, "drift", finding);
                }
                let lines = drift::findings(&changes, &pair.after).into_iter();
                findings
                    .extend(lines.map(|finding| Finding { database: database.clone(), ..finding }));
            }
        }
        Err(error) => findings.push(Finding::new(
            Rule::UnreadableBaseline,
            format!("{error:#}"),
            Location::start_of(baseline::PATH),
        )),
    }
    report.extend(findings.into_iter().filter_map(|finding| session.project.admit(finding)));
}

/// With `SCHEMALINT_NOTICE=1`, one line on standard error while there is drift.
pub fn notice(options: &Options) {
    if std::env::var_os("SCHEMALINT_NOTICE").is_none_or(|value| value != "1") {
        return;
    }
    let options = Options { quiet: true, database: None, ..options.clone() };
    let Ok(session) = Session::open(&options) else { return };
    let Ok(Some(baseline)) = read(session) else { return };
    let count = drift(session, &baseline).iter().map(|(_, changes)| changes.len()).sum();
    if count > 0 {
        let changes = output::count(count, "change");
        output::note(&format!(
            "schema drift: {changes} since the baseline; see `cargo schemalint diff baseline`"
        ));
    }
}
