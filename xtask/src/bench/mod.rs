//! `cargo xtask bench`: times the product beside its peers.

mod check;
mod macros;
mod measure;
mod workload;

use std::path::PathBuf;

use workload::Workload;

use crate::cargo;

#[derive(clap::Subcommand)]
pub enum Bench {
    /// Times `check` beside sqlshield and sqlc, where they are on PATH, and beside `cargo metadata`.
    Check {
        /// Also time these workspaces.
        workspaces: Vec<PathBuf>,
    },
    /// Times `check` with ten times the statements, tables, migrations and findings.
    Scale,
    /// Times the other commands, on a small and a large workspace.
    Commands,
    /// Times `cargo check` of 1,000 queries beside `sqlx::query!`. It needs `cargo xtask servers`.
    Macros,
    /// Times a cold build of the macros beside one of sqlx.
    ColdMacros,
    /// Times a hard drop on Lance beside rewriting the table, and planning on 200 tables.
    Stores {
        /// The table's size.
        #[arg(default_value_t = 1000)]
        megabytes: u32,
        #[arg(default_value = "5")]
        runs: std::num::NonZeroU32,
    },
    /// Writes the generated workspace into a folder, for a profiler.
    Generate {
        folder: PathBuf,
        #[command(flatten)]
        workload: Workload,
    },
}

pub fn run(bench: Bench) -> anyhow::Result<()> {
    match bench {
        Bench::Check { workspaces } => check::beside_peers(&workspaces),
        Bench::Scale => check::scale(),
        Bench::Commands => check::commands(),
        Bench::Macros => macros::queries(),
        Bench::ColdMacros => macros::cold(),
        Bench::Stores { megabytes, runs } => {
            let mut bench = cargo::command()?;
            bench.args(["bench", "--profile", "optimized", "--bench", "stores"]).args(cargo::LANCE);
            cargo::run(bench.arg("--").args([megabytes.to_string(), runs.to_string()]))
        }
        Bench::Generate { folder, workload } => workload.write(&folder),
    }
}
