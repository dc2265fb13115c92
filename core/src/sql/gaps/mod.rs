//! Rewrites what an engine reads and sqlparser does not into something that it does.
//!
//! Every name keeps its token and so its span. A rewrite drops only words that bear on no name,
//! type or nullability, and wraps expressions that the tree has no place for in [`WRAPPED`].

mod mysql;
mod postgres;
mod sqlite;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::WRAPPED;
use super::rewrite::Rewriter;
use super::tokens::{Tokens, ends_operand, string_of};
use super::words::is_among;
use crate::model::Dialect;

pub(super) fn close(dialect: Dialect, rewriter: &mut Rewriter) {
    for index in 0..rewriter.tokens.len() {
        if rewriter.tokens[index].token == Token::Mul && dialect == Dialect::Postgres {
            postgres::star(rewriter, index);
        } else if matches!(rewriter.tokens[index].token, Token::Word(_)) {
            as_name(dialect, &mut rewriter.tokens, index);
            shared(rewriter, index);
            match dialect {
                Dialect::Postgres | Dialect::Lance => postgres::close(rewriter, index),
                Dialect::Sqlite => sqlite::close(rewriter, index),
                Dialect::Mysql => mysql::close(rewriter, index),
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
        EXISTS => dialect == Dialect::Postgres && *next != Token::LParen,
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
        // As an operand, `((SELECT 1) UNION (SELECT 2))` is taken for a subquery in parentheses.
        Keyword::SELECT
            if at > 2 && (at - 2..at).all(|index| tokens[index].token == Token::LParen) =>
        {
            let combines =
                is_among(tokens.word(tokens.closing(before) + 1), "UNION EXCEPT INTERSECT");
            if combines && !is_among(tokens.word(at - 3), "FROM JOIN AS IN EXISTS LATERAL") {
                rewriter.insert(before, "SELECT * FROM");
            }
        }
        Keyword::TABLE if starts_query(tokens, before) => {
            rewriter.replace(at..at + 1, "SELECT * FROM");
        }
        Keyword::OF if is_among(tokens.word(before), "UPDATE SHARE") => {
            let end = tokens
                .seek(at, |index| is_among(tokens.word(index), "FOR UPDATE SHARE LIMIT OFFSET"));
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

/// `FROM (a, b)` and `FROM (a)`, which SQLite and MySQL read as a join in parentheses.
fn parenthesized_tables(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    let first = at + 2;
    if *tokens.token(at + 1) != Token::LParen
        || !matches!(tokens.token(first), Token::Word(_))
        || is_among(tokens.word(first), "SELECT WITH VALUES TABLE")
        || tokens.word(first).contains(super::HOLE)
        || is_among(tokens.word(at.wrapping_sub(1)), "DISTINCT FOR")
    {
        return;
    }
    let close = tokens.closing(at + 1);
    let comma_from = |start| {
        Some(tokens.seek(start, |index| *tokens.token(index) == Token::Comma))
            .filter(|&index| index < close)
    };
    for comma in
        std::iter::successors(comma_from(first), |comma| comma_from(comma + 1)).collect::<Vec<_>>()
    {
        rewriter.replace(comma..comma + 1, "CROSS JOIN");
    }
    if close == first + 1 {
        rewriter.replace(at + 1..first, "");
        rewriter.replace(close..close + 1, "");
    }
}
