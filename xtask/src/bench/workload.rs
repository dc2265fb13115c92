//! A seeded PostgreSQL workspace: migrations, and Rust with about twenty lines a statement.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

const STATEMENTS_A_FILE: usize = 25;

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Workload {
    #[arg(long, default_value_t = Self::LARGE.statements)]
    pub statements: usize,
    #[arg(long, default_value_t = Self::LARGE.tables)]
    pub tables: usize,
    #[arg(long, default_value_t = Self::LARGE.migrations)]
    pub migrations: usize,
    /// How many of the statements name a dropped column.
    #[arg(long, default_value_t = 0)]
    pub broken: usize,
    #[arg(long, default_value_t = Self::LARGE.seed)]
    pub seed: u64,
}

/// A statement, and how many parameters it takes.
pub struct Query {
    pub sql: String,
    pub parameters: usize,
}

impl Workload {
    pub const LARGE: Self =
        Self { statements: 10_000, tables: 200, migrations: 400, broken: 0, seed: 1 };
    pub const SMALL: Self = Self { statements: 100, tables: 10, migrations: 20, ..Self::LARGE };

    /// Writes a crate that has the statements in its Rust.
    pub fn write(self, folder: &Path) -> Result<()> {
        self.write_migrations(folder)?;
        fs::create_dir_all(folder.join("src"))?;
        let manifest = "[package]\nname = \"workload\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[dependencies]\nsqlx = { version = \"0.9\", features = [\"postgres\"] }\n\n[workspace]\n";
        fs::write(folder.join("Cargo.toml"), manifest)?;
        let mut root = String::new();
        for (file, queries) in self.queries().chunks(STATEMENTS_A_FILE).enumerate() {
            writeln!(root, "pub mod store_{file};")?;
            let mut text = "use sqlx::{PgPool, Row};\n".to_owned();
            for (index, query) in queries.iter().enumerate() {
                function(&mut text, index, query)?;
            }
            fs::write(folder.join(format!("src/store_{file}.rs")), text)?;
        }
        Ok(fs::write(folder.join("src/lib.rs"), root)?)
    }

    /// Writes the same migrations and statements as sqlc reads them.
    pub fn write_for_sqlc(self, folder: &Path) -> Result<()> {
        self.write_migrations(folder)?;
        fs::create_dir_all(folder.join("queries"))?;
        for (file, queries) in self.queries().chunks(STATEMENTS_A_FILE).enumerate() {
            let named = queries
                .iter()
                .enumerate()
                .map(|(index, query)| format!("-- name: Q{file}x{index} :exec\n{};\n", query.sql));
            fs::write(folder.join(format!("queries/{file}.sql")), named.collect::<String>())?;
        }
        let config = "version: \"2\"\nsql:\n  - engine: postgresql\n    schema: migrations\n    queries: queries\n    gen: { go: { package: db, out: db } }\n";
        Ok(fs::write(folder.join("sqlc.yaml"), config)?)
    }

    pub fn write_migrations(self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder.join("migrations"))?;
        let mut rng = Rng::with_seed(self.seed);
        let creating = self.tables.min(self.migrations / 2).max(1);
        for step in 0..self.migrations {
            let mut sql = String::new();
            if step < creating {
                for table in (step..self.tables).step_by(creating) {
                    writeln!(
                        sql,
                        "CREATE TABLE t{table} (\n    id bigserial PRIMARY KEY,\n    parent_id bigint,\n    name text NOT NULL,\n    email varchar(200) UNIQUE,\n    state text NOT NULL DEFAULT 'new',\n    score integer NOT NULL DEFAULT 0,\n    price numeric(12, 2),\n    payload jsonb,\n    legacy text,\n    created_at timestamptz NOT NULL DEFAULT now()\n);"
                    )?;
                    writeln!(
                        sql,
                        "CREATE INDEX t{table}_parent ON t{table} (parent_id);\nALTER TABLE t{table} DROP COLUMN legacy;"
                    )?;
                }
            } else {
                let table = rng.usize(..self.tables);
                writeln!(sql, "ALTER TABLE t{table} ADD COLUMN extra_{step} text;")?;
                match rng.u8(..4) {
                    0 => writeln!(
                        sql,
                        "ALTER TABLE t{table} RENAME COLUMN extra_{step} TO note_{step};"
                    )?,
                    1 => writeln!(sql, "ALTER TABLE t{table} DROP COLUMN extra_{step};")?,
                    2 => writeln!(
                        sql,
                        "CREATE INDEX extra_{step}_index ON t{table} (extra_{step});"
                    )?,
                    _ => writeln!(sql, "UPDATE t{table} SET extra_{step} = name;")?,
                }
            }
            fs::write(folder.join(format!("migrations/{:06}_step.sql", step + 1)), sql)?;
        }
        Ok(())
    }

    pub fn queries(self) -> Vec<Query> {
        let mut rng = Rng::with_seed(self.seed);
        let query = |index: usize| {
            let (a, b) = (rng.usize(..self.tables), rng.usize(..self.tables));
            let is_broken =
                (index + 1) * self.broken / self.statements > index * self.broken / self.statements;
            let name = if is_broken { "legacy" } else { "name" };
            let (sql, parameters) = match rng.u8(..10) {
                0 | 1 => {
                    (format!("SELECT id, {name}, email, created_at FROM t{a} WHERE id = $1"), 1)
                }
                2 => (
                    format!(
                        "SELECT id, {name}, score FROM t{a} WHERE state = $1 AND score > $2 ORDER BY created_at DESC LIMIT 50"
                    ),
                    2,
                ),
                3 => (
                    format!(
                        "SELECT a.id, a.{name}, b.email FROM t{a} a LEFT JOIN t{b} b ON b.parent_id = a.id WHERE a.state = $1"
                    ),
                    1,
                ),
                4 => (
                    format!(
                        "SELECT {name}, count(*) AS total, max(score) AS best FROM t{a} WHERE created_at > $1 GROUP BY 1 HAVING count(*) > 1"
                    ),
                    1,
                ),
                5 => (
                    format!(
                        "WITH recent AS (SELECT b.parent_id FROM t{b} b WHERE b.created_at > $1) SELECT a.id, a.{name} FROM t{a} a WHERE a.id IN (SELECT r.parent_id FROM recent r)"
                    ),
                    1,
                ),
                6 => (
                    format!(
                        "INSERT INTO t{a} ({name}, email, score) VALUES ($1, $2, $3) RETURNING id, created_at"
                    ),
                    3,
                ),
                7 => (
                    format!(
                        "INSERT INTO t{a} ({name}, email) VALUES ($1, $2) ON CONFLICT (email) DO UPDATE SET score = t{a}.score + 1"
                    ),
                    2,
                ),
                8 => (format!("UPDATE t{a} SET {name} = $1, score = score + 1 WHERE id = $2"), 2),
                _ => (
                    format!(
                        "DELETE FROM t{a} WHERE {name} = $1 AND created_at < now() - interval '30 days'"
                    ),
                    1,
                ),
            };
            Query { sql, parameters }
        };
        (0..self.statements).map(query).collect()
    }
}

fn function(text: &mut String, index: usize, query: &Query) -> std::fmt::Result {
    let binds: String = (0..query.parameters)
        .map(|position| format!("\n        .bind(&arguments[{position}])"))
        .collect();
    write!(
        text,
        r#"
/// Runs step {index}, and gives the number of rows that it touched.
pub async fn step_{index}(pool: &PgPool, arguments: &[String]) -> Result<usize, sqlx::Error> {{
    if arguments.len() < {} {{
        tracing::warn!("step {index} was given too few arguments");
        return Ok(0);
    }}
    let rows = sqlx::query("{}"){binds}
        .fetch_all(pool)
        .await?;
    let mut touched = 0;
    for row in &rows {{
        if !row.is_empty() {{
            touched += 1;
        }}
    }}
    Ok(touched)
}}
"#,
        query.parameters, query.sql
    )
}
