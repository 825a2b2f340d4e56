//! A single file that code outside a render depends on.

use std::path::Path;
use std::sync::Arc;

use super::entry::User;
use super::files::Kind;
use super::record::Record;
use super::tracker::{Resolved, Tracker};

/// A file's content. While this is held, a change to the file is a change to the record, and so is
/// the arrival of a file that was missing.
pub struct WatchedFile {
    bytes: Option<Arc<[u8]>>,
    _tracker: Tracker,
}

impl WatchedFile {
    pub fn read(record: &Arc<Record>, path: &Path) -> Self {
        let tracker = Tracker::for_user(Arc::clone(record), User::Outside);
        let bytes = match tracker.locate(path) {
            Ok(Resolved { real, kind: Kind::File }) => tracker.read(&real).ok(),
            _ => None,
        };
        Self { bytes, _tracker: tracker }
    }

    /// `None` if there is no such file, or if it cannot be read.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }
}
