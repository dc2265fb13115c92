//! Finds what has to do with a name without a search of the whole schema, which would make a
//! replay's time grow with the square of its length.

use std::hash::{BuildHasher, Hasher};

use sqlparser::tokenizer::Token;

use super::{Replay, names};
use crate::model::{ConstraintKind, Dialect, Fate, Leads, Removal, Schema, Table};
use crate::sql::tokens::tokenize;

/// In any letter case.
fn hash(table: &str, column: Option<&str>) -> u64 {
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    let bytes = table.bytes().chain([0]).chain(column.unwrap_or_default().bytes());
    bytes.for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    hasher.finish()
}

impl Leads {
    /// Notes the names in `table`. Call it whenever a table gains one.
    pub(super) fn add_table(&mut self, dialect: Dialect, table: &Table) {
        let mut add = |name: &str| {
            let tables = self.tables.entry(hash(names::parts(name).1, None)).or_default();
            if !tables.contains(&table.name) {
                tables.insert(table.name.clone());
            }
        };
        let indexes = table.indexes.iter().map(|index| &index.name);
        indexes.chain(&table.key_name).chain(&table.parents).for_each(|name| add(name));
        for constraint in &table.constraints {
            match (&constraint.kind, &constraint.name) {
                (ConstraintKind::ForeignKey { table: name, .. }, _) | (_, Some(name)) => add(name),
                _ => {}
            }
        }
        for token in table.view_body().iter().flat_map(|body| tokenize(dialect, &body.sql, 0)) {
            if let Token::Word(word) = token.token {
                add(&word.value);
            }
        }
    }

    pub(super) fn add_removal(&mut self, removal: &Removal) {
        let (table, column) = (&removal.table, removal.column.as_deref());
        self.removals.extend([hash(table, None), hash(table, column)]);
        if let Fate::Renamed(latest) = &removal.fate {
            self.removals.insert(if column.is_some() {
                hash(table, Some(latest))
            } else {
                hash(latest, None)
            });
        }
    }
}

fn sizes(schema: &Schema) -> (usize, usize) {
    (schema.tables.len(), schema.history.len())
}

/// Makes the leads anew if the schema is a copy, or something else has added to it.
pub(super) fn open(schema: &mut Schema) {
    if schema.scratch.leads.sizes != sizes(schema) {
        let mut leads = Leads::default();
        schema.tables.values().for_each(|table| leads.add_table(schema.dialect, table));
        schema.history.iter().for_each(|removal| leads.add_removal(removal));
        schema.scratch.leads = leads;
    }
}

pub(super) fn close(schema: &mut Schema) {
    schema.scratch.leads.sizes = sizes(schema);
}

impl Replay<'_> {
    /// The tables that may have this name of a table or index in their definition.
    pub(super) fn tables_naming(&self, name: &str) -> impl Iterator<Item = &Table> + use<'_> {
        let names = self.schema.scratch.leads.tables.get(&hash(names::parts(name).1, None));
        let schema = &*self.schema;
        names.into_iter().flatten().filter_map(|name| schema.table(name))
    }

    /// Whether the history may speak of this column, or of this table or any column of it.
    pub(super) fn may_remember(&self, table: &str, column: Option<&str>) -> bool {
        self.schema.scratch.leads.removals.contains(&hash(table, column))
    }
}
