//! Decision records: Markdown that announces a drop or a rename.

mod sentences;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use rayon::prelude::*;
use schemalint_core::config::{self, Config};
use schemalint_core::files::{self, Files};
use schemalint_core::finding::{Cause, InputError};
use schemalint_core::model::{Fate, Removal};
use schemalint_core::source::{Location, Source};
use schemalint_core::{words, yaml};
use serde::Deserialize;

use super::{Remark, candidates, report};
use sentences::{Act, Said, Word};

/// The names that folders of records usually have.
const FOLDERS: [&str; 8] = [
    "adr",
    "adrs",
    "decisions",
    "_decisions",
    "decision-records",
    "decision-log",
    "architecture-decisions",
    "architecture-decision-records",
];

/// Words in the headings of sections about what was not decided, or is not to happen.
const ASIDES: &[&str] = &[
    "rollback",
    "rolling",
    "revert*",
    "undo",
    "down",
    "downgrade",
    "alternative*",
    "rejected",
    "considered",
    "options",
];

/// How far a record's word goes where no schema confirms it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Accepted,
    Proposed,
    Withdrawn,
}

#[derive(Debug, Default)]
pub(super) struct Records {
    pub announcements: Vec<(Removal, Status)>,
    /// Where a record speaks of a change whose table cannot be told.
    pub untold: Vec<Remark>,
    /// Each with a name that it seems to drop.
    pub malformed: Vec<(Remark, Option<String>)>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct FrontMatter {
    migration: Option<bool>,
    /// Other tools give it other shapes than a word.
    status: Option<serde_json::Value>,
    table: Option<String>,
}

struct Record {
    source: Source,
    said: Vec<Said>,
    status: Status,
    /// Whether its front matter or a heading says that it is about the schema.
    is_marked: bool,
    fault: Option<Remark>,
}

/// Whether the file at `path` stands where decision records do.
pub fn is_record(path: &str, config: &Config) -> bool {
    let is_usual = || {
        files::parent(path)
            .split('/')
            .any(|folder| FOLDERS.iter().any(|usual| usual.eq_ignore_ascii_case(folder)))
    };
    let mut configured = config.document.audit.iter().flat_map(|audit| &audit.records);
    let name = files::file_name(path);
    ["md", "markdown", "mdx"].iter().any(|extension| files::has_extension(path, extension))
        && !name.starts_with(report::NAME)
        && !words::has_any(name, &["template"])
        && (configured.any(|folder| files::is_within(path, &files::join("", folder)))
            || (is_usual() && !words::says_test(files::parent(path))))
        && !config.exclude.matches(path)
}

pub(super) fn read(files: &dyn Files, config: &Config) -> Result<Records, InputError> {
    for folder in config.document.audit.iter().flat_map(|audit| &audit.records) {
        if files.under(&files::join("", folder)).is_empty() {
            let message =
                format!("there is no folder `{}` with decision records in it", folder.value);
            return Err(InputError::at(folder.location(config::FILE), message));
        }
    }
    let paths = files.paths().par_iter().filter(|path| is_record(path, config));
    let mut records = Records::default();
    for record in paths.map(|path| Record::read(files, path)).collect::<Vec<_>>() {
        records.add(record);
    }
    Ok(records)
}

impl Records {
    fn add(&mut self, record: Record) {
        let Record { source, said, status, is_marked, fault } = record;
        let removals = || said.iter().filter(|said| said.act != Act::Add);
        if let Some(fault) = fault {
            return self.malformed.push((fault, removals().next().map(Said::object)));
        }
        let mut remark = |at: usize, message: String| {
            self.untold.push(Remark { location: source.locate(at), message })
        };
        for bare in removals().filter(|said| said.table.is_none() && status != Status::Withdrawn) {
            if !removals().any(|other| other.table.is_some() && other.column == bare.column) {
                remark(
                    bare.at,
                    format!(
                        "this record removes the column `{}` and does not say from which table, so that was not audited",
                        bare.object()
                    ),
                );
            }
        }
        if is_marked && said.is_empty() && status != Status::Withdrawn {
            remark(0, "this record is about a schema change and names no table or column that it removes, so it was not audited".to_owned());
        }
        // A later record may bring a name back.
        for added in said.iter().filter(|said| said.act == Act::Add && status == Status::Accepted) {
            self.announcements.retain(|(removal, _)| {
                (Some(&removal.table), &removal.column) != (added.table.as_ref(), &added.column)
            });
        }
        // A table that is dropped, and whose name another then takes, is only rebuilt.
        let is_rebuilt = |gone: &Said| {
            let takes_name = |later: &Said| match &later.act {
                Act::Rename(to) => Some(to) == gone.table.as_ref(),
                act => *act == Act::Add && later.table == gone.table,
            };
            gone.column.is_none()
                && said
                    .iter()
                    .any(|later| later.at > gone.at && later.column.is_none() && takes_name(later))
        };
        for said in removals().filter(|gone| !is_rebuilt(gone)) {
            let Some(table) = said.table.clone() else { continue };
            let (fate, verb) = match &said.act {
                Act::Rename(to) => (Fate::Renamed(to.clone()), "renamed"),
                _ => (Fate::Dropped, "dropped"),
            };
            let cause = Cause {
                message: format!("{verb} by this decision record"),
                location: Some(source.locate(said.at)),
            };
            let status = if said.is_future && status == Status::Accepted {
                Status::Proposed
            } else {
                status
            };
            self.announcements
                .push((Removal { table, column: said.column.clone(), fate, cause }, status));
        }
    }
}

impl Record {
    fn read(files: &dyn Files, path: &str) -> Self {
        let (source, mut fault) = match files.read(path) {
            Ok(source) => (source, None),
            Err(error) => {
                let text = candidates::searchable(&files.bytes(path).unwrap_or_default());
                (
                    Source::new(path, text),
                    Some(Remark {
                        location: Location::start_of(path),
                        message: format!("it cannot be read: {error}"),
                    }),
                )
            }
        };
        let (front, start) = front_matter(&source).unwrap_or_else(|error| {
            let location = error.location.unwrap_or_else(|| Location::start_of(path));
            fault.get_or_insert(Remark {
                location,
                message: format!("its front matter is malformed: {}", error.message),
            });
            (FrontMatter::default(), 0)
        });
        let blocks = blocks(&source.text, start);
        let is_marking = |block: &Block| {
            block.is_heading
                && words::has_any(&block.text(), &["schema"])
                && words::has_any(&block.text(), &["change*", "delta*"])
        };
        let is_marked = front.migration.unwrap_or_else(|| blocks.iter().any(is_marking));
        let decided =
            blocks.iter().filter(|block| !block.is_aside && front.migration != Some(false));
        let said = sentences::read(
            &decided.flat_map(|block| block.words.iter().cloned()).collect::<Vec<_>>(),
        );
        let mut said: Vec<Said> =
            said.into_iter().filter(|said| said.is_plain || is_marked).collect();
        said.iter_mut()
            .filter(|said| said.table.is_none())
            .for_each(|said| said.table.clone_from(&front.table));
        let stated =
            front.status.map_or_else(|| stated_status(&blocks), |status| status.to_string());
        let status = status(&stated);
        Self { source, said, status, is_marked, fault }
    }
}

/// The front matter, and where the Markdown starts.
fn front_matter(source: &Source) -> Result<(FrontMatter, usize), InputError> {
    let mut lines = source
        .text
        .split_inclusive('\n')
        .scan(0, |end, line| {
            *end += line.len();
            Some((line.trim_end(), *end - line.len()..*end))
        })
        .skip_while(|(line, _)| line.is_empty());
    if lines.next().is_none_or(|(line, _)| line != "---") {
        return Ok((FrontMatter::default(), 0));
    }
    let (_, closing) = lines
        .find(|(line, _)| matches!(*line, "---" | "..."))
        .ok_or_else(|| InputError::new("it is never closed by `---`"))?;
    let front: Option<FrontMatter> =
        yaml::parse(&Source::new(source.path.clone(), &source.text[..closing.start]))?;
    Ok((front.unwrap_or_default(), closing.end))
}

/// A heading, paragraph, item, row or block of code.
#[derive(Default)]
struct Block {
    words: Vec<Word>,
    is_heading: bool,
    is_aside: bool,
}

impl Block {
    fn text(&self) -> String {
        self.words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
    }
}

fn blocks(text: &str, start: usize) -> Vec<Block> {
    let (mut blocks, mut block, mut aside) = (Vec::new(), Block::default(), None);
    let mut prose: Option<std::ops::Range<usize>> = None;
    let mut in_code = false;
    for (event, span) in Parser::new_ext(&text[start..], Options::ENABLE_TABLES).into_offset_iter()
    {
        let span = start + span.start..start + span.end;
        // The parser cuts text at an underscore, so pieces that touch are read together.
        if let (Event::Text(_), Some(earlier)) = (&event, &mut prose)
            && (earlier.end == span.start || in_code)
        {
            earlier.end = span.end;
            continue;
        }
        if let Some(prose) = prose.take() {
            block.words.extend(sentences::words(&text[prose.clone()], prose.start));
        }
        match event {
            Event::Text(_) => prose = Some(span),
            Event::Code(code) => block.words.extend(sentences::code(&code, span.start)),
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::Heading(level)) => {
                // The title says what was decided, whatever words it has.
                let is_aside = !blocks.is_empty() && words::has_any(&block.text(), ASIDES);
                aside = aside.filter(|outer| *outer < level).or(is_aside.then_some(level));
                block.words.push(Word::end(span.end));
                blocks.push(Block {
                    is_heading: true,
                    is_aside: aside.is_some(),
                    ..std::mem::take(&mut block)
                });
            }
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::TableRow
                | TagEnd::TableHead
                | TagEnd::CodeBlock,
            )
            | Event::Start(Tag::List(_))
                if !block.words.is_empty() =>
            {
                in_code = false;
                block.words.push(Word::end(span.end));
                blocks.push(Block { is_aside: aside.is_some(), ..std::mem::take(&mut block) });
            }
            _ => {}
        }
    }
    blocks
}

/// The word after "Status", as a label or as a heading.
fn stated_status(blocks: &[Block]) -> String {
    let is_word = |word: &&Word| word.text.starts_with(char::is_alphabetic);
    let words = || blocks.iter().flat_map(|block| &block.words);
    let label = words().zip(words().skip(1)).position(|(word, next)| {
        word.text.eq_ignore_ascii_case("status") && !word.is_code && !is_word(&next)
    });
    label
        .and_then(|index| words().skip(index + 1).find(is_word))
        .map_or_else(String::new, |word| word.text.clone())
}

fn status(stated: &str) -> Status {
    if words::has_any(
        stated,
        &[
            "rejected",
            "superseded",
            "superceded",
            "deprecated",
            "withdrawn",
            "reverted",
            "abandoned",
        ],
    ) {
        Status::Withdrawn
    } else if words::has_any(stated, &["proposed", "draft", "planned", "pending"]) {
        Status::Proposed
    } else {
        Status::Accepted
    }
}
