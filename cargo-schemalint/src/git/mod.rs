//! History and the index, through the `git` program.

mod place;
mod snapshot;

pub use place::Place;
pub use snapshot::Snapshot;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail};

/// A git work tree. Inside a hook, git's environment says which index is being committed.
#[derive(Debug, Clone)]
pub struct Repository {
    top: PathBuf,
}

impl Repository {
    /// `top` is the folder that holds `.git`.
    pub fn at(top: &Path) -> anyhow::Result<Self> {
        if !top.join(".git").exists() {
            bail!("{} is not in a git repository", top.display());
        }
        Ok(Self { top: top.to_owned() })
    }

    /// What git prints for these arguments.
    pub fn run(&self, arguments: &[&str]) -> anyhow::Result<String> {
        let output =
            self.command(arguments).stdin(Stdio::null()).output().context("cannot run `git`")?;
        if !output.status.success() {
            bail!(
                "`git {}` failed: {}",
                arguments.join(" "),
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The files that a commit made now would have.
    pub fn index(&self) -> anyhow::Result<Snapshot> {
        Snapshot::new(self, &self.run(&["ls-files", "--stage", "-z"])?, 1)
    }

    /// The files of a revision.
    pub fn revision(&self, revision: &str) -> anyhow::Result<Snapshot> {
        let found = self.run(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{tree}}"),
        ]);
        let Ok(tree) = found else {
            bail!("git knows no revision `{revision}`; a shallow clone may lack it")
        };
        Snapshot::new(self, &self.run(&["ls-tree", "-r", "-z", tree.trim()])?, 2)
    }

    /// The paths whose staged content differs from the last commit's, deleted ones included.
    pub fn staged(&self) -> anyhow::Result<Vec<String>> {
        let names =
            self.run(&["diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"])?;
        Ok(names.split_terminator('\0').map(str::to_owned).collect())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.top).args(arguments);
        command
    }
}
