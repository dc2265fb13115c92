//! The items of `FROM`, and their aliases.

use sqlparser::ast::{self, TableFactor};

use super::Access;
use super::analyzer::{Analyzer, counted, has_hole, name_parts};
use super::dialects::Duplicates;
use super::scope::{Doubt, Label, Relation, Shape};
use super::table::last_span;
use crate::rules::Rule;

impl<'a> Analyzer<'a> {
    /// Adds the tables of a `FROM` or `USING` to the innermost scope.
    pub(super) fn tables(&mut self, tables: &'a [ast::TableWithJoins]) {
        let first = self.scope().relations.len();
        for table in tables {
            let start = if self.rules.flat_from { first } else { self.scope().relations.len() };
            self.factor(&table.relation);
            self.joins(start, &table.joins);
        }
    }

    pub(super) fn factor(&mut self, factor: &'a TableFactor) {
        let (relation, alias) = match factor {
            TableFactor::Table { name, alias, args: None, .. } => {
                let relation = match name_parts(name) {
                    Some((namespace, name)) => self.relation_named(namespace, name),
                    None => Relation::new(None, Shape::unknown(Doubt::Syntax)),
                };
                return self.add_relation(relation, alias.as_ref(), last_span(name));
            }
            TableFactor::Derived { lateral, subquery, alias, .. } => {
                let first = if *lateral { 0 } else { self.scope().relations.len() };
                let mut shape = self.seeing_from(first, |this| this.query(subquery));
                self.expose(&mut shape, alias.as_ref());
                let name = alias.as_ref().map(|alias| &alias.name);
                let relation = Relation::new(name.map(|name| self.name(name)), shape);
                return self.add_relation(relation, None, name.map(|name| &name.span));
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let start = self.scope().relations.len();
                self.factor(&table_with_joins.relation);
                self.joins(start, &table_with_joins.joins);
                if alias.is_none() {
                    return;
                }
                (self.collapse(start), alias)
            }
            TableFactor::Table { name, alias, args: Some(call), with_ordinality, .. } => {
                let relation = self.table_function(name, &call.args, alias.as_ref());
                (if *with_ordinality { numbered(relation) } else { relation }, alias)
            }
            TableFactor::Function { name, args, with_ordinality, alias, .. } => {
                let relation = self.table_function(name, args, alias.as_ref());
                (if *with_ordinality { numbered(relation) } else { relation }, alias)
            }
            TableFactor::UNNEST { alias, array_exprs, with_ordinality, .. } => {
                let arrays = array_exprs.iter().map(|array| self.expr(array)).collect();
                let relation = self.unnest(arrays, alias.as_ref());
                (if *with_ordinality { numbered(relation) } else { relation }, alias)
            }
            TableFactor::JsonTable { json_expr, columns, alias, .. } => {
                (self.json_table(json_expr, columns), alias)
            }
            TableFactor::XmlTable { row_expression, passing, columns, alias, .. } => {
                (self.xml_table(row_expression, passing, columns), alias)
            }
            _ => {
                self.doubt(Doubt::Syntax);
                (
                    Relation { wild: true, ..Relation::new(None, Shape::unknown(Doubt::Syntax)) },
                    &None,
                )
            }
        };
        self.add_relation(relation, alias.as_ref(), None);
    }

    /// The table that an `UPDATE`, `DELETE` or `MERGE` writes. It is never a CTE.
    pub(super) fn target_factor(&mut self, factor: &'a TableFactor) {
        let TableFactor::Table { name, alias, args: None, .. } = factor else {
            return self.factor(factor);
        };
        let relation = self.written_relation(name);
        self.add_relation(relation, alias.as_ref(), last_span(name));
    }

    fn add_relation(
        &mut self,
        mut relation: Relation<'a>,
        alias: Option<&'a ast::TableAlias>,
        at: Option<&'a sqlparser::tokenizer::Span>,
    ) {
        if let Some(alias) = alias {
            self.rename_columns(&mut relation.shape, alias);
            relation.hidden_name = relation.name.replace(self.name(&alias.name));
        }
        relation.wild |= relation.name.as_deref().is_some_and(has_hole);
        if let Some(name) =
            relation.name.as_ref().filter(|_| self.rules.unique_aliases && !relation.wild)
        {
            // Tables of different schemas can share a name, and so can those that we do not know.
            let is_bare = |it: &Relation<'a>| it.hidden_name.is_none() && it.namespaced;
            let clashes = |other: &Relation<'a>| {
                other.name.as_ref() == Some(name) && !is_bare(other) && !is_bare(&relation)
            };
            if self.scope().relations.iter().any(clashes) {
                let message = format!("`{name}` stands twice in this FROM");
                self.report(
                    Rule::DuplicateName,
                    alias.map(|alias| &alias.name.span).or(at),
                    message,
                )
                .help = Some("give one of them another alias".into());
                relation.shape = Shape::unknown(Doubt::Reported);
            }
        }
        self.scope_mut().relations.push(relation);
    }

    /// Turns a query's result into a table.
    pub(super) fn expose(&mut self, shape: &mut Shape<'a>, alias: Option<&'a ast::TableAlias>) {
        self.settle(shape);
        if let Some(alias) = alias {
            self.rename_columns(shape, alias);
        }
        if self.rules.duplicates == Duplicates::Ambiguous {
            return;
        }
        let dialect = self.schema.dialect;
        let mut seen = foldhash::HashSet::default();
        for field in &mut shape.fields {
            let mut count = 0;
            while !seen.insert(dialect.key(&field.name).into_owned()) {
                let certain =
                    count == 0 && field.label != Label::Invented && !has_hole(&field.name);
                if self.rules.duplicates == Duplicates::Refused && certain {
                    let message = format!("the subquery has more than one column `{}`", field.name);
                    self.report(Rule::DuplicateName, field.value.at, message);
                }
                // From the fifth on SQLite picks numbers at random, so any free one will do.
                count = if count < 4 { count + 1 } else { count.max(seen.len()) + 1 };
                let stem =
                    field.name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':');
                field.name = format!("{}:{count}", stem.unwrap_or(&field.name)).into();
            }
        }
    }

    /// Applies the list in `AS name (a, b)`.
    fn rename_columns(&mut self, shape: &mut Shape<'a>, alias: &'a ast::TableAlias) {
        let given = alias.columns.len();
        if given == 0 {
            return;
        }
        let names = alias.columns.iter().map(|column| self.name(&column.name));
        if names.clone().any(|name| has_hole(&name)) {
            *shape = Shape::unknown(Doubt::Hole);
        }
        let width = shape.fields.len();
        if shape.doubt.is_none() && (given == width || given < width && self.rules.partial_aliases)
        {
            for (field, name) in shape.fields.iter_mut().zip(names) {
                (field.name, field.label) = (name, Label::Given);
            }
            return;
        }
        let fields = names.map(|name| super::scope::Field::new(name, Default::default())).collect();
        let doubt = match shape.doubt {
            Some(Doubt::Hole) if shape.fields.is_empty() => shape.doubt,
            Some(Doubt::Uncertain(name)) => {
                self.rules.partial_aliases.then_some(Doubt::Undescribed(name))
            }
            Some(doubt) => self.rules.partial_aliases.then_some(doubt),
            None => {
                let (name, given) = (&alias.name.value, counted(given, "name"));
                let message =
                    format!("`{name}` has {}, but {given} for them", counted(width, "column"));
                self.report(Rule::ValueCount, Some(&alias.name.span), message);
                Some(Doubt::Reported)
            }
        };
        *shape = Shape { doubt, ..Shape::new(fields) };
    }

    /// `x IN table`, on SQLite.
    pub(super) fn table_as_query(
        &mut self,
        name: &'a ast::ObjectName,
        arguments: Option<&'a [ast::FunctionArg]>,
    ) -> Shape<'a> {
        let (mut shape, _) = self.within(Default::default(), |this| {
            let relation = match (arguments, name_parts(name)) {
                (Some(arguments), _) => this.table_function(name, arguments, None),
                (None, Some((namespace, name))) => this.relation_named(namespace, name),
                (None, None) => return Shape::unknown(Doubt::Syntax),
            };
            this.filter(None);
            this.scope_mut().relations.push(relation);
            this.refer_to_all(0, Access::Read, last_span(name));
            std::mem::take(&mut this.scope_mut().relations[0].shape)
        });
        shape.fields.retain(|field| !field.hidden);
        Shape { at: last_span(name), ..shape }
    }
}

/// `WITH ORDINALITY`.
fn numbered(mut relation: Relation<'_>) -> Relation<'_> {
    let value = super::value::Value::of("int8", Some(false));
    relation.shape.fields.push(super::scope::Field::new("ordinality", value));
    Relation { scalar: false, ..relation }
}
