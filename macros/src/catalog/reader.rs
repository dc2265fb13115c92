//! Files on a disk, with a record of each one that was looked for.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use schemalint_core::files::{Disk, Files};
use schemalint_core::root;

/// What a path held when it was looked at.
#[derive(PartialEq)]
pub struct Stamp {
    path: PathBuf,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Absent,
    Folder,
    File { length: u64, modified: Option<SystemTime> },
}

impl State {
    fn of(path: &Path) -> Self {
        match path.metadata() {
            Ok(found) if found.is_dir() => Self::Folder,
            Ok(found) => Self::File { length: found.len(), modified: found.modified().ok() },
            Err(_) => Self::Absent,
        }
    }
}

impl Stamp {
    pub fn is_current(&self) -> bool {
        State::of(&self.path) == self.state
    }

    /// The path, if a file was there.
    pub fn file(&self) -> Option<PathBuf> {
        matches!(self.state, State::File { .. }).then(|| self.path.clone())
    }
}

/// It lists nothing: a macro cannot watch a folder, so it must not depend on one.
pub struct Reader {
    root: PathBuf,
    disk: Disk,
    stamps: Mutex<Vec<Stamp>>,
}

impl Reader {
    pub fn new(root: PathBuf) -> Self {
        Self { disk: Disk::new(&root, Vec::new()), root, stamps: Mutex::default() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.stamp(path).is_dir()
    }

    /// The folder that was looked at last, unless a file was since.
    pub fn last_folder(&self) -> Option<String> {
        let stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        let last = stamps.last().filter(|stamp| stamp.state == State::Folder)?;
        Some(root::relative(&self.root, &last.path))
    }

    pub fn into_stamps(self) -> Vec<Stamp> {
        self.stamps.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn stamp(&self, path: &str) -> PathBuf {
        let path = self.root.join(path);
        let stamp = Stamp { state: State::of(&path), path: path.clone() };
        let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        if !stamps.contains(&stamp) {
            stamps.push(stamp);
        }
        path
    }
}

impl Files for Reader {
    fn paths(&self) -> &[String] {
        &[]
    }

    fn bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        self.stamp(path);
        self.disk.bytes(path)
    }

    fn under(&self, folder: &str) -> &[String] {
        self.stamp(folder);
        &[]
    }

    fn contains(&self, path: &str) -> bool {
        self.stamp(path).is_file()
    }
}
