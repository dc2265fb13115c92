//! Members of struct columns, which DataFusion writes as `s.a` and `t.s.a`.

use sqlparser::ast::Ident;

use super::analyzer::{Analyzer, object};
use super::blame::did_you_mean;
use super::scope::Field;
use super::value::{Form, Ty, Value};
use crate::model::Type;
use crate::rules::Rule;
use crate::suggest::closest;

impl<'a> Analyzer<'a> {
    /// The member that a dotted name means, unless it means a column.
    pub(super) fn struct_path(
        &mut self,
        parts: impl Iterator<Item = &'a Ident>,
    ) -> Option<Field<'a>> {
        let parts: Vec<&Ident> = parts.collect();
        let is_table =
            |ident: &&'a Ident| self.relations_named(None, &self.name(ident)).next().is_some();
        let length = parts.iter().position(is_table).map_or(1, |table| table + 2);
        let (column, members) =
            parts.split_at_checked(length).filter(|(_, members)| !members.is_empty())?;
        let last = self.name(members[members.len() - 1]);
        let owner = self.column(column.iter().copied());
        let Form::Column(stored) = owner.value.form else {
            return Some(Field::new(last, Value::default()));
        };
        let (mut ty, mut path) = (&stored.column.ty, stored.column.name.clone());
        for ident in members {
            let name = self.name(ident);
            let fields = match ty {
                Type::Unknown | Type::Blob => break,
                Type::Struct(fields) => &fields[..],
                _ => &[],
            };
            ty = fields
                .iter()
                .find(|field| field.name == name)
                .map_or(&Type::Unknown, |field| &field.ty);
            if fields.iter().all(|field| field.name != name) {
                let problem = self.report(
                    Rule::UnknownColumn,
                    Some(&ident.span),
                    format!("`{path}` has no field `{name}`"),
                );
                problem.object = Some(object(stored.table, Some(&format!("{path}.{name}"))));
                problem.help =
                    closest(&name, fields.iter().map(|field| &*field.name)).map(did_you_mean);
            }
            path = format!("{path}.{name}");
        }
        Some(Field {
            source: owner.source,
            ..Field::new(last, Value::new(Ty::declared(self.schema, ty), None))
        })
    }
}
