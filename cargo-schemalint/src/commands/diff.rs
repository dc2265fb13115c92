//! `diff`: the changes between two states, and the code that each one breaks.

use std::cmp::Reverse;
use std::collections::HashSet;

use schemalint_core::drift;
use schemalint_core::finding::{Finding, Severity};
use schemalint_core::lint::Review;
use schemalint_core::model::Schema;
use schemalint_core::project::{Project, Statement};
use schemalint_core::rules::Rule;

use crate::cli::{Format, Options};
use crate::comparison::{Comparison, Pair};
use crate::output::changes::{self, Entry, Preview, Section};
use crate::session::Session;
use crate::state::{self, State};
use crate::{Outcome, output};

#[derive(Debug, clap::Args)]
#[command(after_help = state::HELP)]
pub struct Args {
    /// The earlier state
    #[arg(default_value = "git:HEAD")]
    from: String,
    /// The later state
    #[arg(default_value = "worktree")]
    to: String,
    /// Make change lints red
    #[arg(long)]
    strict: bool,
}

pub fn run(options: &Options, args: &Args) -> anyhow::Result<Outcome> {
    let format = options.format.require(&[Format::Text, Format::Json, Format::Markdown])?;
    let (from, to) = (State::parse(&args.from)?, State::parse(&args.to)?);
    let session = Session::open(options)?;
    let comparison = Comparison::new(session, &from, &to)?;
    if comparison.databases.is_empty() {
        session.project.require_schema()?;
    }
    // The code is the later state's where it has any, and else today's.
    let (project, statements) = match &comparison.after.revision {
        Some(revision) => (&revision.project, revision.project.statements()),
        None => (&session.project, session.statements()?),
    };
    let sections = comparison
        .databases
        .iter()
        .map(|(pair, review)| section(project, &statements, pair, review));
    let mut preview =
        Preview { from: from.to_string(), to: to.to_string(), sections: sections.collect() };
    // What needs a reviewer's eye comes first.
    for section in &mut preview.sections {
        section.entries.sort_by_key(|entry| {
            Reverse((!entry.victims.is_empty(), entry.change.tier, entry.lint.is_some()))
        });
    }
    match format {
        Format::Json => output::print_json(&changes::json(&preview))?,
        Format::Markdown => output::print(&changes::markdown(&preview))?,
        _ => output::print(&changes::text(&preview))?,
    }
    let is_red =
        preview.findings().any(|finding| finding.severity == Severity::Error || args.strict);
    Ok(if is_red { Outcome::Red } else { Outcome::Green })
}

fn section<'a>(
    project: &Project,
    statements: &[Statement],
    pair: &'a Pair,
    review: &'a Review,
) -> Section<'a> {
    let admit = |finding| project.admit(Finding { database: Some(pair.name.clone()), ..finding });
    let entry = |change| {
        let finding = drift::finding(change, &pair.after);
        let location = finding.location.clone();
        let lint = Some(finding).filter(|finding| finding.rule != Rule::SafeChange).and_then(admit);
        Entry { change, location, lint, victims: Vec::new() }
    };
    let mut section = Section {
        database: &pair.name,
        entries: review.changes.iter().map(entry).collect(),
        others: review.hazards.iter().cloned().filter_map(admit).collect(),
    };
    let Some(database) = project.database_index(&pair.name).filter(|_| !review.changes.is_empty())
    else {
        return section;
    };
    let broken_on = |schema: &Schema| -> Vec<Finding> {
        let is_own = *schema == project.databases[database].schema;
        let on_schema = |statement: &Statement| match is_own {
            true => project.findings_of(statement).collect::<Vec<_>>(),
            false => project.findings_of(&statement.against(database, schema)).collect(),
        };
        let in_schema = schemalint_core::replay::victims(schema).into_iter().filter_map(admit);
        let in_code = statements
            .iter()
            .flat_map(on_schema)
            .filter(|finding| finding.database.as_ref() == Some(&pair.name));
        in_code.chain(in_schema).collect()
    };
    let mut seen: HashSet<_> = broken_on(&pair.before)
        .into_iter()
        .map(|finding| (finding.location, finding.rule))
        .collect();
    for victim in broken_on(&pair.after)
        .into_iter()
        .filter(|victim| seen.insert((victim.location.clone(), victim.rule)))
    {
        match victim.object.as_deref().and_then(|object| drift::culprit(&review.changes, object)) {
            Some(culprit) => section.entries[culprit].victims.push(victim),
            None => section.others.push(victim),
        }
    }
    section
}
