//! A script's comments and docstrings, and the directives in them.

use schemalint_core::directive::{self, Directives};
use schemalint_core::source::Span;

use super::Script;
use super::tree::{Id, Kind};

impl Script {
    /// The docstring, or the run of comments, that holds a byte.
    pub fn comment_at(&self, offset: usize) -> Option<Span> {
        let id = self.node_at(offset);
        if self.kind(id) != Kind::Comment {
            let literal = std::iter::once(id)
                .chain(self.ancestors(id))
                .find(|&it| self.kind(it) == Kind::Literal)?;
            return (self.kind(self.parent(literal)?) == Kind::Statement)
                .then(|| self.contents(literal).0);
        }
        let touches = |before: Id| {
            let gap = self.source.text.get(self.span(before).end..self.span(before + 1).start);
            [before, before + 1].iter().all(|&it| self.kind(it) == Kind::Comment)
                && gap.is_some_and(|gap| gap.trim().is_empty())
        };
        let first = (0..id).rev().take_while(|&before| touches(before)).last().unwrap_or(id);
        let last = (id..self.nodes.len() - 1)
            .take_while(|&before| touches(before))
            .last()
            .map_or(id, |before| before + 1);
        Some(self.span(first).start..self.span(last).end)
    }

    /// Adds the directives of its comments. Each covers the statement that it trails, or else the
    /// next statement or definition.
    pub fn add_directives(&self, into: &mut Directives) {
        let source = &self.source;
        for id in (0..self.nodes.len()).filter(|&id| self.kind(id) == Kind::Comment) {
            for (offset, kind) in directive::parse(self.text(id)) {
                let covered = self.covered_by(id);
                into.add(
                    kind,
                    source.locate(self.span(id).start + offset),
                    source.locate(covered.start)..source.locate(covered.end),
                );
            }
        }
    }

    fn covered_by(&self, comment: Id) -> Span {
        let before = self.source.text[..self.span(comment).start].trim_end_matches([' ', '\t']);
        let at = if before.is_empty() || before.ends_with('\n') {
            let is_code = |&id: &Id| !matches!(self.kind(id), Kind::Comment | Kind::Block);
            let next = (comment..self.nodes.len()).find(is_code).unwrap_or(comment);
            return self.span(next);
        } else {
            self.node_at(before.len() - 1)
        };
        let is_statement = |&id: &Id| {
            self.parent(id).is_some_and(|outer| {
                matches!(self.kind(outer), Kind::Block | Kind::If | Kind::Else)
            })
        };
        self.span(
            std::iter::once(at).chain(self.ancestors(at)).find(is_statement).unwrap_or(comment),
        )
    }
}
