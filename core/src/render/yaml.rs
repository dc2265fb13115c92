//! A schema as a `schema.yaml` that needs no profiles.

use crate::declared::{self, ByName, DefaultValue, Document, Form, Name};
use crate::finding::InputError;
use crate::model::{
    Column, ConstraintKind, Dialect, Generated, Origin, Schema, Table, TableKind, Uncertain,
};

/// A file that resolves to a schema with no difference from this one.
pub fn yaml(schema: &Schema) -> Result<String, InputError> {
    let dialect = schema.dialect;
    let mut document = Document {
        dialect: Some(dialect.into()),
        extensions: schema.extensions.clone(),
        sequences: schema.sequences.clone(),
        search_path: schema.search_path.clone(),
        routines: schema.routines.clone(),
        triggers: schema.triggers.clone(),
        uncertain: uncertain(&schema.uncertain),
        ..Document::default()
    };
    for routine in &mut document.routines {
        (routine.origin, routine.body.location) = (Origin::default(), None);
        let columns = routine.parameters.iter_mut().chain(&mut routine.columns);
        columns.for_each(|column| column.origin = Origin::default());
    }
    for trigger in &mut document.triggers {
        (trigger.origin, trigger.body.location) = (Origin::default(), None);
    }
    for (type_name, named) in &schema.types {
        let ty = named.ty.to_string();
        let long = declared::NamedType { default: named.default.clone(), ..ty.clone().into() };
        document.types.insert(name(type_name), Form::shortest(ty, long));
    }
    for (enum_name, found) in &schema.enums {
        let values: Vec<_> = found.values.iter().map(|value| name(value)).collect();
        let long = declared::Enum {
            values: values.clone(),
            enforced: Some(found.enforced)
                .filter(|enforced| *enforced != (dialect == Dialect::Postgres)),
            uncertain: found.uncertain,
            description: found.description.clone(),
            meta: found.meta.clone(),
        };
        document.enums.insert(name(enum_name), Form::shortest(values, long));
    }
    for (interface_name, interface) in &schema.interfaces {
        let declared = declared::Interface {
            description: interface.description.clone(),
            meta: interface.meta.clone(),
            columns: columns(dialect, &interface.columns),
        };
        document.interfaces.insert(name(interface_name), declared);
    }
    for found in schema.tables.values() {
        let section = match found.kind {
            TableKind::Table | TableKind::Virtual(_) => &mut document.tables,
            TableKind::Edge(_) => &mut document.edges,
            TableKind::View(_) | TableKind::MaterializedView(_) => &mut document.views,
        };
        section.insert(name(&found.name), table(schema, found));
        // `implements` would bring back the columns that were taken out.
        let interfaces =
            found.implements.iter().filter_map(|interface| schema.interfaces.get(interface));
        let missing = interfaces
            .flat_map(|interface| &interface.columns)
            .filter(|column| found.column(dialect, &column.name).is_none());
        document
            .disable
            .extend(missing.map(|column| name(&format!("{}.{}", found.name, column.name))));
    }
    crate::yaml::to_string(&document)
}

fn table(schema: &Schema, table: &Table) -> declared::Table {
    let mut declared = declared::Table {
        description: table.description.clone(),
        renamed_from: table.renamed_from.as_deref().map(name),
        without_rowid: table.without_rowid,
        parents: table.parents.clone(),
        implements: table.implements.iter().map(|interface| name(interface)).collect(),
        key: (!table.key.is_empty()).then(|| table.key.clone().into()),
        meta: table.meta.clone(),
        columns: columns(schema.dialect, &table.columns),
        uncertain: uncertain(&table.uncertain),
        materialized: matches!(table.kind, TableKind::MaterializedView(_)),
        ..declared::Table::default()
    };
    match &table.kind {
        TableKind::Table => {}
        TableKind::Virtual(module) => declared.module = Some(module.clone()),
        TableKind::View(body) | TableKind::MaterializedView(body) => {
            declared.sql = Some(name(&body.sql))
        }
        TableKind::Edge(edge) => {
            (declared.from, declared.to) = (Some(name(&edge.from)), Some(name(&edge.to)));
            declared.cardinality = Some(edge.cardinality.to_string().into());
        }
    }
    for constraint in &table.constraints {
        let (name, columns) = (constraint.name.clone(), constraint.columns.clone());
        let on = |name, columns: Vec<String>| {
            Form::shortest(columns.clone(), declared::OnColumns { name, columns }).into()
        };
        match constraint.kind.clone() {
            ConstraintKind::Unique => declared.unique.push(on(name, columns)),
            ConstraintKind::Exclusion => declared.exclusions.push(on(name, columns)),
            ConstraintKind::Check(sql) => {
                declared.checks.push(
                    Form::shortest(sql.clone(), declared::Check { name, sql, columns }).into(),
                );
            }
            ConstraintKind::ForeignKey { table, columns: references } => {
                let has_all = |other: &Table| {
                    references.iter().all(|name| other.column(schema.dialect, name).is_some())
                };
                let external = !schema.table(&table).is_some_and(has_all);
                declared.foreign_keys.push(
                    declared::ForeignKey { name, columns, table, references, external }.into(),
                );
            }
        }
    }
    for index in &table.indexes {
        let long = declared::Index {
            columns: index.columns.clone(),
            unique: index.unique,
            method: index.method.clone(),
            predicate: index.predicate.clone(),
            options: index.options.clone(),
        };
        declared.indexes.insert(name(&index.name), Form::shortest(index.columns.clone(), long));
    }
    declared
}

fn columns(dialect: Dialect, columns: &[Column]) -> declared::Columns {
    let declare = |column: &Column| {
        let ty = format!("{}{}", column.ty, if column.nullable { "?" } else { "" });
        let long = declared::Column {
            ty: ty.clone(),
            default: column.default.as_ref().map(|sql| DefaultValue::from_sql(dialect, sql)),
            generated: column.generated.as_ref().map(|generated| match generated {
                Generated::Expression(sql) => Form::Long(declared::Generated { sql: sql.clone() }),
                other => Form::Short(super::phrase::generated(other)),
            }),
            hidden: column.hidden,
            renamed_from: column.renamed_from.clone(),
            description: column.description.clone(),
            meta: column.meta.clone(),
        };
        (name(&column.name), Form::shortest(ty, long))
    };
    columns.iter().map(declare).collect()
}

fn uncertain(uncertain: &[Uncertain]) -> ByName<String> {
    uncertain.iter().map(|one| (name(&one.pattern), one.reason.clone())).collect()
}

fn name(text: &str) -> Name {
    text.to_owned().into()
}
