//! `filter!` and the embedded schema, on real Lance.

#[path = "../../../../examples/search/main.rs"]
#[expect(dead_code, reason = "its `main`")]
#[allow(unused_attributes)]
mod search;

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, StringArray};
use arrow::datatypes::{Int64Type, Schema};
use lance::Dataset;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use schemalint_macros::{filter, schema};
use schemalint_runtime::Target;
use schemalint_store_tests::{Sandbox, batch, ints};

schema! {
    mod db;
    arrow = arrow::datatypes;
}

async fn ids(table: &Dataset, filter: &str) -> Vec<i64> {
    let rows = table.scan().filter(filter).unwrap().try_into_batch().await;
    let rows = rows.unwrap_or_else(|error| panic!("{filter}: {error}"));
    rows["id"].as_primitive::<Int64Type>().values().to_vec()
}

#[tokio::test]
async fn the_example_applies_its_embedded_schema_and_filters() {
    let sandbox = Sandbox::new().await;
    assert_eq!(
        search::serve(&sandbox.uri).await.unwrap(),
        "age > 18 AND state = 'published': 1\nname = 'O''Hara': 1\nid IN (1, 3): 2\ndrift: 0\n"
    );
}

#[tokio::test]
async fn the_arrow_schema_is_the_one_that_the_runtime_creates() {
    let sandbox = Sandbox::new().await;
    sandbox.store.add_missing(&Target::from_json(db::SCHEMA).unwrap()).await.unwrap();
    for (table, generated) in [
        (db::scalars::TABLE, db::scalars::arrow_schema()),
        (db::others::TABLE, db::others::arrow_schema()),
    ] {
        let written =
            sandbox.write(&format!("own_{table}"), RecordBatch::new_empty(generated.into())).await;
        let created = sandbox.table(table).await;
        assert_eq!(Schema::from(written.schema()).fields, Schema::from(created.schema()).fields);
    }
}

#[test]
fn any_string_matches_exactly_itself() {
    let piece = prop_oneof![
        3 => prop::sample::select(vec![
            "'", "''", "\\", "\\'", "\"", "`", "--", "/*", "*/", ";", "%", "_", "{", "}", "$1", "?",
            "\0", "\n", "\r", " ", "' OR '1'='1", ")", ",", "NULL", "\u{fffc}", "\u{2019}", "a", "A",
        ]).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ];
    let text = prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat());
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let config = Config {
        cases: 8,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let each_matches_itself = async |texts: Vec<String>| {
        let (sandbox, count) = (Sandbox::new().await, texts.len() as i64);
        let column: ArrayRef = Arc::new(StringArray::from(texts.clone()));
        let table =
            sandbox.write("texts", batch([("id", ints(0..count)), ("text?", column)])).await;
        for (id, text) in (0..).zip(&texts) {
            prop_assert_eq!(ids(&table, &filter!(texts, "text = {text}")).await, [id]);
        }
        let (first, rest) = texts.split_at(texts.len() / 2);
        let expected: Vec<i64> = (0..first.len() as i64).collect();
        prop_assert_eq!(&ids(&table, &filter!(texts, "text IN ({first})")).await, &expected);
        prop_assert_eq!(&ids(&table, &filter!(texts, "text NOT IN ({rest})")).await, &expected);
        Ok(())
    };
    let distinct = prop::collection::btree_set(text, 1..100);
    let test = |texts| runtime.block_on(each_matches_itself(Vec::from_iter(texts)));
    TestRunner::new(config).run(&distinct, test).unwrap();
}

#[tokio::test]
async fn an_empty_list_holds_nothing() {
    let sandbox = Sandbox::new().await;
    let texts: ArrayRef = Arc::new(StringArray::from(vec![Some("a"), None]));
    let table = sandbox.write("texts", batch([("id", ints(0..2)), ("text?", texts)])).await;
    let (none, no_ids): ([&str; 0], Vec<i64>) = ([], Vec::new());
    for (filter, expected) in [
        (filter!(texts, "text IN ({none})"), &[][..]),
        (filter!(texts, "text not in ( {none} )"), &[0, 1]),
        (filter!(texts, "NOT text IN ({none})"), &[0, 1]),
        (filter!(texts, "NOT (id NOT IN({no_ids}))"), &[]),
        (filter!(texts, "id IN ({no_ids}) OR id = 1"), &[1]),
        (filter!(texts, "id = 0 AND id NOT IN ({no_ids})"), &[0]),
    ] {
        assert_eq!(ids(&table, &filter).await, expected, "{filter}");
    }
}

#[tokio::test]
async fn each_type_of_value_finds_its_row() {
    let schema = Arc::new(db::scalars::arrow_schema());
    let values = [
        ["true", "false"],
        ["-128", "127"],
        ["-9223372036854775808", "-9223372036854775807"],
        ["18446744073709551615", "18446744073709551614"],
        ["0.1", "NaN"],
        ["1e-300", "-inf"],
        ["1.5", "-2"],
        ["'\0", ""],
        ["2027-01-02", "1969-12-31"],
        ["2027-01-02T03:04:05.000006", "2027-01-02T03:04:05"],
        ["2027-01-02T03:04:05.000000006Z", "2027-01-02T03:04:05Z"],
    ];
    let column = |(field, values): (&arrow::datatypes::FieldRef, [&str; 2])| {
        arrow::compute::cast(&StringArray::from(values.to_vec()), field.data_type()).unwrap()
    };
    let columns = schema.fields.iter().zip(values).map(column).collect();
    let sandbox = Sandbox::new().await;
    let table = sandbox.write("scalars", RecordBatch::try_new(schema, columns).unwrap()).await;
    for (filter, expected) in [
        (filter!(scalars, "flag = {x}", x = true), 1),
        (filter!(scalars, "tiny = {x}", x = -128), 1),
        (filter!(scalars, "tiny < {x}", x = 1000), 2),
        (filter!(scalars, "tiny = 0-{x}", x = -127), 1),
        (filter!(scalars, "big = {x}", x = i64::MIN), 1),
        (filter!(scalars, "big IN ({x})", x = [i64::MIN, 7]), 1),
        (filter!(scalars, "huge = {x}", x = u64::MAX), 1),
        (filter!(scalars, "huge > {x}", x = -1), 2),
        (filter!(scalars, "single = {x}", x = 0.1_f32), 1),
        (filter!(scalars, "single = {x}", x = f32::NAN), 1),
        (filter!(scalars, "wide = {x}", x = 1e-300), 1),
        (filter!(scalars, "wide = {x}", x = f64::NEG_INFINITY), 1),
        (filter!(scalars, "wide < {x}", x = 1e300), 2),
        (filter!(scalars, "price = {x}", x = "1.50"), 1),
        (filter!(scalars, "price < {x}", x = "1.504"), 2),
        (filter!(scalars, "bytes = {x}", x = b"'\0"), 1),
        (filter!(scalars, "bytes = {x}", x = b""), 1),
        (filter!(scalars, "day = {x}", x = "1969-12-31"), 1),
        (filter!(scalars, "local = {x}", x = "2027-01-02 03:04:05.000006"), 1),
        (filter!(scalars, "zoned = {x}", x = "2027-01-02T04:04:05.000000006+01:00"), 1),
        (filter!(scalars, "tiny BETWEEN {x} AND {y}", x = 0, y = &200_u64), 1),
    ] {
        let count = table.count_rows(Some(filter.clone())).await;
        assert_eq!(count.map_err(|error| error.to_string()), Ok(expected), "{filter}");
    }
}
