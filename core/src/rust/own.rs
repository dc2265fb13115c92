//! The SQL in this project's own macros, read as they read it.

use std::sync::Arc;

use super::eval::Evaluator;
use super::lex::Kind;
use super::syntax::{Syntax, Tokens};
use crate::found::InMacro;
use crate::text::Text;
use crate::{build, files};

/// One `sql!` or `schema!`.
pub(super) struct Call {
    pub tokens: Tokens,
    /// The whole call, where it is an expression whose value is the SQL.
    pub value: Option<Tokens>,
    pub in_macro: InMacro,
    /// The literals of each piece of SQL, with any commas between them.
    pub statements: Vec<Tokens>,
}

impl Evaluator<'_> {
    /// The calls in a file. Other crates have macros of these names, so its package must use ours.
    pub(super) fn own_calls(&self, file: usize) -> Vec<Call> {
        let rust = &self.code.files[file];
        let package = rust.package.map(|package| &self.workspace.packages[package]);
        let names = || {
            ["sql", "schema"]
                .into_iter()
                .filter(|name| rust.source.text.contains(&format!("{name}!")))
        };
        if !package.is_some_and(|package| package.uses_macros()) || names().next().is_none() {
            return Vec::new();
        }
        let syntax = rust.syntax();
        let is_ours = |&name: &usize| {
            let is_bare = syntax.path_start(name) == name;
            let is_shadowed = || {
                let kind = super::ItemKind::Macro;
                self.code.item(kind, syntax.text(name), None, file, name).is_some()
            };
            syntax.is(name + 1, b'!') && !(is_bare && is_shadowed())
        };
        let calls = names().flat_map(|name| syntax.mentions(name, syntax.all())).filter(is_ours);
        calls.map(|name| call(syntax, name)).filter(|call| !call.statements.is_empty()).collect()
    }

    /// The literals joined, or the file that the only one names.
    pub(super) fn own_statement(&self, file: usize, tokens: Tokens) -> Text {
        let (syntax, mut text) = (self.syntax(file), Text::default());
        let literals: Vec<usize> = tokens.filter(|&at| is_literal(syntax, at)).collect();
        literals.iter().for_each(|&at| text.append(syntax.literal(at)));
        if literals.len() > 1 || !build::is_sql_path(text.as_str()) {
            return text;
        }
        let package =
            self.code.files[file].package.map(|package| &self.workspace.packages[package]);
        let path = files::join(package.map_or("", |package| &package.folder), text.as_str());
        let source = self.files.read(&path).map(Arc::new);
        source.map(|source| Text::verbatim(&source, 0..source.text.len())).unwrap_or_default()
    }
}

fn call(syntax: &Syntax, name: usize) -> Call {
    let tokens = syntax.inside(name + 2);
    let literals = |start: usize| {
        let is_part = |&at: &usize| is_literal(syntax, at) || syntax.is(at, b',');
        start..(start..tokens.end).find(|at| !is_part(at)).unwrap_or(tokens.end)
    };
    let level = || syntax.level(tokens.clone()).filter(|&at| is_literal(syntax, at));
    let follows_sign = |&at: &usize| syntax.is(at - 1, b'=');
    let (database, statements) = if syntax.is_word(name, "sql") {
        let database = level().find(|at| follows_sign(at) && syntax.is_word(at - 2, "db"));
        // In a `macro_rules!`, some of the literals may still be to come.
        let whole = level().find(|at| !follows_sign(at)).map(literals);
        (database, Vec::from_iter(whole.filter(|whole| whole.end == tokens.end)))
    } else {
        let database = level().find(|&at| syntax.is_word(at - 1, "for"));
        (database, level().filter(follows_sign).map(literals).collect())
    };
    let database = database.map(|at| syntax.literal(at).as_str().into());
    let value = syntax.is_word(name, "sql").then(|| syntax.path_start(name)..syntax.next(name + 2));
    Call { tokens, value, in_macro: InMacro { database }, statements }
}

fn is_literal(syntax: &Syntax, at: usize) -> bool {
    syntax.kind(at) == Some(Kind::Str)
}
