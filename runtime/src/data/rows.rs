//! Streams of rows, in bounded memory whatever their size.

use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch, UInt32Array};
use arrow::compute::take_record_batch;
use arrow::datatypes::UInt64Type;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use lance::Dataset;
use lance::dataset::fragment::FileFragment;
use lance::dataset::scanner::Scanner;
use lance::datatypes::{BlobHandling, Field};
use lance_core::{ROW_ADDR, ROW_ID};
use lance_table::format::Fragment;

use super::Values;
use crate::error::{Error, Result};
use crate::fields;

pub(crate) type Batches = BoxStream<'static, Result<RecordBatch>>;

const BATCH_BYTES: u64 = 8 << 20;
const READ_AHEAD_BYTES: u64 = 32 << 20;
/// Nothing tells a blob's size before it is read.
pub(super) const BLOBS_AT_ONCE: usize = 16;

/// A scan of these columns, of which `_rowid` may be one, that also gives each row's address.
pub(super) fn scan(dataset: &Dataset, columns: &[String]) -> Result<Scanner> {
    let mut scan = dataset.scan();
    let stored = dataset.schema().fields.iter().map(|field| &field.name);
    let paths: Vec<_> = stored.filter(|name| columns.contains(name)).collect();
    scan.project(&paths)?.with_row_address();
    if columns.iter().any(|name| name == ROW_ID) {
        scan.with_row_id();
    }
    scan.batch_size_bytes(BATCH_BYTES).io_buffer_size(READ_AHEAD_BYTES).batch_readahead(2);
    Ok(scan)
}

pub(super) async fn batches(scan: &Scanner) -> Result<Batches> {
    Ok(Box::pin(scan.try_into_stream()).await?.err_into().boxed())
}

/// What a new data file for `columns` of one fragment holds: a row for every slot, the deleted
/// ones too. With `values`, the one column is computed; without, the columns are copied.
pub(crate) async fn slots(
    dataset: &Dataset,
    fragment: &Fragment,
    columns: &[Field],
    values: Option<Arc<Values>>,
) -> Result<Batches> {
    let reader = FileFragment::new(Arc::new(dataset.clone()), fragment.clone());
    let slots = reader.physical_rows().await? as u64;
    let has = |test: fn(&Field) -> bool| columns.iter().any(|field| fields::any(field, &test));
    if values.is_none() && has(Field::is_blob_v2) {
        // Only this reader leaves an external blob as a reference.
        let schema = fields::schema_of(columns.iter().cloned());
        let read = reader.read_physical_slice(0..slots, &schema, BLOBS_AT_ONCE as u32).await?;
        return Ok(read.buffered(1).err_into().boxed());
    }
    let names: Vec<_> = columns.iter().map(|field| field.name.clone()).collect();
    let mut scan =
        scan(dataset, &values.as_ref().map_or_else(|| names.clone(), |values| values.reads()))?;
    scan.with_fragments(vec![fragment.clone()]).blob_handling(BlobHandling::AllBinary);
    if has(Field::is_blob) {
        scan.batch_size(BLOBS_AT_ONCE);
    } else if let Some(rows) = values.as_ref().and_then(|values| values.rows_at_once()) {
        scan.batch_size(rows);
    }
    let target = Arc::new(columns.to_vec());
    let live = batches(&scan).await?.try_filter(|batch| std::future::ready(batch.num_rows() > 0));
    let computed = live.and_then(move |batch| {
        let (values, target) = (values.clone(), target.clone());
        async move {
            let offsets = batch[ROW_ADDR].as_primitive::<UInt64Type>().values().clone();
            let batch = match values.as_ref().zip(target.first()) {
                Some((values, column)) => values.column(&batch, column).await?,
                None => {
                    let position = |field: &Field| batch.schema_ref().index_of(&field.name);
                    batch.project(&target.iter().map(position).collect::<Result<Vec<_>, _>>()?)?
                }
            };
            Ok((batch, offsets.iter().map(|address| address & u64::from(u32::MAX)).collect()))
        }
    });
    Ok(pad(computed.boxed(), slots))
}

/// Fills deleted slots with a neighbouring row, as Lance does. Their own values could be null in
/// a column that has since become required, or fail a cast.
fn pad(live: BoxStream<'static, Result<(RecordBatch, Vec<u64>)>>, slots: u64) -> Batches {
    const RUN: usize = 1024;
    let ended = live.map_ok(Some).chain(stream::iter([Ok(None)]));
    let mut next = 0;
    let mut last: Option<RecordBatch> = None;
    let runs = ended.map_ok(move |item| {
        let (batch, offsets) = match (item, last.take()) {
            (Some(item), _) => item,
            (None, Some(row)) if next < slots => (row, vec![slots - 1]),
            (None, _) => return stream::empty().boxed(),
        };
        last = Some(batch.slice(batch.num_rows() - 1, 1));
        let start = next;
        let mut rows = Vec::new();
        for (row, offset) in (0..).zip(offsets) {
            rows.extend((next..=offset).map(|_| row as u32));
            next = offset + 1;
        }
        if next - start == batch.num_rows() as u64 {
            return stream::iter([Ok(batch)]).boxed();
        }
        let run = batch.num_rows().max(RUN.min(
            (BATCH_BYTES as usize) / (batch.get_array_memory_size() / batch.num_rows()).max(1),
        ));
        let runs: Vec<_> = rows.chunks(run).map(|rows| UInt32Array::from(rows.to_vec())).collect();
        stream::iter(runs)
            .map(move |rows| take_record_batch(&batch, &rows).map_err(Error::from))
            .boxed()
    });
    runs.try_flatten().boxed()
}
