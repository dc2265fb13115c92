//! Holds a macro's SQL against its database, and turns what is broken into compile errors.

use std::sync::Arc;

use proc_macro2::Span;
use schemalint_core::analyze::{self, Analysis, Problem};
use schemalint_core::build::{self, message};
use schemalint_core::directive::{Directives, Kind};
use schemalint_core::files::{Disk, Files};
use schemalint_core::finding::{Finding, Severity};
use schemalint_core::model::{Dialect, Table};
use schemalint_core::render::quote;
use schemalint_core::rules::Rule;
use schemalint_core::source::Source;
use schemalint_core::sql::{self, Syntax};
use schemalint_core::text::Text;
use syn::parse::ParseStream;
use syn::{LitStr, Token};

use crate::catalog::{Catalog, Database, narrow};
use crate::expansion::Expansion;

/// SQL or a filter, and the literals that spell or name it.
pub struct Sql {
    source: Arc<Source>,
    /// The byte at which each literal's part starts.
    parts: Vec<(usize, Span)>,
    /// Whether it is a file of its own. rustc shows the place of any other.
    is_file: bool,
}

/// One or more string literals, with or without commas, up to a `;` or the end.
pub fn literals(input: ParseStream<'_>) -> syn::Result<Vec<LitStr>> {
    let mut literals = Vec::new();
    while literals.is_empty() || !(input.is_empty() || input.peek(Token![;])) {
        literals.push(input.parse().map_err(|error| {
            syn::Error::new(
                error.span(),
                "expected a string literal: a macro cannot see the value of anything else\n  \
                 = help: leave SQL that is built from other parts out of the macro; \
                 `cargo schemalint` and the build plugin still check it",
            )
        })?);
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(literals)
}

impl Sql {
    pub fn inline(path: String, text: String, span: Span) -> Self {
        Self { source: Arc::new(Source::new(path, text)), parts: vec![(0, span)], is_file: false }
    }

    /// The concatenation of `literals`, or the .sql file that the only one names.
    pub fn read(
        expansion: &mut Expansion<'_>,
        catalog: &Catalog,
        literals: &[LitStr],
    ) -> Option<Self> {
        let (mut text, mut parts) = (String::new(), Vec::new());
        for literal in literals {
            parts.push((text.len(), literal.span()));
            text += &literal.value();
        }
        let (site, is_file) = (expansion.site, parts.len() == 1 && build::is_sql_path(&text));
        let mut file = site.file.clone();
        if is_file {
            let read = Disk::new(&site.package, Vec::new()).read(&text).map_err(|error| {
                let help = "its path starts at the crate's folder";
                let message = format!("cannot read `{text}`: {error}\n  = help: {help}");
                syn::Error::new(parts[0].1, message)
            });
            let path = site.package.join(&text);
            // rustc gives a literal the same line breaks on every system, and a file gets them too.
            text = expansion.accept(read)?.text.replace("\r\n", "\n");
            expansion.track(path.clone());
            file = Some(path);
        }
        let source = Arc::new(Source::new(catalog.path_of(file.as_deref()), text));
        Some(Self { source, parts, is_file })
    }

    pub fn as_str(&self) -> &str {
        &self.source.text
    }

    /// The literal that holds a byte.
    pub fn span_at(&self, offset: usize) -> Span {
        let part = self.parts.iter().rfind(|(start, _)| *start <= offset);
        part.map_or_else(Span::call_site, |(_, span)| *span)
    }

    pub fn findings<'a>(&self, problems: impl Iterator<Item = &'a Problem>) -> Vec<Finding> {
        problems.map(|problem| problem.finding(&self.text())).collect()
    }

    pub fn directives(&self, dialect: Dialect) -> Directives {
        let mut directives = Directives::default();
        directives.add_sql(dialect, &self.text());
        directives
    }

    fn text(&self) -> Text {
        Text::verbatim(&self.source, 0..self.source.text.len())
    }
}

/// SQL on one database.
pub struct Checked<'a> {
    pub database: Database<'a>,
    /// One for each statement.
    pub analyses: Vec<Analysis>,
    /// The byte at which each statement that was not checked whole starts, and why.
    gaps: Vec<(usize, String)>,
}

impl<'a> Checked<'a> {
    fn new(database: Database<'a>, text: &str) -> Self {
        let mut checked = Self { database, analyses: Vec::new(), gaps: Vec::new() };
        for statement in sql::statements(database.schema.dialect, text) {
            let mut analysis = analyze::analyze(database.schema, &statement);
            let gap = match statement.syntax {
                Syntax::Unreadable(reason) => Some(format!("it could not be parsed: {reason}")),
                Syntax::Ddl(_) => Some("it changes the schema".to_owned()),
                Syntax::Tree(_) | Syntax::Inert => analysis.gap.take(),
            };
            checked.gaps.extend(gap.map(|reason| (statement.span.start, reason)));
            checked.analyses.push(analysis);
        }
        checked
    }

    fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.analyses.iter().flat_map(|analysis| &analysis.problems)
    }

    /// Whether the database has, or once had, a table that the SQL names.
    fn is_relevant(&self) -> bool {
        self.analyses.iter().any(|analysis| !analysis.references.is_empty())
            || self.problems().any(|problem| problem.cause.is_some())
    }
}

pub struct Checker<'a, 'b, 'c> {
    catalog: &'a Catalog,
    pub expansion: &'b mut Expansion<'c>,
    /// The calling file, as the config spells it.
    pub path: String,
}

impl<'a, 'b, 'c> Checker<'a, 'b, 'c> {
    pub fn new(catalog: &'a Catalog, expansion: &'b mut Expansion<'c>) -> Self {
        Self { catalog, path: catalog.path_of(expansion.site.file.as_deref()), expansion }
    }

    /// Checks SQL on the database that is named, or else the one that it was written for.
    pub fn statements(&mut self, sql: &Sql, database: Option<&LitStr>) -> Option<Checked<'a>> {
        let open = self.open(database)?;
        self.statements_among(sql, open)
    }

    pub fn statements_among(
        &mut self,
        sql: &Sql,
        mut open: Vec<Database<'a>>,
    ) -> Option<Checked<'a>> {
        narrow(&mut open, |database| database.schema.dialect != Dialect::Lance);
        let dialect = open.first().map_or(Dialect::Postgres, |first| first.schema.dialect);
        let directives = sql.directives(dialect);
        let mut version = None;
        for directive in directives.iter() {
            match &directive.kind {
                Kind::Database(name) => {
                    open = vec![self.expansion.accept(self.catalog.named(name, sql.span_at(0)))?];
                }
                Kind::SchemaAt(name) => version = Some(name),
                Kind::Allow(_) | Kind::Invalid(_) => {}
            }
        }
        let mut checked = self.choose(sql, open)?;
        if checked.analyses.is_empty() {
            self.expansion.error(sql.span_at(0), "there is no statement in this SQL");
        }
        if let Some(version) = version {
            checked.analyses.fill(Analysis::default());
            checked.gaps = vec![(0, format!("a macro does not have the schema at `{version}`"))];
        }
        let mut findings = sql.findings(checked.problems());
        let gaps = checked.gaps.iter();
        findings.extend(gaps.map(|(at, reason)| build::unchecked(reason, sql.source.locate(*at))));
        self.report(sql, checked.database, findings, &directives);
        Some(checked)
    }

    /// The table with this stored name. `prefer` picks among several databases that have one.
    pub fn table(
        &mut self,
        (name, span): (&str, Span),
        database: Option<&LitStr>,
        prefer: impl Fn(&Database<'a>) -> bool,
    ) -> Option<(Database<'a>, &'a Table)> {
        let mut open = self.open(database)?;
        let exists = narrow(&mut open, |database| database.schema.table(name).is_some());
        narrow(&mut open, prefer);
        if !exists {
            narrow(&mut open, |database| database.schema.removal(name, None).is_some());
            open.truncate(1);
        }
        let database = self.expansion.accept(self.catalog.one_of(open, span, "db ="))?;
        let table = database.schema.table(name);
        if table.is_none() {
            self.report_missing(database, name, None, span);
        }
        Some((database, table?))
    }

    /// Reports a table or column that is not there, in the words that a query for it would get.
    pub fn report_missing(
        &mut self,
        database: Database<'a>,
        table: &str,
        column: Option<&str>,
        span: Span,
    ) {
        let dialect = database.schema.dialect;
        let table = quote::qualified(dialect, table);
        let column = column.map(|name| format!("{table}.{}", quote::name(dialect, name)));
        let text = format!("SELECT {} FROM {table}", column.as_deref().unwrap_or("1"));
        let checked = Checked::new(database, &text);
        let findings = Sql::inline(self.path.clone(), text, span).findings(checked.problems());
        for finding in self.errors_among(database, findings, &Directives::default()) {
            self.expansion.error(span, message::of_name(&finding));
        }
    }

    /// Raises the findings that the config and the directives leave as errors.
    pub fn report(
        &mut self,
        sql: &Sql,
        database: Database<'_>,
        mut findings: Vec<Finding>,
        directives: &Directives,
    ) {
        findings.extend(directives.findings().filter(|found| found.rule != Rule::UnusedAllow));
        findings.sort_by(|a, b| a.location.cmp(&b.location));
        for finding in self.errors_among(database, findings, directives) {
            let offset = sql.source.offset(finding.location.line, finding.location.column);
            let message = if sql.is_file {
                message::of_file(&finding, Some(&sql.source))
            } else {
                message::of_literal(&finding, &sql.source)
            };
            self.expansion.error(sql.span_at(offset.unwrap_or(0)), message);
        }
    }

    fn errors_among(
        &self,
        database: Database<'_>,
        findings: Vec<Finding>,
        directives: &Directives,
    ) -> Vec<Finding> {
        let admit = |finding| self.catalog.config.admit_use(finding, directives, None);
        let admitted = findings.into_iter().filter_map(admit);
        let errors = admitted.filter(|finding| finding.severity == Severity::Error);
        errors.map(|error| self.catalog.drift().explain(database.name, error)).collect()
    }

    /// The database that is named, or else all that the calling file may talk to.
    pub fn open(&mut self, database: Option<&LitStr>) -> Option<Vec<Database<'a>>> {
        let Some(name) = database else { return Some(self.catalog.open_to(&self.path)) };
        self.expansion.accept(self.catalog.named(&name.value(), name.span())).map(|one| vec![one])
    }

    fn choose(&mut self, sql: &Sql, open: Vec<Database<'a>>) -> Option<Checked<'a>> {
        let mut readings: Vec<_> =
            open.into_iter().map(|database| Checked::new(database, sql.as_str())).collect();
        if readings.len() > 1 && !narrow(&mut readings, Checked::is_relevant) {
            // No table speaks for a database, so any that takes the SQL will do.
            narrow(&mut readings, |one| one.gaps.is_empty() && one.problems().next().is_none());
            readings.truncate(1);
        }
        let databases = readings.iter().map(|reading| reading.database).collect();
        let chosen =
            self.expansion.accept(self.catalog.one_of(databases, sql.span_at(0), "db ="))?;
        readings.into_iter().find(|reading| reading.database.name == chosen.name)
    }
}
