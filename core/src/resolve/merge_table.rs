//! Lays a declared table, edge or view over what earlier layers said of it.

use super::merge::{Merged, add_missing};
use super::site::Site;
use crate::declared::{self, Name};
use crate::finding::InputError;
use crate::model::{
    Body, Constraint, ConstraintKind, Edge, Index, Origin, Table, TableKind, Uncertain,
};
use crate::render::phrase;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Section {
    Tables,
    Edges,
    Views,
}

impl Merged {
    pub(super) fn declare_table(
        &mut self,
        site: &Site,
        section: Section,
        name: &Name,
        mut declared: declared::Table,
    ) -> Result<(), InputError> {
        let origin = site.origin(name);
        let earlier = self.schema.table(name).cloned();
        let mut table = earlier.unwrap_or(Table {
            name: name.value.clone(),
            origin: origin.clone(),
            ..Table::default()
        });
        let owner = table.name.clone();

        if let Some(kind) = kind(site, section, name, &table.kind, &declared)? {
            self.claims.claim(&owner, "the kind", phrase::kind(&kind), &origin);
            note_override(&mut table, "kind".into(), &origin);
            table.kind = kind;
        }
        if let Some(key) = declared.key.take() {
            self.claims.claim(&owner, "the key", phrase::list(&key), &site.origin(&key));
            note_override(&mut table, "key".into(), &site.origin(&key));
            table.key = key.value;
        }
        for interface in std::mem::take(&mut declared.implements) {
            let attribute = format!("implements.{}", interface.value);
            self.claims.claim(&owner, &attribute, String::new(), &site.origin(&interface));
            note_override(&mut table, attribute, &site.origin(&interface));
            add_missing(&mut table.implements, [interface.value]);
        }
        if let Some(description) = declared.description.take() {
            note_override(&mut table, "description".into(), &origin);
            table.description = Some(description);
        }
        if let Some(former) = declared.renamed_from.take() {
            note_override(&mut table, "name".into(), &site.origin(&former));
            table.renamed_from = Some(former.value);
        }
        for key in declared.meta.keys() {
            note_override(&mut table, format!("meta.{key}"), &origin);
        }
        self.merge_meta(&owner, &origin, &mut table.meta, std::mem::take(&mut declared.meta));
        self.merge_columns(
            site,
            &owner,
            &mut table.columns,
            std::mem::take(&mut declared.columns),
        )?;
        table.without_rowid |= declared.without_rowid;
        add_missing(&mut table.parents, std::mem::take(&mut declared.parents));
        table.uncertain.extend(site.uncertain(std::mem::take(&mut declared.uncertain)));
        if section == Section::Views && table.columns.is_empty() && table.uncertain.is_empty() {
            let reason = "the view declares no columns".into();
            table.uncertain.push(Uncertain {
                pattern: "*".into(),
                reason,
                location: origin.location,
            });
        }
        self.merge_constraints_and_indexes(site, &mut table, declared);
        self.schema.insert(table);
        Ok(())
    }

    fn merge_constraints_and_indexes(
        &mut self,
        site: &Site,
        table: &mut Table,
        declared: declared::Table,
    ) {
        let mut added = Vec::new();
        for (kind, entries) in [
            (ConstraintKind::Unique, declared.unique),
            (ConstraintKind::Exclusion, declared.exclusions),
        ] {
            for entry in entries {
                let (origin, on) = (site.origin(&entry), entry.value.into_long());
                added.push(Constraint {
                    name: on.name,
                    columns: on.columns,
                    kind: kind.clone(),
                    origin,
                });
            }
        }
        for entry in declared.foreign_keys {
            let (origin, key) = (site.origin(&entry), entry.value);
            if key.external {
                self.external.insert(key.table.clone());
            }
            let kind = ConstraintKind::ForeignKey { table: key.table, columns: key.references };
            added.push(Constraint { name: key.name, columns: key.columns, kind, origin });
        }
        for entry in declared.checks {
            let (origin, check) = (site.origin(&entry), entry.value.into_long());
            let kind = ConstraintKind::Check(check.sql);
            added.push(Constraint { name: check.name, columns: check.columns, kind, origin });
        }
        table.constraints.retain(|old| {
            !added.iter().any(|new| match (&old.name, &new.name) {
                (Some(old), Some(new)) => old == new,
                _ => (&old.columns, &old.kind) == (&new.columns, &new.kind),
            })
        });
        table.constraints.extend(added);

        for (name, declared) in declared.indexes {
            let declared = declared.into_long();
            let index = Index {
                columns: declared.columns,
                unique: declared.unique,
                method: declared.method.map(|method| method.to_lowercase()),
                predicate: declared.predicate,
                options: declared.options,
                origin: site.origin(&name),
                name: name.value,
            };
            self.claims.claim(
                &table.name,
                &format!("index {}", index.name),
                phrase::index(&index),
                &index.origin,
            );
            table.indexes.retain(|old| old.name != index.name);
            table.indexes.push(index);
        }
    }
}

fn note_override(table: &mut Table, attribute: String, origin: &Origin) {
    if origin.layer != table.origin.layer {
        table.overrides.insert(attribute, origin.clone());
    }
}

/// The kind that `declared` gives the table, if it gives one.
fn kind(
    site: &Site,
    section: Section,
    name: &Name,
    earlier: &TableKind,
    declared: &declared::Table,
) -> Result<Option<TableKind>, InputError> {
    let belongs = [
        (&declared.from, "from", Section::Edges),
        (&declared.to, "to", Section::Edges),
        (&declared.cardinality, "cardinality", Section::Edges),
        (&declared.sql, "sql", Section::Views),
    ];
    for (value, key, home) in belongs {
        if let Some(value) = value.as_ref().filter(|_| home != section) {
            let home = if home == Section::Edges { "edges" } else { "views" };
            return Err(site.error(value, format!("`{key}` belongs to an entry of `{home}`")));
        }
    }
    let missing = |key| site.error(name, format!("`{}` needs `{key}`", name.value));
    match section {
        Section::Tables => {
            Ok(declared.module.as_ref().map(|module| TableKind::Virtual(module.to_lowercase())))
        }
        Section::Views => match (&declared.sql, earlier) {
            (None, TableKind::View(_) | TableKind::MaterializedView(_)) => Ok(None),
            (None, _) => Err(missing("sql")),
            (Some(sql), _) => {
                let body = Body { sql: sql.value.clone(), location: Some(site.at(sql)) };
                Ok(Some(if declared.materialized {
                    TableKind::MaterializedView(body)
                } else {
                    TableKind::View(body)
                }))
            }
        },
        Section::Edges => {
            let old = if let TableKind::Edge(edge) = earlier { Some(edge) } else { None };
            let said = [&declared.from, &declared.to, &declared.cardinality];
            if old.is_some() && said.iter().all(|value| value.is_none()) {
                return Ok(None);
            }
            let end = |new: &Option<Name>, old: Option<&String>, key| {
                new.as_deref().or(old).cloned().ok_or_else(|| missing(key))
            };
            Ok(Some(TableKind::Edge(Edge {
                from: end(&declared.from, old.map(|edge| &edge.from), "from")?,
                to: end(&declared.to, old.map(|edge| &edge.to), "to")?,
                cardinality: match &declared.cardinality {
                    Some(text) => {
                        text.parse().map_err(|message: String| site.error(text, message))?
                    }
                    None => old.map(|edge| edge.cardinality).unwrap_or_default(),
                },
            })))
        }
    }
}
