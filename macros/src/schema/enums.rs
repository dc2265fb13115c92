//! A Rust enum for one of the schema's.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use schemalint_core::model::Enum;

use super::input::Driver;
use super::module::described;
use super::scope::{Scope, documentation};
use super::{rusqlite, sqlx};
use crate::names::{self, Case};

pub fn expand(
    scope: &Scope<'_>,
    (stored, declared): (&String, &Enum),
    name: &Ident,
    derives: &TokenStream,
) -> TokenStream {
    let values: Vec<&str> = declared.values.iter().map(String::as_str).collect();
    let variants = names::assign(&values, Case::Camel, &["ALL"]);
    let about = described(declared.description.as_deref(), &format!("The enum `{stored}`."));
    let abouts = values.iter().map(|value| documentation(&format!("`'{value}'`")));
    let driver = scope.driver.map(|driver| match driver {
        Driver::Sqlx => sqlx::enumeration(scope, stored, name),
        Driver::Rusqlite => rusqlite::enumeration(name),
    });
    quote! {
        #about
        #derives
        pub enum #name {
            #(#abouts #variants,)*
        }

        impl #name {
            /// Every value, in the schema's order.
            pub const ALL: &'static [Self] = &[#(Self::#variants),*];

            /// The value as it is stored.
            pub const fn as_str(&self) -> &'static str {
                match *self {
                    #(Self::#variants => #values,)*
                }
            }
        }

        impl ::core::convert::AsRef<str> for #name {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        impl ::core::fmt::Display for #name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl ::core::str::FromStr for #name {
            type Err = ::std::string::String;

            fn from_str(text: &str) -> ::core::result::Result<Self, ::std::string::String> {
                let found = Self::ALL.iter().find(|value| value.as_str() == text);
                found.copied().ok_or_else(|| ::std::format!("enum `{}` has no value {:?}", #stored, text))
            }
        }

        #driver
    }
}
