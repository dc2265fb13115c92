//! Reads Rust as tokens: which files are compiled, what their strings evaluate to, and which of
//! those strings are SQL. It knows nothing of schemas.

mod bindings;
mod branches;
mod builder;
mod code;
mod comments;
mod eval;
mod find;
mod format;
mod guards;
mod items;
mod legacy;
mod lex;
mod literal;
mod loops;
mod macros;
mod modules;
mod own;
mod role;
mod syntax;

pub use bindings::{Local, module_name};
pub use branches::Branch;
pub use code::{Code, RustFile};
pub use eval::Evaluator;
pub use items::{Item, ItemKind, attributes};
pub use lex::Kind;
pub use syntax::{Syntax, Tokens};

pub(crate) use code::leading_name;
pub(crate) use comments::directives;
pub(crate) use find::find_sql;
pub(crate) use format::open_template;
pub(crate) use guards::{Guard, connects, guard, imported_dialects};
pub(crate) use role::expects_failure;
