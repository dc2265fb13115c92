//! Small batches, and a column read back as text.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    ArrayRef, FixedSizeListArray, Float32Array, Int64Array, RecordBatch, RecordBatchIterator,
    RecordBatchReader, StringArray,
};
use arrow::datatypes::{DataType, Field};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use lance::Dataset;

pub fn ints(range: Range<i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(range))
}

/// `PREFIX0`, `PREFIX1` and so on.
pub fn texts(prefix: &str, range: Range<i64>) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(range.map(|row| format!("{prefix}{row}"))))
}

pub fn vectors(rows: usize, width: usize) -> ArrayRef {
    let mut random = fastrand::Rng::with_seed(rows as u64);
    let values = Float32Array::from_iter_values((0..rows * width).map(|_| random.f32()));
    let item = Arc::new(Field::new("item", DataType::Float32, true));
    Arc::new(FixedSizeListArray::new(item, width as i32, Arc::new(values), None))
}

/// A name that ends in `?` is that of a nullable column.
pub fn batch<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> RecordBatch {
    let columns = columns
        .into_iter()
        .map(|(name, array)| (name.trim_end_matches('?'), array, name.ends_with('?')));
    RecordBatch::try_from_iter_with_nullable(columns).unwrap()
}

pub fn reader(batch: RecordBatch) -> Box<dyn RecordBatchReader + Send> {
    Box::new(RecordBatchIterator::new([Ok(batch.clone())], batch.schema()))
}

/// In row order, with `null` for a null.
pub async fn column(dataset: &Dataset, name: &str) -> Vec<String> {
    let rows = dataset.scan().project(&[name]).unwrap().try_into_batch().await.unwrap();
    let text =
        ArrayFormatter::try_new(rows.column(0), &FormatOptions::new().with_null("null")).unwrap();
    (0..rows.num_rows()).map(|row| text.value(row).to_string()).collect()
}
