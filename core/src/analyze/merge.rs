//! `MERGE`.

use sqlparser::ast::{self, MergeAction, MergeClauseKind, MergeInsertKind, MergeUpdateKind};

use super::analyzer::Analyzer;
use super::scope::{Doubt, Reach, Scope, Shape};
use super::write::Manner;

impl<'a> Analyzer<'a> {
    pub(super) fn merge(&mut self, merge: &'a ast::Merge) -> Shape<'a> {
        let (result, _) = self.within(Scope::default(), |this| {
            this.target_factor(&merge.table);
            this.seeing_from(1, |this| this.factor(&merge.source));
            this.filter(Some(&merge.on));
            merge.clauses.iter().for_each(|clause| this.merge_clause(clause));
            let returning = match &merge.output {
                Some(ast::OutputClause::Returning { select_items, .. }) => Some(&select_items[..]),
                _ => None,
            };
            // The source comes first in `*`, and may have no row for what was written.
            let relations = &mut this.scope_mut().relations;
            relations[1..].iter_mut().for_each(|source| source.shape.make_nullable());
            relations.rotate_left(1);
            let target = relations.len() - 1;
            this.returning(target, returning)
        });
        result
    }

    /// A clause only sees the sides that have a row in its case.
    fn merge_clause(&mut self, clause: &'a ast::MergeClause) {
        let relations = &mut self.scope_mut().relations;
        let reaches: Vec<_> = relations.iter().map(|relation| relation.reach).collect();
        let rowless = match clause.clause_kind {
            MergeClauseKind::Matched => 0..0,
            MergeClauseKind::NotMatched | MergeClauseKind::NotMatchedByTarget => 0..1,
            MergeClauseKind::NotMatchedBySource => 1..relations.len(),
        };
        relations[rowless].iter_mut().for_each(|relation| relation.reach = Reach::None);
        self.filter(clause.predicate.as_ref());
        match &clause.action {
            MergeAction::Update(ast::MergeUpdateExpr {
                kind: MergeUpdateKind::Set(assignments),
                ..
            }) => {
                self.assignments(0..1, assignments, Manner::default());
            }
            MergeAction::Insert(
                insert @ ast::MergeInsertExpr { kind: MergeInsertKind::Values(values), .. },
            ) => {
                let targets = self.targets(0, &insert.columns, Some(&insert.insert_token.0.span));
                let rows: Vec<_> = values.rows.iter().map(|row| self.values_row(row)).collect();
                // The tree does not keep OVERRIDING here.
                let overrides = super::write::mentions(self.statement.text, "overriding");
                self.store_rows(
                    targets,
                    &rows,
                    Manner { inserts: true, overrides, ..Manner::default() },
                );
            }
            MergeAction::Delete { .. } | MergeAction::DoNothing { .. } => {}
            _ => self.doubt(Doubt::Syntax),
        }
        for (relation, reach) in self.scope_mut().relations.iter_mut().zip(reaches) {
            relation.reach = reach;
        }
    }
}
