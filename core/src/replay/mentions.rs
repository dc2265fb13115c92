//! Finds and replaces a name in stored SQL, token by token.

use sqlparser::tokenizer::Token;

use crate::model::Dialect;
use crate::render::quote;
use crate::source::Span;
use crate::sql::{fold, tokens, words};

/// Where `name` stands in `sql` as a word of its own.
pub(super) fn find(dialect: Dialect, sql: &str, name: &str) -> Vec<Span> {
    let (text, wanted) = (sql.as_bytes(), name.as_bytes());
    let Some(first) = wanted.first() else { return Vec::new() };
    let mut starts =
        memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text);
    if !starts.any(|start| {
        text.get(start..start + wanted.len())
            .is_some_and(|found| found.eq_ignore_ascii_case(wanted))
    }) {
        return Vec::new();
    }
    let is_it = |token: &Token| matches!(token, Token::Word(word) if dialect.same_name(&fold(dialect, &word.value, word.quote_style), name));
    let found = tokens::tokenize(dialect, sql, 0).into_iter().filter(|token| is_it(&token.token));
    found.map(|token| tokens::bytes_of(token.span)).collect()
}

pub(super) fn has(dialect: Dialect, sql: &str, name: &str) -> bool {
    !find(dialect, sql, name).is_empty()
}

/// `name` as SQL, quoted if it has to be.
pub(super) fn spelled(dialect: Dialect, name: &str) -> String {
    let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
        && words::keyword(name) == sqlparser::keywords::Keyword::NoKeyword;
    if is_plain { name.to_owned() } else { quote::name(dialect, name) }
}

/// Puts `text` in place of each of `spans`, which are in order.
pub(super) fn replace(sql: &mut String, spans: &[Span], text: &str) {
    for span in spans.iter().rev() {
        sql.replace_range(span.clone(), text);
    }
}

/// Renames a column throughout an expression on one table.
pub(super) fn rename(dialect: Dialect, sql: &mut String, from: &str, to: &str) {
    let spans = find(dialect, sql, from);
    replace(sql, &spans, &spelled(dialect, to));
}
