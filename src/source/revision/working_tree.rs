//! The working tree as its next commit could be: without the files that Git ignores.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::is_near_any;
use crate::diagnostic::Result;
use crate::source::disk::Disk;
use crate::source::files::{Files, Kind, Listed, Status};
use crate::source::git::Checkout;

pub struct WorkingTree {
    ignored: FxHashSet<PathBuf>,
}

impl WorkingTree {
    /// `outsiders` stay, as in a [`Revision`](super::Revision).
    pub fn open(checkout: &Checkout, outsiders: &[PathBuf]) -> Result<Self> {
        let listing =
            checkout.output(&["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"])?;
        let paths = listing.split_terminator('\0').map(|path| checkout.root.join(path));
        Ok(Self { ignored: paths.filter(|path| !is_near_any(path, outsiders)).collect() })
    }
}

impl Files for WorkingTree {
    fn kind(&self, path: &Path) -> Status {
        if self.ignored.contains(path) { Kind::Unusable("Git ignores it".into()).into() } else { Disk.kind(path) }
    }

    fn read(&self, path: &Path, expected_size: u64) -> Result<Vec<u8>, String> {
        Disk.read(path, expected_size)
    }

    fn list(&self, folder: &Path) -> Result<Vec<Listed>, String> {
        let mut listing = Disk.list(folder)?;
        listing.retain(|listed| !self.ignored.contains(&folder.join(&listed.name)));
        Ok(listing)
    }
}
