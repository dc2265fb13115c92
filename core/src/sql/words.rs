//! Word tokens, and which of them are keywords.

use std::sync::LazyLock;

use sqlparser::keywords::{ALL_KEYWORDS, ALL_KEYWORDS_INDEX, Keyword};
use sqlparser::tokenizer::{Token, Word};

use super::HOLE;

/// Keywords of other engines. sqlparser would not take them as names everywhere; ours do.
const FOREIGN: &str = "ANTI APPLY ASOF BOX CIRCLE CLUSTER CONNECT DIRECTORY DISTRIBUTE FINAL \
    FORMAT GLOBAL LINE LOCAL LSEG MATCH_CONDITION MATCH_RECOGNIZE MINUS OPEN OUTPUT OVERWRITE \
    PIVOT POINT POLYGON PREWHERE QUALIFY SAFE_CAST SAMPLE SEMI SETTINGS SORT START STRUCT TOP \
    TRY_CAST UNPIVOT VIEW";

const LONGEST_KEYWORD: usize = 32;

static KEYWORDS: LazyLock<foldhash::HashMap<&'static [u8], Keyword>> = LazyLock::new(|| {
    let names = ALL_KEYWORDS.iter().map(|name| name.as_bytes());
    let mut keywords: foldhash::HashMap<_, _> =
        names.zip(ALL_KEYWORDS_INDEX.iter().copied()).collect();
    for name in FOREIGN.split_whitespace() {
        keywords.remove(name.as_bytes());
    }
    keywords
});

pub(crate) fn keyword(text: &str) -> Keyword {
    let mut buffer = [0; LONGEST_KEYWORD];
    let Some(upper) = buffer.get_mut(..text.len()) else { return Keyword::NoKeyword };
    upper.copy_from_slice(text.as_bytes());
    upper.make_ascii_uppercase();
    KEYWORDS.get(&*upper).copied().unwrap_or(Keyword::NoKeyword)
}

pub(super) fn token(text: &str, keyword: Keyword) -> Token {
    Token::Word(Word { value: text.to_owned(), quote_style: None, keyword })
}

pub(super) fn quoted(value: String, quote: char) -> Token {
    Token::Word(Word { value, quote_style: Some(quote), keyword: Keyword::NoKeyword })
}

pub(super) fn hole() -> Token {
    token(HOLE.encode_utf8(&mut [0; 4]), Keyword::NoKeyword)
}

/// Whether `word` is among `list`'s words, which spaces part, in any letter case.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
