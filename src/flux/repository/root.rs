//! Finding the top of a repository.

use std::path::{Path, PathBuf};

use crate::source::Tracker;

/// What a repository usually has at its top, and a copy without Git keeps.
const SIGNS_OF_A_TOP: [&str; 5] = [".sourceignore", ".gitignore", ".gitattributes", ".github", ".sops.yaml"];

const MOST_ENTRIES_OF_A_GUESS: usize = 1000;

/// The top of the repository that `folder` is in: its Git root or, in a copy that has no Git, the
/// outermost folder that looks like one, the working folder, the folder above, or itself.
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
    let may_be_top = |up: &&&Path| has(up, "clusters") || is_small(up);
    above.first().filter(may_be_top).unwrap_or(&folder).to_path_buf()
}

/// A large folder with no sign of a repository is more likely one of downloads or of projects.
fn is_small(folder: &Path) -> bool {
    ignore::WalkBuilder::new(folder).standard_filters(false).build().nth(MOST_ENTRIES_OF_A_GUESS).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Record, real_path};

    #[test]
    fn the_folder_above_is_a_guess_only_while_it_may_be_a_repository() {
        let scratch = tempfile::tempdir().unwrap();
        let above = real_path(scratch.path()).unwrap();
        let folder = above.join("app");
        std::fs::create_dir(&folder).unwrap();
        let root = || search_root(&Tracker::new(Record::of_disk()), &folder);
        assert_eq!(root(), above);
        for number in 0..MOST_ENTRIES_OF_A_GUESS {
            std::fs::write(above.join(number.to_string()), "").unwrap();
        }
        assert_eq!(root(), folder);
        std::fs::create_dir(above.join("clusters")).unwrap();
        assert_eq!(root(), above);
    }
}
