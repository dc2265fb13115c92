//! Enums, composite types and domains.

use super::{Command, Cursor, TypeChange, TypeDefinition, alter, column};
use crate::sql::tokens::Tokens;
use crate::sql::{HOLE, Syntax};

fn label(cursor: &mut Cursor) -> String {
    cursor.string().unwrap_or_else(|| HOLE.to_string())
}

pub(super) fn create(mut cursor: Cursor) -> Option<Syntax> {
    let name = cursor.name()?;
    let definition = if cursor.eat("AS ENUM") {
        TypeDefinition::Enum(cursor.group()?.items().map(|mut item| label(&mut item)).collect())
    } else if cursor.eat("AS") && !cursor.at("RANGE") {
        TypeDefinition::Composite(cursor.group()?.items().map(column::typed_name).collect())
    } else {
        return Some(Syntax::Inert);
    };
    Some(Command::CreateType { name, definition }.into())
}

pub(super) fn domain(mut cursor: Cursor) -> Option<Command> {
    let name = cursor.name()?;
    cursor.eat("AS");
    let base = column::type_tokens(&mut cursor).ty();
    let default =
        cursor.find("DEFAULT").then(|| cursor.until("CONSTRAINT NOT CHECK").source().to_owned());
    Some(Command::CreateType { name, definition: TypeDefinition::Domain { base, default } })
}

pub(super) fn changes(mut cursor: Cursor) -> Vec<TypeChange> {
    if cursor.eat("ADD VALUE") {
        cursor.eat("IF NOT EXISTS");
        let label = label(&mut cursor);
        let mut neighbour = |word| if cursor.eat(word) { cursor.string() } else { None };
        vec![TypeChange::AddLabel { label, before: neighbour("BEFORE"), after: neighbour("AFTER") }]
    } else if cursor.eat("RENAME VALUE") {
        let from = label(&mut cursor);
        cursor.eat("TO");
        vec![TypeChange::RenameLabel(from, label(&mut cursor))]
    } else {
        let mut clauses = Vec::new();
        // Without that word, each is an action of ALTER TABLE.
        for item in cursor.items().filter(|item| item.tokens.says(1, "ATTRIBUTE")) {
            let tokens = [&item.tokens[..1], &item.tokens[2..]].concat();
            alter::action(Cursor { tokens: &tokens, ..item }, &mut clauses);
        }
        clauses.into_iter().map(|clause| TypeChange::Attribute(Box::new(clause.change))).collect()
    }
}
