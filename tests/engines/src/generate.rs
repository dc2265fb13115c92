//! Seeded histories of migrations.
//!
//! Each step is made up from the engine's own catalog and kept only if the engine takes it, so
//! nothing here depends on the replay that it is used to test.

use fastrand::Rng;
use schemalint_core::model::Dialect;

use crate::{Attribute, Database, Relation};

const TABLES: &[&str] = &["hive", "yard", "keeper", "harvest", "frame", "queen", "sale", "visit"];
const VIEWS: &[&str] = &["summary", "roster", "ledger"];
const COLUMNS: &[&str] = &[
    "label", "grams", "season", "note", "price", "born", "active", "code", "rank_no", "weight",
    "status", "format", "settings", "value", "Region", "hive_id", "yard_id",
];

/// Spellings of types, each with a value that it takes.
fn types(dialect: Dialect) -> &'static [(&'static str, &'static str)] {
    match dialect {
        Dialect::Sqlite => &[
            ("INTEGER", "1"),
            ("int", "-2"),
            ("TEXT", "'a'"),
            ("REAL", "1.5"),
            ("BLOB", "x'00'"),
            ("VARCHAR(20)", "'b'"),
            ("BOOLEAN", "TRUE"),
            ("UNSIGNED BIG INT", "3"),
            ("", "4"),
            ("DECIMAL(10, 2)", "(1 + 1)"),
            ("DATETIME", "'2020-01-02'"),
        ],
        Dialect::Mysql => &[
            ("INTEGER", "1"),
            ("int(11) unsigned", "2"),
            ("BIGINT", "-3"),
            ("VARCHAR(20)", "'a'"),
            ("BOOL", "TRUE"),
            ("DOUBLE PRECISION", "1.5"),
            ("NUMERIC(10, 2)", "2.5"),
            ("TEXT", "'b'"),
            ("CHAR(2) CHARACTER SET latin1", "'c'"),
            ("DATETIME(3)", "'2020-01-02'"),
            ("FLOAT(30)", "1"),
            ("ENUM('a', 'b')", "'a'"),
            ("VARBINARY(8)", "'d'"),
            ("SMALLINT", "4"),
        ],
        Dialect::Postgres | Dialect::Lance => &[
            ("INTEGER", "1"),
            ("bigint", "-2"),
            ("SMALLINT", "3"),
            ("TEXT", "'a'"),
            ("BOOLEAN", "true"),
            ("character varying(20)", "'b'::character varying"),
            ("DOUBLE PRECISION", "1.5"),
            ("DECIMAL(10, 2)", "2.5"),
            ("TIMESTAMP(3) WITH TIME ZONE", "now()"),
            ("char(2)", "'c'"),
            ("timestamp", "'2020-01-02'"),
            ("TEXT[]", "'{}'"),
            ("int ARRAY", "ARRAY[1, 2]"),
            ("JSONB", "'{}'::jsonb"),
            ("float(10)", "1"),
            ("bytea", "'d'"),
            ("DATE", "CURRENT_DATE"),
        ],
    }
}

/// Runs up to `attempts` made-up migrations on `database`, and returns those that it took.
pub fn migrations(database: &mut dyn Database, seed: u64, attempts: usize) -> Vec<String> {
    let mut author =
        Author { dialect: database.dialect(), rng: Rng::with_seed(seed), catalog: Vec::new() };
    let mut taken = Vec::new();
    for _ in 0..attempts {
        let script = author.migration();
        let verdict = match author.dialect {
            // MySQL cannot undo DDL, so its migrations are single statements.
            Dialect::Mysql => database.run(&script),
            _ => database
                .run(&format!("BEGIN; {script}; COMMIT"))
                .inspect_err(|_| drop(database.run("ROLLBACK"))),
        };
        if verdict.is_ok() {
            taken.push(script);
            author.catalog = database.catalog();
        }
    }
    taken
}

struct Author {
    dialect: Dialect,
    rng: Rng,
    catalog: Vec<Relation>,
}

impl Author {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    /// Not in double quotes on SQLite, where a name whose column is gone would become a string.
    fn quoted(&self, name: &str) -> String {
        if self.dialect.ignores_case() { format!("`{name}`") } else { format!("\"{name}\"") }
    }

    /// A name from `pool`, now and then in quotes.
    fn name(&mut self, pool: &[&str]) -> String {
        let name = self.pick(pool);
        if self.rng.u8(..6) == 0 { self.quoted(name) } else { name.to_owned() }
    }

    fn relation(&mut self, wanted: impl Fn(&Relation) -> bool) -> Option<Relation> {
        let found =
            self.catalog.iter().filter(|relation| !relation.columns.is_empty() && wanted(relation));
        let found: Vec<_> = found.collect();
        self.rng.choice(found).cloned()
    }

    fn column_of(&mut self, relation: &Relation) -> String {
        let Attribute { name, .. } = self.pick(&relation.columns);
        self.quoted(&name)
    }

    /// A column's type and options.
    fn definition(&mut self) -> String {
        let (ty, value) = self.pick(types(self.dialect));
        match self.rng.u8(..8) {
            0 | 1 => format!("{ty} NOT NULL DEFAULT {value}"),
            2 => format!("{ty} DEFAULT {value} NOT NULL"),
            3 => format!("{ty} NOT NULL"),
            4 => format!("{ty} DEFAULT {value}"),
            5 => format!("{ty} NULL UNIQUE"),
            _ => ty.to_owned(),
        }
    }

    fn new_column(&mut self) -> String {
        format!("{} {}", self.name(COLUMNS), self.definition())
    }

    fn create_table(&mut self, name: &str) -> String {
        let key = self.pick(match self.dialect {
            Dialect::Sqlite => &[
                "INTEGER PRIMARY KEY",
                "INT PRIMARY KEY",
                "TEXT PRIMARY KEY",
                "integer PRIMARY KEY DESC",
                "INTEGER",
            ],
            Dialect::Mysql => {
                &["SERIAL", "INT AUTO_INCREMENT PRIMARY KEY", "BIGINT KEY", "INTEGER"]
            }
            _ => &[
                "BIGSERIAL PRIMARY KEY",
                "int GENERATED BY DEFAULT AS IDENTITY",
                "serial",
                "INTEGER",
            ],
        });
        let mut items = vec![format!("id {key}")];
        let count = self.rng.usize(1..5);
        for column in self.rng.choose_multiple(COLUMNS, count) {
            items.push(format!("{} {}", self.name(&[column]), self.definition()));
        }
        if key == "INTEGER" {
            items
                .push(self.pick(&["PRIMARY KEY (id)", "UNIQUE (id)", "CHECK (id > 0)"]).to_owned());
        }
        let options = match self.dialect {
            Dialect::Sqlite => self.pick(&["", "", "", "WITHOUT ROWID"]),
            Dialect::Mysql => self.pick(&["", "ENGINE=InnoDB DEFAULT CHARSET=utf8mb4"]),
            _ => self.pick(&["", "WITH (fillfactor = 70)"]),
        };
        format!(
            "CREATE TABLE {}{name} ({}) {options}",
            self.pick(&["", "IF NOT EXISTS "]),
            items.join(", ")
        )
    }

    fn query(&mut self, source: &Relation) -> String {
        let (from, column) = (self.quoted(&source.name), self.column_of(source));
        match (self.rng.u8(..4), self.relation(|other| other.name != source.name)) {
            (0, _) => format!("SELECT * FROM {from}"),
            (1, Some(other)) => format!(
                "SELECT a.{column} AS near, b.{} AS far FROM {from} a LEFT JOIN {} b ON a.id = b.id",
                self.column_of(&other),
                self.quoted(&other.name)
            ),
            (2, _) => format!("SELECT id, {from}.{column} FROM {from}"),
            _ => format!("SELECT id FROM {from} WHERE {column} IS NOT NULL"),
        }
    }

    fn migration(&mut self) -> String {
        let fresh = self.name(TABLES);
        let table = self.relation(|relation| !relation.is_view).filter(|_| self.rng.u8(..6) > 0);
        let Some(table) = table else { return self.create_table(&fresh) };
        let (name, column) = (self.quoted(&table.name), self.column_of(&table));
        let cascade =
            if self.dialect == Dialect::Postgres { self.pick(&["", " CASCADE"]) } else { "" };
        match self.rng.u8(..20) {
            0..=2 => format!(
                "ALTER TABLE {name} ADD {}{}",
                self.pick(&["", "COLUMN "]),
                self.new_column()
            ),
            3 | 4 => {
                format!("ALTER TABLE {name} DROP {}{column}{cascade}", self.pick(&["", "COLUMN "]))
            }
            5 | 6 => format!("ALTER TABLE {name} RENAME COLUMN {column} TO {}", self.name(COLUMNS)),
            7 => format!("ALTER TABLE {name} RENAME TO {fresh}"),
            8 => format!("DROP TABLE {name}{cascade}"),
            // MySQL would keep NOT NULL here, with a default that the DDL does not show. Replay calls
            // such a column nullable, which is safe, so the join makes it so.
            9 if self.dialect == Dialect::Mysql => {
                let query = self.query(&table);
                format!(
                    "CREATE TABLE {fresh} SELECT q.* FROM (SELECT 1) one LEFT JOIN ({query}) q ON FALSE LIMIT 0"
                )
            }
            9 => format!("CREATE TABLE {fresh} AS {}", self.query(&table)),
            10 | 11 => {
                let source = self.relation(|_| true).unwrap_or(table);
                format!("CREATE VIEW {} AS {}", self.name(VIEWS), self.query(&source))
            }
            12 => format!("DROP VIEW IF EXISTS {}{cascade}", self.name(VIEWS)),
            13 => format!("CREATE UNIQUE INDEX by_{} ON {name} ({column})", self.rng.u16(..)),
            _ => match self.dialect {
                Dialect::Sqlite => self.rebuild(&name),
                Dialect::Mysql => self.mysql_change(&table, &fresh),
                _ => self.postgres_change(&table, &fresh),
            },
        }
    }

    fn rebuild(&mut self, name: &str) -> String {
        match self.rng.u8(..3) {
            0 => format!(
                "{}; DROP TABLE {name}; ALTER TABLE next RENAME TO {name}",
                self.create_table("next")
            ),
            1 => format!("DROP TABLE {name}; {}", self.create_table(name)),
            _ => format!(
                "PRAGMA legacy_alter_table = ON; ALTER TABLE {name} RENAME TO prior; \
                 PRAGMA legacy_alter_table = OFF; {}; DROP TABLE prior",
                self.create_table(name)
            ),
        }
    }

    fn mysql_change(&mut self, table: &Relation, fresh: &str) -> String {
        let (name, column, other) =
            (self.quoted(&table.name), self.column_of(table), self.column_of(table));
        let change = match self.rng.u8(..8) {
            0 => return format!("CREATE TABLE {fresh} LIKE {name}"),
            1 => {
                return format!(
                    "RENAME TABLE {name} TO spare, {fresh} TO {name}, spare TO {fresh}"
                );
            }
            2 => format!("MODIFY {column} {} AFTER {other}", self.definition()),
            3 => format!("CHANGE COLUMN {column} {}", self.new_column()),
            4 => format!("ADD {} FIRST, DROP {column}", self.new_column()),
            5 => format!("ADD ({}, {})", self.new_column(), self.new_column()),
            6 => "DROP PRIMARY KEY".to_owned(),
            _ => format!("ADD PRIMARY KEY ({column})"),
        };
        format!("ALTER TABLE {name} {change}")
    }

    fn postgres_change(&mut self, table: &Relation, fresh: &str) -> String {
        let (name, column) = (self.quoted(&table.name), self.column_of(table));
        let change = match self.rng.u8(..10) {
            0 => {
                return format!(
                    "CREATE TABLE {fresh} (LIKE {name} INCLUDING ALL, {})",
                    self.new_column()
                );
            }
            1 => return format!("CREATE TABLE {fresh} ({}) INHERITS ({name})", self.new_column()),
            2 => format!("ALTER {column} TYPE {} USING NULL", self.pick(types(self.dialect)).0),
            3 => format!("ALTER COLUMN {column} SET NOT NULL"),
            4 => format!("ALTER COLUMN {column} DROP NOT NULL"),
            5 => format!(
                "ADD COLUMN IF NOT EXISTS {}, DROP COLUMN IF EXISTS {}",
                self.new_column(),
                self.name(COLUMNS)
            ),
            6 => format!("DROP CONSTRAINT {}_pkey", table.name),
            7 => format!("ADD PRIMARY KEY ({column})"),
            8 => {
                return format!(
                    "DO $$ BEGIN ALTER TABLE {name} ADD {}; EXCEPTION WHEN duplicate_column THEN NULL; END $$",
                    self.new_column()
                );
            }
            _ => {
                return format!(
                    "DO $$ DECLARE t text; BEGIN FOREACH t IN ARRAY ARRAY['{}'] LOOP \
                     EXECUTE format('ALTER TABLE %I ADD COLUMN %I int NOT NULL', t, '{}'); END LOOP; END $$",
                    table.name,
                    self.pick(COLUMNS)
                );
            }
        };
        format!("ALTER TABLE {name} {change}")
    }
}
