//! Parses a found text and measures how each of its statements fits each schema.

use std::sync::Arc;

use super::Binder;
use super::verdict::Reason;
use crate::analyze::{self, Analysis, Problem};
use crate::found::{Found, Role};
use crate::model::{Dialect, Schema};
use crate::rules::Rule;
use crate::shape::{self, Shape};
use crate::source::Span;
use crate::sql::{self, Syntax};
use crate::words::Dialects;

/// One statement, not yet bound.
pub(super) struct Candidate<'a> {
    pub found: &'a Arc<Found>,
    pub span: Span,
    /// The variant that stands in for a text which cannot be read with its holes.
    pub variant: Option<usize>,
    /// One for each schema whose dialect can read it.
    pub readings: Vec<Reading>,
    /// Why some dialect could not.
    pub unreadable: Option<String>,
}

/// A statement on one schema.
pub(super) struct Reading {
    pub schema: usize,
    pub analysis: Analysis,
}

impl Reading {
    /// Whether the schema has, or once had, a table that the statement names.
    pub fn is_relevant(&self) -> bool {
        !self.analysis.references.is_empty()
            || self.analysis.problems.iter().any(|problem| problem.cause.is_some())
    }

    /// The names that the schema never had.
    pub fn strangers(&self) -> impl Iterator<Item = &Problem> {
        self.analysis.problems.iter().filter(|problem| is_stranger(problem))
    }

    /// Whether the statement was written for this schema at some time.
    pub fn fits(&self) -> bool {
        self.is_relevant() && self.strangers().next().is_none()
    }

    /// How many columns it names that the schema has.
    pub fn named_columns(&self) -> usize {
        self.analysis
            .references
            .iter()
            .filter(|used| used.object.column.is_some() && !used.implicit)
            .count()
    }

    pub fn missing_tables(&self) -> usize {
        self.analysis.problems.iter().filter(|problem| problem.rule == Rule::UnknownTable).count()
    }

    pub fn is_clean(&self) -> bool {
        self.analysis.problems.is_empty()
    }
}

pub(super) fn is_about_a_name(problem: &Problem) -> bool {
    matches!(problem.rule, Rule::UnknownTable | Rule::UnknownColumn)
}

pub(super) fn is_stranger(problem: &Problem) -> bool {
    is_about_a_name(problem) && problem.cause.is_none() && !problem.tolerated
}

impl Candidate<'_> {
    /// The text that its readings are of.
    pub fn text(&self) -> &str {
        self.variant.map_or(&self.found.text, |index| &self.found.variants[index]).as_str()
    }

    pub fn why_unreadable(&self) -> Option<Reason> {
        let reason = self.unreadable.as_ref()?.replace(sql::HOLE, "{}");
        Some(format!("it could not be parsed: {reason}").into())
    }

    /// Its analysis on some other schema.
    pub fn analyze(&self, schema: &Schema) -> Option<Analysis> {
        let is_meant = |parsed: &sql::Statement<'_>| {
            self.variant.is_some() || parsed.span.end > self.span.start
        };
        let parsed = sql::statements(schema.dialect, self.text()).find(is_meant)?;
        matches!(parsed.syntax, Syntax::Tree(_)).then(|| analyze::analyze(schema, &parsed))
    }
}

impl Binder<'_> {
    pub fn read<'a>(&self, found: &'a Arc<Found>) -> Vec<Candidate<'a>> {
        if self.definitions.is_migration(found) {
            return Vec::new();
        }
        let mut candidates = self.read_text(found, None);
        if let [only] = &mut candidates[..]
            && only.readings.is_empty()
        {
            let variants =
                (0..found.variants.len()).flat_map(|index| self.read_text(found, Some(index)));
            if let Some(readable) =
                variants.into_iter().find(|variant| !variant.readings.is_empty())
            {
                *only = Candidate { span: only.span.clone(), ..readable };
            }
        }
        let is_sql = |candidate: &Candidate<'_>| {
            let text = &found.text.as_str()[candidate.span.clone()];
            let is_known = candidate.readings.iter().any(Reading::is_relevant);
            let is_readable = !candidate.readings.is_empty();
            match found.role {
                Role::Inlined => is_known,
                _ if is_known => true,
                Role::Executed if is_readable => true,
                role => {
                    let is_run = role == Role::Executed && shape::is_shouted(text);
                    shape::of(text) == Some(Shape::Statement)
                        && (is_run || shape::is_plainly_sql(text))
                }
            }
        };
        candidates.retain(is_sql);
        candidates
    }

    fn read_text<'a>(&self, found: &'a Arc<Found>, variant: Option<usize>) -> Vec<Candidate<'a>> {
        let text = variant.map_or(&found.text, |index| &found.variants[index]).as_str();
        let dialects: Dialects = self
            .schemas
            .iter()
            .map(|database| database.schema.dialect)
            .filter(|dialect| *dialect != Dialect::Lance)
            .collect();
        let mut candidates: Vec<Candidate<'a>> = Vec::new();
        for (turn, dialect) in
            dialects.narrow(Dialects::of(Dialect::Postgres).union(dialects)).iter().enumerate()
        {
            for parsed in sql::statements(dialect, text)
                .filter(|parsed| matches!(parsed.syntax, Syntax::Tree(_) | Syntax::Unreadable(_)))
            {
                let mut index =
                    candidates.partition_point(|candidate| candidate.span.end <= parsed.span.start);
                if turn == 0
                    || candidates
                        .get(index)
                        .is_none_or(|candidate| candidate.span.start >= parsed.span.end)
                {
                    index = index.min(candidates.len());
                    candidates.insert(
                        index,
                        Candidate {
                            found,
                            span: parsed.span.clone(),
                            variant,
                            readings: Vec::new(),
                            unreadable: None,
                        },
                    );
                }
                let candidate = &mut candidates[index];
                if let Syntax::Unreadable(reason) = parsed.syntax {
                    candidate.unreadable.get_or_insert(reason);
                    continue;
                }
                for (schema, database) in self
                    .schemas
                    .iter()
                    .enumerate()
                    .filter(|(_, database)| database.schema.dialect == dialect)
                {
                    if candidate.readings.iter().all(|reading| reading.schema != schema) {
                        candidate.readings.push(Reading {
                            schema,
                            analysis: analyze::analyze(&database.schema, &parsed),
                        });
                    }
                }
            }
        }
        candidates
    }
}
