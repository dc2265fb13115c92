//! DDL that a script takes back with ROLLBACK.

use crate::model::{Dialect, Schema};
use crate::sql::{Statement, Syntax};

/// The schema as it was when the open transaction, and each savepoint in it, began.
pub(super) struct Transactions {
    /// A transaction has no name.
    open: Vec<(Option<String>, Schema)>,
}

impl Transactions {
    /// `None` for a script that never rolls back, which then pays for no copy. MySQL commits at each
    /// DDL statement.
    pub fn of(dialect: Dialect, script: &str) -> Option<Self> {
        let is_word = |at: usize| {
            script.as_bytes()[..=at]
                .rchunks(8)
                .next()
                .is_some_and(|word| word.eq_ignore_ascii_case(b"rollback"))
        };
        let rolls_back = memchr::memchr2_iter(b'k', b'K', script.as_bytes()).any(is_word);
        (rolls_back && dialect != Dialect::Mysql).then(|| Self { open: Vec::new() })
    }

    pub fn follow(&mut self, schema: &mut Schema, statement: &Statement<'_>) {
        if !matches!(statement.syntax, Syntax::Inert) {
            return;
        }
        let text = statement.text[statement.span.clone()].to_ascii_lowercase();
        let words: Vec<&str> = text.split_whitespace().collect();
        let name =
            words.last().filter(|_| words.contains(&"to") || words.first() == Some(&"savepoint"));
        let name = name.map(|name| (*name).to_owned());
        match words.first().copied() {
            Some("begin" | "start" | "savepoint") => self.open.push((name, schema.clone())),
            Some("commit" | "end") => self.open.clear(),
            Some("rollback") => {
                let Some(index) = self.open.iter().rposition(|(other, _)| *other == name) else {
                    return;
                };
                *schema = self.open[index].1.clone();
                // A savepoint outlives a rollback to it.
                self.open.truncate(index + usize::from(name.is_some()));
            }
            _ => {}
        }
    }
}
