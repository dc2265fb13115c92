//! Marks what cannot be known, as narrowly as it can be told.

use sqlparser::tokenizer::Token;

use super::Replay;
use crate::model::Uncertain;
use crate::source::Span;
use crate::sql::HOLE;
use crate::sql::ddl::{Change, Clause, ColumnChange, Cursor};
use crate::sql::tokens::{Tokens, string_of, tokenize};
use crate::sql::words::is_among;

pub(super) const BUILT_AT_RUN_TIME: &str = "DDL for it is built at run time";
pub(super) const NOT_UNDERSTOOD: &str = "DDL for it is not understood";
pub(super) const NEVER_CREATED: &str = "it is changed, but nothing here creates it";

/// Why DDL that names these cannot be replayed.
pub(super) fn reason(names: &[String]) -> &'static str {
    if names.iter().any(|name| name.contains(HOLE)) { BUILT_AT_RUN_TIME } else { NOT_UNDERSTOOD }
}

/// Whether something that fits `doubt` may be a removed name come back. DDL of which nothing at all
/// is known is not taken to bring one back, or it would hide every earlier drop.
fn may_restore(doubt: &Uncertain, name: &str) -> bool {
    !doubt.pattern.trim_matches(['*', '.']).is_empty() && doubt.covers(name)
}

fn add(doubts: &mut Vec<Uncertain>, doubt: Uncertain) {
    if doubts.iter().all(|known| known.pattern != doubt.pattern) {
        doubts.push(doubt);
    }
}

impl Replay<'_> {
    pub(super) fn doubt(&self, name: &str, reason: &str, at: usize) -> Uncertain {
        Uncertain {
            pattern: name.replace(HOLE, "*"),
            reason: reason.to_owned(),
            location: self.location(at),
        }
    }

    /// Tables with this name, which may have holes, may exist.
    pub(super) fn doubt_tables(&mut self, name: &str, reason: &str, at: usize) {
        // A schema that is named at run time may be the default one.
        if let Some(own) = name.strip_prefix(HOLE).and_then(|rest| rest.strip_prefix('.')) {
            self.doubt_tables(own, reason, at);
        }
        let doubt = self.doubt(name, reason, at);
        self.schema
            .history
            .retain(|removal| removal.column.is_some() || !may_restore(&doubt, &removal.table));
        add(&mut self.schema.uncertain, doubt);
    }

    /// Columns with this name, which may have holes, may exist in `table` or differ.
    pub(super) fn doubt_columns(&mut self, table: &str, name: &str, reason: &str, at: usize) {
        let (dialect, doubt) = (self.dialect, self.doubt(name, reason, at));
        self.schema.history.retain(|removal| {
            !(dialect.same_name(&removal.table, table)
                && removal.column.as_ref().is_some_and(|column| may_restore(&doubt, column)))
        });
        if let Some(table) = self.schema.table_mut(table) {
            add(&mut table.uncertain, doubt);
        }
    }

    /// The tables, views apart, that a stored name with holes may mean.
    pub(super) fn tables_like(&self, name: &str) -> Vec<String> {
        let pattern = self.doubt(name.trim_start_matches([HOLE, '.']), "", 0).pattern;
        let pattern = if name.starts_with(HOLE) { format!("*{pattern}") } else { pattern };
        let doubt = Uncertain { pattern, reason: String::new(), location: None };
        let tables = self.schema.tables.values().filter(|table| table.view_body().is_none());
        tables.filter(|table| doubt.covers(&table.name)).map(|table| table.name.clone()).collect()
    }

    /// Marks what `clause` would do to `table`, where it is not known whether it does, or to which
    /// column. Taking something away needs no mark: it makes no valid statement look broken.
    pub(super) fn doubt_clause(&mut self, table: &str, clause: &Clause) {
        let at = clause.offset;
        let mut touched = Vec::new();
        match &clause.change {
            Change::AddColumn(column, _) | Change::ReplaceColumn(_, column, _) => {
                touched.push(column.name.clone())
            }
            Change::RenameColumn(_, to) => touched.push(to.clone()),
            Change::Unknown(names) => touched.clone_from(names),
            Change::AlterColumn(_, ColumnChange::Nullable(false)) => {}
            Change::AlterColumn(name, _) | Change::DropColumn(name, _) => {
                let doubt = self.doubt(name, "", at);
                let columns = self.schema.table(table).into_iter().flat_map(|table| &table.columns);
                touched.extend(
                    columns
                        .filter(|column| doubt.covers(&column.name))
                        .map(|column| column.name.clone()),
                );
            }
            _ => {}
        }
        for name in touched {
            self.doubt_columns(table, &name, BUILT_AT_RUN_TIME, at);
        }
    }

    /// Under `PRAGMA writable_schema`, an UPDATE of the catalog can change any table that it names.
    pub(super) fn catalog_edited(&mut self, span: Span) {
        let tokens = tokenize(self.dialect, &self.text[..span.end], span.start);
        if is_among(tokens.word(1), "sqlite_master sqlite_schema") {
            for name in tokens.iter().filter_map(|token| string_of(&token.token)) {
                self.doubt_columns(name, "*", NOT_UNDERSTOOD, span.start);
            }
        }
    }

    /// DDL that could not be read may have made, or changed in any way, the table that it names.
    pub(super) fn unreadable(&mut self, span: Span) {
        let tokens = tokenize(self.dialect, &self.text[..span.end], span.start);
        let mut cursor = Cursor { dialect: self.dialect, text: self.text, tokens: &tokens };
        if !cursor.eat_any("CREATE ALTER") || cursor.until("TABLE VIEW").tokens.len() > 3 {
            return;
        }
        cursor.take(1);
        while cursor.eat_any("IF NOT EXISTS ONLY") {}
        let Some(name) = templated_name(cursor).or_else(|| Some(self.table_name(&cursor.name()?)))
        else {
            return;
        };
        let tables = self.tables_like(&name);
        for table in &tables {
            self.doubt_columns(table, "*", NOT_UNDERSTOOD, span.start);
        }
        if tables.is_empty() {
            self.doubt_tables(&name, NOT_UNDERSTOOD, span.start);
        }
    }
}

/// A name with a migration tool's placeholder in it, such as `${schema}.users` or `:prefix_users`,
/// with a hole for all but its plain end or start.
fn templated_name(mut cursor: Cursor) -> Option<String> {
    let head = cursor.until("AS ADD DROP RENAME ALTER CHANGE MODIFY").tokens;
    let head = head.split(|token| token.token == Token::LParen).next()?;
    head.iter()
        .any(|token| matches!(token.token, Token::Char('{') | Token::Placeholder(_) | Token::Colon))
        .then_some(())?;
    Some(match (head.token(0), head.token(head.len() - 1)) {
        (_, Token::Word(end)) => format!("{HOLE}{}", end.value),
        (Token::Word(start), _) => format!("{}{HOLE}", start.value.trim_end_matches('$')),
        _ => HOLE.to_string(),
    })
}
