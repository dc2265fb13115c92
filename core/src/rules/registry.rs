//! Every rule, a line each. A code or name never changes once released.

use super::Entry;
use crate::finding::Severity;

macro_rules! rules {
    ($($rule:ident = $code:literal, $name:literal, $severity:ident;)*) => {
        /// A kind of finding.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $(#[doc = concat!("`", $code, "`")] $rule,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            pub(super) fn entry(self) -> &'static Entry {
                match self {
                    $(Self::$rule => &Entry {
                        code: $code,
                        name: $name,
                        severity: Severity::$severity,
                        manual: include_str!(concat!("manuals/", $name, ".md")),
                    },)*
                }
            }
        }
    };
}

rules! {
    // Statements
    UnknownTable = "SL-QL-101", "unknown-table", Error;
    UnknownColumn = "SL-QL-102", "unknown-column", Error;
    AmbiguousColumn = "SL-QL-103", "ambiguous-column", Error;
    ValueCount = "SL-QL-104", "value-count", Error;
    MissingValue = "SL-QL-105", "missing-value", Error;
    NullValue = "SL-QL-106", "null-value", Error;
    GeneratedColumn = "SL-QL-107", "generated-column", Error;
    UnknownLabel = "SL-QL-108", "unknown-label", Error;
    ConflictTarget = "SL-QL-109", "conflict-target", Error;
    UngroupedColumn = "SL-QL-110", "ungrouped-column", Error;
    TypeMismatch = "SL-QL-111", "type-mismatch", Error;
    QuotedString = "SL-QL-112", "quoted-string", Warning;
    DuplicateName = "SL-QL-113", "duplicate-name", Error;
    InvalidOrder = "SL-QL-114", "invalid-order", Error;
    MisplacedAggregate = "SL-QL-115", "misplaced-aggregate", Error;
    UnknownWindow = "SL-QL-116", "unknown-window", Error;
    ReadOnlyTable = "SL-QL-117", "read-only-table", Error;

    // Views, triggers and functions
    BrokenView = "SL-QL-201", "broken-view", Error;
    BrokenTrigger = "SL-QL-202", "broken-trigger", Error;
    BrokenRoutine = "SL-QL-203", "broken-routine", Error;

    // Rust around a statement

    // Lance filters and column names
    InvalidFilter = "SL-QL-401", "invalid-filter", Error;
    FilterType = "SL-QL-402", "filter-type", Error;
    QuotedColumn = "SL-QL-403", "quoted-column", Error;
    IgnoredFilterText = "SL-QL-404", "ignored-filter-text", Warning;
    FilterPlaceholder = "SL-QL-405", "filter-placeholder", Error;

    // The checker's own input
    UnreadableFile = "SL-QL-901", "unreadable-file", Warning;
    InvalidDirective = "SL-QL-902", "invalid-directive", Error;
    UnusedAllow = "SL-QL-903", "unused-allow", Warning;

    // Drift

    // Stores

    // Changes
}
