//! Takes parts out of the merged schema, and records the names that stopped existing.

use std::sync::Arc;

use super::merge::Merged;
use super::site::Site;
use crate::declared::Name;
use crate::finding::{Cause, Finding};
use crate::model::{Fate, Layer, Origin, Removal};
use crate::rules::Rule;
use crate::suggest;

impl Merged {
    pub(super) fn disable(&mut self, site: &Site, names: &[Name]) {
        self.inherited.hand_down(&mut self.schema);
        for name in names {
            let cause = Cause { message: "disabled here".into(), location: Some(site.at(name)) };
            // A table's own name may hold a dot.
            let is_found = self.disable_whole(name, &cause)
                || (name.match_indices('.'))
                    .any(|(dot, _)| self.disable_member(&name[..dot], &name[dot + 1..], &cause));
            // No error: an update that removes a disabled table must not stop the build.
            if !is_found && site.layer == Layer::Project {
                let tables = self.schema.tables.values().map(|table| table.name.as_str());
                let message = format!("`disable` names `{}`, which no layer declares", name.value);
                self.warnings.push(Finding {
                    length: name.chars().count() as u32,
                    help: suggest::closest(name, tables)
                        .map(|close| format!("did you mean `{close}`?")),
                    ..Finding::new(Rule::UnusedDisable, message, site.at(name))
                });
            }
        }
    }

    fn disable_whole(&mut self, name: &str, cause: &Cause) -> bool {
        let schema = &mut self.schema;
        if let Some(table) = schema.tables.shift_remove(&*schema.dialect.key(name)) {
            self.inherited.forget(&table.name);
            schema.triggers.retain(|trigger| trigger.table != table.name);
            schema.history.push(dropped(&table.name, None, cause));
        } else if let Some(interface) = schema.interfaces.shift_remove(name) {
            for table in schema
                .tables
                .values_mut()
                .filter(|table| table.implements.iter().any(|own| own == name))
            {
                let table = Arc::make_mut(table);
                table.implements.retain(|own| own != name);
                self.inherited.take_back(table, &interface.columns);
                let gone = interface
                    .columns
                    .iter()
                    .filter(|column| table.column(schema.dialect, &column.name).is_none());
                schema
                    .history
                    .extend(gone.map(|column| dropped(&table.name, Some(&column.name), cause)));
            }
        } else if schema.enums.shift_remove(name).is_none()
            && schema.types.shift_remove(name).is_none()
        {
            return false;
        }
        self.claims.settle(name, None);
        true
    }

    /// A column goes together with the indexes and constraints on it.
    fn disable_member(&mut self, table: &str, member: &str, cause: &Cause) -> bool {
        let dialect = self.schema.dialect;
        let Some(table) = self.schema.table_mut(table) else { return false };
        let is_member = |name: &String| dialect.same_name(name, member);
        if table.column(dialect, member).is_some() {
            table.columns.retain(|column| !is_member(&column.name));
            table.indexes.retain(|index| !index.columns.iter().any(is_member));
            table.constraints.retain(|constraint| !constraint.columns.iter().any(is_member));
            self.claims.settle(&table.name, Some(&format!("column {member}")));
            let removal = dropped(&table.name, Some(member), cause);
            self.schema.history.push(removal);
            return true;
        }
        let before = table.indexes.len() + table.constraints.len();
        table.indexes.retain(|index| !is_member(&index.name));
        table.constraints.retain(|constraint| !constraint.name.as_ref().is_some_and(is_member));
        self.claims.settle(&table.name, Some(&format!("index {member}")));
        table.indexes.len() + table.constraints.len() < before
    }

    /// Lets a use of a former name be told where the name went.
    pub(super) fn record_renames(&mut self) {
        let schema = &self.schema;
        let renamed = |table: &str, column: Option<&str>, to: &str, origin: &Origin| Removal {
            table: table.into(),
            column: column.map(Into::into),
            fate: Fate::Renamed(to.into()),
            cause: Cause {
                message: format!("renamed to `{to}` here"),
                location: origin.location.clone(),
            },
        };
        let mut removals = Vec::new();
        for table in schema.tables.values() {
            if let Some(former) =
                table.renamed_from.as_ref().filter(|former| schema.table(former).is_none())
            {
                removals.push(renamed(
                    former,
                    None,
                    &table.name,
                    table.overrides.get("name").unwrap_or(&table.origin),
                ));
            }
            for column in &table.columns {
                let is_gone = |former: &&String| table.column(schema.dialect, former).is_none();
                if let Some(former) = column.renamed_from.as_ref().filter(is_gone) {
                    removals.push(renamed(&table.name, Some(former), &column.name, &column.origin));
                }
            }
        }
        self.schema.history.extend(removals);
    }
}

fn dropped(table: &str, column: Option<&str>, cause: &Cause) -> Removal {
    Removal {
        table: table.into(),
        column: column.map(Into::into),
        fate: Fate::Dropped,
        cause: cause.clone(),
    }
}
