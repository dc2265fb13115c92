//! Which schemas the other statements of a file fit.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::File;
use super::reading::Candidate;
use crate::words::Dialects;

/// How near a neighbour is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Circle {
    /// It names this table.
    Table(String),
    /// It is in the function or constant at this offset.
    Scope(usize),
    File,
}

/// Facts about a file, each worked out when a statement first needs it.
#[derive(Default)]
pub(super) struct Neighbours {
    /// For each circle, how many statements fit each set of schemas.
    fits: OnceLock<HashMap<Circle, HashMap<Vec<usize>, usize>>>,
    pub imports: OnceLock<Dialects>,
    pub tallies: OnceLock<HashMap<Circle, super::foreign::Tally>>,
}

impl Candidate<'_> {
    /// Its circles, nearest first.
    pub fn circles(&self) -> Vec<Circle> {
        let used = self.readings.iter().flat_map(|reading| &reading.analysis.references);
        let mut tables: Vec<String> = used
            .filter(|used| used.object.column.is_none())
            .map(|used| used.object.table.to_lowercase())
            .collect();
        tables.sort_unstable();
        tables.dedup();
        tables
            .into_iter()
            .map(Circle::Table)
            .chain([Circle::Scope(self.found.scope.offset), Circle::File])
            .collect()
    }

    fn fitting(&self) -> Vec<usize> {
        self.readings
            .iter()
            .filter(|reading| reading.fits())
            .map(|reading| reading.schema)
            .collect()
    }
}

impl File<'_> {
    /// How many of the neighbours of `candidate` in `circle` fit schema `a` and not schema `b`.
    pub fn only_fit(
        &self,
        candidate: &Candidate<'_>,
        circle: &Circle,
        a: usize,
        b: usize,
    ) -> usize {
        let fits = self.neighbours.fits.get_or_init(|| {
            let mut fits: HashMap<Circle, HashMap<Vec<usize>, usize>> = HashMap::default();
            for other in self.candidates {
                for circle in other.circles() {
                    *fits.entry(circle).or_default().entry(other.fitting()).or_default() += 1;
                }
            }
            fits
        });
        let counts = |schemas: &[usize]| schemas.contains(&a) && !schemas.contains(&b);
        let all: usize = fits
            .get(circle)
            .into_iter()
            .flatten()
            .filter(|(schemas, _)| counts(schemas))
            .map(|(_, count)| count)
            .sum();
        all - usize::from(counts(&candidate.fitting()))
    }
}
