//! A database on a PostgreSQL server.

use postgres::types::{Kind, Type};
use postgres::{Client, Config, NoTls, SimpleQueryMessage};
use schemalint_core::model::Dialect;

use crate::{Database, Prepared, Relation, Rows, Verdict};

const CATALOG: &str = "
    SELECT CASE WHEN n.nspname = 'public' OR n.oid = pg_my_temp_schema() THEN '' ELSE n.nspname || '.' END || c.relname,
           (c.relkind IN ('v', 'm'))::int, a.attname,
           CASE WHEN tn.nspname IN ('public', 'pg_catalog') THEN '' ELSE tn.nspname || '.' END
               || coalesce(e.typname || '[]', t.typname),
           (NOT a.attnotnull)::int
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    LEFT JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_type e ON e.typarray = t.oid
    LEFT JOIN pg_namespace tn ON tn.oid = t.typnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')
    ORDER BY c.oid, a.attnum";

const CLEAR: &str = "
    DO $$ DECLARE s name; BEGIN
        FOR s IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema)' LOOP
            EXECUTE format('DROP SCHEMA %I CASCADE', s);
        END LOOP;
    END $$;
    CREATE SCHEMA public; DISCARD TEMP; RESET ALL";

pub(crate) struct Postgres {
    server: Client,
    client: Client,
    name: String,
}

impl Postgres {
    pub fn open(url: &str) -> Self {
        let mut config: Config = url.parse().expect("a PostgreSQL URL");
        let mut server = config.connect(NoTls).expect("a PostgreSQL server");
        let name = crate::database_name();
        server
            .batch_execute(&format!("CREATE DATABASE {name} TEMPLATE template0"))
            .expect("a new database");
        Self {
            client: config.dbname(&name).connect(NoTls).expect("the new database"),
            server,
            name,
        }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // A failure leaves only a database in a server that is about to go.
        let _ = self.server.batch_execute(&format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

fn refusal(error: postgres::Error) -> String {
    let error = error.as_db_error().unwrap_or_else(|| panic!("the server was lost: {error}"));
    format!("{}: {}", error.code().code(), error.message())
}

fn short_name(ty: &Type) -> Option<String> {
    Some(match ty.kind() {
        Kind::Array(element) => format!("{}[]", element.name()),
        _ => ty.name().to_owned(),
    })
}

impl Database for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn run(&mut self, script: &str) -> Verdict<()> {
        self.client.batch_execute(script).map_err(refusal)
    }

    fn prepare(&mut self, sql: &str) -> Verdict<Prepared> {
        let statement = self.client.prepare(sql).map_err(refusal)?;
        let columns = statement.columns().iter();
        Ok(Prepared {
            columns: columns
                .map(|column| (column.name().to_owned(), short_name(column.type_())))
                .collect(),
            parameters: statement.params().iter().map(short_name).collect(),
        })
    }

    fn rows(&mut self, sql: &str) -> Verdict<Rows> {
        let messages = self.client.simple_query(sql).map_err(refusal)?;
        let rows = messages.iter().filter_map(|message| match message {
            SimpleQueryMessage::Row(row) => {
                Some((0..row.len()).map(|index| row.get(index).map(str::to_owned)).collect())
            }
            _ => None,
        });
        Ok(rows.collect())
    }

    fn clear(&mut self) {
        self.run("ROLLBACK").and_then(|()| self.run(CLEAR)).expect("an empty database");
    }

    fn catalog(&mut self) -> Vec<Relation> {
        crate::relations(self.rows(CATALOG).expect("the catalog"))
    }
}
