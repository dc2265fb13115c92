//! Developer tasks, run as `cargo xtask TASK`.

mod servers;

use std::ffi::OsString;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Starts throwaway servers, and runs the engine tests or COMMAND with their URLs set.
    Servers {
        #[arg(last = true)]
        command: Vec<OsString>,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Servers { command } => servers::run(&command),
    }
}
