//! Operators, and the types of the values that they bring together.

use sqlparser::ast::{BinaryOperator, Expr};

use super::Slot;
use super::expr::{Checker, Level};
use super::types::{self, Family};
use super::value::{Form, Literal, Value};
use crate::analyze::{Access, did_you_mean};
use crate::lance::names::Case;
use crate::model::{Column, Type};
use crate::rules::Rule;
use crate::source::Span;
use crate::sql::HOLE;
use crate::suggest::closest;

impl<'a> Checker<'a, '_> {
    pub(super) fn binary<'e>(
        &mut self,
        left: &'e Expr,
        op: &BinaryOperator,
        right: &'e Expr,
        level: Level,
    ) -> Value<'a, 'e> {
        use BinaryOperator::*;
        let (a, b) = (self.value(left, level.below()), self.value(right, level.below()));
        let span = a.through(&b);
        let is_comparison = matches!(op, Eq | NotEq | Lt | LtEq | Gt | GtEq);
        if !is_comparison && !computes(op) {
            self.refuse(&format!("the operator `{op}`"), span.clone(), level);
            return Value::unknown(span);
        }
        self.fill(&b, || Slot::Value(a.ty.clone().into_owned()));
        if !matches!(b.form, Form::Literal(_)) {
            self.fill(&a, || Slot::Value(b.ty.clone().into_owned()));
        }
        // Any text is greater or less than a label.
        let is_ordered = matches!(a.ty.as_ref(), Type::Enum(_))
            && !matches!(op, Eq | NotEq)
            && b.text().is_some();
        let is_converted = level == Level::Top
            && !is_ordered
            && match (a.column(), b.column()) {
                (Some(_), None) => is_constant(right) && self.fit(&a, right),
                (None, Some(_)) => matches!(a.form, Form::Literal(_)) && self.fit(&b, left),
                _ => false,
            };
        if !is_comparison {
            return Value::computed(self.operation(&a, op, &b), span);
        }
        if b.column().is_none() {
            self.subject(&a);
        }
        if matches!(
            a.form,
            Form::Literal(Literal::Text(_) | Literal::Integer(_) | Literal::Float(_))
        ) {
            self.argument(&b);
        }
        if !is_converted {
            self.compare(&a, &b);
        }
        Value::computed(Type::Bool, span)
    }

    pub(super) fn in_list(&mut self, expr: &Expr, list: &[Expr], level: Level) -> Span {
        let value = self.value(expr, level.below());
        let is_strict = level == Level::Top && matches!(value.form, Form::Column(_));
        let (mut span, mut loose) = (value.span.clone(), Vec::new());
        for (index, expr) in list.iter().enumerate() {
            let item = self.value(expr, level.below());
            let slot = if list.len() == 1 { Slot::List } else { Slot::Value };
            self.fill(&item, || slot(value.ty.clone().into_owned()));
            if index == 0 && item.column().is_none() {
                self.subject(&value);
            }
            span = value.through(&item);
            if !(is_strict && self.fit(&value, expr)) {
                loose.push(item);
            }
        }
        self.meet(&[&value].into_iter().chain(&loose).collect::<Vec<_>>());
        span
    }

    pub(super) fn between(&mut self, expr: &Expr, bounds: [&Expr; 2], level: Level) -> Span {
        let value = self.value(expr, level.below());
        let is_strict = level == Level::Top && value.column().is_some();
        let [low, high] = bounds.map(|expr| {
            let bound = self.value(expr, level.below());
            self.fill(&bound, || Slot::Value(value.ty.clone().into_owned()));
            self.fill(&value, || Slot::Value(bound.ty.clone().into_owned()));
            let is_converted = is_strict && self.fit(&value, expr);
            (bound, is_converted)
        });
        let loose = [&low, &high]
            .into_iter()
            .filter(|(_, is_converted)| !is_converted)
            .map(|(bound, _)| bound);
        self.meet(&[&value].into_iter().chain(loose).collect::<Vec<_>>());
        let (low, high) = (low.0, high.0);
        if low.column().is_none() {
            self.subject(&value);
        }
        value.through(&high)
    }

    pub(super) fn like(
        &mut self,
        expr: &Expr,
        pattern: &Expr,
        escape: Option<&Expr>,
        level: Level,
    ) -> Span {
        let (value, pattern) =
            (self.value(expr, level.below()), self.value(pattern, level.below()));
        self.fill(&pattern, || Slot::Value(Type::String));
        if pattern.column().is_none() {
            self.subject(&value);
        }
        let families = [&value, &pattern].map(|side| Family::of(&side.ty));
        let is_text = |family: &Family| matches!(family, Family::Text | Family::Bytes);
        if !families.contains(&Family::Unknown)
            && (!families.iter().all(is_text) || families == [Family::Bytes; 2])
        {
            let (side, family) = if families[0] == Family::Text {
                (&pattern, families[1])
            } else {
                (&value, families[0])
            };
            self.mismatch(&[side], format!("LIKE matches text, and this is {}", family.noun()));
        }
        if let Form::Literal(Literal::Bytes(digits)) = pattern.form
            && families[0] == Family::Text
        {
            let byte = |pair: &[u8]| u8::from_str_radix(std::str::from_utf8(pair).ok()?, 16).ok();
            let bytes: Option<Vec<u8>> = digits.as_bytes().rchunks(2).rev().map(byte).collect();
            if bytes.is_some_and(|bytes| String::from_utf8(bytes).is_err()) {
                self.mismatch(
                    &[&pattern],
                    "LIKE matches text, and these bytes are none".to_owned(),
                );
            }
        }
        if let Some((Literal::Text(escape), span)) = escape.and_then(Literal::of)
            && escape.chars().count() != 1
        {
            self.refuse("an ESCAPE of other than one character", span, level);
        }
        value.through(&pattern)
    }

    /// Checks that an update can cast `value` to the type of `column`.
    pub(super) fn assign(&mut self, column: &Column, value: &Value<'a, '_>) {
        self.fill(value, || Slot::Value(column.ty.clone()));
        let before = self.names.analysis.problems.len();
        self.convert(value, &column.ty);
        let object = self.names.object(&column.name);
        for problem in &mut self.names.analysis.problems[before..] {
            (problem.object, problem.access) = (Some(object.clone()), Access::Write);
        }
    }

    pub(super) fn convert(&mut self, value: &Value<'a, '_>, ty: &Type) {
        let fits = match value.form {
            Form::Literal(Literal::Text(text) | Literal::Quoted(text)) => {
                types::may_parse(text, ty)
            }
            Form::Literal(literal @ Literal::Integer(_)) if Family::of(ty) == Family::Integer => {
                types::fits(literal, ty)
            }
            _ => true,
        };
        if !fits || !types::castable(&value.ty, ty) {
            self.mismatch(&[value], format!("{} cannot be cast to {ty}", self.describe(value)));
        }
    }

    /// Converts the literals of `expr` to the type of `column`, as Lance does. Gives whether that
    /// settles the types of the two.
    fn fit(&mut self, column: &Value<'a, '_>, expr: &Expr) -> bool {
        let Some((literal, span)) = Literal::of(expr) else {
            return match expr {
                Expr::Nested(inner) => self.fit(column, inner),
                Expr::BinaryOp { left, right, .. } => {
                    self.fit(column, left) & self.fit(column, right)
                }
                _ => false,
            };
        };
        if let (Literal::Text(label), Type::Enum(name)) = (literal, &*column.ty) {
            self.label(column, name, label, span.clone());
        }
        if !types::fits(literal, &column.ty) {
            let value = Value::literal(literal, span);
            let message =
                format!("{} does not fit {}", self.describe(&value), self.describe(column));
            let help = match (literal, Family::of(&column.ty)) {
                (Literal::Text(_), Family::Timestamp) => Some("write `timestamp '…'`"),
                (Literal::Text(_), Family::Date) => Some("write `date '…'`"),
                (Literal::Text(_), Family::Integer | Family::Float | Family::Bool) => {
                    Some("leave out the quotes")
                }
                (Literal::Integer(_) | Literal::Float(_), Family::Text) => {
                    Some("put it in single quotes")
                }
                (Literal::Float(_), Family::Decimal) => Some("write `CAST(… AS decimal(p, s))`"),
                (Literal::Text(_), Family::List) => Some("use `array_has` to look for an item"),
                _ => None,
            };
            self.mismatch(&[&value, column], message);
            if let Some(problem) = self.names.analysis.problems.last_mut() {
                problem.help = problem.help.take().or(help.map(str::to_owned));
            }
        }
        true
    }

    /// Lance stores an enum as text, so another label is no error.
    fn label(&mut self, column: &Value<'a, '_>, name: &str, label: &str, span: Span) {
        let Some(known) = self.names.schema.enums.get(name).map(|it| &it.values) else { return };
        if !label.contains(HOLE) && known.iter().all(|it| it != label) {
            let object = column.column().map(|name| self.names.object(name));
            let problem = self.names.report(
                Rule::UnknownLabel,
                span,
                format!("enum `{name}` has no label '{label}'"),
            );
            problem.help = closest(label, known.iter().map(String::as_str)).map(did_you_mean);
            (problem.object, problem.tolerated) = (object, true);
        }
    }

    /// Checks values that DataFusion brings to one type, one after another, and gives that type.
    pub(super) fn meet(&mut self, values: &[&Value<'a, '_>]) -> Type {
        let Some((&(mut widest), rest)) = values.split_first() else { return Type::Unknown };
        // Text gives way to every other type, and each of those to the ones after it.
        let rank =
            |value: &Value<'_, '_>| Some(Family::of(&value.ty)).filter(|it| *it != Family::Text);
        let before = self.names.analysis.problems.len();
        for &value in rest {
            self.compare(widest, value);
            if rank(value) > rank(widest) {
                widest = value;
            }
        }
        if self.names.analysis.problems.len() > before
            || values.iter().any(|it| *it.ty == Type::Unknown)
        {
            return Type::Unknown;
        }
        for value in values.iter().filter(|value| value.text().is_some()) {
            self.compare(widest, value);
        }
        widest.ty.clone().into_owned()
    }

    fn compare(&mut self, a: &Value<'a, '_>, b: &Value<'a, '_>) {
        let parses = |text: &Value<'_, '_>, other: &Value<'_, '_>| {
            // The exact type of a computed number is not followed.
            let is_loose = other.form == Form::Computed && Family::of(&other.ty).is_number();
            text.text().is_none_or(|text| {
                types::may_parse(text, if is_loose { &Type::Float64 } else { &other.ty })
            })
        };
        if !types::comparable(&a.ty, &b.ty) || !parses(a, b) || !parses(b, a) {
            let message =
                format!("{} cannot be compared with {}", self.describe(a), self.describe(b));
            self.mismatch(&[b, a], message);
        }
    }

    /// The type of a sum, a concatenation or a shift.
    fn operation(&mut self, a: &Value<'a, '_>, op: &BinaryOperator, b: &Value<'a, '_>) -> Type {
        use Family::*;
        let (x, y) = (Family::of(&a.ty), Family::of(&b.ty));
        let ty = match (op, x.min(y), x.max(y)) {
            (_, Unknown, _) | (BinaryOperator::StringConcat, _, List) => Some(Type::Unknown),
            (BinaryOperator::StringConcat, Bytes, Bytes) => Some(Type::Binary),
            (BinaryOperator::StringConcat, _, Bytes | Struct) => None,
            (BinaryOperator::StringConcat, ..) => (x == Text || y == Text).then_some(Type::String),
            (_, Integer, Integer) => Some(Type::Int64),
            (BinaryOperator::PGBitwiseShiftLeft | BinaryOperator::PGBitwiseShiftRight, ..) => {
                (x.is_number() && y.is_number()).then_some(Type::Unknown)
            }
            (_, Integer, Date) => Some(Type::Date32),
            (_, Integer, Timestamp) => None,
            _ if x.is_number() && y.is_number() => Some(Type::Float64),
            (_, low, high) => (high.is_temporal() && (low.is_temporal() || low == Integer))
                .then_some(Type::Unknown),
        };
        ty.unwrap_or_else(|| {
            self.mismatch(
                &[a, b],
                format!("`{op}` does not apply to {} and {}", self.describe(a), self.describe(b)),
            );
            Type::Unknown
        })
    }

    /// Warns of double quotes where a condition has its column.
    pub(super) fn subject(&mut self, value: &Value<'a, '_>) {
        if let Form::Literal(Literal::Quoted(name)) = value.form {
            self.quoted_column(name, &value.span).tolerated = true;
        }
    }

    /// Warns of double quotes around the name of a column, where either could be meant.
    pub(super) fn argument(&mut self, value: &Value<'a, '_>) {
        if value.text().is_some_and(|name| self.names.find(name, Case::Any).is_some()) {
            self.subject(value);
        }
    }

    /// Reports types that do not meet, at the first of `values`.
    pub(super) fn mismatch(&mut self, values: &[&Value<'a, '_>], message: String) {
        let quoted = values.iter().find_map(|value| match value.form {
            Form::Literal(Literal::Quoted(name)) => {
                self.names.find(name, Case::Any).map(|_| (name, &value.span))
            }
            _ => None,
        });
        if let Some((name, span)) = quoted {
            self.quoted_column(name, span).tolerated = false;
            return;
        }
        let object =
            values.iter().find_map(|value| value.column()).map(|name| self.names.object(name));
        let span = values.first().map_or(0..0, |value| value.span.clone());
        self.names.report(Rule::FilterType, span, message).object = object;
    }

    fn quoted_column(&mut self, name: &str, span: &Span) -> &mut crate::analyze::Problem {
        let problems = &self.names.analysis.problems;
        let recent = problems.len().saturating_sub(2)..problems.len();
        let is_same = |&index: &usize| {
            problems[index].rule == Rule::QuotedColumn && problems[index].span == *span
        };
        if let Some(index) = recent.into_iter().find(is_same) {
            return &mut self.names.analysis.problems[index];
        }
        let object = self.names.find(name, Case::Any).map(|column| self.names.object(&column.name));
        let message = format!("`\"{name}\"` is a string to Lance, and not a column");
        let problem = self.names.report(Rule::QuotedColumn, span.clone(), message);
        problem.object = object;
        problem.help =
            Some("it is the same for every row; write the name bare, or in backticks".to_owned());
        problem
    }

    pub(super) fn describe(&self, value: &Value<'_, '_>) -> String {
        match (value.form, self.text.get(value.span.clone())) {
            (Form::Column(_) | Form::Member(_), Some(text)) => {
                format!("`{}` ({})", text.trim_matches('`'), value.ty)
            }
            (Form::Literal(Literal::Integer(number)), _) => format!("`{number}`"),
            (Form::Literal(Literal::Float(number)), _) => format!("`{number:?}`"),
            (Form::Literal(literal), Some(text)) if literal != Literal::List => format!("`{text}`"),
            _ => Family::of(&value.ty).noun().to_owned(),
        }
    }
}

/// Whether it is a literal, or arithmetic on literals alone.
fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Nested(inner) => is_constant(inner),
        Expr::BinaryOp { left, op, right } => {
            computes(op) && is_constant(left) && is_constant(right)
        }
        other => Literal::of(other).is_some(),
    }
}

/// Whether Lance plans the operator, and it is no comparison.
fn computes(op: &BinaryOperator) -> bool {
    use BinaryOperator::*;
    matches!(op, Plus | Minus | Multiply | Divide | Modulo | StringConcat)
        || matches!(op, PGBitwiseShiftLeft | PGBitwiseShiftRight)
}
