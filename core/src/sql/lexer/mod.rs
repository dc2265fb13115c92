//! Text to sqlparser's tokens, as each engine reads it.
//!
//! sqlparser's own tokenizer gives up on a whole file at one bad quote, knows only its dialect's
//! placeholders, and makes a token of every space, which the parser then skips again at each look
//! ahead. Spans made here are bytes: see [`span_of`].

mod operators;
mod quoted;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tokens::{ends_operand, span_of};
use super::{HOLE, words};
use crate::model::Dialect;
use quoted::Escapes;

/// A quote or comment that opens at this offset and never closes.
pub(super) struct Unclosed(pub usize);

pub(super) struct Lexer<'a> {
    pub dialect: Dialect,
    pub text: &'a str,
    pub at: usize,
    /// What ends a statement; a MySQL script can change it.
    pub delimiter: &'a str,
    /// Inside MySQL's `/*! … */`, whose content the server runs.
    in_hint: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(dialect: Dialect, text: &'a str, at: usize) -> Self {
        Self { dialect, text, at, delimiter: ";", in_hint: false }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn is_postgres(&self) -> bool {
        matches!(self.dialect, Dialect::Postgres | Dialect::Lance)
    }

    pub fn skip_line(&mut self) {
        self.at = self.rest().find('\n').map_or(self.text.len(), |end| self.at + end + 1);
    }

    /// Moves to the next token, or to the end.
    pub fn skip_blank(&mut self) -> Result<(), Unclosed> {
        let mysql = self.dialect == Dialect::Mysql;
        loop {
            match self.byte(0) {
                b' ' | b'\t'..=b'\r' => self.at += 1,
                b'-' if self.byte(1) == b'-' && (!mysql || self.byte(2) <= b' ') => {
                    self.skip_line()
                }
                b'#' if mysql => self.skip_line(),
                b'/' if self.byte(1) == b'*' => self.skip_comment()?,
                b'*' if self.in_hint && self.byte(1) == b'/' => {
                    self.in_hint = false;
                    self.at += 2;
                }
                0xef if self.rest().starts_with('\u{feff}') => self.at += 3,
                _ => return Ok(()),
            }
        }
    }

    fn skip_comment(&mut self) -> Result<(), Unclosed> {
        let start = self.at;
        self.at += 2;
        if self.dialect == Dialect::Mysql && self.byte(0) == b'!' {
            self.at += 1;
            self.take_while(|byte| byte.is_ascii_digit());
            self.in_hint = true;
            return Ok(());
        }
        let mut depth = 1;
        while depth > 0 {
            match (self.byte(0), self.byte(1)) {
                (b'*', b'/') => (depth, self.at) = (depth - 1, self.at + 2),
                (b'/', b'*') if self.is_postgres() => (depth, self.at) = (depth + 1, self.at + 2),
                _ if self.at < self.text.len() => self.at += 1,
                _ if self.dialect == Dialect::Sqlite => break,
                _ => return Err(Unclosed(start)),
            }
        }
        Ok(())
    }

    /// Reads the token at which `skip_blank` stopped. `before` is the statement so far.
    pub fn token(&mut self, before: &[TokenWithSpan]) -> Result<TokenWithSpan, Unclosed> {
        let start = self.at;
        let previous = before.last().map(|token| &token.token);
        let after_operand = || previous.is_some_and(ends_operand);
        let token = match self.byte(0) {
            b'(' => self.single(Token::LParen),
            b')' => self.single(Token::RParen),
            b',' => self.single(Token::Comma),
            b';' => self.single(Token::SemiColon),
            b']' => self.single(Token::RBracket),
            b'\'' => Token::SingleQuotedString(self.string()?),
            b'"' if self.dialect == Dialect::Mysql => Token::DoubleQuotedString(self.string()?),
            b'"' => self.quoted_name('"', b'"')?,
            b'`' if self.dialect != Dialect::Postgres => self.quoted_name('`', b'`')?,
            b'[' if self.dialect == Dialect::Sqlite => self.quoted_name('[', b']')?,
            b'[' => self.single(Token::LBracket),
            b'.' if !self.byte(1).is_ascii_digit() || after_operand() => self.single(Token::Period),
            b'.' | b'0'..=b'9' => self.number(),
            b'$' => self.dollar()?,
            b'?' if !(self.is_postgres() && after_operand()) => self.placeholder(),
            b'@' if self.dialect == Dialect::Mysql => self.variable()?,
            b'@' if is_name_part(self.byte(1)) => self.placeholder(),
            b':' if self.byte(1) == b':' => {
                self.at += 1;
                self.single(Token::DoubleColon)
            }
            // `a[1:n]` and `a[:n]` are slices.
            b':' if is_name_part(self.byte(1))
                && !(self.is_postgres()
                    && (after_operand() || previous == Some(&Token::LBracket))) =>
            {
                self.placeholder()
            }
            byte if is_name_part(byte) => self.word(previous)?,
            _ => {
                let (token, length) = operators::read(self.dialect, self.rest());
                self.at += length;
                token
            }
        };
        Ok(TokenWithSpan::new(token, span_of(start..self.at)))
    }

    fn single(&mut self, token: Token) -> Token {
        self.at += 1;
        token
    }

    fn take_while(&mut self, keep: impl Fn(u8) -> bool) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&byte| keep(byte)).count();
    }

    fn take_name(&mut self) {
        let dollars = !self.delimiter.starts_with('$');
        self.take_while(|byte| is_name_part(byte) || (byte == b'$' && dollars));
    }

    fn word(&mut self, previous: Option<&Token>) -> Result<Token, Unclosed> {
        // PostgreSQL's `U&'…'` and `U&"…"`; their escapes are left as they are.
        if self.byte(0) | 0x20 == b'u'
            && self.byte(1) == b'&'
            && self.is_postgres()
            && b"'\"".contains(&self.byte(2))
        {
            self.at += 2;
            return Ok(self.token(&[])?.token);
        }
        if self.byte(1) == b'\''
            && let Some(string) = self.prefixed_string()?
        {
            return Ok(string);
        }
        let start = self.at;
        self.take_name();
        let text = &self.text[start..self.at];
        let qualified = previous == Some(&Token::Period) || self.byte(0) == b'.';
        Ok(words::token(text, if qualified { Keyword::NoKeyword } else { words::keyword(text) }))
    }

    fn number(&mut self) -> Token {
        let start = self.at;
        if self.byte(0) == b'0'
            && b"xob".contains(&(self.byte(1) | 0x20))
            && self.byte(2).is_ascii_hexdigit()
        {
            self.at += 2;
            self.take_while(|byte| byte.is_ascii_hexdigit());
            return Token::Number(self.text[start..self.at].to_owned(), false);
        }
        let digit = |byte: u8| byte.is_ascii_digit() || byte == b'_';
        self.take_while(digit);
        // In plpgsql, `1..9` is a range.
        if self.byte(0) == b'.' && self.byte(1) != b'.' {
            self.at += 1;
            self.take_while(digit);
        }
        let sign = usize::from(matches!(self.byte(1), b'+' | b'-'));
        if self.byte(0) | 0x20 == b'e' && self.byte(1 + sign).is_ascii_digit() {
            self.at += 1 + sign;
            self.take_while(digit);
        } else if self.dialect == Dialect::Mysql && self.byte(0).is_ascii_alphabetic() {
            self.take_name();
            return words::token(&self.text[start..self.at], Keyword::NoKeyword);
        }
        Token::Number(self.text[start..self.at].to_owned(), false)
    }

    fn placeholder(&mut self) -> Token {
        let start = self.at;
        let numbered = self.byte(0) == b'?' || self.byte(1).is_ascii_digit();
        self.at += 1;
        if numbered && !self.rest().starts_with(HOLE) {
            self.take_while(|byte| byte.is_ascii_digit());
        } else {
            self.take_while(is_name_part);
        }
        match &self.text[start..self.at] {
            text if text.contains(HOLE) => words::hole(),
            "$" => Token::Char('$'),
            text => Token::Placeholder(text.to_owned()),
        }
    }

    /// MySQL's `@name` and `@@scope.name`, as one word.
    fn variable(&mut self) -> Result<Token, Unclosed> {
        let start = self.at;
        self.take_while(|byte| byte == b'@');
        match self.byte(0) {
            quote @ (b'\'' | b'"' | b'`') => drop(self.quoted(quote, Escapes::None)?),
            _ => self.take_while(|byte| is_name_part(byte) || byte == b'.'),
        }
        Ok(words::token(&self.text[start..self.at], Keyword::NoKeyword))
    }
}

/// Every engine takes any character outside ASCII as part of a name.
pub(super) fn is_name_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
