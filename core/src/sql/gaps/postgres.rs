//! What PostgreSQL reads and sqlparser does not.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::sql::rewrite::Rewriter;
use crate::sql::tokens::{Tokens, ends_operand};
use crate::sql::words::is_among;
use crate::sql::{HOLE, WRAPPED};

pub(super) fn close(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    match tokens.keyword(at) {
        Keyword::FOR if tokens.says(at + 1, "NO KEY UPDATE") => {
            rewriter.replace(at + 1..at + 3, "")
        }
        Keyword::FOR if tokens.says(at + 1, "KEY SHARE") => rewriter.replace(at + 1..at + 2, ""),
        Keyword::SYMMETRIC | Keyword::ASYMMETRIC | Keyword::VARIADIC => {
            rewriter.replace(at..at + 1, "");
        }
        Keyword::ROWS if tokens.says(at + 1, "FROM") && *tokens.token(at + 2) == Token::LParen => {
            let before = tokens.token(at.wrapping_sub(1));
            if !ends_operand(before) && !tokens.says(at.wrapping_sub(1), "AS") {
                rewriter.replace(at..at + 2, WRAPPED);
            }
        }
        Keyword::WHERE if tokens.says(at + 1, "CURRENT OF") => {
            rewriter.replace(at + 1..at + 4, "TRUE");
        }
        Keyword::FOR if tokens.says(at + 1, "READ ONLY") => rewriter.replace(at..at + 3, ""),
        Keyword::AT if tokens.says(at + 1, "LOCAL") => rewriter.replace(at..at + 2, ""),
        Keyword::GROUP if tokens.says(at + 1, "BY DISTINCT") => {
            rewriter.replace(at + 2..at + 3, "")
        }
        Keyword::STDIN | Keyword::STDOUT if tokens.keyword(0) == Keyword::COPY => {
            rewriter.replace(at + 1..tokens.len(), "");
        }
        Keyword::PRECEDING | Keyword::FOLLOWING
            if *tokens.token(at.wrapping_sub(2)) == Token::DoubleColon =>
        {
            rewriter.replace(at - 2..at, "");
        }
        Keyword::ANY | Keyword::ALL | Keyword::SOME
            if is_unusual_operator(tokens, at.wrapping_sub(1)) =>
        {
            rewriter.replace(at..at + 1, WRAPPED);
        }
        Keyword::FETCH if is_among(tokens.word(at + 1), "FIRST NEXT") => {
            let rows = tokens.seek(at + 2, |index| is_among(tokens.word(index), "ROW ROWS FETCH"));
            let end = rows + if tokens.says(rows + 1, "ONLY") { 2 } else { 3 };
            if rows > at + 3 {
                rewriter.replace(at..at + 2, "LIMIT");
                rewriter.replace(rows..end, "");
            }
        }
        Keyword::AS => unnamed_record(rewriter, at),
        Keyword::SET => subscripted_targets(rewriter, at),
        _ => {}
    }
}

/// `SET a[i] = x` becomes `SET a = WRAPPED(i, x)`.
fn subscripted_targets(rewriter: &mut Rewriter, set: usize) {
    let mut start = set + 1;
    loop {
        let tokens = &rewriter.tokens[..];
        let end = tokens.seek(start, |index| match tokens.keyword(index) {
            Keyword::FROM => tokens.keyword(index - 1) != Keyword::DISTINCT,
            Keyword::WHERE | Keyword::RETURNING | Keyword::SET => true,
            _ => *tokens.token(index) == Token::Comma,
        });
        let more = *tokens.token(end) == Token::Comma;
        if *tokens.token(start + 1) == Token::LBracket {
            let equals =
                tokens.seek(start, |index| index == end || *tokens.token(index) == Token::Eq);
            rewriter.replace(start + 1..start + 2, &format!("= {WRAPPED}("));
            for index in start + 2..equals {
                match rewriter.tokens[index].token {
                    Token::RBracket => rewriter.replace(index..index + 1, ""),
                    Token::LBracket | Token::Colon => rewriter.replace(index..index + 1, ","),
                    _ => {}
                }
            }
            rewriter.replace(equals..equals + 1, ",");
            rewriter.insert(end, ")");
        }
        if !more {
            return;
        }
        start = end + 1;
    }
}

/// sqlparser takes `ANY (…)` only after a comparison.
fn is_unusual_operator(tokens: &[TokenWithSpan], at: usize) -> bool {
    use Token::*;
    matches!(
        tokens.token(at),
        AtArrow
            | ArrowAt
            | Overlap
            | AtAt
            | Mod
            | Question
            | CaretAt
            | ShiftLeft
            | ShiftRight
            | CustomBinaryOperator(_)
    )
}

/// The parenthesis that the one at `close` answers.
fn opening(tokens: &[TokenWithSpan], close: usize) -> Option<usize> {
    let mut depth = 0;
    (0..=close).rev().find(|&index| {
        depth += i32::from(tokens[index].token == Token::RParen)
            - i32::from(tokens[index].token == Token::LParen);
        depth == 0
    })
}

/// In `f() AS (a int)`, the relation has the function's name.
fn unnamed_record(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    if *tokens.token(at + 1) == Token::LParen
        && *tokens.token(at.wrapping_sub(1)) == Token::RParen
        && matches!(tokens.token(at + 2), Token::Word(_))
        && !is_among(tokens.word(at + 2), "SELECT VALUES WITH TABLE INSERT UPDATE DELETE MERGE")
        && let Some(open) = opening(tokens, at - 1)
    {
        let name = tokens.word(open.wrapping_sub(1)).to_owned();
        rewriter.insert(at + 1, &name);
    }
}

/// `t.*` as an operand is the row `t`. `(expression).*` gives columns that only its type tells, so a
/// hole stands for them.
pub(super) fn star(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    if *tokens.token(at.wrapping_sub(1)) != Token::Period {
        return;
    }
    if *tokens.token(at.wrapping_sub(2)) == Token::RParen {
        rewriter.replace(at - 1..at + 1, &format!(", {HOLE}"));
    } else if *tokens.token(at + 1) == Token::DoubleColon || tokens.says(at + 1, "IS") {
        rewriter.replace(at - 1..at + 1, "");
    }
}
