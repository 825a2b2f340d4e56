//! The record of what has been seen: files, folder listings, links and missing paths.
//!
//! Each path is looked at once, and the answer is kept until a refresh finds that it is no longer
//! true, or until nobody uses it. Renders fill the record on their threads, while the file watcher
//! asks about it and refreshes it on another.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::disk::Disk;
use super::entry::{Compare, Entry, Listing, User};
use super::files::{Files, Kind};
use super::path::common_ancestor;
use crate::parallel::lock;

/// An entry is here exactly for as long as it is not stale.
type Entries = FxHashMap<OsString, Arc<Entry>>;

pub struct Record {
    pub(super) files: Arc<dyn Files>,
    entries: Mutex<Entries>,
    /// Shared by the renders while they examine new paths. The watcher waits for those, so that an event
    /// for such a path is not taken for a stranger's.
    examinations: RwLock<()>,
    version: AtomicU64,
}

impl Record {
    pub fn new(files: Arc<dyn Files>) -> Arc<Self> {
        Arc::new(Self { files, entries: Mutex::default(), examinations: RwLock::default(), version: AtomicU64::new(0) })
    }

    pub fn of_disk() -> Arc<Self> {
        Self::new(Arc::new(Disk))
    }

    /// An empty record of the same files.
    pub fn sibling(&self) -> Arc<Self> {
        Self::new(Arc::clone(&self.files))
    }

    /// Counts the times that the set of known paths has changed.
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::SeqCst)
    }

    /// The folders in which a change could matter. Those far above the inputs are left out: they
    /// are not going to move, and a home folder or `/tmp` is never quiet.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let entries = self.entries();
        let mut innermost: FxHashSet<&Path> = FxHashSet::default();
        for entry in entries.values() {
            if entry.kind != Kind::Folder {
                if let Some(folder) = entry.path.parent() {
                    innermost.insert(folder);
                }
            } else if entry.was_listed() {
                innermost.insert(&entry.path);
            }
        }
        let Some(top) = common_ancestor(innermost.iter().copied()) else { return BTreeSet::new() };
        // The removal or renaming of a folder is an event in its parent.
        let mut folders = innermost.clone();
        for folder in innermost {
            folders.extend(folder.ancestors().take_while(|up| up.starts_with(top)).filter_map(Path::parent));
        }
        folders.into_iter().map(Path::to_owned).collect()
    }

    /// How many files the renders have read.
    pub fn file_count(&self) -> usize {
        self.entries().values().filter(|entry| entry.is_used_by(User::Render) && entry.was_read()).count()
    }

    pub fn has_read(&self, path: &Path) -> bool {
        self.entries().get(path.as_os_str()).is_some_and(|entry| entry.was_read())
    }

    /// Whether an event at `path` could be a change of input.
    pub fn knows(&self, path: &Path) -> bool {
        let entries = self.entries();
        let is_listed = |folder: &Path| entries.get(folder.as_os_str()).is_some_and(|entry| entry.was_listed());
        entries.contains_key(path.as_os_str()) || path.parent().is_some_and(is_listed)
    }

    /// Looks again at `paths`, their folders and all that is known below them. Gives what changed.
    pub fn refresh(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let suspects = self.entries_around(paths);
        self.forget_changed(suspects, Compare::Content)
    }

    /// Looks again at every known path that passes `filter`, and gives those that changed.
    pub fn refresh_where(&self, filter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let suspects = self.entries().values().filter(|entry| filter(&entry.path)).cloned().collect();
        self.forget_changed(suspects, Compare::StampFirst)
    }

    fn entries_around(&self, paths: &[PathBuf]) -> Vec<Arc<Entry>> {
        let entries = self.entries();
        let known = |path: &Path| entries.get(path.as_os_str());
        let named: Vec<_> = paths.iter().filter_map(|path| known(path)).collect();
        let named_folders: FxHashSet<&Path> =
            named.iter().filter(|entry| entry.kind == Kind::Folder).map(|entry| entry.path.as_path()).collect();
        let parents = paths.iter().filter_map(|path| known(path.parent()?));
        let mut around: Vec<Arc<Entry>> = parents.chain(named).cloned().collect();
        if !named_folders.is_empty() {
            let is_below = |entry: &&Arc<Entry>| entry.path.ancestors().any(|up| named_folders.contains(up));
            around.extend(entries.values().filter(is_below).cloned());
        }
        around.sort_by(|a, b| a.path.cmp(&b.path));
        around.dedup_by(|a, b| Arc::ptr_eq(a, b));
        around
    }

    fn forget_changed(&self, suspects: Vec<Arc<Entry>>, compare: Compare) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for entry in suspects {
            if entry.has_changed(&*self.files, compare) {
                self.forget(&mut self.entries(), &entry);
                changed.push(entry.path.clone());
            }
        }
        changed.sort();
        changed
    }

    /// The entry of a real path, which stays until that use is [released](Self::release).
    pub(super) fn acquire(&self, real: &Path, user: User) -> Arc<Entry> {
        let used = |entry: &Arc<Entry>| {
            entry.add_use(user);
            Arc::clone(entry)
        };
        if let Some(entry) = lock(&self.entries).get(real.as_os_str()) {
            return used(entry);
        }
        let _examining = self.examinations.read().unwrap_or_else(PoisonError::into_inner);
        let entry = Arc::new(Entry::examine(&*self.files, real));
        let mut entries = lock(&self.entries);
        self.advance_version();
        used(entries.entry(real.as_os_str().to_owned()).or_insert(entry))
    }

    /// Acquires all of `known` again if none is stale, and gives whether it did.
    pub(super) fn acquire_if_fresh(&self, known: &[Arc<Entry>], user: User) -> bool {
        let _entries = lock(&self.entries);
        if known.iter().any(|entry| entry.is_stale()) {
            return false;
        }
        for entry in known {
            entry.add_use(user);
        }
        true
    }

    pub(super) fn release(&self, used: &[Arc<Entry>], user: User) {
        let mut entries = lock(&self.entries);
        for entry in used {
            entry.remove_use(user);
            if !entry.is_used_by(User::Render) && !entry.is_used_by(User::Outside) {
                self.forget(&mut entries, entry);
            }
        }
    }

    pub(super) fn listing(&self, entry: &Entry) -> Listing {
        let is_new = !entry.was_listed();
        let listing = entry.listing(&*self.files);
        if is_new {
            self.advance_version();
        }
        listing
    }

    fn forget(&self, entries: &mut Entries, entry: &Entry) {
        // The path of a stale entry may have a newer one by now.
        if entry.is_stale() {
            return;
        }
        entry.mark_stale();
        entries.remove(entry.path.as_os_str());
        self.advance_version();
    }

    fn advance_version(&self) {
        self.version.fetch_add(1, Ordering::SeqCst);
    }

    /// For the watcher.
    fn entries(&self) -> MutexGuard<'_, Entries> {
        let _no_examination = self.examinations.write().unwrap_or_else(PoisonError::into_inner);
        lock(&self.entries)
    }
}
