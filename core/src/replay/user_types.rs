//! Enums, domains and composite types.

use std::sync::Arc;

use super::Replay;
use crate::model::{Column, Enum, Field, NamedType, Table, Type};
use crate::sql::HOLE;
use crate::sql::ddl::{Change, ColumnChange, Dependants, Name, TypeChange, TypeDefinition};

fn is_of(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Sql(sql) if sql.name == name)
}

fn field(column: &Column) -> Field {
    Field { name: column.name.clone(), ty: column.ty.clone(), nullable: true }
}

/// A label that is built at run time makes the whole list uncertain.
fn settle(labels: &mut Enum) {
    let before = labels.values.len();
    labels.values.retain(|label| !label.contains(HOLE));
    labels.uncertain |= labels.values.len() < before;
}

impl Replay<'_> {
    pub(super) fn create_type(&mut self, name: &Name, definition: &TypeDefinition, at: usize) {
        let (name, origin) = (self.new_name(name), (self.origin)(at));
        let exists = self.schema.enums.contains_key(&name) || self.schema.types.contains_key(&name);
        if name.contains(HOLE) || exists && self.guarded {
            return;
        }
        let (ty, default) = match definition {
            TypeDefinition::Enum(values) => {
                let mut labels =
                    Enum { values: values.clone(), enforced: true, origin, ..Enum::default() };
                settle(&mut labels);
                self.schema.enums.insert(name, labels);
                return;
            }
            TypeDefinition::Composite(columns) => {
                (Type::Struct(columns.iter().map(field).collect()), None)
            }
            TypeDefinition::Domain { base, default } => (self.resolved_type(base), default.clone()),
        };
        self.schema.types.insert(name, NamedType { ty, default, origin });
    }

    pub(super) fn alter_type(&mut self, name: &Name, changes: &[TypeChange]) {
        if name.name.contains(HOLE) && !changes.is_empty() {
            self.schema.enums.values_mut().for_each(|labels| labels.uncertain = true);
        }
        let Some(name) = self.find_type(name) else { return };
        for change in changes {
            if let Some(labels) = self.schema.enums.get_mut(&name) {
                change_labels(&mut labels.values, change);
                settle(labels);
            } else if let Some(NamedType { ty: Type::Struct(fields), .. }) =
                self.schema.types.get_mut(&name)
                && let TypeChange::Attribute(change) = change
            {
                change_fields(fields, change);
            }
        }
    }

    pub(super) fn rename_type(&mut self, from: &str, to: &str) {
        let schema = &mut *self.schema;
        if let Some(labels) = schema.enums.shift_remove(from) {
            schema.enums.insert(to.to_owned(), labels);
        }
        if let Some(named) = schema.types.shift_remove(from) {
            schema.types.insert(to.to_owned(), named);
        }
        let rename = |ty: &mut Type| match ty {
            Type::Sql(sql) if sql.name == from => sql.name = to.to_owned().into(),
            _ => {}
        };
        for named in schema.types.values_mut() {
            match &mut named.ty {
                Type::Struct(fields) => fields.iter_mut().for_each(|field| rename(&mut field.ty)),
                other => rename(other),
            }
        }
        for routine in &mut schema.routines {
            let columns = routine.parameters.iter_mut().chain(&mut routine.columns);
            columns.map(|column| &mut column.ty).chain([&mut routine.returns]).for_each(rename);
        }
        let has_it = |table: &Table| table.columns.iter().any(|column| is_of(&column.ty, from));
        for table in schema.tables.values_mut().filter(|table| has_it(table)) {
            Arc::make_mut(table).columns.iter_mut().for_each(|column| rename(&mut column.ty));
        }
    }

    pub(super) fn drop_type(&mut self, name: &str, dependants: Dependants, at: usize) {
        self.schema.enums.shift_remove(name);
        self.schema.types.shift_remove(name);
        if dependants == Dependants::Stay {
            return;
        }
        self.schema.routines.retain(|routine| {
            let columns = routine.parameters.iter().chain(&routine.columns);
            !columns.map(|column| &column.ty).chain([&routine.returns]).any(|ty| is_of(ty, name))
        });
        for table in self.schema.tables.values().cloned().collect::<Vec<_>>() {
            for column in table.columns.iter().filter(|column| is_of(&column.ty, name)) {
                match table.view_body() {
                    Some(_) => self.drop_table(&table.name, dependants, at),
                    None => self.drop_column(&table.name, &column.name, dependants, at),
                }
            }
        }
    }
}

fn change_labels(labels: &mut Vec<String>, change: &TypeChange) {
    let index_of =
        |label: &Option<String>| labels.iter().position(|known| Some(known) == label.as_ref());
    match change {
        TypeChange::AddLabel { label, before, after } if !labels.contains(label) => {
            let index = index_of(before).or(index_of(after).map(|index| index + 1));
            labels.insert(index.unwrap_or(labels.len()), label.clone());
        }
        TypeChange::RenameLabel(from, to) => {
            labels.iter_mut().filter(|label| *label == from).for_each(|label| label.clone_from(to));
        }
        _ => {}
    }
}

fn change_fields(fields: &mut Vec<Field>, change: &Change) {
    match change {
        Change::AddColumn(column, _) => fields.push(field(column)),
        Change::DropColumn(name, _) => fields.retain(|field| field.name != *name),
        Change::RenameColumn(from, to) => {
            fields
                .iter_mut()
                .filter(|field| field.name == *from)
                .for_each(|field| field.name.clone_from(to));
        }
        Change::AlterColumn(name, ColumnChange::Type(ty)) => {
            fields
                .iter_mut()
                .filter(|field| field.name == *name)
                .for_each(|field| field.ty = ty.clone());
        }
        _ => {}
    }
}
