//! `audit --json`: the document of `check`, with more fields. Fields are never taken away.

use schemalint_core::finding::Class;
use schemalint_core::model::Fate;
use serde_json::{Value, json};

use super::Week;
use crate::audit::{Audit, Change, Hit};
use crate::output::json::entry;

/// `report` is the path of the Markdown report, where one was written.
pub fn json(audit: &Audit, week: Week, report: Option<&str>) -> Value {
    json!({
        "verdict": audit.verdict(),
        "week": week.to_string(),
        "report": report,
        "changes": audit.changes.iter().map(change).collect::<Vec<_>>(),
        "findings": entries(audit.hits()),
        "malformed": audit.malformed,
        "not_judged": audit.doubts,
        "summary": summary(audit),
    })
}

pub fn summary(audit: &Audit) -> Value {
    let count = |class: Class| audit.hits().filter(|hit| hit.class == class).count();
    let errors = audit.hits().filter(|hit| hit.is_victim()).count();
    json!({
        "errors": errors,
        "warnings": audit.hits().count() - errors,
        "checked": audit.statements.checked,
        "partial": audit.statements.partial,
        "skipped": audit.statements.skipped,
        "readers": count(Class::Reader),
        "writers": count(Class::Writer),
        "tests": count(Class::Test),
        "already_patched": count(Class::AlreadyPatched),
        "comments": count(Class::Comment),
    })
}

fn change(change: &Change) -> Value {
    let renamed_to = match &change.removal.fate {
        Fate::Renamed(to) => Some(to),
        Fate::Dropped => None,
    };
    json!({
        "object": change.object(),
        "database": change.database_name,
        "status": if change.is_planned { "planned" } else { "landed" },
        "renamed_to": renamed_to,
        "cause": change.removal.cause,
        "record": change.record,
        "would_break": entries(change.hits.iter().filter(|hit| change.is_planned && hit.is_victim())),
    })
}

fn entries<'a>(hits: impl Iterator<Item = &'a Hit>) -> Value {
    json!(hits.map(|hit| entry(&hit.finding)).collect::<Vec<_>>())
}
