//! Makes a text readable whose holes stand for operators, or for whole clauses.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::sql::HOLE;
use crate::sql::tokens::{ends_operand, invented, keyword_of};

pub(super) fn is_hole(token: &TokenWithSpan) -> bool {
    matches!(&token.token, Token::Word(word) if word.quote_style.is_none() && word.value.contains(HOLE))
}

/// Tokens in which every hole is a value, and whether any had to be changed for that.
pub(super) fn repair(tokens: Vec<TokenWithSpan>) -> (Vec<TokenWithSpan>, bool) {
    let mut repaired: Vec<TokenWithSpan> = Vec::with_capacity(tokens.len());
    let mut is_changed = false;
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        if !is_hole(&token) {
            repaired.push(token);
            continue;
        }
        // In `timestamp HOLE` the hole is the literal, and the word before it is no column.
        let is_type = |word: &TokenWithSpan| {
            matches!(
                keyword_of(&word.token),
                Keyword::TIMESTAMP | Keyword::DATE | Keyword::DATETIME
            )
        };
        is_changed |= repaired.pop_if(|word| is_type(word)).is_some();
        let previous = repaired.last().map_or(&Token::EOF, |token| &token.token);
        let next = tokens.peek().map_or(&Token::EOF, |token| &token.token);
        let (before, after) =
            match (keyword_of(previous), ends_operand(previous), starts_value(next)) {
                (Keyword::IN, ..) if *next != Token::LParen => ("(", ")"),
                (Keyword::IS, ..) => ("NULL AND", ""),
                // `a HOLE (…)` may be `a IN (…)`, and the list then reads as the arguments of a call.
                (_, true, false) => ("AND", ""),
                (_, true, true) => ("AND", "AND"),
                (_, false, true) => ("", "AND"),
                (_, false, false) => ("", ""),
            };
        is_changed |= !(before.is_empty() && after.is_empty());
        let span = token.span;
        repaired.extend(invented(before, span));
        repaired.push(token);
        repaired.extend(invented(after, span));
    }
    (repaired, is_changed)
}

fn starts_value(token: &Token) -> bool {
    match token {
        Token::RParen | Token::RBracket => false,
        other => ends_operand(other),
    }
}
