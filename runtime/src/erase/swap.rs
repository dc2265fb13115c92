//! Replaces the data files that have a trace of a drop, and no others.

use std::sync::Arc;

use lance::Dataset;
use lance::dataset::index::DatasetIndexRemapperOptions;
use lance::dataset::optimize::{
    CompactionMode, CompactionOptions, CompactionTask, TaskData, commit_compaction,
};
use lance::dataset::transaction::{Operation, UpdateMode};
use lance::datatypes::{Field, Schema};
use lance_table::format::{DataFile, Fragment};

use super::survey::Survey;
use super::trace::Trace;
use crate::apply::{Applier, Attempts, Job, Stage, unless_outrun};
use crate::error::Result;
use crate::fields;

impl Survey {
    /// Each fragment's files that have a trace, once the table's fields are `schema`.
    async fn traced_files<'a>(
        &mut self,
        dataset: &'a Dataset,
        schema: &Schema,
    ) -> Result<Vec<(&'a Fragment, Vec<&'a DataFile>)>> {
        self.load_footers(dataset).await?;
        let paths = fields::paths(schema);
        let traced = |fragment: &'a Fragment| {
            let files = fragment.referenced_lance_files();
            let files: Vec<_> = files
                .filter(|file| self.trace(dataset, file, &paths, u64::MAX) == Trace::Dead)
                .collect();
            (!files.is_empty()).then_some((fragment, files))
        };
        Ok(dataset.fragments().iter().filter_map(traced).collect())
    }

    /// The size of the files that would be rewritten. One that serves no live field just goes.
    pub async fn bytes_to_swap(&mut self, dataset: &Dataset, schema: &Schema) -> Result<u64> {
        let traced = self.traced_files(dataset, schema).await?;
        let files = traced.into_iter().flat_map(|(_, files)| files);
        Ok(fields::bytes(files.filter(|file| !served(schema, &[file]).is_empty())))
    }

    /// One commit that keeps row order, row ids and the coverage of every index.
    pub(super) async fn swap(&mut self, applier: &Applier<'_>, table: &str) -> Result<()> {
        let mut stage = Stage::new(applier, table)?;
        let mut attempts = Attempts::new(table);
        loop {
            attempts.next().await?;
            let dataset = applier.open(table).await?;
            let traced = self.traced_files(&dataset, dataset.schema()).await?;
            let Some(first) = traced.first().map(|(fragment, _)| fragment.id) else {
                stage.write(&dataset, Vec::new(), dataset.schema()).await?;
                return stage.finish().await;
            };
            let is_special = |fragment: &Fragment| {
                !fragment.overlays.is_empty() || fragment.has_spilled_row_lineage()
            };
            if fields::is_legacy(&dataset)
                || traced.iter().any(|(fragment, _)| is_special(fragment))
            {
                compact_from(dataset, first).await?;
                continue;
            }
            let job = |(fragment, files): &(&Fragment, Vec<&DataFile>)| Job {
                fragment: (*fragment).clone(),
                columns: served(dataset.schema(), files),
                values: None,
            };
            let updated_fragments =
                stage.write(&dataset, traced.iter().map(job).collect(), dataset.schema()).await?;
            let operation = Operation::Update {
                removed_fragment_ids: Vec::new(),
                updated_fragments,
                new_fragments: Vec::new(),
                // No value changes, so no index loses its coverage.
                fields_modified: Vec::new(),
                compacted_sstables: Vec::new(),
                fields_for_preserving_frag_bitmap: Vec::new(),
                update_mode: Some(UpdateMode::RewriteColumns),
                inserted_rows_filter: None,
                updated_fragment_offsets: None,
            };
            if applier.try_commit(table, &dataset, operation).await?.is_some() {
                return stage.finish().await;
            }
        }
    }
}

/// The columns that have a field in any of these files. A column is always written whole.
fn served(schema: &Schema, files: &[&DataFile]) -> Vec<Field> {
    let in_files = |field: &Field| files.iter().any(|file| file.fields.contains(&field.id));
    schema.fields.iter().filter(|column| fields::any(column, &in_files)).cloned().collect()
}

/// The route for fragments whose files cannot be swapped one by one. Rewritten rows move to the
/// table's end, so their order holds only if all the later ones move too.
async fn compact_from(mut dataset: Dataset, first: u64) -> Result<()> {
    let fragments =
        dataset.iter_fragments().skip_while(|fragment| fragment.id != first).cloned().collect();
    let options = CompactionOptions {
        compaction_mode: Some(CompactionMode::Reencode),
        ..CompactionOptions::default()
    };
    let task = CompactionTask {
        task: TaskData { fragments },
        read_version: dataset.version_id(),
        options,
    };
    let rewritten = Box::pin(task.execute(&dataset)).await?;
    let remap = Arc::new(DatasetIndexRemapperOptions::default());
    unless_outrun(
        Box::pin(commit_compaction(&mut dataset, vec![rewritten], remap, &task.options)).await,
    )
    .map(drop)
}
