//! Reads the Markdown cases in `cases/sql/`, which both the analysis and the engines must satisfy.
//!
//! A block `sql schema DIALECT…` gives the schema of those dialects for the rest of the file, and a
//! block `sql DIALECT…` holds one statement a line. Comments after a statement, or on the lines
//! below it, say what is expected:
//! - `error: RULE TEXT` and `warning: RULE TEXT`, where `TEXT` is what the finding underlines. The
//!   engine refuses a statement just if it has an error.
//! - `columns: NAME TYPE, …`, with `!` after a type that is never NULL and `_` for an unknown one.
//! - `parameters: TYPE, …`, and `partial` for a statement with a gap.

use std::path::Path;
use std::rc::Rc;

use schemalint_core::model::Dialect;

/// One statement on one dialect.
#[derive(Debug)]
pub struct SqlCase {
    /// File, line and dialect.
    pub place: String,
    pub dialect: Dialect,
    pub schema: Rc<str>,
    pub sql: String,
    pub expected: Vec<String>,
}

impl SqlCase {
    /// What follows `key:` in the comments.
    pub fn expects(&self, key: &str) -> Option<&str> {
        self.expected.iter().find_map(|line| line.strip_prefix(key)?.strip_prefix(": "))
    }
}

/// Every case, in the order of the files.
pub fn sql_cases() -> Vec<SqlCase> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/sql");
    let entries = std::fs::read_dir(folder).expect("the folder of cases");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a file").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.sort();
    paths.iter().flat_map(|path| read(path)).collect()
}

fn read(path: &Path) -> Vec<SqlCase> {
    let text = std::fs::read_to_string(path).expect("a file of cases");
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let mut schemas: Vec<(Dialect, Rc<str>)> = Vec::new();
    let mut cases: Vec<SqlCase> = Vec::new();
    let mut lines = text.lines().zip(1..);
    while let Some((fence, _)) = lines.find(|(line, _)| line.starts_with("```sql")) {
        let words: Vec<_> = fence.split(' ').collect();
        let dialects = Dialect::SQL.into_iter().filter(|dialect| words.contains(&dialect.name()));
        let block: Vec<_> = lines.by_ref().take_while(|(line, _)| *line != "```").collect();
        for dialect in dialects {
            if words.contains(&"schema") {
                let script: Vec<_> = block.iter().map(|(line, _)| *line).collect();
                schemas.push((dialect, script.join("\n").into()));
                continue;
            }
            let (_, schema) = schemas.iter().rfind(|(own, _)| *own == dialect).expect("a schema");
            for (line, number) in &block {
                let mut parts = line.split("-- ").map(str::trim);
                if let Some(sql) = parts.next().filter(|sql| !sql.is_empty()) {
                    let place = format!("{file}:{number} on {dialect}");
                    let (schema, sql) = (schema.clone(), sql.to_owned());
                    cases.push(SqlCase { place, dialect, schema, sql, expected: Vec::new() });
                }
                cases.last_mut().expect("a statement").expected.extend(parts.map(str::to_owned));
            }
        }
    }
    cases
}
