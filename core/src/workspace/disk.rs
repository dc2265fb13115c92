//! A workspace on a disk: its root, its files, and cargo's word on its members.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Mutex;

use cargo_metadata::MetadataCommand;
use ignore::{WalkBuilder, WalkState};

use crate::files::Disk;
use crate::root::relative;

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

/// A running `cargo metadata`.
#[derive(Debug)]
pub struct Inquiry(std::io::Result<Child>);

impl Inquiry {
    /// Asks cargo about the workspace of `folder`, without waiting.
    pub fn start(folder: &Path) -> Self {
        let mut metadata = MetadataCommand::new();
        metadata.current_dir(folder).no_deps().other_options(["--offline".to_owned()]);
        let mut command = metadata.env("RUSTUP_AUTO_INSTALL", "0").cargo_command();
        Self(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn())
    }

    /// Waits for the answer. The error is cargo's reason.
    pub fn members(self) -> Result<Members, String> {
        let output = self.0.and_then(Child::wait_with_output).map_err(|error| error.to_string())?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let line =
                stderr.lines().find(|line| line.starts_with("error")).unwrap_or(stderr.trim());
            return Err(line.trim_start_matches("error: ").to_owned());
        }
        let metadata = MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))
            .map_err(|error| error.to_string())?;
        let root = metadata.workspace_root.as_std_path();
        let folders = metadata.packages.iter().filter_map(|package| {
            Some(relative(root, package.manifest_path.parent()?.as_std_path()))
        });
        Ok(Members { root: root.to_owned(), folders: folders.collect() })
    }
}

impl Checkout {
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
