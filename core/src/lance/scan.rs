//! Finds the Lance calls of a workspace, and gathers what every way to each has seen.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use memchr::memmem;
use rayon::prelude::*;

use super::filter::Quotes;
use super::methods::{self, Crate, Owner, Role, Stage};
use super::names::Search;
use super::sites::{Seen, Sighting, Site};
use super::tables::{self, Change, Definition};
use super::trace::{Call, Handle, Place, Tracer};
use super::usage::{Kind, Tie, Usage};
use crate::analyze::Access;
use crate::files::Files;
use crate::found::{Found, Scope};
use crate::rust::{self, Code, Evaluator, Syntax};
use crate::source::Location;
use crate::text::Text;
use crate::workspace::Workspace;

/// A file with none of these has no call that is looked at.
const SIGNS: [&str; 8] = [
    "lance",
    "column_by_name",
    "only_if",
    "_table(",
    "merge_insert",
    ".delete(",
    "count_rows",
    "filter!",
];

/// Methods that ask a table for a column, or remove one: code beside them expects either schema.
const PROBES: [&str; 5] =
    ["field_with_name", "column_with_name", "index_of", "drop_columns", "alter_columns"];

#[derive(Default)]
pub(crate) struct Scan {
    pub definitions: Vec<Definition>,
    /// In the order of the files.
    pub found: Vec<Found>,
}

impl Scan {
    /// Takes out of `sql` the strings that are for Lance.
    pub fn claim(&self, sql: &mut Vec<Found>) {
        let texts = self.found.iter().flat_map(|found| found.variants.iter().chain([&found.text]));
        let starts: HashSet<Location> = texts.map(|text| text.locate(0)).collect();
        sql.retain(|found| starts.is_empty() || !starts.contains(&found.text.locate(0)));
    }
}

pub(crate) fn scan(code: &Code, files: &dyn Files, workspace: &Workspace) -> Scan {
    let visible = lance_files(code, workspace);
    let has_sign =
        |&&file: &&usize| SIGNS.iter().any(|sign| has(&code.files[file].source.text, sign));
    let searched: Vec<usize> = visible.iter().filter(has_sign).copied().collect();
    if searched.is_empty() {
        return Scan::default();
    }
    searched.par_iter().for_each(|&file| _ = code.files[file].syntax());
    let mut tracer = Tracer::new(code, Evaluator::new(code, files, workspace), visible);
    let names: HashSet<&str> =
        methods::all().filter(|it| !it.roles.is_empty()).map(|it| it.name).collect();
    let mut sightings = Vec::new();
    for file in searched {
        let syntax = code.files[file].syntax();
        let is_index = |&at: &usize| {
            syntax.is(at.wrapping_sub(1), b'[')
                && syntax.is(at + 1, b']')
                && matches!(
                    syntax.kind(at.wrapping_sub(2)),
                    Some(rust::Kind::Ident | rust::Kind::Close(b']'))
                )
        };
        let indices = syntax.strings().filter(is_index);
        sightings.extend(indices.map(|at| (file, at, indexed(&mut tracer, file, at))));
        for at in
            syntax.all().filter(|&at| syntax.ident(at).is_some_and(|name| names.contains(name)))
        {
            let sighting = if syntax.is(at + 1, b'!') {
                macro_use(syntax, at)
            } else {
                look(&mut tracer, file, at)
            };
            sightings.extend(sighting.map(|sighting| (file, at, sighting)));
        }
    }
    Gatherer::new(code, quotes_of_lancedb(files, workspace), &sightings).gather(sightings)
}

fn has(text: &str, part: &str) -> bool {
    memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

/// The compiled files of packages that name Lance, and of those built from them.
fn lance_files(code: &Code, workspace: &Workspace) -> Vec<usize> {
    let finders = ["lance", "filter!"].map(memmem::Finder::new);
    let names_lance = |text: &str| {
        let is_path = |start: usize| {
            !text[..start].ends_with(|it: char| it.is_alphanumeric() || it == '_')
                && (text[start..].starts_with("lance::") || text[start..].starts_with("lancedb::"))
        };
        finders[0].find_iter(text.as_bytes()).any(is_path)
            || (finders[1].find(text.as_bytes()).is_some() && has(text, "schemalint_macros"))
    };
    let users: HashSet<Option<usize>> = code
        .files
        .par_iter()
        .filter(|file| file.is_compiled && names_lance(&file.source.text))
        .map(|file| file.package)
        .collect();
    if users.is_empty() {
        return Vec::new();
    }
    // A package that they are built from may hold their constants and schemas.
    let mut packages = users.clone();
    for package in 0..workspace.packages.len() {
        let closure = workspace.closure(package);
        if users.contains(&Some(package)) {
            packages.extend(closure.into_iter().map(Some));
        } else if closure.iter().any(|&other| users.contains(&Some(other))) {
            packages.insert(Some(package));
        }
    }
    let is_visible = |&file: &usize| {
        code.files[file].is_compiled && packages.contains(&code.files[file].package)
    };
    (0..code.files.len()).filter(is_visible).collect()
}

/// Since 0.38, LanceDB turns double quotes in a filter into backticks.
fn quotes_of_lancedb(files: &dyn Files, workspace: &Workspace) -> Quotes {
    let minor = |path: String, lead: &str| {
        let text = files.read(&path).ok()?.text;
        let (_, rest) = text.split_once(lead)?;
        let version: Vec<&str> = rest
            .split('"')
            .find(|part| part.trim_start_matches(['=', '^', '~']).starts_with(char::is_numeric))?
            .split('.')
            .collect();
        Some(if version[0].ends_with('0') { version.get(1)?.parse().ok()? } else { u32::MAX })
    };
    let folders =
        std::iter::once("").chain(workspace.packages.iter().map(|package| &*package.folder));
    let required = || {
        folders
            .filter_map(|folder| minor(crate::files::join(folder, "Cargo.toml"), "\nlancedb ="))
            .max()
    };
    match minor("Cargo.lock".to_owned(), "name = \"lancedb\"").or_else(required) {
        Some(38..) => Quotes::Names,
        _ => Quotes::Strings,
    }
}

fn look(tracer: &mut Tracer<'_>, file: usize, at: usize) -> Option<Sighting> {
    let syntax = tracer.syntax(file);
    let call: Call = tracer.call_at(&Place::new(file, at..at + 1), at)?;
    let takes_closure =
        call.arguments.first().is_some_and(|it| matches!(syntax.text(it.start), "|" | "move"));
    let is_called_so = |method: &methods::Method| {
        matches!(method.owner, Owner::Type(_)) == call.receiver.is_none()
    };
    let has_arguments = |method: &methods::Method| {
        method.roles.iter().any(|role| !matches!(role, Role::Any | Role::Dataset))
    };
    if takes_closure
        || !tracer.fitting(&call).any(|method| is_called_so(method) && has_arguments(method))
    {
        return None;
    }
    let mut sighting = Sighting::default();
    let is_whole = tracer.each_way(&call, |tracer| {
        if let Some((method, handles)) = tracer.recognize(&call) {
            Site { tracer, call: &call, handles, sighting: &mut sighting }.read(method);
        }
    });
    for seen in sighting.uses.iter_mut().filter(|seen| !is_whole && !seen.is_firm) {
        seen.handles
            .extend(seen.handles.first().map(|handle| Handle { table: None, ..handle.clone() }));
    }
    Some(sighting)
}

/// `batch["name"]`, with its string at `at`.
fn indexed(tracer: &mut Tracer<'_>, file: usize, at: usize) -> Sighting {
    let (call, mut sighting) = (tracer.index_at(file, at - 1), Sighting::default());
    tracer.each_way(&call, |tracer| {
        let handles = tracer.rows(&call);
        if let Some(method) =
            methods::named("column_by_name").next().filter(|_| !handles.is_empty())
        {
            Site { tracer, call: &call, handles, sighting: &mut sighting }.read(method);
        }
    });
    sighting
}

/// `filter!(people, "age > {min}")`.
fn macro_use(syntax: &Syntax, name: usize) -> Option<Sighting> {
    let arguments = syntax.arguments(name + 2);
    let mut positional = arguments.iter().filter(|it| it.len() == 1).map(|it| it.start);
    let (table, template) = (positional.next()?, positional.next()?);
    let is_ours = syntax.is_word(name, "filter") && has(&syntax.source.text, "schemalint_macros");
    if !is_ours || syntax.kind(template) != Some(rust::Kind::Str) {
        return None;
    }
    let table =
        syntax.ident(table).map_or(syntax.contents(table), |name| name.trim_start_matches("r#"));
    let handles =
        vec![Handle { table: Some(table.into()), stage: Stage::Query, origin: Crate::Lance }];
    let text = rust::open_template(syntax.literal(template));
    let seen = Seen {
        kind: Kind::Filter,
        access: Access::Read,
        text,
        is_guess: false,
        handles,
        is_firm: true,
    };
    Some(Sighting { uses: vec![seen], ..Sighting::default() })
}

/// What is known of the whole workspace, which each use is judged with.
struct Gatherer<'a> {
    code: &'a Code,
    lancedb_quotes: Quotes,
    aliases: HashSet<String>,
    /// By package.
    sessions: HashMap<Option<usize>, Vec<(String, Option<String>)>>,
    /// The tables that tests create for themselves, by file.
    fixtures: HashSet<(usize, Option<Rc<str>>)>,
    /// Whether the code opens a table that it does not create.
    has_strangers: bool,
    scan: Scan,
}

impl<'a> Gatherer<'a> {
    fn new(code: &'a Code, lancedb_quotes: Quotes, sightings: &[(usize, usize, Sighting)]) -> Self {
        let (mut sessions, mut fixtures): (HashMap<_, Vec<_>>, _) =
            (HashMap::default(), HashSet::default());
        let (mut created, mut opened) = (Vec::new(), Vec::new());
        for (file, at, sighting) in sightings {
            let rust = &code.files[*file];
            let registered = sighting
                .registered
                .iter()
                .map(|(name, table)| (name.clone(), table.as_deref().map(str::to_owned)));
            sessions.entry(rust.package).or_default().extend(registered);
            let creations = sighting
                .changes
                .iter()
                .filter(|(_, change)| matches!(change, Change::Create { .. }));
            if rust.is_test_at(*at) {
                fixtures.extend(creations.map(|(table, _)| (*file, table.clone())));
                continue;
            }
            created.extend(creations.filter_map(|(table, _)| table.clone()));
            let opens = sighting.uses.iter().filter(|seen| matches!(seen.kind, Kind::Table));
            opened.extend(opens.filter_map(|seen| seen.handles[0].table.clone()));
        }
        let has_strangers =
            opened.iter().any(|name| !created.iter().any(|other| tables::may_be(name, other)));
        let aliases =
            sightings.iter().flat_map(|(.., sighting)| sighting.aliases.iter().cloned()).collect();
        Self {
            code,
            lancedb_quotes,
            aliases,
            sessions,
            fixtures,
            has_strangers,
            scan: Scan::default(),
        }
    }

    fn gather(mut self, sightings: Vec<(usize, usize, Sighting)>) -> Scan {
        for (file, at, sighting) in sightings {
            let rust = &self.code.files[file];
            if !rust.is_test_at(at) {
                let location = rust.source.locate(rust.syntax().span(at).start);
                let define = |(table, change): (Option<Rc<str>>, Change)| Definition {
                    table: table.as_deref().map(str::to_owned),
                    change,
                    location: location.clone(),
                    package: rust.package,
                };
                self.scan.definitions.extend(sighting.changes.into_iter().map(define));
            }
            // The texts that start at one literal are one statement.
            let mut groups: IndexMap<_, Vec<Seen>> = IndexMap::new();
            for seen in sighting.uses {
                groups
                    .entry((seen.text.locate(0), std::mem::discriminant(&seen.kind)))
                    .or_default()
                    .push(seen);
            }
            let found: Vec<Found> =
                groups.into_values().filter_map(|group| self.found(file, at, group)).collect();
            self.scan.found.extend(found);
        }
        self.scan.found.sort_by(|a, b| (&a.source.path, a.offset).cmp(&(&b.source.path, b.offset)));
        self.scan
    }

    fn found(&self, file: usize, at: usize, group: Vec<Seen>) -> Option<Found> {
        let (rust, first) = (&self.code.files[file], &group[0]);
        let syntax = rust.syntax();
        let is_ours = self.is_ours(file, first);
        let mut kind = first.kind.clone();
        if let Kind::Session(tables) = &mut kind {
            tables.clone_from(self.sessions.get(&rust.package)?);
        }
        let mut texts: Vec<Text> = Vec::new();
        let mut ties: Vec<Tie> = Vec::new();
        for seen in &group {
            if texts.iter().all(|text| text.as_str() != seen.text.as_str()) {
                texts.push(seen.text.clone());
            }
            let is_firm = seen.is_firm && !seen.is_guess;
            for table in seen.handles.iter().map(|handle| handle.table.as_deref()) {
                match ties.iter_mut().find(|tie| tie.table.as_deref() == table) {
                    Some(tie) => tie.is_firm |= is_firm,
                    None => ties.push(Tie { table: table.map(str::to_owned), is_firm }),
                }
            }
        }
        // Which of several texts goes with which table is not kept.
        ties.iter_mut().for_each(|tie| tie.is_firm &= texts.len() == 1);
        let is_test = rust.is_test_at(at);
        let handles = || group.iter().flat_map(|seen| &seen.handles);
        if !is_ours && handles().next().is_none() {
            return None;
        }
        let text = texts.remove(0);
        let (source, offset, place) = self.place(file, at, &text);
        let usage = Usage {
            access: first.access,
            quotes: if handles().any(|it| it.origin == Crate::LanceDb) {
                self.lancedb_quotes
            } else {
                Quotes::Strings
            },
            search: search_at(syntax, at, handles().next()),
            is_guess: group.iter().any(|seen| seen.is_guess),
            is_optional: matches!(kind, Kind::Lookup)
                && (self.aliases.contains(text.as_str()) || has_fallback(syntax, at)),
            is_on_fixture: is_test
                && handles().any(|it| {
                    it.table.is_none() || self.fixtures.contains(&(file, it.table.clone()))
                }),
            has_strangers: self.has_strangers,
            probed: probed(syntax, at)
                .chain(place.into_iter().flat_map(|(syntax, at)| probed(syntax, at)))
                .collect(),
            kind,
            ties,
        };
        let scope = syntax.scope(at).map(|item| Scope {
            name: syntax.text(item.name).to_owned(),
            offset: syntax.span(item.tokens.start).start,
        });
        Some(Found {
            variants: texts,
            scope: scope.unwrap_or_default(),
            is_test,
            expects_failure: is_test && rust::expects_failure(syntax, &(at..at + 1)),
            lance: Some(Box::new(usage)),
            ..Found::new(text, source, offset)
        })
    }

    /// Whether a use that no table was traced to is taken for one on Lance.
    fn is_ours(&self, file: usize, seen: &Seen) -> bool {
        let rust = &self.code.files[file];
        if !matches!(seen.kind, Kind::Session(_)) {
            return has(&rust.source.text, "lancedb::") || has(&rust.source.text, "lance::");
        }
        let mut tables = self
            .sessions
            .get(&rust.package)
            .into_iter()
            .flatten()
            .filter(|(_, table)| table.is_some());
        let words = || seen.text.as_str().split(|it: char| !it.is_alphanumeric() && it != '_');
        tables.any(|(name, _)| words().any(|word| word.eq_ignore_ascii_case(name)))
    }

    /// Where a statement stands: at its text if a function spells that, and otherwise at its call.
    fn place(
        &self,
        file: usize,
        at: usize,
        text: &Text,
    ) -> (Arc<crate::source::Source>, usize, Option<(&Syntax, usize)>) {
        let spelled = text.origin(0..0).and_then(|(source, span)| {
            let syntax = self.code.files[self.code.index_of(&source.path)?].syntax();
            let token = syntax.token_at(span.start);
            syntax
                .scope(token)
                .filter(|scope| scope.kind == rust::ItemKind::Function)
                .map(|_| (syntax, token))
        });
        let (syntax, token) = spelled.unwrap_or((self.code.files[file].syntax(), at));
        (syntax.source.clone(), syntax.span(token).start, spelled)
    }
}

/// A query is known to be no search only where one statement makes it and runs it.
fn search_at(syntax: &Syntax, at: usize, handle: Option<&Handle>) -> Search {
    let says = |words: &[&str]| {
        syntax
            .statement(at)
            .any(|token| words.iter().any(|word| syntax.text(token).starts_with(word)))
    };
    let is_plain = match handle.map(|handle| handle.stage) {
        Some(Stage::Query) => {
            syntax.statement(at).any(|token| {
                matches!(syntax.text(token), "query" | "scan") && syntax.is(token + 1, b'(')
            }) && says(&["execute", "try_into"])
                && !says(&["nearest", "full_text_search"])
        }
        stage => matches!(stage, Some(Stage::Table | Stage::Update)) && !says(&["sql"]),
    };
    if is_plain { Search::Absent } else { Search::Possible }
}

/// Whether the lookup at `at` only asks if the column is there, or is one of several names for it.
fn has_fallback(syntax: &Syntax, at: usize) -> bool {
    let after = syntax.next(at + 1);
    let is_alternative = |name: usize| matches!(syntax.text(name), "or" | "or_else");
    let is_asked =
        matches!(syntax.text(after + 1), "is_some" | "is_none") || is_alternative(after + 1);
    (syntax.is(after, b'.') && is_asked)
        || syntax.parent(at).and_then(|open| syntax.callee(open)).is_some_and(is_alternative)
}

/// The names that the function around `at` asks a schema for, or removes from one.
fn probed(syntax: &Syntax, at: usize) -> impl Iterator<Item = String> {
    let scope = syntax.scope(at).map_or(0..0, |scope| scope.tokens.clone());
    let is_asked = |name: usize| {
        syntax.statement(name).any(|it| {
            syntax.text(it).starts_with("is_") || matches!(syntax.text(it), "if" | "match")
        }) || syntax.text(name).ends_with("_columns")
    };
    let probes = PROBES
        .into_iter()
        .flat_map(move |probe| syntax.mentions(probe, scope.clone()))
        .filter(move |&name| is_asked(name));
    let strings = probes
        .flat_map(|name| syntax.inside(name + 1))
        .filter(|&at| syntax.kind(at) == Some(rust::Kind::Str));
    strings.map(|at| syntax.contents(at).to_owned())
}
