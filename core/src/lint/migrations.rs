//! What only the migrations themselves show: edits to old ones, and each statement's own effect.

use foldhash::{HashMap, HashSet};

use super::{Migration, Review, locks, names};
use crate::diff::{self, Change, Kind, Tier};
use crate::finding::Finding;
use crate::model::{Dialect, Layer, Origin, Schema};
use crate::rules::Rule;
use crate::source::Location;
use crate::{replay, sql};

pub(super) fn edited(old: &[Migration<'_>], new: &[Migration<'_>]) -> Vec<Finding> {
    let by_name: HashMap<_, _> = new.iter().map(|migration| (migration.name, migration)).collect();
    let finding = |before: &Migration<'_>| {
        let (fate, location) = match by_name.get(before.name) {
            None => ("deleted or renamed", before.text.locate(0)),
            // By lines, since git may change their endings on checkout.
            Some(now) if now.text.as_str().lines().eq(before.text.as_str().lines()) => return None,
            Some(now) => {
                let pairs =
                    now.text.as_str().split_inclusive('\n').zip(before.text.as_str().lines());
                let kept =
                    pairs.take_while(|(new, old)| new.trim_end_matches(['\r', '\n']) == *old);
                ("edited", now.text.locate(kept.map(|(new, _)| new.len()).sum()))
            }
        };
        let message = format!(
            "migration `{}` was {fate}, and databases may already have run it",
            before.name
        );
        Some(Finding {
            help: Some("put it back, and make the change in a new migration".into()),
            ..Finding::new(Rule::EditedMigration, message, location)
        })
    };
    old.iter().filter(|migration| migration.runs_once).filter_map(finding).collect()
}

/// Replays the new migrations on `before`, a statement at a time.
pub(super) fn follow(
    review: &mut Review,
    before: &Schema,
    old: &[Migration<'_>],
    new: &[Migration<'_>],
) {
    let known: HashSet<_> = old.iter().map(|migration| migration.name).collect();
    let (dialect, mut schema) = (before.dialect, before.clone());
    let mut existing: HashSet<String> =
        before.tables.values().map(|table| table.name.clone()).collect();
    let (mut places, mut copied, mut drops) = (HashMap::default(), HashSet::default(), Vec::new());
    for migration in new.iter().filter(|migration| !known.contains(migration.name)) {
        let text = migration.text;
        for statement in sql::statements(dialect, text.as_str()) {
            let (earlier, at) = (schema.clone(), text.locate(statement.span.start));
            replay::apply(&mut schema, &statement, &|offset| Origin::at(text.locate(offset)));
            let words = diff::words(&text.as_str()[statement.span.clone()]);
            if words
                .iter()
                .any(|word| ["select", "update"].iter().any(|verb| word.eq_ignore_ascii_case(verb)))
            {
                copied.extend(words.iter().map(|word| word.to_ascii_lowercase()));
            }
            let mut changes = diff::diff(&earlier, &schema);
            for change in &changes {
                places.insert(identity(change), at.clone());
                if matches!(&change.kind, Kind::Rename { from } if existing.remove(from)) {
                    existing.insert(change.name.clone());
                }
            }
            changes.retain(|change| existing.contains(&change.name));
            if dialect == Dialect::Postgres {
                review.hazards.extend(locks::findings(&changes, &words, &earlier, &at));
                review.hazards.extend(names::truncated_in(&words, &at));
            }
            for change in changes
                .into_iter()
                .filter(|change| matches!(change.kind, Kind::Drop | Kind::DropColumn))
            {
                if change.kind == Kind::Drop {
                    existing.remove(&change.name);
                }
                let name = change.column.as_ref().unwrap_or(&change.name);
                let is_copied =
                    copied.contains(&name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase());
                if change.tier == Tier::Destructive && !is_copied {
                    drops.push(change);
                }
            }
        }
    }
    // Dropping a thing and making it again leaves the schema as it was, but not the data.
    let has = |schema: &Schema, change: &Change| {
        let table = schema.table(&change.name);
        table.is_some_and(|table| {
            change.column.as_ref().is_none_or(|name| table.column(dialect, name).is_some())
        })
    };
    review
        .changes
        .extend(drops.into_iter().filter(|change| has(before, change) && has(&schema, change)));
    for change in review.changes.iter_mut().filter(|change| change.origin.layer == Layer::Project) {
        let Some(at) = places.get(&identity(change)) else { continue };
        if !is_within_statement(change.origin.location.as_ref(), at) {
            change.origin.location = Some(at.clone());
            change.source = at.file.to_string();
        }
    }
}

/// What a statement's change has in common with the net change that it leads to.
fn identity(change: &Change) -> (String, String) {
    let detail = match &change.kind {
        Kind::AddColumn { .. } => "+column".to_owned(),
        Kind::ChangeType { .. } => "type".to_owned(),
        Kind::ChangeIndex { to, .. } => format!("+index {}", to.name),
        Kind::AddIndex { index } => format!("+index {}", index.name),
        _ => change.to_string(),
    };
    (change.object(), detail)
}

/// Whether the change already points into the statement, and so more exactly.
fn is_within_statement(own: Option<&Location>, statement: &Location) -> bool {
    own.is_some_and(|own| own.file == statement.file && own >= statement)
}
