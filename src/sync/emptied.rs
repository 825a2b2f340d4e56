//! A file that is there and holds nothing, as it does in the middle of some editors' saves. Its
//! objects are missing from the render, but nobody has asked for them to go.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::source::{Record, WatchedFile};
use crate::yaml;

pub struct EmptiedFiles {
    record: Arc<Record>,
    /// The one that was last found. A watch notices when it is filled or deleted.
    watched: Cell<Option<WatchedFile>>,
}

impl EmptiedFiles {
    pub fn new(record: Arc<Record>) -> Self {
        Self { record, watched: Cell::new(None) }
    }

    pub fn find_among(&self, paths: Vec<PathBuf>) -> Option<PathBuf> {
        for path in paths {
            let file = WatchedFile::read(&self.record, &path);
            if file.bytes().is_some_and(|bytes| holds_nothing(&path, bytes)) {
                self.watched.set(Some(file));
                return Some(path);
            }
        }
        self.watched.set(None);
        None
    }
}

fn holds_nothing(path: &Path, bytes: &[u8]) -> bool {
    let is_blank = |line: &str| matches!(line.trim(), "" | "---") || line.trim_start().starts_with('#');
    yaml::to_text(path, bytes).is_ok_and(|text| text.lines().all(is_blank))
}
