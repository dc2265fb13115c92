//! Lance's dialect for sqlparser, and its tokens.

use std::any::TypeId;

use sqlparser::ast::Expr;
use sqlparser::dialect::{Dialect, GenericDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

use super::Quotes;
use crate::sql::tokens::span_of;
use crate::sql::{HOLE, balanced_chain};

/// Answers as the generic dialect when asked what it is, but has none of that dialect's options.
#[derive(Debug)]
pub(super) struct Grammar(pub Quotes);

impl Dialect for Grammar {
    fn dialect(&self) -> TypeId {
        GenericDialect.dialect()
    }

    fn is_identifier_start(&self, character: char) -> bool {
        character == HOLE || GenericDialect.is_identifier_start(character)
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character == HOLE || GenericDialect.is_identifier_part(character)
    }

    fn is_delimited_identifier_start(&self, character: char) -> bool {
        character == '`' || (character == '"' && self.0 == Quotes::Names)
    }

    fn supports_bitwise_shift_operators(&self) -> bool {
        true
    }

    fn parse_infix(
        &self,
        parser: &mut Parser,
        left: &Expr,
        level: u8,
    ) -> Option<Result<Expr, ParserError>> {
        // The sqlparser of Lance 14 gives this operator all that follows, AND and OR included.
        let (is, not, distinct, from) =
            (Keyword::IS, Keyword::NOT, Keyword::DISTINCT, Keyword::FROM);
        if parser.parse_keywords(&[is, distinct, from])
            || parser.parse_keywords(&[is, not, distinct, from])
        {
            return Some(
                parser
                    .parse_expr()
                    .map(|right| Expr::IsDistinctFrom(Box::new(left.clone()), Box::new(right))),
            );
        }
        let is_chain = parser.peek_keyword(Keyword::AND) || parser.peek_keyword(Keyword::OR);
        is_chain.then(|| balanced_chain(parser, left, level))
    }
}

/// The tokens of `text`, with spans in bytes; or else why there are none, and at which byte.
pub(super) fn tokenize(text: &str, quotes: Quotes) -> Result<Vec<TokenWithSpan>, (String, usize)> {
    let mut cursor = Cursor { text, offset: 0, place: Location::new(1, 1) };
    let mut tokens = Tokenizer::new(&Grammar(quotes), text)
        .tokenize_with_location()
        .map_err(|error| (error.message, cursor.advance(error.location)))?;
    tokens.retain_mut(|token| {
        token.span = span_of(cursor.advance(token.span.start)..cursor.advance(token.span.end));
        if token.token == Token::DoubleEq {
            token.token = Token::Eq;
        }
        !matches!(token.token, Token::Whitespace(_))
    });
    Ok(tokens)
}

/// Turns ascending lines and columns into bytes, in one pass.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    place: Location,
}

impl Cursor<'_> {
    fn advance(&mut self, to: Location) -> usize {
        while self.place < to
            && let Some(character) = self.text[self.offset..].chars().next()
        {
            self.offset += character.len_utf8();
            self.place = match character {
                '\n' => Location::new(self.place.line + 1, 1),
                _ => Location::new(self.place.line, self.place.column + 1),
            };
        }
        self.offset
    }
}
