//! Lance's fields by path: `address.zip` is a member of a struct, or of the structs in a list.

use std::collections::BTreeMap;

use lance::Dataset;
use lance::datatypes::{Field, Schema};
use lance_file::version::ConcreteFileVersion;
use lance_table::format::DataFile;

/// Every field with its path, parents first. A list's item has the list's own path.
pub(crate) fn walk(schema: &Schema) -> Vec<(String, &Field)> {
    fn visit<'a>(field: &'a Field, path: String, all: &mut Vec<(String, &'a Field)>) {
        all.push((path.clone(), field));
        for child in &field.children {
            let is_member = field.logical_type.is_struct() && !field.is_blob();
            let path = if is_member { format!("{path}.{}", child.name) } else { path.clone() };
            visit(child, path, all);
        }
    }
    let mut all = Vec::new();
    schema.fields.iter().for_each(|field| visit(field, field.name.clone(), &mut all));
    all
}

pub(crate) fn paths(schema: &Schema) -> BTreeMap<i32, String> {
    walk(schema).into_iter().map(|(path, field)| (field.id, path)).collect()
}

pub(crate) fn find<'a>(schema: &'a Schema, path: &str) -> Option<&'a Field> {
    ancestry(schema, path)?.pop()
}

/// The fields from a column down to the one at `path`.
pub(crate) fn ancestry<'a>(schema: &'a Schema, path: &str) -> Option<Vec<&'a Field>> {
    if let Some(column) = schema.fields.iter().find(|field| field.name == path) {
        return Some(vec![column]);
    }
    let (_, field) = walk(schema).into_iter().find(|(found, _)| found == path)?;
    schema.field_ancestry_by_id(field.id)
}

/// Whether `path` is `ancestor` or lies within it.
pub(crate) fn within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `path`, once the column `from` is named `to`.
pub(crate) fn renamed(path: &str, from: &str, to: &str) -> String {
    if within(path, from) { format!("{to}{}", &path[from.len()..]) } else { path.to_owned() }
}

pub(crate) fn any(field: &Field, test: &impl Fn(&Field) -> bool) -> bool {
    test(field) || field.children.iter().any(|child| any(child, test))
}

/// A schema of these columns alone.
pub(crate) fn schema_of(columns: impl IntoIterator<Item = Field>) -> Schema {
    Schema { fields: columns.into_iter().collect(), metadata: Default::default() }
}

/// The size of these files, as far as the manifest knows it.
pub(crate) fn bytes<'a>(files: impl Iterator<Item = &'a DataFile>) -> u64 {
    files.filter_map(|file| file.file_size_bytes.get()).map(u64::from).sum()
}

/// Whether the table's files are in format 1, where a column cannot be given a file of its own.
pub(crate) fn is_legacy(dataset: &Dataset) -> bool {
    dataset.manifest().data_storage_format.lance_file_format() == ConcreteFileVersion::V1
}
