//! Holds the merged schema to what its YAML refers to: interfaces, endpoints, columns and values.

use std::sync::Arc;

use foldhash::HashSet;

use super::merge::Merged;
use crate::finding::InputError;
use crate::model::{Column, ConstraintKind, Dialect, Generated, Origin, Table, TableKind, Type};
use crate::render::quote;
use crate::source::Location;
use crate::suggest;

/// The error for a reference to `name`, which is none of `known`.
pub(super) fn dangling<'a>(
    location: Option<Location>,
    message: String,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> InputError {
    let help = suggest::closest(name, known).map(|close| format!("did you mean `{close}`?"));
    InputError { message, location, help }
}

fn invalid(origin: &Origin, message: String) -> InputError {
    InputError { message, location: origin.location.clone(), help: None }
}

impl Merged {
    pub(super) fn check_references(&mut self) -> Result<(), InputError> {
        let mut former = HashSet::default();
        for table in self.schema.tables.values() {
            self.check_shape(table)?;
            self.check_constraints(table)?;
            if let Some(name) = table.renamed_from.as_ref().filter(|name| !former.insert(*name)) {
                return Err(invalid(
                    &table.origin,
                    format!("two tables are renamed from `{name}`"),
                ));
            }
            let mut former = HashSet::default();
            for column in table.columns.iter().filter(|column| self.is_declared(&column.origin)) {
                self.check_default(column)?;
                if let Some(name) =
                    column.renamed_from.as_ref().filter(|name| !former.insert(*name))
                {
                    return Err(invalid(
                        &column.origin,
                        format!("two columns are renamed from `{name}`"),
                    ));
                }
            }
        }
        self.mark_rowid_aliases();
        Ok(())
    }

    fn check_shape(&self, table: &Table) -> Result<(), InputError> {
        let (schema, name) = (&self.schema, &table.name);
        if let Some(interface) =
            table.implements.iter().find(|name| !schema.interfaces.contains_key(*name))
        {
            let location = self.claims.location(name, &format!("implements.{interface}"));
            let message = format!("`{name}` implements `{interface}`, which is no interface");
            Err(dangling(
                location,
                message,
                interface,
                schema.interfaces.keys().map(String::as_str),
            ))?;
        }
        if let TableKind::Edge(edge) = &table.kind {
            for (end, endpoint) in [("src", &edge.from), ("dst", &edge.to)] {
                let location = self.claims.location(name, "the kind");
                self.table(endpoint, &format!("edge `{name}`"), location)?;
                if table.column(schema.dialect, end).is_none() {
                    let message =
                        format!("edge `{name}` needs `{endpoint}` to have a key of one column");
                    return Err(invalid(&table.origin, message)
                        .with_help(format!("or declare its column `{end}`")));
                }
            }
        }
        if let Some(location) = self.claims.location(name, "the key") {
            self.check_columns(table, &table.key, "the key", Some(location.clone()))?;
            let is_nullable = |key: &&String| {
                table.column(schema.dialect, key).is_some_and(|column| column.nullable)
            };
            // SQLite alone lets a key hold nulls.
            if let Some(key) =
                table.key.iter().find(is_nullable).filter(|_| schema.dialect != Dialect::Sqlite)
            {
                return Err(InputError::at(
                    location,
                    format!("the key of `{name}` has the nullable column `{key}`"),
                ));
            }
        }
        if schema.dialect == Dialect::Lance
            && table.columns.is_empty()
            && self.is_declared(&table.origin)
        {
            return Err(invalid(&table.origin, format!("table `{name}` has no columns")));
        }
        Ok(())
    }

    fn check_constraints(&self, table: &Table) -> Result<(), InputError> {
        for index in table.indexes.iter().filter(|index| self.is_declared(&index.origin)) {
            let what = format!("index `{}`", index.name);
            if index.columns.is_empty() {
                return Err(invalid(&index.origin, format!("{what} has no columns")));
            }
            let names = index
                .columns
                .iter()
                .filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
            self.check_columns(table, names, &what, index.origin.location.clone())?;
        }
        for constraint in
            table.constraints.iter().filter(|constraint| self.is_declared(&constraint.origin))
        {
            let location = || constraint.origin.location.clone();
            match &constraint.kind {
                ConstraintKind::Check(_) | ConstraintKind::Exclusion => continue,
                _ if constraint.columns.is_empty() => {
                    return Err(invalid(
                        &constraint.origin,
                        "the constraint has no columns".into(),
                    ));
                }
                ConstraintKind::ForeignKey { table, columns } if !self.external.contains(table) => {
                    let other = self.table(table, "the foreign key", location())?;
                    self.check_columns(other, columns, "the foreign key", location())?;
                }
                _ => {}
            }
            self.check_columns(table, &constraint.columns, "the constraint", location())?;
        }
        Ok(())
    }

    fn table(
        &self,
        name: &str,
        user: &str,
        location: Option<Location>,
    ) -> Result<&Table, InputError> {
        self.schema.table(name).ok_or_else(|| {
            let fate = if self.schema.removal(name, None).is_some() {
                "was taken out"
            } else {
                "is no table"
            };
            let known = self.schema.tables.values().map(|table| table.name.as_str());
            dangling(location, format!("{user} refers to `{name}`, which {fate}"), name, known)
        })
    }

    fn check_columns<'a>(
        &self,
        table: &Table,
        names: impl IntoIterator<Item = &'a String>,
        user: &str,
        location: Option<Location>,
    ) -> Result<(), InputError> {
        let is_missing = |name: &&String| {
            table.column(self.schema.dialect, name).is_none()
                && !table.uncertain.iter().any(|uncertain| uncertain.covers(name))
        };
        let Some(name) = names.into_iter().find(is_missing) else { return Ok(()) };
        let message = format!("{user} names `{name}`, which is no column of `{}`", table.name);
        Err(dangling(
            location,
            message,
            name,
            table.columns.iter().map(|column| column.name.as_str()),
        ))
    }

    /// Only a literal is judged; an expression is the engine's business.
    fn check_default(&self, column: &Column) -> Result<(), InputError> {
        let Some(default) = &column.default else { return Ok(()) };
        let text = quote::unquoted(self.schema.dialect, default);
        if text.is_none() && default.parse::<f64>().is_err() && default.parse::<bool>().is_err() {
            return Ok(());
        }
        let value = text.as_ref().unwrap_or(default);
        let fits = match (&column.ty, column.ty.integer_range()) {
            (_, Some(range)) => value.parse().is_ok_and(|number| range.contains(&number)),
            (Type::Bool, _) => value.parse::<bool>().is_ok(),
            (Type::String | Type::LargeString, _) => text.is_some(),
            (Type::Enum(name), _) => (self.schema.enums.get(name))
                .is_none_or(|known| known.uncertain || known.values.contains(value)),
            (ty, _) if ty.is_float() || matches!(ty, Type::Decimal { .. }) => {
                value.parse::<f64>().is_ok()
            }
            _ => true,
        };
        let message =
            || format!("the default of `{}`, {default}, is no value of {}", column.name, column.ty);
        if fits { Ok(()) } else { Err(invalid(&column.origin, message())) }
    }

    /// SQLite fills a lone integer key by itself.
    fn mark_rowid_aliases(&mut self) {
        if self.schema.dialect != Dialect::Sqlite {
            return;
        }
        for table in self.schema.tables.values_mut().map(Arc::make_mut) {
            let ([key], false) = (&table.key[..], table.without_rowid) else { continue };
            let column =
                table.columns.iter_mut().find(|column| column.name.eq_ignore_ascii_case(key));
            if let Some(column) = column.filter(|column| column.ty.integer_range().is_some()) {
                column.generated.get_or_insert(Generated::Counter);
            }
        }
    }
}
