//! What the user said of a statement, in a directive, a macro or the config.

use super::File;
use super::reading::Candidate;
use crate::directive::Kind;

#[derive(Default)]
pub(super) struct Told<'a> {
    /// The databases that it may run on.
    pub databases: Option<(Vec<usize>, &'static str)>,
    pub version: Option<&'a str>,
}

impl File<'_> {
    pub fn told(&self, candidate: &Candidate<'_>) -> Told<'_> {
        let project = self.binder.project;
        let mut told = Told::default();
        if !project.directives.is_empty() {
            let places = [
                candidate.found.text.locate(candidate.span.start),
                candidate.found.source.locate(candidate.found.offset),
            ];
            for directive in places.iter().flat_map(|place| project.directives.covering(place)) {
                match &directive.kind {
                    Kind::Database(name) if told.databases.is_none() => {
                        told.databases = project
                            .database_index(name)
                            .map(|index| (vec![index], "`@database` names it"))
                    }
                    Kind::SchemaAt(version) => _ = told.version.get_or_insert(version),
                    _ => {}
                }
            }
        }
        if let Some(name) = candidate.found.in_macro.as_ref().and_then(|own| own.database.as_ref())
        {
            let named =
                project.database_index(name).map(|index| (vec![index], "its macro names it"));
            told.databases = told.databases.or(named);
        }
        if told.databases.is_none() && !project.config.code.is_empty() {
            let matching =
                project.config.code.iter().filter(|(_, patterns)| patterns.matches(self.path));
            let indexes: Vec<usize> =
                matching.filter_map(|(name, _)| project.database_index(name)).collect();
            told.databases =
                (!indexes.is_empty()).then_some((indexes, "the config's `code` covers its file"));
        }
        told
    }
}
