//! The command with feature `live`, built within this package so that its tests can run it.

fn main() -> std::process::ExitCode {
    cargo_schemalint::main()
}
