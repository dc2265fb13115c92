//! Where two types meet: what a literal or parameter becomes, and which meetings certainly fail.

use super::analyzer::{Analyzer, counted, has_hole, object};
use super::blame::did_you_mean;
use super::value::{Form, Stored, Ty, Value};
use super::{Access, Problem};
use crate::model::{Enum, Type};
use crate::rules::Rule;
use crate::suggest::closest;

/// PostgreSQL's core types, in families whose members compare with each other.
const FAMILIES: &[&[&str]] = &[
    &["int2", "int4", "int8", "numeric", "float4", "float8"],
    &["text", "varchar", "bpchar", "name"],
    &["date", "timestamp", "timestamptz"],
    &["time", "timetz", "interval"],
    &["json", "jsonb"],
    &["bool"],
    &["uuid"],
    &["bytea"],
];

/// Other types that are known not to be rows.
const PLAIN: &[&str] = &["inet", "cidr", "oid", "tsquery", "xml", "money", "citext", "regclass"];

impl<'a> Analyzer<'a> {
    /// A hole may hold an operator, which changes what meets what.
    pub(super) fn checks_types(&self) -> bool {
        self.rules.strict_types && !self.statement.incomplete
    }

    /// A type's family, by the name of its first member. Each enum is a family of its own.
    fn family<'t>(&self, ty: &'t Ty<'a>) -> Option<&'t str> {
        let core = FAMILIES.iter().find(|family| family.contains(&&*ty.name));
        core.map(|family| family[0])
            .or_else(|| self.schema.enums.contains_key(&*ty.name).then_some(&*ty.name))
    }

    /// Whether the type is certain, and nothing but the engine gives it casts and operators.
    pub(super) fn is_core(&self, ty: &Ty<'a>) -> bool {
        !ty.assumed && self.family(ty).is_some()
    }

    pub(super) fn is_plain(&self, ty: &Ty<'a>) -> bool {
        self.family(ty).is_some() || PLAIN.contains(&&*ty.name)
    }

    fn are_strangers(&self, a: &Ty<'a>, b: &Ty<'a>) -> bool {
        (a.name != b.name || a.array != b.array)
            && self.checks_types()
            && self.is_core(a)
            && self.is_core(b)
            && (a.array != b.array || self.family(a) != self.family(b))
    }

    pub(super) fn widens(&self, from: &str, to: &str) -> bool {
        let mut chains = self.rules.types.widening.iter();
        chains.any(|chain| chain.iter().skip_while(|&&name| name != from).any(|&name| name == to))
    }

    /// The type of the other operand, when a value of `ty` is compared with a parameter.
    pub(super) fn compared_as(&self, ty: Ty<'a>) -> Ty<'a> {
        let borrows_text = self.rules.strict_types && ty.name == "varchar" && !ty.array;
        if borrows_text { Ty::named("text") } else { ty }
    }

    /// Gives a literal or parameter the type that its place asks for.
    pub(super) fn adapt(&mut self, value: &Value<'a>, ty: &Ty<'a>) {
        match value.form {
            Form::Parameter(slot) => self.parameters.expect(slot, ty),
            Form::Text(text)
                if !ty.array && !ty.assumed && !has_hole(text) && self.checks_types() =>
            {
                if let Some(labels) = self.schema.enums.get(&*ty.name) {
                    self.check_label(value, &ty.name, labels);
                } else if !may_spell(&ty.name, text.trim()) {
                    self.report(
                        Rule::TypeMismatch,
                        value.at,
                        format!("'{text}' is not a value of type `{ty}`"),
                    );
                }
            }
            _ => {}
        }
    }

    /// As `adapt`, where the place is a column, whose labels may be its own.
    pub(super) fn adapt_to_column(
        &mut self,
        value: &Value<'a>,
        column: &Value<'a>,
        access: Access,
    ) {
        let problems = self.analysis.problems.len();
        let stored = match column.form {
            Form::Column(stored) => Some(stored),
            _ => None,
        };
        match (stored.map(|it| &it.column.ty), &column.ty) {
            (_, None) => {}
            (Some(Type::Enum(name)), Some(_)) if matches!(value.form, Form::Text(_)) => {
                self.schema
                    .enums
                    .get(name)
                    .into_iter()
                    .for_each(|labels| self.check_label(value, name, labels));
            }
            (_, Some(ty)) if ty.name == "enum" && matches!(value.form, Form::Text(_)) => {
                self.check_listed_label(value, ty.modifiers, access);
            }
            (_, Some(ty)) if access == Access::Write => self.adapt(value, ty),
            (_, Some(ty)) => self.adapt(value, &self.compared_as(ty.clone())),
        }
        for problem in &mut self.analysis.problems[problems..] {
            problem.object =
                stored.map(|Stored { table, column }| object(table, Some(&column.name)));
            problem.access = access;
        }
    }

    fn check_label(&mut self, value: &Value<'a>, name: &str, labels: &'a Enum) {
        let Form::Text(text) = value.form else { return };
        if !labels.uncertain && !labels.values.iter().any(|label| label == text) {
            let known = labels.values.iter().map(String::as_str);
            let problem = self.unknown_label(value, &format!("enum `{name}`"), text, known);
            problem.into_iter().for_each(|problem| problem.tolerated = !labels.enforced);
        }
    }

    /// MySQL's labels ignore case and trailing spaces, a number picks one, and only writes fail.
    fn check_listed_label(&mut self, value: &Value<'a>, labels: &'a [String], access: Access) {
        let Form::Text(text) = value.form else { return };
        let known = labels.iter().map(|label| label.trim_matches('\''));
        let is_plain = |text: &str| text.is_ascii() && !text.contains(['\'', '\\']);
        if !labels.is_empty()
            && is_plain(text)
            && text.parse::<u16>().is_err()
            && !known
                .clone()
                .any(|label| !label.is_ascii() || label.eq_ignore_ascii_case(text.trim_end()))
            && let Some(problem) = self.unknown_label(value, "this enum", text, known)
        {
            problem.tolerated = access == Access::Read;
        }
    }

    fn unknown_label(
        &mut self,
        value: &Value<'a>,
        owner: &str,
        text: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<&mut Problem> {
        if has_hole(text) {
            return None;
        }
        let problem =
            self.report(Rule::UnknownLabel, value.at, format!("{owner} has no label '{text}'"));
        let all = || format!("its labels are {}", known.clone().collect::<Vec<_>>().join(", "));
        problem.help = Some(closest(text, known.clone()).map_or_else(all, did_you_mean));
        Some(problem)
    }

    /// A value that must be of one type, in a place that is called `what`.
    pub(super) fn require(&mut self, value: &Value<'a>, ty: &Ty<'a>, what: &str) {
        self.adapt(value, ty);
        if let Some(found) = value.ty.as_ref().filter(|found| self.are_strangers(found, ty)) {
            self.report(
                Rule::TypeMismatch,
                value.at,
                format!("{what} must be `{ty}`, not `{found}`"),
            );
        }
    }

    pub(super) fn require_boolean(&mut self, value: &Value<'a>) {
        self.require(value, &Ty::named(self.rules.types.boolean), "a condition");
    }

    /// Whether a value of type `from` certainly cannot be stored as `to`.
    pub(super) fn cannot_store(&self, from: &Ty<'a>, to: &Ty<'a>) -> bool {
        let families = (self.family(from), self.family(to));
        // Anything is stored as its text, and a timestamp as its time of day.
        let converts = families.1 == Some("text") && (from.array || !to.array)
            || families == (Some("date"), Some("time"));
        self.are_strangers(from, to) && !converts
    }

    pub(super) fn compare(&mut self, left: &Value<'a>, right: &Value<'a>) {
        if left.is_row() || right.is_row() {
            return self.compare_rows(left, right);
        }
        for (value, other) in [(left, right), (right, left)] {
            if value.adapts() && other.adapts() && self.rules.strict_types {
                self.adapt(value, &Ty::named(self.rules.types.text));
            } else if value.adapts() {
                self.adapt_to_column(value, other, Access::Read);
            }
        }
        if let (Some(a), Some(b)) = (&left.ty, &right.ty)
            && self.are_strangers(a, b)
        {
            let message = format!("`{a}` cannot be compared with `{b}`");
            let column = [left, right].into_iter().find_map(|value| match value.form {
                Form::Column(stored) => Some(object(stored.table, Some(&stored.column.name))),
                _ => None,
            });
            self.report(Rule::TypeMismatch, left.at.or(right.at), message).object = column;
        }
    }

    fn compare_rows(&mut self, left: &Value<'a>, right: &Value<'a>) {
        let Some((a, b)) = left.parts().zip(right.parts()) else { return };
        // On PostgreSQL one value can be a whole row.
        let may_be_row = |value: &Value<'a>| {
            self.rules.whole_rows
                && !value.is_row()
                && !value.ty.as_ref().is_some_and(|ty| !ty.assumed && self.is_plain(ty))
        };
        let is_subquery = |value: &Value<'a>| matches!(value.form, Form::Subquery(_));
        if a.len() == b.len() && a.len() > 1 {
            a.iter().zip(b).for_each(|(a, b)| self.compare(a, b));
        } else if a.len() != b.len()
            && !self.statement.incomplete
            && (is_subquery(left) || is_subquery(right) || !may_be_row(left) && !may_be_row(right))
        {
            let message =
                format!("{} cannot be compared with {}", counted(a.len(), "value"), b.len());
            self.report(Rule::ValueCount, right.at.or(left.at), message);
        }
    }

    /// The type of something that is any one of `values`.
    pub(super) fn unify<'v>(
        &mut self,
        values: impl Iterator<Item = &'v Value<'a>> + Clone,
    ) -> Option<Ty<'a>>
    where
        'a: 'v,
    {
        let kin = self.rules.types.kin;
        let text = Ty::named(self.rules.types.text);
        let mut common: Option<Ty<'a>> = None;
        for value in values.clone() {
            let ty = match (&value.ty, &value.form) {
                (Some(ty), _) => ty,
                (None, Form::Text(_)) if !self.rules.strict_types => &text,
                _ if value.adapts() => continue,
                _ => return None,
            };
            let Some(so_far) = &mut common else {
                common = Some(ty.clone());
                continue;
            };
            let (a, b) = (kin(&so_far.name), kin(&ty.name));
            let assumed = so_far.assumed || ty.assumed;
            if so_far.array == ty.array && (a == b || self.widens(b, a)) {
                so_far.modifiers =
                    if so_far.modifiers == ty.modifiers { ty.modifiers } else { &[] };
            } else if so_far.array == ty.array && self.widens(a, b) {
                *so_far = ty.clone();
            } else {
                if self.are_strangers(so_far, ty) {
                    let message = format!("`{ty}` stands where the other values are `{so_far}`");
                    self.report(Rule::TypeMismatch, value.at, message);
                }
                return None;
            }
            so_far.assumed = assumed;
        }
        let assumed = values.clone().any(|value| !matches!(value.form, Form::Text(_)));
        let is_text = self.rules.strict_types && values.clone().next().is_some();
        let common = common.or(is_text.then_some(Ty { assumed, ..text }))?;
        values.for_each(|value| self.adapt(value, &common));
        Some(common)
    }
}

/// False only for text that no version of PostgreSQL reads as this type.
fn may_spell(ty: &str, text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let unsigned = lower.trim_start_matches(['+', '-']);
    let digits = |extra: &str| {
        !unsigned.is_empty() && unsigned.chars().all(|c| c.is_ascii_digit() || extra.contains(c))
    };
    let radix = ["0x", "0o", "0b"].iter().any(|prefix| unsigned.starts_with(prefix));
    match ty {
        "int2" | "int4" | "int8" => radix || digits("_"),
        "numeric" | "float4" | "float8" => {
            radix || digits("_.e+- ") || ["nan", "inf", "infinity"].contains(&unsigned)
        }
        "bool" => {
            let words = ["true", "false", "yes", "no", "on", "off", "1", "0"];
            !lower.is_empty() && words.iter().any(|word| word.starts_with(&lower))
        }
        "uuid" => {
            let hex = lower.chars().filter(|c| !matches!(c, '-' | '{' | '}'));
            hex.clone().count() == 32 && hex.clone().all(|c| c.is_ascii_hexdigit())
        }
        "date" | "timestamp" | "timestamptz" => {
            let words = ["now", "today", "tomorrow", "yesterday", "infinity", "epoch"];
            lower.contains(|c: char| c.is_ascii_digit())
                || words.iter().any(|word| lower.contains(word))
        }
        "json" | "jsonb" => serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(),
        _ => true,
    }
}
