//! Files in the format of `.gitignore`.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::source::Tracker;

/// The rules of `file`, which apply below the real folder `folder`. `None` if it cannot be read.
pub fn read_rules(tracker: &Tracker, folder: &Path, file: impl AsRef<Path>) -> Option<Gitignore> {
    let bytes = tracker.read_if_file(folder, file.as_ref())?;
    let mut rules = GitignoreBuilder::new(folder);
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').lines() {
        // A malformed pattern matches nothing in Git or Flux either.
        let _ = rules.add_line(None, line);
    }
    rules.build().ok()
}
