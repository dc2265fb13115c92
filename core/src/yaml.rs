//! YAML text to values and back. No other module names the library.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_saphyr::{MessageFormatter, UserMessageFormatter};

use crate::finding::InputError;
use crate::source::{Location, Source};

/// How deep maps and lists may nest.
pub const MAX_DEPTH: usize = 64;
/// How many aliases a file may use.
pub const MAX_ALIASES: usize = 50_000;
/// How many values a file may have, counting each time that an alias repeats one.
pub const MAX_VALUES: usize = 1_000_000;

/// Reads one YAML document. A file with nothing but comments is an empty map.
pub fn parse<T: DeserializeOwned>(source: &Source) -> Result<T, InputError> {
    let options = serde_saphyr::options! {
        // Under YAML 1.1's rules `off`, `no` and `y` would stop being text.
        strict_booleans: true,
        with_snippet: false,
        emit_comments: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_aliases: MAX_ALIASES,
            max_merge_keys: MAX_ALIASES,
            max_nodes: MAX_VALUES,
            max_events: 2 * MAX_VALUES,
            // One anchor that every table repeats is ordinary use.
            enforce_alias_anchor_ratio: false,
        },
    };
    let says_nothing = |line: &str| matches!(line, "" | "---" | "...") || line.starts_with('#');
    let text =
        if source.text.lines().map(str::trim).all(says_nothing) { "{}" } else { &source.text };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), position);
        let message = UserMessageFormatter.format_message(error.original_error());
        let problem = InputError::at(Location { file: source.path.clone(), line, column }, message);
        match error.budget_breach() {
            Some(_) => problem.with_help(format!(
                "the limits are {MAX_DEPTH} levels, {MAX_ALIASES} aliases and {MAX_VALUES} values"
            )),
            None => problem,
        }
    })
}

/// Writes a value as a YAML document that [`parse`] reads back.
pub fn to_string<T: Serialize>(value: &T) -> Result<String, InputError> {
    let options = serde_saphyr::ser_options! { compact_list_indent: false };
    serde_saphyr::to_string_with_options(value, options)
        .map_err(|error| InputError::new(format!("cannot write YAML: {error}")))
}

fn position(at: serde_saphyr::Location) -> (u32, u32) {
    let clamp = |number: u64| u32::try_from(number).unwrap_or(u32::MAX).max(1);
    (clamp(at.line()), clamp(at.column()))
}

/// A value or map key with its place in the file. It compares, hashes and serializes as the value.
/// The place is lost under serde's `flatten` and `untagged`.
#[derive(Debug, Clone, Default)]
pub struct Spanned<T> {
    pub value: T,
    pub line: u32,
    pub column: u32,
}

impl<T> Spanned<T> {
    /// Its place, given the path of the file that it was read from.
    pub fn location(&self, file: impl Into<std::sync::Arc<str>>) -> Location {
        Location { file: file.into(), line: self.line, column: self.column }
    }
}

/// A value that no file holds yet.
impl<T> From<T> for Spanned<T> {
    fn from(value: T) -> Self {
        Self { value, line: 1, column: 1 }
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl Borrow<str> for Spanned<String> {
    fn borrow(&self) -> &str {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Spanned<T> {}

impl<T: Hash> Hash for Spanned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let found = serde_saphyr::Spanned::deserialize(deserializer)?;
        let (line, column) = position(found.referenced);
        Ok(Self { value: found.value, line, column })
    }
}

impl<T: Serialize> Serialize for Spanned<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

#[cfg(feature = "json-schema")]
impl<T: schemars::JsonSchema> schemars::JsonSchema for Spanned<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<T>()
    }
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;

    use super::*;

    type Map = IndexMap<Spanned<String>, Spanned<serde_json::Value>>;

    fn read(text: &str) -> Result<Map, InputError> {
        parse(&Source::new("a.yaml", text))
    }

    #[test]
    fn keys_and_values_know_their_place() {
        let map = read("# note\r\na: 1\r\nb:   off\r\n").unwrap();
        let (key, value) = map.get_key_value("b").unwrap();
        assert_eq!((key.line, key.column, value.line, value.column), (3, 1, 3, 6));
        assert_eq!(value.value, "off");
    }

    #[test]
    fn an_empty_file_is_an_empty_map() {
        for text in ["", "\n# nothing yet\n", "---\n"] {
            assert!(read(text).unwrap().is_empty());
        }
    }

    #[test]
    fn a_duplicate_key_is_named_at_its_line() {
        let error = read("a: 1\nb: 2\na: 3\n").unwrap_err();
        assert_eq!(error.to_string(), "a.yaml:3:1: duplicate mapping key `a` is not allowed here");
    }

    #[test]
    fn input_past_the_limits_is_refused() {
        let mut bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n".to_owned();
        for level in 1..12 {
            let aliases = vec![format!("*a{}", level - 1); 10].join(", ");
            bomb += &format!("a{level}: &a{level} [{aliases}]\n");
        }
        assert!(parse::<serde::de::IgnoredAny>(&Source::new("a.yaml", bomb)).is_err());
        assert!(read(&format!("a: {}{}", "[".repeat(100), "]".repeat(100))).is_err());
    }
}
