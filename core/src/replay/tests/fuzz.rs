//! Mutates scripts, and asks only that splitting, hole recovery and replay neither panic nor lose
//! their place. `SCHEMALINT_FUZZ_ROUNDS` and `SCHEMALINT_FUZZ_SEED` make a longer or another run.

use fastrand::Rng;

use crate::analyze::analyze;
use crate::model::{Dialect, Origin, Schema};
use crate::source::Source;
use crate::sql::{self, HOLE};

/// The other tests' own text, which holds every form of SQL that they know.
const SOURCES: &[&str] = &[
    include_str!("history.rs"),
    include_str!("procedural.rs"),
    include_str!("tables.rs"),
    include_str!("victims.rs"),
    include_str!("views.rs"),
    include_str!("../../sql/tests/gaps.rs"),
    include_str!("../../sql/tests/holes.rs"),
    include_str!("../../sql/tests/split.rs"),
];

const STRAYS: &[&str] = &[
    "§", " § ", "(", ")", "[", "]", ",", ";", ".", "'", "\"", "`", "$$", "\\", "/*", "/*!", "--",
    "\n", "é", "\0", "%", "*", ":", "@", "?", " END ", " t ",
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Every string literal of `SOURCES` that is long enough to be SQL, and every line of those.
fn scripts() -> Vec<&'static str> {
    let literals =
        SOURCES.iter().flat_map(|source| source.split('"')).filter(|text| text.contains("E "));
    let lines = literals.clone().flat_map(str::lines).flat_map(|line| line.split(" ==> "));
    literals.filter(|text| text.len() < 800).chain(lines).collect()
}

fn mutated(rng: &mut Rng, scripts: &[&str]) -> String {
    let pick = |rng: &mut Rng| scripts[rng.usize(..scripts.len())];
    let script = format!("{};\n{}", pick(rng), pick(rng));
    let mut parts: Vec<&str> = script.split_inclusive([' ', '(', ')', ',', ';']).collect();
    for _ in 0..rng.usize(..5) {
        let (at, other) = (rng.usize(..parts.len()), rng.usize(..parts.len()));
        match rng.u8(..6) {
            0 => parts[at] = "",
            1 => parts.swap(at, other),
            2 => parts.truncate(at + 1),
            3 => parts
                .insert(at, pick(rng).split_inclusive(' ').nth(rng.usize(..8)).unwrap_or_default()),
            4 => parts[at] = STRAYS[rng.usize(..STRAYS.len())],
            _ => parts.insert(at, STRAYS[rng.usize(..STRAYS.len())]),
        }
    }
    parts.concat().replace('§', &HOLE.to_string())
}

fn exercise(dialect: Dialect, text: &str) {
    let (mut schema, source, mut end) = (Schema::new(dialect), Source::new("m.sql", text), 0);
    for statement in sql::statements(dialect, text) {
        assert!(statement.span.start >= end && text.get(statement.span.clone()).is_some());
        end = statement.span.end;
        let analysis = analyze(&schema, &statement);
        assert!(analysis.problems.iter().all(|problem| text.get(problem.span.clone()).is_some()));
        crate::replay::apply(&mut schema, &statement, &|offset| Origin::at(source.locate(offset)));
    }
    crate::replay::victims(&schema);
    for removal in &schema.history {
        // The history is of the lasting table that a temporary one may hide.
        let table = schema.table(&removal.table).filter(|table| !table.temporary);
        let exists = removal.column.as_ref().map_or(table.is_some(), |name| {
            table.is_some_and(|it| it.column(dialect, name).is_some())
        });
        assert!(!exists, "{removal:?} is of something that exists");
    }
}

#[test]
fn mutated_scripts_never_panic() {
    let (mut rng, scripts) = (Rng::with_seed(setting("SCHEMALINT_FUZZ_SEED", 1)), scripts());
    for _ in 0..setting("SCHEMALINT_FUZZ_ROUNDS", 1_000) {
        let text = mutated(&mut rng, &scripts);
        for dialect in Dialect::SQL {
            assert!(
                std::panic::catch_unwind(|| exercise(dialect, &text)).is_ok(),
                "{dialect}: {text:?}"
            );
        }
    }
}
