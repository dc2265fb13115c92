//! The weekly report. Whatever comes from the user's files stands in a code span, where Markdown
//! and HTML mean nothing.

use super::{CLASSES, Week, headline, label, story};
use crate::audit::{Audit, Change};
use crate::output::{plain, statement_counts};

pub fn markdown(audit: &Audit, week: Week) -> String {
    let (verdict, counts) = (headline(audit), statement_counts(audit.statements));
    let mut text = format!("# Schema audit {week}\n\n**{verdict}**\n\n{counts}.\n");
    let (listed, clean): (Vec<&Change>, Vec<&Change>) =
        audit.changes.iter().partition(|change| change.is_planned || !change.hits.is_empty());
    for change in listed {
        let database =
            change.database_name.as_deref().map(|name| format!("Database {}: ", code(name)));
        text += &format!(
            "\n## {}\n\n{}{}.\n",
            code(&change.object()),
            database.unwrap_or_default(),
            story(change, code)
        );
        for class in CLASSES {
            let hits = change.hits.iter().filter(|hit| hit.class == class);
            let items = hits.map(|hit| {
                format!("{} {}", code(&hit.finding.location.to_string()), code(&hit.code))
            });
            text += &section(&format!("### {}", label(class)), items);
        }
    }
    let malformed = audit.malformed.iter().map(|file| {
        let mentions = file
            .mentions
            .as_deref()
            .map(|name| format!("; it mentions {}, so the audit is inconclusive", code(name)));
        format!(
            "{} {}{}",
            code(&file.remark.location.to_string()),
            code(&file.remark.message),
            mentions.unwrap_or_default()
        )
    });
    text += &section("## Malformed files", malformed);
    text += &section(
        "## Not judged",
        audit
            .doubts
            .iter()
            .map(|doubt| format!("{} {}", code(&doubt.location.to_string()), code(&doubt.message))),
    );
    text + &section(
        "## Changes that nothing uses",
        clean
            .into_iter()
            .map(|change| format!("{}: {}", code(&change.object()), story(change, code))),
    )
}

/// A heading with its count, over a list; nothing for no items.
fn section(heading: &str, items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.map(|item| format!("- {item}\n")).collect();
    if items.is_empty() {
        String::new()
    } else {
        format!("\n{heading} ({})\n\n{}", items.len(), items.concat())
    }
}

fn code(text: &str) -> String {
    let text = text.replace('\t', " ");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) =
        ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", plain(&text))
}
