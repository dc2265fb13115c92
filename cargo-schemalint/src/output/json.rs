//! `--format json`. Fields may be added, and are never taken away.

use schemalint_core::finding::{Cause, Class, Finding, Severity};
use schemalint_core::project::{Report, Summary};
use schemalint_core::source::Location;
use serde::Serialize;

#[derive(Serialize)]
pub struct Document<'a> {
    findings: Vec<Entry<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
pub struct Entry<'a> {
    code: &'static str,
    rule: &'static str,
    severity: Severity,
    message: &'a str,
    #[serde(flatten)]
    location: &'a Location,
    end_column: u32,
    database: Option<&'a str>,
    object: Option<&'a str>,
    class: Option<Class>,
    cause: Option<&'a Cause>,
    help: Option<&'a str>,
}

pub fn document(report: &Report) -> Document<'_> {
    Document { findings: report.findings.iter().map(entry).collect(), summary: report.summary() }
}

pub fn entry(finding: &Finding) -> Entry<'_> {
    Entry {
        code: finding.rule.code(),
        rule: finding.rule.name(),
        severity: finding.severity,
        message: &finding.message,
        location: &finding.location,
        end_column: finding.location.column + finding.length,
        database: finding.database.as_deref(),
        object: finding.object.as_deref(),
        class: finding.class,
        cause: finding.cause.as_ref(),
        help: finding.help.as_deref(),
    }
}
