//! Lays one layer over the schema so far.

use std::sync::Arc;

use foldhash::HashSet;

use super::claims::Claims;
use super::inherit::{self, Inherited};
use super::merge_table::Section;
use super::site::Site;
use crate::declared::{self, Document, Form, Name};
use crate::finding::{Finding, InputError};
use crate::model::{
    Column, Dialect, Enum, Generated, Interface, Layer, Meta, Named, NamedType, Origin, Schema,
    SqlType, Type,
};
use crate::render::phrase;
use crate::sql;

/// The layers so far. Until [`Merged::finish`], a column whose type has a name holds that name as
/// a [`Type::Enum`], so that a later layer can still redefine it.
pub(super) struct Merged {
    pub schema: Schema,
    pub claims: Claims,
    pub inherited: Inherited,
    /// Core's types stay out of the schema, where `uuid` or `text` would hide the engine's own.
    pub core_types: Named<NamedType>,
    /// The YAML files that were merged. Only what they declare is held to YAML's rules.
    pub documents: HashSet<Arc<str>>,
    /// Tables that foreign keys say lie outside the schema.
    pub external: HashSet<String>,
    pub warnings: Vec<Finding>,
}

impl Merged {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self {
            schema: Schema::new(dialect),
            claims: Claims::default(),
            inherited: Inherited::default(),
            core_types: Named::default(),
            documents: HashSet::default(),
            external: HashSet::default(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn declare(&mut self, site: &Site, document: Document) -> Result<(), InputError> {
        let dialect = self.schema.dialect;
        if let Some(named) = document.dialect.filter(|named| named.value != dialect) {
            let message =
                format!("this file is for {}, but the database is {dialect}", named.value);
            return Err(site.error(&named, message));
        }
        self.documents.insert(site.file.clone());
        let type_names = || document.types.keys().chain(document.enums.keys());
        site.distinct(dialect, "type", type_names())?;
        // PostgreSQL's own enums and domains can have any name, and are written `sql(name)`.
        if let Some(name) = type_names()
            .find(|name| Type::is_keyword(name))
            .filter(|_| dialect != Dialect::Postgres)
        {
            return Err(
                site.error(name, format!("`{}` is the name of a built-in type", name.value))
            );
        }
        let sections = [
            (Section::Tables, document.tables),
            (Section::Edges, document.edges),
            (Section::Views, document.views),
        ];
        site.distinct(dialect, "table", sections.iter().flat_map(|(_, tables)| tables.keys()))?;

        for (name, ty) in document.types {
            self.declare_type(site, name, ty.into_long())?;
        }
        for (name, declared) in document.enums {
            self.declare_enum(site, name, declared.into_long())?;
        }
        for (name, declared) in document.interfaces {
            self.declare_interface(site, name, declared)?;
        }
        for (section, tables) in sections {
            for (name, declared) in tables {
                self.declare_table(site, section, &name, declared)?;
            }
        }

        let schema = &mut self.schema;
        let origin = Origin { layer: site.layer.clone(), location: Some(site.start()) };
        let (mut routines, mut triggers) = (document.routines, document.triggers);
        routines.iter_mut().for_each(|routine| routine.origin = origin.clone());
        triggers.iter_mut().for_each(|trigger| trigger.origin = origin.clone());
        schema.routines.retain(|old| routines.iter().all(|new| new.name != old.name));
        schema.routines.extend(routines);
        schema.triggers.retain(|old| {
            triggers.iter().all(|new| (&new.table, &new.name) != (&old.table, &old.name))
        });
        schema.triggers.extend(triggers);
        schema.uncertain.extend(site.uncertain(document.uncertain));
        add_missing(&mut schema.extensions, document.extensions);
        add_missing(&mut schema.sequences, document.sequences);
        add_missing(&mut schema.search_path, document.search_path);
        Ok(())
    }

    fn declare_type(
        &mut self,
        site: &Site,
        name: Name,
        declared: declared::NamedType,
    ) -> Result<(), InputError> {
        let text = declared.dialects.get(&self.schema.dialect).unwrap_or(&declared.ty);
        let named = NamedType {
            default: declared.default.clone(),
            ty: self.parse_type(site, &name, text)?,
            origin: site.origin(&name),
        };
        if site.layer == Layer::Core {
            self.core_types.insert(name.value, named);
        } else {
            self.claims.claim(&name, "the definition", named.ty.to_string(), &named.origin);
            self.schema.enums.shift_remove(&name.value);
            self.schema.types.insert(name.value, named);
        }
        Ok(())
    }

    fn declare_enum(
        &mut self,
        site: &Site,
        name: Name,
        declared: declared::Enum,
    ) -> Result<(), InputError> {
        let mut seen = HashSet::default();
        if let Some(twice) = declared.values.iter().find(|value| !seen.insert(value.as_str())) {
            let message = format!("enum `{}` has the value `{}` twice", name.value, twice.value);
            return Err(site.error(twice, message));
        }
        let origin = site.origin(&name);
        let values: Vec<String> = declared.values.into_iter().map(|value| value.value).collect();
        self.claims.claim(&name, "the definition", phrase::list(&values), &origin);
        self.schema.types.shift_remove(&name.value);
        let entry = self.schema.enums.entry(name.value).or_default();
        let mut meta = std::mem::take(&mut entry.meta);
        meta.extend(declared.meta);
        *entry = Enum {
            values,
            enforced: declared.enforced.unwrap_or(self.schema.dialect == Dialect::Postgres),
            uncertain: declared.uncertain,
            description: declared.description.or(entry.description.take()),
            meta,
            origin,
        };
        Ok(())
    }

    fn declare_interface(
        &mut self,
        site: &Site,
        name: Name,
        declared: declared::Interface,
    ) -> Result<(), InputError> {
        let origin = site.origin(&name);
        // Core is frozen, so a namesake stands in its place instead of adding to it.
        let earlier =
            self.schema.interfaces.get(&name.value).filter(|old| old.origin.layer != Layer::Core);
        let mut interface = earlier
            .cloned()
            .unwrap_or(Interface { origin: origin.clone(), ..Interface::default() });
        self.merge_columns(site, &name, &mut interface.columns, declared.columns)?;
        interface.description = declared.description.or(interface.description);
        self.merge_meta(&name, &origin, &mut interface.meta, declared.meta);
        self.schema.interfaces.insert(name.value, interface);
        Ok(())
    }

    pub(super) fn merge_meta(
        &mut self,
        owner: &str,
        origin: &Origin,
        meta: &mut Meta,
        declared: Meta,
    ) {
        for (key, value) in declared {
            self.claims.claim(owner, &format!("meta.{key}"), value.to_string(), origin);
            meta.insert(key, value);
        }
    }

    /// A column that is declared again keeps its position, and nothing else.
    pub(super) fn merge_columns(
        &mut self,
        site: &Site,
        owner: &str,
        columns: &mut Vec<Column>,
        declared: declared::Columns,
    ) -> Result<(), InputError> {
        let dialect = self.schema.dialect;
        site.distinct(dialect, "column", declared.keys())?;
        let earlier = columns.len();
        for (name, declared) in declared {
            let column = self.column(site, name, declared.into_long())?;
            self.claims.claim_column(owner, &column, &column.origin);
            match columns[..earlier]
                .iter_mut()
                .find(|old| dialect.same_name(&old.name, &column.name))
            {
                Some(old) => *old = column,
                None => columns.push(column),
            }
        }
        Ok(())
    }

    fn column(
        &self,
        site: &Site,
        name: Name,
        declared: declared::Column,
    ) -> Result<Column, InputError> {
        let optional = declared.ty.trim_end().strip_suffix('?');
        let default = declared.default.map(|default| {
            let shapes = "a default is text, a number, true, false or `{ sql: EXPRESSION }`";
            default.to_sql(self.schema.dialect).ok_or_else(|| site.error(&name, shapes))
        });
        let generated = declared.generated.map(|generated| match generated {
            Form::Long(expression) => Ok(Generated::Expression(expression.sql)),
            Form::Short(word) if word == "counter" => Ok(Generated::Counter),
            Form::Short(word) if word == "identity" => Ok(Generated::Identity),
            Form::Short(_) => {
                Err(site.error(&name, "`generated` is counter, identity or `{ sql: EXPRESSION }`"))
            }
        });
        Ok(Column {
            inherited: false,
            ty: self.parse_type(site, &name, optional.unwrap_or(&declared.ty))?,
            nullable: optional.is_some(),
            default: default.transpose()?,
            generated: generated.transpose()?,
            hidden: declared.hidden,
            renamed_from: declared.renamed_from,
            description: declared.description,
            meta: declared.meta,
            origin: site.origin(&name),
            name: name.value,
        })
    }

    fn parse_type(&self, site: &Site, name: &Name, text: &str) -> Result<Type, InputError> {
        match text.parse().map_err(|message| site.error(name, message))? {
            Type::Sql(_) if self.schema.dialect == Dialect::Lance => Err(site
                .error(name, format!("`{text}` is a SQL engine's type, which Lance cannot store"))),
            Type::Sql(ty) if self.schema.dialect == Dialect::Postgres && is_serial(&ty.name) => {
                let error = site.error(name, format!("`{}` is no type of its own", ty.name));
                Err(error.with_help("write an integer type with `generated: counter`"))
            }
            Type::Sql(ty) => Ok(Type::Sql(self.short_name(&ty).unwrap_or(ty))),
            ty => Ok(ty),
        }
    }

    /// The engine's own name for a synonym such as `bigint`. A name that may be a user's, or
    /// PostgreSQL's one-byte `"char"`, is left as it is.
    fn short_name(&self, ty: &SqlType) -> Option<SqlType> {
        let (schema, name) = (&self.schema, &*ty.name);
        let is_in = |case: fn(&char) -> bool| {
            name.chars().all(|c| case(&c) || c.is_ascii_digit() || c == ' ')
        };
        let is_synonym = (is_in(char::is_ascii_lowercase) || is_in(char::is_ascii_uppercase))
            && ty.modifiers.iter().all(|modifier| modifier.parse::<i32>().is_ok())
            && !(matches!(name, "enum" | "set") || name == "char" && ty.modifiers.is_empty())
            && !(schema.enums.contains_key(name) || schema.types.contains_key(name));
        is_synonym.then(|| sql::type_spelled(schema.dialect, &format!("{ty:#}")))?
    }

    /// Lets DDL or Arrow code change the schema, and counts what it changed as `layer`'s word.
    pub(super) fn replay(&mut self, layer: &Layer, replay: impl FnOnce(&mut Schema)) {
        if self.documents.is_empty() {
            return replay(&mut self.schema);
        }
        self.inherited.hand_down(&mut self.schema);
        let before = self.schema.tables.clone();
        replay(&mut self.schema);
        let dialect = self.schema.dialect;
        for (key, old) in &before {
            let Some(new) = self.schema.tables.get(key) else {
                self.claims.settle(&old.name, None);
                continue;
            };
            for gone in old.columns.iter().filter(|old| new.column(dialect, &old.name).is_none()) {
                self.claims.settle(&old.name, Some(&format!("column {}", gone.name)));
            }
        }
        for (key, table) in &self.schema.tables {
            let old = |name| before.get(key).and_then(|old| old.column(dialect, name));
            for column in table.columns.iter().filter(|column| old(&column.name) != Some(column)) {
                let origin = Origin { layer: layer.clone(), ..column.origin.clone() };
                self.claims.claim_column(&table.name, column, &origin);
            }
        }
    }

    pub(super) fn is_declared(&self, origin: &Origin) -> bool {
        origin.location.as_ref().is_some_and(|at| self.documents.contains(&at.file))
    }

    pub(super) fn finish(mut self) -> Result<(Schema, Vec<Finding>), InputError> {
        if !self.documents.is_empty() {
            self.inherited.hand_down(&mut self.schema);
            inherit::forget_unused_core(&mut self.schema);
            self.substitute_named_types()?;
            self.check_references()?;
            self.record_renames();
        }
        self.warnings.extend(self.claims.warnings(&self.schema.profiles));
        Ok((self.schema, self.warnings))
    }
}

fn is_serial(name: &str) -> bool {
    sql::words::is_among(name, "serial smallserial bigserial serial2 serial4 serial8")
}

pub(super) fn add_missing(names: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for name in more {
        if !names.contains(&name) {
            names.push(name);
        }
    }
}
