//! `cargo xtask servers`: runs a command while throwaway servers listen on loopback ports.

mod mariadb;
mod postgres;
mod server;

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Runs `command`, or else the engine tests, with each server's URL in its environment.
pub fn run(command: &[OsString]) -> Result<()> {
    let servers = [postgres::start()?, mariadb::start()?];
    let tests = [env!("CARGO"), "test", "--package", "schemalint-engines"].map(OsString::from);
    let command = if command.is_empty() { &tests } else { command };
    let status = Command::new(&command[0])
        .args(&command[1..])
        .envs(servers.iter().flat_map(|server| server.environment.iter().cloned()))
        .status()
        .with_context(|| format!("cannot run {}", command[0].display()))?;
    ensure!(status.success(), "{} failed: {status}", command[0].display());
    Ok(())
}
