//! Rewrites what an engine reads and sqlparser does not into something that it does.
//!
//! Every name keeps its token and so its span. A rewrite drops only words that bear on no name,
//! type or nullability, and wraps expressions that the tree has no place for in [`WRAPPED`].

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::WRAPPED;
use super::rewrite::Rewriter;
use super::tokens::{Tokens, ends_operand, string_of};
use super::words::is_among;
use crate::model::Dialect;

pub(super) fn close(dialect: Dialect, rewriter: &mut Rewriter) {
    for index in 0..rewriter.tokens.len() {
        if matches!(rewriter.tokens[index].token, Token::Word(_)) {
            as_name(dialect, &mut rewriter.tokens, index);
            shared(rewriter, index);
            match dialect {
                Dialect::Postgres | Dialect::Lance => postgres(rewriter, index),
                Dialect::Sqlite => sqlite(rewriter, index),
                Dialect::Mysql => mysql(rewriter, index),
            }
        }
    }
}

/// Makes a plain name of a keyword that cannot be one where it stands.
fn as_name(dialect: Dialect, tokens: &mut [TokenWithSpan], index: usize) {
    use Keyword::*;
    let (before, next) = (index.wrapping_sub(1), tokens.token(index + 1));
    let is_name = match tokens.keyword(index) {
        TRIM | EXTRACT | CEIL | FLOOR | SUBSTR | SUBSTRING | OVERLAY | CONVERT | UNNEST
        | XMLTABLE | JSON_TABLE => *next != Token::LParen,
        INTERVAL => match dialect {
            Dialect::Sqlite => true,
            Dialect::Mysql => false,
            Dialect::Postgres | Dialect::Lance => {
                let is_type =
                    *tokens.token(before) == Token::DoubleColon || tokens.keyword(before) == AS;
                !is_type && string_of(next).is_none() && !matches!(next, Token::Placeholder(_))
            }
        },
        LOCALTIME | LOCALTIMESTAMP | LATERAL | ARRAY | FETCH | TABLESAMPLE => {
            dialect == Dialect::Sqlite
        }
        _ => false,
    };
    if is_name && let Token::Word(word) = &mut tokens[index].token {
        word.keyword = NoKeyword;
    }
}

fn shared(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    let before = at.wrapping_sub(1);
    match tokens.keyword(at) {
        Keyword::CONFLICT if tokens.keyword(before) == Keyword::ON => conflict_target(rewriter, at),
        Keyword::EXCLUDE => {
            let mut rows = ["CURRENT ROW", "GROUP", "TIES", "NO OTHERS"].into_iter();
            if let Some(rows) = rows.find(|rows| tokens.says(at + 1, rows))
                && is_among(tokens.word(before), "PRECEDING FOLLOWING ROW")
            {
                rewriter.replace(at..at + 1 + rows.split(' ').count(), "");
            }
        }
        Keyword::TABLE if starts_query(tokens, before) => {
            rewriter.replace(at..at + 1, "SELECT * FROM");
        }
        Keyword::OF if is_among(tokens.word(before), "UPDATE SHARE") => {
            let end = tokens.seek(at, |index| is_among(tokens.word(index), "FOR LIMIT OFFSET"));
            for index in at..end {
                if rewriter.tokens[index].token == Token::Comma {
                    rewriter.replace(index..index + 1, "FOR UPDATE OF");
                }
            }
        }
        Keyword::NoKeyword if tokens.says(at, "ISNULL") && ends_operand(tokens.token(before)) => {
            rewriter.replace(at..at + 1, "IS NULL");
        }
        _ => {}
    }
}

fn starts_query(tokens: &[TokenWithSpan], before: usize) -> bool {
    matches!(tokens.token(before), Token::EOF | Token::LParen | Token::RParen)
        || is_among(tokens.word(before), "UNION EXCEPT INTERSECT ALL")
        || tokens.keyword(before.wrapping_sub(1)) == Keyword::INTO
}

/// `ON CONFLICT (lower(a), b COLLATE x) WHERE p`, where sqlparser takes only names.
fn conflict_target(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    if *tokens.token(at + 1) != Token::LParen {
        return;
    }
    let close = tokens.closing(at + 1);
    let ends_item = |index| index == close || *tokens.token(index) == Token::Comma;
    if (at + 2..close).step_by(2).all(|index| ends_item(index + 1)) {
        return;
    }
    // After an item may come an operator class and an order.
    let trailing: Vec<_> = (at + 3..close)
        .filter(|&index| {
            ends_item(index + 1)
                && !tokens.word(index).is_empty()
                && !is_among(tokens.word(index), "END NULL TRUE FALSE")
                && !tokens.says(index - 1, "COLLATE")
                && ends_operand(tokens.token(index - 1))
        })
        .collect();
    let has_predicate = tokens.keyword(close + 1) == Keyword::WHERE;
    rewriter.insert(at + 1, &format!("({WRAPPED}) WHERE {WRAPPED}"));
    for index in trailing {
        rewriter.replace(index..index + 1, "");
    }
    if has_predicate {
        rewriter.replace(close + 1..close + 2, "AND");
    }
}

fn postgres(rewriter: &mut Rewriter, at: usize) {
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

fn sqlite(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    // A type is any words, and only its affinity counts: `CAST(a AS UNSIGNED BIG INT)`.
    if tokens.keyword(at) == Keyword::CAST && *tokens.token(at + 1) == Token::LParen {
        let first = tokens.seek(at + 2, |index| tokens.keyword(index) == Keyword::AS) + 1;
        let count = (first..).take_while(|&index| !tokens.word(index).is_empty()).count();
        if count > 1 {
            let words: Vec<_> = (first..first + count).map(|index| tokens.word(index)).collect();
            rewriter.replace(first..first + count, &words.join("_"));
        }
    }
}

fn mysql(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    let between_operands =
        || ends_operand(tokens.token(at.wrapping_sub(1))) && *tokens.token(at + 1) != Token::Comma;
    match tokens.keyword(at) {
        Keyword::LOCK if tokens.says(at + 1, "IN SHARE MODE") => {
            rewriter.replace(at..at + 4, "FOR SHARE");
        }
        Keyword::UPDATE | Keyword::DELETE if at == 0 => {
            let is_modifier =
                |&index: &usize| is_among(tokens.word(index), "LOW_PRIORITY QUICK IGNORE");
            let first = 1 + (1..).take_while(is_modifier).count();
            let end = tokens.seek(first, |index| is_among(tokens.word(index), "SET FROM"));
            let updates = tokens.keyword(0) == Keyword::UPDATE;
            let (mut index, mut edits) = (first, vec![(1..first, "")]);
            while index < end {
                match tokens.token(index) {
                    Token::Comma if updates => edits.push((index..index + 1, "CROSS JOIN")),
                    Token::Mul if !updates => edits.push((index - 1..index + 1, "")),
                    Token::LParen => index = tokens.closing(index),
                    _ => {}
                }
                index += 1;
            }
            edits.into_iter().for_each(|(range, sql)| rewriter.replace(range, sql));
        }
        Keyword::MOD if between_operands() => rewriter.replace(at..at + 1, "%"),
        Keyword::LIKE if tokens.says(at.wrapping_sub(1), "SOUNDS") => {
            rewriter.replace(at - 1..at, "");
        }
        Keyword::FROM if tokens.says(at + 1, "DUAL") => {
            rewriter.replace(at..at + 2, "");
        }
        _ => {}
    }
}
