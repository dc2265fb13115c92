//! The Lance database that a program's own Arrow schemas describe.

use super::Sources;
use super::database::{Piece, Plan};
use crate::lance::{self, Definition};
use crate::model::{Dialect, Schema};

/// Adds it, unless a Lance database is declared or configured. The other plans have their names.
pub(super) fn discover(sources: Sources<'_>, plans: &mut Vec<Plan>) {
    let creations = || sources.lance.iter().filter(|definition| definition.is_creation());
    let Some(first) = creations().next() else { return };
    if plans.iter().any(|plan| plan.dialect == Some(Dialect::Lance)) {
        return;
    }
    let mut paths: Vec<String> = sources
        .lance
        .iter()
        .filter(|it| it.creates())
        .map(|it| it.location.file.to_string())
        .collect();
    paths.dedup();
    let is_free = |name: &String| plans.iter().all(|plan| plan.name != *name);
    let mut names = (1..)
        .map(|number| if number == 1 { "lance".to_owned() } else { format!("lance-{number}") });
    let is_alone = plans.iter().all(|plan| plan.is_other);
    plans.push(Plan {
        name: Some("main".to_owned())
            .filter(|name| is_alone && is_free(name))
            .or_else(|| names.find(is_free))
            .unwrap_or_default(),
        dialect: Some(Dialect::Lance),
        pieces: vec![Piece::Arrow(paths.clone())],
        sources: paths,
        package: first.package,
        is_other: false,
    });
}

/// Whether a table is created in the file or folder at `path`, or with a schema from there.
pub(super) fn creates_within(sources: Sources<'_>, path: &str) -> bool {
    sources.lance.iter().any(|definition| definition.creates() && definition.is_within(path))
}

/// Creates the tables of these files and folders, with every change that any code makes to them.
pub(super) fn replay(all: &[Definition], paths: &[String], schema: &mut Schema) {
    let is_listed = |it: &&Definition| it.creates() && paths.iter().any(|path| it.is_within(path));
    lance::replay(schema, &all.iter().filter(is_listed).collect::<Vec<_>>(), all);
}
