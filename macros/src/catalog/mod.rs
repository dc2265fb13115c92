//! The schemas that a crate's macros check against, loaded once for as long as their files last.

mod choice;
mod local;
mod reader;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use schemalint_core::baseline::Baseline;
use schemalint_core::build::Drift;
use schemalint_core::config::{self, Config};
use schemalint_core::files::{self, Disk, Files};
use schemalint_core::finding::InputError;
use schemalint_core::model::{Named, Schema};
use schemalint_core::{build, root};

pub use choice::{Database, narrow};

use crate::expansion::Site;
use reader::{Reader, Stamp};

pub struct Catalog {
    pub config: Config,
    databases: Named<Schema>,
    root: PathBuf,
    /// The crate's folder, as seen from the root.
    package: String,
    drift: OnceLock<Drift>,
}

pub struct Loaded {
    pub catalog: Result<Arc<Catalog>, String>,
    /// Whether this call loaded it, and did not find it in the cache.
    pub is_new: bool,
    pub newly_read: Vec<PathBuf>,
}

/// rust-analyzer expands every crate's macros in one process, which outlives edits.
static CACHE: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

struct Entry {
    /// The crate's folder, and the baseline that it reads, if any.
    key: (PathBuf, Option<PathBuf>),
    stamps: Vec<Stamp>,
    catalog: Result<Arc<Catalog>, String>,
}

/// The catalog of the crate at `site`, or that of the exported baseline `from`.
pub fn load(site: &Site, from: Option<String>) -> Loaded {
    let exported = from.as_ref().map(|path| site.package.join(path));
    let key = (site.package.clone(), exported.or_else(|| site.resolved.clone()));
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let cached = cache.iter().find(|entry| entry.key == key);
    if let Some(entry) = cached.filter(|entry| entry.stamps.iter().all(Stamp::is_current)) {
        return Loaded { catalog: entry.catalog.clone(), is_new: false, newly_read: Vec::new() };
    }
    let reader = Reader::new(find_root(site));
    let baseline = key.1.as_deref().map(|path| (path, from.as_deref()));
    let catalog = Catalog::read(&reader, &site.package, baseline)
        .map(Arc::new)
        .map_err(|error| build::message::of_input(&error));
    let stamps = reader.into_stamps();
    let newly_read = stamps.iter().filter_map(Stamp::file).collect();
    cache.retain(|entry| entry.key != key);
    cache.push(Entry { key, stamps, catalog: catalog.clone() });
    Loaded { catalog, is_new: true, newly_read }
}

fn find_root(site: &Site) -> PathBuf {
    if let Some(root) = &site.root {
        let up = Path::new(root).components().count();
        return site.package.ancestors().nth(up).unwrap_or(&site.package).to_owned();
    }
    // What lies above a published crate is its consumer's, and a crate with a config says its own.
    let is_alone = build::is_published(&site.package) || site.package.join(config::FILE).is_file();
    let above = (!is_alone).then(|| root::find(&site.package).ok());
    above.flatten().filter(|root| local::has_files(root)).unwrap_or_else(|| site.package.clone())
}

impl Catalog {
    /// `baseline` is a file, with its path as the user wrote it, if they did.
    fn read(
        reader: &Reader,
        package: &Path,
        baseline: Option<(&Path, Option<&str>)>,
    ) -> Result<Self, InputError> {
        let config = Config::load(reader)?;
        let folder = root::relative(reader.root(), package);
        let databases = match baseline {
            Some((path, written)) => read_baseline(reader, path, written)?.databases,
            None => local::resolve(reader, &config, &folder)?,
        };
        let root = reader.root().to_owned();
        Ok(Self { config, databases, root, package: folder, drift: OnceLock::new() })
    }

    /// The path of a file as the config's patterns and the findings spell it.
    pub fn path_of(&self, file: Option<&Path>) -> String {
        let likely = || files::join(&self.package, "src/lib.rs");
        file.map_or_else(likely, |file| files::join("", &root::relative(&self.root, file)))
    }

    /// What has changed since the recorded baseline. It is only asked once something is found
    /// broken, so it never decides whether a crate compiles.
    pub fn drift(&self) -> &Drift {
        self.drift.get_or_init(|| {
            Drift::since_baseline(&Disk::new(&self.root, Vec::new()), &self.databases)
        })
    }
}

fn read_baseline(
    reader: &Reader,
    path: &Path,
    written: Option<&str>,
) -> Result<Baseline, InputError> {
    let full = path.to_string_lossy();
    let read = reader.read(&full).map_err(|error| error.to_string());
    read.and_then(|source| Baseline::from_json(&source.text).map_err(|error| error.to_string()))
        .map_err(|reason| {
            let name = written.unwrap_or(&full);
            InputError::new(format!("cannot read the baseline `{name}`: {reason}")).with_help(
                "`cargo schemalint schema --format json` writes one; its path starts at the \
                 crate's folder",
            )
        })
}
