//! A workspace on a disk: its root, its files, and cargo's word on its members.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::{WalkBuilder, WalkState};

use crate::files::{self, Disk};
use crate::finding::InputError;

/// The files under a workspace root.
#[derive(Debug)]
pub struct Checkout {
    pub root: PathBuf,
    pub files: Disk,
}

/// What `cargo metadata` says.
#[derive(Debug)]
pub struct Members {
    pub root: PathBuf,
    /// Relative to `root`.
    pub folders: BTreeSet<String>,
}

impl Members {
    /// Asks cargo about the workspace of `folder`. The error is cargo's reason.
    pub fn ask_cargo(folder: &Path) -> Result<Self, String> {
        let mut command = cargo_metadata::MetadataCommand::new();
        command
            .current_dir(folder)
            .no_deps()
            .other_options(["--offline".to_owned()])
            .env("RUSTUP_AUTO_INSTALL", "0");
        let metadata = command.exec().map_err(|error| match error {
            cargo_metadata::Error::CargoMetadata { stderr } => {
                let line =
                    stderr.lines().find(|line| line.starts_with("error")).unwrap_or(stderr.trim());
                line.trim_start_matches("error: ").to_owned()
            }
            other => other.to_string(),
        })?;
        let root = metadata.workspace_root.as_std_path();
        let folders = metadata.packages.iter().filter_map(|package| {
            Some(relative(root, package.manifest_path.parent()?.as_std_path()))
        });
        Ok(Self { root: root.to_owned(), folders: folders.collect() })
    }
}

impl Checkout {
    /// The likely workspace root of `folder`, without asking cargo: the nearest manifest with a
    /// `[workspace]`, or else the nearest manifest or config, or else the folder itself.
    pub fn find_root(folder: &Path) -> Result<PathBuf, InputError> {
        let absolute = std::path::absolute(folder).ok().filter(|path| path.is_dir());
        let folder = absolute
            .ok_or_else(|| InputError::new(format!("{} is not a folder", folder.display())))?;
        let declares_workspace = |folder: &&Path| {
            let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
            manifest
                .lines()
                .any(|line| line.trim_start_matches(['\u{feff}', ' ']).starts_with("[workspace"))
        };
        let has_project = |folder: &&Path| {
            folder.join("Cargo.toml").is_file() || folder.join(crate::config::FILE).is_file()
        };
        let depth = folder
            .ancestors()
            .position(|above| above.join(".git").exists())
            .map_or(usize::MAX, |index| index + 1);
        let above = || folder.ancestors().take(depth);
        let repository = || above().last().filter(|_| depth != usize::MAX);
        Ok(above()
            .find(declares_workspace)
            .or_else(|| above().find(has_project))
            .or_else(repository)
            .unwrap_or(&folder)
            .to_owned())
    }

    /// Lists the files under `root` that git does not ignore, leaving out build output. A
    /// workspace inside a larger repository also sees the migrations beside it.
    pub fn walk(root: &Path) -> Self {
        const BESIDE: [&str; 5] = ["migrations", "db", "database", "sql", "schema"];
        let mut builder = WalkBuilder::new(root);
        let repository =
            root.ancestors().position(|above| above.join(".git").exists()).unwrap_or(0);
        for above in root.ancestors().skip(1).take(repository) {
            for folder in BESIDE
                .map(|name| above.join(name))
                .iter()
                .filter(|folder| folder.is_dir() && !root.starts_with(folder))
            {
                builder.add(folder);
            }
        }
        builder
            .hidden(false)
            .ignore(false)
            .git_global(false)
            .require_git(repository > 0)
            .parents(repository > 0)
            .follow_links(true);
        builder.filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_output = || {
                name == "node_modules"
                    || (name == "target" && entry.path().join("CACHEDIR.TAG").exists())
            };
            // Links to folders may lead anywhere, so only those to migrations are followed.
            let is_stray_link = || entry.path_is_symlink() && !BESIDE.contains(&&*name);
            let is_hidden = || name.starts_with('.') && name != ".github";
            !is_folder || !(is_hidden() || is_output() || is_stray_link())
        });
        let paths = Mutex::new(Vec::new());
        builder.build_parallel().run(|| {
            Box::new(|entry| {
                let file =
                    entry.ok().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
                if let (Some(path), Ok(mut paths)) =
                    (file.map(|file| relative(root, file.path())), paths.lock())
                {
                    paths.push(path);
                }
                WalkState::Continue
            })
        });
        Self {
            root: root.to_owned(),
            files: Disk::new(root, paths.into_inner().unwrap_or_default()),
        }
    }
}

/// `path` as seen from `root`, with `/` between folders.
fn relative(root: &Path, path: &Path) -> String {
    let below = root
        .ancestors()
        .enumerate()
        .find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    match below {
        Some((0, rest)) if std::path::MAIN_SEPARATOR == '/' => rest.to_string_lossy().into_owned(),
        Some((up, rest)) => files::join(&"../".repeat(up), &rest.to_string_lossy()),
        None => path.to_string_lossy().into_owned(),
    }
}
