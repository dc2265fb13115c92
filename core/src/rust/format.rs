//! `format!` templates.

use super::eval::{Evaluator, Expression};
use super::syntax::Tokens;
use crate::text::Text;

impl<'a> Evaluator<'a> {
    /// The value of `format!` with these arguments, the template first.
    pub(super) fn format(&mut self, call: &Expression<'a>, arguments: &[Tokens]) -> Option<Text> {
        let (template, values) = arguments.split_first()?;
        let template = self.expression(&call.with(template.clone()));
        let source = template.as_str();
        let (mut text, mut from, mut position) = (Text::default(), 0, 0);
        while let Some(brace) = source[from..].find(['{', '}']).map(|index| from + index) {
            let is_doubled = source.as_bytes().get(brace + 1) == Some(&source.as_bytes()[brace]);
            text.append_part(&template, from..brace + usize::from(is_doubled));
            if is_doubled {
                from = brace + 2;
                continue;
            }
            let end = brace + source[brace..].find('}')?;
            let field = source.get(brace + 1..end)?;
            let (name, style) = field.split_once(':').unwrap_or((field, ""));
            let index = if name.is_empty() { Some(position) } else { name.parse().ok() };
            position += usize::from(name.is_empty());
            let value =
                style.is_empty().then(|| self.argument(call, values, name.trim(), index)).flatten();
            match (value, template.origin(brace..end + 1)) {
                (Some(value), _) => text.append(value),
                (None, Some((file, span))) => text.push_hole(file, span),
                (None, None) => return None,
            }
            from = end + 1;
        }
        text.append_part(&template, from..source.len());
        Some(text)
    }

    fn argument(
        &mut self,
        call: &Expression<'a>,
        values: &[Tokens],
        name: &str,
        index: Option<usize>,
    ) -> Option<Text> {
        let syntax = self.syntax(call.file);
        let is_named = |value: &Tokens| syntax.is_assignment(value.start + 1);
        let given = match index {
            Some(index) => Some(values.get(index)?),
            None => {
                values.iter().find(|value| syntax.is_word(value.start, name) && is_named(value))
            }
        };
        match given {
            Some(value) => Some(self.expression(
                &call.with(value.start + if is_named(value) { 2 } else { 0 }..value.end),
            )),
            None => self.name(call, name, None),
        }
    }
}

/// `text` with a hole for each `{…}` outside SQL's quotes: a template that something other than
/// `format!` fills in.
pub(crate) fn open_template(text: Text) -> Text {
    let source = text.as_str();
    if memchr::memchr(b'{', source.as_bytes()).is_none() {
        return text;
    }
    let (mut opened, mut from, mut is_quoted) = (Text::default(), 0, false);
    for (at, byte) in source.bytes().enumerate() {
        is_quoted ^= byte == b'\'';
        if byte != b'{' || is_quoted || at < from {
            continue;
        }
        let inner = source[at..].trim_start_matches('{');
        let rest = inner.trim_start_matches(|c: char| c.is_alphanumeric() || "_ .:".contains(c));
        let end = source.len() - rest.trim_start_matches('}').len();
        if let Some((file, span)) = text.origin(at..end).filter(|_| rest.starts_with('}')) {
            opened.append_part(&text, from..at);
            opened.push_hole(file, span);
            from = end;
        }
    }
    opened.append_part(&text, from..source.len());
    opened
}
