//! A column's definition, and `ALTER COLUMN`.

use sqlparser::tokenizer::Token;

use super::{
    Change, Clause, ColumnChange, Cursor, NewConstraint, NewConstraintKind, Position, constraint,
};
use crate::model::{Column, ConstraintKind, Dialect, Generated};
use crate::sql::tokens::Tokens;
use crate::sql::words::is_among;

/// The words that end a type or a default, because an option starts with them.
const OPTIONS: &str = "CONSTRAINT NOT NULL PRIMARY UNIQUE CHECK DEFAULT REFERENCES COLLATE \
    GENERATED AS ON AUTOINCREMENT AUTO_INCREMENT DEFERRABLE";
const POSTGRES_OPTIONS: &str = "STORAGE COMPRESSION OPTIONS USING";
const MYSQL_OPTIONS: &str =
    "COMMENT AFTER FIRST CHARSET KEY INVISIBLE VISIBLE SRID COLUMN_FORMAT STORAGE";

const SERIALS: &str = "SERIAL BIGSERIAL SMALLSERIAL SERIAL2 SERIAL4 SERIAL8";

/// Takes at least `least` tokens, and then all up to the next option.
fn until_option<'a>(cursor: &mut Cursor<'a>, least: usize) -> Cursor<'a> {
    let (tokens, dialect) = (cursor.tokens, cursor.dialect);
    let cases = std::cell::Cell::new(0);
    let end = tokens.seek(0, |index| {
        let word = tokens.word(index);
        if word.eq_ignore_ascii_case("CASE") || word.eq_ignore_ascii_case("END") {
            cases.set(cases.get() + if word.len() == "CASE".len() { 1 } else { -1 });
        }
        let own = match dialect {
            Dialect::Postgres => index > 0 && is_among(word, POSTGRES_OPTIONS),
            Dialect::Mysql => is_among(word, MYSQL_OPTIONS) || tokens.says(index, "CHARACTER SET"),
            Dialect::Sqlite | Dialect::Lance => false,
        };
        index >= least && cases.get() <= 0 && (own || is_among(word, OPTIONS))
    });
    cursor.take(end)
}

pub(super) fn type_tokens<'a>(cursor: &mut Cursor<'a>) -> Cursor<'a> {
    until_option(cursor, 0)
}

fn default(cursor: &mut Cursor) -> Option<String> {
    let value = until_option(cursor, 1);
    (!value.at("NULL") && !value.is_done()).then(|| value.source().to_owned())
}

/// Reads a definition into the clause that `wrap` makes, followed by the column's constraints.
pub(super) fn define(
    mut cursor: Cursor,
    clauses: &mut Vec<Clause>,
    wrap: impl FnOnce(Column, Option<Position>) -> Change,
) -> Option<()> {
    let offset = cursor.offset();
    let mut column = Column { name: cursor.identifier()?, nullable: true, ..Column::default() };
    cursor.eat("WITH OPTIONS");
    let ty = type_tokens(&mut cursor);
    column.ty = ty.ty();
    let mut constraints = Vec::new();
    if ty.at(SERIALS) && cursor.dialect != Dialect::Sqlite {
        (column.generated, column.nullable) = (Some(Generated::Counter), false);
        if cursor.dialect == Dialect::Mysql {
            constraints.push((None, NewConstraintKind::Other(ConstraintKind::Unique)));
        }
    }
    let (mut position, mut name) = (None, None);
    while !cursor.is_done() {
        if cursor.eat("CONSTRAINT") {
            name = cursor.identifier();
        } else if let Some(kind) = constraint::of_column(&mut cursor) {
            constraints.push((name.take(), kind));
        } else if cursor.dialect == Dialect::Mysql && cursor.eat("FIRST") {
            position = Some(Position::First);
        } else if cursor.eat("AFTER") {
            position = cursor.identifier().map(Position::After);
        } else {
            option(&mut cursor, &mut column);
            name = None;
        }
    }
    let columns = vec![column.name.clone()];
    clauses.push(Clause { offset, change: wrap(column, position) });
    clauses.extend(constraints.into_iter().map(|(name, kind)| {
        let constraint = NewConstraint { name, columns: columns.clone(), kind };
        Clause { offset, change: Change::AddConstraint(constraint) }
    }));
    Some(())
}

fn option(cursor: &mut Cursor, column: &mut Column) {
    if cursor.eat("NOT NULL") {
        column.nullable = false;
    } else if cursor.eat("DEFAULT") {
        column.default = default(cursor);
    } else if cursor.eat("AUTO_INCREMENT") && cursor.dialect == Dialect::Mysql {
        (column.generated, column.nullable) = (Some(Generated::Counter), false);
    } else if cursor.at("GENERATED AS") {
        column.generated = generated(cursor);
        column.nullable &= matches!(column.generated, None | Some(Generated::Expression(_)));
    } else if cursor.eat("COMMENT") {
        column.description = cursor.string();
    } else if cursor.eat("INVISIBLE") {
        column.hidden = true;
    } else {
        cursor.skip();
    }
}

fn generated(cursor: &mut Cursor) -> Option<Generated> {
    cursor.eat("GENERATED");
    let by_default = cursor.eat("BY DEFAULT");
    cursor.eat("ALWAYS");
    cursor.eat("AS");
    Some(match cursor.group() {
        Some(expression) => Generated::Expression(expression.source().to_owned()),
        None if by_default => Generated::Counter,
        None => Generated::Identity,
    })
}

/// What follows the column's name in `ALTER COLUMN`; `None` where it is no concern of ours.
pub(super) fn change(mut cursor: Cursor) -> Option<ColumnChange> {
    Some(if cursor.eat("TYPE") || cursor.eat("SET DATA TYPE") {
        ColumnChange::Type(type_tokens(&mut cursor).ty())
    } else if cursor.eat("SET NOT NULL") {
        ColumnChange::Nullable(false)
    } else if cursor.eat("DROP NOT NULL") {
        ColumnChange::Nullable(true)
    } else if cursor.eat("SET DEFAULT") {
        ColumnChange::Default((!cursor.at("NULL")).then(|| cursor.source().to_owned()))
    } else if cursor.eat("DROP DEFAULT") {
        ColumnChange::Default(None)
    } else if cursor.eat("DROP IDENTITY") || cursor.eat("DROP EXPRESSION") {
        ColumnChange::Generated(None)
    } else if cursor.eat("SET INVISIBLE") {
        ColumnChange::Hidden(true)
    } else if cursor.eat("SET VISIBLE") {
        ColumnChange::Hidden(false)
    } else if cursor.eat("SET EXPRESSION") || cursor.eat_any("ADD SET") && cursor.at("GENERATED") {
        ColumnChange::Generated(generated(&mut cursor))
    } else {
        return None;
    })
}

/// `name type`, as a parameter or an attribute has it. A parameter may go without a name.
pub(super) fn typed_name(mut cursor: Cursor) -> Column {
    let tokens = cursor.tokens;
    let end =
        tokens.seek(0, |index| tokens.says(index, "DEFAULT") || tokens[index].token == Token::Eq);
    let mut head = cursor.take(end);
    let two_word_types = ["DOUBLE PRECISION", "CHARACTER VARYING", "BIT VARYING"];
    let is_named = matches!(head.tokens.token(1), Token::Word(_))
        && !is_among(head.tokens.word(1), "WITH WITHOUT ARRAY")
        && !two_word_types.iter().any(|words| head.tokens.says(0, words));
    let name = if is_named { head.identifier().unwrap_or_default() } else { String::new() };
    let is_copied = head.tokens.iter().any(|token| token.token == Token::Mod);
    cursor.take(1);
    Column {
        name,
        ty: if is_copied { crate::model::Type::Unknown } else { type_tokens(&mut head).ty() },
        nullable: true,
        default: (!cursor.is_done()).then(|| cursor.source().to_owned()),
        ..Column::default()
    }
}
