//! Typed queries on rusqlite. Drop a column in a new migration, and this no longer compiles.

use rusqlite::Connection;
use schemalint_macros::{Table, schema, sql};

schema! {
    pub mod db;
    driver = rusqlite;
    type datetime = String;

    query AddNote(title, due: Option<&str>) =
        "INSERT INTO notes (title, due) VALUES (?1, ?2) RETURNING id";
    query Attach = "INSERT INTO attachments (note_id, content) VALUES (?1, ?2)";
    query Pin(id, pinned) = "UPDATE notes SET pinned = $2 WHERE id = $1";

    /// The note with a title.
    #[derive(PartialEq)]
    query Find = "SELECT id, type, pinned FROM notes WHERE title = ?";
    query Sizes = "queries/sizes.sql";
}

#[derive(Table)]
#[table(name = "notes")]
struct Headline {
    id: i64,
    #[table(column = "title")]
    text: String,
}

fn main() -> rusqlite::Result<()> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch(include_str!("../migrations/0001_notes.sql"))?;
    connection.execute_batch(include_str!("../migrations/0002_attachments.sql"))?;

    let id = AddNote::fetch_one(&connection, "groceries", None)?.id;
    let other = AddNote::fetch_one(&connection, "taxes", Some("2027-04-15"))?.id;
    assert_eq!(Attach::execute(&connection, id, b"eggs")?, 1);
    assert_eq!(Pin::execute(&connection, other, true)?, 1);

    let pinned = Find { id: other, r#type: "plain".to_owned(), pinned: true };
    assert_eq!(Find::fetch_optional(&connection, "taxes")?, Some(pinned));
    assert_eq!(Find::fetch_optional(&connection, "holidays")?, None);
    for Sizes { title, bytes } in Sizes::fetch_all(&connection, 10)? {
        println!("{title}: {bytes:?}");
    }

    let due = sql!("SELECT * FROM notes ", "WHERE due IS NOT NULL");
    let note = connection.query_row(due, [], db::notes::Row::from_row)?;
    println!("{} is {} {:?}", note.title, db::notes::DUE, note.due);

    // The build plugin checks a plain string too.
    let first = connection.query_row("SELECT id, title FROM notes ORDER BY id", [], |row| {
        Ok(Headline { id: row.get(0)?, text: row.get(1)? })
    })?;
    println!("{} {}: {}", Headline::TABLE, first.id, first.text);
    Ok(())
}
