//! A schema for reading, with the layer behind each part.

use super::phrase::{self, list, name, one_line};
use crate::model::{Column, Layer, Meta, Origin, Schema, Table, TableKind, Uncertain};

/// Layers line up in this column, unless a line is longer.
const MARGIN: usize = 60;

/// One line a part. A member shows its layer and file where they are not its owner's.
pub fn text(schema: &Schema) -> String {
    let mut page = Page::default();
    for profile in &schema.profiles {
        let version = profile.version.as_deref().unwrap_or_default();
        page.line(one_line(&format!("profile {} {version}", profile.name)), None);
    }
    for extension in &schema.extensions {
        page.line(format!("extension {}", name(extension)), None);
    }
    page.uncertain("tables", &schema.uncertain);
    for (type_name, named) in &schema.types {
        page.line(
            format!("type {} = {}", name(type_name), phrase::ty(&named.ty)),
            Some(&named.origin),
        );
    }
    for (enum_name, declared) in &schema.enums {
        page.line(
            format!("enum {} {}", name(enum_name), list(&declared.values)),
            Some(&declared.origin),
        );
        page.notes(&declared.description, &declared.meta, |_| None);
    }
    for (interface_name, interface) in &schema.interfaces {
        page.heading(format!("interface {}", name(interface_name)), &interface.origin);
        page.notes(&interface.description, &interface.meta, |_| None);
        page.columns(&interface.columns, &interface.origin);
    }
    schema.tables.values().for_each(|table| page.table(table));
    if !schema.routines.is_empty() || !schema.triggers.is_empty() {
        page.text.push('\n');
    }
    for routine in &schema.routines {
        let (parameters, returns) =
            (phrase::columns(&routine.parameters), phrase::returns(routine));
        page.line(
            format!("function {} {parameters} -> {returns}", name(&routine.name)),
            Some(&routine.origin),
        );
    }
    for trigger in &schema.triggers {
        page.line(
            format!("trigger {} on {}", name(&trigger.name), name(&trigger.table)),
            Some(&trigger.origin),
        );
    }
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
}

impl Page {
    fn table(&mut self, table: &Table) {
        let table_name = name(&table.name);
        let heading = match &table.kind {
            TableKind::Edge(edge) => format!(
                "edge {table_name}: {} -> {}, {}",
                name(&edge.from),
                name(&edge.to),
                edge.cardinality
            ),
            TableKind::Virtual(module) => format!("table {table_name} using {}", name(module)),
            other => format!("{} {table_name}", phrase::kind(other)),
        };
        self.heading(heading, &table.origin);
        self.notes(&table.description, &table.meta, |attribute| table.overrides.get(attribute));
        self.columns(&table.columns, &table.origin);
        for (label, names) in
            [("key", &table.key), ("implements", &table.implements), ("parents", &table.parents)]
        {
            if !names.is_empty() {
                self.line(format!("  {label} {}", list(names)), table.overrides.get(label));
            }
        }
        for constraint in &table.constraints {
            self.member(phrase::constraint(constraint), &constraint.origin, &table.origin);
        }
        for index in &table.indexes {
            self.member(
                format!("index {} {}", name(&index.name), phrase::index(index)),
                &index.origin,
                &table.origin,
            );
        }
        self.uncertain("  columns", &table.uncertain);
    }

    fn columns(&mut self, columns: &[Column], owner: &Origin) {
        let width = columns.iter().map(|column| name(&column.name).chars().count()).max();
        let width = width.unwrap_or(0).min(MARGIN);
        for column in columns {
            self.member(
                format!("{:width$}  {}", name(&column.name), phrase::column(column)),
                &column.origin,
                owner,
            );
        }
    }

    fn notes<'a>(
        &mut self,
        description: &Option<String>,
        meta: &Meta,
        origin: impl Fn(&str) -> Option<&'a Origin>,
    ) {
        if let Some(description) = description {
            self.line(format!("  # {}", one_line(description)), origin("description"));
        }
        for (key, value) in meta {
            let attribute = format!("meta.{key}");
            self.line(
                format!("  {}", one_line(&format!("{attribute} = {value}"))),
                origin(&attribute),
            );
        }
    }

    fn uncertain(&mut self, what: &str, uncertain: &[Uncertain]) {
        for Uncertain { pattern, reason, .. } in uncertain {
            self.line(
                format!("{what} {} are unknown: {}", one_line(pattern), one_line(reason)),
                None,
            );
        }
    }

    fn heading(&mut self, text: String, origin: &Origin) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.line(text, Some(origin));
    }

    fn member(&mut self, text: String, origin: &Origin, owner: &Origin) {
        self.line(format!("  {text}"), Some(origin).filter(|origin| label(origin) != label(owner)));
    }

    fn line(&mut self, text: String, origin: Option<&Origin>) {
        self.text += &match origin {
            Some(origin) => format!("{text:MARGIN$}  {}\n", one_line(&label(origin))),
            None => text + "\n",
        };
    }
}

fn label(origin: &Origin) -> String {
    match (&origin.layer, &origin.location) {
        (Layer::Core, _) => "core".into(),
        (Layer::Profile { name, version: Some(version) }, _) => format!("profile {name} {version}"),
        (Layer::Profile { name, version: None }, _) => format!("profile {name}"),
        (Layer::Project, Some(at)) => format!("project, {}", at.file),
        (Layer::Project, None) => "project".into(),
    }
}
