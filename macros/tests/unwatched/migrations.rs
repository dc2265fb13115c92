schemalint_macros::schema! {
    pub mod db;
    query Users = "SELECT id FROM users";
}

fn main() {
    let _ = (Users::SQL, db::users::ID, schemalint_macros::sql!("SELECT id FROM users"));
}
