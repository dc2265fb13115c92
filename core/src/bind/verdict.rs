//! Applies the rules of evidence to one statement.

use std::borrow::Cow;

use super::reading::{self, Candidate, Reading};
use super::statement::{Basis, Check, Statement, Status};
use super::{File, choice};
use crate::analyze::{self, Analysis, Problem};
use crate::directive::Kind;
use crate::found::Role;
use crate::rules::Rule;
use crate::sql::{self, HOLE, Syntax};

type Reason = Cow<'static, str>;

/// The decision on a candidate.
#[derive(Default)]
pub(super) struct Verdict {
    binding: Option<Reason>,
    /// Why it is skipped, or with checks why it is partial.
    reason: Option<Reason>,
    /// Each database, with the analysis where that is not the candidate's own reading.
    checks: Vec<(usize, Option<Check>)>,
}

impl Verdict {
    fn skipped(reason: impl Into<Reason>) -> Self {
        Self { reason: Some(reason.into()), ..Self::default() }
    }

    pub fn settle(self, mut candidate: Candidate<'_>) -> Statement {
        let mut own = |database: usize| {
            let index = candidate.readings.iter().position(|reading| reading.schema == database)?;
            Some(Check {
                database,
                variant: candidate.variant,
                basis: Basis::Current,
                analysis: candidate.readings.swap_remove(index).analysis,
            })
        };
        let mut checks: Vec<Check> = self
            .checks
            .into_iter()
            .filter_map(|(database, check)| check.or_else(|| own(database)))
            .collect();
        checks.shrink_to_fit();
        let has_holes = !candidate.found.text.as_str().is_ascii()
            && candidate.found.text.as_str()[candidate.span.clone()].contains(HOLE);
        let gap = || checks.iter().find_map(|check| check.analysis.gap.clone()).map(Cow::Owned);
        let reason = self
            .reason
            .or_else(|| has_holes.then_some(Cow::Borrowed("part of it is only known at run time")))
            .or_else(gap);
        let status = match (checks.is_empty(), &reason) {
            (true, _) => Status::Skipped,
            (false, Some(_)) => Status::Partial,
            (false, None) => Status::Checked,
        };
        Statement {
            found: candidate.found.clone(),
            span: candidate.span,
            status,
            reason,
            binding: self.binding,
            checks,
            uses: Default::default(),
        }
    }
}

/// What the user said of a statement.
#[derive(Default)]
struct Told<'a> {
    /// The databases that it may run on.
    databases: Option<(Vec<usize>, &'static str)>,
    version: Option<&'a str>,
}

impl File<'_> {
    /// `None` for text that is better left to the statement that it is part of.
    pub fn decide(&self, candidate: &Candidate<'_>) -> Option<Verdict> {
        let project = self.binder.project;
        if candidate
            .found
            .site
            .as_ref()
            .is_some_and(|site| !project.code.files[site.file].is_compiled)
        {
            return Some(Verdict::skipped("no `mod` declares its file, so it is not compiled"));
        }
        if candidate.readings.is_empty() {
            return Some(match &candidate.unreadable {
                Some(reason) => Verdict::skipped(format!(
                    "it could not be parsed: {}",
                    reason.replace(HOLE, "{}")
                )),
                None => Verdict::skipped("the workspace has no SQL schema"),
            });
        }
        let told = self.told(candidate);
        let mut verdict = match self.choose(candidate, &told) {
            Ok((readings, binding)) => self.judge(candidate, &readings, binding, &told),
            Err(reason) => Verdict::skipped(reason),
        };
        if candidate.found.role == Role::Inlined
            && (verdict.checks.is_empty() || verdict.reason.is_some())
        {
            return None;
        }
        if told.version.is_none()
            && verdict
                .checks
                .iter()
                .all(|(_, check)| check.as_ref().is_none_or(|check| check.basis == Basis::Current))
        {
            let variants: Vec<_> = verdict
                .checks
                .iter()
                .flat_map(|&(database, _)| self.variants(candidate, database))
                .collect();
            verdict.checks.extend(variants.into_iter().map(|check| (check.database, Some(check))));
        }
        Some(verdict)
    }

    fn told(&self, candidate: &Candidate<'_>) -> Told<'_> {
        let project = self.binder.project;
        let mut told = Told::default();
        if !project.directives.is_empty() {
            let places = [
                candidate.found.text.locate(candidate.span.start),
                candidate.found.source.locate(candidate.found.offset),
            ];
            for directive in places.iter().flat_map(|place| project.directives.covering(place)) {
                match &directive.kind {
                    Kind::Database(name) if told.databases.is_none() => {
                        told.databases = project
                            .database_index(name)
                            .map(|index| (vec![index], "`@database` names it"))
                    }
                    Kind::SchemaAt(version) => _ = told.version.get_or_insert(version),
                    _ => {}
                }
            }
        }
        if let Some(name) = candidate.found.in_macro.as_ref().and_then(|own| own.database.as_ref())
        {
            let named =
                project.database_index(name).map(|index| (vec![index], "its macro names it"));
            told.databases = told.databases.or(named);
        }
        if told.databases.is_none() && !project.config.code.is_empty() {
            let matching =
                project.config.code.iter().filter(|(_, patterns)| patterns.matches(self.path));
            let indexes: Vec<usize> =
                matching.filter_map(|(name, _)| project.database_index(name)).collect();
            told.databases =
                (!indexes.is_empty()).then_some((indexes, "the config's `code` covers its file"));
        }
        told
    }

    /// The readings of the databases that the statement runs on, and why.
    fn choose<'r>(
        &self,
        candidate: &'r Candidate<'_>,
        told: &Told<'_>,
    ) -> Result<(Vec<&'r Reading>, &'static str), Reason> {
        let (project, schemas) = (self.binder.project, &self.binder.schemas);
        let is_open = |reading: &&Reading| match &told.databases {
            Some((indexes, _)) => indexes.contains(&reading.schema),
            None => !project.config.code.contains_key(&schemas[reading.schema].name),
        };
        let mut open: Vec<&Reading> = candidate.readings.iter().filter(is_open).collect();
        match (&open[..], &told.databases) {
            ([], Some(_)) => return Err("it could not be parsed in its database's dialect".into()),
            ([], None) => return Err("no database's `code` covers its file".into()),
            ([_], Some((_, why))) => return Ok((open, why)),
            ([only], None) if only.is_clean() && schemas.len() == 1 => {
                return Ok((open, "it is the only database"));
            }
            _ => {}
        }
        let guard = self.dialects(candidate);
        let dialect_of = |reading: &Reading| schemas[reading.schema].schema.dialect;
        if open.iter().any(|reading| guard.dialects.allows(dialect_of(reading))) {
            let is_settled = guard.dialects.single().is_some() && !guard.is_doubtful;
            let is_lost = !is_settled
                && !open.iter().any(|reading| {
                    guard.dialects.allows(dialect_of(reading)) && reading.is_relevant()
                });
            open.retain(|reading| {
                guard.dialects.allows(dialect_of(reading)) || (is_lost && reading.fits())
            });
        } else if open.iter().any(|reading| {
            reading.fits() && project.workspace.drivers(self.package).allows(dialect_of(reading))
        }) && !schemas
            .iter()
            .any(|database| guard.dialects.contains(database.schema.dialect))
        {
            open.retain(|reading| reading.fits());
        } else {
            return Err(match &candidate.unreadable {
                Some(reason)
                    if schemas
                        .iter()
                        .any(|database| guard.dialects.contains(database.schema.dialect)) =>
                {
                    format!("it could not be parsed: {}", reason.replace(HOLE, "{}")).into()
                }
                _ => "the code around it is for an engine that no known database uses".into(),
            });
        }
        if open.iter().any(|reading| reading.is_relevant()) {
            open.retain(|reading| reading.is_relevant());
        } else {
            open.retain(|reading| reading.schema < project.databases.len());
        }
        let (best, why) =
            self.best(candidate, open.iter().copied()).ok_or("it names no table of the project")?;
        if best.schema >= project.databases.len() {
            return Err(format!(
                "it fits the schema in {}, which is not the project's own",
                schemas[best.schema].sources.join(", ")
            )
            .into());
        }
        let is_twin = |other: &&Reading| {
            other.schema < project.databases.len()
                && choice::are_twins(&schemas[best.schema].schema, &schemas[other.schema].schema)
        };
        let twins = crate::model::Dialect::SQL.into_iter().filter_map(|dialect| {
            self.best(
                candidate,
                open.iter().copied().filter(is_twin).filter(|other| dialect_of(other) == dialect),
            )
        });
        let mut chosen: Vec<&Reading> = std::iter::once(best)
            .chain(twins.map(|(twin, _)| twin).filter(|twin| {
                self.tie(twin.schema) >= self.tie(best.schema).min(choice::Tie::Dependency)
            }))
            .collect();
        // A catalog belongs to one engine, and a branch that was not understood may choose one.
        if (guard.is_doubtful || chosen.iter().any(|reading| reading.analysis.uses_catalog))
            && chosen.iter().any(|reading| reading.is_clean())
        {
            chosen.retain(|reading| {
                reading.analysis.problems.iter().all(|problem| problem.cause.is_some())
            });
        }
        chosen.sort_by_key(|reading| reading.schema);
        let why = match chosen.len() {
            2.. => "it is shared by the engines that keep this schema",
            _ if schemas.len() == 1 => "it is the only database",
            _ if open.len() == 1
                && candidate.readings.iter().filter(|reading| reading.is_relevant()).count()
                    > 1 =>
            {
                "the code around it is for this engine"
            }
            _ => why,
        };
        Ok((chosen, why))
    }

    fn judge(
        &self,
        candidate: &Candidate<'_>,
        readings: &[&Reading],
        binding: &'static str,
        told: &Told<'_>,
    ) -> Verdict {
        let mut verdict = Verdict { binding: Some(binding.into()), ..Verdict::default() };
        for reading in readings {
            let database = self.binder.schemas[reading.schema];
            let check = |basis, analysis| {
                Some(Check {
                    database: reading.schema,
                    variant: candidate.variant,
                    basis,
                    analysis,
                })
            };
            if let Some(analysis) =
                told.version.and_then(|version| candidate.analyze(&database.schema_at(version)?))
            {
                verdict.binding = Some(format!("{binding}; `@schema_at` names its version").into());
                verdict.checks.push((reading.schema, check(Basis::Other, analysis)));
                continue;
            }
            if reading.is_clean()
                && (reading.named_columns() > 0
                    || !reading.is_relevant()
                    || told.databases.is_some()
                    || self.foreign_reason(candidate, reading).is_none())
            {
                verdict.checks.push((reading.schema, None));
                continue;
            }
            let local = self.with_local_ddl(candidate, reading);
            let (basis, reading) =
                local.as_ref().map_or((Basis::Current, *reading), |local| (Basis::Other, local));
            if local.is_some() {
                verdict.binding = Some(format!("{binding}, extended by DDL near it").into());
            }
            if !(local.is_some() && reading.is_clean())
                && let Some(reason) = self.excuse(candidate, reading, told)
            {
                return Verdict::skipped(reason);
            }
            let mut analysis = reading.analysis.clone();
            analysis.problems.retain(|problem| {
                let doubt = self.doubt(candidate, problem, told);
                verdict.reason = doubt.map(Cow::Borrowed).or(verdict.reason.take());
                doubt.is_none()
            });
            verdict.checks.push((reading.schema, check(basis, analysis)));
        }
        verdict
    }

    /// Why a statement that does not fit is not broken.
    fn excuse(
        &self,
        candidate: &Candidate<'_>,
        reading: &Reading,
        told: &Told<'_>,
    ) -> Option<&'static str> {
        if candidate.found.expects_failure
            && reading.analysis.problems.iter().any(|problem| problem.cause.is_none())
        {
            Some("its test expects it to fail")
        } else if !reading.is_clean() && candidate.found.role == Role::Script {
            Some("nothing loads its file, and it does not fit the current schema")
        } else if !reading.is_clean() && self.is_for_older_schema(candidate, reading) {
            Some("it runs on an older schema, as upgrade code does; `@schema_at` says which")
        } else {
            told.databases.is_none().then(|| self.foreign_reason(candidate, reading)).flatten()
        }
    }

    /// Why one problem is not certain.
    fn doubt(
        &self,
        candidate: &Candidate<'_>,
        problem: &Problem,
        told: &Told<'_>,
    ) -> Option<&'static str> {
        const PART: &str = "it may be part of a larger statement";
        if problem.cause.is_some() && reading::is_about_a_name(problem) {
            return None;
        }
        let text = candidate.text();
        let is_qualifier =
            problem.rule == Rule::UnknownTable && text[problem.span.end..].starts_with('.');
        let is_elsewhere = || {
            let name = problem
                .object
                .as_ref()
                .filter(|_| problem.rule == Rule::UnknownTable && !is_qualifier);
            name.is_some_and(|object| {
                self.binder.schemas.iter().enumerate().any(|(index, database)| {
                    database.schema.table(&object.table).is_some()
                        && self.tie(index) > choice::Tie::None
                        && candidate.readings.iter().any(|reading| reading.schema == index)
                })
            })
        };
        match candidate.found.role {
            Role::Fragment | Role::Inlined => Some(PART),
            _ if candidate.variant.is_some() && !is_certain_in_variant(problem) => Some(PART),
            Role::Held if is_qualifier => Some(PART),
            _ if problem.rule == Rule::UnknownColumn
                && problem.object.is_none()
                && tables_in(text).is_empty() =>
            {
                Some(PART)
            }
            _ if self.is_in_unknown_namespace(candidate, problem) => {
                Some("the migrations do not say which PostgreSQL schema they run in")
            }
            _ if told.databases.is_none() && is_elsewhere() => {
                Some("it also names a table of another database")
            }
            _ => None,
        }
    }

    /// The statement with its conditions decided. They may not be decided as the program would, so
    /// only a name that its table certainly lacks counts.
    fn variants(&self, candidate: &Candidate<'_>, database: usize) -> Vec<Check> {
        let schema = &self.binder.schemas[database].schema;
        let is_first = !candidate.found.variants.is_empty()
            && !candidate.found.text.as_str()[..candidate.span.start].contains(';');
        let is_plain = |text: &str| tables_in(text) == tables_in(candidate.found.text.as_str());
        let others = candidate
            .found
            .variants
            .iter()
            .enumerate()
            .filter(|(index, _)| Some(*index) != candidate.variant && is_first);
        let checks = others.filter_map(|(index, text)| {
            let parsed = sql::statements(schema.dialect, text.as_str())
                .next()
                .filter(|parsed| matches!(parsed.syntax, Syntax::Tree(_)))?;
            let mut analysis = Analysis { gap: None, ..analyze::analyze(schema, &parsed) };
            analysis.problems.retain(|problem| {
                reading::is_about_a_name(problem)
                    && (problem.cause.is_some()
                        || (is_certain_in_variant(problem) && is_plain(text.as_str())))
            });
            let reading = Reading { schema: database, analysis };
            let is_excused = !reading.is_clean()
                && (self.excuse(candidate, &reading, &Told::default()).is_some());
            (!is_excused).then_some(Check {
                database,
                variant: Some(index),
                basis: Basis::Current,
                analysis: reading.analysis,
            })
        });
        checks.collect()
    }
}

fn is_certain_in_variant(problem: &Problem) -> bool {
    problem.rule == Rule::UnknownColumn && problem.object.is_some()
}

/// The word after each word that brings in a table.
fn tables_in(text: &str) -> Vec<&str> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let brings_table = |word: &str| {
        ["from", "join", "into", "update"]
            .iter()
            .any(|other| word.trim_start_matches('(').eq_ignore_ascii_case(other))
    };
    words.windows(2).filter(|pair| brings_table(pair[0])).map(|pair| pair[1]).collect()
}
