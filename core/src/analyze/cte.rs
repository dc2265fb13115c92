//! `WITH`: which CTE a name means, and its columns.

use std::borrow::Cow;

use sqlparser::ast;

use super::Access;
use super::analyzer::{Analyzer, has_hole};
use super::query::Tail;
use super::scope::{Clause, Doubt, Field, Relation, Scope, Shape};
use super::value::Value;
use crate::rules::Rule;
use crate::sql::Traversal;

pub(super) struct Cte<'a> {
    name: Cow<'a, str>,
    syntax: &'a ast::Cte,
    /// How many of the analyzer's CTEs its query can name.
    sees: usize,
    state: State<'a>,
}

enum State<'a> {
    Waiting,
    /// Its query is being read. A recursive part sees what the selects before it gave.
    Running {
        seed: Option<Shape<'a>>,
        recursed: bool,
    },
    Done(Shape<'a>),
}

impl<'a> Analyzer<'a> {
    pub(super) fn open_ctes(&mut self, with: &'a ast::With) {
        let first = self.ctes.len();
        let all = first + with.cte_tables.len();
        let mutual = with.recursive || self.rules.lazy_definitions;
        let mut names = foldhash::HashSet::default();
        for (index, syntax) in with.cte_tables.iter().enumerate() {
            let name = self.name(&syntax.alias.name);
            if all - first > 1
                && !names.insert(self.schema.dialect.key(&name).into_owned())
                && !has_hole(&name)
            {
                let message = format!("`{name}` is defined twice in this WITH");
                self.report(Rule::DuplicateName, Some(&syntax.alias.name.span), message);
            }
            let sees = if mutual { all } else { first + index };
            self.ctes.push(Cte { name, syntax, sees, state: State::Waiting });
        }
        let in_insert = || self.scopes.iter().any(|scope| scope.clause == Clause::Write);
        let lazy = self.rules.lazy_definitions || self.rules.skips_unused_ctes && in_insert();
        if !lazy {
            (first..all).for_each(|index| self.run_cte(index));
        }
    }

    pub(super) fn close_ctes(&mut self, first: usize) {
        for index in first..self.ctes.len() {
            // The text that is missing from a statement is what uses it.
            if self.statement.incomplete {
                self.run_cte(index);
            } else {
                self.tolerating(|this| this.run_cte(index));
            }
        }
        self.ctes.truncate(first);
    }

    /// The columns of the CTE that `name` means.
    pub(super) fn cte_shape(&mut self, name: &str) -> Option<Shape<'a>> {
        let index = self.ctes.iter().rposition(|cte| self.same(&cte.name, name))?;
        let beside = self.scope().relations.len();
        self.seeing_from(beside, |this| this.run_cte(index));
        Some(match &mut self.ctes[index].state {
            State::Done(shape) => shape.clone(),
            State::Running { seed: Some(seed), recursed } => {
                *recursed = true;
                seed.clone()
            }
            _ => {
                self.doubt(Doubt::Syntax);
                Shape::unknown(Doubt::Syntax)
            }
        })
    }

    /// Whether run-time text may define further CTEs.
    pub(super) fn has_unknown_ctes(&self) -> bool {
        self.cte_names().any(has_hole)
    }

    pub(super) fn cte_names(&self) -> impl Iterator<Item = &str> {
        self.ctes.iter().map(|cte| &*cte.name)
    }

    pub(super) fn seed_cte(&mut self, index: usize, shape: &Shape<'a>) {
        if let State::Running { recursed: false, .. } = self.ctes[index].state {
            let mut seed = shape.clone();
            self.expose(&mut seed, Some(&self.ctes[index].syntax.alias));
            let added = self.traversals(self.ctes[index].syntax).flat_map(|it| &it.adds);
            seed.fields.extend(added.map(|name| Field { hidden: true, ..self.added_column(name) }));
            self.ctes[index].state = State::Running { seed: Some(seed), recursed: false };
        }
    }

    /// The `SEARCH` and `CYCLE` clauses of a CTE.
    fn traversals(&self, cte: &ast::Cte) -> impl Iterator<Item = &'a Traversal> + use<'a> {
        let end = self.bytes(Some(&cte.closing_paren_token.0.span)).start;
        self.statement.traversals.iter().filter(move |traversal| traversal.cte_end == end)
    }

    fn added_column(&self, name: &'a ast::Ident) -> Field<'a> {
        Field::new(self.name(name), Value::default())
    }

    fn traverse(&mut self, cte: &'a ast::Cte, shape: &mut Shape<'a>) {
        for traversal in self.traversals(cte) {
            let relation = Relation::new(Some(self.name(&cte.alias.name)), shape.clone());
            self.within(Scope::of(vec![relation], Clause::From), |this| {
                traversal.by.iter().for_each(|name| drop(this.column_of(0, name, Access::Read)));
            });
            shape.fields.extend(traversal.adds.iter().map(|name| self.added_column(name)));
        }
    }

    fn run_cte(&mut self, index: usize) {
        let Cte { syntax, sees, state: State::Waiting, .. } = self.ctes[index] else { return };
        self.ctes[index].state = State::Running { seed: None, recursed: false };
        let unseen = self.ctes.split_off(sees);
        let tail = Tail { seeds: (index < sees).then_some(index), ..Tail::default() };
        let mut shape = self.query_with(&syntax.query, tail);
        self.ctes.extend(unseen);
        self.expose(&mut shape, Some(&syntax.alias));
        self.traverse(syntax, &mut shape);

        // The recursive part assumed the seed's nullability. That only holds if it keeps it.
        if let State::Running { seed: Some(seed), recursed: true } = &self.ctes[index].state
            && seed.fields.iter().zip(&shape.fields).any(|(seed, field)| {
                seed.value.nullable == Some(false) && field.value.nullable != Some(false)
            })
        {
            for field in &mut shape.fields {
                field.value.nullable.take_if(|nullable| !*nullable);
            }
        }
        self.ctes[index].state = State::Done(shape);
    }
}
