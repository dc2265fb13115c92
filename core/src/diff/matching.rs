//! Which table and column of the earlier schema each one of the later schema continues.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Subject;
use crate::model::{Column, Dialect, Fate, Removal, Schema, Table};

/// A table that both schemas have.
pub(super) struct Pair<'a> {
    pub old: &'a Table,
    pub new: &'a Table,
    /// For each new column, the position of the old one that it continues.
    pub sources: Vec<Option<usize>>,
    successors: HashMap<Cow<'a, str>, &'a str>,
    dialect: Dialect,
}

impl<'a> Pair<'a> {
    pub(super) fn new(
        dialect: Dialect,
        old: &'a Table,
        new: &'a Table,
        renames: &[(&str, &str)],
    ) -> Self {
        let marked = new
            .columns
            .iter()
            .filter_map(|column| Some((column.renamed_from.as_deref()?, &*column.name)));
        let names =
            |columns: &'a [Column]| columns.iter().map(|column| &*column.name).collect::<Vec<_>>();
        let renames: Vec<_> = marked.chain(renames.iter().copied()).collect();
        let sources = trace(dialect, &names(&old.columns), &names(&new.columns), &renames);
        let successors = (sources.iter().zip(&new.columns))
            .filter_map(|(source, column)| {
                Some((dialect.key(&old.columns[(*source)?].name), &*column.name))
            })
            .collect();
        Self { old, new, sources, successors, dialect }
    }

    /// What an old column is called now.
    pub(super) fn successor(&self, column: &str) -> Option<&'a str> {
        self.successors.get(&*self.dialect.key(column)).copied()
    }

    pub(super) fn is_dropped(&self, column: &str) -> bool {
        self.successor(column).is_none() && self.old.column(self.dialect, column).is_some()
    }

    /// Whether two pieces of SQL say the same but for spacing, case and renamed columns.
    pub(super) fn same_sql(&self, old: &str, new: &str) -> bool {
        let same = |(old, new): (&&str, &&str)| match old.starts_with('\'') {
            true => old == new,
            false => old.eq_ignore_ascii_case(new) || self.successor(old) == Some(new),
        };
        old == new || {
            let (old, new) = (words(old), words(new));
            old.len() == new.len() && old.iter().zip(&new).all(same)
        }
    }

    /// Whether `new` lists the columns or expressions that `old` did.
    pub(super) fn same_columns(&self, old: &[String], new: &[String]) -> bool {
        let same = |(old, new): (&String, &String)| match self.successor(old) {
            Some(successor) => self.dialect.same_name(successor, new),
            None => !self.is_dropped(old) && self.same_sql(old, new),
        };
        old.len() == new.len() && old.iter().zip(new).all(same)
    }
}

/// Names, string literals and marks, without spaces, comments or the quotes around names.
pub(crate) fn words(sql: &str) -> Vec<&str> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let (mut words, mut rest) = (Vec::new(), sql.trim_start());
    while let Some(first) = rest.chars().next() {
        let closer =
            [("--", "\n"), ("/*", "*/")].into_iter().find(|(open, _)| rest.starts_with(open));
        if let Some((_, closer)) = closer {
            rest = rest[2..].split_once(closer).map_or("", |(_, after)| after.trim_start());
            continue;
        }
        let end = match first {
            '\'' => rest[1..].find('\'').map_or(rest.len(), |close| close + 2),
            _ if is_name(first) => rest.find(|c| !is_name(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        if !matches!(first, '"' | '`') {
            words.push(&rest[..end]);
        }
        rest = rest[end..].trim_start();
    }
    words
}

pub(super) struct Matching<'a> {
    /// For each table of the later schema, in order.
    pub pairs: Vec<Option<Pair<'a>>>,
    /// What the later schema's history has and the earlier one's lacks, newest first.
    pub removals: Vec<&'a Removal>,
    by_old_name: HashMap<Cow<'a, str>, usize>,
    dialect: Dialect,
}

impl<'a> Matching<'a> {
    pub(super) fn new(before: &'a Schema, after: &'a Schema) -> Self {
        let dialect = after.dialect;
        // A column's entry follows its table through renames, so the table's name cannot identify it.
        let identity = |removal: &'a Removal| {
            (removal.column.as_ref().unwrap_or(&removal.table), &removal.cause.location)
        };
        let known: HashSet<_> = before.history.iter().map(identity).collect();
        let removals: Vec<_> = after
            .history
            .iter()
            .rev()
            .filter(|removal| !known.contains(&identity(removal)))
            .collect();

        let marked = after
            .tables
            .values()
            .filter_map(|table| Some((table.renamed_from.as_deref()?, &*table.name)));
        let mut table_renames: Vec<_> = marked.collect();
        let mut column_renames: HashMap<_, Vec<_>> = HashMap::default();
        // Oldest first: the first thing that happened to a name is what became of its earlier owner.
        let mut seen = HashSet::default();
        for removal in
            removals.iter().rev().filter(|removal| seen.insert((&removal.table, &removal.column)))
        {
            match (&removal.fate, &removal.column) {
                (Fate::Dropped, _) => {}
                (Fate::Renamed(to), None) => table_renames.push((&removal.table, to)),
                (Fate::Renamed(to), Some(from)) => {
                    column_renames
                        .entry(dialect.key(&removal.table))
                        .or_default()
                        .push((from.as_str(), to.as_str()));
                }
            }
        }

        let names = |schema: &'a Schema| {
            schema.tables.values().map(|table| &*table.name).collect::<Vec<_>>()
        };
        let sources = trace(dialect, &names(before), &names(after), &table_renames);
        let pair = |(source, new): (Option<usize>, &'a Arc<Table>)| {
            let old = &before.tables[source?];
            let renames =
                column_renames.get(&dialect.key(&new.name)).map_or(&[][..], Vec::as_slice);
            // A view in a table's place does not keep its rows.
            let is_stored = |table| Subject::of(table).is_stored();
            (is_stored(old) == is_stored(new)).then(|| Pair::new(dialect, old, new, renames))
        };
        let pairs: Vec<_> = sources.into_iter().zip(after.tables.values()).map(pair).collect();
        let by_old_name = (pairs.iter().enumerate())
            .filter_map(|(position, pair)| Some((dialect.key(&pair.as_ref()?.old.name), position)))
            .collect();
        Self { pairs, removals, by_old_name, dialect }
    }

    pub(super) fn of_old(&self, table: &str) -> Option<&Pair<'a>> {
        self.pairs[*self.by_old_name.get(&*self.dialect.key(table))?].as_ref()
    }

    /// Whether the table that was called `old` is the one now called `new`.
    pub(super) fn same_table(&self, old: &str, new: &str) -> bool {
        self.dialect.same_name(self.of_old(old).map_or(old, |pair| &pair.new.name), new)
    }
}

/// For each new name, the position of the old one that it continues. A rename counts only while
/// its target is new, so a `renamed_from` that was left in place changes nothing later.
fn trace(
    dialect: Dialect,
    old: &[&str],
    new: &[&str],
    renames: &[(&str, &str)],
) -> Vec<Option<usize>> {
    let mut unclaimed: HashMap<_, _> =
        old.iter().enumerate().map(|(position, name)| (dialect.key(name), position)).collect();
    let mut sources = vec![None; new.len()];
    let fresh: HashMap<_, _> = (new.iter().enumerate())
        .map(|(position, name)| (dialect.key(name), position))
        .filter(|(key, _)| !unclaimed.contains_key(key))
        .collect();
    for (from, to) in renames {
        if let Some(&target) =
            fresh.get(&*dialect.key(to)).filter(|&&target| sources[target].is_none())
        {
            sources[target] = unclaimed.remove(&*dialect.key(from));
        }
    }
    for (source, name) in sources.iter_mut().zip(new).filter(|(source, _)| source.is_none()) {
        *source = unclaimed.remove(&*dialect.key(name));
    }
    sources
}
