//! Placeholders, their types, and the order in which a driver binds them.

use foldhash::HashMap;
use sqlparser::tokenizer::{Location, Span};

use super::Parameter;
use super::value::{Form, Ty, Value};

/// No engine binds more.
const MAX_NUMBER: usize = 250_000;

#[derive(Default)]
pub(super) struct Parameters<'a> {
    slots: Vec<Slot<'a>>,
    by_text: HashMap<&'a str, usize>,
}

struct Slot<'a> {
    text: &'a str,
    first: Location,
    ty: Option<Ty<'a>>,
    nullable: bool,
}

impl<'a> Parameters<'a> {
    /// The value of one use of a placeholder. Each `?` is a parameter of its own.
    pub(super) fn placeholder(&mut self, text: &'a str, at: &'a Span) -> Value<'a> {
        let next = self.slots.len();
        let index = if text == "?" { next } else { *self.by_text.entry(text).or_insert(next) };
        if index == next {
            self.slots.push(Slot { text, first: at.start, ty: None, nullable: false });
        }
        let slot = &mut self.slots[index];
        slot.first = slot.first.min(at.start);
        Value { ty: slot.ty.clone(), nullable: None, form: Form::Parameter(index), at: Some(at) }
    }

    /// The first place that asks for a type decides it, as on PostgreSQL.
    pub(super) fn expect(&mut self, slot: usize, ty: &Ty<'a>) {
        self.slots[slot].ty.get_or_insert_with(|| Ty { assumed: true, ..ty.clone() });
    }

    pub(super) fn type_of(&self, slot: usize) -> Option<Ty<'a>> {
        self.slots[slot].ty.clone()
    }

    pub(super) fn allow_null(&mut self, slot: usize) {
        self.slots[slot].nullable = true;
    }

    /// A numbered placeholder takes its place, and any other the one after the highest so far.
    pub(super) fn in_binding_order(mut self) -> Vec<Parameter> {
        self.slots.sort_by_key(|slot| slot.first);
        let mut bound: Vec<Parameter> = Vec::with_capacity(self.slots.len());
        for Slot { text, ty, nullable, .. } in self.slots {
            let number = text.strip_prefix(['$', '?']).and_then(|digits| digits.parse().ok());
            let number = number.filter(|number| (1..=MAX_NUMBER).contains(number));
            let place = number.unwrap_or(bound.len() + 1);
            if bound.len() < place {
                bound.resize(place, Parameter { name: None, ty: None, nullable: false });
            }
            let parameter = &mut bound[place - 1];
            if number.is_none() && text != "?" {
                parameter.name = Some(text.to_owned());
            }
            parameter.ty = parameter.ty.take().or_else(|| ty.map(Ty::into_sql));
            parameter.nullable |= nullable;
        }
        bound
    }
}
