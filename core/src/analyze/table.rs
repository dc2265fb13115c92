//! What a table's name means: a CTE, one of the schema's tables, or something built in.

use sqlparser::ast;
use sqlparser::tokenizer::Span;

use super::Access;
use super::analyzer::{Analyzer, has_hole, name_parts, object};
use super::catalog::Owner;
use super::dialects::Namespaces;
use super::scope::{Doubt, Relation, Shape, Slot};
use crate::model::{Table, TableKind};
use crate::rules::Rule;

impl<'a> Analyzer<'a> {
    /// A table that is read.
    pub(super) fn relation_named(
        &mut self,
        namespace: Option<&'a ast::Ident>,
        ident: &'a ast::Ident,
    ) -> Relation<'a> {
        let name = self.name(ident);
        match namespace.is_none().then(|| self.cte_shape(&name)).flatten() {
            Some(shape) if !has_hole(&name) => {
                Relation { cte: true, ..Relation::new(Some(name), shape) }
            }
            _ => self.table_named(namespace, ident, Access::Read),
        }
    }

    /// A table whose rows are written.
    pub(super) fn written_relation(&mut self, name: &'a ast::ObjectName) -> Relation<'a> {
        let relation = self.stored_relation(name, Access::Write);
        let Some(table) = relation.table else { return relation };
        let has_trigger =
            || self.schema.triggers.iter().any(|it| self.same(&it.table, &table.name));
        let what = match table.kind {
            TableKind::MaterializedView(_) => "a materialized view",
            TableKind::View(_) if !self.rules.updatable_views && !has_trigger() => "a view",
            _ => return relation,
        };
        let message = format!("`{}` is {what}, which cannot be written", table.name);
        let problem = self.report(Rule::ReadOnlyTable, last_span(name), message);
        (problem.object, problem.access) = (Some(object(table, None)), Access::Write);
        relation
    }

    pub(super) fn stored_relation(
        &mut self,
        name: &'a ast::ObjectName,
        access: Access,
    ) -> Relation<'a> {
        match name_parts(name) {
            Some((namespace, ident)) => self.table_named(namespace, ident, access),
            None => Relation::new(None, Shape::unknown(Doubt::Syntax)),
        }
    }

    /// A name that is not a CTE's.
    pub(super) fn table_named(
        &mut self,
        namespace: Option<&'a ast::Ident>,
        ident: &'a ast::Ident,
        access: Access,
    ) -> Relation<'a> {
        let (space, name) = (namespace.map(|ident| self.name(ident)), self.name(ident));
        let space = space.as_deref();
        let mut relation = Relation { namespaced: space.is_some(), ..Relation::default() };
        if has_hole(&name) || space.is_some_and(has_hole) {
            relation.wild = has_hole(&name);
            relation.shape = Shape::unknown(Doubt::Hole);
        } else if let Some(table) = self.find_table(space, &name) {
            self.refer(object(table, None), access, &ident.span);
            if self.rules.late_views && matches!(table.kind, TableKind::View(_)) {
                self.views.push((table, &ident.span));
            }
            relation.table = Some(table);
            relation.shape = Shape::of_table(self.schema, table);
        } else if let Some((shape, owner)) = self.built_in(space, &name, &ident.value) {
            self.analysis.uses_catalog |= owner == Owner::Engine;
            (relation.shape, relation.built_in) = (shape, true);
        } else if space.is_none() && access == Access::Read && self.has_unknown_ctes() {
            relation.shape = Shape::unknown(Doubt::Hole);
        } else if let Some(reason) = self.may_exist(space, &name) {
            self.gap(|| reason);
            relation.shape = Shape::unknown(Doubt::Undescribed(&ident.value));
        } else {
            relation.problem = Some(self.analysis.problems.len());
            self.missing_table(space, ident, access);
            relation.shape = Shape::unknown(Doubt::Reported);
        }
        Relation { name: Some(name), ..relation }
    }

    pub(super) fn find_table(&self, namespace: Option<&str>, name: &str) -> Option<&'a Table> {
        let schema = self.schema;
        if namespace.is_none() && schema.search_path.is_empty() {
            return schema.table(name).or_else(|| self.only_elsewhere(name));
        }
        self.stored_names(namespace, name).iter().find_map(|name| schema.table(name))
    }

    /// The names under which the schema would hold it, in the order that they are tried.
    pub(super) fn stored_names(&self, namespace: Option<&str>, name: &str) -> Vec<String> {
        let inside = |space: &str| {
            if self.is_default_namespace(space) {
                name.to_owned()
            } else {
                format!("{space}.{name}")
            }
        };
        match namespace {
            Some(space) => vec![inside(space)],
            None => {
                self.schema.search_path.iter().map(|it| inside(it)).chain([name.into()]).collect()
            }
        }
    }

    fn is_default_namespace(&self, namespace: &str) -> bool {
        let (Namespaces::Schemas(own) | Namespaces::Databases(own)) = self.rules.namespaces;
        own.iter().any(|own| self.same(own, namespace))
    }

    /// A project that keeps nothing in `public` sets its search path when it connects.
    fn only_elsewhere(&self, name: &str) -> Option<&'a Table> {
        let mut found = Vec::new();
        for table in self.schema.tables.values() {
            found.extend((table.name.split_once('.')?.1 == name).then_some(&**table));
        }
        (found.len() == 1 && self.schema.removal(name, None).is_none()).then(|| found[0])
    }

    /// Why a table that the schema does not describe may be there all the same.
    fn may_exist(&self, namespace: Option<&str>, name: &str) -> Option<String> {
        let names = self.stored_names(namespace, name);
        if let Some(reason) = names.iter().find_map(|name| self.schema.doubt_about_table(name)) {
            return Some(format!("`{name}` is uncertain: {reason}"));
        }
        let space = namespace.filter(|space| !self.is_default_namespace(space))?;
        matches!(self.rules.namespaces, Namespaces::Databases(_))
            .then(|| format!("`{space}` may be another database"))
    }

    /// Records a use of every column that `*` would give.
    pub(super) fn refer_to_all(&mut self, relation: usize, access: Access, at: Option<&Span>) {
        for field in 0..self.scope().relations[relation].shape.fields.len() {
            if let Some(stored) = self.scope().stored(Slot { relation, field })
                && !stored.column.hidden
            {
                self.refer_implicitly(stored, access, at);
            }
        }
    }
}

pub(super) fn last_span(name: &ast::ObjectName) -> Option<&Span> {
    name_parts(name).map(|(_, last)| &last.span)
}
