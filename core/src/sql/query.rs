//! Parses the tokens of one statement that reads or writes rows.

use sqlparser::ast::{self, OnConflict, OnInsert};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::grammar::Grammar;
use super::tokens::{Tokens, invented};
use super::{gaps, holes, limits};
use crate::model::Dialect;

/// How many holes are given up before their statement is.
const MAX_RETRIES: usize = 4;

/// A debug build of sqlparser needs up to a tenth of a small stack for each level of nesting.
const SHALLOW: usize = 5;
const LARGE_STACK: usize = 64 << 20;

pub(super) struct Query {
    pub tree: Box<ast::Statement>,
    pub upserts: Vec<OnConflict>,
}

/// Why a statement was not read.
struct Failure {
    reason: String,
    offset: usize,
    tokens: Vec<TokenWithSpan>,
}

pub(super) fn parse(dialect: Dialect, tokens: Vec<TokenWithSpan>) -> Result<Query, String> {
    let tokens = gaps::close(dialect, tokens);
    let read = |mut tokens: Vec<TokenWithSpan>| {
        let upserts = later_upserts(dialect, &mut tokens)?;
        Ok(Query { tree: with_retries(dialect, tokens)?, upserts })
    };
    if limits::nesting(&tokens)? <= SHALLOW {
        return read(tokens);
    }
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(LARGE_STACK);
        let thread =
            builder.spawn_scoped(scope, || read(tokens)).map_err(|error| error.to_string())?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn with_retries(
    dialect: Dialect,
    tokens: Vec<TokenWithSpan>,
) -> Result<Box<ast::Statement>, String> {
    let Failure { reason, mut offset, mut tokens } = match attempt(dialect, tokens) {
        Ok(tree) => return Ok(tree),
        Err(failure) => failure,
    };
    for _ in 0..MAX_RETRIES {
        if !holes::drop_before(&mut tokens, offset) {
            break;
        }
        match attempt(dialect, tokens) {
            Ok(tree) => return Ok(tree),
            Err(failure) => (offset, tokens) = (failure.offset, failure.tokens),
        }
    }
    Err(reason)
}

fn attempt(dialect: Dialect, tokens: Vec<TokenWithSpan>) -> Result<Box<ast::Statement>, Failure> {
    let grammar = Grammar::new(dialect, tokens.len());
    let mut parser = Parser::new(&grammar)
        .with_recursion_limit(4 * limits::MAX_NESTING)
        .with_tokens_with_locations(tokens);
    let parsed = parser.parse_statement().and_then(|tree| match parser.peek_token_ref() {
        end if end.token == Token::EOF => Ok(Box::new(tree)),
        other => parser.expected_ref("the end of the statement", other),
    });
    parsed.map_err(|error| {
        let message = match error {
            ParserError::ParserError(message) | ParserError::TokenizerError(message) => message,
            ParserError::RecursionLimitExceeded => limits::too_deep(),
        };
        let (reason, column) =
            message.rsplit_once(" at Line: 1, Column: ").unwrap_or((&message, ""));
        Failure {
            reason: reason.replacen("Expected:", "expected", 1).replacen("found:", "found", 1),
            offset: column.parse::<usize>().map_or(usize::MAX, |column| column.saturating_sub(1)),
            tokens: parser.into_tokens(),
        }
    })
}

/// Takes out the ON CONFLICT clauses after the first, which only SQLite allows.
fn later_upserts(
    dialect: Dialect,
    tokens: &mut Vec<TokenWithSpan>,
) -> Result<Vec<OnConflict>, String> {
    let mut upserts = Vec::new();
    if dialect != Dialect::Sqlite || tokens.keyword(0) == Keyword::SELECT {
        return Ok(upserts);
    }
    let clause_from = |tokens: &[TokenWithSpan], start| {
        tokens.seek(start, |index| match tokens.keyword(index) {
            Keyword::ON => tokens.keyword(index + 1) == Keyword::CONFLICT,
            other => other == Keyword::RETURNING,
        })
    };
    let second = clause_from(tokens, clause_from(tokens, 0) + 1);
    let mut start = second;
    while tokens.keyword(start) == Keyword::ON {
        let end = clause_from(tokens, start + 1);
        let mut alone = invented("INSERT INTO t DEFAULT VALUES", tokens[start].span);
        alone.extend_from_slice(&tokens[start..end]);
        if let ast::Statement::Insert(insert) = *with_retries(dialect, alone)?
            && let Some(OnInsert::OnConflict(upsert)) = insert.on
        {
            upserts.push(upsert);
        }
        start = end;
    }
    if start > second {
        tokens.drain(second..start);
    }
    Ok(upserts)
}
