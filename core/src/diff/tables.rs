//! Changes to tables, edges and views as wholes.

use std::collections::BTreeSet;

use super::matching::Pair;
use super::record::{About, Differ, SAFE, changer, withdrawn};
use super::{Kind, Subject, Tier};
use crate::model::{Edge, Table, TableKind, Uncertain};
use crate::render::phrase;
use crate::rules::Rule;

impl Differ<'_> {
    pub(super) fn tables(&mut self) {
        let matching = self.matching;
        for (table, pair) in self.after.tables.values().zip(&matching.pairs) {
            match pair {
                // A replay shares the tables that it did not touch.
                Some(pair) if std::ptr::eq(pair.old, pair.new) => {}
                Some(pair) => self.table(pair),
                None => self.record(&about(table), SAFE, Kind::Add),
            }
        }
        for table in
            self.before.tables.values().filter(|table| matching.of_old(&table.name).is_none())
        {
            let verdict = match Subject::of(table) {
                Subject::Table => (Rule::DropTable, Tier::Destructive),
                Subject::Edge => (Rule::DropEdge, Tier::Destructive),
                _ => (Rule::RemovedObject, Tier::Safe),
            };
            let origin =
                self.remover(&table.name, None).unwrap_or_else(|| withdrawn(&table.origin, None));
            self.record(&about(table).by(origin), verdict, Kind::Drop);
        }
    }

    fn table(&mut self, pair: &Pair<'_>) {
        let (old, new) = (pair.old, pair.new);
        let whole = about(new);
        if self.after.dialect.same_name(&old.name, &new.name) {
            self.value(&whole, "name", &old.name, &new.name);
        } else {
            let origin = self
                .remover(&old.name, None)
                .unwrap_or_else(|| about_attribute(pair, "name").origin);
            let kind = Kind::Rename { from: old.name.clone() };
            self.record(&whole.by(origin), (Rule::RenamedTable, Tier::Safe), kind);
        }
        self.kind(pair);
        self.columns(&whole, pair);
        self.constraints(pair);

        for interface in new.implements.iter().filter(|name| !old.implements.contains(name)) {
            let about = about_attribute(pair, &format!("implements.{interface}"));
            self.record(&about, SAFE, Kind::Implement { interface: interface.clone() });
        }
        for interface in old.implements.iter().filter(|name| !new.implements.contains(name)) {
            let about = about_attribute(pair, &format!("implements.{interface}"));
            let kind = Kind::Unimplement { interface: interface.clone() };
            self.record(&about, (Rule::RemovedInterface, Tier::Safe), kind);
        }
        let same_parent = |(old, new): (&String, &String)| self.matching.same_table(old, new);
        if old.parents.len() != new.parents.len()
            || !old.parents.iter().zip(&new.parents).all(same_parent)
        {
            self.value(&whole, "parents", phrase::list(&old.parents), phrase::list(&new.parents));
        }
        self.value(&whole, "without_rowid", old.without_rowid, new.without_rowid);
        self.value(&whole, "uncertain", patterns(&old.uncertain), patterns(&new.uncertain));
        self.description(&about_attribute(pair, "description"), &old.description, &new.description);
        self.meta(|attribute| about_attribute(pair, attribute), &old.meta, &new.meta);
    }

    fn kind(&mut self, pair: &Pair<'_>) {
        let about = about_attribute(pair, "kind");
        match (&pair.old.kind, &pair.new.kind) {
            (TableKind::Edge(old), TableKind::Edge(new)) => self.edge(&about, old, new),
            (TableKind::View(old), TableKind::View(new))
            | (TableKind::MaterializedView(old), TableKind::MaterializedView(new)) => {
                if !pair.same_sql(&old.sql, &new.sql) {
                    self.value(&about, "sql", &old.sql, &new.sql);
                }
            }
            (old, new) if old == new => {}
            (old, new) => {
                let verdict = match (old, new) {
                    (_, TableKind::Edge(_)) => (Rule::EdgeEndpoint, Tier::Validated),
                    (TableKind::Edge(_), _) => (Rule::RemovedConstraint, Tier::Safe),
                    _ => SAFE,
                };
                let (from, to) = (Some(phrase::kind(old)), Some(phrase::kind(new)));
                self.record(
                    &about,
                    verdict,
                    Kind::Attribute { attribute: "kind".into(), from, to },
                );
            }
        }
    }

    fn edge(&mut self, about: &About<'_>, old: &Edge, new: &Edge) {
        for (end, from, to) in [("from", &old.from, &new.from), ("to", &old.to, &new.to)] {
            if !self.matching.same_table(from, to) {
                let kind =
                    Kind::ChangeEndpoint { end: end.into(), from: from.clone(), to: to.clone() };
                self.record(about, (Rule::EdgeEndpoint, Tier::Validated), kind);
            }
        }
        let (from, to) = (old.cardinality, new.cardinality);
        if from != to {
            let is_tighter =
                to.min > from.min || to.max.unwrap_or(u64::MAX) < from.max.unwrap_or(u64::MAX);
            let tier = if is_tighter { Tier::Validated } else { Tier::Safe };
            self.record(about, (Rule::EdgeCardinality, tier), Kind::ChangeCardinality { from, to });
        }
    }
}

pub(super) fn about(table: &Table) -> About<'_> {
    About::new(Subject::of(table), &table.name, table.origin.clone())
}

/// The table, with the layer that changed one of its attributes.
pub(super) fn about_attribute<'a>(pair: &Pair<'a>, attribute: &str) -> About<'a> {
    let origin = |table: &'a Table| table.overrides.get(attribute).unwrap_or(&table.origin);
    about(pair.new).by(changer(origin(pair.old), origin(pair.new)))
}

pub(super) fn patterns(uncertain: &[Uncertain]) -> String {
    let distinct: BTreeSet<_> = uncertain.iter().map(|one| &one.pattern).collect();
    phrase::list(&Vec::from_iter(distinct))
}
