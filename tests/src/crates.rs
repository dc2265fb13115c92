//! Throwaway crates that use the macros, built by cargo in one shared target folder.

use std::path::Path;
use std::process::Command;

use crate::{Run, Sandbox};

/// This repository's root, as a manifest can spell it.
pub fn repository() -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_str().unwrap().replace('\\', "/")
}

impl Sandbox {
    /// Gives it this repository's versions, which are already fetched and built once for all.
    pub fn pin_versions(&self) {
        self.write("Cargo.lock", std::fs::read(format!("{}/Cargo.lock", repository())).unwrap());
    }

    /// Fills it with one of `examples/`, which keeps its own lock file if it has one.
    pub fn copy_example(&self, name: &str) {
        let example = Path::new(&repository()).join("examples").join(name);
        self.pin_versions();
        let mut pending = vec![example.clone()];
        while let Some(path) = pending.pop() {
            if path.is_file() {
                let text = std::fs::read_to_string(&path).unwrap();
                let text = text.replace("path = \"../..", &format!("path = \"{}", repository()));
                self.write(path.strip_prefix(&example).unwrap().to_str().unwrap(), text);
            } else if !path.ends_with("target") {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            }
        }
    }

    /// Cargo, run in it. `scratch` is the test's `CARGO_TARGET_TMPDIR`. Crates that share the target
    /// folder need different names.
    pub fn cargo(&self, scratch: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.args(arguments).current_dir(self.root());
        command.env("CARGO_TARGET_DIR", Path::new(scratch).join("crates"));
        command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_TERM_COLOR", "never");
        command
    }

    /// Runs a binary of an example, after clippy has found nothing in it.
    pub fn run_example(&self, scratch: &str, binary: &str, variables: &[(&str, &str)]) -> Run {
        let lints = ["-D", "warnings", "-W", "clippy::pedantic", "-A", "clippy::doc_markdown"];
        Run::of(self.cargo(scratch, &["clippy", "--bin", binary, "--"]).args(lints)).exits(0);
        let mut run = self.cargo(scratch, &["run", "--bin", binary]);
        Run::of(run.envs(variables.iter().copied())).exits(0)
    }
}
