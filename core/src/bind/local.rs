//! DDL that is no part of a database's schema and extends it near where it stands: temporary
//! tables, `ATTACH`, and the tables that a test makes.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

use super::File;
use super::reading::{Candidate, Reading};
use crate::analyze::Analysis;
use crate::found::Found;
use crate::model::{Origin, Schema};
use crate::project::Project;
use crate::shape::{self, Shape};
use crate::sql::ddl::Command;
use crate::sql::{self, Syntax};
use crate::{replay, words};

/// How far DDL reaches, nearest first.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Reach {
    /// The first so many strings of DDL in the function at this offset.
    Scope(Arc<str>, usize, usize),
    /// The file's, for code or for tests.
    File(Arc<str>, bool),
    /// The package's, for code or for tests. It only adds tables.
    Package(Option<usize>, bool),
}

pub(super) struct Definitions<'a> {
    by_file: BTreeMap<&'a str, Vec<&'a Found>>,
    /// The file and offset at which each of a database's steps starts.
    steps: HashSet<(&'a str, usize)>,
    extended: Mutex<HashMap<(Reach, usize), Arc<Schema>>>,
}

impl<'a> Definitions<'a> {
    pub fn new(project: &'a Project, found: &'a [Arc<Found>]) -> Self {
        let starts = project
            .databases
            .iter()
            .flat_map(|database| &database.steps)
            .filter_map(|step| step.text.origin(0..0));
        let steps = starts.map(|(source, span)| (&*source.path, span.start)).collect();
        let mut by_file: BTreeMap<&str, Vec<&Found>> = BTreeMap::new();
        for found in found.iter().filter(|found| has_ddl(found)) {
            by_file.entry(&found.source.path).or_default().push(found);
        }
        Self { by_file, steps, extended: Mutex::default() }
    }

    /// The DDL in the file of `found` that it may meet, and that no schema has.
    pub fn beside(&self, found: &Found) -> impl Iterator<Item = &'a Found> {
        let in_file = self.by_file.get(&*found.source.path).into_iter().flatten().copied();
        let is_test = found.is_test;
        in_file.filter(move |other| if other.is_test { is_test } else { !self.is_migration(other) })
    }

    /// Whether the text is a migration, whose statements are part of the schema and not uses of it.
    pub fn is_migration(&self, found: &Found) -> bool {
        let Some((source, span)) = found.text.origin(0..0) else { return false };
        let is_loaded_undo = source.path != found.source.path
            && words::says_undo(crate::files::file_name(&source.path));
        self.steps.contains(&(&*source.path, span.start)) || is_loaded_undo
    }
}

fn has_ddl(found: &Found) -> bool {
    let makes_table = |part: &str| shape::of(part) == Some(Shape::Definition);
    let text = found.text.as_str();
    found.may_define() && (text.split(';').any(makes_table) || text.lines().any(makes_table))
}

impl File<'_> {
    /// The statement's analysis once DDL near it is applied, where that makes it fit better.
    pub fn with_local_ddl(&self, candidate: &Candidate<'_>, reading: &Reading) -> Option<Analysis> {
        let (found, definitions) = (candidate.found, &self.binder.definitions);
        let workspace = &self.binder.project.workspace;
        let is_visible = |other: &&Found| {
            (found.is_test || !other.is_test)
                && !(definitions.is_migration(other) && !other.is_test)
        };
        let in_file =
            || definitions.by_file.get(self.path).into_iter().flatten().copied().filter(is_visible);
        let before: Vec<&Found> = in_file()
            .filter(|other| other.scope == found.scope && other.offset <= found.offset)
            .collect();
        let in_package = definitions
            .by_file
            .iter()
            .filter(|(path, _)| workspace.package_of(path) == self.package);
        let layers = [
            (Reach::Scope(found.source.path.clone(), found.scope.offset, before.len()), before),
            (Reach::File(found.source.path.clone(), found.is_test), in_file().collect()),
            (
                Reach::Package(self.package, found.is_test),
                in_package.flat_map(|(_, all)| all).copied().filter(is_visible).collect(),
            ),
        ];
        let analyses =
            layers.into_iter().filter(|(_, ddl)| !ddl.is_empty()).filter_map(|(reach, ddl)| {
                let key = (reach, reading.schema);
                let known = definitions.extended.lock().ok()?.get(&key).cloned();
                let schema = known.unwrap_or_else(|| {
                    Arc::new(extend(&self.binder.schemas[reading.schema].schema, &ddl, &key.0))
                });
                definitions.extended.lock().ok()?.insert(key, schema.clone());
                candidate.analyze(&schema)
            });
        let rank = |analysis: &Analysis| {
            (
                analysis
                    .problems
                    .iter()
                    .filter(|problem| problem.rule == crate::rules::Rule::UnknownTable)
                    .count(),
                analysis.problems.len(),
            )
        };
        analyses.min_by_key(rank).filter(|analysis| rank(analysis) < rank(&reading.analysis))
    }
}

/// `base` with the tables of `ddl`. Drops are left out: the statement may run before them.
fn extend(base: &Schema, ddl: &[&Found], reach: &Reach) -> Schema {
    let mut schema = base.clone();
    let adds_only = matches!(reach, Reach::Package(..));
    for found in ddl {
        for statement in sql::statements(schema.dialect, found.text.as_str()) {
            let Syntax::Ddl(parsed) = &statement.syntax else { continue };
            match &*parsed.0 {
                Command::Drop { .. } => continue,
                Command::CreateTable(table)
                    if adds_only && base.table(&table.name.name).is_some() =>
                {
                    continue;
                }
                Command::AlterTable(alter)
                    if adds_only && base.table(&alter.name.name).is_some() =>
                {
                    continue;
                }
                // A test's own table takes the place of the project's, even with IF NOT EXISTS.
                Command::CreateTable(table) => {
                    _ = schema.tables.shift_remove(&*schema.dialect.key(&table.name.name))
                }
                _ => {}
            }
            replay::apply(&mut schema, &statement, &|offset| Origin::at(found.text.locate(offset)));
        }
    }
    schema
}
