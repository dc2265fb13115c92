//! Text with a path, and positions in it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

/// A range of bytes in some text.
pub type Span = Range<usize>;

/// A place in a file. Lines and columns start at 1, and columns count characters.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    /// Relative to the workspace root, with `/` between folders.
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl Location {
    /// The first character of a file.
    pub fn start_of(file: &str) -> Self {
        Self { file: file.into(), line: 1, column: 1 }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A file's path and text.
#[derive(Debug)]
pub struct Source {
    pub path: Arc<str>,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// Where it holds, columns are bytes, however long the line.
    is_ascii: OnceLock<bool>,
}

impl Source {
    pub fn new(path: impl Into<Arc<str>>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            is_ascii: OnceLock::new(),
        }
    }

    /// The place of a byte offset.
    pub fn locate(&self, offset: usize) -> Location {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let before = &self.text[self.line_starts()[line - 1]..offset];
        let is_plain = before.len() > 256 && *self.is_ascii.get_or_init(|| self.text.is_ascii());
        let column = 1 + if is_plain { before.len() } else { before.chars().count() };
        Location { file: self.path.clone(), line: line as u32, column: column as u32 }
    }

    /// The bytes of a line, without its line ending.
    pub fn line_span(&self, line: u32) -> Option<Span> {
        let start = *self.line_starts().get((line as usize).checked_sub(1)?)?;
        let length = self.text[start..].lines().next().map_or(0, str::len);
        Some(start..start + length)
    }

    /// The byte offset of a line and column; a column past the line's end gives that end.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let span = self.line_span(line)?;
        let found = self.text[span.clone()].char_indices().nth(column.saturating_sub(1) as usize);
        Some(found.map_or(span.end, |(index, _)| span.start + index))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|index| index + 1)).collect()
        })
    }
}
