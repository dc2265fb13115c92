//! `for` loops over lists that are spelled out, whose variable takes each value in turn.

use super::eval::{Evaluator, Expression};
use super::items::ItemKind;
use super::syntax::Tokens;
use crate::text::Text;

impl<'a> Evaluator<'a> {
    /// The chosen value of `name`, where a loop around `place` binds it from such a list.
    pub(super) fn loop_variable(&mut self, place: &Expression<'a>, name: &str) -> Option<Text> {
        let syntax = self.syntax(place.file);
        let (pattern, list) = syntax.ancestors(place.tokens.start).find_map(|block| {
            let header = syntax.statement(block).start..block;
            let keyword = syntax.level(header.clone()).find(|&at| syntax.is_word(at, "in"))?;
            let pattern = header.start + 1..keyword;
            let binds = syntax.is_word(header.start, "for")
                && pattern.clone().any(|at| syntax.is_word(at, name));
            binds.then_some((pattern, keyword + 1..block))
        })?;
        let (list, open) = self.list(place.with(list))?;
        let holder = self.syntax(list.file);
        let items = holder.arguments(open);
        let mut item = items.get(self.choose(items.len())?)?.clone();
        if let Some(tuple) = pattern.into_iter().find(|&at| syntax.is(at, b'(')) {
            let is_named = |part: &Tokens| syntax.is_word(part.end.wrapping_sub(1), name);
            let position = syntax.arguments(tuple).iter().position(is_named)?;
            item = holder
                .arguments(Some(item.start).filter(|&at| holder.is(at, b'('))?)
                .get(position)?
                .clone();
        }
        Some(self.expression(&list.with(item)))
    }

    /// The surroundings and the opening bracket of the array that an expression iterates over.
    fn list(&self, mut expression: Expression<'a>) -> Option<(Expression<'a>, usize)> {
        const ITERATES: [&str; 4] = ["iter", "into_iter", "copied", "cloned"];
        for _ in 0..4 {
            let syntax = self.syntax(expression.file);
            let start = expression
                .tokens
                .clone()
                .find(|&at| !matches!(syntax.text(at), "&" | "vec" | "!"))?;
            let (name, end) = if syntax.is(start, b'[') {
                (start, syntax.next(start))
            } else {
                syntax.path_end(start)
            };
            let is_plain =
                |at: usize| syntax.ident(at).is_none_or(|method| ITERATES.contains(&method));
            (end..expression.tokens.end).all(is_plain).then_some(())?;
            if syntax.is(start, b'[') {
                return Some((expression, start));
            }
            expression = match syntax.local(syntax.ident(name)?, start) {
                Some(local) => Some(expression.with(local.value)).filter(|_| !local.is_mutable)?,
                None => {
                    let (file, constant) = self.code.item(
                        ItemKind::Constant,
                        syntax.text(name),
                        None,
                        expression.file,
                        start,
                    )?;
                    Expression::new(file, constant.body.clone()?)
                }
            };
        }
        None
    }
}
