//! The raw files under one path of a store, whatever Lance makes of them.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::SystemTime;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;

use crate::error::{Error, Result};
use crate::store::Store;

pub(crate) struct File {
    /// Relative to the folder, with `/` between its parts.
    pub name: String,
    pub size: u64,
    pub modified: SystemTime,
    pub is_link: bool,
}

#[derive(Clone)]
pub(crate) struct Folder {
    store: Store,
    pub root: Path,
}

impl Folder {
    pub fn new(store: &Store, root: Path) -> Self {
        Self { store: store.clone(), root }
    }

    pub fn of_table(store: &Store, table: &str) -> Result<Self> {
        Ok(Self::new(store, store.table_root(table)?))
    }

    pub fn child(&self, name: &str) -> Result<Self> {
        Ok(Self::new(&self.store, self.path(name)?))
    }

    pub fn path(&self, name: &str) -> Result<Path> {
        Ok(Path::parse(format!("{}/{name}", self.root)).map_err(object_store::Error::from)?)
    }

    /// Every file at any depth, by name. A disk is walked directly, because the object store's
    /// listing hides unfinished uploads and follows links.
    pub async fn list(&self) -> Result<Vec<File>> {
        let mut files = match self.store.on_disk(&self.root) {
            Some(root) => blocking(move || walk(root)).await?,
            None => {
                let skip = self.root.as_ref().len() + 1;
                let file = |meta: object_store::ObjectMeta| File {
                    name: meta.location.as_ref().get(skip..).unwrap_or_default().to_owned(),
                    size: meta.size,
                    modified: meta.last_modified.into(),
                    is_link: false,
                };
                self.store.objects.inner.list(Some(&self.root)).map_ok(file).try_collect().await?
            }
        };
        files.sort_by(|a: &File, b| a.name.cmp(&b.name));
        Ok(files)
    }

    pub async fn names(&self) -> Result<Vec<String>> {
        Ok(self.list().await?.into_iter().map(|file| file.name).collect())
    }

    /// Deletes these files and no others. One that is already gone is no error.
    pub async fn delete(&self, names: &[String]) -> Result<()> {
        if let Some(root) = self.store.on_disk(&self.root) {
            let paths: Vec<_> = names.iter().map(|name| root.join(name)).collect();
            let remove = |path| absent_as_none(std::fs::remove_file(path)).map(drop);
            return blocking(move || paths.into_iter().try_for_each(remove)).await;
        }
        let paths: Vec<_> = names.iter().map(|name| self.path(name)).collect::<Result<_>>()?;
        let mut outcomes =
            self.store.objects.inner.delete_stream(stream::iter(paths).map(Ok).boxed());
        while let Some(outcome) = outcomes.next().await {
            match outcome {
                Ok(_) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Removes the folders that hold no file, this one included.
    pub async fn prune(&self) -> Result<()> {
        fn prune(folder: &std::path::Path) {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    prune(&entry.path());
                }
            }
            // It fails on a folder that still holds something, which is the point.
            let _ = std::fs::remove_dir(folder);
        }
        let Some(root) = self.store.on_disk(&self.root) else { return Ok(()) };
        blocking(move || {
            prune(&root);
            Ok(())
        })
        .await
    }

    /// Makes files and their directory entries survive a power cut, which Lance does not.
    pub async fn sync(&self, names: Vec<String>) -> Result<()> {
        let Some(root) = self.store.on_disk(&self.root) else { return Ok(()) };
        blocking(move || {
            let mut folders = std::collections::BTreeSet::new();
            for path in names.iter().map(|name| root.join(name)) {
                // Windows flushes only a handle that may write.
                let file = std::fs::File::options().read(true).write(cfg!(windows)).open(&path);
                absent_as_none(file.and_then(|file| file.sync_all()))?;
                folders.extend(path.parent().filter(|_| cfg!(unix)).map(PathBuf::from));
            }
            folders.iter().try_for_each(|folder| std::fs::File::open(folder)?.sync_all())
        })
        .await
    }
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::other)?.map_err(Error::from)
}

fn walk(root: PathBuf) -> io::Result<Vec<File>> {
    let mut files = Vec::new();
    let mut folders = vec![(root, String::new())];
    while let Some((folder, prefix)) = folders.pop() {
        for entry in absent_as_none(std::fs::read_dir(folder))?.into_iter().flatten() {
            let entry = entry?;
            let Some(meta) = absent_as_none(entry.metadata())? else { continue };
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if meta.is_dir() {
                folders.push((entry.path(), name + "/"));
            } else {
                let (size, modified) = (meta.len(), meta.modified()?);
                files.push(File { name, size, modified, is_link: meta.is_symlink() });
            }
        }
    }
    Ok(files)
}

fn absent_as_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
