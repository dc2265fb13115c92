//! The workspace root on a disk, from which every path starts.

use std::path::{Path, PathBuf};

use crate::files;
use crate::finding::InputError;

/// The likely workspace root of `folder`, without asking cargo: the nearest manifest with a
/// `[workspace]`, or else the nearest manifest or config, or else the folder itself.
pub fn find(folder: &Path) -> Result<PathBuf, InputError> {
    let absolute = std::path::absolute(folder).ok().filter(|path| path.is_dir());
    let folder =
        absolute.ok_or_else(|| InputError::new(format!("{} is not a folder", folder.display())))?;
    let declares_workspace = |folder: &&Path| {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        manifest
            .lines()
            .any(|line| line.trim_start_matches(['\u{feff}', ' ']).starts_with("[workspace"))
    };
    let has_project = |folder: &&Path| {
        folder.join("Cargo.toml").is_file() || folder.join(crate::config::FILE).is_file()
    };
    let depth = folder
        .ancestors()
        .position(|above| above.join(".git").exists())
        .map_or(usize::MAX, |index| index + 1);
    let above = || folder.ancestors().take(depth);
    let repository = || above().last().filter(|_| depth != usize::MAX);
    Ok(above()
        .find(declares_workspace)
        .or_else(|| above().find(has_project))
        .or_else(repository)
        .unwrap_or(&folder)
        .to_owned())
}

/// `path` as seen from `root`, with `/` between folders.
pub fn relative(root: &Path, path: &Path) -> String {
    let below = root
        .ancestors()
        .enumerate()
        .find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    match below {
        Some((0, rest)) if std::path::MAIN_SEPARATOR == '/' => rest.to_string_lossy().into_owned(),
        Some((up, rest)) => files::join(&"../".repeat(up), &rest.to_string_lossy()),
        None => path.to_string_lossy().into_owned(),
    }
}
