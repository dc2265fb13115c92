//! SQLite's virtual tables: the columns that each well-known module makes of its arguments.

use sqlparser::tokenizer::Token;

use super::Replay;
use super::doubt::BUILT_AT_RUN_TIME;
use crate::model::{Column, SqlType, Table, TableKind, Type};
use crate::source::Span;
use crate::sql::HOLE;
use crate::sql::ddl::Cursor;
use crate::sql::tokens::tokenize;

/// The endings of the ordinary tables that a module keeps its data in.
fn shadow_endings(module: &str) -> &'static str {
    match module {
        "fts3" | "fts4" => "content segments segdir docsize stat",
        "fts5" => "content data idx docsize config",
        "rtree" | "rtree_i32" | "geopoly" => "node parent rowid",
        "vec0" => "chunks rowids info auxiliary vector_chunks* metadata*",
        _ => "",
    }
}

fn shadow_reason(table: &Table) -> String {
    format!("it holds the data of the virtual table {}", table.name)
}

fn typed(name: &'static str) -> Type {
    Type::Sql(SqlType::named(name))
}

/// What a module's arguments declare: columns with the rest of their words, and `option = value`.
#[derive(Default)]
struct Arguments {
    columns: Vec<(String, String)>,
    options: Vec<(String, String)>,
}

/// A column's name and type.
type Visible = (String, Type);

/// The visible and the hidden columns of a module that we know.
fn layout(table: &str, module: &str, arguments: &Arguments) -> Option<(Vec<Visible>, Vec<String>)> {
    let declared = |ty: &dyn Fn(usize, &str) -> Type| {
        let columns = arguments.columns.iter().enumerate();
        columns.map(|(index, (name, rest))| (name.clone(), ty(index, rest))).collect::<Vec<_>>()
    };
    let fixed =
        |names: &str| names.split(' ').map(|name| (name.to_owned(), Type::Unknown)).collect();
    let hidden = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    Some(match module {
        "fts5" => (declared(&|_, _| Type::Unknown), hidden(&[table, "rank"])),
        "fts3" | "fts4" => {
            let option = |wanted: &str| arguments.options.iter().find(|(name, _)| name == wanted);
            let language = option("languageid").map_or("__langid", |(_, name)| name);
            let mut columns = declared(&|_, _| Type::Unknown);
            columns.retain(|(name, _)| !name.eq_ignore_ascii_case("tokenize"));
            if columns.is_empty() {
                // They are those of the content table, if there is one.
                option("content").is_none().then_some(())?;
                columns = fixed("content");
            }
            (columns, hidden(&[table, "docid", language]))
        }
        "rtree" | "rtree_i32" => {
            let is_integer = |index| index == 0 || module == "rtree_i32";
            (
                declared(&|index, _| typed(if is_integer(index) { "int" } else { "real" })),
                Vec::new(),
            )
        }
        "geopoly" => ([fixed("_shape"), declared(&|_, _| Type::Unknown)].concat(), Vec::new()),
        "vec0" => {
            let ty = |_, rest: &str| match rest {
                "integer" => typed("integer"),
                "text" => typed("text"),
                _ => Type::Unknown,
            };
            (declared(&ty), hidden(&["distance", "k", table]))
        }
        "vss0" => (declared(&|_, _| Type::Unknown), hidden(&["distance", "operation"])),
        "fts5vocab" => match arguments.columns.last()?.0.to_ascii_lowercase().as_str() {
            "row" => (fixed("term doc cnt"), Vec::new()),
            "col" => (fixed("term col doc cnt"), Vec::new()),
            _ => (fixed("term doc col offset"), Vec::new()),
        },
        "fts4aux" => (fixed("term col documents occurrences"), hidden(&["languageid"])),
        _ => return None,
    })
}

impl Replay<'_> {
    fn arguments(&self, spans: &[Span]) -> Arguments {
        let mut arguments = Arguments::default();
        for span in spans {
            let tokens = tokenize(self.dialect, &self.text[..span.end], span.start);
            let mut cursor = Cursor { dialect: self.dialect, text: self.text, tokens: &tokens };
            cursor.eat_token(&Token::Plus);
            let Some(name) = cursor.identifier() else { continue };
            if cursor.eat_token(&Token::Eq) {
                arguments
                    .options
                    .push((name.to_ascii_lowercase(), cursor.identifier().unwrap_or_default()));
            } else {
                arguments
                    .columns
                    .push((name, cursor.identifier().unwrap_or_default().to_ascii_lowercase()));
            }
        }
        arguments
    }

    pub(super) fn fill_virtual(
        &self,
        table: &mut Table,
        module: &str,
        arguments: &[Span],
        at: usize,
    ) {
        table.kind = TableKind::Virtual(module.to_owned());
        let Some((visible, hidden)) = layout(&table.name, module, &self.arguments(arguments))
        else {
            return table.uncertain.push(self.doubt(
                "*",
                &format!("the module {module} decides its columns"),
                at,
            ));
        };
        let column = |name, ty| Column {
            name,
            ty,
            nullable: true,
            origin: (self.origin)(at),
            ..Column::default()
        };
        let hidden =
            hidden.into_iter().map(|name| Column { hidden: true, ..column(name, Type::Unknown) });
        for column in visible.into_iter().map(|(name, ty)| column(name, ty)).chain(hidden) {
            if column.name.contains(HOLE) {
                table.uncertain.push(self.doubt(&column.name, BUILT_AT_RUN_TIME, at));
            } else if table.column(self.dialect, &column.name).is_none() {
                table.columns.push(column);
            }
        }
    }

    pub(super) fn add_shadow_tables(&mut self, table: &Table, at: usize) {
        let TableKind::Virtual(module) = &table.kind else { return };
        for ending in shadow_endings(module).split_whitespace() {
            self.doubt_tables(&format!("{}_{ending}", table.name), &shadow_reason(table), at);
        }
    }

    pub(super) fn drop_shadow_tables(&mut self, table: &Table) {
        if matches!(table.kind, TableKind::Virtual(_)) {
            let reason = shadow_reason(table);
            self.schema.uncertain.retain(|doubt| doubt.reason != reason);
        }
    }
}
