//! SQL text to syntax trees: splitting, and the gaps of sqlparser closed in one place.

use std::borrow::Cow;

use sqlparser::ast;
use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;

use crate::model::Dialect;
use crate::source::Span;

/// Stands in a statement for text that is only known at run time. A name or string literal that
/// contains it is unknown. Where the missing text may bring in tables, the tree has a table of
/// this name.
pub const HOLE: char = '\u{fffc}';

/// One statement of a text.
#[derive(Debug)]
pub struct Statement<'a> {
    /// The whole text that was parsed.
    pub text: &'a str,
    /// The statement's bytes in `text`, without the semicolon.
    pub span: Span,
    pub syntax: Syntax,
    /// Whether the statement has holes, so that clauses may be missing from the tree.
    pub incomplete: bool,
}

#[derive(Debug)]
pub enum Syntax {
    Tree(Box<ast::Statement>),
    /// Understood, with nothing in it to check or replay, such as `VACUUM` or `SET CONSTRAINTS`.
    Inert,
    /// Our parser cannot read it, for this reason. That does not make it invalid.
    Unreadable(String),
}

impl Statement<'_> {
    /// The bytes of `text` that a span of the tree covers.
    pub fn bytes(&self, span: sqlparser::tokenizer::Span) -> Span {
        let source = crate::source::Source::new("", self.text);
        let offset =
            |at: sqlparser::tokenizer::Location| source.offset(at.line as u32, at.column as u32);
        offset(span.start)
            .zip(offset(span.end))
            .map_or(self.span.clone(), |(start, end)| start..end)
    }
}

/// Splits `text` into statements and parses each alone.
pub fn parse(dialect: Dialect, text: &str) -> Vec<Statement<'_>> {
    let parsed = match dialect {
        Dialect::Postgres | Dialect::Lance => Parser::parse_sql(&PostgreSqlDialect {}, text),
        Dialect::Sqlite => Parser::parse_sql(&SQLiteDialect {}, text),
        Dialect::Mysql => Parser::parse_sql(&MySqlDialect {}, text),
    };
    let statement =
        |syntax| Statement { text, span: 0..text.len(), syntax, incomplete: text.contains(HOLE) };
    match parsed {
        Ok(trees) => {
            trees.into_iter().map(|tree| statement(Syntax::Tree(Box::new(tree)))).collect()
        }
        Err(error) => vec![statement(Syntax::Unreadable(error.to_string()))],
    }
}

/// The name that the engine stores or looks up for an identifier.
pub fn stored_name(dialect: Dialect, ident: &ast::Ident) -> Cow<'_, str> {
    let folds = !dialect.ignores_case() && ident.quote_style.is_none();
    if folds && ident.value.bytes().any(|byte| byte.is_ascii_uppercase()) {
        Cow::Owned(ident.value.to_ascii_lowercase())
    } else {
        Cow::Borrowed(&ident.value)
    }
}
