//! What a declared table asks of its rows. Lance enforces none of it but `Required`.

use schemalint_core::model::{Cardinality, ConstraintKind, Schema, Table, TableKind, Type};

use crate::members;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Rule {
    Required(String),
    /// Every value of a column that is cast or restored stays what it is.
    Lossless(String),
    Within {
        column: String,
        name: String,
        values: Vec<String>,
    },
    Unique(Vec<String>),
    /// The columns hold a key of another table.
    Refers {
        columns: Vec<String>,
        table: String,
        key: Vec<String>,
    },
    /// How many edges leave each row of the table that they start from.
    Leaves {
        table: String,
        key: Vec<String>,
        cardinality: Cardinality,
    },
}

impl Rule {
    /// The rules that are not part of a table's Arrow schema.
    pub fn of(schema: &Schema, table: &Table) -> Vec<Self> {
        let mut rules = Vec::new();
        for column in members::all(table) {
            let mut ty = &column.ty;
            while let Type::List(item) | Type::LargeList(item) = ty {
                ty = item;
            }
            if let Type::Enum(name) = ty
                && let Some(declared) =
                    schema.enums.get(name).filter(|declared| !declared.uncertain)
            {
                let (name, values) = (name.clone(), declared.values.clone());
                rules.push(Self::Within { column: column.name, name, values });
            }
        }
        let key_of = |table: &str| {
            schema.table(table).map(|table| table.key.clone()).filter(|key| !key.is_empty())
        };
        rules.extend(key_of(&table.name).map(Self::Unique));
        let unique = table.indexes.iter().filter(|index| index.unique);
        rules.extend(unique.map(|index| Self::Unique(index.columns.clone())));
        for constraint in &table.constraints {
            let columns = constraint.columns.clone();
            match &constraint.kind {
                ConstraintKind::Unique => rules.push(Self::Unique(columns)),
                ConstraintKind::ForeignKey { table, columns: key }
                    if schema.table(table).is_some() =>
                {
                    let key = if key.is_empty() { key_of(table) } else { Some(key.clone()) };
                    rules.extend(key.map(|key| Self::Refers {
                        columns,
                        table: table.clone(),
                        key,
                    }));
                }
                _ => {}
            }
        }
        if let TableKind::Edge(edge) = &table.kind {
            for (column, table) in [("src", &edge.from), ("dst", &edge.to)] {
                let (columns, table) = (vec![column.to_owned()], table.clone());
                rules.extend(key_of(&table).map(|key| Self::Refers { columns, table, key }));
            }
            let key = key_of(&edge.from).filter(|_| edge.cardinality != Cardinality::default());
            let (table, cardinality) = (edge.from.clone(), edge.cardinality);
            rules.extend(key.map(|key| Self::Leaves { table, key, cardinality }));
        }
        rules
    }

    /// Whether rows that met `earlier` meet this too.
    pub fn follows_from(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (
                Self::Within { column, values, .. },
                Self::Within { column: was, values: had, .. },
            ) => column == was && had.iter().all(|value| values.contains(value)),
            _ => self == earlier,
        }
    }

    /// The table's own columns that it is about.
    pub fn columns(&self) -> Vec<String> {
        match self {
            Self::Required(column) | Self::Lossless(column) | Self::Within { column, .. } => {
                vec![column.clone()]
            }
            Self::Unique(columns) | Self::Refers { columns, .. } => columns.clone(),
            Self::Leaves { .. } => vec!["src".to_owned()],
        }
    }

    /// That `count` rows break it. The data is never quoted.
    pub fn describe(&self, table: &str, count: u64) -> String {
        let columns = self.columns().join("`, `");
        let (table, what) = match self {
            Self::Required(_) => (table, format!("no value for the required `{columns}`")),
            Self::Lossless(_) => {
                (table, format!("a `{columns}` that the new type cannot hold exactly"))
            }
            Self::Within { name, .. } => {
                (table, format!("a `{columns}` that enum `{name}` does not list"))
            }
            Self::Unique(_) => (table, format!("the same `{columns}` as an earlier row")),
            Self::Refers { table: other, .. } => {
                (table, format!("a `{columns}` that is no row of `{other}`"))
            }
            Self::Leaves { table: from, cardinality, .. } => {
                (from.as_str(), format!("a number of `{table}` edges outside {cardinality}"))
            }
        };
        format!("in `{table}`, {count} {} {what}", if count == 1 { "row has" } else { "rows have" })
    }
}
