//! `UPDATE` and `DELETE`.

use sqlparser::ast::{self, FromTable, UpdateTableFromKind};

use super::Access;
use super::analyzer::{Analyzer, name_parts};
use super::scope::{Clause, Scope, Shape};
use super::write::Manner;

impl<'a> Analyzer<'a> {
    pub(super) fn update(&mut self, update: &'a ast::Update) -> Shape<'a> {
        let (result, _) = self.within(Scope::default(), |this| {
            this.target_factor(&update.table.relation);
            this.joins(0, &update.table.joins);
            let mut targets = 0..this.scope().relations.len();
            if let Some(
                UpdateTableFromKind::BeforeSet(from) | UpdateTableFromKind::AfterSet(from),
            ) = &update.from
            {
                this.tables(from);
                // Where the other tables can be written too, they stand before SET.
                if matches!(update.from, Some(UpdateTableFromKind::BeforeSet(_))) {
                    targets.end = this.scope().relations.len();
                }
            }
            this.filter(update.selection.as_ref());
            let mut manner = Manner::on_conflict(update.or.as_ref());
            // The tree does not keep MySQL's IGNORE.
            let after =
                this.statement.text.get(this.bytes(Some(&update.update_token.0.span)).end..);
            manner.ignores |= after
                .unwrap_or_default()
                .split_whitespace()
                .take(2)
                .any(|word| word.eq_ignore_ascii_case("ignore"));
            this.assignments(targets, &update.assignments, manner);
            this.first_rows(&update.order_by, update.limit.as_ref());
            this.returning(0, update.returning.as_deref())
        });
        result
    }

    pub(super) fn delete(&mut self, delete: &'a ast::Delete) -> Shape<'a> {
        let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
        let using = delete.using.as_deref().unwrap_or_default();
        let (result, _) = self.within(Scope::default(), |this| {
            if !delete.tables.is_empty() {
                this.tables(from);
                delete.tables.iter().for_each(|name| this.deleted_from(name));
            } else if this.rules.using_lists_targets && !using.iter().all(is_hole) {
                this.tables(using);
                for target in from {
                    if let ast::TableFactor::Table { name, .. } = &target.relation {
                        this.deleted_from(name);
                    }
                }
            } else {
                for target in from {
                    this.target_factor(&target.relation);
                    this.joins(0, &target.joins);
                }
                this.tables(using);
            }
            this.filter(delete.selection.as_ref());
            this.first_rows(&delete.order_by, delete.limit.as_ref());
            this.returning(0, delete.returning.as_deref())
        });
        result
    }

    /// Marks one of the tables that are joined as written.
    fn deleted_from(&mut self, name: &'a ast::ObjectName) {
        let Some((namespace, ident)) = name_parts(name) else { return };
        if let Some(index) = self.own_relation(namespace, ident, Access::Write)
            && let Some(table) = self.scope().relations[index].table
        {
            self.refer(super::analyzer::object(table, None), Access::Write, &ident.span);
        }
    }

    fn first_rows(&mut self, order: &'a [ast::OrderByExpr], limit: Option<&'a ast::Expr>) {
        self.enter(Clause::OrderBy);
        order.iter().for_each(|term| drop(self.expr(&term.expr)));
        limit.into_iter().for_each(|limit| self.row_count(limit));
    }
}

fn is_hole(table: &ast::TableWithJoins) -> bool {
    matches!(&table.relation, ast::TableFactor::Table { name, .. } if super::write::name_has_hole(name))
}
