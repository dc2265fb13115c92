//! One call of a macro: where it stands, the files that it depends on, and its errors.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use schemalint_core::build;
use syn::LitStr;

use crate::catalog::{self, Catalog};

/// All that a macro takes from its process.
#[derive(Debug, Clone, Default)]
pub struct Site {
    /// The folder of the crate's manifest.
    pub package: PathBuf,
    /// The calling file. rust-analyzer does not always tell.
    pub file: Option<PathBuf>,
    /// The resolved schemas that the build plugin wrote.
    pub resolved: Option<PathBuf>,
    /// The workspace root that the build plugin found, as seen from `package`.
    pub root: Option<String>,
}

impl Site {
    pub fn current() -> Self {
        let absolute = |path: PathBuf| std::path::absolute(&path).unwrap_or(path);
        let package = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| ".".into());
        Self {
            package: absolute(package.into()),
            file: proc_macro::Span::call_site().local_file().map(absolute),
            resolved: std::env::var_os(build::SCHEMA_VARIABLE).map(|path| absolute(path.into())),
            root: std::env::var(build::ROOT_VARIABLE).ok(),
        }
    }
}

pub struct Expansion<'a> {
    pub site: &'a Site,
    pub errors: Vec<syn::Error>,
    tracked: Vec<PathBuf>,
}

impl<'a> Expansion<'a> {
    pub fn new(site: &'a Site) -> Self {
        Self { site, errors: Vec::new(), tracked: Vec::new() }
    }

    pub fn error(&mut self, span: Span, message: impl Display) {
        self.errors.push(syn::Error::new(span, message));
    }

    /// The value of `result`, or else its error is kept.
    pub fn accept<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    /// Makes the crate compile again when the file changes.
    pub fn track(&mut self, path: PathBuf) {
        self.tracked.push(path);
    }

    /// The schemas to check against. Only the call that loads them tracks their files and says why
    /// there are none: once is enough for a crate, and a thousand times would be slow and noisy.
    pub fn catalog(&mut self, from: Option<&LitStr>) -> Option<Arc<Catalog>> {
        let loaded = catalog::load(self.site, from.map(LitStr::value));
        self.tracked.extend(loaded.newly_read);
        if let (Err(message), true) = (&loaded.catalog, loaded.is_new) {
            self.error(from.map_or_else(Span::call_site, LitStr::span), message);
        }
        loaded.catalog.ok()
    }

    /// The errors and the tracked files, as items.
    pub fn finish(self) -> TokenStream {
        let errors = self.errors.into_iter().map(syn::Error::into_compile_error);
        let paths = self.tracked.iter().filter_map(|path| path.to_str());
        quote!(#(#errors)* #(const _: &[u8] = ::core::include_bytes!(#paths);)*)
    }
}
