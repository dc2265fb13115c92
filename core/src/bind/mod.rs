//! Ties each statement to its database and schema version.
//!
//! The rules of evidence, strongest first:
//!
//! 1. `@database`, `@schema_at` and the config's `code` are obeyed.
//! 2. A database is possible if it has, or once had, a table that the statement names, and if its
//!    dialect agrees with the conditions, paths, imports and drivers around the statement.
//! 3. Among possible databases the neighbours decide: statements on the same table, then in the
//!    same function, then in the same file. Then the package that owns the schema does.
//! 4. A statement that nothing ties to one dialect is checked on each dialect's twin.
//! 5. A statement that does not fit may fit once DDL of its own scope is applied.
//! 6. It is skipped if it upgrades an older schema, or if its neighbours fit no schema either.
//! 7. What is left is broken.

mod certainty;
mod choice;
mod dialects;
mod foreign;
mod local;
mod neighbours;
mod reading;
mod star;
mod statement;
mod told;
mod upgrade;
mod verdict;

pub(crate) use statement::respell;
pub use statement::{Basis, Check, Statement, Status};

use std::sync::Arc;

use rayon::prelude::*;

use crate::discover::Database;
use crate::found::Found;
use crate::project::Project;
use crate::usage::Usage;
use local::Definitions;
use neighbours::Neighbours;
use reading::Candidate;

/// What every decision may look at.
struct Binder<'a> {
    project: &'a Project,
    /// The project's databases, then the schemas that are not its own.
    schemas: Vec<&'a Database>,
    definitions: Definitions<'a>,
    /// For each package, the members that it is built from.
    closures: Vec<Vec<usize>>,
}

/// The statements of one file, while they are decided.
struct File<'a> {
    binder: &'a Binder<'a>,
    path: &'a str,
    package: Option<usize>,
    candidates: &'a [Candidate<'a>],
    neighbours: Neighbours,
}

/// Reads and binds `found`, in which the strings of each file stand together.
pub(crate) fn bind(project: &Project, found: &[Arc<Found>]) -> Vec<Statement> {
    let binder = Binder {
        project,
        schemas: project.databases.iter().chain(&project.others).collect(),
        definitions: Definitions::new(project, found),
        closures: (0..project.workspace.packages.len())
            .map(|package| project.workspace.closure(package))
            .collect(),
    };
    let usage = Usage::new(project, &binder.closures);
    let files: Vec<&[Arc<Found>]> = found.chunk_by(|a, b| a.source.path == b.source.path).collect();
    let bind_file = |found: &[Arc<Found>]| {
        let mut candidates: Vec<Candidate<'_>> =
            found.par_iter().with_min_len(64).flat_map_iter(|found| binder.read(found)).collect();
        let path = &*found[0].source.path;
        let file = File {
            binder: &binder,
            path,
            package: project.workspace.package_of(path),
            candidates: &candidates,
            neighbours: Neighbours::default(),
        };
        let verdicts: Vec<_> = candidates
            .par_iter()
            .with_min_len(64)
            .map(|candidate| (file.decide(candidate), file.star(candidate)))
            .collect();
        candidates
            .drain(..)
            .zip(verdicts)
            .filter_map(|(candidate, (verdict, star))| {
                let statement = verdict?.settle(candidate);
                Some(Statement { uses: usage.of(&statement, star), ..statement })
            })
            .collect::<Vec<_>>()
    };
    files.into_par_iter().flat_map_iter(bind_file).collect()
}
