//! Random values to plant in a table, and a search for them that trusts no manifest.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{ArrayData, ArrayRef, StringArray};
use futures::TryStreamExt;
use lance::cache::LanceCache;
use lance_encoding::decoder::FilterExpression;
use lance_file::reader::FileReader;
use lance_io::ReadBatchParams;
use lance_io::object_store::ObjectStore;
use lance_io::scheduler::{ScanScheduler, SchedulerConfig};
use lance_io::utils::CachedFileSize;

use crate::Sandbox;

pub struct Markers(pub Vec<String>);

/// The files in which a marker was found.
#[derive(Debug, Default, PartialEq)]
pub struct Sightings {
    pub raw: Vec<String>,
    /// Compression can hide a value from a search of the bytes.
    pub decoded: Vec<String>,
}

impl Sightings {
    pub fn is_empty(&self) -> bool {
        self.raw.is_empty() && self.decoded.is_empty()
    }
}

const LENGTH: usize = 24;

impl Markers {
    pub fn new(count: usize) -> Self {
        Self(
            (0..count)
                .map(|_| std::iter::repeat_with(fastrand::alphanumeric).take(LENGTH).collect())
                .collect(),
        )
    }

    pub fn array(&self) -> ArrayRef {
        Arc::new(StringArray::from_iter_values(&self.0))
    }

    /// Searches every file of the store.
    pub async fn find(&self, sandbox: &Sandbox) -> Sightings {
        let mut by_start = HashMap::<_, Vec<_>>::new();
        self.0.iter().for_each(|marker| {
            by_start.entry(marker.as_bytes()[0]).or_default().push(marker.as_bytes())
        });
        let mut starts: Vec<Vec<&[u8]>> = vec![Vec::new(); 256];
        by_start.into_iter().for_each(|(start, markers)| starts[start as usize] = markers);
        let holds = |bytes: &[u8]| {
            bytes.windows(LENGTH).any(|window| starts[window[0] as usize].contains(&window))
        };
        let mut sightings = Sightings::default();
        for (name, bytes) in sandbox.files().await {
            if holds(&bytes) {
                sightings.raw.push(name.clone());
            }
            let mut arrays = decode(&bytes).await.unwrap_or_default();
            while let Some(array) = arrays.pop() {
                if array.buffers().iter().any(|buffer| holds(buffer)) {
                    sightings.decoded.push(name);
                    break;
                }
                arrays.extend_from_slice(array.child_data());
            }
        }
        sightings
    }
}

/// Every column of a Lance file, by the schema in its own footer.
async fn decode(bytes: &[u8]) -> lance::Result<Vec<ArrayData>> {
    if !bytes.ends_with(b"LANC") {
        return Ok(Vec::new());
    }
    let (objects, path) = (Arc::new(ObjectStore::memory()), "file.lance".into());
    objects.put(&path, bytes).await?;
    let scheduler = ScanScheduler::new(objects, SchedulerConfig::new(1 << 30));
    let file = scheduler.open_file(&path, &CachedFileSize::unknown()).await?;
    let reader = FileReader::try_open(
        file,
        None,
        Arc::default(),
        &LanceCache::no_cache(),
        Default::default(),
    )
    .await?;
    let batches = reader
        .read_stream(ReadBatchParams::RangeFull, 8192, 1, FilterExpression::no_filter())
        .await?;
    let batches: Vec<_> = batches.try_collect().await?;
    Ok(batches.iter().flat_map(|batch| batch.columns()).map(|array| array.to_data()).collect())
}
