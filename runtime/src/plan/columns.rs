//! The steps for changes to columns and to the members of structs.

use arrow::datatypes::DataType;
use lance::Dataset;
use lance::datatypes::Field;
use lance::index::DatasetIndexExt;
use lance_index::mem_wal::MEM_WAL_INDEX_NAME;
use schemalint_core::diff::Tier;
use schemalint_core::model::{Column, Table, Type};
use schemalint_core::rules::Rule as Code;

use super::planner::{Phase, Planner};
use super::{Action, AutoCleanup, Step, Undo};
use crate::apply::projection;
use crate::comparison::{ColumnNeed, Difference, Need};
use crate::data::{Join, Rule, Values};
use crate::error::{Reason, Result};
use crate::records::{Dropped, Part, profile};
use crate::{fields, members, types};

/// The config key that turns a table's auto cleanup on.
pub(crate) const AUTO_CLEANUP_KEY: &str = "lance.auto_cleanup.interval";

/// One column of a table that the store has.
struct Site<'a> {
    difference: &'a Difference,
    table: &'a Table,
    dataset: Dataset,
    path: &'a str,
    /// Its path before this plan's renames.
    stored_path: String,
    /// `table.path`.
    name: String,
}

impl Site<'_> {
    fn field(&self) -> Option<&Field> {
        fields::find(self.dataset.schema(), &self.stored_path)
    }

    fn parents(&self) -> Vec<&Field> {
        let parent = self.stored_path.rsplit_once('.').map(|(parent, _)| parent);
        parent
            .and_then(|parent| fields::ancestry(self.dataset.schema(), parent))
            .unwrap_or_default()
    }

    fn is_in_list(&self) -> bool {
        self.parents().iter().any(|parent| !parent.logical_type.is_struct())
    }
}

impl Planner<'_> {
    pub async fn plan_column(
        &mut self,
        difference: &Difference,
        table: &Table,
        path: &str,
        need: &ColumnNeed,
        all: &[Difference],
    ) -> Result<()> {
        let Some(dataset) = self.comparison.dataset(&table.name).cloned() else { return Ok(()) };
        let (stored_path, name) =
            (self.comparison.stored_path(&table.name, path), format!("{}.{path}", table.name));
        let site = Site { difference, table, dataset, path, stored_path, name };
        let column = path.to_owned();
        match (need, members::find(table, path)) {
            (ColumnNeed::Drop, _) => self.plan_drop(&site, all),
            (ColumnNeed::Add, Some(declared)) => self.plan_add(&site, &declared).await?,
            (ColumnNeed::Cast, Some(declared)) => self.plan_cast(&site, &declared).await?,
            (ColumnNeed::Rename { from }, _) => {
                self.push(
                    Phase::RenameColumns,
                    difference.step(Action::RenameColumn { column, from: from.clone() }),
                );
            }
            (ColumnNeed::Nullability, Some(Column { nullable: true, .. })) => {
                self.push(Phase::Loosen, difference.step(Action::MakeNullable { column }));
            }
            (ColumnNeed::Nullability, Some(_)) => {
                if site.is_in_list() {
                    self.refuse_change(&site, "made required", "it lies within a list");
                }
                self.checks.push((table.name.clone(), Rule::Required(column.clone())));
                self.push(Phase::Tighten, difference.step(Action::MakeRequired { column }));
            }
            (_, None) => {}
        }
        Ok(())
    }

    async fn plan_add(&mut self, site: &Site<'_>, declared: &Column) -> Result<()> {
        let (table, name, column) = (&site.table.name, &site.name, site.path.to_owned());
        let undo = self
            .comparison
            .records
            .undo(table, site.path)
            .filter(|_| !self.choices.fresh.contains(name))
            .cloned();
        let mut step = site.difference.step(Action::AddColumn { column: column.clone() });
        let field = match types::to_field(name, &declared.ty, true) {
            Ok(field) => field,
            Err(_) => {
                self.refuse_change(site, "added", &format!("Lance has no type {}", declared.ty));
                return Ok(());
            }
        };
        if let Err(why) = Values::check_default(declared) {
            let message = format!("the default of `{name}` is no {}: {why}", declared.ty);
            self.refuse(Reason::Unsupported, message, "change the default");
            return Ok(());
        }
        match undo {
            Some(dropped) if self.choices.restore.contains(name) => {
                self.restored.insert(name.clone());
                let join = match Join::find(&site.dataset, site.table, &dropped).await? {
                    Ok(join) => join,
                    Err(refusal) => {
                        self.refuse(refusal.reason, refusal.message, refusal.help);
                        return Ok(());
                    }
                };
                let rewrite_bytes = size(&join.then, field.data_type(), Some(&join.field), 0);
                let summary = format!("restore `{name}` from version {}", dropped.version);
                step = Step {
                    action: Action::RestoreColumn { column: column.clone() },
                    tier: Tier::Validated,
                    rewrite_bytes,
                    summary,
                    ..step
                };
                self.joins.insert(name.clone(), join);
                self.checks.push((table.clone(), Rule::Lossless(column.clone())));
                self.require_rewrite(site, "restored").await?;
            }
            Some(_) => {
                self.ask_for_choice(name);
                return Ok(());
            }
            None if declared.nullable && declared.default.is_none() && !site.path.contains('.') => {
                if fields::is_legacy(&site.dataset) {
                    self.require_rewrite(site, "added").await?;
                }
            }
            None => {
                step.rewrite_bytes = size(
                    &site.dataset,
                    field.data_type(),
                    None,
                    declared.default.as_ref().map_or(1, String::len),
                );
                self.require_rewrite(site, "added").await?;
            }
        }
        if !declared.nullable {
            self.checks.push((table.clone(), Rule::Required(column)));
        }
        self.push(Phase::Fill, step);
        Ok(())
    }

    async fn plan_cast(&mut self, site: &Site<'_>, declared: &Column) -> Result<()> {
        let Some(field) = site.field() else { return Ok(()) };
        let (table, column) = (site.table, site.path.to_owned());
        let to = types::to_field(site.path, &declared.ty, true).ok();
        let Some(to) =
            to.filter(|to| declared.ty != Type::Blob && types::can_cast(field, to.data_type()))
        else {
            let message = format!(
                "`{}` cannot be cast from {} to {}",
                site.name,
                types::of_field(field),
                declared.ty
            );
            self.refuse(
                Reason::Unsupported,
                message,
                "add a column of the new type, fill it, and drop this one",
            );
            return Ok(());
        };
        self.require_rewrite(site, "cast").await?;
        let stored =
            self.comparison.catalog.stored.get(&table.name).map(|table| table.indexes.clone());
        let recorded = self
            .comparison
            .records
            .schema
            .table(&table.name)
            .map(|table| table.indexes.clone())
            .unwrap_or_default();
        for index in stored.iter().flatten().filter(|index| index.columns.contains(&column)) {
            match table.indexes.iter().find(|declared| declared.name == index.name) {
                Some(declared) => self.rebuild_index(table, declared, None),
                None if recorded.iter().any(|it| it.name == index.name) => {}
                None => {
                    let message = format!(
                        "casting `{}` would lose index `{}`, which is not declared",
                        site.name, index.name
                    );
                    self.refuse(
                        Reason::Unsupported,
                        message,
                        "declare the index, and it is built again",
                    );
                }
            }
        }
        self.checks.push((table.name.clone(), Rule::Lossless(column.clone())));
        let rewrite_bytes = size(&site.dataset, to.data_type(), Some(field), 0);
        self.push(
            Phase::Fill,
            Step { rewrite_bytes, ..site.difference.step(Action::CastColumn { column }) },
        );
        Ok(())
    }

    fn plan_drop(&mut self, site: &Site<'_>, all: &[Difference]) {
        let (table, name) = (&site.table.name, &site.name);
        let recorded = self
            .comparison
            .records
            .schema
            .table(table)
            .and_then(|table| members::find(table, site.path));
        let Some((recorded, field)) = recorded.zip(site.field()) else {
            return self.leave_alone(&format!("column `{name}`"));
        };
        if let Some(heir) = site
            .table
            .columns
            .iter()
            .find(|column| column.renamed_from.as_deref() == Some(site.path))
        {
            return self.refuse_taken(name, &format!("{table}.{}", heir.name));
        }
        self.refuse_possible_renames(site, field, all);
        let left = match projection(&site.dataset, &site.stored_path) {
            Ok(left) => left,
            Err(why) => return self.refuse_change(site, "dropped", &why),
        };
        let is_dropped = |path: &str| all.iter().any(|it| it.is_of(table, path, &ColumnNeed::Drop));
        let stored =
            self.comparison.catalog.stored.get(table).map(members::all).unwrap_or_default();
        if stored
            .iter()
            .filter(|other| are_siblings(&other.name, site.path))
            .all(|other| is_dropped(&other.name))
        {
            return self.refuse_change(
                site,
                "dropped",
                "every column beside it goes too; add the new ones in an apply of their own",
            );
        }
        let (phase, undo) = if self.is_hard(name, profile(&recorded.origin).as_deref()) {
            let part = Part::Column { path: site.path.to_owned(), field_id: field.id };
            let mut dropped = Dropped::new(table, part, &site.dataset, &left);
            // Under a new name a field no longer matches the versions that had the old one.
            dropped
                .survivors
                .values_mut()
                .for_each(|path| *path = self.comparison.declared_path(table, path));
            self.hard.push(dropped);
            (Phase::HardDrops, Undo::None)
        } else {
            (Phase::SoftDrops, self.plan_undo(table))
        };
        self.push(
            phase,
            site.difference.step(Action::DropColumn {
                column: site.path.to_owned(),
                field_id: field.id,
                undo,
            }),
        );
    }

    fn refuse_possible_renames(&mut self, site: &Site<'_>, dropped: &Field, all: &[Difference]) {
        let ty = types::of_field(dropped);
        for other in all.iter().filter(|other| other.table == site.difference.table) {
            let Need::Column(path, ColumnNeed::Add) = &other.need else { continue };
            let added = format!("{}.{path}", site.table.name);
            let is_chosen =
                self.choices.fresh.contains(&added) || self.choices.restore.contains(&added);
            if !is_chosen
                && are_siblings(path, site.path)
                && members::find(site.table, path).is_some_and(|it| types::serves(&ty, &it.ty))
            {
                let message = format!(
                    "`{}` is dropped and `{added}` is added, both {ty}: it may be a rename",
                    site.name
                );
                let help = format!(
                    "mark it with `renamed_from: {}`, or say that it is new with `--fresh {added}`",
                    site.path
                );
                self.refuse(Reason::PossibleRename, message, help);
            }
        }
    }

    /// How a soft drop's version is kept. A tag makes Lance's auto cleanup fail as a whole.
    pub fn plan_undo(&mut self, table: &str) -> Undo {
        if self
            .comparison
            .dataset(table)
            .is_none_or(|dataset| !dataset.config().contains_key(AUTO_CLEANUP_KEY))
        {
            return Undo::Tagged;
        }
        match self.choices.auto_cleanup {
            Some(AutoCleanup::Keep) => return Undo::Untagged,
            Some(AutoCleanup::Disable) => {
                let summary = format!("turn off the auto cleanup of `{table}`");
                self.push(
                    Phase::Settings,
                    Step::new(
                        Some(table),
                        Action::DisableAutoCleanup,
                        Code::SafeChange,
                        Tier::Safe,
                        summary,
                    ),
                );
            }
            None => {
                let message = format!(
                    "table `{table}` cleans itself up, and the tag that keeps an undo would stall that"
                );
                let help = "`--auto-cleanup disable` keeps the undo, and `--auto-cleanup keep` lets it expire";
                self.refuse(Reason::ChoiceNeeded, message, help);
            }
        }
        Undo::Tagged
    }

    /// Refuses a change that gives a column new files where Lance cannot take them.
    async fn require_rewrite(&mut self, site: &Site<'_>, verb: &str) -> Result<()> {
        let why = if site.is_in_list() {
            "it lies within a list"
        } else if site.parents().first().is_some_and(|column| fields::any(column, &Field::is_blob))
        {
            "its struct holds a blob"
        } else if fields::is_legacy(&site.dataset) {
            "the table is in the legacy file format"
        } else if site.dataset.load_index_by_name(MEM_WAL_INDEX_NAME).await?.is_some() {
            "rows in the table's MemWAL would be left out"
        } else {
            return Ok(());
        };
        self.refuse_change(site, verb, why);
        Ok(())
    }

    fn refuse_change(&mut self, site: &Site<'_>, verb: &str, why: &str) {
        let message = format!("`{}` cannot be {verb}: {why}", site.name);
        self.refuse(
            Reason::Unsupported,
            message,
            "leave it as it is, or move its values to a new column",
        );
    }
}

fn are_siblings(a: &str, b: &str) -> bool {
    a.rsplit_once('.').map(|(parent, _)| parent) == b.rsplit_once('.').map(|(parent, _)| parent)
}

/// About how large a column of this type is. One of no fixed width is taken to be as large as the
/// files that `source` is in, or to have `width` bytes a row.
fn size(dataset: &Dataset, data_type: &DataType, source: Option<&Field>, width: usize) -> u64 {
    let rows = dataset.iter_fragments().filter_map(|fragment| fragment.physical_rows).sum::<usize>()
        as u64;
    let fixed = match data_type {
        DataType::FixedSizeList(item, length) => {
            item.data_type().primitive_width().map(|item| item * *length as usize)
        }
        other => other.primitive_width(),
    };
    match (fixed, source) {
        (None, Some(source)) => {
            let files = dataset.iter_fragments().flat_map(|fragment| &fragment.files);
            fields::bytes(
                files.filter(|file| fields::any(source, &|field| file.fields.contains(&field.id))),
            )
        }
        (fixed, _) => rows * fixed.unwrap_or(width) as u64,
    }
}
