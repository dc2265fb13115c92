//! Parses the tokens of one statement that reads or writes rows.

use sqlparser::ast::{self, OnConflict, OnInsert};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::beside::{self, Traversal};
use super::grammar::Grammar;
use super::rewrite::Rewriter;
use super::tokens::invented;
use super::{gaps, holes, limits};
use crate::model::Dialect;

/// How many holes are given up before their statement is.
const MAX_RETRIES: usize = 4;

/// A statement with more [`limits::load`] than this is parsed on a large stack of its own: in a debug
/// build, a frame of sqlparser takes up to 100 KB.
const LIGHT_LOAD: usize = if cfg!(debug_assertions) { 14 } else { 48 };
const LARGE_STACK: usize = 128 << 20;

pub(super) struct Query {
    pub tree: Box<ast::Statement>,
    pub upserts: Vec<OnConflict>,
    pub traversals: Vec<Traversal>,
    /// Whether a rewrite stood a hole in for something that the tree cannot say.
    pub gained_hole: bool,
}

/// Why a statement was not read.
struct Failure {
    reason: String,
    offset: usize,
    tokens: Vec<TokenWithSpan>,
}

pub(super) fn parse(dialect: Dialect, tokens: Vec<TokenWithSpan>) -> Result<Query, String> {
    // Before the rewrites too, since some search to the end of each open parenthesis.
    if tokens.len() > 8 * limits::MAX_CHAIN {
        limits::load(&tokens)?;
    }
    let mut rewriter = Rewriter::new(tokens);
    let traversals = beside::traversals(&mut rewriter);
    gaps::close(dialect, &mut rewriter);
    let gained_hole = rewriter.inserted().any(holes::has_hole);
    let tokens = rewriter.finish();
    let read = |mut tokens: Vec<TokenWithSpan>| {
        let later = if dialect == Dialect::Sqlite {
            beside::later_upserts(&mut tokens)
        } else {
            Vec::new()
        };
        let upserts =
            later.into_iter().map(|clause| upsert(dialect, clause)).collect::<Result<_, _>>()?;
        Ok(Query { tree: with_retries(dialect, tokens)?, upserts, traversals, gained_hole })
    };
    with_stack(tokens, read)
}

/// Runs a parser on a stack that is large enough for `tokens`, unless they are past the limits.
pub(crate) fn with_stack<T: Send>(
    tokens: Vec<TokenWithSpan>,
    read: impl FnOnce(Vec<TokenWithSpan>) -> Result<T, String> + Send,
) -> Result<T, String> {
    if limits::load(&tokens)? <= LIGHT_LOAD {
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
    // At its own limit sqlparser may take a keyword for a name, so ours must be met first.
    let mut parser = Parser::new(&grammar)
        .with_recursion_limit(8 * limits::MAX_CHAIN)
        .with_tokens_with_locations(tokens);
    let parsed = parser.parse_statement().and_then(|tree| match parser.peek_token_ref() {
        end if end.token == Token::EOF => Ok(Box::new(tree)),
        other => parser.expected_ref("the end of the statement", other),
    });
    parsed.map_err(|error| {
        let (reason, offset) = reason_of(error);
        Failure { reason, offset, tokens: parser.into_tokens() }
    })
}

/// What the parser has to say, and at which byte. The end of the text is `usize::MAX`.
pub(crate) fn reason_of(error: ParserError) -> (String, usize) {
    let message = match error {
        ParserError::ParserError(message) | ParserError::TokenizerError(message) => message,
        ParserError::RecursionLimitExceeded => limits::too_deep(),
    };
    let (reason, column) = message.rsplit_once(" at Line: 1, Column: ").unwrap_or((&message, ""));
    (
        reason.replacen("Expected:", "expected", 1).replacen("found:", "found", 1),
        column.parse::<usize>().map_or(usize::MAX, |column| column.saturating_sub(1)),
    )
}

/// Parses an ON CONFLICT clause that stands alone.
fn upsert(dialect: Dialect, mut clause: Vec<TokenWithSpan>) -> Result<OnConflict, String> {
    clause.splice(..0, invented("INSERT INTO t DEFAULT VALUES", clause[0].span));
    match *with_retries(dialect, clause)? {
        ast::Statement::Insert(ast::Insert { on: Some(OnInsert::OnConflict(upsert)), .. }) => {
            Ok(upsert)
        }
        _ => Err("expected ON CONFLICT".to_owned()),
    }
}
