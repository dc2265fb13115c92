//! The value of a string literal, mapped back to its source through every escape.

use super::syntax::Syntax;
use crate::source::Span;
use crate::text::Text;

impl Syntax {
    /// The bytes between the quotes of the string literal at `at`.
    fn contents_span(&self, at: usize) -> Span {
        let (span, text) = (self.span(at), self.text(at));
        let opening = text.find('"').map_or(0, |quote| quote + 1);
        let closing = text.rfind('"').unwrap_or(0).max(opening);
        span.start + opening..span.start + closing
    }

    /// What stands between the quotes of a string literal, with its escapes.
    pub fn contents(&self, at: usize) -> &str {
        &self.source.text[self.contents_span(at)]
    }

    /// The value of the string literal at `at`.
    pub fn literal(&self, at: usize) -> Text {
        let (span, contents) = (self.contents_span(at), self.contents(at));
        if self.text(at).starts_with('r') || memchr::memchr(b'\\', contents.as_bytes()).is_none() {
            return Text::verbatim(&self.source, span);
        }
        let mut text = Text::default();
        let mut rest = span;
        while let Some(backslash) =
            self.source.text[rest.clone()].find('\\').map(|index| rest.start + index)
        {
            text.push_verbatim(&self.source, rest.start..backslash);
            let escape = escape_at(&self.source.text[backslash..rest.end]);
            rest.start = backslash + escape.len();
            if let Ok(decoded) = rustc_literal_escaper::unescape_char(escape) {
                text.push_decoded(
                    decoded.encode_utf8(&mut [0; 4]),
                    &self.source,
                    backslash..rest.start,
                );
            }
        }
        text.push_verbatim(&self.source, rest);
        text
    }
}

/// The escape that `text` starts with. One that continues a line takes the white space after it,
/// and stands for nothing.
fn escape_at(text: &str) -> &str {
    let length = match text.as_bytes().get(1) {
        Some(b'\n' | b'\r') => {
            text.len() - text[1..].trim_start_matches([' ', '\t', '\n', '\r']).len()
        }
        Some(b'x') => 4,
        Some(b'u') => text.bytes().take(16).position(|byte| byte == b'}').map_or(2, |end| end + 1),
        _ => 2,
    };
    &text[..text.ceil_char_boundary(length)]
}
