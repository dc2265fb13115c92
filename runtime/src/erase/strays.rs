//! Files in a table's folder that no version names: a writer is at work, or has crashed.

use std::time::{Duration, Instant, SystemTime};

use lance::Dataset;
use lance::dataset::transaction::Transaction;
use lance_table::format::pb;
use object_store::path::Path;
use prost::Message;

use super::footers::Footer;
use super::survey::{Line, Survey, may_quote};
use crate::error::Result;
use crate::fields;
use crate::folder::File;

/// How long to wait for a writer that is at work.
const PATIENCE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(25);
/// A file this young may have a writer that is about to commit.
const YOUNG: Duration = Duration::from_secs(60);

impl Survey {
    /// Waits for the writes that are under way to commit.
    ///
    /// A commit creates the manifest after the last one it saw. Were that number deleted in the
    /// meantime, the commit would succeed, into the past, and its rows would be lost.
    pub async fn await_writers(&mut self, main: &Dataset) -> Result<()> {
        let files = self.folder.list().await?;
        let began = Instant::now();
        loop {
            self.update(main).await?;
            let mut at_work = false;
            for file in files.iter().filter(|file| is_young(file) && self.is_stray(file)) {
                at_work |= self.is_still_there(file).await?;
            }
            if !at_work || began.elapsed() > PATIENCE {
                return Ok(());
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// The files that may hold dropped data though no version names them, each with the reason.
    /// It lists before it reads versions, so a file that is committed meanwhile is seen as named.
    pub async fn suspects(&mut self, main: &Dataset) -> Result<Vec<String>> {
        let mut files = self.folder.list().await?;
        let began = Instant::now();
        loop {
            self.update(main).await?;
            let (mut left, mut reasons) = (Vec::new(), Vec::new());
            for file in files {
                if self.is_stray(&file)
                    && let Some(reason) = self.suspicion(main, &file).await?
                    && self.is_still_there(&file).await?
                {
                    reasons.push(format!("no version names `{}`, {reason}", file.name));
                    left.push(file);
                }
            }
            if !left.iter().any(is_young) || began.elapsed() > PATIENCE {
                return Ok(reasons);
            }
            files = left;
            tokio::time::sleep(POLL).await;
        }
    }

    /// The object store will not open what it takes for one of its own unfinished uploads.
    async fn read(&self, path: &Path) -> Option<Vec<u8>> {
        match self.store.on_disk(path) {
            Some(path) => std::fs::read(path).ok(),
            None => self.store.objects.read_one_all(path).await.ok().map(Vec::from),
        }
    }

    async fn is_still_there(&self, file: &File) -> Result<bool> {
        let Ok(path) = self.folder.path(&file.name) else { return Ok(true) };
        Ok(match self.store.on_disk(&path) {
            Some(path) => path.symlink_metadata().is_ok(),
            None => self.store.objects.exists(&path).await?,
        })
    }

    fn is_stray(&self, file: &File) -> bool {
        let owner = match self.split(&file.name) {
            (_, "_refs" | "_fri" | "_blobs", _) => return false,
            (_, "_versions", rest) if !rest.ends_with(".manifest") => return false,
            (line, "_indices", rest) => {
                format!("{line}_indices/{}", rest.split('/').next().unwrap_or_default())
            }
            _ => self.data_file_of(&file.name),
        };
        !self.folder.path(&owner).is_ok_and(|path| self.names(&path))
    }

    async fn suspicion(&mut self, main: &Dataset, file: &File) -> Result<Option<&'static str>> {
        let Ok(path) = self.folder.path(&self.data_file_of(&file.name)) else {
            return Ok(Some("and it cannot be opened"));
        };
        Ok(match self.split(&file.name).1 {
            _ if file.size == 0 => None,
            "_deletions" => None,
            "data" if path.extension() == Some("lance") => {
                self.footers.load(&self.store, vec![path.clone()]).await?;
                let latest = fields::paths(main.schema());
                match self.footers.get(&path) {
                    Some(Footer::Fields(footer)) => {
                        let spared =
                            self.drops.iter().all(|dropped| dropped.spares(&footer.paths, &latest));
                        (!spared).then_some("and it has a field that was dropped")
                    }
                    _ => Some("and it is unfinished, so what it holds is unknown"),
                }
            }
            "_transactions" => {
                let bytes = self.read(&path).await;
                let message = bytes.and_then(|bytes| pb::Transaction::decode(&bytes[..]).ok());
                match message.and_then(|message| Transaction::try_from(message).ok()) {
                    Some(read) if !self.drops.iter().any(|dropped| may_quote(&read, dropped)) => {
                        None
                    }
                    _ => Some("and it may quote a value in a delete's predicate"),
                }
            }
            "_indices" => Some("and it may be an index of the dropped data"),
            _ => Some("and what it holds is unknown"),
        })
    }

    /// The data file that a blob in `data/STEM/` belongs to; any other file stands for itself.
    pub(super) fn data_file_of(&self, name: &str) -> String {
        match self.split(name) {
            (line, "data", rest) if let Some((stem, _)) = rest.split_once('/') => {
                format!("{line}data/{stem}.lance")
            }
            _ => name.to_owned(),
        }
    }

    /// A file's name as its branch's folder (empty on the main line), Lance's folder, and the rest.
    fn split<'a>(&self, name: &'a str) -> (&'a str, &'a str, &'a str) {
        let branches = self.versions.range((Line::Branch { name: String::new(), fork: 0 }, 0)..);
        let line = branches.filter_map(|((line, _), _)| {
            let Line::Branch { name: branch, .. } = line else { return None };
            let rest =
                name.strip_prefix("tree/")?.strip_prefix(branch.as_str())?.strip_prefix('/')?;
            Some(name.len() - rest.len())
        });
        let (line, rest) = name.split_at(line.max().unwrap_or(0));
        let (folder, rest) = rest.split_once('/').unwrap_or(("", rest));
        (line, folder, rest)
    }
}

fn is_young(file: &File) -> bool {
    SystemTime::now().duration_since(file.modified).unwrap_or_default() < YOUNG
}
