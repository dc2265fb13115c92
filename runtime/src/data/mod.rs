//! Reading rows, computing the values that a change gives them, and holding them to rules.

mod rows;
mod rules;
mod undo;
mod values;
mod view;

pub(crate) use rows::slots;
pub(crate) use rules::Rule;
pub(crate) use undo::Join;
pub(crate) use values::Values;
pub(crate) use view::View;
