//! Generates statements over a database's catalog. Some names are broken on purpose, and others by
//! chance: only the engine says which statements are valid.

use fastrand::Rng;
use schemalint_core::model::Dialect;

use crate::{Database, Relation};

/// Shapes of expressions, where each `#` is another one.
const EXPRESSIONS: &str = "# + 1;# - #;# * #;# / 2;- #;# = #;# IS NULL;NOT # IS NULL;# IN (#, NULL);\
    coalesce(#, #);nullif(#, #);CASE WHEN # IS NULL THEN # END;CASE WHEN 1 = 2 THEN # ELSE # END;\
    abs(#);lower(#);length(#);round(#);substr(#, 2);trim(#);# LIKE 'a%';# BETWEEN # AND #;\
    CAST(# AS char(9));CAST(# AS decimal(9, 2));CAST(# AS date);# || #;replace(#, 'a', 'b')";

const AGGREGATES: &[&str] = &["count(*)", "count(#)", "min(#)", "max(#)", "sum(#)", "avg(#)"];

const VALUES: &[&str] = &["1", "'1'", "true", "'2020-01-01'", "'{}'", "DEFAULT"];

/// A table of a `FROM`: its alias, and its columns as SQL.
type Source = (String, Vec<String>);

pub struct Queries {
    rng: Rng,
    dialect: Dialect,
    /// Names and columns as SQL. CTEs come and go at the end.
    tables: Vec<Source>,
    aliases: usize,
}

impl Queries {
    /// Also puts rows into some of the tables, with NULL wherever it may stand.
    pub fn new(database: &mut dyn Database, seed: u64) -> Self {
        let (dialect, rng) = (database.dialect(), Rng::with_seed(seed));
        let mut queries = Self { rng, dialect, tables: Vec::new(), aliases: 0 };
        for relation in database.catalog().iter().filter(|relation| !relation.columns.is_empty()) {
            let name: Vec<_> = relation.name.split('.').map(|part| queries.quoted(part)).collect();
            let columns = relation.columns.iter().map(|column| queries.quoted(&column.name));
            queries.tables.push((name.join("."), columns.collect()));
            if !relation.is_view && queries.rng.u8(..4) > 0 {
                queries.fill(database, relation);
            }
        }
        queries
    }

    pub fn has_tables(&self) -> bool {
        !self.tables.is_empty()
    }

    fn fill(&mut self, database: &mut dyn Database, relation: &Relation) {
        let (table, names) = self.tables[self.tables.len() - 1].clone();
        for _ in 0..12 {
            let given = relation.columns.iter().zip(&names);
            let given =
                given.filter(|(column, _)| self.rng.u8(..10) < if column.nullable { 3 } else { 9 });
            let names: Vec<_> = given.map(|(_, name)| name.as_str()).collect();
            let values: Vec<_> = names
                .iter()
                .map(|_| VALUES[self.rng.usize(..8).saturating_sub(3).max(1)])
                .collect();
            // Most of these break a constraint or a type, and the rest are enough.
            let _ = database.run(&format!(
                "INSERT INTO {table} ({}) VALUES ({})",
                names.join(", "),
                values.join(", ")
            ));
            if database.rows(&format!("SELECT 1 FROM {table}")).is_ok_and(|rows| rows.len() > 1) {
                break;
            }
        }
    }

    fn quoted(&self, name: &str) -> String {
        let quote = if self.dialect == Dialect::Postgres { "\"" } else { "`" };
        format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)))
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn fresh(&mut self, prefix: char) -> String {
        self.aliases += 1;
        format!("{prefix}{}", self.aliases)
    }

    pub fn statement(&mut self) -> String {
        self.aliases = 0;
        if !self.one_in(5) {
            let width = self.rng.usize(1..4);
            return self.query(&[], width, 2).0;
        }
        let (table, columns) = self.table();
        let mut scope = vec![(table.clone(), columns)];
        let (target, returned) = (self.bare_column(&scope), self.bare_column(&scope));
        match self.rng.u8(..4) {
            0 => format!(
                "DELETE FROM {table} WHERE {} RETURNING {returned}",
                self.condition(&scope, 1)
            ),
            1 => {
                let value = self.expression(&scope, 1);
                format!("UPDATE {table} SET {target} = {value} WHERE {}", self.condition(&scope, 1))
            }
            2 => format!("INSERT INTO {table} ({target}) {}", self.query(&[], 1, 1).0),
            _ => {
                let value = self.pick(VALUES);
                scope.push(("excluded".into(), scope[0].1.clone()));
                let upsert = match self.dialect {
                    Dialect::Mysql => "ON DUPLICATE KEY UPDATE".into(),
                    _ => format!("ON CONFLICT ({target}) DO UPDATE SET"),
                };
                let change = self.column(&scope);
                format!(
                    "INSERT INTO {table} ({target}) VALUES ({value}) {upsert} {returned} = {change}"
                )
            }
        }
    }

    fn table(&mut self) -> Source {
        let index = self.rng.usize(..self.tables.len());
        let (name, columns) = self.tables[index].clone();
        (if self.one_in(60) { "missing".into() } else { name }, columns)
    }

    /// A query, and the names of its columns.
    fn query(&mut self, outer: &[Source], width: usize, depth: u8) -> (String, Vec<String>) {
        match self.rng.u8(..if depth == 0 { 1 } else { 8 }) {
            6 => {
                let name = self.fresh('c');
                let (inner, columns) = self.select(&[], 2, depth - 1);
                self.tables.push((name.clone(), columns));
                let (body, columns) = self.select(outer, width, depth - 1);
                self.tables.pop();
                (format!("WITH {name} AS ({inner}) {body}"), columns)
            }
            7 => {
                let (left, columns) = self.select(outer, width, depth - 1);
                let (right, _) = self.select(outer, width, depth - 1);
                let operator = self.pick(&["UNION", "UNION ALL", "EXCEPT", "INTERSECT"]);
                let order = if self.one_in(2) {
                    format!(" ORDER BY {}", self.pick(&columns))
                } else {
                    String::new()
                };
                (format!("{left} {operator} {right}{order}"), columns)
            }
            _ => {
                let (select, columns, scope) = self.select_in(outer, width, depth);
                let order = match self.rng.u8(..6) {
                    0 => format!(" ORDER BY {}", self.pick(&columns)),
                    1 => format!(" ORDER BY {}", self.column(&scope)),
                    _ => String::new(),
                };
                (select + &order, columns)
            }
        }
    }

    fn select(&mut self, outer: &[Source], width: usize, depth: u8) -> (String, Vec<String>) {
        let (select, columns, _) = self.select_in(outer, width, depth);
        (select, columns)
    }

    fn select_in(
        &mut self,
        outer: &[Source],
        width: usize,
        depth: u8,
    ) -> (String, Vec<String>, Vec<Source>) {
        let (from, own) = self.joined_tables(outer, depth);
        if depth > 0 && width > 1 && self.one_in(6) {
            let columns = own.iter().flat_map(|(_, columns)| columns.clone()).collect();
            return (format!("SELECT * FROM {from}"), columns, own);
        }
        let mut scope = [outer, &own].concat();
        let key = self.one_in(6).then(|| self.column(&own));
        let aggregates = key.is_some() || self.one_in(8);
        let (mut items, mut names) = (Vec::new(), Vec::new());
        for _ in 0..width {
            let (shape, name) = (self.pick(AGGREGATES), self.fresh('x'));
            let item = match (&key, self.rng.u8(..8)) {
                (Some(key), 0..3) => key.clone(),
                (_, 0..7) if aggregates => shape.replace('#', &self.column(&own)),
                (_, 0) => format!("{} OVER ()", shape.replace('#', &self.column(&own))),
                (_, 1..4) => {
                    let column = self.column(&scope);
                    names.push(column.rsplit('.').next().unwrap_or_default().to_owned());
                    items.push(column);
                    continue;
                }
                _ => self.expression(&scope, depth.max(1)),
            };
            items.push(format!("{item} AS {name}"));
            names.push(name);
        }
        if self.one_in(8) {
            scope.push((String::new(), names.clone()));
        }
        let distinct = if self.one_in(8) { "DISTINCT " } else { "" };
        let mut select = format!("SELECT {distinct}{} FROM {from}", items.join(", "));
        if self.one_in(3) {
            select += &format!(" WHERE {}", self.condition(&scope, depth));
        }
        if let Some(key) = key {
            select += &match (self.rng.u8(..5), self.dialect) {
                (0, Dialect::Postgres) => format!(" GROUP BY ROLLUP ({key})"),
                (0, Dialect::Mysql) => format!(" GROUP BY {key} WITH ROLLUP"),
                (1, _) => format!(" GROUP BY {key} HAVING {} IS NULL", self.column(&scope)),
                _ => format!(" GROUP BY {key}"),
            };
        }
        (select, names, scope)
    }

    fn joined_tables(&mut self, outer: &[Source], depth: u8) -> (String, Vec<Source>) {
        let (mut text, mut own) = (String::new(), Vec::<Source>::new());
        for index in 0..self.pick(&[1, 1, 2, 2, 3]) {
            let (table, columns) = if depth > 0 && self.one_in(5) {
                let lateral = self.dialect == Dialect::Postgres && self.one_in(2);
                let sees =
                    if lateral || self.one_in(8) { [outer, &own].concat() } else { Vec::new() };
                let (query, columns) = self.query(&sees, 2, depth - 1);
                (format!("{}({query})", if lateral { "LATERAL " } else { "" }), columns)
            } else {
                self.table()
            };
            let alias = self.fresh('t');
            let shared = columns
                .iter()
                .find(|name| own.iter().any(|(_, other)| other.contains(name)))
                .cloned();
            own.push((alias.clone(), columns));
            let kinds = ["JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"];
            let kind = self.pick(&kinds[..if self.dialect == Dialect::Mysql { 4 } else { 5 }]);
            text += &match (self.rng.u8(..8), shared) {
                _ if index == 0 => format!("{table} {alias}"),
                (0, _) => format!(", {table} {alias}"),
                (1, _) => format!(" NATURAL {kind} {table} {alias}"),
                (2..5, Some(name)) => format!(" {kind} {table} {alias} USING ({name})"),
                _ if kind == "FULL JOIN" => format!(" {kind} {table} {alias} ON false"),
                _ => format!(" {kind} {table} {alias} ON {} IS NULL", self.column(&own)),
            };
        }
        (text, own)
    }

    fn bare_column(&mut self, scope: &[Source]) -> String {
        let (_, columns) = if self.one_in(30) { self.table() } else { self.pick(scope) };
        if self.one_in(100) { "absent".into() } else { self.pick(&columns) }
    }

    fn column(&mut self, scope: &[Source]) -> String {
        let source = self.pick(scope);
        let name = self.bare_column(std::slice::from_ref(&source));
        if source.0.is_empty() || self.one_in(6) { name } else { format!("{}.{name}", source.0) }
    }

    fn condition(&mut self, scope: &[Source], depth: u8) -> String {
        match self.rng.u8(..4) {
            0 if depth > 0 => format!("EXISTS ({})", self.query(scope, 1, depth - 1).0),
            1 if depth > 0 => {
                format!("{} IN ({})", self.column(scope), self.query(scope, 1, depth - 1).0)
            }
            _ => format!("{} IS NOT NULL", self.expression(scope, 1)),
        }
    }

    fn expression(&mut self, scope: &[Source], depth: u8) -> String {
        match self.rng.u8(..12) {
            0 => self.pick(&["1", "2.5", "'1'", "3000000000"]).into(),
            1 if depth > 1 => format!("({} LIMIT 1)", self.query(scope, 1, depth - 2).0),
            2..8 if depth > 0 => {
                let shapes: Vec<_> = EXPRESSIONS.split(';').collect();
                let mut parts = self.pick(&shapes).split('#');
                let first = parts.next().unwrap_or_default().to_owned();
                let text = parts
                    .fold(first, |text, part| text + &self.expression(scope, depth - 1) + part);
                format!("({text})")
            }
            _ => self.column(scope),
        }
    }
}
