//! `history`, `snapshot` and `branch`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use schemalint_core::render::phrase;
use schemalint_runtime::{Store, Version};
use serde_json::json;

use super::block_on;
use super::place::Place;
use super::print::text;
use crate::Outcome;
use crate::cli::{Format, Options};
use crate::output::{self, count};

pub fn history(options: &Options, table: Option<String>) -> Result<Outcome> {
    let place = Place::find(options)?;
    let histories = block_on(async {
        let store = place.open().await?;
        let mut histories = BTreeMap::new();
        for table in tables(&store, table).await? {
            let history = store.history(&table).await?;
            histories.insert(table, history);
        }
        Ok(histories)
    })?;
    let lines = histories
        .iter()
        .flat_map(|(table, history)| [table.clone()].into_iter().chain(history.iter().map(line)));
    show(options, json!({ "tables": histories }), lines)
}

fn line(version: &Version) -> String {
    let marked = |mark: &str, names: &[String]| {
        Vec::from_iter(names.iter().map(|name| format!(" {mark}{}", phrase::name(name))))
    };
    let marks = [
        marked("+", &version.added),
        marked("-", &version.removed),
        marked("tag:", &version.tags),
        marked("branch:", &version.branches),
    ];
    let rows = count(version.rows as usize, "row");
    format!("{:>6}  {:.0}  {rows}{}", version.version, version.committed, marks.concat().concat())
}

pub fn snapshot(options: &Options, table: Option<String>, at: &str, rows: u32) -> Result<Outcome> {
    let place = Place::find(options)?;
    let (name, preview) = block_on(async {
        let store = place.open().await?;
        let name = one_table(&store, table).await?;
        let preview = store.preview(&name, at, rows).await?;
        Ok((name, preview))
    })?;
    let mut lines = vec![format!(
        "{name} at version {}: {}",
        preview.version,
        count(preview.rows as usize, "row")
    )];
    let columns = &preview.columns;
    lines.extend(
        columns
            .iter()
            .map(|column| format!("  {}: {}", phrase::name(&column.name), phrase::column(column))),
    );
    for row in &preview.first {
        let cells = columns.iter().zip(row).map(|(column, cell)| {
            format!("{}={}", phrase::name(&column.name), cell.as_deref().unwrap_or("null"))
        });
        lines.push(cells.collect::<Vec<_>>().join("  "));
    }
    show(options, json!({ "table": name, "snapshot": preview }), lines)
}

pub fn branch(
    options: &Options,
    table: Option<String>,
    from: &str,
    name: Option<String>,
) -> Result<Outcome> {
    let place = Place::find(options)?;
    let name = name.unwrap_or_else(|| format!("from-{from}"));
    let (table, version) = block_on(async {
        let store = place.open().await?;
        let table = one_table(&store, table).await?;
        let version = store.branch(&table, &name, from).await?.version_id();
        Ok((table, version))
    })?;
    let line = format!(
        "started branch `{name}` of `{table}` at version {version}; nothing it holds can be erased until it is deleted"
    );
    show(options, json!({ "table": table, "branch": name, "version": version }), [line])
}

async fn tables(store: &Store, named: Option<String>) -> Result<Vec<String>> {
    let Some(table) = named else {
        let tables = store.table_names().await?;
        if tables.is_empty() {
            bail!("there is no table at this location");
        }
        return Ok(tables);
    };
    Ok(vec![table])
}

async fn one_table(store: &Store, named: Option<String>) -> Result<String> {
    match &tables(store, named).await?[..] {
        [table] => Ok(table.clone()),
        several => bail!("name one of the store's tables: {}", several.join(", ")),
    }
}

fn show(
    options: &Options,
    document: serde_json::Value,
    lines: impl IntoIterator<Item = String>,
) -> Result<Outcome> {
    match options.format {
        Format::Json => output::print_json(&document)?,
        _ => output::print(&text(lines))?,
    }
    Ok(Outcome::Green)
}
