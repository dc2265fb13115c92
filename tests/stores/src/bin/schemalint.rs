//! `cargo schemalint` with the store commands, for the tests to run.

fn main() -> std::process::ExitCode {
    cargo_schemalint::main()
}
