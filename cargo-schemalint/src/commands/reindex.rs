//! `reindex`: the only writer of the baseline.

use schemalint_core::baseline::{self, Baseline};

use crate::cli::Options;
use crate::session::Session;
use crate::{Outcome, output, recorded, state};

pub fn run(options: &Options) -> anyhow::Result<Outcome> {
    let session = Session::open(options)?;
    session.project.require_schema()?;
    let earlier = recorded::read(session).ok().flatten();
    let drift = earlier.iter().flat_map(|earlier| recorded::drift(session, earlier));
    let changes: usize = drift.map(|(_, changes)| changes.len()).sum();
    let mut baseline = Baseline { databases: state::schemas(&session.project) };
    // The drift of the other databases has not been looked at, so it stays.
    if let (Some(chosen), Some(mut earlier)) = (session.database()?, earlier) {
        let database = &session.project.databases[chosen];
        earlier.databases.insert(database.name.clone(), database.schema.clone());
        baseline = earlier;
    }
    recorded::write(session, &baseline)?;
    if !options.quiet {
        let tables = baseline.databases.values().map(|schema| schema.tables.len()).sum();
        let (tables, changes) = (output::count(tables, "table"), output::count(changes, "change"));
        output::print(&format!("wrote {}: {tables}, {changes} taken in\n", baseline::PATH))?;
    }
    Ok(Outcome::Green)
}
