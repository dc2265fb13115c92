//! The Rust files of a workspace. A file is lexed only when something asks for its syntax.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use memchr::memmem;
use rayon::prelude::*;

use super::modules;
use super::syntax::Syntax;
use crate::files::{self, Files};
use crate::finding::Finding;
use crate::source::Source;
use crate::workspace::Workspace;

#[derive(Debug)]
pub struct RustFile {
    pub source: Arc<Source>,
    /// The index of its package in the workspace.
    pub package: Option<usize>,
    /// Whether a target reaches it through `mod` declarations.
    pub is_compiled: bool,
    /// Whether only tests reach it.
    pub is_test: bool,
    syntax: OnceLock<Syntax>,
}

impl RustFile {
    pub fn syntax(&self) -> &Syntax {
        self.syntax.get_or_init(|| Syntax::new(self.source.clone()))
    }

    /// Whether the token at `at` is test code.
    pub fn is_test_at(&self, at: usize) -> bool {
        self.is_test || self.syntax().items_around(at).next().is_some_and(|item| item.is_test)
    }
}

#[derive(Debug, Default)]
pub struct Code {
    /// Sorted by path.
    pub files: Vec<RustFile>,
    declarations: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Code {
    /// Reads the Rust files among `paths`. Those that cannot be read are named in the findings.
    pub(crate) fn read(
        files: &dyn Files,
        paths: &[&str],
        workspace: &Workspace,
    ) -> (Self, Vec<Finding>) {
        let read = |path: &&str| match files.read(path) {
            Ok(source) => rayon::iter::Either::Left(RustFile {
                source: Arc::new(source),
                package: workspace.package_of(path),
                is_compiled: false,
                is_test: false,
                syntax: OnceLock::new(),
            }),
            Err(error) => rayon::iter::Either::Right(Finding::unreadable(path, &error)),
        };
        let (files, findings) =
            paths.par_iter().filter(|path| files::has_extension(path, "rs")).partition_map(read);
        let mut code = Self { files, declarations: OnceLock::new() };
        modules::mark(&mut code, workspace);
        (code, findings)
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| (*file.source.path).cmp(path)).ok()
    }

    /// A finding for each compiled file that was lexed and is not Rust.
    pub(crate) fn faults(&self) -> impl Iterator<Item = Finding> {
        self.files.iter().filter(|file| file.is_compiled).filter_map(|file| {
            let (reason, offset) = file.syntax.get()?.lexed.fault?;
            Some(Finding {
                location: file.source.locate(offset),
                ..Finding::unreadable(&file.source.path, &reason)
            })
        })
    }

    /// The compiled files that may declare a constant or macro of this name.
    pub fn declaring(&self, name: &str) -> &[usize] {
        let declarations = self.declarations.get_or_init(|| {
            let mut declarations: HashMap<String, Vec<usize>> = HashMap::default();
            let finders = ["const ", "static ", "macro_rules! "].map(memmem::Finder::new);
            for (index, file) in self.files.iter().enumerate().filter(|(_, file)| file.is_compiled)
            {
                let text = &file.source.text;
                for finder in &finders {
                    for start in finder.find_iter(text.as_bytes()) {
                        let rest = &text[start + finder.needle().len()..];
                        let files = declarations
                            .entry(
                                leading_name(rest.strip_prefix("ref ").unwrap_or(rest)).to_owned(),
                            )
                            .or_default();
                        if files.last() != Some(&index) {
                            files.push(index);
                        }
                    }
                }
            }
            declarations
        });
        declarations.get(name).map_or(&[], Vec::as_slice)
    }
}

/// The identifier that `text` starts with.
pub(crate) fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}
