//! Resolves the migrations for the macros, and checks the SQL in plain strings.

fn main() {
    schemalint_core::build::check();
}
