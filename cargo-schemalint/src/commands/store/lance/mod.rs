//! The store commands, as fronts on `schemalint-runtime`.

mod migrate;
mod place;
mod print;
mod progress;
mod travel;

use anyhow::Result;
use place::Place;
use schemalint_core::finding::Finding;
use schemalint_core::model::{Dialect, Schema};
use schemalint_core::source::Location;
use schemalint_runtime::{Drift, Target, Verdict};

use super::Command;
use crate::Outcome;
use crate::cli::{Format, Options};
use crate::output;
use crate::session::Session;

pub fn run(options: &Options, command: Command) -> Result<Outcome> {
    options.format.require(&[Format::Text, Format::Json])?;
    match command {
        Command::Plan { choices, out } => migrate::plan(options, &choices, out.as_deref()),
        Command::Apply { plan, choices } => migrate::apply(options, &choices, plan.as_deref()),
        Command::Cleanup { consent } => migrate::cleanup(options, &consent),
        Command::Verify { names } => verify(options, &names),
        Command::History { table } => travel::history(options, table),
        Command::Snapshot { table, at, rows } => travel::snapshot(options, table, &at, rows),
        Command::Branch { table, from, name } => travel::branch(options, table, &from, name),
    }
}

/// The `store` state: a store's tables as they are, and its database if the project names one.
pub fn schema(
    options: &Options,
    session: Option<&Session<'_>>,
) -> Result<(Option<String>, Schema)> {
    let place = match session {
        Some(session) => Place::of(session)?,
        None => Place::find(options)?,
    };
    let schema = block_on(async { Ok(place.open().await?.schema().await?) })?;
    Ok((place.database, schema))
}

/// Store drift, for `check`. A bucket is read only when `--store` names it, so that a check never
/// needs the network, and a configured store that cannot be read changes no verdict.
pub fn drift(session: &Session<'_>) -> Result<Vec<Finding>> {
    let options = session.options;
    let places = match options.store {
        Some(_) => vec![Place::of(session)?],
        None => {
            let is_chosen =
                |name: &String| options.database.as_ref().is_none_or(|chosen| chosen == name);
            let databases = session.project.databases.iter();
            let chosen =
                databases.filter(|it| it.schema.dialect == Dialect::Lance && is_chosen(&it.name));
            chosen
                .filter_map(|database| Place::configured(session, database))
                .filter(Place::is_on_disk)
                .collect()
        }
    };
    let mut findings = Vec::new();
    for place in places {
        let database = place.database(session)?;
        let target = Target::new(&database.name, database.schema.clone());
        let found = match block_on(async { Ok(place.open().await?.drift(&target).await?) }) {
            Err(error) if options.store.is_none() => {
                output::note(&format!(
                    "no store drift for database `{}`: {error:#}",
                    database.name
                ));
                continue;
            }
            other => other?,
        };
        let start = Location::start_of(
            database.sources.first().map_or(schemalint_core::config::FILE, String::as_str),
        );
        let finding = |drift: Drift| Finding {
            database: Some(database.name.clone()),
            object: Some(drift.object),
            cause: drift.cause,
            help: Some(drift.help),
            ..Finding::new(
                drift.rule,
                drift.message,
                drift.location.unwrap_or_else(|| start.clone()),
            )
        };
        findings.extend(
            found.into_iter().map(finding).filter_map(|finding| session.project.admit(finding)),
        );
    }
    Ok(findings)
}

fn verify(options: &Options, names: &[String]) -> Result<Outcome> {
    let place = Place::find(options)?;
    let proofs = block_on(async { Ok(place.open().await?.verify(names).await?) })?;
    match options.format {
        Format::Json => output::print_json(&serde_json::json!({ "proofs": proofs }))?,
        _ if proofs.is_empty() => output::print("the store has no recorded drop\n")?,
        _ => output::print(&print::proofs(&proofs))?,
    }
    let is_red = proofs.iter().any(|proof| proof.verdict == Verdict::NotProven);
    Ok(if is_red { Outcome::Red } else { Outcome::Green })
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Runtime::new()?.block_on(Box::pin(work))
}
