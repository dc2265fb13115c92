//! The engines that a statement may be sent to, by its surroundings.

use super::File;
use super::reading::Candidate;
use crate::rust::{self, Guard};
use crate::words::Dialects;

impl File<'_> {
    /// From the conditions around it, or else its file's path, or else its imports; then from its
    /// package's drivers.
    pub fn dialects(&self, candidate: &Candidate<'_>) -> Guard {
        let project = self.binder.project;
        let in_path =
            self.path.rsplit('/').map(Dialects::named_in).fold(Dialects::NONE, Dialects::narrow);
        let mut guard = Guard { dialects: in_path, is_doubtful: false };
        if let Some(site) = &candidate.found.site {
            let syntax = project.code.files[site.file].syntax();
            guard = rust::guard(syntax, &site.tokens);
            if guard.dialects.is_empty() || guard.is_doubtful {
                guard.dialects = guard.dialects.narrow(in_path);
            }
            if guard.dialects.is_empty() && !guard.is_doubtful {
                guard.dialects =
                    *self.neighbours.imports.get_or_init(|| rust::imported_dialects(syntax));
            }
            guard.dialects = guard.dialects.narrow(project.workspace.drivers(self.package));
        }
        guard
    }
}
