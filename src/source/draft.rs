//! The disk as it would be after some edits, which can be rendered before any of them is made.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::files::{FileType, Files, Kind, Listed, Status};
use crate::diagnostic::{Result, problem, shown};

/// The new text of each file by its real path, and `None` for one that goes.
#[derive(Clone, Default)]
pub struct Draft(pub BTreeMap<PathBuf, Option<String>>);

/// What becomes of one file.
pub struct Edit {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Draft {
    /// Those that differ from the disk.
    pub fn edits(&self) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for (path, after) in &self.0 {
            let before = match std::fs::read_to_string(path) {
                Ok(text) => Some(text),
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
                Err(error) => return Err(problem!("cannot read {}: {error}", shown(path))),
            };
            if before != *after {
                edits.push(Edit { path: path.clone(), before, after: after.clone() });
            }
        }
        Ok(edits)
    }
}

impl Edit {
    pub fn make(&self) -> Result<()> {
        let done = match (&self.before, &self.after) {
            (_, None) => std::fs::remove_file(&self.path),
            (None, Some(text)) => std::fs::write(&self.path, text),
            (Some(_), Some(text)) => replace(&self.path, text),
        };
        done.map_err(|error| problem!("cannot change {}: {error}", shown(&self.path)))
    }
}

/// In one step, so that a full disk leaves the old content.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let mut new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    new.write_all(text.as_bytes())?;
    new.as_file().set_permissions(std::fs::metadata(path)?.permissions())?;
    new.persist(path)?;
    Ok(())
}

impl Files for Draft {
    fn kind(&self, path: &Path) -> Status {
        match self.0.get(path) {
            Some(Some(_)) => Kind::File.into(),
            Some(None) => Kind::Missing.into(),
            None => Disk.kind(path),
        }
    }

    fn read(&self, path: &Path, expected_size: u64) -> Result<Vec<u8>, String> {
        match self.0.get(path) {
            Some(Some(text)) => Ok(text.clone().into_bytes()),
            _ => Disk.read(path, expected_size),
        }
    }

    fn list(&self, folder: &Path) -> Result<Vec<Listed>, String> {
        let mut listing = Disk.list(folder)?;
        listing.retain(|listed| !self.0.contains_key(&folder.join(&listed.name)));
        let written = self.0.iter().filter(|(path, text)| path.parent() == Some(folder) && text.is_some());
        let names = written.filter_map(|(path, _)| path.file_name());
        listing.extend(names.map(|name| Listed { name: name.to_owned(), file_type: FileType::File }));
        Ok(listing)
    }
}
