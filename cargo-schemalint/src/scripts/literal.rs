//! The text of a string literal, mapped back to its source through every escape.

use schemalint_core::source::Span;
use schemalint_core::text::Text;

use super::tree::{Id, Kind};
use super::{Language, Script};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Escapes {
    None,
    /// As in C.
    Backslash,
    /// A backslash is itself, except before one of the few characters that a shell expands.
    Shell,
}

impl Script {
    /// The bytes between the quotes of a literal, and how they are escaped.
    pub(super) fn contents(&self, id: Id) -> (Span, Escapes) {
        let (span, text) = (self.span(id), self.text(id));
        if let Some(heredoc) = self.parent(id).filter(|&outer| self.kind(outer) == Kind::Heredoc) {
            let marker = self.children(heredoc).next().map_or("", |marker| self.text(marker));
            return (
                span,
                if marker.contains(['\'', '"', '\\']) { Escapes::None } else { Escapes::Shell },
            );
        }
        let (prefix, quoted) = text.split_at(text.find(['"', '\'', '`']).unwrap_or(0));
        let is_long = self.language == Language::Python
            && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
        let width = if is_long { 3 } else { 1 };
        let escapes = match self.language {
            Language::Python if prefix.contains(['r', 'R']) => Escapes::None,
            Language::Go if quoted.starts_with('`') => Escapes::None,
            Language::Shell if quoted.starts_with('"') => Escapes::Shell,
            Language::Shell if prefix.is_empty() => Escapes::None,
            _ => Escapes::Backslash,
        };
        let floor = |offset: usize| self.source.text.floor_char_boundary(offset);
        let start = floor((span.start + prefix.len() + width).min(span.end));
        (start..floor(span.end.saturating_sub(width)).max(start), escapes)
    }

    /// Adds what some bytes of a literal spell.
    pub(super) fn decode(&self, mut rest: Span, escapes: Escapes, text: &mut Text) {
        let source = &self.source;
        while let Some(spelled) = source.text.get(rest.clone()) {
            let Some(index) = spelled.find('\\').filter(|_| escapes != Escapes::None) else {
                return text.push_verbatim(source, rest);
            };
            let backslash = rest.start + index;
            text.push_verbatim(source, rest.start..backslash);
            let (value, length) = escape(&spelled[index + 1..], escapes);
            rest.start = backslash + 1 + length;
            if let Some(value) = value {
                text.push_decoded(value.encode_utf8(&mut [0; 4]), source, backslash..rest.start);
            }
        }
    }
}

/// What a backslash before `after` stands for, and how many more bytes it takes.
fn escape(after: &str, escapes: Escapes) -> (Option<char>, usize) {
    let number = |digits: usize| {
        let value = u32::from_str_radix(after.get(1..=digits)?, 16).ok()?;
        Some((char::from_u32(value), 1 + digits))
    };
    match after.chars().next() {
        Some('\r') if after.starts_with("\r\n") => (None, 2),
        Some('\n') => (None, 1),
        Some(mark @ ('\\' | '"' | '`' | '$')) => (Some(mark), 1),
        _ if escapes == Escapes::Shell => (Some('\\'), 0),
        Some('\'') => (Some('\''), 1),
        Some('n') => (Some('\n'), 1),
        Some('r') => (Some('\r'), 1),
        Some('t') => (Some('\t'), 1),
        Some('x') => number(2).unwrap_or((Some('\\'), 0)),
        Some('u') => number(4).unwrap_or((Some('\\'), 0)),
        _ => (Some('\\'), 0),
    }
}
