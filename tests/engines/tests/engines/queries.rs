//! Our verdict, result columns and nullability against each engine's, over generated statements.
//!
//! `SCHEMALINT_QUERIES` sets how many an engine gets.

use schemalint_core::analyze::{Analysis, analyze};
use schemalint_core::model::{Dialect, Schema};
use schemalint_core::rules::Rule;
use schemalint_core::source::Source;
use schemalint_core::{replay, sql};
use schemalint_engines::queries::Queries;
use schemalint_engines::{Database, generate, open};

const PER_SCHEMA: usize = 200;

/// How the engines begin or word a refusal of a name.
const NAME_ERRORS: &[&str] = &[
    "42703:",
    "42P01:",
    "42702:",
    "1054:",
    "1146:",
    "1052:",
    "no such column",
    "no such table",
    "ambiguous column",
    "has no column named",
    "cannot join using",
];

#[derive(Debug, Default)]
struct Tally {
    valid: usize,
    broken_names: usize,
    missed: Vec<String>,
    /// Columns that we call not null, in results that had rows.
    not_null: usize,
    typed: usize,
    wrong: Vec<String>,
}

impl Tally {
    fn judge(&mut self, database: &mut dyn Database, text: &str, ours: &Analysis) {
        let error = ours.problems.iter().find(|problem| !problem.tolerated);
        let prepared = match database.prepare(text) {
            Ok(prepared) => prepared,
            Err(refusal) => {
                if NAME_ERRORS.iter().any(|words| refusal.contains(words)) {
                    self.broken_names += 1;
                    self.missed.extend(error.is_none().then(|| format!("{text}\n  {refusal}")));
                }
                return;
            }
        };
        database.run("BEGIN").unwrap();
        let rows = database.rows(text);
        database.run("ROLLBACK").unwrap();
        self.valid += usize::from(rows.is_ok());
        let shows_late = |rule| {
            matches!(
                rule,
                Rule::MissingValue
                    | Rule::NullValue
                    | Rule::ConflictTarget
                    | Rule::GeneratedColumn
                    | Rule::UnknownLabel
            )
        };
        // MariaDB resolves some names of a write only when it runs.
        let refused_late = rows
            .as_ref()
            .is_err_and(|refusal| NAME_ERRORS.iter().any(|words| refusal.contains(words)));
        let errors = ours.problems.iter().filter(|problem| !problem.tolerated && !refused_late);
        let mut faults: Vec<_> = errors
            .filter(|it| rows.is_ok() || !shows_late(it.rule))
            .map(|it| it.message.clone())
            .collect();
        let (rows, dialect) = (rows.unwrap_or_default(), database.dialect());
        if let Some(columns) = ours.columns.as_ref().filter(|_| text.starts_with(['S', 'W'])) {
            if columns.len() != prepared.columns.len() {
                faults.push(format!("{} columns", columns.len()));
            }
            for (index, (column, (name, ty))) in columns.iter().zip(&prepared.columns).enumerate() {
                let our_type = column.ty.as_ref().filter(|_| dialect == Dialect::Postgres);
                // The driver leaves a type's schema out.
                let our_type =
                    our_type.and_then(|ty| ty.to_string().rsplit('.').next().map(str::to_owned));
                let never_null = column.nullable == Some(false) && !rows.is_empty();
                self.typed += usize::from(our_type.is_some());
                self.not_null += usize::from(never_null);
                if !dialect.same_name(&column.name, name)
                    || our_type.is_some() && our_type != *ty
                    || never_null && rows.iter().any(|row| row[index].is_none())
                {
                    faults.push(format!(
                        "{} {our_type:?} {:?} is {name} {ty:?}",
                        column.name, column.nullable
                    ));
                }
            }
        }
        self.wrong.extend(faults.first().map(|fault| format!("{text}\n  {fault}")));
    }
}

fn verdicts_match(dialect: Dialect) {
    let count = std::env::var("SCHEMALINT_QUERIES").map_or(1000, |count| count.parse().unwrap());
    let mut database = open(dialect);
    let (mut tally, mut done) = (Tally::default(), 0);
    for seed in 0.. {
        if done >= count {
            break;
        }
        database.clear();
        let mut schema = Schema::new(dialect);
        for migration in generate::migrations(&mut *database, seed, 25) {
            replay::apply_script(&mut schema, &Source::new("migration.sql", migration));
        }
        let mut queries = Queries::new(&mut *database, seed);
        for _ in 0..if queries.has_tables() { PER_SCHEMA } else { 0 } {
            let text = format!("{} /* seed {seed} */", queries.statement());
            tally.judge(&mut *database, &text, &analyze(&schema, &sql::parse(dialect, &text)[0]));
            done += 1;
        }
    }
    let Tally { valid, broken_names, mut missed, not_null, typed, mut wrong } = tally;
    let summary = format!(
        "{dialect}: {done} statements, {valid} valid, {} wrong; {} of {broken_names} broken names \
         missed; {not_null} not-null columns and {typed} types compared",
        wrong.len(),
        missed.len(),
    );
    println!("{summary}");
    let passes = wrong.is_empty() && missed.len() * 100 <= broken_names && valid * 5 > done;
    for list in [&mut wrong, &mut missed] {
        list.sort_by_key(String::len);
        list.truncate(12);
    }
    assert!(passes, "{summary}\nwrong:\n{}\nmissed:\n{}", wrong.join("\n"), missed.join("\n"));
}

#[test]
fn sqlite() {
    verdicts_match(Dialect::Sqlite);
}

#[test]
fn postgres() {
    verdicts_match(Dialect::Postgres);
}

#[test]
fn mysql() {
    verdicts_match(Dialect::Mysql);
}
