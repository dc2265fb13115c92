//! The one renderer of schemas. In every format a user's name stays a name.

mod mermaid;
pub mod phrase;
pub mod quote;
mod sql;
mod text;
mod yaml;

pub use mermaid::mermaid;
pub use sql::sql;
pub use text::text;
pub use yaml::yaml;
