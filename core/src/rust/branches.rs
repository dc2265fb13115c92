//! `if` chains, `match` arms and loops.

use super::syntax::{Syntax, Tokens};

/// A longer chain is a generated table, and is not looked into.
const MAX_BRANCHES: usize = 128;

/// One way through an `if` chain or a `match`.
#[derive(Debug, Clone)]
pub struct Branch {
    /// The condition or pattern; empty for `else`.
    pub condition: Tokens,
    /// With its braces, where it has any.
    pub body: Tokens,
}

impl Syntax {
    /// The branches of the `if` or `match` at `keyword`, and the token after it.
    pub fn branches(&self, keyword: usize) -> Option<(Vec<Branch>, usize)> {
        let end = self.group_of(keyword).end;
        // A struct pattern in `if let` has braces too, but an `=` follows them.
        let block_after = |at: usize| {
            self.level(at..end).find(|&open| self.is(open, b'{') && !self.is(self.next(open), b'='))
        };
        let mut branches = Vec::new();
        if self.is_word(keyword, "match") {
            let block = block_after(keyword)?;
            let mut rest = self.inside(block);
            while let Some(arrow) = self.level(rest.clone()).find(|&at| self.is_pair(at, b"=>")) {
                (branches.len() < MAX_BRANCHES).then_some(())?;
                let start = arrow + 2;
                let end = if self.is(start, b'{') {
                    self.next(start)
                } else {
                    self.statement(start).end.max(start)
                };
                branches.push(Branch { condition: rest.start..arrow, body: start..end });
                rest.start = end + usize::from(self.is(end, b','));
            }
            return Some((branches, self.next(block)));
        }
        let mut at = keyword;
        self.is_word(at, "if").then_some(())?;
        loop {
            let block = block_after(at).filter(|_| branches.len() < MAX_BRANCHES)?;
            branches.push(Branch {
                condition: (at + 1).min(block)..block,
                body: block..self.next(block),
            });
            at = self.next(block);
            if !self.is_word(at, "else") {
                return Some((branches, at));
            }
            at += 1;
        }
    }

    /// The `if` chain or `match` that `at` stands directly in a branch of, and that branch's index.
    /// `at` is the opening brace of an `if` or `else` block, or any token of a match arm's level.
    pub fn branch_of(&self, at: usize) -> Option<(Vec<Branch>, usize)> {
        let find = |keyword: usize| {
            let (branches, _) = self.branches(keyword)?;
            let index = branches.iter().position(|branch| branch.body.contains(&at))?;
            Some((branches, index))
        };
        let keyword_before = |token: usize, word: &str| {
            let is_first = |&keyword: &usize| {
                self.is_word(keyword, word) && !self.is_word(keyword.wrapping_sub(1), "else")
            };
            self.before(token).take(512).take_while(|&other| !self.is(other, b';')).find(is_first)
        };
        let in_if = || self.is(at, b'{').then(|| keyword_before(at, "if")).flatten().and_then(find);
        let in_match = || {
            self.parent(at)
                .filter(|&open| self.is(open, b'{'))
                .and_then(|open| keyword_before(open, "match"))
                .and_then(find)
        };
        in_if().or_else(in_match)
    }
}
