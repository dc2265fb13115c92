//! Parts holes from the keywords and aliases that they touch, and makes one of several in a row.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::is_hole;
use crate::sql::HOLE;
use crate::sql::tokens::{Tokens, bytes_of, ends_operand, span_of};
use crate::sql::words::{self, is_among};

/// The words that a hole may touch without being part of a name.
const STRUCTURAL: &str = "SELECT FROM WHERE AND OR NOT ORDER GROUP BY HAVING LIMIT OFFSET ASC DESC \
    NULL TRUE FALSE SET VALUES JOIN LEFT INNER ON INSERT INTO UPDATE DELETE RETURNING UNION WITH";

pub(super) fn isolate(tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    // Where keywords are in capitals, `order` next to a hole is part of a name.
    let is_capitals = |word: &str| !word.contains(char::is_lowercase);
    let first = (0..tokens.len()).find(|&index| tokens.keyword(index) != Keyword::NoKeyword);
    let uses_capitals = first.is_some_and(|index| is_capitals(tokens.word(index)));
    let mut result = Vec::with_capacity(tokens.len());
    for token in tokens {
        let text = std::slice::from_ref(&token).word(0);
        let core = text.trim_matches(HOLE);
        let is_keyword = || is_among(core, STRUCTURAL) && (is_capitals(core) || !uses_capitals);
        let is_alias = || {
            text.starts_with(core)
                && core.ends_with(char::is_alphanumeric)
                && ends_operand(result.token(result.len().wrapping_sub(1)))
        };
        if core.len() == text.len() || !(is_keyword() || is_alias()) {
            push(&mut result, token);
            continue;
        }
        let whole = bytes_of(token.span);
        let start = whole.start + text.len() - text.trim_start_matches(HOLE).len();
        let end = start + core.len();
        let parts: [(Token, _); 3] = [
            (words::hole(), whole.start..start),
            (words::token(core, words::keyword(core)), start..end),
            (words::hole(), end..whole.end),
        ];
        for (part, bytes) in parts.into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            push(&mut result, TokenWithSpan::new(part, span_of(bytes)));
        }
    }
    result
}

fn push(tokens: &mut Vec<TokenWithSpan>, token: TokenWithSpan) {
    let last = tokens.len().wrapping_sub(1);
    // Two holes after FROM are a table and whatever follows it.
    let follows_table = || is_among(tokens.word(last.wrapping_sub(1)), "FROM JOIN INTO UPDATE");
    if !(is_hole(&token.token) && is_hole(tokens.token(last))) || follows_table() {
        tokens.push(token);
    }
}
