//! Puts each named type's last definition in the place of its name.

use std::sync::Arc;

use super::merge::Merged;
use super::references::dangling;
use crate::finding::InputError;
use crate::model::{Enum, Named, NamedType, Origin, Type};

/// How many lists, fields and names one type may have, counting those of the types that it names.
const MAX_PARTS: usize = 10_000;

impl Merged {
    pub(super) fn substitute_named_types(&mut self) -> Result<(), InputError> {
        let mut types = std::mem::take(&mut self.core_types);
        types.extend(self.schema.types.clone());
        let (schema, documents) = (&mut self.schema, &self.documents);
        let names = Names { types: &types, enums: &schema.enums };
        let own = schema.types.values_mut().map(|named| (&mut named.ty, &named.origin));
        let shared = schema.interfaces.values_mut().flat_map(|interface| &mut interface.columns);
        let held = schema.tables.values_mut().flat_map(|table| &mut Arc::make_mut(table).columns);
        for (ty, origin) in
            own.chain(shared.chain(held).map(|column| (&mut column.ty, &column.origin)))
        {
            let result = names.substitute(ty, origin, &mut Walk::default(), 0);
            // DDL may use a type that is defined out of sight.
            if origin.location.as_ref().is_some_and(|at| documents.contains(&at.file)) {
                result?;
            }
        }
        Ok(())
    }
}

struct Names<'a> {
    types: &'a Named<NamedType>,
    enums: &'a Named<Enum>,
}

#[derive(Default)]
struct Walk {
    /// The names being substituted, outermost first.
    open: Vec<String>,
    parts: usize,
}

impl Names<'_> {
    fn substitute(
        &self,
        ty: &mut Type,
        origin: &Origin,
        walk: &mut Walk,
        depth: usize,
    ) -> Result<(), InputError> {
        let fail =
            |message| InputError { location: origin.location.clone(), ..InputError::new(message) };
        walk.parts += 1;
        if depth > Type::MAX_DEPTH || walk.parts > MAX_PARTS {
            let depth = Type::MAX_DEPTH;
            return Err(fail(format!(
                "the type is past the limit of {depth} levels or {MAX_PARTS} parts"
            )));
        }
        let Type::Enum(name) = ty else {
            return (ty.members_mut().into_iter())
                .try_for_each(|member| self.substitute(member, origin, walk, depth + 1));
        };
        if self.enums.contains_key(name) {
            return Ok(());
        }
        if let Some(start) = walk.open.iter().position(|open| open == name) {
            return Err(fail(format!(
                "types form a cycle: {} -> {name}",
                walk.open[start..].join(" -> ")
            )));
        }
        let Some(named) = self.types.get(name) else {
            let declared = self.types.keys().chain(self.enums.keys()).map(String::as_str);
            let known = Vec::from_iter(Type::keywords()).into_iter().chain(declared);
            let error =
                dangling(origin.location.clone(), format!("unknown type `{name}`"), name, known);
            let other = "a type is built in, such as int64, float64 or string, or declared under \
                         `enums` or `types`; an engine's own is written sql(NAME)";
            return Err(if error.help.is_some() { error } else { error.with_help(other) });
        };
        walk.open.push(name.clone());
        *ty = named.ty.clone();
        self.substitute(ty, &named.origin, walk, depth + 1)?;
        walk.open.pop();
        Ok(())
    }
}
