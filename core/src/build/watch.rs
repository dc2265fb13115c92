//! The files and folders on which the plugin's verdict for one crate depends.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::message;
use crate::found::Found;
use crate::project::Project;
use crate::rust::RustFile;
use crate::{baseline, config, files};

/// Paths from the workspace root, or absolute ones in a dependency. Some may not exist. A folder is
/// named only where a new file in it counts though no other file changes.
pub(super) fn paths(project: &Project, folder: &str) -> BTreeSet<PathBuf> {
    let of_root = [config::FILE, baseline::PATH, "Cargo.toml", "migrations"].map(PathBuf::from);
    let of_crate =
        ["Cargo.toml", "migrations", "src/bin"].map(|name| files::join(folder, name).into());
    let mut paths: BTreeSet<PathBuf> = of_root.into_iter().chain(of_crate).collect();
    let path = |file: &RustFile| PathBuf::from(&*file.source.path);
    paths.extend(product(project, project.workspace.package_of(folder)).map(path));
    let texts = own_sql(project, folder).filter(|found| found.in_macro.is_none());
    let texts = texts.flat_map(|found| found.variants.iter().chain([&found.text]));
    paths.extend(texts.flat_map(|text| text.sources()).map(|source| PathBuf::from(&*source.path)));
    for database in &project.databases {
        paths.extend(database.read.iter().cloned());
        let defining = database.steps.iter().flat_map(|step| step.text.sources());
        paths.extend(defining.map(|source| PathBuf::from(&*source.path)));
        for source in &database.sources {
            // A migration in Rust is added by a `mod` line in a file that holds no DDL.
            let holder = project.code.index_of(source).map(|file| project.code.files[file].package);
            paths
                .extend(holder.into_iter().flat_map(|package| product(project, package)).map(path));
            paths.insert(source.into());
        }
    }
    let all = paths.clone();
    paths.retain(|path| !path.ancestors().skip(1).any(|folder| all.contains(folder)));
    paths
}

/// The SQL and Lance filters in the crate's Rust, outside files that only tests reach.
pub(super) fn own_sql<'a>(
    project: &'a Project,
    folder: &str,
) -> impl Iterator<Item = &'a Arc<Found>> {
    let package = project.workspace.package_of(folder);
    project.found.iter().filter(move |found| {
        let file = project.code.index_of(&found.source.path);
        file.is_some_and(|file| is_product(&project.code.files[file], package))
    })
}

pub(super) fn instruction(path: &str) -> String {
    format!("rerun-if-changed={}", message::plain(if path.is_empty() { "." } else { path }))
}

fn product(project: &Project, package: Option<usize>) -> impl Iterator<Item = &RustFile> {
    project.code.files.iter().filter(move |file| is_product(file, package))
}

fn is_product(file: &RustFile, package: Option<usize>) -> bool {
    file.package == package && file.is_compiled && !file.is_test
}
