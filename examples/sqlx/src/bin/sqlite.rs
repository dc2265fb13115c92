//! Typed queries on sqlx and SQLite.

use schemalint_macros::schema;
use sqlx::{Connection, SqliteConnection};

schema! {
    pub mod db for "cache";
    driver = sqlx;

    query Store(url, body, score) = "INSERT INTO pages (url, body, score) VALUES ($1, $2, $3)";
    query Load = "SELECT body, score FROM pages WHERE url = $1";
    query Totals = "SELECT count(*) AS pages, coalesce(sum(score), 0) AS \"score: f64\" FROM pages";
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> sqlx::Result<()> {
    let mut cache = SqliteConnection::connect("sqlite::memory:").await?;
    sqlx::raw_sql(include_str!("../../migrations/sqlite/0001_pages.sql")).execute(&mut cache).await?;

    let url = String::from("/about");
    Store::bind(&url, b"hello", Some(0.5)).execute(&mut cache).await?;
    Store::bind("/", b"", None).execute(&mut cache).await?;

    let page = Load::bind(&url).fetch_one(&mut cache).await?;
    assert_eq!((page.body, page.score), (b"hello".to_vec(), Some(0.5)));
    assert!(Load::bind("/missing").fetch_optional(&mut cache).await?.is_none());

    let totals = Totals::bind().fetch_one(&mut cache).await?;
    println!("{} {} score {}", totals.pages, db::pages::TABLE, totals.score);
    Ok(())
}
