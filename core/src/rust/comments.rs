//! Directives in Rust comments, and the code that each one covers.

use super::syntax::Syntax;
use crate::directive::{self, Directives};
use crate::source::Span;

/// Adds the directives of a file's comments.
pub(crate) fn directives(syntax: &Syntax, into: &mut Directives) {
    for comment in &syntax.lexed.comments {
        let source = &syntax.source;
        for (offset, parsed) in directive::parse(&source.text[comment.clone()]) {
            let covered = covered(syntax, comment);
            into.add(
                parsed,
                source.locate(comment.start + offset),
                source.locate(covered.start)..source.locate(covered.end),
            );
        }
    }
}

/// The next statement or item; for a comment after code, the statement of that code; for `//!`,
/// the module.
fn covered(syntax: &Syntax, comment: &Span) -> Span {
    let text = &syntax.source.text;
    let next = syntax.token_at(comment.end);
    if text[comment.clone()].starts_with("//!") {
        return syntax.span_of(&syntax.group_of(next));
    }
    let previous = next.wrapping_sub(1);
    let trails = next > 0
        && text[comment.clone()].starts_with("//")
        && text
            .get(syntax.span(previous).end..comment.start)
            .is_some_and(|between| !between.contains('\n'));
    let at = match syntax.text(previous) {
        ";" | "," if trails => syntax.mate(previous.saturating_sub(1)),
        "(" | "{" | "[" => next,
        _ if trails => syntax.mate(previous),
        _ => next,
    };
    match syntax
        .items_around(at)
        .next()
        .filter(|item| (item.tokens.start..=item.name).contains(&at))
    {
        Some(item) => syntax.span_of(&item.tokens),
        None => syntax.span_of(&syntax.statement(at)),
    }
}
