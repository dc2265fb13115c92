//! Typed queries on sqlx and the PostgreSQL at `DATABASE_URL`, in a transaction that is rolled back.

use schemalint_macros::{schema, sql};
use sqlx::{Connection, PgConnection};

schema! {
    pub mod db for "shop";
    driver = sqlx;
    type uuid = sqlx::types::Uuid;

    query Add(email, tags, age) =
        "INSERT INTO customers (email, tags, age) VALUES ($1, $2, $3) RETURNING id, token";
    query SetStatus(token, status) = "UPDATE customers SET status = $2 WHERE token = $1";
    query WithStatus =
        "SELECT email, status, tags, age FROM customers WHERE status = ANY($1) ORDER BY id";
    query Oldest = r#"SELECT max(age) AS "age!", min(id) AS "first: i64" FROM customers"#;
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut connection = PgConnection::connect(&std::env::var("DATABASE_URL")?).await?;
    let mut shop = connection.begin().await?;
    let migration = include_str!("../../migrations/postgres/0001_customers.sql");
    sqlx::raw_sql(migration).execute(&mut *shop).await?;

    let tags = ["early".to_owned()];
    let ada = Add::bind("ada@example.com", &tags, Some(36)).fetch_one(&mut *shop).await?;
    let bob = Add::bind("bob@example.com", &[], None).fetch_one(&mut *shop).await?;
    let done = SetStatus::bind(&bob.token, db::Status::OnHold).execute(&mut *shop).await?;
    assert_eq!(done.rows_affected(), 1);

    for customer in WithStatus::bind(db::Status::ALL).fetch_all(&mut *shop).await? {
        println!("{} ({}) {:?} {:?}", customer.email, customer.status, customer.tags, customer.age);
    }
    let oldest = Oldest::bind().fetch_one(&mut *shop).await?;
    assert_eq!((oldest.age, oldest.first), (36, Some(ada.id)));

    let by_id = sqlx::query_as(sql!("SELECT * FROM customers WHERE id = $1")).bind(bob.id);
    let row: db::customers::Row = by_id.fetch_one(&mut *shop).await?;
    assert_eq!((row.token, row.status), (bob.token, db::Status::OnHold));
    Ok(())
}
