//! Holds the checker of filters, expressions and SQL against Lance itself.
//!
//! Each text is run on a table with one row of NULLs, so that what Lance refuses it refuses for the
//! text's sake; the few that fail on the row itself are not counted. A panic counts as a refusal.

mod filters;
mod queries;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchIterator, new_null_array};
use arrow::datatypes::{DataType, Field, Schema as ArrowSchema, TimeUnit};
use futures::FutureExt;
use lance::Dataset;
use lance::dataset::UpdateBuilder;
use lance_datafusion::exec::{LanceExecutionOptions, get_session_context};
use schemalint_core::analyze::Analysis;
use schemalint_core::finding::Severity;
use schemalint_core::lance::{check_filter, check_sql, check_update};
use schemalint_core::model::Schema;

/// The same columns as the checker and as Lance are given them.
fn columns() -> Vec<(&'static str, &'static str, DataType)> {
    let field = |name, ty| Field::new(name, ty, true);
    let home = || {
        DataType::Struct(vec![field("city", DataType::Utf8), field("Zip", DataType::Int32)].into())
    };
    vec![
        ("id", "int64", DataType::Int64),
        ("small", "uint8", DataType::UInt8),
        ("Rank", "int32", DataType::Int32),
        ("score", "float32", DataType::Float32),
        ("price", "decimal(6, 2)", DataType::Decimal128(6, 2)),
        ("name", "string", DataType::Utf8),
        ("body", "large_string", DataType::LargeUtf8),
        ("two words", "string", DataType::Utf8),
        ("user", "string", DataType::Utf8),
        ("live", "bool", DataType::Boolean),
        ("hash", "binary", DataType::Binary),
        ("day", "date32", DataType::Date32),
        ("seen", "timestamp(us)", DataType::Timestamp(TimeUnit::Microsecond, None)),
        ("tags", "list<string>", DataType::new_list(DataType::Utf8, true)),
        ("home", "struct<city: string?, Zip: int32?>", home()),
        ("trips", "list<struct<city: string?, Zip: int32?>>", DataType::new_list(home(), true)),
        ("embedding", "vector(2)", DataType::new_fixed_size_list(DataType::Float32, 2, true)),
    ]
}

async fn table() -> (Schema, Dataset) {
    let lines: String =
        columns().iter().map(|(name, ty, _)| format!("      {name}: '{ty}?'\n")).collect();
    let yaml = format!("dialect: lance\ntables:\n  t:\n    columns:\n{lines}");
    let fields: Vec<_> =
        columns().into_iter().map(|(name, _, ty)| Field::new(name, ty, true)).collect();
    let nulls = fields.iter().map(|field| new_null_array(field.data_type(), 1)).collect();
    let arrow = Arc::new(ArrowSchema::new(fields));
    let rows = RecordBatchIterator::new([RecordBatch::try_new(arrow.clone(), nulls)], arrow);
    let dataset = Dataset::write(rows, "memory://", None).await.unwrap();
    (schemalint_core::resolve::from_yaml(&yaml).unwrap(), dataset)
}

/// The texts of one test, from a seed that `SEED` can change.
fn random() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()))
}

#[derive(Default)]
struct Tally {
    accepted: usize,
    refused: usize,
    false_errors: Vec<String>,
    missed: Vec<String>,
}

impl Tally {
    async fn add(
        &mut self,
        text: &str,
        analysis: Analysis,
        run: impl Future<Output = lance::Result<()>>,
    ) {
        let mut errors = analysis
            .problems
            .iter()
            .filter(|it| !it.tolerated && it.rule.severity() == Severity::Error);
        let refusal = match AssertUnwindSafe(run).catch_unwind().await {
            Ok(result) => result.err().map(|error| error.to_string()),
            Err(_) => Some("a panic".to_owned()),
        };
        // The plan was made, and then a value of the row did not suit it.
        if refusal
            .as_ref()
            .is_some_and(|refusal| refusal.contains("Error applying filter expression"))
        {
            return;
        }
        *(if refusal.is_some() { &mut self.refused } else { &mut self.accepted }) += 1;
        match (errors.next(), refusal) {
            (Some(error), None) => self.false_errors.push(format!("{text}\n    {}", error.message)),
            (None, Some(refusal)) => self.missed.push(format!("{text}\n    {refusal:.300}")),
            _ => {}
        }
    }

    fn require(&self, percent: usize) {
        let caught = self.refused - self.missed.len();
        println!("missed:\n{}", self.missed.join("\n"));
        println!("{} accepted, {} refused, {caught} caught", self.accepted, self.refused);
        assert!(self.false_errors.is_empty(), "false errors:\n{}", self.false_errors.join("\n"));
        assert!(
            self.accepted.min(self.refused) * 4 >= self.accepted + self.refused,
            "too one-sided"
        );
        assert!(caught * 100 >= self.refused * percent);
    }
}

#[tokio::test]
async fn filters_are_judged_as_lance_judges_them() {
    let ((schema, dataset), mut tally) = (table().await, Tally::default());
    for text in filters::Generator(random()).distinct(4000, filters::Generator::filter) {
        let run = async {
            dataset.scan().project(&["id"])?.filter(&text)?.try_into_batch().await.map(drop)
        };
        let analysis = check_filter(&schema, &schema.tables["t"], &text).analysis;
        tally.add(&text, analysis, run).await;
    }
    tally.require(99);
}

#[tokio::test]
async fn updates_are_judged_as_lance_judges_them() {
    let ((schema, dataset), mut tally) = (table().await, Tally::default());
    let (table, dataset) = (&schema.tables["t"], Arc::new(dataset));
    for assignment in filters::Generator(random()).distinct(1000, filters::Generator::assignment) {
        let (name, text) = assignment.split_once(" = ").unwrap();
        let column = table.column(schema.dialect, name).unwrap();
        let run = async {
            UpdateBuilder::new(dataset.clone()).set(name, text)?;
            // `set` leaves some of the planning to the moment of writing.
            dataset
                .scan()
                .project_with_transform(&[("id", "id"), ("new", text)])?
                .try_into_batch()
                .await
                .map(drop)
        };
        tally.add(&assignment, check_update(&schema, table, column, text).analysis, run).await;
    }
    tally.require(97);
}

#[tokio::test]
async fn sql_is_judged_as_datafusion_judges_it() {
    let ((schema, dataset), mut tally) = (table().await, Tally::default());
    for text in filters::Generator(random()).distinct(600, queries::query) {
        let run = async {
            dataset.sql(&text).with_row_id(true).build().await?.into_batch_records().await.map(drop)
        };
        tally.add(&text, check_sql(&schema, &schema.tables["t"], &text), run).await;
    }
    tally.require(99);
}

#[tokio::test]
async fn every_function_of_lance_is_known() {
    let (schema, _) = table().await;
    let state = get_session_context(&LanceExecutionOptions::default()).state();
    let is_unknown = |name: &&String| {
        let problems = check_filter(&schema, &schema.tables["t"], &format!("`{name}`() IS NULL"))
            .analysis
            .problems;
        problems.iter().any(|problem| problem.message.contains("no function"))
    };
    let names = state.scalar_functions().keys().chain(state.higher_order_functions().keys());
    assert_eq!(names.filter(is_unknown).collect::<Vec<_>>(), [""; 0]);
}

#[tokio::test]
async fn projections_match_case_and_double_quotes_delete_every_row() {
    let (_, mut dataset) = table().await;
    let mut scanner = dataset.scan();
    let projected = async { scanner.project(&["ID"])?.try_into_batch().await }.await;
    assert!(projected.is_err());
    dataset.delete("\"name\" != 'a'").await.unwrap();
    assert_eq!(dataset.count_rows(None).await.unwrap(), 0);
}
