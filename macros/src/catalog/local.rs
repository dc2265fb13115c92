//! Schemas that need no build plugin: those whose every source is a file with a known name.

use std::path::Path;

use schemalint_core::config::{self, Config, DatabaseEntry};
use schemalint_core::files::{self, Files};
use schemalint_core::finding::InputError;
use schemalint_core::model::{Dialect, Layer, Named, Schema};
use schemalint_core::resolve::{self, NoDependencies, Part};
use schemalint_core::{build, migrations};

use super::reader::Reader;

const DECLARED: &str = "schema.yaml";

/// Whether a folder has a file that says what the schema is.
pub fn has_files(folder: &Path) -> bool {
    [config::FILE, DECLARED].iter().any(|name| folder.join(name).is_file())
}

pub fn resolve(
    reader: &Reader,
    config: &Config,
    package: &str,
) -> Result<Named<Schema>, InputError> {
    let entries = &config.document.databases;
    let mut databases = Named::default();
    for (name, entry) in entries.iter().filter(|(_, entry)| !entry.schema.is_empty()) {
        let paths = entry.schema.iter().map(|path| files::join("", path)).collect();
        databases.insert(name.value.clone(), from_files(reader, entry, paths)?);
    }
    // Unless the config gives the sources of a SQL database, discovery adds to what it gives.
    if databases.values().all(|schema| schema.dialect == Dialect::Lance) {
        let usual = ["migrations", "db/migrations"].into_iter();
        let mut usual = usual.flat_map(|name| [files::join(package, name), name.to_owned()]);
        if let Some(folder) = usual.find(|folder| reader.is_folder(folder)) {
            return Err(unwatched(reader, &folder));
        }
    }
    if databases.is_empty() && entries.len() <= 1 && reader.contains(DECLARED) {
        let unlisted = DatabaseEntry::default();
        let (name, entry) =
            entries.first().map_or(("main", &unlisted), |(name, entry)| (name.as_str(), entry));
        databases.insert(name.to_owned(), from_files(reader, entry, vec![DECLARED.to_owned()])?);
    }
    if databases.is_empty() || databases.len() < entries.len() {
        return Err(needs_plugin(reader, "the macros cannot find this crate's schema alone"));
    }
    Ok(databases)
}

fn from_files(
    reader: &Reader,
    entry: &DatabaseEntry,
    paths: Vec<String>,
) -> Result<Schema, InputError> {
    let part = |path: String| {
        let has = |extension| files::has_extension(&path, extension);
        if reader.is_folder(&path) {
            Err(unwatched(reader, &path))
        } else if has("yaml") || has("yml") {
            Ok(Part::Yaml(path))
        } else if has("rs") {
            Err(needs_plugin(reader, &format!("the schema is in the Rust of `{path}`")))
        } else {
            let unreadable = |error| InputError::new(format!("cannot read `{path}`: {error}"));
            let source = reader.read(&path).map_err(unreadable)?;
            let replay = move |schema: &mut _| migrations::replay(schema, &source, &Layer::Project);
            Ok(Part::Replay(Box::new(replay)))
        }
    };
    let parts = paths.into_iter().map(part).collect::<Result<_, _>>()?;
    let mut schema = resolve::resolve(reader, entry.dialect, parts, &NoDependencies)
        .map_err(|error| explained(reader, error))?
        .schema;
    schema.uncertain.extend(entry.external_tables());
    Ok(schema)
}

/// A profile that is a folder looks empty to a reader that lists nothing, and the author of a
/// published crate must hear of `from` whatever it was that the crate left behind.
fn explained(reader: &Reader, error: InputError) -> InputError {
    match reader.last_folder() {
        Some(folder) => unwatched(reader, &folder),
        None if build::is_published(reader.root()) => needs_plugin(reader, &error.to_string()),
        None => error,
    }
}

fn unwatched(reader: &Reader, folder: &str) -> InputError {
    let why = format!("a macro cannot see a new file in `{folder}`, so its checks would go stale");
    needs_plugin(reader, &why)
}

fn needs_plugin(reader: &Reader, why: &str) -> InputError {
    InputError::new(why).with_help(if build::is_published(reader.root()) {
        "a published crate has only its own files: export the schema with \
         `cargo schemalint schema --format json > schema.json`, and name it with `from`"
    } else {
        "put `fn main() { schemalint_core::build::check(); }` in build.rs, and \
         `schemalint-core` with its feature `build` in [build-dependencies]"
    })
}
