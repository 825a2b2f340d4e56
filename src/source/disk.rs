//! The file system, seen once: each path is looked at one time, and the answer is kept until a
//! refresh finds that it is no longer true.
//!
//! Symbolic links are followed here and not by the system, so that every recorded path is a real
//! place whose folder can be watched, and so that a link's own change is seen.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Missing,
    File,
    Folder,
    Link(PathBuf),
    /// A device, a pipe, or a path that cannot be examined: why it is of no use.
    Unusable(String),
}

type Content = Result<Arc<[u8]>, String>;
type Listing = Result<Rc<[OsString]>, String>;

struct Entry {
    path: PathBuf,
    kind: Kind,
    /// Size and time of change, when they are old enough to vouch for the content.
    stamp: Cell<Option<(u64, SystemTime)>>,
    content: OnceCell<Content>,
    listing: OnceCell<Listing>,
    stale: Cell<bool>,
    /// The last pass that used this.
    pass: Cell<u64>,
}

/// What some piece of work read.
#[derive(Clone, Default)]
pub struct Inputs(Vec<Rc<Entry>>);

impl Inputs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The files whose content was read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|entry| entry.content.get().is_some()).map(|entry| entry.path.as_path())
    }

    pub fn are_fresh(&self) -> bool {
        self.0.iter().all(|entry| !entry.stale.get())
    }
}

#[derive(Default)]
pub struct Disk {
    entries: RefCell<FxHashMap<OsString, Rc<Entry>>>,
    /// The entries used in this pass, in order.
    log: RefCell<Vec<Rc<Entry>>>,
    pass: Cell<u64>,
    /// Counts the times that the set of known paths has changed.
    version: Cell<u64>,
}

/// `path` without `.` and `..`, by its text alone, as Go joins paths.
pub fn clean(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match (component, cleaned.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = cleaned.pop(),
            _ => cleaned.push(component),
        }
    }
    cleaned
}

impl Disk {
    /// Follows `path` from the real folder `base`, and gives the real path and what is there.
    pub fn resolve(&self, base: &Path, path: &Path) -> (PathBuf, Kind) {
        let wanted = clean(&base.join(path));
        let mut real = base.ancestors().find(|known| wanted.starts_with(known)).unwrap_or(Path::new("")).to_owned();
        let parts = |path: &Path| path.components().rev().map(|part| part.as_os_str().to_owned()).collect::<Vec<_>>();
        let mut ahead = parts(wanted.strip_prefix(&real).unwrap_or(&wanted));
        let mut kind = Kind::Folder;
        let mut links = 0;
        while let Some(part) = ahead.pop() {
            match Path::new(&part).components().next() {
                Some(Component::Normal(_)) if kind != Kind::Folder => {
                    real.push(&part);
                    kind = if kind == Kind::File { Kind::Missing } else { kind };
                }
                Some(Component::Normal(_)) => {
                    real.push(&part);
                    kind = self.entry(&real).kind.clone();
                }
                Some(Component::ParentDir) => _ = real.pop(),
                Some(Component::CurDir) | None => {}
                Some(Component::RootDir | Component::Prefix(_)) => real.push(&part),
            }
            if let Kind::Link(target) = &kind {
                links += 1;
                if links > limits::SYMLINKS {
                    return (real, Kind::Unusable("its symbolic links go round in a circle".into()));
                }
                ahead.extend(parts(target));
                real.pop();
                kind = Kind::Folder;
            }
        }
        (real, kind)
    }

    /// What is at a real path, without following a link there.
    pub fn kind(&self, real: &Path) -> Kind {
        self.entry(real).kind.clone()
    }

    /// The content of the file at a real path, or why there is none.
    pub fn read(&self, real: &Path) -> Content {
        let entry = self.entry(real);
        entry.content.get_or_init(|| read(real, entry.stamp.get().map_or(0, |(size, _)| size))).clone()
    }

    /// The names in the folder at a real path, sorted.
    pub fn list(&self, real: &Path) -> Listing {
        let entry = self.entry(real);
        if entry.listing.get().is_none() {
            self.version.set(self.version.get() + 1);
        }
        entry.listing.get_or_init(|| list(real)).clone()
    }

    fn entry(&self, real: &Path) -> Rc<Entry> {
        let mut entries = self.entries.borrow_mut();
        let entry = entries.get(real.as_os_str()).cloned().unwrap_or_else(|| {
            let (kind, stamp) = examine(real);
            let entry = Rc::new(Entry {
                path: real.to_owned(),
                kind,
                stamp: Cell::new(stamp),
                content: OnceCell::new(),
                listing: OnceCell::new(),
                stale: Cell::new(false),
                pass: Cell::new(0),
            });
            entries.insert(real.as_os_str().to_owned(), Rc::clone(&entry));
            self.version.set(self.version.get() + 1);
            entry
        });
        entry.pass.set(self.pass.get());
        self.log.borrow_mut().push(Rc::clone(&entry));
        entry
    }

    /// Runs `work`, and tells what it read.
    pub fn track<T>(&self, work: impl FnOnce() -> T) -> (T, Inputs) {
        let start = self.log.borrow().len();
        let result = work();
        let mut read = self.log.borrow()[start..].to_vec();
        read.dedup_by(|a, b| Rc::ptr_eq(a, b));
        (result, Inputs(read))
    }

    /// Whether `inputs` are all unchanged. If so, they count as read again.
    pub fn reuse(&self, inputs: &Inputs) -> bool {
        let fresh = inputs.are_fresh();
        if fresh {
            inputs.0.iter().for_each(|entry| entry.pass.set(self.pass.get()));
            self.log.borrow_mut().extend(inputs.0.iter().cloned());
        }
        fresh
    }

    /// Begins a pass: one attempt to render.
    pub fn begin_pass(&self) {
        self.pass.set(self.pass.get() + 1);
        self.log.borrow_mut().clear();
    }

    /// Forgets the paths that this pass did not use.
    pub fn forget_unused(&self) {
        self.entries.borrow_mut().retain(|_, entry| {
            let used = entry.pass.get() == self.pass.get();
            if !used {
                entry.stale.set(true);
                self.version.set(self.version.get() + 1);
            }
            used
        });
    }

    pub fn version(&self) -> u64 {
        self.version.get()
    }

    /// The folders in which a change could matter. Those far above the inputs are left out: they
    /// are not going to move, and a home folder or `/tmp` is never quiet.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let entries = self.entries.borrow();
        let ends = entries.values().filter(|entry| entry.kind != Kind::Folder || entry.listing.get().is_some());
        let mut folders: FxHashSet<&Path> = ends
            .filter_map(|entry| if entry.kind == Kind::Folder { Some(&*entry.path) } else { entry.path.parent() })
            .collect();
        let top = folders
            .iter()
            .copied()
            .reduce(|top, folder| top.ancestors().find(|up| folder.starts_with(up)).unwrap_or(top));
        let above = |folder: &'_ Path| top.is_some_and(|top| folder.starts_with(top));
        let parents: Vec<&Path> = folders
            .iter()
            .flat_map(|folder| folder.ancestors().take_while(|up| above(up)).filter_map(Path::parent))
            .collect();
        folders.extend(parents);
        folders.into_iter().map(Path::to_owned).collect()
    }

    /// How many files were read.
    pub fn file_count(&self) -> usize {
        self.entries.borrow().values().filter(|entry| entry.content.get().is_some()).count()
    }

    /// Whether an event at `path` could be a change of input.
    pub fn knows(&self, path: &Path) -> bool {
        let entries = self.entries.borrow();
        let is_listed =
            |folder: &Path| entries.get(folder.as_os_str()).is_some_and(|entry| entry.listing.get().is_some());
        entries.contains_key(path.as_os_str()) || path.parent().is_some_and(is_listed)
    }

    /// Looks again at `paths`, their folders and all that is known below them. Gives what changed.
    pub fn refresh(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let entries = self.entries.borrow();
        let known = |path: &Path| entries.get(path.as_os_str()).cloned();
        let named: Vec<_> = paths.iter().filter_map(|path| known(path)).collect();
        let folders: FxHashSet<_> =
            named.iter().filter(|entry| entry.kind == Kind::Folder).map(|entry| entry.path.as_path()).collect();
        let mut suspects: Vec<_> =
            paths.iter().filter_map(|path| known(path.parent()?)).chain(named.iter().cloned()).collect();
        if !folders.is_empty() {
            suspects.extend(
                entries.values().filter(|entry| entry.path.ancestors().any(|up| folders.contains(up))).cloned(),
            );
        }
        drop(entries);
        suspects.sort_by(|a, b| a.path.cmp(&b.path));
        suspects.dedup_by(|a, b| Rc::ptr_eq(a, b));
        self.drop_changed(suspects, false)
    }

    /// Looks again at every known path that passes `filter`, and gives those that changed.
    pub fn refresh_where(&self, filter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let suspects = self.entries.borrow().values().filter(|entry| filter(&entry.path)).cloned().collect();
        self.drop_changed(suspects, true)
    }

    fn drop_changed(&self, suspects: Vec<Rc<Entry>>, trust_stamps: bool) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for entry in suspects.into_iter().filter(|entry| entry.has_changed(trust_stamps)) {
            entry.stale.set(true);
            self.entries.borrow_mut().remove(entry.path.as_os_str());
            self.version.set(self.version.get() + 1);
            changed.push(entry.path.clone());
        }
        changed.sort();
        changed
    }
}

impl Entry {
    fn has_changed(&self, trust_stamps: bool) -> bool {
        let (kind, stamp) = examine(&self.path);
        let vouched = trust_stamps && stamp.is_some() && stamp == self.stamp.get();
        self.stamp.set(stamp);
        kind != self.kind
            || self.listing.get().is_some_and(|listing| *listing != list(&self.path))
            || !vouched && self.content.get().is_some_and(|content| *content != read(&self.path, 0))
    }
}

fn examine(path: &Path) -> (Kind, Option<(u64, SystemTime)>) {
    match std::fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => (Kind::Folder, None),
        Ok(found) if found.is_file() => {
            // File systems keep coarse times, so a recent one may stay the same through a change.
            let is_settled = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > Duration::from_secs(3));
            (Kind::File, change_time(&found).filter(is_settled).map(|time| (found.len(), time)))
        }
        Ok(found) if found.is_symlink() => {
            (std::fs::read_link(path).map_or_else(|error| Kind::Unusable(reason(&error)), Kind::Link), None)
        }
        Ok(_) => (Kind::Unusable("it is not a regular file".into()), None),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            (Kind::Missing, None)
        }
        Err(error) => (Kind::Unusable(reason(&error)), None),
    }
}

/// The inode's time where there is one: `cp -p` and `rsync` can set the content's time back.
#[cfg(unix)]
fn change_time(metadata: &std::fs::Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

#[cfg(not(unix))]
fn change_time(metadata: &std::fs::Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}

fn read(path: &Path, expected_size: u64) -> Content {
    let file = std::fs::File::open(path).map_err(|error| reason(&error))?;
    read_limited(file, expected_size).map(Arc::from)
}

/// All of `reader`, unless that is more than an input may be.
pub(super) fn read_limited(reader: impl Read, expected_size: u64) -> Result<Vec<u8>, String> {
    let too_large = || format!("it is larger than {} MiB", limits::FILE_BYTES >> 20);
    if expected_size > limits::FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected_size.max(2048) as usize + 1);
    reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| reason(&error))?;
    if bytes.len() as u64 > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn list(path: &Path) -> Listing {
    let names = std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<OsString> = names.map_err(|error| reason(&error))?;
    names.sort();
    Ok(names.into())
}

fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    fn scratch() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().canonicalize().unwrap();
        (folder, real)
    }

    #[test]
    fn a_save_of_the_same_bytes_is_no_change() {
        let (_guard, root) = scratch();
        let (disk, file) = (Disk::default(), root.join("a"));
        fs::write(&file, "1").unwrap();
        let (_, inputs) = disk.track(|| disk.read(&file));
        fs::write(&file, "1").unwrap();
        assert!(disk.refresh(std::slice::from_ref(&file)).is_empty() && disk.reuse(&inputs));
        fs::write(&file, "2").unwrap();
        assert_eq!(disk.refresh(std::slice::from_ref(&file)), [file]);
        assert!(!disk.reuse(&inputs));
    }

    #[test]
    fn a_missing_path_is_watched_from_the_last_folder_that_exists() {
        let (_guard, root) = scratch();
        let disk = Disk::default();
        assert_eq!(disk.resolve(&root, Path::new("a/b/c")), (root.join("a/b/c"), Kind::Missing));
        assert_eq!(disk.folders().last(), Some(&root));
        fs::create_dir(root.join("a")).unwrap();
        assert_eq!(disk.refresh_where(|_| true), [root.join("a")]);
    }

    #[test]
    fn a_link_is_an_input_of_its_own() {
        let (_guard, root) = scratch();
        let (disk, link) = (Disk::default(), root.join("current"));
        fs::create_dir(root.join("v1")).unwrap();
        fs::write(root.join("v1/a"), "").unwrap();
        symlink("v1", &link).unwrap();
        assert_eq!(disk.resolve(&root, Path::new("current/a")), (root.join("v1/a"), Kind::File));
        fs::remove_file(&link).unwrap();
        symlink("current", &link).unwrap();
        assert_eq!(disk.refresh(std::slice::from_ref(&link)), [link]);
        assert!(matches!(disk.resolve(&root, Path::new("current/a")).1, Kind::Unusable(_)));
    }
}
