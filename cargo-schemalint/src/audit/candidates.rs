//! The repository's scripts, read and not yet parsed. Parsing is nearly all of an audit's cost, so a
//! search for words first rules out each file that cannot matter.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use schemalint_core::files::Files;
use schemalint_core::found::Found;
use schemalint_core::shape::{self, Shape};
use schemalint_core::source::{Location, Source, Span};

use super::Remark;
use crate::scripts::{Language, Script};

static VERBS: LazyLock<Words> = LazyLock::new(|| {
    Words::new([
        "select", "insert", "replace", "update", "delete", "merge", "copy", "truncate", "create",
        "alter", "drop", "rename",
    ])
});

/// Finds whole words, in any letter case.
pub struct Words {
    words: Vec<String>,
    /// `None` only for more words than can be counted.
    finder: Option<AhoCorasick>,
}

impl Words {
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words: Vec<String> = words
            .into_iter()
            .filter(|word| !word.is_empty())
            .map(str::to_ascii_lowercase)
            .collect();
        words.sort_unstable();
        words.dedup();
        Self {
            finder: AhoCorasick::builder().ascii_case_insensitive(true).build(&words).ok(),
            words,
        }
    }

    /// Each word that stands in `text`, in lower case, and where. The letter of an escape such as
    /// `\n` is no part of the word after it.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, Span)> {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let matches = self.finder.iter().flat_map(move |finder| finder.find_overlapping_iter(text));
        matches.filter_map(move |found| {
            let starts = match text.as_bytes()[..found.start()] {
                [.., b'\\' | b'-', _] | [] => true,
                [.., last] => !is_part(&last),
            };
            let ends = !text.as_bytes().get(found.end()).is_some_and(is_part);
            (starts && ends).then(|| (&*self.words[found.pattern().as_usize()], found.range()))
        })
    }

    pub fn among<'a>(&'a self, text: &'a str) -> HashSet<&'a str> {
        self.find(text).map(|(word, _)| word).collect()
    }
}

/// Which kinds of SQL some text may hold.
#[derive(Debug, Clone, Copy, Default)]
pub struct Signs {
    pub has_statement: bool,
    /// An INSERT can break on a dropped column without naming it.
    pub has_insert: bool,
    pub has_ddl: bool,
}

impl Signs {
    pub fn of(text: &str) -> Self {
        let mut signs = Self::default();
        for (verb, span) in VERBS.find(text) {
            if !text[span.end..].starts_with([' ', '\t', '\r', '\n', '\\', '*', '"', '\'']) {
                continue;
            }
            // The rest of a statement may stand in another literal.
            let shape = shape::of(&text[span.start..]);
            signs.has_statement |= shape == Some(Shape::Statement)
                || text[span].bytes().all(|byte| byte.is_ascii_uppercase());
            signs.has_insert |=
                shape == Some(Shape::Statement) && matches!(verb, "insert" | "replace");
            signs.has_ddl |= shape == Some(Shape::Definition);
        }
        signs
    }
}

#[derive(Debug)]
pub struct Parsed {
    pub script: Arc<Script>,
    pub sql: Vec<Arc<Found>>,
}

#[derive(Debug)]
pub struct Candidate {
    /// For a file that is not UTF-8, as much as can be searched.
    pub source: Arc<Source>,
    pub signs: Signs,
    language: Language,
    parsed: OnceLock<Result<Parsed, String>>,
}

impl Candidate {
    /// `None` for a file that is no script.
    pub fn read(files: &dyn Files, path: &str) -> Option<Self> {
        let (source, parsed) = match files.read(path) {
            Ok(source) => (source, OnceLock::new()),
            Err(error) => {
                let bytes = files.bytes(path).unwrap_or_default();
                Language::of(path, &bytes)?;
                (Source::new(path, searchable(&bytes)), OnceLock::from(Err(error.to_string())))
            }
        };
        let language = Language::of(path, source.text.as_bytes())?;
        Some(Self { signs: Signs::of(&source.text), source: Arc::new(source), language, parsed })
    }

    pub fn parse(&self) -> Option<&Parsed> {
        let parse = || {
            Script::parse(self.language, self.source.clone())
                .map(|script| Parsed { sql: script.sql(), script })
        };
        self.parsed.get_or_init(parse).as_ref().ok()
    }

    /// What is wrong with it, as far as it has been parsed.
    pub fn fault(&self) -> Option<Remark> {
        match self.parsed.get()? {
            Ok(parsed) => Some(Remark {
                location: self.source.locate(parsed.script.fault?),
                message: format!("it does not parse as {}", self.language.name()),
            }),
            Err(reason) => Some(Remark {
                location: Location::start_of(&self.source.path),
                message: format!("it cannot be read: {reason}"),
            }),
        }
    }
}

/// The ASCII of a file in any encoding, for telling which names it mentions.
pub fn searchable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}
