//! Our replayed catalog equals each engine's, over generated histories of migrations.

use schemalint_core::model::{Dialect, Schema, Table};
use schemalint_core::replay;
use schemalint_core::source::Source;
use schemalint_engines::{Relation, generate, open};

/// A column as `name type`, with `?` if it takes NULL.
fn describe(name: &str, ty: &str, nullable: bool) -> String {
    format!("{name} {ty}{}", if nullable { "?" } else { "" })
}

/// Engines work out the types of a query's result in ways of their own, and call every column of a
/// view nullable, so only the names are compared where the columns came from a query.
fn ours(dialect: Dialect, table: &Table, detail: Detail) -> Vec<String> {
    let columns = table.columns.iter().map(|column| match detail {
        Detail::Names => dialect.key(&column.name).into_owned(),
        Detail::All => {
            let ty = column.ty.to_sql(dialect).map(|ty| ty.to_string()).unwrap_or_default();
            describe(&column.name, &ty, column.nullable)
        }
    });
    columns.collect()
}

fn theirs(dialect: Dialect, relation: &Relation, detail: Detail) -> Vec<String> {
    let columns = relation.columns.iter().map(|column| match detail {
        Detail::Names => dialect.key(&column.name).into_owned(),
        Detail::All => describe(&column.name, &column.ty, column.nullable),
    });
    columns.collect()
}

#[derive(Clone, Copy)]
enum Detail {
    Names,
    All,
}

fn replay_matches(dialect: Dialect) {
    let seeds = std::env::var("SCHEMALINT_SEEDS").map_or(30, |count| count.parse().unwrap());
    let mut database = open(dialect);
    let (mut migrations, mut compared) = (0, 0);
    for seed in 0..seeds {
        database.clear();
        let taken = generate::migrations(&mut *database, seed, 40);
        let script = taken.join(";\n");
        let mut schema = Schema::new(dialect);
        replay::apply_script(&mut schema, &Source::new("history.sql", script.as_str()));

        let catalog = database.catalog();
        let mut names: Vec<_> = schema.tables.values().map(|table| &table.name).collect();
        names.sort();
        assert_eq!(
            names,
            catalog.iter().map(|relation| &relation.name).collect::<Vec<_>>(),
            "seed {seed}:\n{script}"
        );
        assert_eq!(schema.uncertain, [], "seed {seed}:\n{script}");
        for relation in catalog.iter().filter(|relation| !relation.columns.is_empty()) {
            let table = schema.table(&relation.name).unwrap();
            let detail = if relation.is_view { Detail::Names } else { Detail::All };
            let context = format!("`{}`, seed {seed}:\n{script}", relation.name);
            assert_eq!(
                ours(dialect, table, detail),
                theirs(dialect, relation, detail),
                "{context}"
            );
            assert_eq!(table.uncertain, [], "{context}");
            compared += 1;
        }
        migrations += taken.len() as u64;
    }
    assert!(migrations > 10 * seeds, "the engine took only {migrations} migrations");
    println!("{dialect}: {compared} relations after {migrations} migrations");
}

#[test]
fn sqlite() {
    replay_matches(Dialect::Sqlite);
}

#[test]
fn postgres() {
    replay_matches(Dialect::Postgres);
}

#[test]
fn mysql() {
    replay_matches(Dialect::Mysql);
}
