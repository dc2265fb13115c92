//! What `driver = sqlx` adds. It compiles with sqlx 0.8 and 0.9, and needs none of its macros.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use schemalint_core::model::Dialect;
use schemalint_core::render;

use super::input::Driver;
use super::module::Row;
use super::scope::{Scope, local};
use super::signature::Signature;

/// One function, which gives sqlx's own query with all its ways to fetch. It is as little code as
/// can be, since a crate may have thousands.
pub fn functions(scope: &Scope<'_>, signature: &Signature) -> TokenStream {
    let (generics, allowances) = (signature.generics(), signature.allowances());
    let Signature { names, types, fields, .. } = signature;
    let lifetime = if signature.borrows { quote!('q) } else { quote!('static) };
    let (database, arguments, row) = (database(scope), arguments(scope, &lifetime), local("row"));
    let bound = quote!(::sqlx::query::<#database>(Self::SQL) #(.bind(#names))*);
    let (returned, body) = if fields.is_empty() {
        (quote!(Query<#lifetime, #database, #arguments>), bound)
    } else {
        let values = fields.iter().enumerate().map(|(index, field)| {
            // PostgreSQL's types are exact, so a database that has drifted is caught. The others
            // convert, and an override is the user's word.
            let is_exact = scope.schema.dialect == Dialect::Postgres && !field.is_overridden;
            let get = if is_exact { quote!(try_get) } else { quote!(try_get_unchecked) };
            let name = &field.name;
            quote!(#name: ::sqlx::Row::#get(&#row, #index)?)
        });
        let row_type = row_type(scope);
        (
            quote!(Map<#lifetime, #database, fn(#row_type) -> ::sqlx::Result<Self>, #arguments>),
            quote!(#bound.try_map(|#row| ::core::result::Result::Ok(Self { #(#values),* }))),
        )
    };
    quote! {
        /// The query with its parameters bound, ready to run.
        #allowances
        pub fn bind #generics(#(#names: #types),*) -> ::sqlx::query::#returned {
            #body
        }
    }
}

/// `SqliteArguments` has a lifetime in sqlx 0.8 and none in 0.9. Only the result of a function type
/// may leave one out, so this trait takes it from there.
pub fn support(scope: &Scope<'_>) -> Option<TokenStream> {
    let name = support_name(scope)?;
    Some(quote! {
        #[doc(hidden)]
        #[allow(unreachable_pub, dead_code)]
        pub trait #name<'q> {
            type Output;
        }

        impl<'q, O, F: ::core::ops::FnOnce(&'q ()) -> O> #name<'q> for F {
            type Output = O;
        }
    })
}

fn support_name(scope: &Scope<'_>) -> Option<Ident> {
    let is_needed = scope.driver == Some(Driver::Sqlx) && scope.schema.dialect == Dialect::Sqlite;
    let first = scope.input.queries.first().filter(|_| is_needed)?;
    Some(format_ident!("__{}Arguments", first.item.name, span = proc_macro2::Span::call_site()))
}

fn arguments(scope: &Scope<'_>, lifetime: &TokenStream) -> TokenStream {
    match (support_name(scope), scope.schema.dialect) {
        (Some(name), _) => {
            quote!(<fn(&()) -> ::sqlx::sqlite::SqliteArguments as #name<#lifetime>>::Output)
        }
        (None, Dialect::Mysql) => quote!(::sqlx::mysql::MySqlArguments),
        (None, _) => quote!(::sqlx::postgres::PgArguments),
    }
}

fn database(scope: &Scope<'_>) -> TokenStream {
    match scope.schema.dialect {
        Dialect::Sqlite => quote!(::sqlx::Sqlite),
        Dialect::Mysql => quote!(::sqlx::MySql),
        Dialect::Postgres | Dialect::Lance => quote!(::sqlx::Postgres),
    }
}

fn row_type(scope: &Scope<'_>) -> TokenStream {
    match scope.schema.dialect {
        Dialect::Sqlite => quote!(::sqlx::sqlite::SqliteRow),
        Dialect::Mysql => quote!(::sqlx::mysql::MySqlRow),
        Dialect::Postgres | Dialect::Lance => quote!(::sqlx::postgres::PgRow),
    }
}

pub fn table_row(scope: &Scope<'_>, Row { columns, fields, generics }: &Row<'_>) -> TokenStream {
    let (database, row) = (database(scope), row_type(scope));
    quote! {
        impl<'r, #(#generics: ::sqlx::Decode<'r, #database> + ::sqlx::Type<#database>),*>
            ::sqlx::FromRow<'r, #row> for Row<#(#generics),*>
        {
            fn from_row(_row: &'r #row) -> ::sqlx::Result<Self> {
                ::core::result::Result::Ok(Self { #(#fields: ::sqlx::Row::try_get(_row, #columns)?,)* })
            }
        }
    }
}

pub fn enumeration(scope: &Scope<'_>, stored: &str, name: &Ident) -> TokenStream {
    let database = database(scope);
    let info = quote!(<#database as ::sqlx::Database>::TypeInfo);
    let decode = quote! {
        impl<'r> ::sqlx::Decode<'r, #database> for #name {
            fn decode(
                value: <#database as ::sqlx::Database>::ValueRef<'r>,
            ) -> ::core::result::Result<Self, ::sqlx::error::BoxDynError> {
                let text = <&str as ::sqlx::Decode<'r, #database>>::decode(value)?;
                text.parse::<Self>().map_err(::core::convert::Into::into)
            }
        }
    };
    if scope.schema.dialect != Dialect::Postgres {
        return quote! {
            #decode

            impl ::sqlx::Type<#database> for #name {
                fn type_info() -> #info {
                    <str as ::sqlx::Type<#database>>::type_info()
                }

                fn compatible(other: &#info) -> bool {
                    <str as ::sqlx::Type<#database>>::compatible(other)
                }
            }
        };
    }
    // sqlx hands the name to the server as SQL.
    let is_plain =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_.".contains(&byte);
    let spelled = if stored.bytes().all(is_plain) {
        stored.to_owned()
    } else {
        render::quote::qualified(Dialect::Postgres, stored)
    };
    quote! {
        #decode

        impl ::sqlx::Type<#database> for #name {
            fn type_info() -> #info {
                ::sqlx::postgres::PgTypeInfo::with_name(#spelled)
            }
        }

        impl ::sqlx::postgres::PgHasArrayType for #name {
            fn array_type_info() -> #info {
                ::sqlx::postgres::PgTypeInfo::array_of(#spelled)
            }
        }

        impl<'q> ::sqlx::Encode<'q, #database> for #name {
            fn encode_by_ref(
                &self,
                buffer: &mut ::sqlx::postgres::PgArgumentBuffer,
            ) -> ::core::result::Result<::sqlx::encode::IsNull, ::sqlx::error::BoxDynError> {
                <&str as ::sqlx::Encode<'q, #database>>::encode(self.as_str(), buffer)
            }
        }
    }
}
