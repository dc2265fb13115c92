//! Opens the workspace that a command is run in.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, bail};
use schemalint_core::files::Disk;
use schemalint_core::finding::InputError;
use schemalint_core::project::{Project, Statement};
use schemalint_core::workspace::{Checkout, Inquiry, Workspace};
use schemalint_core::{resolve, suggest};

use crate::cli::Options;
use crate::output;

/// The work tree, loaded.
pub struct Session<'a> {
    pub options: &'a Options,
    pub root: PathBuf,
    pub files: Disk,
    pub project: Project,
    /// The statements, if they were bound while cargo ran.
    bound: Mutex<Option<Vec<Statement>>>,
}

impl<'a> Session<'a> {
    /// The session is never freed: the process ends with the command, and sooner without that.
    pub fn open(options: &'a Options) -> anyhow::Result<&'a mut Self> {
        Self::open_with(options, |_| None)
    }

    /// As `open`, for a command that goes straight on to the statements.
    pub fn open_to_check(options: &'a Options) -> anyhow::Result<&'a mut Self> {
        Self::open_with(options, |project| Some(project.statements()))
    }

    fn open_with(
        options: &'a Options,
        bind: fn(&Project) -> Option<Vec<Statement>>,
    ) -> anyhow::Result<&'a mut Self> {
        let start = start_folder(options)?;
        let root = schemalint_core::root::find(&start)?;
        // Cargo nearly always agrees with the manifests, so the work goes ahead while it runs.
        let cargo = Inquiry::start(&start);
        let checkout = Checkout::walk(&root);
        let workspace = Workspace::from_tree(&checkout.files);
        let folders: Vec<String> =
            workspace.packages.iter().map(|package| package.folder.clone()).collect();
        let guess = Self::load(options, checkout, workspace)
            .map(|session| Self { bound: Mutex::new(bind(&session.project)), ..session });
        let session = match cargo.members() {
            Ok(members)
                if is_same_folder(&members.root, &root) && members.folders.iter().eq(&folders) =>
            {
                guess?
            }
            Ok(members) => {
                let checkout = Checkout::walk(&members.root);
                let workspace = Workspace::with_members(&checkout.files, &members.folders);
                Self::load(options, checkout, workspace)?
            }
            Err(reason) => {
                if !options.quiet && !folders.is_empty() {
                    output::note(&format!(
                        "cargo could not load the workspace ({reason}); going on from the file tree"
                    ));
                }
                guess?
            }
        };
        Ok(Box::leak(Box::new(session)))
    }

    fn load(
        options: &'a Options,
        checkout: Checkout,
        workspace: Workspace,
    ) -> Result<Self, InputError> {
        let project =
            Project::load(&checkout.files, workspace, &resolve::Cargo::new(&checkout.root))?;
        Ok(Self {
            options,
            root: checkout.root,
            files: checkout.files,
            project,
            bound: Mutex::default(),
        })
    }

    /// The index of the database that `--database` names.
    pub fn database(&self) -> Result<Option<usize>, InputError> {
        self.options.database.as_deref().map(|name| self.project.find_database(name)).transpose()
    }

    /// Whether `-p`, `--exclude` or `--database` leaves some statements out.
    pub fn is_narrowed(&self) -> bool {
        !self.options.package.is_empty()
            || !self.options.exclude.is_empty()
            || self.options.database.is_some()
    }

    /// The statements of the packages and the database that were asked for.
    pub fn statements(&self) -> anyhow::Result<Vec<Statement>> {
        let is_chosen = chooses(self.options, &self.project.workspace)?;
        let database = self.database()?;
        let bound = self.bound.lock().ok().and_then(|mut bound| bound.take());
        let mut statements = bound.unwrap_or_else(|| self.project.statements());
        if self.is_narrowed() {
            statements.retain_mut(|statement| {
                statement
                    .checks
                    .retain(|check| database.is_none_or(|database| check.database == database));
                is_chosen(&statement.found.source.path)
                    && (database.is_none() || !statement.checks.is_empty())
            });
        }
        Ok(statements)
    }
}

/// Whether `-p` and `--exclude` ask for the file at a path.
pub fn chooses(options: &Options, workspace: &Workspace) -> anyhow::Result<impl Fn(&str) -> bool> {
    let names = || workspace.packages.iter().map(|package| package.name.as_str());
    if let Some(unknown) = options
        .package
        .iter()
        .chain(&options.exclude)
        .find(|name| !names().any(|known| known == *name))
    {
        let near =
            suggest::closest(unknown, names()).map(|near| format!("; did you mean `{near}`?"));
        bail!("the workspace has no package `{unknown}`{}", near.unwrap_or_default());
    }
    Ok(move |path: &str| {
        let name = workspace.package_of(path).map(|package| &workspace.packages[package].name);
        let is_listed = |list: &[String]| name.is_some_and(|name| list.contains(name));
        (options.package.is_empty() || options.workspace || is_listed(&options.package))
            && !is_listed(&options.exclude)
    })
}

/// The folder that `--manifest-path` names, or the current one.
pub fn start_folder(options: &Options) -> anyhow::Result<PathBuf> {
    let current = std::env::current_dir().context("cannot find the current folder")?;
    let Some(path) = &options.manifest_path else { return Ok(current) };
    let path = current.join(path);
    if !path.exists() {
        bail!("--manifest-path {}: there is no such file", path.display());
    }
    let folder = if path.is_dir() { &*path } else { path.parent().unwrap_or(&current) };
    Ok(folder.components().fold(PathBuf::new(), |mut clean, part| {
        if part != std::path::Component::ParentDir || !clean.pop() {
            clean.push(part);
        }
        clean
    }))
}

fn is_same_folder(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().ok() == b.canonicalize().ok()
}
