//! `db = "app"` and `from = "schema.json"`, which say what a macro checks against.

use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token};

#[derive(Default)]
pub struct Options {
    pub database: Option<LitStr>,
    pub from: Option<LitStr>,
}

impl Options {
    /// Where the value of the option with this name goes.
    pub fn slot(&mut self, name: &Ident) -> Option<&mut Option<LitStr>> {
        match name.to_string().as_str() {
            "db" => Some(&mut self.database),
            "from" => Some(&mut self.from),
            _ => None,
        }
    }
}

/// The options before a macro's other arguments, each with its comma.
impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut options = Self::default();
        while input.peek2(Token![=]) {
            let name: Ident = input.parse()?;
            let unknown = || syn::Error::new(name.span(), "the options are `db` and `from`");
            let slot = options.slot(&name).ok_or_else(unknown)?;
            input.parse::<Token![=]>()?;
            set_once(slot, input.parse()?, &name)?;
            input.parse::<Token![,]>()?;
        }
        Ok(options)
    }
}

pub fn set_once<T>(slot: &mut Option<T>, value: T, name: &Ident) -> syn::Result<()> {
    match slot.replace(value) {
        Some(_) => Err(syn::Error::new(name.span(), format!("`{name}` is given twice"))),
        None => Ok(()),
    }
}
