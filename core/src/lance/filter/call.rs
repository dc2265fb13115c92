//! Function calls. A program cannot add a function to Lance's planner, so the list is closed.

use std::sync::LazyLock;

use foldhash::HashMap;
use sqlparser::ast::{Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::Slot;
use super::expr::{Checker, Level};
use super::types::{Family, item_of};
use super::value::{Form, Value};
use crate::model::{TimeUnit, Type};
use crate::rules::Rule;
use crate::source::Span;
use crate::sql::HOLE;
use crate::sql::tokens::bytes_of;
use crate::suggest::closest;

/// Words of `functions.txt`, which says what they mean.
struct Signature {
    parameters: Vec<&'static str>,
    result: &'static str,
}

static FUNCTIONS: LazyLock<HashMap<&'static str, Signature>> = LazyLock::new(|| {
    let lines = include_str!("functions.txt").lines().filter(|line| !line.starts_with('#'));
    let rows = lines.filter_map(|line| {
        let (signature, names) = line.split_once(':')?;
        let (parameters, result) = signature.split_once("->")?;
        let signature = move || Signature {
            parameters: parameters.split_whitespace().collect(),
            result: result.trim(),
        };
        Some(names.split_whitespace().map(move |name| (name, signature())))
    });
    rows.flatten().collect()
});

impl<'a> Checker<'a, '_> {
    pub(super) fn call<'e>(&mut self, function: &'e Function) -> Value<'a, 'e> {
        let Some(name) = function.name.0.last().and_then(|part| part.as_ident()) else {
            return Value::unknown(0..self.text.len());
        };
        let span = bytes_of(name.span);
        let given = match &function.args {
            FunctionArguments::List(list) => &list.args[..],
            _ => &[],
        };
        // Lance plans this one call itself.
        let level = if name.value == "is_valid" { Level::Inner } else { Level::Call };
        let argument = |argument: &'e FunctionArg| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => self.value(expr, level),
            _ => Value::unknown(span.clone()),
        };
        let arguments: Vec<_> = given.iter().map(argument).collect();
        let lower = name.value.to_ascii_lowercase();
        // Features of Lance add the spatial functions.
        if lower.contains(HOLE) || lower.starts_with("st_") {
            return Value::unknown(span);
        }
        let Some(signature) = FUNCTIONS.get(&*lower) else {
            // Words such as `user` parse as calls, and DataFusion then tries them as columns.
            if function.args == FunctionArguments::None {
                return self.path(std::slice::from_ref(name), Level::Call);
            }
            let help = closest(&lower, FUNCTIONS.keys().copied()).map(crate::analyze::did_you_mean);
            let message = format!("a Lance filter has no function `{name}`");
            self.names.report(Rule::InvalidFilter, span.clone(), message).help = help;
            return Value::unknown(span);
        };
        self.arguments(&lower, signature, &arguments, &span);
        let first = arguments.first().map(|first| &*first.ty);
        let ty = match signature.result {
            "bool" => Type::Bool,
            "integer" => Type::Int64,
            "number" => Type::Float64,
            "text" => Type::String,
            "timestamp" => Type::Timestamp { unit: TimeUnit::Nanosecond, zone: None },
            "date" => Type::Date32,
            "list" => Type::List(Box::default()),
            "first" => first.cloned().unwrap_or_default(),
            "common" => self.meet(&arguments.iter().collect::<Vec<_>>()),
            "joined"
                if arguments
                    .iter()
                    .all(|it| !matches!(Family::of(&it.ty), Family::Bytes | Family::Unknown)) =>
            {
                Type::String
            }
            "item" => first.and_then(item_of).cloned().unwrap_or_default(),
            _ => Type::Unknown,
        };
        Value::computed(
            ty,
            span.start..arguments.last().map_or(span.end, |last| last.span.end.max(span.end)),
        )
    }

    /// Syntax that DataFusion plans as a call, and Lance's own planner refuses.
    pub(super) fn within_call<'e>(&mut self, expr: &'e Expr) -> Value<'a, 'e> {
        let (ty, parts): (Type, Vec<&Expr>) = match expr {
            Expr::Trim { expr, trim_what, .. } => {
                (Type::String, [expr].into_iter().chain(trim_what).map(Box::as_ref).collect())
            }
            Expr::Substring { expr, substring_from, substring_for, .. } => (
                Type::String,
                [expr]
                    .into_iter()
                    .chain(substring_from)
                    .chain(substring_for)
                    .map(Box::as_ref)
                    .collect(),
            ),
            Expr::Extract { expr, .. } | Expr::Floor { expr, .. } | Expr::Ceil { expr, .. } => {
                (Type::Float64, vec![expr])
            }
            Expr::Case { operand, conditions, else_result, .. } => {
                let arms = conditions.iter().flat_map(|arm| [&arm.condition, &arm.result]);
                (
                    Type::Unknown,
                    arms.chain(operand.as_deref()).chain(else_result.as_deref()).collect(),
                )
            }
            Expr::Interval(_) => (Type::Unknown, Vec::new()),
            _ => {
                self.names.gap("it has syntax that is not analyzed");
                (Type::Unknown, Vec::new())
            }
        };
        let spans: Vec<Span> =
            parts.into_iter().map(|part| self.value(part, Level::Call).span).collect();
        Value::computed(ty, spans.into_iter().next().unwrap_or(0..self.text.len()))
    }

    fn arguments(
        &mut self,
        name: &str,
        signature: &Signature,
        values: &[Value<'a, '_>],
        span: &Span,
    ) {
        let parameters = &signature.parameters;
        let least = parameters.iter().filter(|it| !it.ends_with(['?', '*'])).count();
        let repeated = parameters.last().filter(|last| last.ends_with('*'));
        let is_open = values.iter().any(|value| matches!(value.form, Form::Hole(_)));
        if (values.len() < least && !is_open)
            || (values.len() > parameters.len() && repeated.is_none())
        {
            let message = format!(
                "`{name}` does not take {} argument{}",
                values.len(),
                if values.len() == 1 { "" } else { "s" }
            );
            self.names.report(Rule::InvalidFilter, span.clone(), message);
            return;
        }
        let Some(first) = values.first() else { return };
        self.argument(first);
        for (index, value) in values.iter().enumerate() {
            let parameter = parameters
                .get(index)
                .or(repeated)
                .map_or("any", |it| it.trim_end_matches(['?', '*']));
            let family = Family::of(&value.ty);
            let (ty, fits) = match parameter {
                "text" => (&Type::String, family == Family::Text),
                "number" => (&Type::Float64, family.is_number()),
                "integer" => (&Type::Int64, family == Family::Integer),
                "list" => (&Type::Unknown, family == Family::List),
                "item" => (item_of(&first.ty).unwrap_or(&Type::Unknown), true),
                _ => (&Type::Unknown, true),
            };
            self.fill(value, || Slot::Value(ty.clone()));
            if !fits && family != Family::Unknown {
                self.mismatch(&[value], format!("`{name}` does not take {} here", family.noun()));
            }
        }
    }
}
