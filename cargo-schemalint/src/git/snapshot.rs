//! The files of a revision or of the index, read through one `git cat-file` that stays open.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Mutex;

use anyhow::Context;
use schemalint_core::files::{self, Files, MAX_FILE_BYTES};

use super::Repository;

/// Paths start at the top of the repository.
#[derive(Debug)]
pub struct Snapshot {
    paths: Vec<String>,
    blobs: Vec<String>,
    reader: Mutex<Reader>,
}

#[derive(Debug)]
struct Reader {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Snapshot {
    /// `listing` has a mode, other fields, a tab and a path for each file; `column` is the field
    /// that holds the blob.
    pub(super) fn new(
        repository: &Repository,
        listing: &str,
        column: usize,
    ) -> anyhow::Result<Self> {
        let mut command = repository.command(&["cat-file", "--batch"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot run `git`")?;
        let answers = BufReader::with_capacity(
            1 << 16,
            child.stdout.take().context("cannot read from `git`")?,
        );
        let mut reader = Reader { child, answers };
        let (mut blobs, mut links) = (BTreeMap::new(), Vec::new());
        for (fields, path) in
            listing.split_terminator('\0').filter_map(|entry| entry.split_once('\t'))
        {
            let blob = fields.split(' ').nth(column).unwrap_or_default();
            if fields.starts_with("100") {
                blobs.insert(path.to_owned(), blob);
            } else if fields.starts_with("120") {
                links.push((path, blob));
            }
        }
        // A link stands for the file or folder that it leads to, as on a disk.
        for (link, blob) in links {
            let target =
                files::join(files::parent(link), &String::from_utf8_lossy(&reader.read(blob)?));
            let near =
                blobs.range(target.clone()..).take_while(|(path, _)| path.starts_with(&target));
            let linked = near.filter(|(path, _)| {
                !files::is_within(link, &target) && files::is_within(path, &target)
            });
            blobs.extend(
                linked
                    .map(|(path, blob)| (format!("{link}{}", &path[target.len()..]), *blob))
                    .collect::<Vec<_>>(),
            );
        }
        let (paths, blobs) = blobs.into_iter().map(|(path, blob)| (path, blob.to_owned())).unzip();
        Ok(Self { paths, blobs, reader: Mutex::new(reader) })
    }
}

impl Files for Snapshot {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        let index = self
            .paths
            .binary_search_by(|other| other.as_str().cmp(path))
            .map_err(|_| io::ErrorKind::NotFound)?;
        self.reader
            .lock()
            .map_err(|_| io::Error::other("an earlier read failed"))?
            .read(&self.blobs[index])
    }
}

impl Reader {
    fn read(&mut self, blob: &str) -> io::Result<Vec<u8>> {
        let requests = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{blob}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other("git does not have its content"))?;
        let kept = size.min(MAX_FILE_BYTES + 1);
        let mut bytes = vec![0; kept as usize];
        self.answers.read_exact(&mut bytes)?;
        // The rest of a file past the limit, and the line break after each.
        io::copy(&mut (&mut self.answers).take(size - kept + 1), &mut io::sink())?;
        Ok(bytes)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // Waiting closes its input, at which git ends.
        _ = self.child.wait();
    }
}
