//! What migrations remove, told from them alone: the tables that they alter may be created
//! elsewhere, by a current schema that no longer shows the name, or nowhere in the tree.

use super::unit::{Unit, UnitKind};
use crate::model::{Removal, Schema, Table, Uncertain};

/// The names that the upgrades among `units` drop or rename, and do not bring back.
pub(super) fn removals(units: &[Unit]) -> Vec<Removal> {
    let upgrades = units.iter().filter(|unit| unit.is_upgrade && !unit.is_decoy);
    upgrades.flat_map(history).collect()
}

fn history(unit: &Unit) -> Vec<Removal> {
    let mut schema = Schema::new(unit.dialect);
    let mut made = std::collections::BTreeSet::new();
    for effects in unit.effects() {
        made.extend(&effects.creates);
        let taken = effects.removals.iter().map(|(table, _)| table);
        taken.filter(|table| !made.contains(table)).for_each(|table| schema.insert(outline(table)));
    }
    // A folder that makes every table it changes is a database, and has this history already.
    if schema.tables.is_empty() && (unit.kind == UnitKind::Folder || made.is_empty()) {
        return Vec::new();
    }
    unit.steps.iter().for_each(|step| step.apply(&mut schema));
    schema.history
}

/// A table of which only the name is known.
pub(crate) fn outline(name: &str) -> Table {
    Table { name: name.to_owned(), uncertain: vec![anything()], ..Table::default() }
}

pub(crate) fn anything() -> Uncertain {
    Uncertain {
        pattern: "*".to_owned(),
        reason: "no schema describes it".to_owned(),
        location: None,
    }
}
