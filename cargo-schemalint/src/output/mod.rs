//! Everything that the command prints.

pub mod cargo;
pub mod changes;
mod github;
pub mod human;
pub mod json;
mod sarif;
mod sources;

pub use sources::Sources;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use annotate_snippets::{Group, Level};
use rayon::prelude::*;
use schemalint_core::finding::{Finding, InputError, Severity};
use schemalint_core::project::{Report, Summary};
use serde::Serialize;

use crate::cli::Format;

/// Writes to standard output. A reader that went away is no error.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn print_json(document: &impl Serialize) -> io::Result<()> {
    print(&(serde_json::to_string_pretty(document)? + "\n"))
}

/// Prints the findings of a report.
pub fn print_report(
    format: Format,
    report: &Report,
    sources: &Sources<'_>,
    root: &Path,
) -> io::Result<()> {
    let each = |render: &(dyn Fn(&Finding) -> String + Sync)| {
        print(&report.findings.par_iter().map(render).collect::<String>())
    };
    match format {
        Format::Json => print_json(&json::document(report)),
        Format::Sarif => {
            print_json(&sarif::document(&report.findings, repository_prefix(root).as_str()))
        }
        Format::Github => {
            let prefix = repository_prefix(root);
            each(&|finding| github::annotation(finding, &prefix))
        }
        Format::Short => each(&short),
        _ => each(&|finding| human::finding(finding, sources) + "\n\n"),
    }
}

/// The workspace root's path in its repository, from which code hosts count paths.
fn repository_prefix(root: &Path) -> String {
    let repository = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    root.strip_prefix(repository).unwrap_or(Path::new("")).to_string_lossy().into_owned()
}

fn short(finding: &Finding) -> String {
    let line = format!(
        "{}: {}[{}]: {}",
        finding.location,
        severity_name(finding.severity),
        finding.rule.code(),
        with_cause(finding)
    );
    format!("{}\n", plain(&line))
}

/// A finding's message and its cause as one sentence.
fn with_cause(finding: &Finding) -> String {
    let Some(cause) = &finding.cause else { return finding.message.clone() };
    let place =
        cause.location.as_ref().map(|at| format!(": {}:{}", at.file, at.line)).unwrap_or_default();
    format!("{} ({}{place})", finding.message, cause.message)
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

pub fn summary_line(summary: Summary) -> String {
    format!(
        "{}, {}; {}{}",
        count(summary.errors, "error"),
        count(summary.warnings, "warning"),
        statement_counts(summary),
        if summary.baseline { "" } else { "; no baseline, so drift is unknown" }
    )
}

pub fn statement_counts(summary: Summary) -> String {
    let Summary { checked, partial, skipped, .. } = summary;
    format!(
        "{}: {checked} checked, {partial} partial, {skipped} skipped",
        count(checked + partial + skipped, "statement")
    )
}

/// "1 error", "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text from a user's files, with nothing in it that a terminal would obey.
pub fn plain(text: &str) -> Cow<'_, str> {
    let is_obeyed =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_obeyed) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(
        text.chars()
            .map(|c| if is_obeyed(c) { c.escape_default().to_string() } else { c.to_string() })
            .collect(),
    )
}

/// A line on standard error.
pub fn note(message: &str) {
    to_stderr(&[Group::with_title(Level::NOTE.primary_title(plain(message)))]);
}

/// A line on standard error.
pub fn error(message: &str) {
    to_stderr(&[Group::with_title(Level::ERROR.primary_title(plain(message)))]);
}

/// Says why the tool could not do its job.
pub fn failure(failure: &anyhow::Error) {
    match failure.downcast_ref::<InputError>() {
        Some(input) => to_stderr(&[human::input_error(input)]),
        None => error(&format!("{failure:#}")),
    }
}

fn to_stderr(report: &[Group<'_>]) {
    // There is nowhere left to report a failure to write here.
    _ = writeln!(anstream::stderr(), "{}", human::RENDERER.render(report));
}
