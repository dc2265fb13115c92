//! Functions, procedures, triggers and rules.

use sqlparser::tokenizer::Token;

use super::{Code, CreateRoutine, CreateTrigger, Cursor, column};
use crate::model::{Column, Dialect, Type};
use crate::sql::tokens::{Tokens, string_of};

/// The words that may follow a function's result type, before its body.
const TRAITS: &str = "LANGUAGE AS IMMUTABLE STABLE VOLATILE STRICT CALLED RETURNS SECURITY EXTERNAL \
    PARALLEL COST ROWS SUPPORT SET WINDOW LEAKPROOF NOT TRANSFORM BEGIN RETURN DETERMINISTIC \
    CONTAINS NO READS MODIFIES SQL COMMENT CHARSET COLLATE";

/// What MySQL's traits consist of.
const MYSQL_TRAITS: &str = "LANGUAGE SQL NOT DETERMINISTIC CONTAINS NO READS MODIFIES DATA SECURITY \
    DEFINER INVOKER COMMENT";

/// The parameters that take a value, and those that give one.
pub(super) fn parameters(list: Cursor) -> (Vec<Column>, Vec<Column>) {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for mut item in list.items() {
        let (is_input, is_output) = (!item.at("OUT"), item.at("OUT INOUT"));
        item.eat_any("IN OUT INOUT VARIADIC");
        let parameter = column::typed_name(item);
        if is_output {
            outputs.push(parameter.clone());
        }
        if is_input {
            inputs.push(parameter);
        }
    }
    (inputs, outputs)
}

pub(super) fn routine(mut cursor: Cursor) -> Option<CreateRoutine> {
    cursor.eat("IF NOT EXISTS");
    let name = cursor.name()?;
    let (parameters, columns) = parameters(cursor.group()?);
    let (returns, language, body) = (Type::Unknown, "sql".to_owned(), Code::default());
    let mut routine = CreateRoutine { name, parameters, returns, columns, language, body };
    if cursor.eat("RETURNS TABLE") {
        routine.columns = cursor.group()?.items().map(column::typed_name).collect();
    } else if !cursor.tokens.says(0, "RETURNS NULL") && cursor.eat("RETURNS") {
        cursor.eat("SETOF");
        let ty = cursor.until(TRAITS);
        if routine.columns.len() < 2 && !ty.tokens.iter().any(|token| token.token == Token::Mod) {
            routine.returns = ty.ty();
        }
    }
    if cursor.dialect == Dialect::Mysql {
        if cursor.eat_any("CHARSET COLLATE") {
            cursor.until("BEGIN RETURN");
        }
        while cursor.eat_any(MYSQL_TRAITS) || cursor.string().is_some() {}
        routine.body = cursor.code();
        return Some(routine);
    }
    while !cursor.is_done() {
        if cursor.eat("LANGUAGE") {
            routine.language =
                cursor.string().or_else(|| cursor.identifier())?.to_ascii_lowercase();
        } else if cursor.eat("AS") {
            routine.body = cursor.quoted_code().unwrap_or_default();
        } else if cursor.at("BEGIN RETURN") {
            routine.body = cursor.code();
            break;
        } else {
            cursor.skip();
        }
    }
    Some(routine)
}

/// A trigger, or a rule: `name AS ON event TO table DO …`.
pub(super) fn trigger(mut cursor: Cursor) -> Option<CreateTrigger> {
    let if_not_exists = cursor.eat("IF NOT EXISTS");
    let name = cursor.name()?.name;
    let is_rule = cursor.eat("AS ON");
    let mut events = cursor.until(if is_rule { "TO" } else { "ON" });
    events.at("BEFORE AFTER INSTEAD INSERT UPDATE DELETE SELECT").then_some(())?;
    let before_write = !events.at("AFTER")
        && !{
            events.until("INSERT UPDATE");
            events
        }
        .is_done();
    cursor.take(1);
    let table = cursor.name()?;
    let mut trigger = CreateTrigger {
        name,
        table,
        if_not_exists,
        before_write,
        routine: None,
        body: Code::default(),
    };
    if cursor.dialect != Dialect::Postgres {
        cursor.eat("FOR EACH ROW");
        if cursor.eat_any("FOLLOWS PRECEDES") {
            cursor.take(1);
        }
        trigger.body = cursor.code();
    } else if !is_rule {
        cursor.until("WHEN EXECUTE");
        trigger.body = cursor.until("EXECUTE").code();
        cursor.expect("EXECUTE")?;
        cursor.take(1);
        trigger.routine = cursor.name();
    }
    Some(trigger)
}

/// Whether one of MySQL's `SET @v = …` and `PREPARE … FROM …` has DDL in a string. Migrations do
/// that to make up for the lack of IF NOT EXISTS.
pub(super) fn may_prepare_ddl(cursor: Cursor) -> bool {
    let mut strings = cursor.tokens.iter().filter_map(|token| string_of(&token.token));
    strings.any(super::starts_ddl)
}
