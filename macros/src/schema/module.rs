//! The generated module: the embedded schema, the enums, and a module for each table.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use schemalint_core::baseline::Baseline;
use schemalint_core::model::{Column, Table};
use schemalint_core::render::phrase;

use super::input::{Driver, Item};
use super::scope::{Place, Scope, documentation, optional};
use super::{arrow, enums, rusqlite, sqlx};
use crate::expansion::Expansion;
use crate::names::{self, Case};

/// A table's row, as a driver needs to know it.
pub struct Row<'a> {
    pub columns: Vec<&'a str>,
    pub fields: Vec<Ident>,
    /// A type parameter for each column whose Rust type is left to the user.
    pub generics: Vec<Ident>,
}

pub fn expand(expansion: &mut Expansion<'_>, scope: &Scope<'_>, item: &Item) -> TokenStream {
    let Item { attributes, visibility, name } = item;
    let (derives, attributes): (Vec<_>, Vec<_>) =
        attributes.iter().partition(|attribute| attribute.path().is_ident("derive"));
    let derives = quote!(#(#derives)*);
    let about = item.documentation_or(&format!("The schema of database `{}`.", scope.database));
    let json = Baseline::of(scope.database, scope.schema.clone()).to_json();

    let named = scope.schema.enums.iter().zip(&scope.enums);
    let enum_derives =
        item.underived(&["Debug", "Clone", "Copy", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"]);
    let enum_derives = quote!(#enum_derives #derives);
    let enums = named.map(|(declared, name)| enums::expand(scope, declared, name, &enum_derives));

    let tables: Vec<&Table> =
        scope.schema.tables.values().map(|table| &**table).filter(|one| !one.temporary).collect();
    let stored: Vec<&str> = tables.iter().map(|table| table.name.as_str()).collect();
    let taken: Vec<String> = scope.enums.iter().map(Ident::to_string).collect();
    let taken: Vec<&str> = taken.iter().map(String::as_str).collect();
    // A type of the user's may have nothing but `Debug`, and a derive only asks for what it adds.
    let has_own_types = !scope.input.types.is_empty();
    let defaults: &[&str] =
        if has_own_types { &["Debug"] } else { &["Debug", "Clone", "PartialEq"] };
    let row_derives = item.underived(defaults);
    let row_derives = quote!(#row_derives #derives);
    // The user's paths mean what they mean where the macro stands.
    let has_paths = has_own_types || !derives.is_empty() || scope.input.arrow.is_some();
    let import = |path| has_paths.then(|| quote!(#[allow(unused_imports)] use #path::*;));
    let (outer_import, inner_import) = (import(quote!(super)), import(quote!(super::super)));
    let modules = names::assign(&stored, Case::Snake, &taken).into_iter().zip(tables);
    let modules = modules.map(|(name, table)| {
        let about = described(table.description.as_deref(), &format!("`{}`.", table.name));
        let items = table_items(scope, table, &row_derives);
        let arrow = scope.input.arrow.as_ref().and_then(|path| {
            let function = arrow::function(path, table);
            expansion.accept(function.map_err(|message| syn::Error::new_spanned(path, message)))
        });
        quote!(#about pub mod #name { #inner_import #items #arrow })
    });
    quote! {
        #about
        #(#attributes)*
        #[allow(dead_code, non_camel_case_types, rustdoc::all, clippy::all, clippy::pedantic, clippy::nursery)]
        #visibility mod #name {
            #outer_import
            /// The resolved schema, in the baseline's versioned JSON, as the runtime takes it.
            pub const SCHEMA: &str = #json;
            #(#enums)*
            #(#modules)*
        }
    }
}

fn table_items(scope: &Scope<'_>, table: &Table, derives: &TokenStream) -> TokenStream {
    let columns: Vec<&Column> = table.columns.iter().filter(|column| !column.hidden).collect();
    let stored: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let constants = names::assign(&stored, Case::Upper, &["TABLE", "COLUMNS"]);
    let fields = names::assign(&stored, Case::Snake, &[]);
    let mut row = Row { columns: stored, fields, generics: Vec::new() };
    let mut types = Vec::new();
    for (column, parameter) in columns.iter().zip(type_parameters(&row.columns)) {
        let known = scope.of_column(&column.ty).and_then(|ty| scope.owned(&ty, Place::Table).ok());
        let ty = known.unwrap_or_else(|| {
            row.generics.push(parameter.clone());
            parameter.into_token_stream()
        });
        types.push(if column.nullable { optional(&ty) } else { ty });
    }
    let about = |column: &&Column| {
        let declared = format!("`{}: {}`", column.name, phrase::column(column));
        described(column.description.as_deref(), &declared)
    };
    let abouts: Vec<_> = columns.iter().map(about).collect();
    let reader = scope.driver.map(|driver| match driver {
        Driver::Sqlx => sqlx::table_row(scope, &row),
        Driver::Rusqlite => rusqlite::table_row(&row),
    });
    let (name, Row { columns, fields, generics }) = (&table.name, &row);
    quote! {
        /// The table's name.
        pub const TABLE: &str = #name;
        /// Its columns' names, in order.
        pub const COLUMNS: &[&str] = &[#(#columns),*];
        #(#abouts pub const #constants: &str = #columns;)*

        /// One of its rows.
        #derives
        pub struct Row<#(#generics),*> {
            #(#abouts pub #fields: #types,)*
        }
        #reader
    }
}

fn type_parameters(columns: &[&str]) -> Vec<Ident> {
    let names: Vec<String> = columns.iter().map(|name| format!("{name}_type")).collect();
    names::assign(&names.iter().map(String::as_str).collect::<Vec<_>>(), Case::Camel, &[])
}

/// The schema's own description where there is one.
pub fn described(description: Option<&str>, otherwise: &str) -> TokenStream {
    documentation(description.filter(|text| !text.trim().is_empty()).unwrap_or(otherwise))
}
