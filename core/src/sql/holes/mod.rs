//! Makes a statement with holes parse, by putting in each hole's place the least that its
//! neighbours need and everything that the missing text may have brought in.

mod isolate;
mod place;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::HOLE;
use super::rewrite::Rewriter;
use super::tokens::{Tokens, bytes_of};
use place::Place;

const MAX_CUTS: usize = 6;

/// Fewer tokens than this before a hole are as likely to be the start of a sentence.
const LEAST_TOKENS: usize = 5;

/// What is being read inside one pair of parentheses, or one CASE.
#[derive(Clone, Copy, PartialEq)]
enum Clause {
    With,
    Select,
    From,
    /// The table of a DELETE.
    Deleted,
    /// The table of an UPDATE.
    Updated,
    /// The table and column list of an INSERT.
    Into,
    Set,
    Values,
    /// The target of ON CONFLICT.
    Conflict,
    /// A list whose length counts: inserted columns, a row of values, or RETURNING.
    List,
    Case,
    Other,
}

impl Clause {
    /// What finishes the clause when the rest of it is missing, with `_` for a hole.
    fn ending(self) -> &'static str {
        match self {
            Self::With => ", _ AS (SELECT _) SELECT _ FROM _",
            Self::Select => ", _ FROM _",
            Self::From => "CROSS JOIN _",
            Self::Deleted => "USING _",
            Self::Updated => "SET _ = _",
            Self::Into => "VALUES (_)",
            Self::Set => ", _ = _",
            Self::Conflict => "DO NOTHING",
            Self::List => ", _",
            Self::Values | Self::Case | Self::Other => "",
        }
    }

    fn after(self, tokens: &[TokenWithSpan], index: usize) -> Self {
        use Keyword::*;
        match (tokens.keyword(index), tokens.keyword(index.wrapping_sub(1))) {
            _ if self == Self::Case => self,
            (WITH, _) if self == Self::Other => Self::With,
            (SELECT, _) => Self::Select,
            (FROM, DELETE) => Self::Deleted,
            (FROM, DISTINCT) => self,
            (FROM, _) if matches!(self, Self::Select | Self::Set) => Self::From,
            (USING, _) if self == Self::Deleted => Self::From,
            (INTO, _) if self != Self::Select => Self::Into,
            (SET, _) | (UPDATE, KEY) => Self::Set,
            (UPDATE, FOR | DO) | (NOTHING, DO) => Self::Other,
            (UPDATE, _) => Self::Updated,
            (VALUES, _) if self != Self::Set => Self::Values,
            (RETURNING, _) => Self::List,
            (CONFLICT, ON) => Self::Conflict,
            (WHERE, _) if self == Self::Conflict => self,
            (WHERE | GROUP | HAVING | ORDER | LIMIT | UNION | EXCEPT | INTERSECT, _)
            | (DELETE | INSERT | FOR, _) => Self::Other,
            _ => self,
        }
    }
}

pub(super) fn has_hole(token: &Token) -> bool {
    matches!(token, Token::Word(word) if word.value.contains(HOLE))
}

fn is_hole(token: &Token) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none()
        && word.value.chars().all(|character| character == HOLE))
}

fn with_holes(sql: &str) -> String {
    sql.replace('_', HOLE.encode_utf8(&mut [0; 4]))
}

/// Parses with the holes filled. Failing that, all after one of the last holes is given up too.
pub(super) fn parse<T, E>(
    tokens: Vec<TokenWithSpan>,
    parse: impl Fn(Vec<TokenWithSpan>) -> Result<T, E>,
) -> Result<T, E> {
    let mut tokens = isolate::isolate(tokens);
    if let Some(index) = first_that_may_close(&tokens) {
        tokens.truncate(index + 1);
    }
    parse(fill(tokens.clone())).or_else(|error| {
        let cuts = (LEAST_TOKENS..tokens.len().saturating_sub(1))
            .rev()
            .filter(|&index| is_hole(tokens.token(index)));
        cuts.take(MAX_CUTS)
            .find_map(|index| parse(fill(tokens[..=index].to_vec())).ok())
            .ok_or(error)
    })
}

/// The first hole that stands directly in a parenthesis which is never closed. The missing text may
/// close it, so nothing is known of where the rest of the statement belongs.
fn first_that_may_close(tokens: &[TokenWithSpan]) -> Option<usize> {
    let mut open: Vec<Option<usize>> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match (&token.token, open.last_mut()) {
            (Token::LParen, _) => open.push(None),
            (Token::RParen, _) => _ = open.pop(),
            (token, Some(first)) if is_hole(token) => _ = first.get_or_insert(index),
            _ => {}
        }
    }
    open.into_iter().flatten().next()
}

fn fill(tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let mut rewriter = Rewriter::new(tokens);
    let (mut clause, mut outer) = (Clause::Other, Vec::new());
    for index in 0..rewriter.tokens.len() {
        let tokens = &rewriter.tokens[..];
        match (tokens.token(index), tokens.keyword(index)) {
            (Token::LParen, _) => {
                outer.push(clause);
                let is_counted = matches!(clause, Clause::Into | Clause::Values);
                clause = if is_counted { Clause::List } else { Clause::Other };
            }
            (_, Keyword::CASE) => outer.push(std::mem::replace(&mut clause, Clause::Case)),
            (Token::RParen, _) => clause = outer.pop().unwrap_or(Clause::Other),
            (_, Keyword::END) if clause == Clause::Case => {
                clause = outer.pop().unwrap_or(Clause::Other)
            }
            (token, _) if has_hole(token) => {
                if let Some((dropped, sql)) = (Place { tokens, index, clause }).filling() {
                    clause = if sql.starts_with("WITH") { Clause::With } else { clause };
                    rewriter.replace(index + 1 - dropped..index + 1, &with_holes(sql));
                }
            }
            _ => clause = clause.after(tokens, index),
        }
    }
    // A statement that ends in a hole goes on at run time, and closes what is open then.
    let end = rewriter.tokens.len();
    while has_hole(rewriter.tokens.token(end.wrapping_sub(1)))
        && let Some(parent) = outer.pop()
    {
        let closing = if clause == Clause::Case { "END" } else { ")" };
        rewriter.insert(end, &with_holes(&format!("{closing} {}", parent.ending())));
        clause = parent;
    }
    rewriter.finish()
}

/// Takes out the last hole at or before the byte where parsing failed. Returns whether there was one.
pub(super) fn drop_before(tokens: &mut Vec<TokenWithSpan>, offset: usize) -> bool {
    let is_before = |token: &TokenWithSpan| bytes_of(token.span).start <= offset;
    let found = tokens.iter().rposition(|token| is_hole(&token.token) && is_before(token));
    found.map(|index| tokens.remove(index)).is_some()
}
