//! A throwaway workspace, and the command run in it.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub struct Sandbox {
    folder: tempfile::TempDir,
    binary: PathBuf,
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// An empty folder, in which `binary` is run.
    pub fn empty(binary: impl Into<PathBuf>) -> Self {
        Self {
            folder: tempfile::Builder::new().prefix("schemalint").tempdir().unwrap(),
            binary: binary.into(),
        }
    }

    /// A folder with these files, made a package called `app` unless they have a `Cargo.toml`.
    pub fn new(binary: impl Into<PathBuf>, files: &[(&str, &str)]) -> Self {
        let sandbox = Self::empty(binary);
        if !files.iter().any(|(path, _)| *path == "Cargo.toml") {
            sandbox.write("Cargo.toml", "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[workspace]\n");
            sandbox.write("src/lib.rs", "");
        }
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root().join(path)).unwrap()
    }

    /// The command with these arguments, for a test that sets its environment or folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .args(arguments)
            .current_dir(self.root())
            .env_remove("SCHEMALINT_NOTICE")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs git with none of the machine's configuration.
    pub fn git(&self, arguments: &[&str]) -> Run {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments);
        Run::of(
            command
                .current_dir(self.root())
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .env("GIT_CONFIG_NOSYSTEM", "1"),
        )
    }

    /// Commits everything, in a repository that is made on the first call.
    pub fn commit(&self) {
        for arguments in [
            &["init", "-q", "-b", "main"][..],
            &["add", "-A"],
            &["commit", "-q", "--allow-empty", "-m", "Change"],
        ] {
            self.git(arguments).exits(0);
        }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| {
            panic!("{error}\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr)
        })
    }
}
