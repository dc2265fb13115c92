//! The schema model and everything that is decided from it.
//!
//! Sources resolve to a [`model::Schema`], two schemas differ in changes, and a schema and a
//! statement give an [`analyze::Analysis`]. The command, the macros, the build plugin and the
//! Lance runtime are fronts on these.

pub mod build;
pub mod config;
pub mod directive;
pub mod files;
pub mod finding;
pub mod lance;
pub mod migrations;
pub mod model;
pub mod root;
pub mod rules;
pub mod source;
pub mod suggest;
pub mod text;
pub mod yaml;

#[cfg(feature = "build")]
mod bind;
#[cfg(feature = "build")]
mod discover;
#[cfg(feature = "build")]
pub mod fix;
#[cfg(feature = "build")]
pub mod found;
#[cfg(feature = "build")]
pub mod patched;
#[cfg(feature = "build")]
pub mod project;
#[cfg(feature = "build")]
pub mod rust;
#[cfg(feature = "build")]
pub mod shape;
#[cfg(feature = "build")]
mod usage;
#[cfg(feature = "build")]
pub mod words;
#[cfg(feature = "build")]
pub mod workspace;

pub mod replay;
pub mod sql;

pub mod analyze;

pub mod baseline;
pub mod declared;
pub mod diff;
pub mod drift;
pub mod lint;
pub mod render;
pub mod resolve;
