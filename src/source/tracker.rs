//! One render's reads. They stay in the [`Record`], and so are watched, while its tracker lives.
//!
//! Symbolic links are followed here and not by the system, so that every recorded path is a real
//! place whose folder can be watched, and so that a link's own change is seen.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use super::entry::{Content, Entry, Listing, User};
use super::files::Kind;
use super::path::{absolute, clean};
use super::record::Record;
use crate::diagnostic::Mark;
use crate::limits;
use crate::parallel::lock;

pub struct Tracker {
    record: Arc<Record>,
    user: User,
    /// In the order of use, and once for each use.
    used: Mutex<Vec<Arc<Entry>>>,
    /// If so, nothing is ever released, and `used` would only grow for nothing.
    is_lasting: bool,
}

/// Where a path leads once its links are followed.
#[derive(Debug, PartialEq)]
pub struct Resolved {
    pub real: PathBuf,
    pub kind: Kind,
}

/// What some piece of work read.
#[derive(Default)]
pub struct Inputs(Vec<Arc<Entry>>);

impl Inputs {
    /// The files whose content was read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|entry| entry.was_read()).map(|entry| entry.path.as_path())
    }

    pub fn merge_conflicts(&self) -> impl Iterator<Item = Mark> {
        self.0.iter().filter_map(|entry| entry.merge_conflict())
    }

    /// The symbolic links that were followed.
    pub fn links(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|entry| matches!(entry.kind, Kind::Link(_))).map(|entry| entry.path.as_path())
    }

    /// Whether the same work would find the same among the files of `other`.
    pub fn are_same_in(&self, other: &Tracker) -> bool {
        self.0.iter().all(|entry| entry.is_like(&other.entry(&entry.path), &*other.record.files))
    }

    pub fn are_fresh(&self) -> bool {
        self.0.iter().all(|entry| !entry.is_stale())
    }

    pub fn extend(&mut self, more: Inputs) {
        self.0.extend(more.0);
    }
}

impl Tracker {
    pub fn new(record: Arc<Record>) -> Self {
        Self::for_user(record, User::Render)
    }

    pub(super) fn for_user(record: Arc<Record>, user: User) -> Self {
        Self { record, user, used: Mutex::default(), is_lasting: false }
    }

    /// A tracker of the same files with a record of its own, for reads that must not be watched.
    pub fn separate(&self) -> Self {
        Self::lasting(self.record.sibling())
    }

    /// A tracker whose reads stay in `record` until they change. Nothing may be cached with it.
    pub fn lasting(record: Arc<Record>) -> Self {
        Self { record, user: User::Render, used: Mutex::default(), is_lasting: true }
    }

    pub fn record(&self) -> &Arc<Record> {
        &self.record
    }

    /// Follows `path` from the real folder `base`.
    pub fn resolve(&self, base: &Path, path: &Path) -> Resolved {
        if let Some(found) = self.resolve_name(base, path) {
            return found;
        }
        let wanted = clean(&base.join(path));
        let mut real = base.ancestors().find(|known| wanted.starts_with(known)).unwrap_or(Path::new("")).to_owned();
        let mut ahead = parts_last_first(wanted.strip_prefix(&real).unwrap_or(&wanted));
        let mut kind = Kind::Folder;
        let mut links = 0;
        while let Some(part) = ahead.pop() {
            match Path::new(&part).components().next() {
                Some(Component::Normal(_)) => {
                    real.push(&part);
                    kind = match kind {
                        Kind::Folder => self.kind(&real),
                        Kind::File => Kind::Missing,
                        dead_end => dead_end,
                    };
                }
                Some(Component::ParentDir) => {
                    real.pop();
                }
                Some(Component::CurDir) | None => {}
                Some(Component::RootDir | Component::Prefix(_)) => real.push(&part),
            }
            if let Kind::Link(target) = &kind {
                links += 1;
                if links > limits::SYMLINKS {
                    return Resolved { real, kind: Kind::Unusable("its symbolic links go round in a circle".into()) };
                }
                ahead.extend(parts_last_first(target));
                real.pop();
                kind = Kind::Folder;
            }
        }
        Resolved { real, kind }
    }

    /// A short way for the commonest path: a name in the folder, which is no link.
    fn resolve_name(&self, base: &Path, path: &Path) -> Option<Resolved> {
        let mut parts = path.components().filter(|part| *part != Component::CurDir);
        let (Some(Component::Normal(name)), None) = (parts.next(), parts.next()) else { return None };
        let real = base.join(name);
        let kind = self.kind(&real);
        (!matches!(kind, Kind::Link(_))).then_some(Resolved { real, kind })
    }

    /// Follows `path` from the working folder.
    pub fn locate(&self, path: &Path) -> std::io::Result<Resolved> {
        Ok(self.resolve(Path::new(""), &absolute(path)?))
    }

    /// Where `path` leads from the working folder, if something is there.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let Resolved { real, kind } = self.locate(path).ok()?;
        kind.exists().then_some(real)
    }

    /// What is at a real path, without following a link there.
    pub fn kind(&self, real: &Path) -> Kind {
        self.entry(real).kind.clone()
    }

    /// The content of the file at a real path, or why there is none.
    pub fn read(&self, real: &Path) -> Content {
        self.entry(real).content(&*self.record.files)
    }

    /// The content of the file that `path` leads to from the real folder `base`, if it can be read.
    pub fn read_if_file(&self, base: &Path, path: &Path) -> Option<Arc<[u8]>> {
        let Resolved { real, kind: Kind::File } = self.resolve(base, path) else { return None };
        self.read(&real).ok()
    }

    /// The content of a file that is smaller than `size_limit`, for a search through many. The read
    /// is recorded, and the content is not kept.
    pub fn skim(&self, real: &Path, size_limit: u64) -> Option<Vec<u8>> {
        self.entry(real).skim(&*self.record.files, size_limit)
    }

    /// What the folder at a real path holds, sorted by name.
    pub fn list(&self, real: &Path) -> Listing {
        self.record.listing(&self.entry(real))
    }

    fn entry(&self, real: &Path) -> Arc<Entry> {
        let entry = self.record.acquire(real, self.user);
        if !self.is_lasting {
            lock(&self.used).push(Arc::clone(&entry));
        }
        entry
    }

    /// Runs `work`, and tells what it read.
    pub fn track<T>(&self, work: impl FnOnce() -> T) -> (T, Inputs) {
        let start = lock(&self.used).len();
        let result = work();
        let mut read = lock(&self.used)[start..].to_vec();
        read.dedup_by(|a, b| Arc::ptr_eq(a, b));
        (result, Inputs(read))
    }

    /// Whether `inputs` are all unchanged. If so, they count as read again.
    pub fn reuse(&self, inputs: &Inputs) -> bool {
        let are_fresh = self.record.acquire_if_fresh(&inputs.0, self.user);
        if are_fresh {
            lock(&self.used).extend_from_slice(&inputs.0);
        }
        are_fresh
    }

    /// Counts what another tracker of the same record has read as read by this one.
    pub fn absorb(&self, other: Tracker) {
        lock(&self.used).append(&mut lock(&other.used));
    }

    /// Takes over what an earlier render read and this one has not, so that it stays in the record.
    pub fn inherit(&self, earlier: Tracker) {
        let mut used = lock(&self.used);
        let mut known: FxHashSet<*const Entry> = used.iter().map(Arc::as_ptr).collect();
        let mut left_over = lock(&earlier.used);
        used.extend(left_over.extract_if(.., |entry| !entry.is_stale() && known.insert(Arc::as_ptr(entry))));
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        self.record.release(&lock(&self.used), self.user);
    }
}

fn parts_last_first(path: &Path) -> Vec<OsString> {
    path.components().rev().map(|part| part.as_os_str().to_owned()).collect()
}
