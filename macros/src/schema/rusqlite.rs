//! What `driver = rusqlite` adds.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::module::Row;
use super::scope::local;
use super::signature::Signature;

pub fn functions(text: &str, signature: &Signature) -> TokenStream {
    let (generics, allowances) = (signature.generics(), signature.allowances());
    let Signature { names, types, fields, .. } = signature;
    let [connection, statement, row] = ["connection", "statement", "row"].map(local);
    let places = (1..=names.len()).map(|number| {
        // To SQLite `$2` is a name, and it is numbered by where it first stands.
        let name = format!("${number}");
        if text.contains(&name) {
            quote!(#statement.parameter_index(#name)?.unwrap_or(#number))
        } else {
            quote!(#number)
        }
    });
    let mutability = (!names.is_empty()).then(|| quote!(mut));
    let lifetime = signature.borrows.then(|| quote!('q));
    let bind = quote! {
        /// The statement, prepared and bound.
        #allowances
        pub fn bind<'c, #lifetime>(#connection: &'c ::rusqlite::Connection, #(#names: #types),*) -> ::rusqlite::Result<::rusqlite::Statement<'c>> {
            let #mutability #statement = #connection.prepare(Self::SQL)?;
            #(#statement.raw_bind_parameter(#places, #names)?;)*
            ::core::result::Result::Ok(#statement)
        }
    };
    let inputs = quote!(#generics(#connection: &::rusqlite::Connection, #(#names: #types),*));
    let bound = quote!(Self::bind(#connection, #(#names),*)?);
    if fields.is_empty() {
        return quote! {
            #bind

            /// Runs it, and gives the number of rows that it changed.
            #allowances
            pub fn execute #inputs -> ::rusqlite::Result<usize> {
                #bound.raw_execute()
            }
        };
    }
    let (indexes, fields) = (0..fields.len(), fields.iter().map(|field| &field.name));
    quote! {
        #bind

        /// Reads one row of its result.
        pub fn from_row(#row: &::rusqlite::Row<'_>) -> ::rusqlite::Result<Self> {
            ::core::result::Result::Ok(Self { #(#fields: #row.get(#indexes)?,)* })
        }

        /// Every row.
        #allowances
        pub fn fetch_all #inputs -> ::rusqlite::Result<::std::vec::Vec<Self>> {
            #bound.raw_query().mapped(Self::from_row).collect()
        }

        /// The first row, if there is one.
        #allowances
        pub fn fetch_optional #inputs -> ::rusqlite::Result<::core::option::Option<Self>> {
            #bound.raw_query().mapped(Self::from_row).next().transpose()
        }

        /// The first row, or `QueryReturnedNoRows`.
        #allowances
        pub fn fetch_one #inputs -> ::rusqlite::Result<Self> {
            Self::fetch_optional(#connection, #(#names),*)?.ok_or(::rusqlite::Error::QueryReturnedNoRows)
        }
    }
}

pub fn table_row(Row { columns, fields, generics }: &Row<'_>) -> TokenStream {
    quote! {
        impl<#(#generics: ::rusqlite::types::FromSql),*> Row<#(#generics),*> {
            /// Reads each column by its name.
            pub fn from_row(_row: &::rusqlite::Row<'_>) -> ::rusqlite::Result<Self> {
                ::core::result::Result::Ok(Self { #(#fields: _row.get(#columns)?,)* })
            }
        }
    }
}

pub fn enumeration(name: &Ident) -> TokenStream {
    quote! {
        impl ::rusqlite::ToSql for #name {
            fn to_sql(&self) -> ::rusqlite::Result<::rusqlite::types::ToSqlOutput<'_>> {
                ::rusqlite::ToSql::to_sql(self.as_str())
            }
        }

        impl ::rusqlite::types::FromSql for #name {
            fn column_result(value: ::rusqlite::types::ValueRef<'_>) -> ::rusqlite::types::FromSqlResult<Self> {
                let parsed = value.as_str()?.parse::<Self>();
                parsed.map_err(|error| ::rusqlite::types::FromSqlError::Other(error.into()))
            }
        }
    }
}
