//! `check --against` and `init --from` on a real SQLite file and a real PostgreSQL server.

use schemalint_core::model::Dialect;
use schemalint_tests::Sandbox;

const POSTGRES: &str = "
CREATE TYPE mood AS ENUM ('calm', 'it''s');
CREATE SCHEMA audit;
CREATE TABLE users (id bigserial PRIMARY KEY, email varchar(80) NOT NULL UNIQUE, mood mood DEFAULT 'calm',
    tags text[], price numeric(9, 2) CHECK (price > 0), seen timestamptz NOT NULL DEFAULT now());
CREATE TABLE audit.\"Log\" (id int GENERATED ALWAYS AS IDENTITY, who bigint REFERENCES users);
CREATE INDEX by_email ON users (lower(email)) WHERE mood IS NOT NULL;
CREATE VIEW calm AS SELECT id FROM users WHERE mood = 'calm';
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$;
CREATE TRIGGER touch BEFORE UPDATE ON users FOR EACH ROW EXECUTE FUNCTION touch();";

const SQLITE: &str = "
CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT, email TEXT NOT NULL UNIQUE, anything);
CREATE INDEX by_email ON users (lower(email));
CREATE VIRTUAL TABLE search USING fts5(body);
CREATE VIEW emails AS SELECT email FROM users;";

const RUNNER: &str =
    "CREATE TABLE _sqlx_migrations (version bigint); INSERT INTO users (email) VALUES ('kept');";

fn code(sql: &str) -> String {
    format!("fn f(c: &C) {{ c.execute(\"DELETE FROM users\"); c.execute(\"{sql}\"); }}")
}

fn project(dialect: Dialect, migration: &str) -> Sandbox {
    let config = format!("databases:\n  app: {{ dialect: {dialect}, schema: [migrations] }}\n");
    let files = [("schemalint.yaml", &*config), ("migrations/1_init.sql", migration)];
    Sandbox::new(env!("CARGO_BIN_EXE_schemalint-live"), &files)
}

/// `refused` is a statement that only the engine can fault.
fn exercise(sandbox: &Sandbox, state: &str, refused: &str) {
    let rules = |exit| {
        let report =
            sandbox.run(&["check", "--against", state, "--format", "json"]).exits(exit).json();
        println!("{report:#}");
        Vec::from_iter(
            report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .map(|finding| finding["rule"].as_str().unwrap().to_owned()),
        )
    };
    sandbox.write("src/lib.rs", code("SELECT email FROM users WHERE id = $1"));
    assert_eq!(rules(0), [""; 0]);
    sandbox.write("src/lib.rs", code(refused));
    assert_eq!(rules(2), ["refused-statement"]);
    sandbox.write("migrations/2_phone.sql", "ALTER TABLE users ADD phone text;");
    sandbox.write("src/lib.rs", code("SELECT phone FROM users WHERE id = $1"));
    assert_eq!(rules(2), ["state-mismatch", "unknown-column"]);

    sandbox.write("schemalint.yaml", "databases:\n  app: { schema: [schema.yaml] }\n");
    sandbox.run(&["init", "--from", state]).exits(0);
    sandbox.write("src/lib.rs", code("SELECT email FROM users WHERE id = $1"));
    assert_eq!(rules(0), [""; 0]);
    assert!(sandbox.run(&["diff", state]).exits(0).stdout.ends_with("no changes\n"));
}

#[test]
fn a_sqlite_file_is_read_and_left_as_it_was() {
    let sandbox = project(Dialect::Sqlite, SQLITE);
    let path = sandbox.root().join("app.db");
    rusqlite::Connection::open(&path).unwrap().execute_batch(&format!("{SQLITE}{RUNNER}")).unwrap();
    let bytes = std::fs::read(&path).unwrap();
    exercise(&sandbox, "app.db", "SELECT id FROM users INDEXED BY nowhere");
    assert_eq!(std::fs::read(&path).unwrap(), bytes);
}

#[test]
fn a_postgres_server_is_read_and_nothing_is_run() {
    let mut database = schemalint_engines::open(Dialect::Postgres);
    database.run(&format!("{POSTGRES}{RUNNER}")).unwrap();
    let name = database.rows("SELECT current_database()").unwrap().remove(0).remove(0).unwrap();
    let server = std::env::var("SCHEMALINT_TEST_POSTGRES").unwrap();
    let url = format!("{}/{name}", server.rsplit_once('/').unwrap().0);
    let config: postgres::Config = url.parse().unwrap();
    let password = std::str::from_utf8(config.get_password().unwrap()).unwrap();
    let sandbox = project(Dialect::Postgres, POSTGRES);
    exercise(&sandbox, &url, "SELECT no_such_function(id) FROM users");
    assert_eq!(database.rows("SELECT email FROM users").unwrap().len(), 1);

    let missing = url.replace(&name, "no_such_database");
    for arguments in [
        &["diff", &url][..],
        &["diff", &missing],
        &["check", &url],
        &["diff", &format!("{url}?{password}=1")],
    ] {
        let run = sandbox.run(arguments);
        assert!(!format!("{run:?}").contains(password), "{run:?}");
    }
}

#[test]
fn the_engines_accept_a_rendered_schema() {
    for dialect in Dialect::SQL {
        let text = format!(
            "dialect: {dialect}\nprofiles: [documents]\ntables:\n  'o\"d`d': {{ key: [id], columns: {{ id: uuid, n: {{ type: uint8, default: 1 }} }} }}"
        );
        let schema = schemalint_core::resolve::from_yaml(&text).unwrap();
        let mut database = schemalint_engines::open(dialect);
        database.run(&schemalint_core::render::sql(&schema)).unwrap();
        assert_eq!(database.catalog().len(), 3, "{dialect}");
    }
}
