//! Joins: what `ON` sees, the columns that `USING` merges, and the NULLs of outer joins.

use std::borrow::Cow;
use std::ops::Range;

use sqlparser::ast::{self, JoinConstraint, JoinOperator};
use sqlparser::tokenizer::Span;

use super::Access;
use super::analyzer::{Analyzer, has_hole, name_parts};
use super::scope::{Clause, Doubt, Field, Reach, Relation, Shape, Slot};
use super::value::{Value, any_null};
use crate::rules::Rule;

/// Whose rows are kept when nothing matches them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeps {
    Neither,
    Left,
    Right,
    Both,
}

/// The relations of the two sides of a join.
struct Sides {
    left: Range<usize>,
    right: Range<usize>,
    keeps: Keeps,
}

impl<'a> Analyzer<'a> {
    /// Joins tables to the scope's relations from `start` on.
    pub(super) fn joins(&mut self, start: usize, joins: &'a [ast::Join]) {
        for join in joins {
            let (keeps, constraint) = match &join.join_operator {
                JoinOperator::Join(on)
                | JoinOperator::Inner(on)
                | JoinOperator::CrossJoin(on)
                | JoinOperator::StraightJoin(on) => (Keeps::Neither, on),
                JoinOperator::Left(on) | JoinOperator::LeftOuter(on) => (Keeps::Left, on),
                JoinOperator::Right(on) | JoinOperator::RightOuter(on) => (Keeps::Right, on),
                JoinOperator::FullOuter(on) => (Keeps::Both, on),
                _ => {
                    self.doubt(Doubt::Syntax);
                    (Keeps::Both, &JoinConstraint::None)
                }
            };
            let left = start..self.scope().relations.len();
            self.right_side(&join.relation, left.clone(), keeps);
            let right = left.end..self.scope().relations.len();
            self.constrain(&Sides { left, right, keeps }, constraint);
        }
    }

    /// A side whose rows are all kept cannot depend on the other.
    fn right_side(&mut self, factor: &'a ast::TableFactor, left: Range<usize>, keeps: Keeps) {
        if !matches!(keeps, Keeps::Right | Keeps::Both) {
            return self.factor(factor);
        }
        let relations = self.scope_mut().relations[left.clone()].iter_mut();
        let reaches: Vec<_> =
            relations.map(|it| std::mem::replace(&mut it.reach, Reach::None)).collect();
        self.factor(factor);
        for (relation, reach) in self.scope_mut().relations[left].iter_mut().zip(reaches) {
            (relation.reach, relation.before_right_join) = (reach, true);
        }
    }

    fn constrain(&mut self, sides: &Sides, constraint: &'a JoinConstraint) {
        let mut merged = Shape::default();
        match constraint {
            JoinConstraint::None => {}
            JoinConstraint::On(on) if self.rules.flat_from => self.scope_mut().deferred.push(on),
            JoinConstraint::On(on) => {
                self.enter(Clause::On);
                self.seeing_from(sides.left.start, |this| this.condition(on));
                self.enter(Clause::From);
            }
            JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _) => {
                for (_, ident) in names.iter().filter_map(name_parts) {
                    let left = self.using_column(sides.left.clone(), ident);
                    let right = self.using_column(sides.right.clone(), ident);
                    merged.fields.extend(self.merge_columns(sides, self.name(ident), left, right));
                    if has_hole(&ident.value) {
                        merged.doubt = Some(Doubt::Hole);
                    }
                }
            }
            JoinConstraint::Natural => merged.fields = self.natural(sides),
        }
        let relations = &mut self.scope_mut().relations;
        let nullable = match sides.keeps {
            Keeps::Neither => 0..0,
            Keeps::Left => sides.right.clone(),
            Keeps::Right => sides.left.clone(),
            Keeps::Both => sides.left.start..sides.right.end,
        };
        for relation in &mut relations[nullable] {
            relation.outer = true;
            relation.shape.make_nullable();
        }
        let merges = !matches!(constraint, JoinConstraint::None | JoinConstraint::On(_));
        if merges && self.right_side_leads(sides) {
            self.scope_mut().relations[sides.left.start..].rotate_left(sides.left.len());
        }
        if !merged.fields.is_empty() || merged.doubt.is_some() {
            let name = match constraint {
                JoinConstraint::UsingAlias(_, alias) => Some(self.name(alias)),
                _ => None,
            };
            let relation = Relation { joined: true, ..Relation::new(name, merged) };

            self.scope_mut().relations.insert(sides.left.start, relation);
        }
    }

    fn right_side_leads(&self, sides: &Sides) -> bool {
        self.rules.right_side_leads && sides.keeps == Keeps::Right
    }

    /// The columns of a side that an unqualified name reaches.
    fn side_columns(&self, side: Range<usize>) -> impl Iterator<Item = (Slot, &Field<'a>)> {
        side.flat_map(move |relation| {
            let fields = self.scope().relations[relation].shape.fields.iter().enumerate();
            fields
                .filter(|(_, it)| !it.merged)
                .map(move |(field, it)| (Slot { relation, field }, it))
        })
    }

    fn side_column(
        &mut self,
        side: Range<usize>,
        name: &str,
        at: Option<&'a ast::Ident>,
    ) -> Option<Slot> {
        let mut found = self.side_columns(side).filter(|(_, field)| self.same(&field.name, name));
        let (slot, first) = found.next()?;
        let twice = !first.doubtful && found.any(|(_, field)| !field.doubtful);
        drop(found);
        if twice && self.rules.merges_using {
            let message = format!("one side of this join has more than one column `{name}`");
            self.report(Rule::AmbiguousColumn, at.map(|ident| &ident.span), message);
        }
        Some(slot)
    }

    fn using_column(&mut self, side: Range<usize>, ident: &'a ast::Ident) -> Option<Slot> {
        let name = self.name(ident);
        let slot = self.side_column(side.clone(), &name, Some(ident));
        let level = self.scopes.len() - 1;
        match slot {
            Some(slot) => self.refer_to_slot(level, slot, Access::Read, &ident.span),
            None => {
                let relations: Vec<_> = side.map(|relation| (level, relation)).collect();
                if let Some(problem) = self.missing_column(&relations, ident, Access::Read) {
                    // The other side's column may keep its name.
                    problem.replacement = None;
                }
            }
        }
        slot
    }

    fn natural(&mut self, sides: &Sides) -> Vec<Field<'a>> {
        let shown =
            |side: &Range<usize>| self.side_columns(side.clone()).filter(|(_, it)| !it.hidden);
        let mut names: Vec<Cow<'a, str>> = Vec::new();
        let (first, second) = if self.right_side_leads(sides) {
            (&sides.right, &sides.left)
        } else {
            (&sides.left, &sides.right)
        };
        for (_, field) in shown(first) {
            let same = |other: &str| self.same(other, &field.name);
            if shown(second).any(|(_, it)| same(&it.name)) && !names.iter().any(|it| same(it)) {
                names.push(field.name.clone());
            }
        }
        let mut merged = Vec::new();
        for name in names {
            let slots =
                [&sides.left, &sides.right].map(|side| self.side_column(side.clone(), &name, None));
            for slot in slots.into_iter().flatten() {
                if let Some(stored) = self.scope().stored(slot) {
                    self.refer_implicitly(stored, Access::Read, None);
                }
            }
            merged.extend(self.merge_columns(sides, name, slots[0], slots[1]));
        }
        merged
    }

    /// Makes two columns one. Gives the new column, where the dialect does not keep the left one.
    fn merge_columns(
        &mut self,
        sides: &Sides,
        name: Cow<'a, str>,
        left: Option<Slot>,
        right: Option<Slot>,
    ) -> Option<Field<'a>> {
        let [a, b] = [left, right].map(|slot| {
            slot.map_or_else(Value::default, |slot| self.scope().field(slot).value.clone())
        });
        let hides_left = self.rules.merges_using;
        let hidden = [left.filter(|_| hides_left), right.filter(|_| hides_left || left.is_some())];
        for slot in hidden.into_iter().flatten() {
            self.scope_mut().relations[slot.relation].shape.fields[slot.field].merged = true;
        }
        if let Some(slot) =
            left.filter(|_| !hides_left && matches!(sides.keeps, Keeps::Right | Keeps::Both))
        {
            self.scope_mut().relations[slot.relation].shape.fields[slot.field].coalesced =
                sides.keeps == Keeps::Both;
        }
        let nullable = match sides.keeps {
            Keeps::Neither => Some(false),
            Keeps::Left => a.nullable,
            Keeps::Right => b.nullable,
            Keeps::Both => any_null([a.nullable, b.nullable]),
        };
        let ty = self.unify([&a, &b].into_iter());
        hides_left.then(|| Field::new(name, Value::new(ty, nullable)))
    }

    /// Where `USING` keeps the left column, `*` names it without its table if a right join follows.
    pub(super) fn check_bare_wildcard(&mut self, at: &Span) {
        let relations = &self.scope().relations;
        if self.rules.merges_using
            || !relations.iter().any(|it| it.before_right_join)
            || relations.iter().any(|it| it.joined || it.shape.doubt.is_some())
        {
            return;
        }
        let is_ambiguous = |index: usize, name: &str| {
            let mut later = relations[index + 1..].iter().flat_map(|it| &it.shape.fields);
            let namesakes =
                self.side_columns(0..relations.len()).filter(|(_, it)| self.same(&it.name, name));
            later.any(|it| it.merged && self.same(&it.name, name)) && namesakes.count() > 1
        };
        let found = self.side_columns(0..relations.len()).find(|(slot, field)| {
            relations[slot.relation].before_right_join && is_ambiguous(slot.relation, &field.name)
        });
        if let Some((_, field)) = found {
            let message = format!("`*` cannot tell which table's column `{}` is meant", field.name);
            self.report(Rule::AmbiguousColumn, Some(at), message);
        }
    }

    /// Makes one relation of a parenthesized join that has an alias.
    pub(super) fn collapse(&mut self, start: usize) -> Relation<'a> {
        let mut shape = Shape::default();
        let keeps_names = self.rules.flat_from;
        let relations = &mut self.scope_mut().relations;
        for relation in &mut relations[start..] {
            shape.doubt = shape.doubt.or(relation.shape.doubt);
            shape.lineage.extend(relation.tables());
            let shown = relation.shape.fields.iter().filter(|field| !field.merged && !field.hidden);
            shape.fields.extend(shown.cloned());
            relation.reach = if keeps_names { Reach::Qualified } else { Reach::None };
            relation.shape.fields.iter_mut().for_each(|field| field.merged = true);
        }
        if keeps_names {
            // The conditions that wait may name what the alias hides, unqualified.
            shape.fields.iter_mut().for_each(|field| field.doubtful = true);
        }
        Relation { joined: true, ..Relation::new(None, shape) }
    }
}
