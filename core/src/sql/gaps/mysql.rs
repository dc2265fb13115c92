//! What MySQL and MariaDB read and sqlparser does not.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use crate::sql::WRAPPED;
use crate::sql::rewrite::Rewriter;
use crate::sql::tokens::{Tokens, ends_operand, is_literal};
use crate::sql::words::is_among;

/// Reserved words, so never names. Which unit it is bears on nothing that we check.
const COMPOUND_UNITS: &str = "YEAR_MONTH DAY_HOUR DAY_MINUTE DAY_SECOND DAY_MICROSECOND HOUR_MINUTE \
    HOUR_SECOND HOUR_MICROSECOND MINUTE_SECOND MINUTE_MICROSECOND SECOND_MICROSECOND";

pub(super) fn close(rewriter: &mut Rewriter, at: usize) {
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
        Keyword::FROM | Keyword::JOIN => super::parenthesized_tables(rewriter, at),
        Keyword::UPDATE if tokens.says(at + 1, "WAIT") => rewriter.replace(at + 1..at + 3, ""),
        Keyword::NEXT if tokens.says(at + 1, "VALUE FOR") => {
            rewriter.replace(at..at + 4, &format!("{WRAPPED}()"));
        }
        Keyword::CHARACTER if tokens.says(at + 1, "SET") => rewriter.replace(at..at + 3, ""),
        Keyword::CHARSET
            if *tokens.token(at + 2) == Token::RParen && !tokens.word(at + 1).is_empty() =>
        {
            rewriter.replace(at..at + 2, "");
        }
        Keyword::MATCH if *tokens.token(at + 1) == Token::LParen => computed_match(rewriter, at),
        _ if tokens.word(at).contains('_') && is_among(tokens.word(at), COMPOUND_UNITS) => {
            rewriter.replace(at..at + 1, "DAY");
        }
        _ => {}
    }
}

/// `MATCH (a) AGAINST (expression mode)`, where sqlparser takes only a literal.
fn computed_match(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    let close = tokens.closing(at + 1);
    let first = close + 3;
    let mode = tokens.seek(first, |index| is_among(tokens.word(index), "IN WITH"));
    if tokens.says(close + 1, "AGAINST") && (mode > first + 1 || !is_literal(tokens.token(first))) {
        let end = tokens.closing(close + 2);
        rewriter.replace(at..at + 1, WRAPPED);
        rewriter.replace(close..first, ",");
        rewriter.replace(mode..end, "");
    }
}
