//! `cargo xtask servers`: runs a command while throwaway servers listen on loopback ports.

mod mariadb;
mod postgres;
mod seaweedfs;
mod server;

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::cargo;

/// Runs `command`, or else the tests that need servers, with each server's URL in its environment.
pub fn run(command: &[OsString]) -> Result<()> {
    let servers = [postgres::start()?, mariadb::start()?, seaweedfs::start()?];
    let run = |command: &mut Command| {
        cargo::run(
            command.envs(servers.iter().flat_map(|server| server.environment.iter().cloned())),
        )
    };
    if let [program, arguments @ ..] = command {
        return run(Command::new(program).args(arguments));
    }
    run(cargo::command()?.args(["test", "--package", "schemalint-engines"]))?;
    let stores = ["--test", "stores", "--", "--ignored", "servers::"];
    run(cargo::command()?.arg("test").args(cargo::LANCE).args(stores))
}
