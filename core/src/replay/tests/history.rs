//! What is remembered of dropped and renamed names.

use super::{removals, replayed};
use crate::model::Dialect::{Postgres, Sqlite};

#[test]
fn a_removal_follows_later_renames_and_drops() {
    let schema = replayed(
        Postgres,
        "CREATE TABLE t (a int, b int, c int, d int);
         ALTER TABLE t RENAME a TO a2; ALTER TABLE t RENAME b TO b2;
         ALTER TABLE t RENAME a2 TO a3; ALTER TABLE t DROP c,
            DROP b2, DROP d;
         ALTER TABLE t RENAME TO u; ALTER TABLE u ADD d text;
         ALTER TABLE u RENAME TO v",
    );
    assert_eq!(
        removals(&schema),
        ["v.a>a3@2", "v.b>@4", "v.a2>a3@3", "v.c>@3", "v.b2>@4", "t>v@5", "u>v@6"]
    );
    assert_eq!(schema.table("v").unwrap().columns[0].renamed_from.as_deref(), Some("a2"));
}

#[test]
fn every_kind_of_rebuild_drops_the_columns_that_vanish() {
    let rebuilds = [
        "CREATE TABLE x (a, n); INSERT INTO x SELECT a, 0 FROM t; DROP TABLE t; ALTER TABLE x RENAME TO t",
        "ALTER TABLE t RENAME TO x; CREATE TABLE t (a, n); INSERT INTO t SELECT a, 0 FROM x; DROP TABLE x",
        "CREATE TABLE y (a, n); ALTER TABLE t RENAME TO x; ALTER TABLE y RENAME TO t; DROP TABLE x",
        "ALTER TABLE t RENAME TO x; CREATE TABLE y (a, n); DROP TABLE x; ALTER TABLE y RENAME TO t",
        "DROP TABLE t; CREATE TABLE t (a, n)",
    ];
    for rebuild in rebuilds {
        // An earlier rebuild of another table has used the same names in passing.
        let earlier = rebuild.replace(" t", " x0");
        let script = format!(
            "CREATE TABLE x0 (a, q); {earlier}; CREATE TABLE s (a, b, c);\nALTER TABLE s DROP c; ALTER TABLE s RENAME TO t;\n{rebuild}"
        );
        let schema = replayed(Sqlite, &script);
        let mut found = removals(&schema);
        found.retain(|removal| !removal.starts_with(['x', 'y']));
        assert_eq!(found, ["t.c>@2", "s>t@2", "t.b>@3"], "{rebuild}");

        let table = schema.table("t").unwrap();
        let lines: Vec<_> =
            table.columns.iter().map(|it| it.origin.location.as_ref().unwrap().line).collect();
        assert_eq!((lines, table.renamed_from.as_deref()), (vec![1, 3], Some("s")), "{rebuild}");
    }
}

#[test]
fn a_name_that_was_dropped_after_a_doubt_is_certainly_gone() {
    let schema = replayed(
        Sqlite,
        "CREATE TABLE t (a, §); ALTER TABLE t DROP b; CREATE TABLE u_§ (a); DROP TABLE u_1",
    );
    let table = schema.table("t").unwrap();
    assert_eq!(
        [
            schema.doubt_about_column(table, "b").is_some(),
            schema.doubt_about_column(table, "c").is_some()
        ],
        [false, true]
    );
    assert_eq!(
        [schema.doubt_about_table("u_1").is_some(), schema.doubt_about_table("u_2").is_some()],
        [false, true]
    );
}

#[test]
fn a_later_doubt_may_bring_a_name_back() {
    let schema = replayed(
        Sqlite,
        "CREATE TABLE t (a, b, c); ALTER TABLE t DROP b; ALTER TABLE t DROP c; ALTER TABLE § ADD b",
    );
    assert_eq!(removals(&schema), ["t.c>@1"]);
}
