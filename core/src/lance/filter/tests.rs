//! What the real planner cannot tell us: holes, traps, causes and limits.

use super::*;
use crate::model::{Dialect, Field};

fn check(text: &str) -> Checked {
    let column = |name: &str, ty| Column { name: name.into(), ty, ..Column::default() };
    let member = Field { name: "zip".into(), ty: Type::Int32, nullable: true };
    let columns = vec![
        column("id", Type::Int64),
        column("name", Type::String),
        column("tags", Type::List(Box::new(Type::String))),
        column("home", Type::Struct(vec![member])),
    ];
    let table = Table { name: "people".into(), columns, ..Table::default() };
    check_filter(&Schema::new(Dialect::Lance), &table, &text.replace("{}", &HOLE.to_string()))
}

fn problems(text: &str) -> Vec<(&'static str, String)> {
    let holed = text.replace("{}", &HOLE.to_string());
    let problems = check(text).analysis.problems;
    problems.into_iter().map(|it| (it.rule.name(), holed[it.span].to_owned())).collect()
}

#[test]
fn each_hole_knows_what_belongs_in_it() {
    let text = "id > {} AND name IN ({}) AND home.zip IN ({}, 2) AND name LIKE '{}%' AND array_has(tags, {}) AND {}";
    let slots: Vec<Slot> = check(text).holes.into_iter().map(|hole| hole.slot).collect();
    let expected = [
        Slot::Value(Type::Int64),
        Slot::List(Type::String),
        Slot::Value(Type::Int32),
        Slot::Quoted,
        Slot::Value(Type::String),
        Slot::Unknown,
    ];
    assert_eq!(slots, expected);
}

#[test]
fn names_beside_any_hole_are_checked_and_nothing_else_is_claimed() {
    let texts = [
        "gone {} 5",
        "gone = 1 {}",
        "{} gone = 1",
        "id = 1 {} gone = 2",
        "gone IN {}",
        "gone {} (1, 2)",
        "gone IS {}",
        "gone > timestamp {}",
        "gone = {}.5",
        "{} = 'a' AND gone_{} = 1 AND gone = '{}'",
    ];
    for text in texts {
        assert_eq!(problems(text), [("unknown-column", "gone".to_owned())], "{text}");
        assert_eq!(problems(&text.replace("gone", "id").replace("'{}'", "{}")), [], "{text}");
        assert!(check(text).analysis.gap.is_some());
    }
}

#[test]
fn traps_point_at_their_text() {
    let cases = [
        ("\"name\" != 'a'", "quoted-column", "\"name\""),
        ("\"id\" > 5", "quoted-column", "\"id\""),
        ("lower(\"name\") = 'a'", "quoted-column", "\"name\""),
        ("name = 'é' ORDER BY nosuch", "ignored-filter-text", "ORDER BY nosuch"),
        ("name = 'é'\n AND id = $1", "filter-placeholder", "$1"),
        ("id = '{}'", "filter-type", "'\u{fffc}'"),
        ("home.Zip = 1", "unknown-column", "Zip"),
        (" ", "invalid-filter", " "),
    ];
    for (text, rule, place) in cases {
        assert_eq!(problems(text), [(rule, place.to_owned())], "{text}");
    }
    assert_eq!(problems("name = \"name\""), []);
}

#[test]
fn long_chains_are_read_and_deep_ones_refused() {
    let long = vec!["id = 1"; 50_000].join(" OR ");
    assert_eq!(check(&long).analysis.references.len(), 50_000);
    let at_limit = format!("id{} > 0", " + 1".repeat(crate::sql::MAX_CHAIN - 2));
    assert_eq!(check(&at_limit).analysis.gap, None);
    for deep in ["(".repeat(10_000), "NOT ".repeat(10_000), "id + ".repeat(10_000)] {
        let analysis = check(&deep).analysis;
        assert!(analysis.problems.is_empty() && analysis.gap.is_some());
    }
}
