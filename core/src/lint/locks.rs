//! Statements that hold a PostgreSQL table's lock for as long as it takes to visit every row.

use crate::diff::{Change, Kind, Tier, words};
use crate::finding::Finding;
use crate::model::{ConstraintKind, Dialect, Schema, Type};
use crate::render::phrase::name;
use crate::rules::Rule;
use crate::source::Location;

/// A default that calls one of these is computed for each row.
const VOLATILE: [&str; 9] = [
    "random",
    "gen_random_uuid",
    "uuid_generate_v1",
    "uuid_generate_v1mc",
    "uuid_generate_v4",
    "uuidv4",
    "uuidv7",
    "clock_timestamp",
    "nextval",
];

/// The locks of one statement, given its words and its changes to tables that have rows.
pub(super) fn findings(
    changes: &[Change],
    statement: &[&str],
    before: &Schema,
    at: &Location,
) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for change in changes.iter().filter(|change| change.subject.is_stored()) {
        let Some(rule) = rule(change, changes, statement, before) else { continue };
        let table = name(&change.name);
        let (message, help) = match rule {
            Rule::BlockingIndexBuild => (
                format!("building this index blocks writes to `{table}`"),
                "use CREATE INDEX CONCURRENTLY, outside a transaction; a constraint can then take it with USING INDEX",
            ),
            Rule::ValidatingConstraint => (
                format!("`{table}` is locked while every row is checked"),
                "add a constraint NOT VALID and validate it in a later migration; a valid CHECK (… IS NOT NULL) spares SET NOT NULL its scan",
            ),
            _ => (
                format!("`{table}` is locked while every row is rewritten"),
                "add a nullable column, and fill it in batches",
            ),
        };
        if findings.iter().all(|earlier| earlier.message != message) {
            let finding = Finding::new(rule, message, at.clone());
            findings.push(Finding {
                object: Some(change.object()),
                help: Some(help.into()),
                ..finding
            });
        }
    }
    findings
}

fn rule(change: &Change, all: &[Change], statement: &[&str], before: &Schema) -> Option<Rule> {
    let says = |phrase: &str| holds(statement, phrase);
    let is_attached = says("using index") && !says("using index tablespace");
    let (rule, locks) = match &change.kind {
        Kind::AddIndex { .. } => {
            (Rule::BlockingIndexBuild, says("create") && !says("concurrently") && !says("on only"))
        }
        Kind::ChangeKey { to, .. } => {
            (Rule::BlockingIndexBuild, !to.is_empty() && says("primary key") && !is_attached)
        }
        Kind::AddConstraint { constraint } => match constraint.kind {
            ConstraintKind::Unique | ConstraintKind::Exclusion => {
                (Rule::BlockingIndexBuild, !is_attached)
            }
            _ => {
                // A new column without a default is null throughout, and its own foreign key is not checked.
                let is_inline =
                    all.iter().any(|other| matches!(other.kind, Kind::AddColumn { .. }));
                (
                    Rule::ValidatingConstraint,
                    !(says("not valid") || (is_inline && change.tier == Tier::Safe)),
                )
            }
        },
        Kind::Require => {
            let proof = format!("{} is not null", change.column.as_ref()?);
            let is_proven = before.table(&change.name)?.constraints.iter().any(|constraint| {
                matches!(&constraint.kind, ConstraintKind::Check(sql) if holds(&words(sql), &proof) && !holds(&words(sql), "or"))
            });
            (Rule::ValidatingConstraint, says("set not null") && !is_proven)
        }
        Kind::AddColumn { definition } => {
            let definition = words(definition);
            let is_computed =
                holds(&definition[1.min(definition.len())..], "generated") && !says("virtual");
            let is_volatile =
                VOLATILE.iter().any(|function| holds(&definition, &format!("{function} (")));
            (Rule::TableRewrite, is_computed || is_volatile)
        }
        Kind::ChangeType { from, to } => {
            (Rule::TableRewrite, !keeps_its_bytes(from, to, change.tier))
        }
        _ => return None,
    };
    locks.then_some(rule)
}

/// Whether PostgreSQL can leave the stored values as they are.
fn keeps_its_bytes(from: &Type, to: &Type, tier: Tier) -> bool {
    let Some((from, to)) = from.to_sql(Dialect::Postgres).zip(to.to_sql(Dialect::Postgres)) else {
        return true;
    };
    match (&*from.name, &*to.name) {
        // Since version 12, where the session's time zone is UTC, which cannot be known here.
        ("timestamp", "timestamptz") | ("timestamptz", "timestamp") | ("cidr", "inet") => true,
        ("varchar" | "text", "citext") | ("citext", "text") => true,
        _ if tier != Tier::Safe => false,
        ("varchar" | "text", "varchar" | "text") => true,
        ("numeric", "numeric") => {
            to.modifiers.is_empty() || from.modifiers.get(1) == to.modifiers.get(1)
        }
        (from, to) => from == to && from != "bpchar",
    }
}

fn holds(words: &[&str], phrase: &str) -> bool {
    let phrase: Vec<_> = phrase.split(' ').collect();
    words
        .windows(phrase.len())
        .any(|window| window.iter().zip(&phrase).all(|(a, b)| a.eq_ignore_ascii_case(b)))
}
