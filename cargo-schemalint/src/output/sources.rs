//! The files that findings point into, each read once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use schemalint_core::files::Files;
use schemalint_core::finding::Finding;
use schemalint_core::source::{Source, Span};

pub struct Sources<'a> {
    files: &'a dyn Files,
    read: Mutex<HashMap<Arc<str>, Option<Arc<Source>>>>,
}

/// The line of a finding.
pub struct Excerpt {
    pub source: Arc<Source>,
    pub line: Span,
    /// The bytes to underline.
    pub marked: Span,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, read: Mutex::default() }
    }

    pub fn excerpt(&self, finding: &Finding) -> Option<Excerpt> {
        let at = &finding.location;
        let source = self
            .read
            .lock()
            .ok()?
            .entry(at.file.clone())
            .or_insert_with(|| self.files.read(&at.file).ok().map(Arc::new))
            .clone()?;
        let marked = source.offset(at.line, at.column)?
            ..source.offset(at.line, at.column.saturating_add(finding.length))?;
        Some(Excerpt { line: source.line_span(at.line)?, marked, source })
    }
}
