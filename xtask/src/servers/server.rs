//! A server process in a folder of its own, both of which go when it is dropped.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Server {
    pub folder: TempDir,
    pub port: u16,
    /// Keeps the machine's other users out.
    pub password: String,
    /// What tells a test where the server is.
    pub environment: Vec<(&'static str, String)>,
    /// Stops the server in good order. Without one it is killed.
    pub stop: Option<Command>,
    process: Option<Child>,
}

impl Server {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self {
            folder: builder.prefix("schemalint-").tempdir()?,
            port: TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port(),
            password: std::iter::repeat_with(fastrand::alphanumeric).take(24).collect(),
            environment: Vec::new(),
            stop: None,
            process: None,
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Starts `command`, and waits until it prints `ready`.
    pub fn launch(&mut self, command: &mut Command, ready: &str) -> Result<()> {
        let (path, name) = (self.path("log"), command.get_program().display().to_string());
        let log = File::create(&path)?;
        let process = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn();
        let process = self.process.insert(process.with_context(|| format!("cannot start {name}"))?);
        let start = Instant::now();
        loop {
            let printed = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
            if printed.contains(ready) {
                return Ok(());
            }
            if process.try_wait()?.is_some() || start.elapsed() > PATIENCE {
                bail!("{name} did not start:\n{printed}");
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let Some(process) = &mut self.process else { return };
        if self.stop.as_mut().is_none_or(|stop| finish(stop).is_err()) {
            // It may have ended by itself, which is all that is wanted.
            let _ = process.kill();
        }
        let _ = process.wait();
    }
}

/// Runs a command to its end, and shows what it printed only if it fails.
pub(super) fn finish(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    let printed = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&printed));
    Ok(())
}

/// The program of this name on the PATH, or else in one of `folders`.
pub(super) fn find(name: &str, folders: &[impl AsRef<Path>], package: &str) -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        std::env::split_paths(&path).chain(folders.iter().map(|folder| folder.as_ref().to_owned()));
    let found = folders.map(|folder| folder.join(name)).find(|program| program.is_file());
    found
        .with_context(|| format!("{name} is not installed; Debian has it in the package {package}"))
}
