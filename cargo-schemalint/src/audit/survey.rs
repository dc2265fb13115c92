//! A repository, loaded for an audit: its project, its scripts and its decision records.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use schemalint_core::config::{self, Config};
use schemalint_core::files::{self, Files};
use schemalint_core::finding::InputError;
use schemalint_core::found::{Found, Role};
use schemalint_core::model::Dialect;
use schemalint_core::project::{Project, Statement};
use schemalint_core::rules::Rule;
use schemalint_core::text::Text;
use schemalint_core::words::{self, Dialects};
use schemalint_core::workspace::Workspace;
use schemalint_core::{directive, migrations, resolve};

use super::candidates::{self, Candidate, Parsed, Signs, Words};
use super::records::{self, Records};
use super::{Change, Malformed, Remark};
use crate::scripts::Language;

/// Scripts this small in all are each parsed, so that every malformed one is named.
const SMALL_BYTES: usize = 256 << 10;

/// A name that more scripts than this have is an everyday word, and counts only beside its table.
const EVERYDAY: usize = 100;

/// A shorter name, such as `id`, says nothing in a script that has no SQL.
const DISTINCTIVE: usize = 8;

pub struct Survey<'a> {
    pub files: &'a dyn Files,
    pub project: Project,
    pub(super) records: Records,
    scripts: Vec<Candidate>,
    /// How many of the project's strings are its own, before those of scripts.
    own: usize,
}

impl<'a> Survey<'a> {
    pub fn load(files: &'a dyn Files, root: &Path) -> Result<Self, InputError> {
        let config = Config::load(files)?;
        let paths = files
            .paths()
            .par_iter()
            .filter(|path| Language::may_be_at(path) && !config.exclude.matches(path));
        let scripts: Vec<Candidate> =
            paths.filter_map(|path| Candidate::read(files, path)).collect();
        let defining = scripts
            .par_iter()
            .filter(|script| script.signs.has_ddl && !words::says_test(&script.source.path));
        let ddl: Vec<Arc<Found>> = defining
            .filter_map(Candidate::parse)
            .flat_map_iter(|parsed| parsed.sql.clone())
            .collect();
        let mut project = Project::load_with_scripts(
            files,
            workspace(files),
            &resolve::Cargo::new(root),
            Some(&ddl),
        )?;
        add_loose_sql(&mut project, files);
        Ok(Self {
            records: records::read(files, &config)?,
            own: project.found.len(),
            files,
            project,
            scripts,
        })
    }

    /// The statements of Rust and .sql files, and those of each script that may use what `changes`
    /// removed.
    pub fn statements_for(&mut self, changes: &[Change]) -> Vec<Statement> {
        let concerned = self.concerned(changes);
        self.bind(&concerned)
    }

    /// The statements of every language.
    pub fn statements(&mut self) -> Vec<Statement> {
        let all: Vec<usize> = (0..self.scripts.len())
            .filter(|&index| self.scripts[index].signs.has_statement)
            .collect();
        self.bind(&all)
    }

    fn bind(&mut self, scripts: &[usize]) -> Vec<Statement> {
        let parsed: Vec<&Parsed> =
            scripts.par_iter().filter_map(|&index| self.scripts[index].parse()).collect();
        self.project.found.truncate(self.own);
        for Parsed { script, sql } in parsed {
            if directive::may_hold(&script.source.text) {
                script.add_directives(&mut self.project.directives);
                sql.iter().for_each(|found| {
                    self.project.directives.add_sql(Dialect::Postgres, &found.text)
                });
            }
            self.project.found.extend(sql.iter().cloned());
        }
        self.project.statements()
    }

    /// The scripts in which SQL or a comment may name what `changes` removed.
    pub(super) fn parsed_for(&self, changes: &[Change]) -> Vec<&Parsed> {
        self.concerned(changes)
            .into_iter()
            .filter_map(|index| self.scripts[index].parse())
            .collect()
    }

    fn concerned(&self, changes: &[Change]) -> Vec<usize> {
        let names: Vec<(String, Option<String>)> = changes.iter().map(Change::words).collect();
        let tables =
            self.project.databases.iter().flat_map(|database| database.schema.tables.values());
        let views: Vec<String> = tables
            .filter(|table| table.view_body().is_some())
            .map(|view| Change::word(&view.name))
            .collect();
        let all = names.iter().flat_map(|(table, column)| [Some(table), column.as_ref()]).flatten();
        let words = Words::new(all.chain(&views).map(String::as_str));
        let is_concerned = |script: &Candidate| {
            let (text, signs) = (&script.source.text, script.signs);
            let has = words.among(text);
            let has_view = !has.is_empty() && views.iter().any(|view| has.contains(&**view));
            let mut near = names.iter().filter(|(table, _)| has_view || has.contains(&**table));
            !has.is_empty()
                && near.any(|(table, column)| match column {
                    Some(column) if has.contains(&**column) => {
                        signs.has_statement || text.contains(&format!("{table}.{column}"))
                    }
                    Some(_) => signs.has_insert && has.contains(&**table),
                    None => signs.has_statement && has.contains(&**table),
                })
        };
        (0..self.scripts.len())
            .into_par_iter()
            .filter(|&index| is_concerned(&self.scripts[index]))
            .collect()
    }

    /// The files that cannot be read or parsed, each with a name of `changes` that it mentions.
    pub(super) fn malformed(&self, changes: &[Change]) -> Vec<Malformed> {
        let names: Vec<(String, Option<String>)> = changes.iter().map(Change::words).collect();
        let words = Words::new(
            names.iter().flat_map(|(table, column)| [Some(&**table), column.as_deref()]).flatten(),
        );
        let found: Vec<HashSet<&str>> =
            self.scripts.par_iter().map(|script| words.among(&script.source.text)).collect();
        let mut counts: HashMap<&str, usize> = HashMap::new();
        found.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
        let mention = |has: &HashSet<&str>, signs: Signs| {
            let is_mentioned = |(table, column): &(String, Option<String>)| {
                let name = &**column.as_ref().unwrap_or(table);
                let is_rare = counts.get(name).is_none_or(|&count| count <= EVERYDAY);
                let is_telling = signs.has_statement || name.len() >= DISTINCTIVE;
                has.contains(name)
                    && if is_rare {
                        is_telling
                    } else {
                        signs.has_statement && has.contains(&**table)
                    }
            };
            names.iter().position(is_mentioned).map(|index| changes[index].object())
        };
        let is_small = self.scripts.iter().map(|script| script.source.text.len()).sum::<usize>()
            <= SMALL_BYTES;
        let scripts = self.scripts.par_iter().zip(&found).filter_map(|(script, has)| {
            let mentions = (!has.is_empty()).then(|| mention(has, script.signs)).flatten();
            if is_small || mentions.is_some() {
                script.parse();
            }
            let remark = script.fault()?;
            Some(Malformed { remark, mentions: mentions.or_else(|| own_drop(&script.source.text)) })
        });
        let unreadable =
            self.project.findings.iter().filter(|finding| finding.rule == Rule::UnreadableFile);
        let others = unreadable.map(|finding| {
            (Remark { location: finding.location.clone(), message: finding.message.clone() }, None)
        });
        let others =
            others.chain(self.records.malformed.iter().cloned()).map(|(remark, announced)| {
                let text = candidates::searchable(
                    &self.files.bytes(&remark.location.file).unwrap_or_default(),
                );
                let mentions =
                    mention(&words.among(&text), Signs { has_statement: true, ..Signs::default() });
                Malformed { remark, mentions: mentions.or(announced).or_else(|| own_drop(&text)) }
            });
        let mut all: Vec<Malformed> =
            scripts.collect::<Vec<_>>().into_iter().chain(others).collect();
        all.sort_by(|a, b| a.remark.cmp(&b.remark));
        all
    }

    /// Whether the file at `path` is part of what makes a schema, or tells of a change to one.
    pub fn defines(&self, path: &str) -> bool {
        let is_source = self.project.databases.iter().any(|database| {
            let mut steps = database.steps.iter().flat_map(|step| step.text.sources());
            database.sources.iter().any(|source| files::is_within(path, source))
                || database.read.iter().any(|read| Path::new(path).starts_with(read))
                || steps.any(|source| *source.path == *path)
        });
        let mut told =
            self.project.told.iter().filter_map(|removal| removal.cause.location.as_ref());
        let is_broken_ddl = |script: &Candidate| {
            *script.source.path == *path && script.signs.has_ddl && script.fault().is_some()
        };
        is_source
            || path == config::FILE
            || told.any(|place| *place.file == *path)
            || self.scripts.iter().any(is_broken_ddl)
    }

    /// The dialect for tables that no schema describes.
    pub(super) fn likely_dialect(&self) -> Dialect {
        let drivers = Words::new([
            "sqlite",
            "sqlite3",
            "aiosqlite",
            "psql",
            "psycopg",
            "psycopg2",
            "asyncpg",
            "pg",
            "pgx",
            "pq",
            "postgres",
            "mysql",
            "mysql2",
            "pymysql",
        ]);
        let mut votes = [0_usize; 3];
        for script in self.scripts.iter().filter(|script| script.signs.has_statement) {
            for driver in drivers.among(&script.source.text) {
                let named =
                    Dialects::named_in(driver.trim_start_matches("py").trim_end_matches('2'));
                votes[named.single().unwrap_or(Dialect::Postgres) as usize] += 1;
            }
        }
        let by_scripts = Dialect::SQL
            .into_iter()
            .filter(|&dialect| votes[dialect as usize] > 0)
            .max_by_key(|&dialect| votes[dialect as usize]);
        let mut known = self.project.databases.iter().map(|database| database.schema.dialect);
        let by_project = known.find(|&dialect| dialect != Dialect::Lance).or(self
            .project
            .workspace
            .drivers(None)
            .single());
        by_project.or(by_scripts).unwrap_or(Dialect::Sqlite)
    }
}

/// The workspace with the crates that stand apart from it: a tool is a victim like any member.
fn workspace(files: &dyn Files) -> Workspace {
    let own = Workspace::from_tree(files);
    let mut folders: BTreeSet<String> =
        own.packages.iter().map(|package| package.folder.clone()).collect();
    let manifests = files
        .paths()
        .iter()
        .filter(|path| files::file_name(path) == "Cargo.toml" && Language::is_own(path));
    let is_apart = |folder: &&str| {
        !folder.is_empty()
            && !folders.contains(*folder)
            && !words::says_decoy(folder)
            && !words::has_any(folder, &["benchmark*"])
    };
    let apart: BTreeSet<String> =
        manifests.map(|path| files::parent(path)).filter(is_apart).map(str::to_owned).collect();
    if apart.is_empty() {
        return own;
    }
    folders.extend(apart);
    Workspace::with_members(files, &folders)
}

/// Makes uses of the .sql files that `check` leaves alone because nothing loads them: reports, seeds
/// and the like are the callers that an audit is for.
fn add_loose_sql(project: &mut Project, files: &dyn Files) {
    let is_live = |path: &str| {
        let is_kept =
            words::says_decoy(path) && !words::says_test(path) && !words::has_any(path, &["seed*"]);
        let is_step = words::says_version(path)
            && words::has_any(path, &["schema*", "delta*", "versions", "patch*"]);
        !words::says_upgrade(path)
            && !is_step
            && !words::says_undo(files::file_name(path))
            && !is_kept
            && Language::is_own(path)
    };
    for found in project
        .found
        .iter_mut()
        .filter(|found| found.role == Role::Script && is_live(&found.source.path))
    {
        Arc::make_mut(found).role = Role::Executed;
    }
    let steps =
        project.databases.iter().flat_map(|database| &database.steps).map(|step| &*step.text);
    let texts = project.found.iter().map(|found| &found.text).chain(steps);
    let known: HashSet<&str> = texts.flat_map(Text::sources).map(|source| &*source.path).collect();
    let is_loose = |path: &&String| {
        migrations::is_forward(files, path)
            && !known.contains(path.as_str())
            && is_live(path)
            && !project.config.exclude.matches(path)
    };
    let loose = files.paths().par_iter().filter(is_loose).filter_map(|path| {
        let source = Arc::new(files.read(path).ok()?);
        let mut found = Found::new(Text::verbatim(&source, 0..source.text.len()), source, 0);
        found.is_test = words::says_test(path);
        Some(Arc::new(found))
    });
    for found in loose.collect::<Vec<_>>() {
        project.directives.add_sql(Dialect::Postgres, &found.text);
        project.found.push(found);
    }
}

/// The column that some text drops itself.
fn own_drop(text: &str) -> Option<String> {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let drop = words
        .windows(3)
        .find(|it| it[0].eq_ignore_ascii_case("drop") && it[1].eq_ignore_ascii_case("column"))?;
    Some(drop[2].to_owned())
}
