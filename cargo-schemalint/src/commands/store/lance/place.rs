//! Which store a command is about.

use std::path::Path;

use anyhow::{Result, bail};
use schemalint_core::finding::InputError;
use schemalint_core::model::Dialect;
use schemalint_core::project::Database;
use schemalint_runtime::{Store, StoreOptions};

use crate::cli::Options;
use crate::session::Session;

pub struct Place {
    location: String,
    /// None where `--store` made it needless to load the project.
    pub database: Option<String>,
    pub options: StoreOptions,
}

impl Place {
    /// For a command that needs no schema.
    pub fn find(options: &Options) -> Result<Self> {
        match &options.store {
            Some(location) => Ok(Self::new(location.clone(), options.database.clone())),
            None => Self::of(Session::open(options)?),
        }
    }

    /// The store of the database that `--database` names, or of the only Lance one.
    pub fn of(session: &Session<'_>) -> Result<Self> {
        session.project.require_schema()?;
        let chosen = session.database()?;
        let databases = session.project.databases.iter().enumerate();
        let databases = databases.filter(|(index, it)| {
            it.schema.dialect == Dialect::Lance && chosen.is_none_or(|chosen| chosen == *index)
        });
        let database = match databases.map(|(_, database)| database).collect::<Vec<_>>()[..] {
            [database] => database,
            [] => bail!(InputError::new("only a database with `dialect: lance` has a store")),
            ref several => {
                let names: Vec<_> = several.iter().map(|database| database.name.as_str()).collect();
                let error = InputError::new("the project has several Lance databases");
                bail!(error.with_help(format!("choose one with --database: {}", names.join(", "))))
            }
        };
        if let Some(location) = &session.options.store {
            return Ok(Self::new(location.clone(), Some(database.name.clone())));
        }
        let help = format!(
            "pass --store, or set `store:` under `databases: {}:` in schemalint.yaml",
            database.name
        );
        let error =
            InputError::new(format!("database `{}` has no store", database.name)).with_help(help);
        Ok(Self::configured(session, database).ok_or(error)?)
    }

    /// A folder in the config is relative to the workspace root.
    pub fn configured(session: &Session<'_>, database: &Database) -> Option<Self> {
        let mut location = database.store.clone()?;
        if !location.contains("://") {
            location = session.root.join(location).to_string_lossy().into_owned();
        }
        Some(Self::new(location, Some(database.name.clone())))
    }

    fn new(location: String, database: Option<String>) -> Self {
        Self { location, database, options: StoreOptions::default() }
    }

    pub fn database<'a>(&self, session: &'a Session<'_>) -> Result<&'a Database> {
        let index = session.project.find_database(self.database.as_deref().unwrap_or_default())?;
        Ok(&session.project.databases[index])
    }

    pub fn is_on_disk(&self) -> bool {
        Path::new(self.location.trim_start_matches("file://")).is_dir()
    }

    pub async fn open(&self) -> Result<Store> {
        Ok(Store::open_with(&self.location, self.options.clone()).await?)
    }
}
