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

    /// The code or name that `text` is most likely a slip for.
    pub fn closest(text: &str) -> Option<&'static str> {
        crate::suggest::closest(text, Self::ALL.iter().flat_map(|rule| [rule.code(), rule.name()]))
    }
}
