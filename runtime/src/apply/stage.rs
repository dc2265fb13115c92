//! New data files for a table's fragments, written so that a crash leaves nothing unexplained.
//!
//! A file that no version names spoils a proof of erasure, and Lance cannot tell whose it is. So on
//! a disk a file is written under `_staging/HOLDER/` and moved in when it is whole, and every file
//! of ours has a claim there until it is committed or deleted.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use lance::Dataset;
use lance::dataset::WriteParams;
use lance::dataset::fragment::write::FragmentCreateBuilder;
use lance::datatypes::{Field, Schema};
use lance::deps::datafusion::error::DataFusionError;
use lance::deps::datafusion::execution::SendableRecordBatchStream;
use lance::deps::datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use lance_table::format::overlay::TOMBSTONE_FIELD_ID;
use lance_table::format::{DataFile, Fragment};
use object_store::ObjectStoreExt;

use super::{Applier, Event};
use crate::data::{self, Values};
use crate::erase::{Survey, barrier};
use crate::error::{Error, Result};
use crate::fields;
use crate::folder::{Folder, blocking};

const STAGING: &str = "_staging";
const CLAIMS: &str = "claims";
/// Each can take some 250 MB of memory, and keeps more than one core busy.
const FRAGMENTS_AT_ONCE: usize = 2;

/// One file to write.
pub(crate) struct Job {
    pub fragment: Fragment,
    /// With the ids that they are to have.
    pub columns: Vec<Field>,
    pub values: Option<Arc<Values>>,
}

pub(crate) struct Stage<'a> {
    applier: &'a Applier<'a>,
    table: &'a str,
    folder: Folder,
    /// Each fragment's new file, and what it was made from. Deletions since do not outdate it.
    staged: HashMap<u64, (Job, DataFile)>,
    outdated: Vec<String>,
}

impl<'a> Stage<'a> {
    pub fn new(applier: &'a Applier<'a>, table: &'a str) -> Result<Self> {
        let folder = Folder::of_table(applier.store, table)?;
        Ok(Self { applier, table, folder, staged: HashMap::new(), outdated: Vec::new() })
    }

    /// The jobs' fragments with their new files. After a lost race, only what the winner changed
    /// is written again.
    pub async fn write(
        &mut self,
        dataset: &Dataset,
        jobs: Vec<Job>,
        schema: &Schema,
    ) -> Result<Vec<Fragment>> {
        let mut fragments: Vec<_> = jobs.iter().map(|job| job.fragment.clone()).collect();
        let mut earlier = std::mem::take(&mut self.staged);
        let mut to_do = Vec::new();
        for job in jobs.into_iter().filter(|job| !job.columns.is_empty()) {
            match earlier.remove(&job.fragment.id) {
                Some((done, file)) if done.has_basis_of(&job) => {
                    drop(self.staged.insert(job.fragment.id, (job, file)))
                }
                other => {
                    self.outdated.extend(other.map(|(_, file)| claim_of(&file)));
                    to_do.push(job);
                }
            }
        }
        self.outdated.extend(earlier.values().map(|(_, file)| claim_of(file)));
        let stage = &*self;
        let written: Vec<_> = stream::iter(to_do)
            .map(|job| async move {
                let file = stage.write_file(dataset, &job).await?;
                Ok::<_, Error>((job.fragment.id, (job, file)))
            })
            .buffer_unordered(FRAGMENTS_AT_ONCE)
            .try_collect()
            .await?;
        self.staged.extend(written);
        let live = schema.fields_pre_order().map(|field| field.id).collect();
        for fragment in &mut fragments {
            if let Some((job, file)) = self.staged.get(&fragment.id) {
                supersede(fragment, &fields::schema_of(job.columns.clone()).field_ids());
                fragment.files.push(file.clone());
            }
            retain_live(fragment, &live);
        }
        Ok(fragments)
    }

    /// Says that the file or folder at this path in the table is ours.
    pub async fn claim(&self, name: &str) -> Result<()> {
        let path = self.own()?.path(&format!("{CLAIMS}/{name}"))?;
        self.applier.store.objects.inner.put(&path, Default::default()).await?;
        Ok(())
    }

    /// Gives up something claimed that was not committed.
    pub fn discard(&mut self, claim: String) {
        self.outdated.push(claim);
    }

    /// After the commit: deletes what it did not use, and the claims.
    pub async fn finish(self) -> Result<()> {
        delete_claimed(self.applier, &self.folder, &self.outdated).await?;
        let own = self.own()?;
        own.delete(&own.names().await?).await?;
        self.folder.child(STAGING)?.prune().await
    }

    fn own(&self) -> Result<Folder> {
        self.folder.child(&format!("{STAGING}/{}", self.applier.lease.holder))
    }

    async fn write_file(&self, dataset: &Dataset, job: &Job) -> Result<DataFile> {
        let (store, table) = (self.applier.store, self.table);
        let mut batches =
            data::slots(dataset, &job.fragment, &job.columns, job.values.clone()).await?;
        let empty =
            || Error::changed(table, format!("fragment {} has no rows left", job.fragment.id));
        let first = batches.try_next().await?.ok_or_else(empty)?;
        let schema = first.schema();
        let batches = stream::iter([Ok(first)])
            .chain(batches)
            .map_err(|error| DataFusionError::External(error.into()));
        let batches: SendableRecordBatchStream =
            Box::pin(RecordBatchStreamAdapter::new(schema, batches));

        let on_disk = store.on_disk(&self.own()?.root).zip(store.on_disk(&self.folder.root));
        let mut uri = store.table_uri(table)?;
        if on_disk.is_some() {
            uri = format!("{uri}/{STAGING}/{}", self.applier.lease.holder);
        }
        let params = WriteParams {
            max_rows_per_file: u32::MAX as usize,
            max_bytes_per_file: isize::MAX as usize,
            data_storage_version: Some(
                dataset.manifest().data_storage_format.lance_file_format().to_selector(),
            ),
            store_params: Some(store.params.clone()),
            session: Some(dataset.session()),
            allow_external_blob_outside_bases: true,
            ..WriteParams::default()
        };
        let schema = fields::schema_of(job.columns.clone());
        let writer = FragmentCreateBuilder::new(&uri).schema(&schema).write_params(&params);
        let mut written = Box::pin(writer.write_fragments(batches)).await?;
        let whole = written.pop().filter(|new| {
            written.is_empty()
                && job.fragment.physical_rows.is_none_or(|rows| Some(rows) == new.physical_rows)
        });
        let misfit = || {
            Error::changed(table, format!("the new file does not fit fragment {}", job.fragment.id))
        };
        let file = whole.and_then(|mut new| new.files.pop()).ok_or_else(misfit)?;

        let name = claim_of(&file);
        self.claim(&name).await?;
        if let Some((from, to)) = on_disk {
            blocking(move || {
                std::fs::create_dir_all(to.join("data"))?;
                let blobs = name.trim_end_matches(".lance");
                if from.join(blobs).exists() {
                    std::fs::rename(from.join(blobs), to.join(blobs))?;
                }
                std::fs::rename(from.join(&name), to.join(&name))
            })
            .await?;
        }
        (self.applier.listener)(Event::Wrote {
            bytes: file.file_size_bytes.get().map_or(0, u64::from),
        });
        Ok(file)
    }
}

impl Job {
    fn has_basis_of(&self, other: &Self) -> bool {
        let (a, b) = (&self.fragment, &other.fragment);
        self.columns == other.columns && a.files == b.files && a.overlays == b.overlays
    }
}

fn claim_of(file: &DataFile) -> String {
    format!("data/{}", file.path)
}

/// Marks these fields as no longer served by the fragment's present files.
fn supersede(fragment: &mut Fragment, ids: &[i32]) {
    for file in &mut fragment.files {
        let mark = |id: &i32| if ids.contains(id) { TOMBSTONE_FIELD_ID } else { *id };
        file.fields = file.fields.iter().map(mark).collect();
    }
}

fn retain_live(fragment: &mut Fragment, live: &HashSet<i32>) {
    let lineage = fragment.spilled_row_lineage_field_ids();
    fragment
        .files
        .retain(|file| file.fields.iter().any(|id| live.contains(id) || lineage.contains(id)));
}

/// Deletes these data files with their blobs, and these index folders.
async fn delete_claimed(applier: &Applier<'_>, table: &Folder, claims: &[String]) -> Result<()> {
    for claim in claims {
        let within = table.child(claim.trim_end_matches(".lance"))?;
        let files = within.names().await?;
        applier.lease.renew().await?;
        within.delete(&files).await?;
        within.prune().await?;
        if claim.ends_with(".lance") {
            table.delete(std::slice::from_ref(claim)).await?;
        }
    }
    Ok(())
}

/// Clears away what earlier appliers staged and never committed.
pub(crate) async fn clear_leftovers(applier: &Applier<'_>, table: &str) -> Result<()> {
    let folder = Folder::of_table(applier.store, table)?;
    let staging = folder.child(STAGING)?;
    let names = staging.names().await?;
    let claim = |name: &String| {
        Some(name.split_once('/')?.1.strip_prefix(CLAIMS)?.strip_prefix('/')?.to_owned())
    };
    let mut claims: Vec<_> = names.iter().filter_map(claim).collect();
    if !claims.is_empty() {
        // An applier that only slept must find its commit's place taken before its files go.
        let dataset = applier.commit(table, |dataset| Ok(barrier(dataset))).await?;
        let mut survey = Survey::new(applier.store, table, Vec::new())?;
        survey.update(&dataset).await?;
        claims.retain(|claim| folder.path(claim).is_ok_and(|path| !survey.names(&path)));
        delete_claimed(applier, &folder, &claims).await?;
    }
    applier.lease.renew().await?;
    staging.delete(&names).await?;
    staging.prune().await
}
