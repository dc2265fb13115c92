//! What is known of an expression: its type, whether it can be NULL, and where it comes from.

use std::borrow::Cow;

use sqlparser::tokenizer::Span;

use crate::model::{Column, Schema, SqlType, Table, Type};

/// A [`SqlType`] that borrows from the schema.
#[derive(Debug, Clone)]
pub(super) struct Ty<'a> {
    pub name: Cow<'a, str>,
    pub modifiers: &'a [String],
    pub array: bool,
    /// It rests on a parameter's type, which a driver may declare otherwise, or on a type that the
    /// schema does not spell in SQL. No mismatch is reported for it.
    pub assumed: bool,
}

impl<'a> Ty<'a> {
    /// From a name such as `int8` or `text[]`.
    pub(super) fn named(name: &'a str) -> Self {
        let element = name.strip_suffix("[]");
        let name = Cow::Borrowed(element.unwrap_or(name));
        Self { name, modifiers: &[], array: element.is_some(), assumed: false }
    }

    /// The type of a value that is declared as `ty`.
    pub(super) fn declared(schema: &'a Schema, ty: &'a Type) -> Option<Self> {
        Self::spelled(schema, ty).map(|ty| ty.base(schema))
    }

    fn spelled(schema: &'a Schema, ty: &'a Type) -> Option<Self> {
        match ty {
            Type::Sql(ty) if ty.name.is_empty() => None,
            Type::Sql(SqlType { name, modifiers, array }) => {
                Some(Self { name: Cow::Borrowed(name), modifiers, array: *array, assumed: false })
            }
            other => Some(Self { assumed: true, ..other.to_sql(schema.dialect)?.into() }),
        }
    }

    /// What a domain is a domain of.
    pub(super) fn base(mut self, schema: &'a Schema) -> Self {
        for _ in 0..schema.types.len() {
            match schema.types.get(&*self.name).map(|named| &named.ty) {
                Some(ty @ Type::Sql(_)) if !self.array => match Self::spelled(schema, ty) {
                    Some(base) => self = base,
                    None => break,
                },
                _ => break,
            }
        }
        self
    }

    pub(super) fn element(self) -> Option<Self> {
        self.array.then_some(Self { array: false, ..self })
    }

    pub(super) fn listed(self) -> Self {
        Self { array: true, ..self }
    }

    pub(super) fn into_sql(self) -> SqlType {
        let name = Cow::Owned(self.name.into_owned());
        SqlType { name, modifiers: self.modifiers.to_vec(), array: self.array }
    }
}

impl From<SqlType> for Ty<'_> {
    fn from(ty: SqlType) -> Self {
        Self { name: ty.name, modifiers: &[], array: ty.array, assumed: false }
    }
}

impl std::fmt::Display for Ty<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.name, if self.array { "[]" } else { "" })
    }
}

/// A column of one of the schema's tables.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stored<'a> {
    pub table: &'a Table,
    pub column: &'a Column,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Value<'a> {
    pub ty: Option<Ty<'a>>,
    /// `Some(false)` only where it can never be NULL.
    pub nullable: Option<bool>,
    pub form: Form<'a>,
    /// A token of the expression, for a problem to point at.
    pub at: Option<&'a Span>,
}

#[derive(Debug, Clone, Default)]
pub(super) enum Form<'a> {
    #[default]
    Computed,
    Column(Stored<'a>),
    /// By its slot in `Parameters`.
    Parameter(usize),
    /// A string literal, which takes its type from where it stands.
    Text(&'a str),
    Null,
    /// The word `DEFAULT`.
    Default,
    /// Run-time text, or a wildcard: it may stand for several values.
    Several,
    /// Values in parentheses.
    Row(Vec<Value<'a>>),
    /// A subquery that has other than one column.
    Subquery(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    pub(super) fn new(ty: Option<Ty<'a>>, nullable: Option<bool>) -> Self {
        Self { ty, nullable, form: Form::Computed, at: None }
    }

    pub(super) fn of(name: &'a str, nullable: Option<bool>) -> Self {
        Self::new(Some(Ty::named(name)), nullable)
    }

    pub(super) fn formed(form: Form<'a>) -> Self {
        Self { form, ..Self::default() }
    }

    /// The same value, pointing at `at` if it points nowhere yet.
    pub(super) fn or_at(self, at: Option<&'a Span>) -> Self {
        Self { at: self.at.or(at), ..self }
    }

    /// Whether it has no type of its own, and takes the one that its place asks for.
    pub(super) fn adapts(&self) -> bool {
        match self.form {
            Form::Text(_) | Form::Null | Form::Default => true,
            Form::Parameter(_) => self.ty.is_none(),
            _ => false,
        }
    }

    /// The values of a row, if their number is known.
    pub(super) fn parts(&self) -> Option<&[Self]> {
        match &self.form {
            Form::Several => None,
            Form::Row(parts) | Form::Subquery(parts) => {
                (!parts.iter().any(Self::is_several)).then_some(parts)
            }
            _ => Some(std::slice::from_ref(self)),
        }
    }

    pub(super) fn is_row(&self) -> bool {
        matches!(self.form, Form::Row(_) | Form::Subquery(_))
    }

    pub(super) fn is_several(&self) -> bool {
        matches!(self.form, Form::Several)
    }
}

/// The nullability of something that is NULL when any of these is.
pub(super) fn any_null(parts: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut sum = Some(false);
    for part in parts {
        if part == Some(true) {
            return part;
        }
        sum = sum.and(part);
    }
    sum
}

/// The nullability of something that is NULL when all of these are.
pub(super) fn all_null(parts: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let not = |nullable: Option<bool>| nullable.map(|nullable| !nullable);
    not(any_null(parts.into_iter().map(not)))
}
