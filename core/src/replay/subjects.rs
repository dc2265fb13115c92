//! Which tables a DDL statement is about, for ordering and grouping DDL that no file orders.

use super::names;
use crate::model::Dialect;
use crate::source::Span;
use crate::sql::ddl::{Change, Clause, Command, Kind, Name, NewConstraint, NewConstraintKind};
use crate::sql::{Statement, Syntax};

/// A table or view that a statement names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subject {
    /// Its stored name, where no search path applies. It may have holes.
    pub table: String,
    pub role: Role,
    /// The bytes of the name.
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    Created {
        if_not_exists: bool,
        temporary: bool,
    },
    Altered,
    /// To this stored name.
    Renamed(String),
    Dropped {
        if_exists: bool,
    },
    /// It is indexed, copied, inherited from or given a trigger, and so must exist.
    Needed,
    /// A foreign key points at it.
    Referenced,
}

/// Whether the statement is DDL that was understood.
pub fn is_ddl(statement: &Statement<'_>) -> bool {
    matches!(statement.syntax, Syntax::Ddl(_))
}

/// The tables that a DDL statement names, its own first. Those in a view's query are left to the
/// analysis of [`Statement::defining_query`].
pub fn subjects(dialect: Dialect, statement: &Statement<'_>) -> Vec<Subject> {
    let Syntax::Ddl(ddl) = &statement.syntax else { return Vec::new() };
    let stored = |name: &Name| {
        names::qualified(dialect, name.schema.as_deref().unwrap_or_default(), &name.name)
    };
    let named: Vec<(&Name, Role)> = match &*ddl.0 {
        Command::CreateTable(create) => {
            let role =
                Role::Created { if_not_exists: create.if_not_exists, temporary: create.temporary };
            [(&create.name, role)]
                .into_iter()
                .chain(create.clauses.iter().filter_map(other_table))
                .collect()
        }
        Command::AlterTable(alter) => {
            let role = match alter.clauses.last().map(|clause| &clause.change) {
                Some(Change::Rename(to)) => Role::Renamed(stored(to)),
                Some(Change::AddIndex(_)) if alter.clauses.len() == 1 => Role::Needed,
                _ => Role::Altered,
            };
            [(&alter.name, role)]
                .into_iter()
                .chain(alter.clauses.iter().filter_map(other_table))
                .collect()
        }
        Command::RenameTables(pairs) => {
            pairs.iter().map(|(from, to)| (from, Role::Renamed(stored(to)))).collect()
        }
        Command::CreateTrigger(trigger) => vec![(&trigger.table, Role::Needed)],
        Command::Drop { objects, if_exists, .. } => {
            let tables = objects.iter().filter(|object| object.kind == Kind::Table);
            tables.map(|object| (&object.name, Role::Dropped { if_exists: *if_exists })).collect()
        }
        _ => Vec::new(),
    };
    named
        .into_iter()
        .map(|(name, role)| Subject { table: stored(name), role, span: name.span.clone() })
        .collect()
}

fn other_table(clause: &Clause) -> Option<(&Name, Role)> {
    match &clause.change {
        Change::Like(name, _) | Change::Inherit(name) | Change::AttachPartition(name) => {
            Some((name, Role::Needed))
        }
        Change::AddConstraint(NewConstraint {
            kind: NewConstraintKind::ForeignKey(name, _),
            ..
        }) => Some((name, Role::Referenced)),
        _ => None,
    }
}
