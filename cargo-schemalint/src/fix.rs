//! `check --fix`: writes the edits that mend uses of renamed tables and columns.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, bail};
use schemalint_core::finding::InputError;
use schemalint_core::fix::{self, Rewrite};
use schemalint_core::project::Statement;
use tempfile::NamedTempFile;

use crate::cli::Options;
use crate::output;
use crate::session::Session;

/// A renamed table hides its renamed columns, and a mended subquery may show more. Real code settles
/// in two or three rounds.
const MAX_ROUNDS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
#[group(id = "fixing")]
pub struct Args {
    /// Rewrite the uses of renamed tables and columns, where the edit is certain
    #[arg(long)]
    fix: bool,
    /// Let --fix write although git has uncommitted changes
    #[arg(long, requires = "fix")]
    allow_dirty: bool,
}

/// Opens the workspace; with `--fix`, after mending it.
pub fn open<'a>(options: &'a Options, args: &Args) -> anyhow::Result<&'a mut Session<'a>> {
    let mut session = Session::open_to_check(options)?;
    if !args.fix {
        return Ok(session);
    }
    let (mut edits, mut files) = (0, BTreeSet::new());
    for round in 0..MAX_ROUNDS {
        let may_write = |path: &str| target(&session.root, path).is_some();
        let rewrites = fix::rewrites(&session.project, &chosen(session)?, &may_write);
        if rewrites.is_empty() {
            break;
        }
        if round == 0 && !args.allow_dirty {
            require_clean(&session.root)?;
        }
        write(&session.root, &rewrites)?;
        edits += rewrites.iter().map(|rewrite| rewrite.edits).sum::<usize>();
        files.extend(rewrites.iter().map(|rewrite| rewrite.source.path.clone()));
        session = Session::open_to_check(options)?;
    }
    if !options.quiet {
        let names: Vec<&str> = files.iter().map(|path| &**path).collect();
        output::note(&match edits {
            0 => "--fix found no edit that is certain".to_owned(),
            _ => format!("--fix made {} in {}", output::count(edits, "edit"), names.join(", ")),
        });
    }
    Ok(session)
}

/// The statements that were asked for, each with all its databases: a twin that `--database` hides
/// still has to agree.
fn chosen(session: &Session<'_>) -> anyhow::Result<Vec<Statement>> {
    let narrowed = session.statements()?;
    if !session.is_narrowed() {
        return Ok(narrowed);
    }
    let identity = |statement: &Statement| (Arc::as_ptr(&statement.found), statement.span.start);
    let wanted: HashSet<_> = narrowed.iter().map(identity).collect();
    let mut statements = session.project.statements();
    statements.retain(|statement| wanted.contains(&identity(statement)));
    Ok(statements)
}

/// The real file behind `path`, unless it is read-only or lies outside the workspace.
fn target(root: &Path, path: &str) -> Option<PathBuf> {
    let real = root.join(path).canonicalize().ok()?;
    let is_writable = !real.metadata().ok()?.permissions().readonly();
    (is_writable && real.starts_with(root.canonicalize().ok()?)).then_some(real)
}

/// Outside a repository there is nothing to be dirty against.
fn require_clean(root: &Path) -> anyhow::Result<()> {
    const HELP: &str =
        "commit or stash them, so that the edits can be told apart, or pass --allow-dirty";
    if !root.ancestors().any(|folder| folder.join(".git").exists()) {
        return Ok(());
    }
    let status = Command::new("git")
        .args([
            "--no-optional-locks",
            "status",
            "--porcelain",
            "--untracked-files=normal",
            "--",
            ".",
        ])
        .current_dir(root)
        .output()
        .context("cannot run git to see whether the tree is clean; --allow-dirty skips that")?;
    if !status.status.success() {
        bail!(
            "git cannot tell whether the tree is clean: {}",
            String::from_utf8_lossy(&status.stderr).trim()
        );
    }
    if let Some(line) = String::from_utf8_lossy(&status.stdout).lines().next() {
        let first = line.get(3..).unwrap_or(line);
        bail!(
            InputError::new(format!(
                "--fix will not write: there are uncommitted changes, such as `{first}`"
            ))
            .with_help(HELP)
        );
    }
    Ok(())
}

/// Every file is staged before any is replaced, so a full disk changes none.
fn write(root: &Path, rewrites: &[Rewrite]) -> anyhow::Result<()> {
    let mut staged = Vec::new();
    for rewrite in rewrites {
        let path = &*rewrite.source.path;
        staged.push((
            path,
            stage(root, rewrite).with_context(|| format!("cannot rewrite `{path}`"))?,
        ));
    }
    for (path, (file, real)) in staged {
        file.persist(real).with_context(|| format!("cannot replace `{path}`"))?;
    }
    Ok(())
}

/// The new content beside the real file, which a rename then replaces in one step.
fn stage(root: &Path, rewrite: &Rewrite) -> anyhow::Result<(tempfile::TempPath, PathBuf)> {
    let real = target(root, &rewrite.source.path).context("it is gone or read-only")?;
    let current = fs::read_to_string(&real)?;
    let mark =
        current.strip_suffix(&rewrite.source.text).filter(|mark| matches!(*mark, "" | "\u{feff}"));
    let mark = mark.context("it changed while it was being checked")?;
    let mut file = NamedTempFile::new_in(real.parent().unwrap_or(root))?;
    write!(file, "{mark}{}", rewrite.text)?;
    file.as_file().set_permissions(real.metadata()?.permissions())?;
    file.as_file().sync_all()?;
    Ok((file.into_temp_path(), real))
}
