//! What an expression is known to give.

use std::borrow::Cow;

use sqlparser::ast::{self, Expr, UnaryOperator};

use crate::model::Type;
use crate::source::Span;
use crate::sql::tokens::bytes_of;

#[derive(Debug, Clone)]
pub(super) struct Value<'a, 'e> {
    pub ty: Cow<'a, Type>,
    pub form: Form<'a, 'e>,
    /// From its first name or literal to its last.
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Form<'a, 'e> {
    /// A column, by its stored name.
    Column(&'a str),
    /// A struct's member, under this column.
    Member(&'a str),
    Literal(Literal<'e>),
    /// The hole at this index, and nothing else.
    Hole(usize),
    Computed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Literal<'e> {
    Null,
    Bool,
    Integer(i128),
    Float(f64),
    Text(&'e str),
    /// Text in double quotes.
    Quoted(&'e str),
    /// With its hexadecimal digits.
    Bytes(&'e str),
    List,
}

impl<'a, 'e> Value<'a, 'e> {
    pub fn computed(ty: Type, span: Span) -> Self {
        Self { ty: Cow::Owned(ty), form: Form::Computed, span }
    }

    pub fn unknown(span: Span) -> Self {
        Self::computed(Type::Unknown, span)
    }

    pub fn literal(literal: Literal<'e>, span: Span) -> Self {
        Self { form: Form::Literal(literal), ..Self::computed(literal.ty(), span) }
    }

    /// The column that it is, or is a member of.
    pub fn column(&self) -> Option<&'a str> {
        match self.form {
            Form::Column(name) | Form::Member(name) => Some(name),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&'e str> {
        match self.form {
            Form::Literal(Literal::Text(text) | Literal::Quoted(text)) => Some(text),
            _ => None,
        }
    }

    /// The span from this value to a later one.
    pub fn through(&self, last: &Self) -> Span {
        self.span.start.min(last.span.start)..self.span.end.max(last.span.end)
    }
}

impl<'e> Literal<'e> {
    /// The literal that Lance takes `expr` for, if any, and its span.
    pub fn of(expr: &'e Expr) -> Option<(Self, Span)> {
        let (value, is_negative) = match expr {
            Expr::Nested(inner) => return Self::of(inner),
            Expr::Value(value) => (value, false),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => match &**expr {
                Expr::Value(value) => (value, true),
                _ => return None,
            },
            _ => return None,
        };
        let literal = match &value.value {
            ast::Value::Number(digits, _) => {
                Self::number(digits, if is_negative { -1 } else { 1 })?
            }
            _ if is_negative => return None,
            ast::Value::SingleQuotedString(text) => Self::Text(text),
            ast::Value::DoubleQuotedString(text) => Self::Quoted(text),
            ast::Value::HexStringLiteral(digits) => Self::Bytes(digits),
            ast::Value::Boolean(_) => Self::Bool,
            ast::Value::Null => Self::Null,
            _ => return None,
        };
        Some((literal, bytes_of(value.span)))
    }

    /// The digits are read before the sign, so the least `i64` is a float.
    fn number(digits: &str, sign: i8) -> Option<Self> {
        let unsigned = || digits.parse::<u64>().ok().filter(|_| sign > 0).map(i128::from);
        let integer = digits.parse::<i64>().ok().map(i128::from).or_else(unsigned);
        match integer {
            Some(integer) => Some(Self::Integer(integer * i128::from(sign))),
            None => digits.parse::<f64>().ok().map(|float| Self::Float(float * f64::from(sign))),
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Null => Type::Unknown,
            Self::Bool => Type::Bool,
            Self::Integer(_) => Type::Int64,
            Self::Float(_) => Type::Float64,
            Self::Text(_) | Self::Quoted(_) => Type::String,
            Self::Bytes(_) => Type::Binary,
            Self::List => Type::List(Box::default()),
        }
    }
}
