//! Rust names for a schema's names, whatever those are made of.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};
use unicode_ident::{is_xid_continue, is_xid_start};

/// The keywords of every edition that can be raw identifiers.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";

const UNUSABLE: [&str; 4] = ["crate", "self", "Self", "super"];

#[derive(Clone, Copy)]
pub enum Case {
    Snake,
    Upper,
    Camel,
}

impl Case {
    /// `name` in this case, without what an identifier cannot hold.
    pub fn apply(self, name: &str) -> String {
        let words = words(name);
        let mut cased = match self {
            Self::Snake => words.join("_").to_lowercase(),
            Self::Upper => words.join("_").to_uppercase(),
            Self::Camel => words.into_iter().flat_map(capitalize).collect(),
        };
        cased.retain(is_xid_continue);
        if cased.is_empty() {
            return self.apply("unnamed");
        }
        let is_marked = name.starts_with('_') && !matches!(self, Self::Camel);
        if is_marked || !cased.starts_with(is_xid_start) {
            cased.insert(0, '_');
        }
        cased
    }
}

/// A different identifier for each name, and none of `taken`. Where two names come to the same, the
/// one that is already plain keeps it, and the other gains an underscore.
pub fn assign(names: &[&str], case: Case, taken: &[&str]) -> Vec<Ident> {
    let mut used: HashSet<String> =
        taken.iter().chain(&UNUSABLE).map(|&name| name.into()).collect();
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_cached_key(|&index| Case::Snake.apply(names[index]) != names[index]);
    let mut chosen = vec![String::new(); names.len()];
    for index in order {
        chosen[index] = case.apply(names[index]);
        while !used.insert(chosen[index].clone()) {
            chosen[index].push('_');
        }
    }
    chosen.iter().map(|name| identifier(name, Span::call_site())).collect()
}

/// Whether [`identifier`] takes `text`.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first| first == '_' || is_xid_start(first))
        && text.chars().all(is_xid_continue)
        && text != "_"
        && !UNUSABLE.contains(&text)
}

pub fn identifier(name: &str, span: Span) -> Ident {
    let is_keyword = KEYWORDS.contains(name) && KEYWORDS.split(' ').any(|word| word == name);
    if is_keyword { Ident::new_raw(name, span) } else { Ident::new(name, span) }
}

/// `createdAt`, `created_at` and `Created At` have the same two words.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c| c == '_' || !is_xid_continue(c)).filter(|part| !part.is_empty()) {
        let (mut start, mut follows_lower) = (0, false);
        for (at, character) in part.char_indices() {
            if follows_lower && character.is_uppercase() {
                words.push(&part[start..at]);
                start = at;
            }
            follows_lower = character.is_lowercase();
        }
        words.push(&part[start..]);
    }
    words
}

fn capitalize(word: &str) -> impl Iterator<Item = char> {
    let first = word.chars().take(1).flat_map(char::to_uppercase);
    first.chain(word.chars().skip(1).flat_map(char::to_lowercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assigned(names: &[&str], case: Case) -> Vec<String> {
        assign(names, case, &["TABLE"]).iter().map(Ident::to_string).collect()
    }

    #[test]
    fn any_name_becomes_an_identifier() {
        assert_eq!(
            assigned(
                &["type", "self", "createdAt", "2fa", "e-mail", "_id", "?", "größe"],
                Case::Snake
            ),
            ["r#type", "self_", "created_at", "_2fa", "e_mail", "_id", "unnamed", "größe"]
        );
        assert_eq!(
            assigned(&["in progress", "SELF", "3d", ""], Case::Camel),
            ["InProgress", "Self_", "_3d", "Unnamed"]
        );
    }

    #[test]
    fn the_plain_name_wins_a_clash() {
        assert_eq!(assigned(&["A B", "a_b", "table"], Case::Upper), ["A_B_", "A_B", "TABLE_"]);
    }
}
