//! Names in an expression: `a`, `s.a`, `s['a']` and `list[1].a`.

use std::borrow::Cow;

use sqlparser::ast::{AccessExpr, Expr, Ident, Subscript};

use super::Slot;
use super::expr::{Checker, Level};
use super::types::{Family, item_of};
use super::value::{Form, Value};
use crate::lance::names::Case;
use crate::model::Type;
use crate::rules::Rule;
use crate::source::Span;
use crate::sql::HOLE;
use crate::sql::tokens::bytes_of;

impl<'a> Checker<'a, '_> {
    pub(super) fn path<'e>(&mut self, names: &[Ident], level: Level) -> Value<'a, 'e> {
        let Some((first, members)) = names.split_first() else { return Value::unknown(0..0) };
        let span = bytes_of(first.span);
        if first.quote_style.is_none()
            && first.value.chars().eq([HOLE])
            && members.is_empty()
            && let Ok(index) = self.holes.binary_search_by_key(&span.start, |hole| hole.offset)
        {
            return Value { form: Form::Hole(index), ..Value::unknown(span) };
        }
        let is_exact = level == Level::Call || (first.quote_style.is_some() && members.is_empty());
        let case = if is_exact { Case::Exact } else { Case::Any };
        let before = self.names.analysis.problems.len();
        let Some((name, ty)) = self.names.column(&first.value, case, span.clone()) else {
            let is_qualifier = !members.is_empty() && first.value == self.names.table.name;
            if let Some(problem) =
                self.names.analysis.problems.get_mut(before).filter(|_| is_qualifier)
            {
                problem.help = Some("a filter names a column without its table".to_owned());
            }
            return Value::unknown(span);
        };
        let column = Value { ty: Cow::Borrowed(ty), form: Form::Column(name), span };
        members
            .iter()
            .fold(column, |owner, name| self.member(&owner, &name.value, bytes_of(name.span)))
    }

    pub(super) fn access<'e>(
        &mut self,
        root: &'e Expr,
        chain: &'e [AccessExpr],
        level: Level,
    ) -> Value<'a, 'e> {
        let mut value = self.value(root, level.below());
        let mut is_name = matches!(root, Expr::Identifier(_) | Expr::CompoundIdentifier(_));
        for step in chain {
            is_name &= matches!(step, AccessExpr::Dot(_));
            if let AccessExpr::Dot(Expr::Identifier(name)) = step
                && level == Level::Call
                && !is_name
            {
                let message =
                    "inside a function call, Lance takes no dot after an index".to_owned();
                self.names.report(Rule::InvalidFilter, bytes_of(name.span), message).help =
                    Some(format!("write `['{}']`", name.value));
            }
            value = match step {
                AccessExpr::Dot(Expr::Identifier(name)) => {
                    self.member(&value, &name.value, bytes_of(name.span))
                }
                AccessExpr::Subscript(Subscript::Index { index }) => {
                    let index = self.value(index, level.below());
                    match index.text() {
                        Some(name) => self.member(&value, name, index.span),
                        None => self.item(&value, &index),
                    }
                }
                _ => {
                    self.refuse("a slice", value.span.clone(), level);
                    Value { form: Form::Computed, ..value }
                }
            };
        }
        value
    }

    fn member<'e>(&mut self, owner: &Value<'a, 'e>, name: &str, span: Span) -> Value<'a, 'e> {
        let path = self.text.get(owner.span.clone()).unwrap_or_default();
        let ty = self.names.member(path, &owner.ty, name, span.clone()).clone();
        let form = owner.column().map_or(Form::Computed, Form::Member);
        Value { ty: Cow::Owned(ty), form, span: owner.span.start..span.end }
    }

    fn item<'e>(&mut self, list: &Value<'a, 'e>, index: &Value<'a, 'e>) -> Value<'a, 'e> {
        self.fill(index, || Slot::Value(Type::Int64));
        let family = Family::of(&list.ty);
        let is_open = matches!(index.form, Form::Hole(_));
        if !matches!(family, Family::List | Family::Unknown) && !is_open {
            self.mismatch(
                &[list],
                format!("only a list has numbered items, and this is {}", family.noun()),
            );
        }
        Value::computed(item_of(&list.ty).cloned().unwrap_or_default(), list.through(index))
    }
}
