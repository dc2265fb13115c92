//! What SQLite reads and sqlparser does not.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use crate::sql::rewrite::Rewriter;
use crate::sql::tokens::Tokens;

pub(super) fn close(rewriter: &mut Rewriter, at: usize) {
    let tokens = &rewriter.tokens[..];
    match tokens.keyword(at) {
        // A type is any words, and only its affinity counts: `CAST(a AS UNSIGNED BIG INT)`.
        Keyword::CAST if *tokens.token(at + 1) == Token::LParen => {
            let first = tokens.seek(at + 2, |index| tokens.keyword(index) == Keyword::AS) + 1;
            let count = (first..).take_while(|&index| !tokens.word(index).is_empty()).count();
            if count > 1 && !tokens.says(first, "DOUBLE PRECISION") {
                let words: Vec<_> =
                    (first..first + count).map(|index| tokens.word(index)).collect();
                rewriter.replace(first..first + count, &words.join("_"));
            }
        }
        Keyword::REPLACE
            if *tokens.token(at.wrapping_sub(1)) == Token::RParen
                && tokens.says(at + 1, "INTO") =>
        {
            rewriter.insert(at, "INSERT OR");
        }
        Keyword::FROM | Keyword::JOIN => super::parenthesized_tables(rewriter, at),
        _ => {}
    }
}
