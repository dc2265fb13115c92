//! `init`: writes down what discovery found.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use schemalint_core::config::{self, DatabaseEntry, Document};
use schemalint_core::{render, yaml};

use crate::Outcome;
use crate::cli::Options;
use crate::git::Place;
use crate::output;
use crate::session::Session;
use crate::state::{self, Live, State};

#[derive(Debug, clap::Args)]
#[command(after_help = state::HELP)]
pub struct Args {
    /// Write this state's schema as schema.yaml instead
    #[arg(long, value_name = "STATE")]
    from: Option<String>,
}

pub fn run(options: &Options, args: &Args) -> anyhow::Result<Outcome> {
    if let Some(state) = &args.from {
        return declare(options, &State::parse(state)?);
    }
    let session = Session::open(options)?;
    session.project.require_schema()?;
    let entries = session.project.databases.iter().map(|database| {
        let schema = database.sources.iter().cloned().map(Into::into).collect();
        (
            database.name.clone().into(),
            DatabaseEntry {
                dialect: Some(database.schema.dialect),
                schema,
                ..DatabaseEntry::default()
            },
        )
    });
    let document = Document { databases: entries.collect(), ..Document::default() };
    create(&session.root, config::FILE, &yaml::to_string(&document)?)?;
    if !options.quiet {
        output::print(&format!(
            "wrote {} with {}\n",
            config::FILE,
            output::count(document.databases.len(), "database")
        ))?;
    }
    Ok(Outcome::Green)
}

/// Writes a state's schema as the project's own.
fn declare(options: &Options, state: &State) -> anyhow::Result<Outcome> {
    let mut schema = state.schema(options)?;
    if matches!(state, State::Live(_)) {
        schema.tables.retain(|name, _| !Live::is_runners_own(name));
    }
    let root = Place::of(options)?.root;
    create(&root, "schema.yaml", &render::yaml(&schema)?)?;
    if !options.quiet {
        let tables = output::count(schema.tables.len(), "table");
        output::print(&format!("wrote schema.yaml with {tables}\n"))?;
    }
    Ok(Outcome::Green)
}

/// Writes a new file, and never over one that exists.
fn create(root: &Path, name: &str, text: &str) -> anyhow::Result<()> {
    let file = std::fs::File::create_new(root.join(name));
    if file.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::AlreadyExists) {
        anyhow::bail!("{name} already exists; move it away to have a new one written");
    }
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {name}"))
}
