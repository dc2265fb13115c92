//! An audit for a terminal.

use super::{headline, label, story};
use crate::audit::{Audit, Hit, Verdict};
use crate::output::plain;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    All,
    /// The failures, the warnings and the verdict.
    Brief,
    /// Only what keeps the audit from being green.
    Failures,
}

pub fn text(audit: &Audit, detail: Detail) -> String {
    let mut text = String::new();
    for change in audit.changes.iter().filter(|change| detail == Detail::All || !change.is_planned)
    {
        let hits: Vec<&Hit> =
            change.hits.iter().filter(|hit| detail == Detail::All || hit.is_victim()).collect();
        if !hits.is_empty() || change.is_planned {
            let lines: String = hits.into_iter().map(hit_line).collect();
            text += &format!(
                "{}: {}\n{lines}\n",
                plain(&change.object()),
                plain(&story(change, str::to_owned))
            );
        }
    }
    text += &remarks(audit, detail);
    if detail != Detail::Failures || audit.verdict() != Verdict::Green {
        text += &(headline(audit) + "\n");
    }
    text
}

pub fn hit_line(hit: &Hit) -> String {
    let line = format!(
        "  {:<15}  {}  {}",
        label(hit.class),
        hit.finding.location,
        hit.code.replace('\t', " ")
    );
    format!("{}\n", plain(&line))
}

/// The files and statements that could not be judged.
pub fn remarks(audit: &Audit, detail: Detail) -> String {
    let malformed = audit.malformed.iter().filter_map(|file| {
        let (place, message) = (&file.remark.location, &file.remark.message);
        match &file.mentions {
            Some(name) => Some(format!("error: {place}: {message}, and it mentions `{name}`")),
            None => (detail != Detail::Failures).then(|| format!("warning: {place}: {message}")),
        }
    });
    let doubts = audit.doubts.iter().filter(|_| detail != Detail::Failures);
    let doubts = doubts.map(|doubt| format!("warning: {}: {}", doubt.location, doubt.message));
    malformed.chain(doubts).map(|line| format!("{}\n", plain(&line))).collect()
}
