//! What the schemas had at a revision and have no more.

use schemalint_core::model::Removal;
use schemalint_core::project::Project;
use schemalint_core::{diff, drift};

use super::Survey;
use crate::git::{Place, Repository};

/// The removals since `revision`, each with the name of its database in `project`.
pub fn removals(
    place: &Place,
    revision: &str,
    project: &Project,
) -> anyhow::Result<Vec<(String, Removal)>> {
    let files = place.view(Repository::at(&place.top)?.revision(revision)?);
    Ok(between(&Survey::load(&files, &place.root)?.project, project))
}

/// As [`removals`], with the project of that revision at hand.
pub fn between(before: &Project, project: &Project) -> Vec<(String, Removal)> {
    let mut removals = Vec::new();
    for old in &before.databases {
        let is_same =
            |sources: &[String]| sources.iter().any(|source| old.sources.contains(source));
        let by_sources = project.databases.iter().find(|new| is_same(&new.sources));
        let Some(new) =
            by_sources.or_else(|| project.databases.iter().find(|new| new.name == old.name))
        else {
            continue;
        };
        let gone = drift::removals(&diff::diff(&old.schema, &new.schema));
        removals.extend(gone.into_iter().map(|removal| (new.name.clone(), removal)));
    }
    removals
}
