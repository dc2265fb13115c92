//! An exported baseline needs neither the build plugin nor the workspace's schema.

use schemalint_macros::{Table, filter, schema};

schema! { mod db from "exported.json"; }

#[derive(Table)]
#[table(from = "exported.json")]
struct Notes {
    id: i64,
}

fn main() {
    let id = Notes { id: 7 }.id;
    assert_eq!((Notes::TABLE, db::notes::COLUMNS), ("notes", &["id", "extra"][..]));
    assert_eq!(filter!(from = "exported.json", notes, "id = {id}"), "id = 7");
}
