use schemalint_macros::sql;

const TABLE: &str = "users";

fn main() {
    // Each fault has its code, its line, its cause and a suggestion.
    sql!("SELECT id, emial FROM users");
    sql!("SELECT mail, nickname FROM users");
    sql!("DELETE FROM sessions");
    sql!(
        "SELECT id
         FROM users ",
        "WHERE agee > 1"
    );
    sql!("queries/broken.sql");
    sql!("queries/missing.sql");

    // What cannot be checked.
    sql!("SELECT id FROM users WHERE (");
    sql!("SELECT total FROM legacy_orders");
    sql!("DROP TABLE users");
    sql!("/* @schema_at(1) */ SELECT nickname FROM users");
    sql!(" -- nothing");
    sql!("SELECT id FROM ", TABLE);
    sql!();

    // Directives, and the config's `force`.
    sql!("/* @allow(unknown-column) */ SELECT id FROM users");
    sql!(r#"/* @allow(unknown-table, "forced") */ SELECT 1 FROM sessions"#);

    // Which database.
    sql!("SELECT value FROM settings");
    sql!(db = "ap", "SELECT value FROM settings");
    sql!(db = "cache", "SELECT id FROM users");
    sql!(db = "app", db = "cache", "SELECT 1");
    sql!(database = "app", "SELECT 1");

    // A baseline that cannot be read is reported once.
    sql!(from = "missing.json", "SELECT 1");
    sql!(from = "missing.json", "SELECT 2");
    sql!(from = "future.json", "SELECT 1");
    sql!(from = "app.sql", "SELECT 1");
}
