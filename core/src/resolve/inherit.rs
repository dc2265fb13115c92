//! Gives tables the columns of the interfaces that they implement, and edges `src` and `dst`.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::model::{Column, Layer, Schema, Table, TableKind, Type};

/// The columns that each table was given, as they were given. One that a layer has since dropped
/// or redefined is never given again; any other follows its source.
#[derive(Default)]
pub(super) struct Inherited(HashMap<(String, String), Column>);

impl Inherited {
    pub(super) fn hand_down(&mut self, schema: &mut Schema) {
        // Interfaces first, since an endpoint's key may come from one.
        for columns_for in [interface_columns, endpoint_columns] {
            for position in 0..schema.tables.len() {
                for column in columns_for(schema, &schema.tables[position]) {
                    self.give(schema, position, column);
                }
            }
        }
    }

    fn give(&mut self, schema: &mut Schema, position: usize, column: Column) {
        let dialect = schema.dialect;
        let table = Arc::make_mut(&mut schema.tables[position]);
        let earlier = self.0.insert((table.name.clone(), column.name.clone()), column.clone());
        let held =
            table.columns.iter_mut().find(|held| dialect.same_name(&held.name, &column.name));
        match (held, earlier) {
            (Some(held), Some(earlier)) if *held == earlier => *held = column,
            (None, None) => {
                let leading = ["src", "dst"].iter().position(|end| *end == column.name);
                let leading = leading.filter(|_| matches!(table.kind, TableKind::Edge(_)));
                table
                    .columns
                    .insert(leading.unwrap_or(usize::MAX).min(table.columns.len()), column);
            }
            _ => {}
        }
    }

    /// Lets a later table of the same name start afresh.
    pub(super) fn forget(&mut self, table: &str) {
        self.0.retain(|(owner, _), _| owner != table);
    }

    /// Takes an interface's columns back from a table.
    pub(super) fn take_back(&mut self, table: &mut Table, columns: &[Column]) {
        for column in columns {
            let given = self.0.remove(&(table.name.clone(), column.name.clone()));
            table.columns.retain(|held| Some(held) != given.as_ref());
        }
    }
}

pub(super) fn forget_unused_core(schema: &mut Schema) {
    let used: HashSet<&String> =
        schema.tables.values().flat_map(|table| &table.implements).collect();
    schema
        .interfaces
        .retain(|name, interface| interface.origin.layer != Layer::Core || used.contains(name));
}

fn interface_columns(schema: &Schema, table: &Table) -> Vec<Column> {
    let interfaces = table.implements.iter().filter_map(|name| schema.interfaces.get(name));
    interfaces.flat_map(|interface| interface.columns.clone()).collect()
}

fn endpoint_columns(schema: &Schema, table: &Table) -> Vec<Column> {
    let TableKind::Edge(edge) = &table.kind else { return Vec::new() };
    let column = |(name, endpoint): (&str, &String)| {
        Some(Column {
            name: name.into(),
            ty: key_type(schema, schema.table(endpoint)?)?.clone(),
            origin: table.origin.clone(),
            ..Column::default()
        })
    };
    [("src", &edge.from), ("dst", &edge.to)].into_iter().filter_map(column).collect()
}

fn key_type<'a>(schema: &Schema, table: &'a Table) -> Option<&'a Type> {
    let name = match &table.key[..] {
        [only] => only,
        [] => "id",
        _ => return None,
    };
    table.column(schema.dialect, name).map(|column| &column.ty)
}
