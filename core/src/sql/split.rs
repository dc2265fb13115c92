//! Finds where each statement of a script ends.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::lexer::{Lexer, Unclosed};
use super::limits::{self, MAX_STATEMENT_BYTES};
use super::tokens::{Tokens, bytes_of};
use super::words::is_among;
use crate::model::Dialect;
use crate::source::Span;

/// Each quote that never closes costs a search to the end, so only this many are stepped over.
const MAX_UNCLOSED: u32 = 16;

/// One statement's bytes, and its tokens as far as they were read.
pub(super) struct Piece {
    pub span: Span,
    pub tokens: Vec<TokenWithSpan>,
    pub fault: Option<String>,
}

pub(super) struct Splitter<'a> {
    lexer: Lexer<'a>,
    unclosed: u32,
}

impl<'a> Splitter<'a> {
    pub fn new(dialect: Dialect, text: &'a str, start: usize) -> Self {
        Self { lexer: Lexer::new(dialect, text, start), unclosed: 0 }
    }

    /// Steps over empty statements and over lines meant for the engine's command-line client.
    fn skip_to_statement(&mut self) -> Result<(), Unclosed> {
        let lexer = &mut self.lexer;
        loop {
            lexer.skip_blank()?;
            let rest = lexer.rest();
            if rest.starts_with(lexer.delimiter) {
                lexer.at += lexer.delimiter.len();
            } else if rest.starts_with('\\')
                || (lexer.dialect == Dialect::Sqlite && rest.starts_with('.'))
            {
                lexer.skip_line();
            } else if let Some((command, argument)) = rest.split_at_checked("delimiter ".len())
                && command.trim_ascii_end().eq_ignore_ascii_case("delimiter")
                && let Some(delimiter) = argument.split_ascii_whitespace().next()
            {
                lexer.delimiter = delimiter;
                lexer.skip_line();
            } else {
                return Ok(());
            }
        }
    }

    fn read(&mut self, piece: &mut Piece) -> Result<(), Unclosed> {
        let lexer = &mut self.lexer;
        let mut body = Body::default();
        loop {
            lexer.skip_blank()?;
            let rest = lexer.rest().as_bytes();
            let Some(first) = rest.first() else { return Ok(()) };
            let delimiter = lexer.delimiter.as_bytes();
            if *first == delimiter[0]
                && rest.starts_with(delimiter)
                && (delimiter != b";" || !body.is_open(lexer.dialect, &piece.tokens))
            {
                lexer.at += delimiter.len();
                return Ok(());
            }
            let token = lexer.token(&piece.tokens)?;
            piece.span.end = bytes_of(token.span).end;
            if piece.span.len() <= MAX_STATEMENT_BYTES {
                piece.tokens.push(token);
            } else {
                body = Body { seen: piece.tokens.len(), depth: 0 };
                piece.fault.get_or_insert_with(limits::too_long);
            }
        }
    }

    /// Gives up on a statement at the first semicolon after its unclosed quote.
    fn abandon(&mut self, piece: &mut Piece, Unclosed(start): Unclosed) {
        let text = self.lexer.text;
        self.unclosed += 1;
        let semicolon = text[start..].find(';').filter(|_| self.unclosed < MAX_UNCLOSED);
        self.lexer.at = semicolon.map_or(text.len(), |found| start + found);
        piece.span = piece.span.start.min(start)..self.lexer.at;
        piece.fault = Some("a quote or comment is never closed".to_owned());
    }

    /// In a dump, rows follow `COPY … FROM stdin;` up to a line of `\.`.
    fn skip_rows(&mut self, tokens: &[TokenWithSpan]) {
        if tokens.keyword(0) == Keyword::COPY
            && (0..tokens.len()).any(|index| tokens.says(index, "FROM STDIN"))
            && self.unclosed < MAX_UNCLOSED
        {
            match self.lexer.rest().find("\n\\.") {
                Some(end) => self.lexer.at += end + 1,
                None => self.unclosed += 1,
            }
        }
    }
}

impl Iterator for Splitter<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let found = self.skip_to_statement();
        let (start, left) = (self.lexer.at, self.lexer.text.len() - self.lexer.at);
        if found.is_ok() && left == 0 {
            return None;
        }
        let tokens = Vec::with_capacity((left / 4).min(64));
        let mut piece = Piece { span: start..start, tokens, fault: None };
        match found.and_then(|()| self.read(&mut piece)) {
            Ok(()) => self.skip_rows(&piece.tokens),
            Err(unclosed) => self.abandon(&mut piece, unclosed),
        }
        Some(piece)
    }
}

/// The blocks of a trigger, routine or rule, inside which a semicolon ends nothing.
#[derive(Default)]
struct Body {
    seen: usize,
    depth: usize,
}

impl Body {
    fn is_open(&mut self, dialect: Dialect, tokens: &[TokenWithSpan]) -> bool {
        let has_body =
            |index| is_among(tokens.word(index), "TRIGGER PROCEDURE FUNCTION EVENT RULE");
        let head = tokens.iter().take(10).take_while(|token| token.token != Token::LParen).count();
        if tokens.keyword(0) != Keyword::CREATE
            || !(1..head).take_while(|&index| !tokens.says(index, "TABLE")).any(has_body)
        {
            return false;
        }
        for index in self.seen.max(1)..tokens.len() {
            let opens_block = match dialect {
                Dialect::Sqlite => self.depth == 0,
                Dialect::Mysql => true,
                Dialect::Postgres | Dialect::Lance => tokens.says(index + 1, "ATOMIC"),
            };
            // The END of a CASE expression follows a value; that of a block follows a statement.
            let closes_block = || {
                (*tokens.token(index - 1) == Token::SemiColon
                    || is_among(tokens.word(index - 1), "BEGIN ATOMIC"))
                    && !is_among(tokens.word(index + 1), "IF LOOP WHILE REPEAT CASE")
            };
            match (tokens.token(index), tokens.keyword(index)) {
                (Token::LParen, _) if dialect == Dialect::Postgres => self.depth += 1,
                (Token::RParen, _) if dialect == Dialect::Postgres => self.close(),
                (_, Keyword::BEGIN) if opens_block => self.depth += 1,
                (_, Keyword::END) if closes_block() => self.close(),
                _ => {}
            }
        }
        self.seen = tokens.len();
        self.depth > 0
    }

    fn close(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }
}
