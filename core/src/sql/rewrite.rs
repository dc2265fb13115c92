//! Edits to a statement's tokens, gathered first so that indexes stay valid, then made in one pass.

use std::ops::Range;

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tokens::invented;

pub(super) struct Rewriter {
    pub tokens: Vec<TokenWithSpan>,
    edits: Vec<(Range<usize>, Vec<TokenWithSpan>)>,
}

impl Rewriter {
    pub fn new(tokens: Vec<TokenWithSpan>) -> Self {
        Self { tokens, edits: Vec::new() }
    }

    /// Puts the tokens of `sql` in place of `range`, at the span of its first token.
    pub fn replace(&mut self, range: Range<usize>, sql: &str) {
        if !(range.is_empty() && sql.is_empty())
            && let Some(place) = self.tokens.get(range.start).or(self.tokens.last())
        {
            self.edits.push((range, invented(sql, place.span)));
        }
    }

    pub fn insert(&mut self, index: usize, sql: &str) {
        self.replace(index..index, sql);
    }

    pub fn inserted(&self) -> impl Iterator<Item = &Token> {
        self.edits.iter().flat_map(|(_, tokens)| tokens).map(|token| &token.token)
    }

    pub fn finish(mut self) -> Vec<TokenWithSpan> {
        if self.edits.is_empty() {
            return self.tokens;
        }
        self.edits.sort_by_key(|(range, _)| range.start);
        let mut result = Vec::with_capacity(self.tokens.len() + 8);
        let (mut rest, mut done) = (self.tokens.into_iter(), 0);
        for (range, tokens) in self.edits {
            result.extend(rest.by_ref().take(range.start.saturating_sub(done)));
            rest.by_ref().take(range.end.saturating_sub(done.max(range.start))).for_each(drop);
            result.extend(tokens);
            done = done.max(range.end);
        }
        result.extend(rest);
        result
    }
}
