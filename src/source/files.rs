//! The one interface to a tree of files, wherever that tree is kept.
//!
//! It is asked about real paths only, and never follows a symbolic link: a `Tracker` does that, so
//! that every view treats links alike.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::limits;

/// An `Err` says why, in words that complete "cannot read PATH: ".
pub trait Files: Send + Sync {
    fn kind(&self, path: &Path) -> Status;

    /// `expected_size` only saves work, and may be wrong.
    fn read(&self, path: &Path, expected_size: u64) -> Result<Vec<u8>, String>;

    /// What a folder holds, in any order.
    fn list(&self, path: &Path) -> Result<Vec<Listed>, String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Missing,
    File,
    Folder,
    Link(PathBuf),
    /// A device, a pipe, or a path that cannot be examined: why it is of no use.
    Unusable(String),
}

impl Kind {
    pub fn exists(&self) -> bool {
        !matches!(self, Self::Missing | Self::Unusable(_))
    }
}

/// What is at a path.
pub struct Status {
    pub kind: Kind,
    pub stamp: Stamp,
}

impl From<Kind> for Status {
    fn from(kind: Kind) -> Self {
        Self { kind, stamp: Stamp::default() }
    }
}

/// What can be told of a file's content without reading it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamp {
    pub size: u64,
    /// Given only if the next change is certain to give another time.
    pub changed: Option<SystemTime>,
}

impl Stamp {
    /// Whether the content must be what it was at the time of `earlier`.
    pub(super) fn vouches_for(self, earlier: Stamp) -> bool {
        self.changed.is_some() && self == earlier
    }
}

/// A name in a folder. With its type at hand, a walk need not ask about every file.
pub struct Listed {
    pub name: OsString,
    pub file_type: FileType,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileType {
    File,
    Folder,
    /// A link, a device or a pipe.
    Other,
}

/// All of `reader`, unless that is more than an input may be.
pub(super) fn read_limited(reader: impl Read, expected_size: u64) -> Result<Vec<u8>, String> {
    let capacity = expected_size.clamp(2048, limits::FILE_BYTES) as usize + 1;
    let mut bytes = Vec::with_capacity(capacity);
    reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| reason(&error))?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

pub(super) fn too_large() -> String {
    format!("it is larger than {} MiB", limits::FILE_BYTES >> 20)
}

pub(super) fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}
