schemalint_macros::schema! {
    pub mod db for "app";

    query Broken = "SELECT emial, nickname FROM users WHERE id = $1";
    query Unmapped = "SELECT joined FROM users WHERE joined > $1";
    query Untyped = "SELECT my_function($1) AS answer";
    query Twice = "SELECT users.id, settings.id FROM users, settings";
    query BadOverride = r#"SELECT id AS "id: _", age AS "age: 1 +" FROM users"#;
    query Miscounted(id, age) = "DELETE FROM users WHERE id = $1";
    query Several = "DELETE FROM users; DELETE FROM settings";
    query Opaque = r#"/* @allow(unchecked-statement, "not ours") */ SELECT * FROM legacy_orders"#;
    query Elsewhere = "/* @database(cache) */ SELECT url FROM pages";
}

schemalint_macros::schema! {
    use crate::db for "cache";
    driver = sqlx;

    query Named = "DELETE FROM pages WHERE url = :url";
}

// No use of a broken query is a second error.
fn main() {
    let _ = (Broken::SQL, Broken::params(1), Unmapped::SQL, db::users::EMAIL);
    let _ = |row: Broken| row.emial;
}
