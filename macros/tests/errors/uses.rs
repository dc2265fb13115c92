schemalint_macros::schema! {
    pub mod db for "app";

    query ByStatus = "SELECT age FROM users WHERE status = $1";
}

fn main() {
    let _ = db::users::NICKNAME;
    let _ = db::sessions::TABLE;
    let _ = ByStatus::params("active");
    let _ = |row: ByStatus| -> i32 { row.age };
}
