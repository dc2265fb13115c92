//! Reads names, keywords and groups from a run of tokens.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tree::{Code, Name};
use crate::model::{Dialect, Type};
use crate::source::Span;
use crate::sql::tokens::{Tokens, bytes_of, string_of};
use crate::sql::words::is_among;
use crate::sql::{HOLE, fold, types};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub dialect: Dialect,
    pub text: &'a str,
    /// What is still to be read.
    pub tokens: &'a [TokenWithSpan],
}

impl<'a> Cursor<'a> {
    pub fn is_done(&self) -> bool {
        self.tokens.is_empty()
    }

    pub fn peek(&self) -> &'a Token {
        self.tokens.token(0)
    }

    /// Whether the next token is one of these words.
    pub fn at(&self, words: &str) -> bool {
        is_among(self.tokens.word(0), words)
    }

    /// Whether the next token is a hole and nothing more.
    pub fn at_hole(&self) -> bool {
        let word = self.tokens.word(0);
        !word.is_empty() && word.chars().all(|character| character == HOLE)
    }

    /// The next `count` tokens, as a cursor of their own.
    pub fn take(&mut self, count: usize) -> Self {
        let (taken, rest) = self.tokens.split_at(count.min(self.tokens.len()));
        self.tokens = rest;
        Self { tokens: taken, ..*self }
    }

    /// Takes these words if they come next, all and in order.
    pub fn eat(&mut self, words: &str) -> bool {
        let found = self.tokens.says(0, words);
        if found {
            self.take(words.split(' ').count());
        }
        found
    }

    /// Takes the next token if it is one of these words.
    pub fn eat_any(&mut self, words: &str) -> bool {
        self.at(words) && !self.take(1).is_done()
    }

    pub fn eat_token(&mut self, token: &Token) -> bool {
        self.peek() == token && !self.take(1).is_done()
    }

    pub fn expect(&mut self, words: &str) -> Option<()> {
        self.eat(words).then_some(())
    }

    /// Steps over one token or one pair of parentheses.
    pub fn skip(&mut self) {
        if self.group().is_none() {
            self.take(1);
        }
    }

    /// Takes everything before the first of these words outside parentheses.
    pub fn until(&mut self, words: &str) -> Self {
        let tokens = self.tokens;
        self.take(tokens.seek(0, |index| is_among(tokens.word(index), words)))
    }

    /// Moves past the first place outside parentheses where these words stand in order.
    pub fn find(&mut self, words: &str) -> bool {
        let mut ahead = *self;
        ahead.take(self.tokens.seek(0, |index| self.tokens.says(index, words)));
        let found = ahead.eat(words);
        if found {
            *self = ahead;
        }
        found
    }

    /// What the parentheses that come next hold.
    pub fn group(&mut self) -> Option<Self> {
        self.eat_token(&Token::LParen).then(|| {
            let inner = self.take(self.tokens.seek(0, |_| false));
            self.take(1);
            inner
        })
    }

    /// The parts between commas.
    pub fn items(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let tokens = self.tokens;
            let item = self.take(tokens.seek(0, |index| tokens[index].token == Token::Comma));
            (!self.take(1).is_done() || !item.is_done()).then_some(item)
        })
        .filter(|item| !item.is_done())
    }

    pub fn identifier(&mut self) -> Option<String> {
        let name = match self.peek() {
            Token::Word(word) => fold(self.dialect, &word.value, word.quote_style).into_owned(),
            other if self.dialect.ignores_case() => string_of(other)?.to_owned(),
            _ => return None,
        };
        self.take(1);
        Some(name)
    }

    /// The first name of each item in the parentheses that come next.
    pub fn identifiers(&mut self) -> Vec<String> {
        let items = self.group().into_iter().flat_map(Self::items);
        items.filter_map(|mut item| item.identifier()).collect()
    }

    pub fn name(&mut self) -> Option<Name> {
        let mut name = Name { schema: None, span: self.next_span(), name: self.identifier()? };
        while self.eat_token(&Token::Period) {
            name.span = self.next_span();
            name.schema = Some(std::mem::replace(&mut name.name, self.identifier()?));
        }
        Some(name)
    }

    pub fn string(&mut self) -> Option<String> {
        let value = string_of(self.peek())?.to_owned();
        self.take(1);
        Some(value)
    }

    /// The code in the string that comes next.
    pub fn quoted_code(&mut self) -> Option<Code> {
        let quote = match self.peek() {
            Token::DollarQuotedString(string) => 2 + string.tag.as_ref().map_or(0, String::len),
            _ => 1,
        };
        Some(Code { offset: self.offset() + quote, sql: self.string()? })
    }

    /// The rest, as code.
    pub fn code(&self) -> Code {
        Code { sql: self.source().to_owned(), offset: self.offset() }
    }

    /// The rest, as a type.
    pub fn ty(&self) -> Type {
        types::from_tokens(self.dialect, self.tokens).map_or(Type::Unknown, Type::Sql)
    }

    /// Every name in the rest.
    pub fn names(mut self) -> Vec<String> {
        let mut names = Vec::new();
        while !self.is_done() {
            let mut token = self.take(1);
            if matches!(token.peek(), Token::Word(_)) {
                names.extend(token.identifier());
            }
        }
        names
    }

    fn next_span(&self) -> Span {
        self.tokens.first().map_or(0..0, |token| bytes_of(token.span))
    }

    pub fn offset(&self) -> usize {
        self.next_span().start
    }

    pub fn span(&self) -> Span {
        self.offset()..self.tokens.last().map_or(0, |token| bytes_of(token.span).end)
    }

    pub fn source(&self) -> &'a str {
        &self.text[self.span()]
    }
}
