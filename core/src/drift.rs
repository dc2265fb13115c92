//! Changes as findings, and as the causes of other findings. Nothing here can change a verdict.

use crate::baseline;
use crate::diff::{Change, Kind};
use crate::finding::{Cause, Finding};
use crate::model::{Fate, Layer, Removal, Schema};
use crate::rules::Rule;
use crate::source::Location;

/// One `schema-drift` warning for each change from the recorded schema to `schema`.
pub fn findings(changes: &[Change], schema: &Schema) -> Vec<Finding> {
    let warn = |change: &Change| {
        let message = format!("{change} ({})", change.source);
        Finding { rule: Rule::SchemaDrift, message, ..finding(change, schema) }
    };
    changes.iter().map(warn).collect()
}

/// A change under its own rule. One that a profile made stands on the line that brings the profile
/// in, since a dependency's file cannot be edited or annotated.
pub fn finding(change: &Change, schema: &Schema) -> Finding {
    let own = change.origin.location.clone();
    let (location, cause) = match &change.origin.layer {
        Layer::Profile { name, .. } => {
            let profile = schema.profiles.iter().find(|profile| profile.name == *name);
            let cause = Cause { message: format!("changed by {}", change.source), location: own };
            (profile.map(|profile| profile.used_at.clone()), Some(cause))
        }
        Layer::Core => (None, None),
        Layer::Project => (own, None),
    };
    let start = || {
        let own = schema
            .tables
            .values()
            .map(|table| &table.origin)
            .filter(|origin| origin.layer == Layer::Project);
        let mut places = own
            .filter_map(|origin| origin.location.as_ref())
            .chain(schema.profiles.iter().map(|profile| &profile.used_at));
        Location::start_of(places.next().map_or(baseline::PATH, |at| &at.file))
    };
    Finding {
        object: Some(change.object()),
        cause,
        ..Finding::new(change.rule, change.to_string(), location.unwrap_or_else(start))
    }
}

/// The change that broke a use of `object`, which is `table` or `table.column`.
pub fn culprit(changes: &[Change], object: &str) -> Option<usize> {
    let is_about = |change: &Change| {
        let name = match &change.kind {
            Kind::Rename { from } => from.clone(),
            Kind::RenameColumn { from } => format!("{}.{from}", change.name),
            _ => change.object(),
        };
        name.eq_ignore_ascii_case(object)
    };
    changes.iter().position(|change| change.rule != Rule::SafeChange && is_about(change))
}

/// Gives a broken use the change that broke it as its cause, led by `lead`, such as "drift". A
/// cause in the project's own files is more exact, and stays.
pub fn explain(changes: &[Change], lead: &str, finding: &mut Finding) {
    let object = finding.object.as_deref().filter(|_| finding.rule.family() == "QL");
    let Some(change) =
        object.and_then(|object| culprit(changes, object)).map(|index| &changes[index])
    else {
        return;
    };
    if finding.cause.is_none() || change.origin.layer != Layer::Project {
        let message = format!("{lead}: {change} ({})", change.source);
        finding.cause = Some(Cause { message, location: change.origin.location.clone() });
    }
}

/// The names of tables and columns that `changes` took away.
pub fn removals(changes: &[Change]) -> Vec<Removal> {
    let removal = |change: &Change| {
        let (name, column) = (change.name.clone(), change.column.clone());
        let (table, column, fate) = match &change.kind {
            _ if !change.subject.is_relation() => return None,
            Kind::Drop | Kind::DropColumn => (name, column, Fate::Dropped),
            Kind::Rename { from } => (from.clone(), None, Fate::Renamed(name)),
            Kind::RenameColumn { from } => (name, Some(from.clone()), Fate::Renamed(column?)),
            _ => return None,
        };
        let message = format!("{change} ({})", change.source);
        Some(Removal {
            table,
            column,
            fate,
            cause: Cause { message, location: change.origin.location.clone() },
        })
    };
    changes.iter().filter_map(removal).collect()
}
