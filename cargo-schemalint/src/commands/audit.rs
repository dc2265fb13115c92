//! `audit`: the downstream audit of everything dropped or renamed.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use crate::audit::report::{self, Detail, Week};
use crate::audit::{Audit, Survey, Verdict, since};
use crate::cli::{Format, Options};
use crate::git::Place;
use crate::{Outcome, output, shell};

/// The folder of the reports unless one is given. It lies in one that git ignores.
const REPORTS: &str = ".schemalint/audits";

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// Also audit what the schema had at this revision and has no more
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Print JSON, as `--format json` does
    #[arg(long)]
    json: bool,
    /// The ISO week that names the report, in place of this one
    #[arg(long, value_name = "YYYY-WNN")]
    week: Option<Week>,
    /// The folder for the report, in place of the config's
    #[arg(long, value_name = "PATH")]
    report_dir: Option<PathBuf>,
    /// Write no report
    #[arg(long, conflicts_with = "report_dir")]
    no_report: bool,
    /// Print a crontab line that runs the audit on Mondays at 05:00
    #[arg(long, conflicts_with_all = ["week", "since", "json", "no_report"])]
    print_cron: bool,
}

pub fn run(options: &Options, args: &Args) -> anyhow::Result<Outcome> {
    let format = options.format.require(&[Format::Text, Format::Json, Format::Markdown])?;
    let place = Place::of(options)?;
    if args.print_cron {
        output::print(&cron_line(&place.root, args.report_dir.as_deref())?)?;
        return Ok(Outcome::Green);
    }
    let files = place.work_tree();
    let mut survey = Survey::load(&files, &place.root)?;
    let more = args
        .since
        .as_ref()
        .map(|revision| since::removals(&place, revision, &survey.project))
        .transpose()?;
    let mut audit = Audit::of(&mut survey, more.unwrap_or_default())?;
    audit.narrow(options, &survey.project)?;
    let week = args.week.unwrap_or_else(Week::now);
    let markdown = report::markdown(&audit, week);
    let configured =
        survey.project.config.document.audit.as_ref().and_then(|audit| audit.reports.as_ref());
    let folder =
        args.report_dir.clone().or_else(|| configured.map(|folder| place.root.join(folder)));
    let written =
        (!args.no_report).then(|| write(&place.root, folder, week, &markdown)).transpose();
    let path = written.as_ref().ok().and_then(Option::as_deref);
    match format {
        _ if args.json || format == Format::Json => {
            output::print_json(&report::json(&audit, week, path))?
        }
        Format::Markdown => output::print(&markdown)?,
        _ if options.quiet => output::print(&report::text(&audit, Detail::Failures))?,
        _ => {
            let path = path.map(|path| format!("report: {}\n", output::plain(path)));
            output::print(&(report::text(&audit, Detail::All) + &path.unwrap_or_default()))?;
        }
    }
    std::mem::forget(survey);
    written?;
    outcome(&audit)
}

pub fn outcome(audit: &Audit) -> anyhow::Result<Outcome> {
    match audit.verdict() {
        Verdict::Green => Ok(Outcome::Green),
        Verdict::Red => Ok(Outcome::Red),
        Verdict::Inconclusive => {
            let files = audit.malformed.iter().filter(|file| file.mentions.is_some());
            let files: Vec<&str> = files.map(|file| &*file.remark.location.file).collect();
            bail!(
                "the audit is inconclusive; mend these files, or `exclude` them in the config: {}",
                files.join(", ")
            )
        }
    }
}

/// Writes the report whole or not at all, and gives its path, from `root` where it lies under that.
fn write(
    root: &Path,
    folder: Option<PathBuf>,
    week: Week,
    markdown: &str,
) -> anyhow::Result<String> {
    let own = root.join(REPORTS);
    let folder = folder.unwrap_or_else(|| own.clone());
    let path = folder.join(format!("{}{week}.md", report::NAME));
    let save = || -> std::io::Result<()> {
        std::fs::create_dir_all(&folder)?;
        let ignore = own.with_file_name(".gitignore");
        if folder == own && !ignore.exists() {
            std::fs::write(ignore, "*\n")?;
        }
        let mut draft =
            tempfile::Builder::new().make_in(&folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(markdown.as_bytes())?;
        Ok(draft.persist(&path).map(drop)?)
    };
    save().with_context(|| format!("cannot write the report {}", path.display()))?;
    Ok(path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned())
}

/// The lock is on the workspace's folder, so there is no lock file to make or to leave behind.
fn cron_line(root: &Path, reports: Option<&Path>) -> anyhow::Result<String> {
    // To cron, a bare `%` ends the command, even inside quotes.
    let quote = |path: &Path| anyhow::Ok(shell::quote(path)?.replace('%', r"'\%'"));
    let (root, program) = (quote(root)?, quote(&shell::program()?)?);
    let reports = reports
        .map(|folder| {
            anyhow::Ok(format!(" --report-dir {}", quote(&std::path::absolute(folder)?)?))
        })
        .transpose()?;
    Ok(format!(
        "0 5 * * 1 flock -n {root} {program} audit --quiet --manifest-path {root}{}\n",
        reports.unwrap_or_default()
    ))
}
