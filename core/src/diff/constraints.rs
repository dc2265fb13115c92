//! Changes to keys, constraints and indexes.

use super::matching::{Pair, words};
use super::record::{Differ, SAFE, Verdict, changer, withdrawn};
use super::tables::{about, about_attribute};
use super::{Kind, Tier};
use crate::model::{Constraint, ConstraintKind, Index, Table, Type};
use crate::render::phrase;
use crate::rules::Rule;

const NEW_UNIQUE: Verdict = (Rule::NewUniqueConstraint, Tier::Validated);
const REMOVED: Verdict = (Rule::RemovedConstraint, Tier::Safe);
const VECTOR_INDEX: Verdict = (Rule::VectorIndex, Tier::Safe);

impl Differ<'_> {
    pub(super) fn constraints(&mut self, pair: &Pair<'_>) {
        let (old, new) = (pair.old, pair.new);
        if !pair.same_columns(&old.key, &new.key) {
            let verdict = first_raised(self.gained(pair, &new.key), self.lost(pair, &old.key));
            let kind = Kind::ChangeKey { from: old.key.clone(), to: new.key.clone() };
            self.record(&about_attribute(pair, "key"), verdict, kind);
        }

        let mut added: Vec<_> = new.constraints.iter().collect();
        let mut gone: Vec<_> = old.constraints.iter().collect();
        let is_same = |old: &Constraint, new: &Constraint| self.same_constraint(pair, old, new);
        pair_off(&mut gone, &mut added, |old, new| old.name == new.name && is_same(old, new));
        for (old, new) in pair_off(&mut gone, &mut added, is_same) {
            // No name leaves the choice to the engine, so it agrees with any.
            if let Some((from, to)) = old.name.as_ref().zip(new.name.as_ref()) {
                let attribute = format!("name of {}", phrase::constraint(new));
                self.value(&about(pair.new).by(new.origin.clone()), &attribute, from, to);
            }
        }
        for constraint in gone.into_iter().filter(|gone| !went_with_a_column(pair, &gone.columns)) {
            let verdict = if constraint.kind == ConstraintKind::Unique {
                self.lost(pair, &constraint.columns)
            } else {
                REMOVED
            };
            let about = about(new).by(withdrawn(&constraint.origin, Some(&new.origin)));
            self.record(&about, verdict, Kind::DropConstraint { constraint: constraint.clone() });
        }
        for constraint in added {
            let verdict = match constraint.kind {
                ConstraintKind::Unique => self.gained(pair, &constraint.columns),
                ConstraintKind::ForeignKey { .. }
                    if self.starts_null(pair, &constraint.columns) =>
                {
                    SAFE
                }
                _ => (Rule::NewConstraint, Tier::Validated),
            };
            let about = about(new).by(constraint.origin.clone());
            self.record(&about, verdict, Kind::AddConstraint { constraint: constraint.clone() });
        }
        self.indexes(pair);
    }

    fn indexes(&mut self, pair: &Pair<'_>) {
        let (old, new) = (pair.old, pair.new);
        let mut added: Vec<_> = new.indexes.iter().collect();
        let mut gone: Vec<_> = old.indexes.iter().collect();
        let same_name =
            |old: &Index, new: &Index| self.after.dialect.same_name(&old.name, &new.name);
        pair_off(&mut gone, &mut added, |old, new| {
            same_name(old, new) && same_index(pair, old, new)
        });
        gone.retain(|index| !went_with_a_column(pair, &index.columns));
        let changed = pair_off(&mut gone, &mut added, same_name);

        let gained = |differ: &Self, index: &Index| {
            let is_renamed = old.indexes.iter().any(|old| same_index(pair, old, index));
            if index.unique && !is_renamed { differ.gained(pair, &index.columns) } else { SAFE }
        };
        let lost = |differ: &Self, index: &Index| match index {
            _ if new.indexes.iter().any(|new| same_index(pair, index, new)) => SAFE,
            Index { unique: true, .. } => differ.lost(pair, &index.columns),
            _ if differ.is_on_vector(old, index) => VECTOR_INDEX,
            _ => SAFE,
        };
        for index in gone {
            let about = about(new).by(withdrawn(&index.origin, Some(&new.origin)));
            self.record(&about, lost(self, index), Kind::DropIndex { index: index.clone() });
        }
        for (from, to) in changed {
            let verdict = first_raised(gained(self, to), lost(self, from));
            let kind = Kind::ChangeIndex { from: Box::new(from.clone()), to: Box::new(to.clone()) };
            self.record(&about(new).by(changer(&from.origin, &to.origin)), verdict, kind);
        }
        for index in added {
            self.record(
                &about(new).by(index.origin.clone()),
                gained(self, index),
                Kind::AddIndex { index: index.clone() },
            );
        }
    }

    fn same_constraint(&self, pair: &Pair<'_>, old: &Constraint, new: &Constraint) -> bool {
        use ConstraintKind::{Check, ForeignKey};
        match (&old.kind, &new.kind) {
            (Check(old), Check(new)) => pair.same_sql(old, new),
            _ if !pair.same_columns(&old.columns, &new.columns) => false,
            (ForeignKey { table: from, columns: old }, ForeignKey { table: to, columns: new }) => {
                let is_followed = |other: &Pair<'_>| {
                    let old = if old.is_empty() { &other.old.key } else { old };
                    other.same_columns(old, if new.is_empty() { &other.new.key } else { new })
                };
                self.matching.same_table(from, to)
                    && (old == new || self.matching.of_old(from).is_some_and(is_followed))
            }
            (old, new) => old == new,
        }
    }

    /// The verdict on `columns` being unique from now on.
    fn gained(&self, pair: &Pair<'_>, columns: &[String]) -> Verdict {
        let is_listed = |old: &String| columns.iter().any(|new| self.same_column(pair, old, new));
        let was_unique = unique_sets(pair.old).any(|set| set.iter().all(is_listed));
        if columns.is_empty() || was_unique || self.starts_null(pair, columns) {
            SAFE
        } else {
            NEW_UNIQUE
        }
    }

    /// The verdict on no longer declaring `columns` unique.
    fn lost(&self, pair: &Pair<'_>, columns: &[String]) -> Verdict {
        let is_listed = |new: &String| columns.iter().any(|old| self.same_column(pair, old, new));
        let is_still_unique = unique_sets(pair.new).any(|set| set.iter().all(is_listed));
        if columns.is_empty() || is_still_unique { SAFE } else { REMOVED }
    }

    fn same_column(&self, pair: &Pair<'_>, old: &str, new: &str) -> bool {
        self.after.dialect.same_name(pair.successor(old).unwrap_or(old), new)
    }

    /// Whether one of the columns is new and null in every existing row, which no key objects to.
    fn starts_null(&self, pair: &Pair<'_>, columns: &[String]) -> bool {
        pair.sources.iter().zip(&pair.new.columns).any(|(source, column)| {
            let is_null = column.nullable && column.default.is_none() && column.generated.is_none();
            source.is_none()
                && is_null
                && columns.iter().any(|name| self.after.dialect.same_name(name, &column.name))
        })
    }

    fn is_on_vector(&self, table: &Table, index: &Index) -> bool {
        let is_vector = |name: &String| {
            let column = table.column(self.after.dialect, name);
            column.is_some_and(|column| matches!(column.ty, Type::Vector { .. }))
        };
        let method = index.method.as_deref().unwrap_or_default();
        method.starts_with("ivf") || method.contains("hnsw") || index.columns.iter().any(is_vector)
    }
}

/// Takes the pairs that `is_same` accepts out of both lists.
pub(super) fn pair_off<'a, T>(
    old: &mut Vec<&'a T>,
    new: &mut Vec<&'a T>,
    is_same: impl Fn(&T, &T) -> bool,
) -> Vec<(&'a T, &'a T)> {
    let mut pairs = Vec::new();
    old.retain(|&old| {
        let position = new.iter().position(|new| is_same(old, new));
        pairs.extend(position.map(|position| (old, new.remove(position))));
        position.is_none()
    });
    pairs
}

fn first_raised(first: Verdict, second: Verdict) -> Verdict {
    if first == SAFE { second } else { first }
}

fn same_index(pair: &Pair<'_>, old: &Index, new: &Index) -> bool {
    let [old_predicate, new_predicate] =
        [old, new].map(|index| index.predicate.as_deref().unwrap_or_default());
    (old.unique, &old.method, &old.options) == (new.unique, &new.method, &new.options)
        && pair.same_columns(&old.columns, &new.columns)
        && pair.same_sql(old_predicate, new_predicate)
}

fn went_with_a_column(pair: &Pair<'_>, columns: &[String]) -> bool {
    columns.iter().any(|entry| match pair.successor(entry) {
        Some(_) => false,
        None => {
            pair.is_dropped(entry) || words(entry).into_iter().any(|word| pair.is_dropped(word))
        }
    })
}

/// Each list of columns that is unique over all rows.
fn unique_sets(table: &Table) -> impl Iterator<Item = &Vec<String>> {
    let constraints =
        table.constraints.iter().filter(|constraint| constraint.kind == ConstraintKind::Unique);
    let indexes = table.indexes.iter().filter(|index| index.unique && index.predicate.is_none());
    (constraints.map(|constraint| &constraint.columns))
        .chain(indexes.map(|index| &index.columns))
        .chain([&table.key])
        .filter(|columns| !columns.is_empty())
}
