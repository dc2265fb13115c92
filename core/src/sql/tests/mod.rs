//! Tests of splitting and parsing. In their SQL, `§` is a hole and `¤` the name that wraps.

mod gaps;
mod holes;
mod limits;
mod split;

use super::{HOLE, Syntax, WRAPPED, parse};
use crate::model::Dialect;

/// The one statement of `sql`, printed back from its tree.
fn printed(dialect: Dialect, sql: &str) -> String {
    let text = sql.replace('§', &HOLE.to_string());
    let statements = parse(dialect, &text);
    assert_eq!(statements.len(), 1, "{sql}");
    match &statements[0].syntax {
        Syntax::Tree(tree) => tree.to_string().replace(HOLE, "§").replace(WRAPPED, "¤"),
        Syntax::Unreadable(reason) => format!("unreadable: {reason}"),
        Syntax::Ddl(_) => "ddl".to_owned(),
        Syntax::Inert => "inert".to_owned(),
    }
}

/// Each line is SQL and, after ` ==> `, how it is printed back if that differs.
fn assert_reads(dialect: Dialect, cases: &str) {
    for case in cases.lines().map(str::trim).filter(|case| !case.is_empty()) {
        let (sql, expected) = case.split_once(" ==> ").unwrap_or((case, case));
        assert_eq!(printed(dialect, sql), expected, "{sql}");
    }
}
