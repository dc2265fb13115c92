//! The rules. A new one is a line in `registry.rs` and a manual in `manuals/`.

mod registry;

pub use registry::Rule;

use crate::finding::Severity;

struct Entry {
    code: &'static str,
    name: &'static str,
    severity: Severity,
    manual: &'static str,
}

impl Rule {
    /// Such as `SL-QL-102`.
    pub fn code(self) -> &'static str {
        self.entry().code
    }

    /// Such as `unknown-column`.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// The two letters in the middle of the code.
    pub fn family(self) -> &'static str {
        &self.code()[3..5]
    }

    /// The severity where the config sets none.
    pub fn severity(self) -> Severity {
        self.entry().severity
    }

    /// Markdown, whose first line is a summary.
    pub fn manual(self) -> &'static str {
        self.entry().manual
    }

    /// The rule with this code or name, in any letter case.
    pub fn find(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| {
            rule.code().eq_ignore_ascii_case(text) || rule.name().eq_ignore_ascii_case(text)
        })
    }

    /// The message for a code or name that no rule has.
    pub fn unknown(text: &str) -> String {
        let known = Self::ALL.iter().flat_map(|rule| [rule.code(), rule.name()]);
        match crate::suggest::closest(text, known) {
            Some(near) => format!("there is no rule `{text}`; did you mean `{near}`?"),
            None => format!("there is no rule `{text}`"),
        }
    }
}
