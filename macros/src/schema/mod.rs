//! `schema!`.

mod arrow;
mod enums;
mod input;
mod module;
mod query;
mod rusqlite;
mod scope;
mod signature;
mod sqlx;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use schemalint_core::model::Dialect;

use crate::catalog::{Catalog, Database};
use crate::check::Checker;
use crate::expansion::{Expansion, Site};
use input::{Driver, Header, Input, Item};
use scope::Scope;

pub fn expand(site: &Site, input: TokenStream) -> TokenStream {
    let mut expansion = Expansion::new(site);
    let mut input: Input = expansion.accept(syn::parse2(input)).unwrap_or_default();
    expansion.errors.append(&mut input.errors);
    let catalog =
        if input.lacks_header { None } else { expansion.catalog(input.options.from.as_ref()) };
    let generated = catalog.and_then(|catalog| generate(&mut expansion, &catalog, &input));
    let items = generated.unwrap_or_else(|| stubs(&mut expansion, &input));
    let rest = expansion.finish();
    quote!(#items #rest)
}

fn generate(
    expansion: &mut Expansion<'_>,
    catalog: &Catalog,
    input: &Input,
) -> Option<TokenStream> {
    let mut checker = Checker::new(catalog, expansion);
    let open = checker.open(input.options.database.as_ref())?;
    let span = match &input.header {
        Some(Header::Module(item)) => item.name.span(),
        _ => Span::call_site(),
    };
    let database = checker.expansion.accept(catalog.one_of(open, span, "mod db for"))?;
    checker.expansion.accept(suits(input, database))?;
    let scope = Scope::new(input, database);
    let mut items = match &input.header {
        Some(Header::Module(item)) => module::expand(checker.expansion, &scope, item),
        _ => TokenStream::new(),
    };
    items.extend(scope.sqlx.as_ref().map(|shared| shared.items(&scope)));
    for query in &input.queries {
        items.extend(query::expand(&mut checker, catalog, &scope, query));
    }
    Some(items)
}

/// Whether the driver and `arrow` are for the database's engine.
fn suits(input: &Input, Database { name, schema }: Database<'_>) -> syn::Result<()> {
    let dialect = schema.dialect;
    let refusal = |what: &str| format!("{what}, and database `{name}` is {dialect}");
    match (input.driver, &input.arrow) {
        (Some((Driver::Rusqlite, span)), _) if dialect != Dialect::Sqlite => {
            Err(syn::Error::new(span, refusal("rusqlite is for sqlite")))
        }
        (Some((Driver::Sqlx, span)), _) if dialect == Dialect::Lance => {
            Err(syn::Error::new(span, refusal("sqlx is for postgres, sqlite and mysql")))
        }
        (_, Some(path)) if dialect != Dialect::Lance => {
            Err(syn::Error::new_spanned(path, refusal("`arrow` is for lance")))
        }
        _ => Ok(()),
    }
}

/// The module and the queries, where nothing could be generated. Each holds the same error, which
/// rustc shows only once.
fn stubs(expansion: &mut Expansion<'_>, input: &Input) -> TokenStream {
    let error = expansion.errors.pop().unwrap_or_else(|| {
        syn::Error::new(Span::call_site(), "there is no schema, for the reason given above")
    });
    let error = error.into_compile_error();
    let module = match &input.header {
        Some(Header::Module(Item { visibility, name, .. })) => {
            quote!(#visibility mod #name { #error })
        }
        _ => error.clone(),
    };
    let queries = input.queries.iter().map(|query| query::stub(&query.item, &error));
    quote!(#module #(#queries)*)
}
