use schemalint_macros::schema;

schema! {
    pub mod db for "app";
    pub mod again;
    table users;
    driver = diesel;
    query Unfinished(1) = "SELECT 1";
    query Fine = "SELECT id FROM users";
}

schema! { mod ambiguous; query Lost = "SELECT 1"; }
schema! { mod unknown for "shop"; }
schema! { mod misworded of "app" for "app"; }
schema! { mod twice for "app" for "cache"; }
schema! { mod not_sqlite for "app"; driver = rusqlite; }
schema! { mod not_sql for "search"; driver = sqlx; }
schema! { mod not_lance for "app"; arrow = arrow_schema; }
schema! { mod untyped from "exported.json"; arrow = std; }
schema! { mod empty from "empty.json"; }

fn main() {
    let _ = (Fine::SQL, Lost::SQL, ambiguous::users::ID);
}
