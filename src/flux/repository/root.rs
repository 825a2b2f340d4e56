//! Finding the top of a repository.

use std::path::{Path, PathBuf};

use crate::source::Tracker;

/// What a repository usually has at its top, and a copy without Git keeps.
const SIGNS_OF_A_TOP: [&str; 5] = [".sourceignore", ".gitignore", ".gitattributes", ".github", ".sops.yaml"];

/// The top of the repository that `folder` is in: its Git root or, in a copy that has no Git, the
/// outermost folder that looks like one, the working folder, or the folder above.
pub fn search_root(tracker: &Tracker, folder: &Path) -> PathBuf {
    let has = |up: &Path, name: &str| tracker.resolve(up, Path::new(name)).kind.exists();
    if let Some(git_root) = folder.ancestors().find(|up| has(up, ".git")) {
        return git_root.to_owned();
    }
    // These and the file system's root hold much besides, so the top is below them.
    let shared = [dirs::home_dir(), tracker.real_path(&std::env::temp_dir())];
    let is_shared = |up: &Path| up.parent().is_none() || shared.iter().flatten().any(|shared| shared == up);
    let candidates: Vec<&Path> = folder.ancestors().take_while(|up| !is_shared(up)).collect();

    if let Some(top) = candidates.iter().rfind(|up| SIGNS_OF_A_TOP.iter().any(|name| has(up, name))) {
        return top.to_path_buf();
    }
    let above = candidates.get(1..).unwrap_or_default();
    if let Some(working_folder) = tracker.real_path(Path::new("."))
        && above.contains(&working_folder.as_path())
    {
        return working_folder;
    }
    above.first().unwrap_or(&folder).to_path_buf()
}
