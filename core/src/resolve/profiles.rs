//! Finds each profile that a file names, and applies it after those that it names in turn.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::merge::Merged;
use super::site::Site;
use super::{Dependencies, Package};
use crate::declared::{Document, Name};
use crate::files::{self, Disk, Files};
use crate::finding::InputError;
use crate::model::{Layer, Profile};
use crate::source::{Location, Source};
use crate::{migrations, yaml};

const BUNDLED: [(&str, &str); 2] = [
    ("chunks", include_str!("bundled/chunks.yaml")),
    ("documents", include_str!("bundled/documents.yaml")),
];

/// How many profiles may stand on one another.
const MAX_NESTING: usize = 32;

pub(super) fn apply_core(merged: &mut Merged) -> Result<(), InputError> {
    let source = Source::new("<bundled>/core.yaml", include_str!("bundled/core.yaml"));
    merged.declare(&Site::new(&source, Layer::Core), yaml::parse(&source)?)
}

/// Whose files a path is relative to.
#[derive(Clone)]
enum Home {
    Project,
    Bundled(&'static str),
    Crate(Rc<Package>),
}

#[derive(Clone)]
struct Place {
    home: Home,
    path: String,
}

impl Place {
    /// The path that findings show. It is the same on every machine.
    fn label(&self) -> String {
        match &self.home {
            Home::Project => self.path.clone(),
            Home::Bundled(_) => format!("<bundled>/{}", self.path),
            Home::Crate(package) => {
                let outside = || format!("<{}>", package.name);
                files::join(&package.in_project.clone().unwrap_or_else(outside), &self.path)
            }
        }
    }

    /// Absolute, or relative to the workspace root.
    fn file(&self) -> PathBuf {
        match &self.home {
            Home::Crate(package) if package.in_project.is_none() => package.folder.join(&self.path),
            _ => self.label().into(),
        }
    }

    fn with_path(&self, path: String) -> Self {
        Self { home: self.home.clone(), path }
    }
}

pub(super) struct Loader<'a> {
    files: &'a dyn Files,
    dependencies: &'a dyn Dependencies,
    pub read: Vec<PathBuf>,
    /// The label and name of each file whose profiles are being applied, outermost first.
    open: Vec<(String, String)>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(files: &'a dyn Files, dependencies: &'a dyn Dependencies) -> Self {
        Self { files, dependencies, read: Vec::new(), open: Vec::new() }
    }

    pub(super) fn read_own(&mut self, path: &str) -> Result<Source, InputError> {
        self.source(&Place { home: Home::Project, path: path.into() })
            .map_err(|error| InputError::new(format!("cannot read {path}: {error}")))
    }

    pub(super) fn apply_profiles_of(
        &mut self,
        merged: &mut Merged,
        site: &Site,
        document: &Document,
    ) -> Result<(), InputError> {
        let place = Place { home: Home::Project, path: site.file.to_string() };
        self.open = vec![(place.label(), place.label())];
        for name in &document.profiles {
            self.apply(merged, &place, name, &site.at(name))?;
        }
        Ok(())
    }

    /// Applies the profile that the file at `from` calls `name`, unless it was applied before.
    fn apply(
        &mut self,
        merged: &mut Merged,
        from: &Place,
        name: &Name,
        used_at: &Location,
    ) -> Result<(), InputError> {
        let fail = |message: String| InputError::at(name.location(from.label()), message);
        let unreadable = |error| fail(format!("cannot read profile `{}`: {error}", name.value));
        let place = self.find(from, name).map_err(fail)?;
        let label = place.label();
        if let Some(start) = self.open.iter().position(|(open, _)| *open == label) {
            let chain: Vec<_> = self.open[start..].iter().map(|(_, name)| name.as_str()).collect();
            return Err(fail(format!(
                "profiles form a cycle: {} -> {}",
                chain.join(" -> "),
                name.value
            )));
        }
        if self.open.len() > MAX_NESTING {
            return Err(fail(format!("profiles nest deeper than the limit of {MAX_NESTING}")));
        }
        let users = self.open.iter().map(|(_, name)| name.as_str());
        if let Some(applied) = merged.schema.profiles.iter().find(|profile| profile.path == label) {
            merged.claims.build_on(users, &applied.name);
            return Ok(());
        }
        let (name, version) = match &place.home {
            Home::Project => (name.value.clone(), None),
            Home::Bundled(_) => (name.value.clone(), Some(env!("CARGO_PKG_VERSION").to_owned())),
            Home::Crate(package) if name.starts_with('.') => {
                (files::join(&package.name, &place.path), Some(package.version.clone()))
            }
            Home::Crate(package) => (name.value.clone(), Some(package.version.clone())),
        };
        merged.claims.build_on(users, &name);
        let layer = Layer::Profile { name: name.clone(), version: version.clone() };

        if ["yaml", "yml"].iter().any(|extension| files::has_extension(&label, extension)) {
            let source = self.source(&place).map_err(unreadable)?;
            let mut document: Document = yaml::parse(&source)?;
            self.open.push((label.clone(), name.clone()));
            for inner in &document.profiles {
                self.apply(merged, &place, inner, used_at)?;
            }
            self.open.pop();
            let (site, disabled) =
                (Site::new(&source, layer), std::mem::take(&mut document.disable));
            merged.declare(&site, document)?;
            merged.disable(&site, &disabled);
        } else {
            let sources = self.migrations(&place).map_err(unreadable)?;
            merged.replay(&layer, |schema| {
                sources.iter().for_each(|source| migrations::replay(schema, source, &layer));
            });
        }
        merged.schema.profiles.push(Profile {
            name,
            version,
            path: label,
            used_at: used_at.clone(),
        });
        Ok(())
    }

    fn find(&mut self, from: &Place, name: &str) -> Result<Place, String> {
        if name.starts_with('.') {
            return Ok(from.with_path(files::join(files::parent(&from.path), name)));
        }
        let Some((krate, profile)) = name.split_once('/') else {
            let found = BUNDLED.iter().find(|(bundled, _)| *bundled == name);
            let place =
                |&(_, text)| Place { home: Home::Bundled(text), path: format!("{name}.yaml") };
            return found.map(place).ok_or_else(|| {
                let known = BUNDLED.map(|(name, _)| name).join(", ");
                format!(
                    "unknown profile `{name}`: the bundled ones are {known}; \
                     any other is CRATE/NAME or ./file.yaml"
                )
            });
        };
        let package = (self.dependencies.package(krate, &from.file()))
            .map_err(|why| format!("cannot get profile `{name}`: {why}"))?;
        let Some(path) = package.profiles.get(profile).cloned() else {
            let known: Vec<_> =
                package.profiles.keys().map(|name| format!("{krate}/{name}")).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(format!(
                "unknown profile `{name}`: {krate} {} publishes {known}",
                package.version
            ));
        };
        if Path::new(&path).has_root() {
            return Err(format!("cannot read profile `{name}`: {}", leads_outside(&path)));
        }
        let manifest = Place { home: Home::Crate(package.into()), path: "Cargo.toml".into() };
        self.read.extend([manifest.file(), "Cargo.lock".into()]);
        Ok(manifest.with_path(files::join("", &path)))
    }

    fn source(&mut self, place: &Place) -> io::Result<Source> {
        confine(place)?;
        let text = match &place.home {
            Home::Bundled(text) => return Ok(Source::new(place.label(), *text)),
            Home::Crate(package) if package.in_project.is_none() => {
                Disk::new(&package.folder, Vec::new()).read(&place.path)?.text
            }
            _ => self.files.read(&place.label())?.text,
        };
        self.read.push(place.file());
        Ok(Source::new(place.label(), text))
    }

    /// The migrations in a folder, or one SQL file.
    fn migrations(&mut self, place: &Place) -> io::Result<Vec<Source>> {
        if files::has_extension(&place.path, "sql") {
            return Ok(vec![self.source(place)?]);
        }
        confine(place)?;
        let within = |files: &dyn Files, folder: &str| -> Vec<String> {
            let listed = migrations::list(files, folder).into_iter();
            listed.map(|path| files::join(&place.path, &path[folder.len()..])).collect()
        };
        let paths = match &place.home {
            Home::Crate(package) if package.in_project.is_none() => {
                within(&Disk::new(place.file(), list(&place.file())?), "")
            }
            _ => within(self.files, &place.label()),
        };
        if paths.is_empty() {
            return Err(io::Error::other(format!("{} has no migrations", place.label())));
        }
        self.read.push(place.file());
        paths.into_iter().map(|path| self.source(&place.with_path(path))).collect()
    }
}

/// Keeps a dependency's profile inside its crate, through links too.
fn confine(place: &Place) -> io::Result<()> {
    let Home::Crate(package) = &place.home else { return Ok(()) };
    let is_linked_out = match package.folder.join(&place.path).canonicalize() {
        Ok(real) => !real.starts_with(package.folder.canonicalize()?),
        Err(_) => false,
    };
    if is_linked_out || files::is_within(&place.path, "..") {
        return Err(io::Error::other(leads_outside(&place.path)));
    }
    Ok(())
}

fn leads_outside(path: &str) -> String {
    format!("`{path}` leads outside its crate")
}

/// What lies in a folder and in the folders directly inside it, which is as deep as migrations go.
fn list(folder: &Path) -> io::Result<Vec<String>> {
    let names = |folder: &Path| -> io::Result<Vec<String>> {
        let name = |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
        folder.read_dir()?.map(|entry| entry.map(name)).collect()
    };
    let mut paths = Vec::new();
    for name in names(folder)? {
        let inner = folder.join(&name);
        if inner.is_dir() {
            paths.extend(names(&inner)?.iter().map(|file| format!("{name}/{file}")));
        } else {
            paths.push(name);
        }
    }
    Ok(paths)
}
