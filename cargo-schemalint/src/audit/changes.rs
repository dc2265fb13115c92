//! What was removed, from every source that tells of it.

use std::collections::HashMap;

use schemalint_core::files;
use schemalint_core::finding::Cause;
use schemalint_core::model::{Dialect, Removal};
use schemalint_core::project::Project;

use super::records::Status;
use super::{Hit, Survey};

/// A table or column that was dropped or renamed, or is to be.
#[derive(Debug, Clone)]
pub struct Change {
    /// The index of its database; none while no database has its table.
    pub(super) database: Option<usize>,
    /// Its database's name, where a schema describes it.
    pub database_name: Option<String>,
    pub removal: Removal,
    /// The decision record that announced what something else then did.
    pub record: Option<Cause>,
    pub is_planned: bool,
    pub hits: Vec<Hit>,
}

/// The records that announce each table and column.
pub(super) type Announced = HashMap<(String, Option<String>), Cause>;

impl Change {
    fn new(project: &Project, database: Option<usize>, removal: Removal) -> Self {
        let described = database.filter(|_| database != project.undescribed());
        let database_name = described.map(|index| project.databases[index].name.clone());
        Self { database, database_name, removal, record: None, is_planned: false, hits: Vec::new() }
    }

    /// `table` or `table.column`.
    pub fn object(&self) -> String {
        let Removal { table, column, .. } = &self.removal;
        column.as_ref().map_or_else(|| table.clone(), |column| format!("{table}.{column}"))
    }

    /// Its table and column as words to search for.
    pub(super) fn words(&self) -> (String, Option<String>) {
        (
            Self::word(&self.removal.table),
            self.removal.column.as_deref().map(str::to_ascii_lowercase),
        )
    }

    pub(super) fn word(table: &str) -> String {
        table.rsplit('.').next().unwrap_or(table).to_ascii_lowercase()
    }

    fn exists(&self, project: &Project) -> bool {
        let schema = self.database.map(|index| &project.databases[index].schema);
        let table =
            schema.and_then(|schema| Some((schema.dialect, schema.table(&self.removal.table)?)));
        table.is_some_and(|(dialect, table)| {
            self.removal
                .column
                .as_ref()
                .is_none_or(|column| table.column(dialect, column).is_some())
        })
    }

    fn is_recorded(&self, project: &Project) -> bool {
        let Removal { table, column, .. } = &self.removal;
        self.database.is_some_and(|index| {
            let schema = &project.databases[index].schema;
            schema
                .removal(table, column.as_deref())
                .or_else(|| schema.removal(table, None))
                .is_some()
        })
    }
}

/// `removal` as a change of each database that has or had its table, or else of none.
pub(super) fn placed(project: &Project, removal: &Removal) -> Vec<Change> {
    let standings = project.standings(&removal.table, removal.column.as_deref());
    let any_exists = standings.iter().any(|standing| standing.exists);
    let (having, lacking): (Vec<_>, Vec<_>) =
        standings.into_iter().partition(|standing| standing.exists);
    let change = |standing: schemalint_core::project::Standing| {
        Change::new(
            project,
            Some(standing.database),
            Removal { table: standing.table, column: standing.column, ..removal.clone() },
        )
    };
    let (recorded, unrecorded): (Vec<_>, Vec<_>) =
        lacking.into_iter().map(change).partition(|it| it.is_recorded(project));
    let unrecorded =
        unrecorded.into_iter().filter(|_| !any_exists && recorded.is_empty()).collect::<Vec<_>>();
    let all: Vec<Change> =
        having.into_iter().map(change).chain(recorded).chain(unrecorded).collect();
    if all.is_empty() { vec![Change::new(project, None, removal.clone())] } else { all }
}

/// Puts what lone migrations, `more` and the records tell of into the schemas' histories. Gives the
/// changes that are only planned.
pub(super) fn learn(
    survey: &mut Survey<'_>,
    more: Vec<(String, Removal)>,
) -> (Vec<Change>, Announced) {
    for removal in &survey.project.told.clone() {
        let changes = placed(&survey.project, removal);
        let is_news = !changes.iter().any(|change| change.is_recorded(&survey.project));
        for change in changes.into_iter().filter(|_| is_news) {
            if is_lone_script(&survey.project, &change) || !change.exists(&survey.project) {
                apply(survey, change);
            }
        }
    }
    for (name, removal) in more {
        let database = survey.project.database_index(&name);
        apply(survey, Change::new(&survey.project, database, removal));
    }
    let (mut planned, mut announced) = (Vec::<Change>::new(), Announced::new());
    for (removal, status) in std::mem::take(&mut survey.records.announcements) {
        for change in placed(&survey.project, &removal) {
            let is_undescribed =
                change.database.is_none() || change.database == survey.project.undescribed();
            let is_made = if is_undescribed {
                status == Status::Accepted || change.is_recorded(&survey.project)
            } else {
                !change.exists(&survey.project)
            };
            let is_same = |other: &Change| {
                (other.database, other.words()) == (change.database, change.words())
            };
            if is_made {
                announced.entry(change.words()).or_insert_with(|| removal.cause.clone());
                apply(survey, change);
            } else if status != Status::Withdrawn && !planned.iter().any(is_same) {
                planned.push(Change { is_planned: true, ..change });
            }
        }
    }
    planned.retain(|change| change.database.is_some() || !announced.contains_key(&change.words()));
    (planned, announced)
}

/// Whether a script made the change, and the schema of its database was built without that script.
fn is_lone_script(project: &Project, change: &Change) -> bool {
    change.removal.cause.location.as_ref().is_some_and(|place| {
        let steps = change.database.into_iter().flat_map(|index| &project.databases[index].steps);
        !["sql", "rs"].iter().any(|extension| files::has_extension(&place.file, extension))
            && !steps.flat_map(|step| step.text.sources()).any(|source| source.path == place.file)
    })
}

/// SQL reaches Lance tables through engines such as DuckDB, whose schema is described nowhere. Puts
/// each Lance change there too, and gives its index and its name there.
pub(super) fn mirror_lance(survey: &mut Survey<'_>, changes: &[Change]) -> Vec<(usize, String)> {
    let mut mirrored = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        let project = &survey.project;
        let is_lance =
            |database: usize| project.databases[database].schema.dialect == Dialect::Lance;
        let is_elsewhere = || {
            let mut others =
                project.standings(&change.removal.table, None).into_iter().map(|it| it.database);
            others.any(|other| !is_lance(other) && Some(other) != project.undescribed())
        };
        if change.database.is_some_and(is_lance) && !is_elsewhere() {
            mirrored
                .push((index, apply(survey, Change { database: None, ..change.clone() }).object()));
        }
    }
    mirrored
}

/// Gives the change with the names and the database that it then has.
fn apply(survey: &mut Survey<'_>, mut change: Change) -> Change {
    match change.database {
        Some(index) => survey.project.remove(index, change.removal.clone()),
        None => {
            // Nothing says that a name was quoted, so it is what any engine would fold it to.
            change.removal.table.make_ascii_lowercase();
            change.removal.column.iter_mut().for_each(|column| column.make_ascii_lowercase());
            let dialect = survey.project.undescribed().map_or_else(
                || survey.likely_dialect(),
                |index| survey.project.databases[index].schema.dialect,
            );
            survey.project.remove_undescribed(dialect, change.removal.clone());
            change.database = survey.project.undescribed();
        }
    }
    change
}

/// Makes changes that have not been made, so that their victims can be found.
pub(super) fn suppose(survey: &mut Survey<'_>, changes: Vec<Change>) -> Vec<Change> {
    changes.into_iter().map(|change| apply(survey, change)).collect()
}

/// Everything in the schemas' histories.
pub(super) fn landed(project: &Project, announced: &Announced) -> Vec<Change> {
    let histories = project.databases.iter().enumerate().flat_map(|(index, database)| {
        database
            .schema
            .history
            .iter()
            .map(move |removal| Change::new(project, Some(index), removal.clone()))
    });
    let with_record = |change: Change| {
        let record =
            announced.get(&change.words()).filter(|record| **record != change.removal.cause);
        Change { record: record.cloned(), ..change }
    };
    histories.map(with_record).collect()
}
