//! Starts PostgreSQL.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::server::{Server, find, finish};

pub(super) fn start() -> Result<Server> {
    let mut server = Server::new()?;
    let (data, password) = (server.path("data"), server.path("password"));
    fs::write(&password, &server.password)?;

    // Debian keeps each version's programs off the PATH.
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = versions.map(|version| version.path().join("bin")).collect();
    folders.sort_by(|a, b| b.cmp(a));
    let folder = server.folder.path().to_owned();
    let as_user = unprivileged(&folder)?;
    let program = |name| -> Result<Command> {
        let mut command = Command::new(find(name, &folders, "postgresql")?);
        as_user(command.current_dir(&folder).arg("-D").arg(&data));
        Ok(command)
    };

    let options =
        ["--username=postgres", "--auth=md5", "--encoding=UTF8", "--no-locale", "--no-sync"];
    finish(program("initdb")?.args(options).arg("--pwfile").arg(password))?;
    let mut stop = program("pg_ctl")?;
    stop.args(["stop", "--mode=immediate"]);
    server.stop = Some(stop);
    let mut postgres = program("postgres")?;
    postgres.args(["-F", "-h", "127.0.0.1", "-k", "", "-p", &server.port.to_string()]);
    postgres.args(["--log-min-error-statement=panic", "--jit=off"]);
    server.launch(&mut postgres, "ready to accept connections")?;

    let url = format!("postgres://postgres:{}@127.0.0.1:{}/postgres", server.password, server.port);
    server.environment.push(("SCHEMALINT_TEST_POSTGRES", url));
    Ok(server)
}

/// PostgreSQL refuses to run as root. Root gives `folder` to `nobody`, and runs commands as that user.
#[cfg(unix)]
fn unprivileged(folder: &Path) -> Result<impl Fn(&mut Command) + use<>> {
    use std::os::unix::fs::{MetadataExt, chown};
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65534;
    let is_root = folder.metadata()?.uid() == 0;
    if is_root {
        chown(folder, Some(NOBODY), Some(NOBODY))?;
        chown(folder.join("password"), Some(NOBODY), Some(NOBODY))?;
    }
    Ok(move |command: &mut Command| {
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
    })
}

#[cfg(not(unix))]
fn unprivileged(_: &Path) -> Result<impl Fn(&mut Command) + use<>> {
    Ok(|_: &mut Command| {})
}
