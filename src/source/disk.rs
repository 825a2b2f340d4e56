//! The machine's own file system.

use std::fs::{self, DirEntry, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::files::{FileType, Files, Kind, Listed, Stamp, Status, read_limited, reason, too_large};
use super::record::Record;
use super::tracker::{Resolved, Tracker};
use crate::limits;

/// File systems keep coarse times, so a more recent one may stay the same through a change.
const SETTLED_AFTER: Duration = Duration::from_secs(3);

pub struct Disk;

/// Where `path` leads from the working folder, spelt as a render spells it, so that the two can be
/// compared. `canonicalize` would give `\\?\C:\…` on Windows, where a render has `C:\…`.
pub fn real_path(path: impl AsRef<Path>) -> std::io::Result<PathBuf> {
    let Resolved { real, kind } = Tracker::new(Record::of_disk()).locate(path.as_ref())?;
    match kind {
        Kind::Missing => Err(ErrorKind::NotFound.into()),
        Kind::Unusable(reason) => Err(std::io::Error::other(reason.to_string())),
        _ => Ok(real),
    }
}

impl Files for Disk {
    fn kind(&self, path: &Path) -> Status {
        let kind = match fs::symlink_metadata(path) {
            Ok(found) if found.is_file() => return Status { kind: Kind::File, stamp: stamp(&found) },
            Ok(found) if found.is_dir() => Kind::Folder,
            Ok(found) if found.is_symlink() => match fs::read_link(path) {
                Ok(target) => Kind::Link(target),
                Err(error) => Kind::Unusable(reason(&error)),
            },
            Ok(_) => Kind::Unusable("it is not a regular file".into()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Kind::Missing,
            Err(error) => Kind::Unusable(reason(&error)),
        };
        kind.into()
    }

    fn read(&self, path: &Path, expected_size: u64) -> Result<Vec<u8>, String> {
        let file = fs::File::open(path).map_err(|error| reason(&error))?;
        let is_too_large = |size: u64| size > limits::FILE_BYTES;
        if is_too_large(expected_size) && file.metadata().is_ok_and(|found| is_too_large(found.len())) {
            return Err(too_large());
        }
        read_limited(file, expected_size)
    }

    fn list(&self, path: &Path) -> Result<Vec<Listed>, String> {
        let mut listing = Vec::new();
        for entry in fs::read_dir(path).map_err(|error| reason(&error))? {
            let entry = entry.map_err(|error| reason(&error))?;
            listing.push(Listed { name: entry.file_name(), file_type: file_type(&entry) });
        }
        Ok(listing)
    }
}

fn file_type(entry: &DirEntry) -> FileType {
    match entry.file_type() {
        Ok(found) if found.is_file() => FileType::File,
        Ok(found) if found.is_dir() => FileType::Folder,
        _ => FileType::Other,
    }
}

fn stamp(metadata: &Metadata) -> Stamp {
    let is_settled = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > SETTLED_AFTER);
    Stamp { size: metadata.len(), changed: change_time(metadata).filter(is_settled) }
}

/// The inode's time where there is one: `cp -p` and `rsync` can set the content's time back.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

#[cfg(not(unix))]
fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}
