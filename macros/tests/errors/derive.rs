use schemalint_macros::Table;

#[derive(Table)]
#[table(name = "users")]
struct Misfit {
    id: i32,
    email: Option<String>,
    age: i32,
    status: bool,
    joined: String,
    nickname: String,
    #[table(column = "mail")]
    address: String,
}

#[derive(Table)]
#[table(name = "pages", complete)]
struct Incomplete {
    url: String,
    hits: u32,
}

#[derive(Table)]
struct User {
    id: i64,
}

#[derive(Table)]
struct Settings {
    id: i32,
}

#[derive(Table)]
#[table(name = "users")]
struct Tuple(i64);

#[derive(Table)]
#[table(rename = "users")]
struct Misworded {
    #[table(rename = "id")]
    key: i64,
}

fn main() {}
