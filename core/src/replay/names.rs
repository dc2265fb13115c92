//! From a name as it is written to the name under which the schema stores it.

use super::Replay;
use crate::model::{Dialect, Type};
use crate::sql::Statement;
use crate::sql::ddl::Name;

/// The stored name of `name` in a schema or database.
pub(super) fn qualified(dialect: Dialect, schema: &str, name: &str) -> String {
    let is_default = match dialect {
        Dialect::Postgres | Dialect::Lance => matches!(schema, "public" | "pg_temp" | ""),
        Dialect::Sqlite => ["main", "temp", ""].iter().any(|own| own.eq_ignore_ascii_case(schema)),
        Dialect::Mysql => true,
    };
    if is_default { name.to_owned() } else { format!("{schema}.{name}") }
}

/// A stored name's schema, empty for the default one, and the rest of it.
pub(super) fn parts(stored: &str) -> (&str, &str) {
    stored.split_once('.').unwrap_or(("", stored))
}

impl Replay<'_> {
    /// The name of something that is being created.
    pub(super) fn new_name(&self, name: &Name) -> String {
        let schema = name.schema.as_ref().or(self.schema.search_path.first());
        qualified(self.dialect, schema.map_or("", String::as_str), &name.name)
    }

    /// The first stored name that `name` may mean and that `exists`.
    pub(super) fn resolve(&self, name: &Name, exists: impl Fn(&str) -> bool) -> Option<String> {
        let in_schema = |schema: &str| {
            Some(qualified(self.dialect, schema, &name.name)).filter(|stored| exists(stored))
        };
        match &name.schema {
            Some(schema) => in_schema(schema),
            None => {
                self.schema.search_path.iter().map(String::as_str).chain([""]).find_map(in_schema)
            }
        }
    }

    /// The stored name of a table that exists.
    pub(super) fn find_table(&self, name: &Name) -> Option<String> {
        let found = self.resolve(name, |stored| self.schema.table(stored).is_some())?;
        self.schema.table(&found).map(|table| table.name.clone())
    }

    /// The stored name of a table, whether or not it exists.
    pub(super) fn table_name(&self, name: &Name) -> String {
        self.find_table(name).unwrap_or_else(|| self.new_name(name))
    }

    pub(super) fn find_type(&self, name: &Name) -> Option<String> {
        let schema = &*self.schema;
        self.resolve(name, |stored| {
            schema.enums.contains_key(stored) || schema.types.contains_key(stored)
        })
    }

    /// `ty`, naming one of the schema's own types by its stored name.
    pub(super) fn resolved_type(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        if let Type::Sql(sql) = &mut ty
            && !self.schema.search_path.is_empty()
            && let Some(stored) = self.find_type(&Name::bare(&sql.name))
        {
            sql.name = stored.into();
        }
        ty
    }

    pub(super) fn set_local_search_path(&mut self, path: &[String], at: usize) {
        let session = (self.schema.search_path.clone(), self.location(at).map(|at| at.file));
        self.schema.scratch.session_path.get_or_insert(session);
        self.set_search_path(path);
    }

    /// Undoes `SET LOCAL` at a COMMIT, or else when the next migration starts.
    pub(super) fn leave_transaction(&mut self, next: &Statement) {
        let Some((path, file)) = &self.schema.scratch.session_path else { return };
        if next.text[next.span.clone()].eq_ignore_ascii_case("COMMIT")
            || self.location(next.span.start).map(|at| at.file) != *file
        {
            self.schema.search_path = path.clone();
            self.schema.scratch.session_path = None;
        }
    }

    pub(super) fn set_search_path(&mut self, path: &[String]) {
        let names =
            path.iter().flat_map(|item| item.split(',')).map(|name| name.trim().trim_matches('"'));
        let mut path: Vec<String> = names
            .filter(|name| {
                !matches!(*name, "" | "$user" | "pg_catalog" | "pg_temp")
                    && !name.contains(crate::sql::HOLE)
            })
            .map(str::to_owned)
            .collect();
        if path.last().is_some_and(|name| name == "public") {
            path.pop();
        }
        self.schema.search_path = path;
    }
}
