//! `ORDER BY` and `DISTINCT ON`, whose terms can be a result column's name or number.

use sqlparser::ast::{self, Expr};

use super::analyzer::{Analyzer, counted, has_hole};
use super::column::column_name;
use super::dialects::CompoundOrder;
use super::scope::{Clause, Doubt, Field, Label, Relation, Scope, Shape, Slot};
use crate::rules::Rule;

/// What a term of `ORDER BY` or `GROUP BY` turned out to be.
pub(super) enum Term {
    /// The result column at this index.
    Output(usize),
    /// A result column that cannot be told.
    Unknown,
    Expression,
}

impl<'a> Analyzer<'a> {
    pub(super) fn order_by(&mut self, select: &'a ast::Select, terms: &'a [ast::OrderByExpr]) {
        self.enter(Clause::OrderBy);
        let sorted: Vec<_> = terms.iter().map(|term| self.sort_term(&term.expr)).collect();
        if !self.rules.distinct_limits_order {
            return;
        }
        match &select.distinct {
            Some(ast::Distinct::On(keys)) => {
                let keys: Vec<_> = keys.iter().map(|key| self.sort_term(key)).collect();
                self.check_distinct_on(&keys, &sorted, terms);
            }
            Some(ast::Distinct::Distinct) if self.scope().outputs.doubt.is_none() => {
                for (slot, term) in sorted.into_iter().zip(terms) {
                    let selected = |field: &Field<'a>| self.may_be(field, slot);
                    if slot.is_some() && !self.scope().outputs.fields.iter().any(selected) {
                        self.misordered(&term.expr, "is not in the list of this SELECT DISTINCT");
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether a result column may be the column at `slot`, which a join or a cast can disguise.
    fn may_be(&self, field: &Field<'a>, slot: Option<Slot>) -> bool {
        match (field.source, slot) {
            (Some(source), Some(slot)) => self.scope().same_column(source, slot),
            _ => field.cast,
        }
    }

    /// The order must start with the keys, in any order.
    fn check_distinct_on(
        &mut self,
        keys: &[Option<Slot>],
        sorted: &[Option<Slot>],
        terms: &'a [ast::OrderByExpr],
    ) {
        let Some(keys) = keys.iter().copied().collect::<Option<Vec<_>>>() else { return };
        let mut missing = keys.clone();
        for (slot, term) in sorted.iter().zip(terms) {
            let Some(slot) = *slot else { return };
            let same = |key: &Slot| self.scope().same_column(*key, slot);
            missing.retain(|key| !same(key));
            if !missing.is_empty() && !keys.iter().any(same) && !self.statement.incomplete {
                return self.misordered(&term.expr, "comes before a column of DISTINCT ON");
            }
        }
    }

    fn misordered(&mut self, term: &'a Expr, fault: &str) {
        if let Some([.., name]) = column_name(term) {
            self.report(Rule::InvalidOrder, Some(&name.span), format!("`{}` {fault}", name.value));
        }
    }

    /// Gives the column that the term is, if it is one.
    pub(super) fn sort_term(&mut self, term: &'a Expr) -> Option<Slot> {
        match self.output_term(term) {
            Term::Output(index) => self.scope().outputs.fields[index].source,
            Term::Unknown => None,
            Term::Expression => self.column_or_expr(term).source,
        }
    }

    /// Reads a term as a result column's number or name.
    pub(super) fn output_term(&mut self, term: &'a Expr) -> Term {
        let term = match term {
            Expr::Collate { expr, .. } if !self.rules.orders_by_column_names => expr,
            _ => term,
        };
        if let Expr::Value(literal) = term
            && let ast::Value::Number(digits, _) = &literal.value
            && let Ok(number) = digits.parse::<usize>()
        {
            let Some(width) = self.scope().outputs.width() else { return Term::Unknown };
            if (1..=width).contains(&number) {
                return Term::Output(number - 1);
            }
            let message =
                format!("there is no column {number} in a result of {}", counted(width, "column"));
            self.report(Rule::InvalidOrder, Some(&literal.span), message);
            return Term::Unknown;
        }
        let Some([ident]) = column_name(term) else { return Term::Expression };
        let (name, scope) = (self.name(ident), self.scope());
        let mut found = scope.outputs.fields.iter().enumerate().filter(|(_, field)| {
            self.same(&field.name, &name)
                && (field.label == Label::Given || self.rules.orders_by_column_names)
        });
        let Some((index, first)) = found.next() else {
            return match scope.outputs.doubt {
                Some(_) if !self.is_input(&name) && self.lost_column(&name).is_none() => {
                    scope.outputs.doubt.into_iter().for_each(|doubt| self.doubt(doubt));
                    Term::Unknown
                }
                _ => Term::Expression,
            };
        };
        let differs = |other: &Field<'a>| {
            first.source.zip(other.source).is_some_and(|(a, b)| !scope.same_column(a, b))
                && (self.rules.strict_types || first.label == other.label)
        };
        if self.rules.orders_by_column_names && found.any(|(_, other)| differs(other)) {
            let message = format!("the result has more than one column `{name}`");
            self.report(Rule::AmbiguousColumn, Some(&ident.span), message);
        }
        Term::Output(index)
    }

    /// `ORDER BY` after a set operation. `arms` are its selects, where the dialect looks at them.
    pub(super) fn order_compound(
        &mut self,
        result: &Shape<'a>,
        arms: &[Shape<'a>],
        terms: &'a [ast::OrderByExpr],
    ) {
        if terms.is_empty() || self.rules.compound_order != CompoundOrder::AnySelect {
            return self.order_result(result, terms);
        }
        // A term is matched with the selects' items, whose own names have been checked.
        let anything =
            Relation { wild: true, ..Relation::new(None, Shape::unknown(Doubt::Reported)) };
        let scope = Scope { outputs: result.clone(), ..Scope::of(vec![anything], Clause::OrderBy) };
        self.within(scope, |this| {
            for term in terms {
                let expr = match &term.expr {
                    Expr::Collate { expr, .. } => expr,
                    expr => expr,
                };
                let Some([.., ident]) = column_name(expr) else {
                    this.sort_term(expr);
                    continue;
                };
                let name = this.name(ident);
                let selects = |arm: &Shape<'a>| {
                    arm.doubt.is_some()
                        || arm.fields.iter().any(|field| {
                            this.same(&field.name, &name)
                                || field.written.is_some_and(|own| this.same(own, &name))
                        })
                };
                if !has_hole(&name) && !arms.iter().chain([result]).any(selects) {
                    let message = format!("none of the selects has a column `{name}` to order by");
                    this.report(Rule::UnknownColumn, Some(&ident.span), message);
                }
            }
        });
    }

    /// `ORDER BY` where only the result's columns are in scope.
    pub(super) fn order_result(&mut self, result: &Shape<'a>, terms: &'a [ast::OrderByExpr]) {
        if terms.is_empty() {
            return;
        }
        let mut outputs = result.clone();
        self.settle(&mut outputs);
        for (field, output) in outputs.fields.iter_mut().enumerate() {
            output.source = Some(Slot { relation: 0, field });
        }
        let relations = vec![Relation::new(None, outputs.clone())];
        self.within(Scope { outputs, ..Scope::of(relations, Clause::OrderBy) }, |this| {
            for term in terms {
                let problems = this.analysis.problems.len();
                if let Term::Expression = this.output_term(&term.expr)
                    && let value = this.expr(&term.expr)
                    && this.rules.compound_order == CompoundOrder::ResultNames
                    && !result.has_row
                    && !this.statement.incomplete
                    && column_name(&term.expr).is_none()
                    && this.analysis.problems.len() == problems
                {
                    let message =
                        "a set operation is only ordered by its columns' names or numbers";
                    this.report(Rule::InvalidOrder, value.at, message.into());
                }
            }
        });
    }
}
