//! A schema as a Mermaid entity-relationship diagram.

use super::phrase;
use crate::model::{Cardinality, Column, ConstraintKind, Schema, Table, TableKind};

/// Tables and views are entities; edges and foreign keys are the lines between them.
pub fn mermaid(schema: &Schema) -> String {
    let mut lines = vec!["erDiagram".to_owned()];
    for table in schema.tables.values().filter(|table| !matches!(table.kind, TableKind::Edge(_))) {
        lines.push(format!("    {} {{", quoted(&table.name)));
        lines.extend(table.columns.iter().map(|column| attribute(table, column)));
        lines.push("    }".into());
    }
    let entity = |name: &str| quoted(schema.table(name).map_or(name, |table| &table.name));
    for table in schema.tables.values() {
        if let TableKind::Edge(edge) = &table.kind {
            let reach = match edge.cardinality {
                Cardinality { min: 0, max: Some(0 | 1) } => "o|",
                Cardinality { max: Some(1), .. } => "||",
                Cardinality { min: 0, .. } => "o{",
                _ => "|{",
            };
            lines.push(format!(
                "    {} }}o--{reach} {} : {}",
                entity(&edge.from),
                entity(&edge.to),
                quoted(&table.name)
            ));
        }
        for constraint in &table.constraints {
            let ConstraintKind::ForeignKey { table: other, .. } = &constraint.kind else {
                continue;
            };
            let is_nullable = |name: &String| {
                table.column(schema.dialect, name).is_some_and(|column| column.nullable)
            };
            let reach = if constraint.columns.iter().any(is_nullable) { "o|" } else { "||" };
            let label = quoted(&constraint.columns.join(", "));
            lines.push(format!(
                "    {} }}o--{reach} {} : {label}",
                quoted(&table.name),
                entity(other)
            ));
        }
    }
    lines.join("\n") + "\n"
}

/// Mermaid cannot quote a column's name or type, so what had to change follows as a comment.
fn attribute(table: &Table, column: &Column) -> String {
    let ty = phrase::ty(&column.ty);
    let (plain_ty, plain_name) =
        (word(ty.split(['(', '<', '[']).next().unwrap_or_default()), word(&column.name));
    let mut notes = Vec::new();
    notes.extend((plain_name != column.name).then_some(column.name.as_str()));
    notes.extend((plain_ty != ty).then_some(ty.as_str()));
    notes.extend(column.nullable.then_some("nullable"));
    let key = if table.key.contains(&column.name) { " PK" } else { "" };
    let comment =
        if notes.is_empty() { String::new() } else { format!(" {}", quoted(&notes.join(", "))) };
    format!("        {plain_ty} {plain_name}{key}{comment}")
}

fn word(text: &str) -> String {
    let word = text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_key_mark = ["pk", "fk", "uk"].iter().any(|mark| word.eq_ignore_ascii_case(mark));
    if word.starts_with(|c: char| !c.is_ascii_digit()) && !is_key_mark {
        word
    } else {
        format!("_{word}")
    }
}

/// Anything that Mermaid, Markdown or HTML could act on becomes an entity code.
fn quoted(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " _-.,()".contains(c);
    let escape = |c: char| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
