//! Which units belong to one database.
//!
//! Two migration folders are two databases unless one alters the other's tables. Rust and scripts
//! join the database whose tables they alter or upgrade, or else the one of their package. A
//! script that nothing loads and that repeats a database is a copy, and is left out.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::unit::{Unit, UnitKind};
use crate::workspace::Workspace;
use crate::{files, words};

pub(super) struct Group {
    pub units: Vec<Unit>,
    tables: BTreeSet<String>,
}

impl Group {
    pub fn is_decoy(&self) -> bool {
        self.units[0].is_decoy
    }

    fn shared(&self, tables: &BTreeSet<&str>) -> usize {
        tables.iter().filter(|table| self.tables.contains(**table)).count()
    }

    fn add(&mut self, unit: Unit) {
        self.tables.extend(unit.creates().into_iter().map(str::to_owned));
        self.units.push(unit);
    }
}

enum Place {
    In(usize),
    Alone,
    Nowhere,
}

pub(super) fn group(mut units: Vec<Unit>, workspace: &Workspace) -> Vec<Group> {
    if let [only] = &mut units[..]
        && only.kind == UnitKind::Folder
    {
        only.is_decoy = false;
        return vec![Group { units, tables: BTreeSet::new() }];
    }
    units.par_iter().for_each(|unit| _ = unit.effects());
    // Where a project has nothing else, what looked like a fixture or an example is its schema.
    if units.iter().all(|unit| unit.is_decoy || unit.creates().is_empty()) {
        let has_other = units.iter().any(|unit| unit.is_decoy && !words::says_test(&unit.path));
        units
            .iter_mut()
            .for_each(|unit| unit.is_decoy &= has_other && words::says_test(&unit.path));
    }
    units.sort_by_cached_key(|unit| {
        let is_plainly_named =
            words::has_any(files::file_name(&unit.path), &["schema", "structure"])
                && !words::says_version(&unit.path);
        let creates = std::cmp::Reverse(unit.creates().len());
        (
            unit.is_decoy,
            !stands_alone(unit),
            unit.kind,
            unit.kind == UnitKind::Script && !is_plainly_named,
            creates,
        )
    });
    let mut groups: Vec<Group> = Vec::new();
    for unit in units {
        match place(&unit, &groups, workspace) {
            Place::In(index) if !may_join(&unit, &groups[index]) => {}
            Place::In(index) => groups[index].add(unit),
            Place::Alone => {
                let mut group = Group { units: Vec::new(), tables: BTreeSet::new() };
                group.add(unit);
                groups.push(group);
            }
            Place::Nowhere => {}
        }
    }
    groups.retain(|group| !group.tables.is_empty());
    groups
}

/// Rust that renames or drops another unit's tables may do so only for a while, unless it is a
/// migration. When it runs among a folder's migrations is unknown, so there it may only add.
fn may_join(unit: &Unit, group: &Group) -> bool {
    let mut removals = unit
        .effects()
        .iter()
        .flat_map(|effects| &effects.removals)
        .filter(|(table, _)| group.tables.contains(table));
    if unit.kind != UnitKind::Rust {
        true
    } else if group.units[0].kind == UnitKind::Folder {
        let is_migration =
            words::says_upgrade(&unit.path) && words::says_version(files::file_name(&unit.path));
        is_migration
            || (removals.next().is_none()
                && unit.effects().iter().any(|effects| !effects.additions.is_empty()))
    } else {
        let says_so = |name: &str| words::says_upgrade(name) || words::has_any(name, &["schema*"]);
        says_so(&unit.path)
            || unit.steps.iter().any(|step| step.is_versioned || says_so(&step.name))
            || removals.all(|(_, column)| column.is_some())
    }
}

/// Whether a unit can make its database from nothing. A long folder may tidy up a few tables that
/// it never created.
fn stands_alone(unit: &Unit) -> bool {
    let needs = unit.needs().len();
    needs == 0 || (unit.kind == UnitKind::Folder && needs * 3 < unit.creates().len())
}

fn place(unit: &Unit, groups: &[Group], workspace: &Workspace) -> Place {
    let (creates, needs) = (unit.creates(), unit.needs());
    let is_own = |group: &Group| group.units.iter().any(|other| other.package == unit.package);
    let is_related = |group: &Group| match (group.units[0].package, unit.package) {
        (Some(a), Some(b)) => {
            is_own(group) || workspace.closure(a).contains(&b) || workspace.closure(b).contains(&a)
        }
        _ => true,
    };
    let peers = || {
        groups.iter().enumerate().filter(|(_, group)| {
            group.units[0].dialect == unit.dialect && group.is_decoy() == unit.is_decoy
        })
    };
    let closeness = |group: &Group| {
        group.units.iter().map(|other| files::shared_depth(&other.path, &unit.path)).max()
    };
    let best = |tables: &BTreeSet<&str>, is_near: &dyn Fn(&Group) -> bool| {
        let sharing = peers().filter(|(_, group)| group.shared(tables) > 0 && is_near(group));
        sharing
            .max_by_key(|(_, group)| (is_own(group), group.shared(tables), closeness(group)))
            .map(|(index, _)| index)
    };
    let is_copy = || {
        !creates.is_empty()
            && groups
                .iter()
                .any(|group| !group.is_decoy() && group.shared(&creates) * 2 >= creates.len())
    };
    if unit.is_decoy && is_copy() {
        return Place::Nowhere;
    }
    let altered = best(&needs, &is_related).filter(|_| !stands_alone(unit));
    match (unit.kind, altered) {
        (UnitKind::Script, Some(index))
            if !unit.is_upgrade
                && closeness(&groups[index])
                    < Some(files::shared_depth(&unit.path, &unit.path)) =>
        {
            Place::Nowhere
        }
        (_, Some(index)) => Place::In(index),
        (UnitKind::Folder, None) => Place::Alone,
        (UnitKind::Script, None) => {
            let is_twin = !words::Dialects::named_in(&unit.path).is_empty()
                && best(&creates, &|_| true).is_none();
            let is_beside = |group: &Group| {
                group.units.iter().all(|other| {
                    other.kind == UnitKind::Script
                        && files::parent(&other.path) == files::parent(&unit.path)
                })
            };
            match peers().find(|(_, group)| is_beside(group) && group.shared(&creates) == 0) {
                _ if is_copy()
                    && !is_twin
                    && groups
                        .iter()
                        .any(|group| is_related(group) && group.shared(&creates) > 0) =>
                {
                    Place::Nowhere
                }
                Some((index, _)) => Place::In(index),
                None => Place::Alone,
            }
        }
        (UnitKind::Rust, None) => match best(&creates, &is_own) {
            Some(index) if is_same_database(unit, &groups[index]) => Place::In(index),
            Some(_) => Place::Alone,
            None => {
                let is_separate = |group: &Group| {
                    unit.connects
                        && group
                            .units
                            .iter()
                            .any(|other| other.connects || other.kind == UnitKind::Folder)
                };
                let open = || {
                    peers().filter(|(_, group)| {
                        is_own(group) && (creates.is_empty() || !is_separate(group))
                    })
                };
                let nearest = open().map(|(_, group)| closeness(group)).max();
                let mut closest = open().filter(|(_, group)| Some(closeness(group)) == nearest);
                closest
                    .next()
                    .filter(|_| closest.next().is_none())
                    .map_or(Place::Alone, |(index, _)| Place::In(index))
            }
        },
    }
}

/// Whether Rust that creates some of a group's tables is that database's declaration or upgrade,
/// and not another database with a table of the same name.
fn is_same_database(unit: &Unit, group: &Group) -> bool {
    let is_upgrade = |unit: &Unit| words::says_upgrade(&unit.path);
    let creates = unit.creates();
    let repeats = group.shared(&creates) * 2 > creates.len() && group.shared(&creates) > 1;
    is_upgrade(unit) || (group.units.iter().all(is_upgrade) && (repeats || !unit.connects))
}
