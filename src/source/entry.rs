//! What is known about one path, and whether it is still true.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::conflict::merge_conflict_in;
use super::files::{Files, Kind, Listed, Stamp, Status};
use crate::diagnostic::{Mark, SourceFile};
use crate::parallel::lock;

pub type Content = Result<Arc<[u8]>, String>;
/// Sorted by name.
pub type Listing = Result<Arc<[Listed]>, String>;

pub struct Entry {
    pub path: PathBuf,
    pub kind: Kind,
    /// Locked for the whole of a read. A refresh on another thread would otherwise find nothing to
    /// compare, and the content from before the change would be kept.
    seen: Mutex<Seen>,
    /// Found once, since a watch asks of all its inputs at every save.
    merge_conflict: OnceLock<Option<Mark>>,
    is_stale: AtomicBool,
    /// The uses that keep it in the record, by [`User`].
    uses: [AtomicUsize; 2],
}

struct Seen {
    stamp: Stamp,
    content: Option<Content>,
    listing: Option<Listing>,
    /// Whether the content was read and not kept, so that only the stamp can vouch for it.
    was_skimmed: bool,
}

/// Who has a use for an entry.
#[derive(Clone, Copy)]
pub enum User {
    Render,
    /// Code outside a render, whose files are watched but are not inputs.
    Outside,
}

/// How to tell whether a file's content has changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Compare {
    Content,
    /// By its content only if its stamp leaves a doubt.
    StampFirst,
}

impl Entry {
    pub fn examine(files: &dyn Files, path: &Path) -> Self {
        let Status { kind, stamp } = files.kind(path);
        Self {
            path: path.to_owned(),
            kind,
            seen: Mutex::new(Seen { stamp, content: None, listing: None, was_skimmed: false }),
            merge_conflict: OnceLock::new(),
            is_stale: AtomicBool::new(false),
            uses: Default::default(),
        }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        lock(&self.seen)
    }

    pub fn content(&self, files: &dyn Files) -> Content {
        let mut seen = self.seen();
        let size = seen.stamp.size;
        seen.content.get_or_insert_with(|| files.read(&self.path, size).map(Arc::from)).clone()
    }

    pub fn skim(&self, files: &dyn Files, size_limit: u64) -> Option<Vec<u8>> {
        let mut seen = self.seen();
        seen.was_skimmed = true;
        if self.kind != Kind::File || seen.stamp.size >= size_limit {
            return None;
        }
        files.read(&self.path, seen.stamp.size).ok().filter(|bytes| (bytes.len() as u64) < size_limit)
    }

    pub fn listing(&self, files: &dyn Files) -> Listing {
        self.seen().listing.get_or_insert_with(|| sorted_listing(files, &self.path)).clone()
    }

    pub fn was_read(&self) -> bool {
        self.seen().content.is_some()
    }

    /// `None` also if it has not been read.
    pub fn merge_conflict(&self) -> Option<Mark> {
        let seen = self.seen();
        let bytes = seen.content.as_ref()?.as_ref().ok()?;
        let find = || {
            let text = std::str::from_utf8(bytes).ok()?;
            merge_conflict_in(text).map(|offset| SourceFile::new(&self.path, text).mark(offset))
        };
        self.merge_conflict.get_or_init(find).clone()
    }

    pub fn was_listed(&self) -> bool {
        self.seen().listing.is_some()
    }

    pub fn has_changed(&self, files: &dyn Files, compare: Compare) -> bool {
        let mut seen = self.seen();
        let now = files.kind(&self.path);
        let is_vouched_for = compare == Compare::StampFirst && now.stamp.vouches_for(seen.stamp);
        seen.stamp = now.stamp;
        if now.kind != self.kind {
            return true;
        }
        if let Some(listing) = &seen.listing
            && !has_same_names(listing, &sorted_listing(files, &self.path))
        {
            return true;
        }
        if is_vouched_for {
            return false;
        }
        match &seen.content {
            Some(content) => content.as_deref() != files.read(&self.path, now.stamp.size).as_deref(),
            None => seen.was_skimmed,
        }
    }

    /// Whether all that is known of it also holds for `other`, an entry of other `files`.
    pub fn is_like(&self, other: &Entry, files: &dyn Files) -> bool {
        let seen = self.seen();
        let has_same_content = seen.content.as_ref().is_none_or(|content| *content == other.content(files));
        let has_same_listing =
            seen.listing.as_ref().is_none_or(|listing| has_same_names(listing, &other.listing(files)));
        self.kind == other.kind && has_same_content && has_same_listing
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale.load(Ordering::SeqCst)
    }

    pub fn mark_stale(&self) {
        self.is_stale.store(true, Ordering::SeqCst);
    }

    // The record's lock is held for the three below, and puts them in order.

    pub fn add_use(&self, user: User) {
        self.uses[user as usize].fetch_add(1, Ordering::Relaxed);
    }

    pub fn remove_use(&self, user: User) {
        self.uses[user as usize].fetch_sub(1, Ordering::Relaxed);
    }

    pub fn is_used_by(&self, user: User) -> bool {
        self.uses[user as usize].load(Ordering::Relaxed) > 0
    }
}

fn sorted_listing(files: &dyn Files, folder: &Path) -> Listing {
    let mut listing = files.list(folder)?;
    listing.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(listing.into())
}

/// What is at each name is left out, because that has an entry of its own if it matters.
fn has_same_names(a: &Listing, b: &Listing) -> bool {
    match (a, b) {
        (Ok(a), Ok(b)) => a.iter().map(|listed| &listed.name).eq(b.iter().map(|listed| &listed.name)),
        (Err(a), Err(b)) => a == b,
        _ => false,
    }
}
