//! A checkout as it was at a commit, in the place of the working tree. Nothing is written.
//!
//! The names come from the commit. The content of a file that Git finds unchanged comes from the disk,
//! which is faster, and has the same line endings and filters as the working tree that it is compared with.

mod blobs;
mod commit;
mod working_tree;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use blobs::Blobs;
pub use commit::Commit;
use rustc_hash::{FxHashMap, FxHashSet};
pub use working_tree::WorkingTree;

use super::disk::Disk;
use super::files::{FileType, Files, Kind, Listed, Status};
use super::git::Checkout;
use super::remote::Network;
use crate::diagnostic::{Result, shown};

pub struct Revision {
    root: PathBuf,
    /// What each real folder holds.
    folders: FxHashMap<PathBuf, BTreeMap<OsString, Item>>,
    /// The files that the working tree has in another state.
    changed: FxHashSet<PathBuf>,
    submodules: Vec<Revision>,
    /// Real paths that are read from the disk if the commit lacks them.
    outsiders: Vec<PathBuf>,
    blobs: Blobs,
    /// The files that have changed, and that a sparse checkout leaves out of both versions.
    pub unseen_changes: Vec<PathBuf>,
}

enum Item {
    File { blob: String },
    Link { blob: String },
    Folder,
    Unusable(String),
}

impl Revision {
    /// `outsiders` are inputs that need not be in Git, such as the files that flags name.
    pub fn open(checkout: &Checkout, commit: &str, mut outsiders: Vec<PathBuf>, network: Network) -> Result<Self> {
        let root = checkout.root.clone();
        outsiders.push(root.join(".git"));
        let staged = checkout.output(&["diff-index", "--cached", "--name-only", "--no-renames", "-z", commit, "--"])?;
        let edited = checkout.output(&["ls-files", "--modified", "-z"])?;
        let mut changed = FxHashSet::default();
        changed.extend(staged.split_terminator('\0').chain(edited.split_terminator('\0')).map(|path| root.join(path)));
        let (unwatched, left_out) = unwatched_files(checkout)?;
        let mut revision = Self {
            folders: FxHashMap::from_iter([(root.clone(), BTreeMap::from([(".git".into(), Item::Folder)]))]),
            unseen_changes: left_out.intersection(&changed).cloned().collect(),
            changed: changed.into_iter().chain(unwatched).collect(),
            submodules: Vec::new(),
            outsiders,
            blobs: Blobs::start(&root, network)?,
            root,
        };
        for line in checkout.output(&["ls-tree", "-r", "-t", "-z", commit])?.split_terminator('\0') {
            let Some((description, path)) = line.split_once('\t') else { continue };
            let [mode, _, object] = description.split(' ').collect::<Vec<_>>()[..] else { continue };
            let path = revision.root.join(path);
            if !left_out.contains(&path) {
                revision.add(path, mode, object, network);
            }
        }
        Ok(revision)
    }

    fn add(&mut self, path: PathBuf, mode: &str, object: &str, network: Network) {
        let item = match mode {
            "040000" => Item::Folder,
            "120000" => Item::Link { blob: object.to_owned() },
            "160000" => self.submodule(&path, object, network),
            _ => Item::File { blob: object.to_owned() },
        };
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
            self.folders.entry(folder.to_owned()).or_default().insert(name.to_owned(), item);
        }
    }

    /// One that is not checked out is an empty folder, as it is in the working tree.
    fn submodule(&mut self, path: &Path, commit: &str, network: Network) -> Item {
        if !path.join(".git").exists() {
            return Item::Folder;
        }
        match Self::open(&Checkout { root: path.to_owned() }, commit, self.outsiders.clone(), network) {
            Ok(submodule) => {
                self.submodules.push(submodule);
                Item::Folder
            }
            Err(_) => Item::Unusable(format!("the submodule {} lacks the commit {commit}", shown(path))),
        }
    }

    /// The files that answer for a path, if the commit does not.
    fn elsewhere(&self, path: &Path) -> Option<&dyn Files> {
        if let Some(submodule) = self.submodules.iter().find(|submodule| path.starts_with(&submodule.root)) {
            return Some(submodule);
        }
        let is_outsider = is_near_any(path, &self.outsiders);
        let is_in_commit = path == self.root || (self.item(path).is_some() && !path.ends_with(".git"));
        let is_on_disk = !path.starts_with(&self.root) || (is_outsider && !is_in_commit);
        is_on_disk.then_some(&Disk)
    }

    fn item(&self, path: &Path) -> Option<&Item> {
        self.folders.get(path.parent()?)?.get(path.file_name()?)
    }
}

/// Those that Git has been told not to look at: the ones on the disk, and those that a sparse checkout leaves out.
fn unwatched_files(checkout: &Checkout) -> Result<(FxHashSet<PathBuf>, FxHashSet<PathBuf>)> {
    let (mut on_disk, mut left_out) = (FxHashSet::default(), FxHashSet::default());
    let listing = checkout.output(&["ls-files", "-v", "-z"])?;
    for (tag, path) in listing.split_terminator('\0').filter_map(|line| line.split_once(' ')) {
        if tag == "H" {
            continue;
        }
        let path = checkout.root.join(path);
        let is_left_out = tag.eq_ignore_ascii_case("S") && Disk.kind(&path).kind == Kind::Missing;
        if is_left_out { &mut left_out } else { &mut on_disk }.insert(path);
    }
    Ok((on_disk, left_out))
}

fn is_near_any(path: &Path, others: &[PathBuf]) -> bool {
    others.iter().any(|other| path.starts_with(other) || other.starts_with(path))
}

impl Files for Revision {
    fn kind(&self, path: &Path) -> Status {
        if let Some(files) = self.elsewhere(path) {
            return files.kind(path);
        }
        let kind = match self.item(path) {
            None if path == self.root => Kind::Folder,
            None => Kind::Missing,
            Some(Item::Folder) => Kind::Folder,
            Some(Item::File { .. }) => Kind::File,
            Some(Item::Unusable(why)) => Kind::Unusable(why.clone()),
            Some(Item::Link { blob }) => match self.blobs.read(blob) {
                Ok(target) => Kind::Link(String::from_utf8_lossy(&target).into_owned().into()),
                Err(why) => Kind::Unusable(why),
            },
        };
        kind.into()
    }

    fn read(&self, path: &Path, expected_size: u64) -> Result<Vec<u8>, String> {
        if let Some(files) = self.elsewhere(path) {
            return files.read(path, expected_size);
        }
        let Some(Item::File { blob }) = self.item(path) else { return Err("the commit has no such file".into()) };
        if self.changed.contains(path) { self.blobs.read(blob) } else { Disk.read(path, expected_size) }
    }

    fn list(&self, path: &Path) -> Result<Vec<Listed>, String> {
        if let Some(files) = self.elsewhere(path) {
            return files.list(path);
        }
        let mut listing = Vec::new();
        for (name, item) in self.folders.get(path).into_iter().flatten() {
            let file_type = match item {
                Item::File { .. } => FileType::File,
                Item::Folder => FileType::Folder,
                Item::Link { .. } | Item::Unusable(_) => FileType::Other,
            };
            listing.push(Listed { name: name.clone(), file_type });
        }
        Ok(listing)
    }
}
