//! Functions in `FROM`.

use std::borrow::Cow;

use sqlparser::ast::{self, FunctionArg, FunctionArgExpr};

use super::Access;
use super::analyzer::{Analyzer, has_hole, name_parts};
use super::catalog::Owner;
use super::scope::{Doubt, Field, Relation, Shape};
use super::value::{Ty, Value};
use crate::model::{Routine, Type};

impl<'a> Analyzer<'a> {
    pub(super) fn table_function(
        &mut self,
        name: &'a ast::ObjectName,
        arguments: &'a [FunctionArg],
        alias: Option<&'a ast::TableAlias>,
    ) -> Relation<'a> {
        let Some((namespace, ident)) = name_parts(name) else {
            return Relation::new(None, Shape::unknown(Doubt::Syntax));
        };
        let own = self.name(ident);
        let key = self.schema.dialect.key(&own).into_owned();
        if self.rules.flat_from {
            return self.virtual_table(namespace, ident, &key, arguments);
        }
        let values = self.arguments(arguments, None);
        if key == "unnest" {
            return self.unnest(values, alias);
        }
        let value = self.call_result(namespace, ident, &values);
        let routines: Vec<_> = self.routines(namespace, ident).collect();
        let shape = if let Some(shape) = self.defined_columns(alias) {
            Some(shape)
        } else if let [routine] = routines[..] {
            self.routine_columns(routine, &ident.value)
        } else if !routines.is_empty() || has_hole(&own) {
            Some(Shape::unknown(Doubt::Undescribed(&ident.value)))
        } else if let Some(shape) = self.rules.catalog.function(&key, &ident.value) {
            Some(shape)
        } else {
            self.columns_of_value(&value, &ident.value)
        };
        match shape {
            Some(shape) => {
                Relation { scalar: shape.width() == Some(1), ..Relation::new(Some(own), shape) }
            }
            None => self.one_column(own, value, alias),
        }
    }

    /// On SQLite a table function is a virtual table, and its arguments filter hidden columns.
    fn virtual_table(
        &mut self,
        namespace: Option<&'a ast::Ident>,
        ident: &'a ast::Ident,
        key: &str,
        arguments: &'a [FunctionArg],
    ) -> Relation<'a> {
        for argument in arguments {
            if let FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) = argument {
                self.scope_mut().deferred.push(expr);
            }
        }
        if self.find_table(None, key).is_some() || self.schema.removal(key, None).is_some() {
            return self.table_named(namespace, ident, Access::Read);
        }
        let known = self.built_in(None, key, &ident.value);
        self.analysis.uses_catalog |= matches!(known, Some((_, Owner::Engine)));
        let shape =
            self.rules.catalog.function(key, &ident.value).or(known.map(|(shape, _)| shape));
        let shape = shape.unwrap_or(Shape::unknown(Doubt::Undescribed(&ident.value)));
        Relation::new(Some(self.name(ident)), shape)
    }

    pub(super) fn unnest(
        &mut self,
        arrays: Vec<Value<'a>>,
        alias: Option<&'a ast::TableAlias>,
    ) -> Relation<'a> {
        let mut shape = Shape::default();
        for array in &arrays {
            let value = Value::new(array.ty.clone().and_then(Ty::element), None);
            // An array of rows gives a column for each of their fields.
            match self.columns_of_value(&value, "unnest") {
                None if arrays.len() == 1 => return self.one_column("unnest".into(), value, alias),
                None => shape.fields.push(Field::new("unnest", value)),
                Some(row) => {
                    shape.fields.extend(row.fields);
                    shape.doubt = shape.doubt.or(row.doubt);
                }
            }
        }
        Relation::new(Some("unnest".into()), self.defined_columns(alias).unwrap_or(shape))
    }

    /// The column takes the alias of the table.
    fn one_column(
        &self,
        function: Cow<'a, str>,
        value: Value<'a>,
        alias: Option<&'a ast::TableAlias>,
    ) -> Relation<'a> {
        let name = alias.map_or(function.clone(), |alias| self.name(&alias.name));
        Relation {
            scalar: true,
            ..Relation::new(Some(function), Shape::new(vec![Field::new(name, value)]))
        }
    }

    /// `AS t (id int, name text)`.
    fn defined_columns(&self, alias: Option<&'a ast::TableAlias>) -> Option<Shape<'a>> {
        let columns = alias.map(|alias| &alias.columns).filter(|columns| !columns.is_empty())?;
        let fields =
            columns.iter().map(|it| Some(self.typed_field(&it.name, it.data_type.as_ref()?)));
        fields.collect::<Option<_>>().map(Shape::new)
    }

    fn typed_field(&self, name: &'a ast::Ident, data_type: &'a ast::DataType) -> Field<'a> {
        Field::new(self.name(name), Value::new(self.cast_type(data_type), None))
    }

    fn routine_columns(&self, routine: &'a Routine, written: &'a str) -> Option<Shape<'a>> {
        if routine.columns.is_empty() {
            let value = Value::new(Ty::declared(self.schema, &routine.returns), None);
            return self.columns_of_value(&value, written);
        }
        let fields = routine.columns.iter().map(|column| {
            Field::new(&*column.name, Value::new(Ty::declared(self.schema, &column.ty), None))
        });
        Some(Shape::new(fields.collect()))
    }

    /// The fields of a value that is, or may be, a row; none for a plain value.
    pub(super) fn columns_of_value(&self, value: &Value<'a>, source: &'a str) -> Option<Shape<'a>> {
        let unknown = Some(Shape::unknown(Doubt::Undescribed(source)));
        let Some(ty) = &value.ty else { return unknown };
        if ty.array || self.is_plain(ty) {
            return None;
        }
        if let Some(Type::Struct(members)) = self.schema.types.get(&*ty.name).map(|named| &named.ty)
        {
            let fields = members.iter().map(|member| {
                Field::new(&*member.name, Value::new(Ty::declared(self.schema, &member.ty), None))
            });
            return Some(Shape::new(fields.collect()));
        }
        let Some(table) = self.find_table(None, &ty.name) else { return unknown };
        let mut shape = Shape { lineage: vec![table], ..Shape::of_table(self.schema, table) };
        // A row that is not read from the table is not held to its constraints.
        shape.fields.iter_mut().for_each(|field| field.value.nullable = None);
        Some(shape)
    }

    pub(super) fn json_table(
        &mut self,
        json: &'a ast::Expr,
        columns: &'a [ast::JsonTableColumn],
    ) -> Relation<'a> {
        self.expr(json);
        let mut shape = Shape::default();
        let mut waiting: Vec<_> = columns.iter().rev().collect();
        while let Some(column) = waiting.pop() {
            match column {
                ast::JsonTableColumn::Named(it) => {
                    shape.fields.push(self.typed_field(&it.name, &it.r#type))
                }
                ast::JsonTableColumn::ForOrdinality(name) => {
                    shape.fields.push(Field::new(self.name(name), Value::default()));
                }
                ast::JsonTableColumn::Nested(nested) => waiting.extend(nested.columns.iter().rev()),
            }
        }
        Relation::new(Some("json_table".into()), shape)
    }

    pub(super) fn xml_table(
        &mut self,
        rows: &'a ast::Expr,
        passing: &'a ast::XmlPassingClause,
        columns: &'a [ast::XmlTableColumn],
    ) -> Relation<'a> {
        for expr in passing.arguments.iter().map(|argument| &argument.expr).chain([rows]) {
            self.expr(expr);
        }
        let fields = columns.iter().map(|column| match &column.option {
            ast::XmlTableColumnOption::NamedInfo { r#type, .. } => {
                self.typed_field(&column.name, r#type)
            }
            ast::XmlTableColumnOption::ForOrdinality => {
                Field::new(self.name(&column.name), Value::default())
            }
        });
        Relation::new(Some("xmltable".into()), Shape::new(fields.collect()))
    }
}
