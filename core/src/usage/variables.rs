//! Patterns, the variables that they bind, and how far each variable reaches.

use super::trace::{Place, Tracer};
use super::value::{Base, Layer, Value};
use crate::rust::{Kind, Syntax, Tokens};

/// How many tokens after its binding a variable is looked for.
const MAX_REACH: usize = 16_384;
/// How many tokens of one level a pattern or a condition is taken to have.
const MAX_HEADER: usize = 96;

impl Tracer<'_, '_> {
    /// Matches `value` to a pattern, which may have a type, and whose variables live in `reach`.
    pub fn pattern(
        &mut self,
        place: Place<'_>,
        pattern: Tokens,
        reach: Tokens,
        value: Value,
    ) -> Option<()> {
        let syntax = place.syntax;
        let colon = syntax.level(pattern.clone()).find(|&at| syntax.is_colon(at));
        if colon.and_then(|colon| self.annotated(place, colon + 1..pattern.end, value)).is_some() {
            return Some(());
        }
        let end = colon.unwrap_or(pattern.end);
        let is_modifier =
            |at: usize| syntax.is(at, b'&') || matches!(syntax.text(at), "ref" | "mut");
        let first = (pattern.start..end).find(|&at| !is_modifier(at))?;
        if syntax.is(first, b'(') && syntax.is(first + 2, b',') {
            let second = first + 3..syntax.mate(first);
            return self.pattern(place, second, reach, value.out_of(Layer::Numbered)?);
        }
        let name = syntax.ident(first)?;
        if matches!(name, "Some" | "Ok") && syntax.is(first + 1, b'(') {
            return self.pattern(
                place,
                syntax.inside(first + 1),
                reach,
                value.out_of(Layer::Maybe)?,
            );
        }
        (first + 1 == end && !name.starts_with(char::is_uppercase) && name != "_").then_some(())?;
        let value = match value.base {
            _ if !syntax.is_word(first - 1, "mut") => value,
            Base::Sql => return None,
            _ => value.uncounted(),
        };
        self.variable(place, name, reach, value);
        Some(())
    }

    /// Follows each use of a variable, until it is given another value.
    fn variable(&mut self, place: Place<'_>, name: &str, reach: Tokens, value: Value) {
        let syntax = place.syntax;
        let reach = reach.start..reach.end.min(reach.start + MAX_REACH);
        let (mut hidden, mut end): (Vec<Tokens>, usize) = (Vec::new(), reach.end);
        for at in syntax.mentions(name, reach.clone()) {
            let is_other = (syntax.is(at - 1, b'.') && !syntax.is(at.wrapping_sub(2), b'.'))
                || syntax.is(at - 1, b':') && !syntax.is_colon(at - 1)
                || syntax.is(at + 1, b'(')
                || hidden.iter().any(|part| part.contains(&at));
            if at >= end {
                break;
            } else if is_other {
                continue;
            }
            if let Some(part) = syntax.rebinding(at) {
                if part.end >= reach.end { end = end.min(part.start) } else { hidden.push(part) }
            } else if syntax.is_assignment(at + 1) {
                let is_extended = matches!(value.base, Base::Query { .. })
                    && syntax.is_word(at + 2, name)
                    && syntax.is_word(at + 4, "bind");
                if !is_extended {
                    end = end.min(syntax.statement(at).end);
                }
            } else if !(value.is_shared && syntax.is_conditional(at, reach.start)) {
                self.follow(place, at..at + 1, value);
            }
        }
    }
}

impl Syntax {
    /// A `:` that is not half of a `::`.
    pub(super) fn is_colon(&self, at: usize) -> bool {
        self.is(at, b':') && !self.is_pair(at, b"::") && !self.is_pair(at.wrapping_sub(1), b"::")
    }

    /// The value of the `let`, `if let` or `while let` at `keyword`, and where its variables live.
    pub(super) fn let_reach(&self, keyword: usize) -> Option<(Tokens, Tokens)> {
        let group = self.group_of(keyword);
        let rest = |from: usize| self.level(from..group.end);
        let equals = rest(keyword).find(|&at| self.is(at, b'=') || self.is(at, b';'))?;
        let is_condition = matches!(self.text(keyword.wrapping_sub(1)), "if" | "while" | "&");
        if is_condition {
            let end = rest(equals).find(|&at| self.is(at, b'{') || self.is_pair(at, b"&&"))?;
            let block = rest(end).find(|&at| self.is(at, b'{'))?;
            return Some((equals + 1..end, end..self.mate(block)));
        }
        let semicolon = rest(equals).find(|&at| self.is(at, b';'))?;
        // The `else` of a `let` never follows a brace; that of an `if` always does.
        let otherwise = self.mate(semicolon - 1).wrapping_sub(1);
        let has_else = self.is_word(otherwise, "else") && !self.is(otherwise - 1, b'}');
        Some((equals + 1..if has_else { otherwise } else { semicolon }, semicolon..group.end))
    }

    /// If the name at `at` may be bound here, the tokens in which it means the new variable.
    pub(super) fn rebinding(&self, at: usize) -> Option<Tokens> {
        if matches!(self.kind(at + 1), Some(Kind::Punct(b'.' | b'?') | Kind::Open(b'['))) {
            return None;
        }
        let is_pattern = |&open: &usize| {
            let name = self.ident(open.wrapping_sub(1));
            let is_type = name.is_some_and(|name| name.starts_with(char::is_uppercase));
            is_type || (!self.is(open, b'{') && self.callee(open).is_none())
        };
        let mut parts = std::iter::once(at).chain(self.ancestors(at).take_while(is_pattern));
        parts.find_map(|part| self.bound_by(part)).or_else(|| {
            // A parameter of a function inside this one.
            let item = self.items_around(at).next()?;
            item.body.as_ref().filter(|body| at < body.start).cloned()
        })
    }

    /// The reach of the pattern that the token `at` is a part of, at the pattern's own level.
    fn bound_by(&self, at: usize) -> Option<Tokens> {
        let group = self.group_of(at);
        let later = || self.level(self.next(at)..group.end).take(MAX_HEADER);
        for token in self.before(at).take(MAX_HEADER) {
            match self.text(token) {
                "let" => {
                    return Some(self.let_reach(token).map_or(at..group.end, |(_, reach)| reach));
                }
                "for" => return Some(self.inside(later().find(|&open| self.is(open, b'{'))?)),
                "|" if self.opens_closure(token) => {
                    let bar = later().find(|&bar| self.is(bar, b'|'))?;
                    return Some(at..self.statement(bar).end);
                }
                "|" | ";" | "=" | "in" | "." | "{" => break,
                _ => {}
            }
        }
        let ends = |&token: &usize| {
            self.is_pair(token, b"=>")
                || self.is(token, b';')
                || self.is(token, b',')
                || self.is(token, b'{')
        };
        let arrow = later().find(ends).filter(|&token| self.is(token, b'='))?;
        let is_block = self.is(arrow + 2, b'{');
        Some(at..if is_block { self.next(arrow + 2) } else { self.statement(arrow + 2).end })
    }

    fn opens_closure(&self, bar: usize) -> bool {
        let before = bar.wrapping_sub(1);
        let follows_operator = matches!(
            self.kind(before),
            Some(Kind::Open(_) | Kind::Punct(b',' | b'=' | b';' | b':' | b'&'))
        );
        follows_operator
            || self.is_pair(bar.wrapping_sub(2), b"=>")
            || matches!(self.text(before), "move" | "async" | "return")
    }

    /// Whether code that comes to `start` may, without failing, never come to `at`.
    fn is_conditional(&self, at: usize, start: usize) -> bool {
        let is_guarded = |token: usize| {
            let header = self.before(token).take(MAX_HEADER).take_while(|&other| {
                other >= start
                    && !self.is(other, b';')
                    && !self.is(other, b'{')
                    && !self.is(other, b',')
            });
            let is_block = token != at && self.is(token, b'{');
            header.into_iter().any(|other| match self.text(other) {
                "if" | "else" | "match" | "while" => is_block,
                "then" | "|" | "#" => true,
                _ => self.is_pair(other, b"&&") || self.is_pair(other, b"=>"),
            })
        };
        let leaves = |token: usize| match self.ident(token) {
            Some("return") => !self.is_word(token + 1, "Err"),
            word => matches!(word, Some("continue" | "break")),
        };
        std::iter::once(at)
            .chain(self.ancestors(at).take_while(|&open| open > start))
            .any(is_guarded)
            || (start..at).any(leaves)
    }
}
