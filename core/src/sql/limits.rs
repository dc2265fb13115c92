//! How long and how deep a statement may be. Whatever walks a tree may recurse to its depth.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tokens::{is_literal, keyword_of};

/// A longer statement is not read.
pub const MAX_STATEMENT_BYTES: usize = 1 << 20;

/// How many parentheses, brackets and CASE expressions may be open at once.
pub const MAX_NESTING: usize = 32;

/// How many operators or set operations may be applied to one another's results. A chain of AND or
/// of OR does not count: its tree is balanced.
pub const MAX_CHAIN: usize = 128;

pub(super) fn too_long() -> String {
    format!("it is longer than the limit of {MAX_STATEMENT_BYTES} bytes")
}

pub(super) fn too_deep() -> String {
    format!("it nests deeper than the limit of {MAX_NESTING} levels")
}

/// The heights of the trees that one pair of parentheses holds.
#[derive(Default)]
struct Level {
    set_operations: usize,
    /// Operators in the expression being read.
    operators: usize,
    /// The tallest parenthesis in the expression being read.
    inner: usize,
    /// The tallest finished expression.
    tallest: usize,
}

impl Level {
    fn height(&self) -> usize {
        self.set_operations + self.tallest.max(self.operators + self.inner)
    }

    fn end_expression(&mut self) {
        self.tallest = self.tallest.max(self.operators + self.inner);
        (self.operators, self.inner) = (0, 0);
    }
}

/// How deep the tokens nest, or why they are refused.
pub(super) fn nesting(tokens: &[TokenWithSpan]) -> Result<usize, String> {
    use Keyword::*;
    let (mut level, mut outer, mut deepest) = (Level::default(), Vec::new(), 0);
    let mut in_between = false;
    for TokenWithSpan { token, .. } in tokens {
        match (token, keyword_of(token)) {
            (Token::LParen | Token::LBracket, _) | (_, CASE) => {
                outer.push(std::mem::take(&mut level));
                deepest = deepest.max(outer.len());
            }
            (Token::RParen | Token::RBracket, _) | (_, END) => {
                if let Some(parent) = outer.pop() {
                    let height = std::mem::replace(&mut level, parent).height();
                    level.inner = level.inner.max(height + 1);
                    level.operators += usize::from(*token == Token::RBracket);
                }
            }
            (_, UNION | EXCEPT | INTERSECT) => {
                level.end_expression();
                level.set_operations += 1;
            }
            (_, AND) if in_between => in_between = false,
            (Token::Comma, _) | (_, AND | OR | WHEN | THEN | ELSE | WHERE) => {
                level.end_expression()
            }
            (_, BETWEEN) => (in_between, level.operators) = (true, level.operators + 1),
            #[rustfmt::skip]
            (_, IS | IN | NOT | NOTNULL | LIKE | ILIKE | GLOB | MATCH | REGEXP | RLIKE | SIMILAR
                | COLLATE | AT | DIV | XOR | OPERATOR | OVERLAPS | MEMBER | JOIN | INTERVAL | BINARY
                | ARRAY) => level.operators += 1,
            (Token::Word(_) | Token::Period, _) => {}
            _ => level.operators += usize::from(!is_literal(token)),
        }
        if deepest > MAX_NESTING {
            return Err(too_deep());
        }
        if level.height() > MAX_CHAIN {
            return Err(format!("it chains more than the limit of {MAX_CHAIN} operations"));
        }
    }
    Ok(deepest)
}
