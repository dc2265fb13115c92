//! The model's indexes as Lance builds and describes them.

use lance::Dataset;
use lance::index::vector::VectorIndexParams;
use lance::index::{DatasetIndexExt, IndexParams};
use lance_index::IndexType;
use lance_index::scalar::{BuiltinIndexType, InvertedIndexParams, ScalarIndexParams};
use lance_index::vector::hnsw::builder::HnswBuildParams;
use lance_index::vector::ivf::IvfBuildParams;
use lance_index::vector::pq::PQBuildParams;
use lance_linalg::distance::DistanceType;
use schemalint_core::model::{Index, Meta, Type};
use serde_json::Value;

use crate::error::Result;
use crate::fields;

/// Each method's name in `schema.yaml`; the first name of a type is the one that is written.
const METHODS: [(&str, IndexType); 15] = [
    ("btree", IndexType::BTree),
    ("bitmap", IndexType::Bitmap),
    ("label_list", IndexType::LabelList),
    ("inverted", IndexType::Inverted),
    ("fts", IndexType::Inverted),
    ("ngram", IndexType::NGram),
    ("zonemap", IndexType::ZoneMap),
    ("bloom_filter", IndexType::BloomFilter),
    ("ivf_flat", IndexType::IvfFlat),
    ("ivf_sq", IndexType::IvfSq),
    ("ivf_pq", IndexType::IvfPq),
    ("ivf_rq", IndexType::IvfRq),
    ("ivf_hnsw_flat", IndexType::IvfHnswFlat),
    ("ivf_hnsw_sq", IndexType::IvfHnswSq),
    ("ivf_hnsw_pq", IndexType::IvfHnswPq),
];

/// A table's indexes, without those that Lance keeps for itself.
pub(crate) async fn stored(dataset: &Dataset) -> Result<Vec<Index>> {
    let paths = fields::paths(dataset.schema());
    let mut indexes = Vec::new();
    for found in dataset.describe_indices(None).await? {
        if found.segments().iter().any(lance_index::is_system_index) {
            continue;
        }
        let kind = IndexType::try_from(found.index_type()).ok();
        let method = METHODS.iter().find(|(_, other)| Some(*other) == kind);
        let details =
            found.details().ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
        let metric = details.as_ref().and_then(|details| details["metric_type"].as_str());
        indexes.push(Index {
            name: found.name().to_owned(),
            columns: found
                .field_ids()
                .iter()
                .filter_map(|id| paths.get(&id.cast_signed()).cloned())
                .collect(),
            method: Some(
                method
                    .map_or_else(|| found.index_type().to_lowercase(), |(name, _)| (*name).into()),
            ),
            options: Meta::from_iter(
                metric.map(|metric| ("metric".into(), metric.to_lowercase().into())),
            ),
            ..Index::default()
        });
    }
    indexes.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(indexes)
}

/// Whether a stored index is the declared one, with the method and metric it asks for, if any.
pub(crate) fn serves(stored: &Index, declared: &Index) -> bool {
    let kind = |index: &Index| index.method.as_deref().and_then(method);
    let same_kind = declared.method.is_none()
        || declared.method == stored.method
        || kind(declared).is_some_and(|declared| Some(declared) == kind(stored));
    (&stored.name, &stored.columns) == (&declared.name, &declared.columns)
        && same_kind
        && metric(declared).ok().flatten().is_none_or(|wanted| metric(stored) == Ok(Some(wanted)))
}

/// How to build an index on a column of this type, or why Lance cannot.
pub(crate) fn recipe(
    index: &Index,
    ty: &Type,
) -> Result<(IndexType, Box<dyn IndexParams>), String> {
    if index.predicate.is_some() {
        return Err("Lance has no partial indexes".into());
    }
    let kind = match (index.method.as_deref(), ty) {
        (None, Type::Vector { .. }) => IndexType::IvfPq,
        (None, Type::List(_) | Type::LargeList(_)) => IndexType::LabelList,
        (None, _) => IndexType::BTree,
        (Some(name), _) => method(name).ok_or_else(|| {
            format!("`{name}` is none of the methods {}", METHODS.map(|(name, _)| name).join(", "))
        })?,
    };
    if kind.is_vector() {
        let Type::Vector { width, .. } = ty else {
            return Err(format!("a vector index does not fit {ty}"));
        };
        return Ok((IndexType::Vector, Box::new(vector(index, kind, *width as usize)?)));
    }
    if kind == IndexType::Inverted {
        let mut options = serde_json::to_value(InvertedIndexParams::default())
            .map_err(|error| error.to_string())?;
        index.options.iter().for_each(|(name, value)| options[name] = value.clone());
        let params: InvertedIndexParams =
            serde_json::from_value(options).map_err(|error| error.to_string())?;
        return Ok((kind, Box::new(params)));
    }
    let builtin = BuiltinIndexType::try_from(kind).map_err(|error| error.to_string())?;
    let params = ScalarIndexParams::for_builtin(builtin);
    Ok((
        kind,
        Box::new(if index.options.is_empty() {
            params
        } else {
            params.with_params(&index.options)
        }),
    ))
}

fn vector(index: &Index, kind: IndexType, width: usize) -> Result<VectorIndexParams, String> {
    const OPTIONS: [&str; 5] =
        ["metric", "num_partitions", "num_sub_vectors", "m", "ef_construction"];
    if let Some(unknown) = index.options.keys().find(|name| !OPTIONS.contains(&name.as_str())) {
        return Err(format!("`{unknown}` is none of the options {}", OPTIONS.join(", ")));
    }
    let count = |name: &str| {
        let positive = |value: &Value| value.as_u64().filter(|count| (1..1 << 32).contains(count));
        let read = |value| {
            positive(value)
                .map(|count| count as usize)
                .ok_or(format!("`{name}` must be a positive number"))
        };
        index.options.get(name).map(read).transpose()
    };
    let metric = metric(index)?.unwrap_or(DistanceType::L2);
    let ivf =
        IvfBuildParams { num_partitions: count("num_partitions")?, ..IvfBuildParams::default() };
    let usual =
        [16, 8].into_iter().find(|part| width.is_multiple_of(*part)).map_or(1, |part| width / part);
    let num_sub_vectors = count("num_sub_vectors")?.unwrap_or(usual);
    if !width.is_multiple_of(num_sub_vectors) {
        return Err(format!("`num_sub_vectors` must divide the vector's width of {width}"));
    }
    let pq = PQBuildParams { num_sub_vectors, ..PQBuildParams::default() };
    let mut hnsw = HnswBuildParams::default();
    hnsw.m = count("m")?.unwrap_or(hnsw.m);
    hnsw.ef_construction = count("ef_construction")?.unwrap_or(hnsw.ef_construction);
    Ok(match kind {
        IndexType::IvfFlat => VectorIndexParams::with_ivf_flat_params(metric, ivf),
        IndexType::IvfSq => VectorIndexParams::with_ivf_sq_params(metric, ivf, Default::default()),
        IndexType::IvfRq => VectorIndexParams::with_ivf_rq_params(metric, ivf, Default::default()),
        IndexType::IvfHnswFlat => VectorIndexParams::ivf_hnsw(metric, ivf, hnsw),
        IndexType::IvfHnswSq => {
            VectorIndexParams::with_ivf_hnsw_sq_params(metric, ivf, hnsw, Default::default())
        }
        IndexType::IvfHnswPq => VectorIndexParams::with_ivf_hnsw_pq_params(metric, ivf, hnsw, pq),
        _ => VectorIndexParams::with_ivf_pq_params(metric, ivf, pq),
    })
}

fn method(name: &str) -> Option<IndexType> {
    METHODS.iter().find(|(other, _)| *other == name).map(|(_, kind)| *kind)
}

fn metric(index: &Index) -> Result<Option<DistanceType>, String> {
    let read = |value: &Value| {
        let metric = value.as_str().and_then(|name| DistanceType::try_from(name).ok());
        metric.ok_or(format!("{value} is none of the metrics l2, cosine, dot, hamming"))
    };
    index.options.get("metric").map(read).transpose()
}
