//! File triggers: watching the folders of all inputs, and waiting for a save to be complete.
//!
//! Folders are watched and not files, since a watch on a file ends when an editor renames over it.
//! An event is only a reason to look: the [`Record`] decides whether anything has changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{Instant, sleep, timeout};

use crate::source::{Record, common_ancestor};

pub const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The silence that ends one save, and that ends a burst such as a checkout.
const QUIET_AFTER_SAVE: Duration = Duration::from_millis(2);
const QUIET_AFTER_BURST: Duration = Duration::from_millis(60);
const BURST_PATHS: usize = 3;

/// The silence that ends a write that has not been closed, or leaves a file empty or missing.
const QUIET_WHEN_INCOMPLETE: Duration = Duration::from_millis(150);

/// Files that never stop changing are rendered this often all the same.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// File systems on which a change made by another machine raises no event.
const SILENT_FILE_SYSTEMS: [&str; 9] =
    ["nfs", "nfs4", "cifs", "smb3", "9p", "drvfs", "vboxsf", "fuse.sshfs", "fuse.vmhgfs-fuse"];

pub struct Files {
    /// `None` when polling.
    watcher: Option<RecommendedWatcher>,
    interval: Duration,
    events: UnboundedReceiver<notify::Result<notify::Event>>,
    watched: BTreeSet<PathBuf>,
    /// The version of the disk's record that `watched` is right for.
    version: Option<u64>,
    pending: Pending,
    /// Why polling has begun, until that has been told.
    pub fallback: Option<String>,
}

/// The events that have not been acted on. They are kept here so that a wait can be cut short.
#[derive(Default)]
struct Pending {
    paths: BTreeSet<PathBuf>,
    being_written: BTreeSet<PathBuf>,
    since: Option<Instant>,
    /// Events were lost, so everything must be looked at.
    rescan: bool,
}

impl Files {
    pub fn new(poll: Option<Duration>) -> Self {
        let (sender, events) = unbounded_channel();
        // The default mask also reports opens, and so the render's own reads.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let watcher =
            poll.is_none().then(|| RecommendedWatcher::new(move |event| _ = sender.send(event), config)).transpose();
        let fallback = watcher.as_ref().err().map(ToString::to_string);
        let interval = poll.unwrap_or(POLL_INTERVAL);
        Self {
            watcher: watcher.ok().flatten(),
            interval,
            events,
            watched: BTreeSet::new(),
            version: None,
            pending: Pending::default(),
            fallback,
        }
    }

    /// Watches the folders of what the disk has read. Gives what changed before they were watched.
    pub fn follow(&mut self, disk: &Record) -> Vec<PathBuf> {
        let Some(watcher) = self.watcher.as_mut().filter(|_| self.version != Some(disk.version())) else {
            return Vec::new();
        };
        self.version = Some(disk.version());
        let (mut wanted, mut mode) = (disk.folders(), RecursiveMode::NonRecursive);
        // FSEvents takes few roots, and watches a whole tree for the price of one folder.
        if cfg!(target_os = "macos")
            && let Some(common) = common_ancestor(wanted.iter().map(PathBuf::as_path))
        {
            (wanted, mode) = (BTreeSet::from([common.to_owned()]), RecursiveMode::Recursive);
        }
        // A folder that has gone has lost its watch already.
        self.watched.extract_if(.., |folder| !wanted.contains(folder)).for_each(|folder| _ = watcher.unwatch(&folder));
        let new: BTreeSet<PathBuf> = wanted.into_iter().filter(|folder| !self.watched.contains(folder)).collect();
        let mut trouble = silent_file_system(&new);
        for folder in new.iter().take_while(|_| trouble.is_none()).collect::<Vec<_>>() {
            match watcher.watch(folder, mode) {
                Ok(()) => _ = self.watched.insert(folder.clone()),
                Err(_) if !folder.is_dir() => self.version = None,
                Err(error) => trouble = trouble.or(Some(error.to_string())),
            }
        }
        if trouble.is_some() {
            (self.watcher, self.fallback) = (None, trouble);
        }
        if new.is_empty() {
            Vec::new()
        } else {
            disk.refresh_where(|path| {
                path.ancestors()
                    .take(if mode == RecursiveMode::Recursive { usize::MAX } else { 2 })
                    .any(|up| new.contains(up))
            })
        }
    }

    /// Waits until some inputs have changed and settled, and gives them.
    pub async fn changed(&mut self, disk: &Record) -> Vec<PathBuf> {
        loop {
            let changed =
                if self.watcher.is_some() { self.next_events(disk).await } else { self.next_poll(disk).await };
            if !changed.is_empty() {
                return changed;
            }
            // A folder may have been replaced by one with the same content, which needs a new watch.
            let missed = self.follow(disk);
            if !missed.is_empty() {
                return missed;
            }
        }
    }

    /// Whether more has happened to the inputs since they were last looked at.
    pub fn has_news(&mut self, disk: &Record) -> bool {
        while let Ok(event) = self.events.try_recv() {
            self.note(event, disk);
        }
        self.pending.since.is_some()
    }

    async fn next_poll(&mut self, disk: &Record) -> Vec<PathBuf> {
        sleep(self.interval).await;
        disk.refresh_where(|_| true)
    }

    async fn next_events(&mut self, disk: &Record) -> Vec<PathBuf> {
        while !self.has_news(disk) {
            match self.events.recv().await {
                Some(event) => _ = self.note(event, disk),
                None => return std::future::pending().await,
            }
        }
        let mut last = Instant::now();
        while self.pending.since.is_some_and(|since| since.elapsed() < LONGEST_WAIT) {
            match timeout(self.pending.quiet().saturating_sub(last.elapsed()), self.events.recv()).await {
                Ok(Some(event)) => last = if self.note(event, disk) { Instant::now() } else { last },
                _ if self.pending.paths.len() > 1
                    && self.pending.paths.first().is_some_and(|path| git_is_busy(path)) =>
                {
                    last = Instant::now()
                }
                _ => break,
            }
        }
        let Pending { paths, rescan, .. } = std::mem::take(&mut self.pending);
        if rescan { disk.refresh_where(|_| true) } else { disk.refresh(&paths.into_iter().collect::<Vec<_>>()) }
    }

    /// Gives whether the event concerns an input.
    fn note(&mut self, event: notify::Result<notify::Event>, disk: &Record) -> bool {
        let event = match event {
            Ok(event) if !event.need_rescan() => event,
            _ => {
                // What was lost may include the end of a watched folder.
                self.watched.clear();
                (self.version, self.pending.rescan) = (None, true);
                self.pending.since.get_or_insert_with(Instant::now);
                return true;
            }
        };
        let is_written = event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write));
        let mut matters = false;
        for path in event.paths.into_iter().filter(|_| is_written || !event.kind.is_access()) {
            let is_replaced = matches!(
                event.kind,
                EventKind::Remove(_) | EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_))
            ) && self.watched.contains(&path);
            if is_replaced {
                let stale: Vec<PathBuf> = self.watched.extract_if(.., |folder| folder.starts_with(&path)).collect();
                self.watcher.iter_mut().for_each(|watcher| stale.iter().for_each(|folder| _ = watcher.unwatch(folder)));
                self.version = None;
            } else if !disk.knows(&path) {
                continue;
            }
            match event.kind {
                // Only inotify tells when a write is closed.
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    self.pending.being_written.insert(path.clone())
                }
                _ => self.pending.being_written.remove(&path),
            };
            self.pending.paths.insert(path);
            self.pending.since.get_or_insert_with(Instant::now);
            matters = true;
        }
        matters
    }
}

impl Pending {
    fn quiet(&self) -> Duration {
        match () {
            () if !self.being_written.is_empty() => QUIET_WHEN_INCOMPLETE,
            () if self.rescan || self.paths.len() > BURST_PATHS => QUIET_AFTER_BURST,
            () if self
                .paths
                .iter()
                .any(|path| !path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)) =>
            {
                QUIET_WHEN_INCOMPLETE
            }
            () => QUIET_AFTER_SAVE,
        }
    }
}

/// Whether Git is in the middle of changing the work tree that `path` is in.
fn git_is_busy(path: &Path) -> bool {
    path.ancestors().any(|up| up.join(".git/index.lock").exists())
}

fn silent_file_system(folders: &BTreeSet<PathBuf>) -> Option<String> {
    let mounts = folders.first().and_then(|_| std::fs::read_to_string("/proc/mounts").ok())?;
    let mounts: Vec<(PathBuf, &str)> = mounts
        .lines()
        .filter_map(|line| line.split(' ').nth(1).zip(line.split(' ').nth(2)))
        .map(|(place, kind)| (place.replace("\\040", " ").into(), kind))
        .collect();
    let kind_of = |folder: &PathBuf| {
        mounts
            .iter()
            .filter(|(place, _)| folder.starts_with(place))
            .max_by_key(|(place, _)| place.as_os_str().len())
            .map(|(_, kind)| *kind)
    };
    let any_silent = mounts.iter().any(|(_, kind)| SILENT_FILE_SYSTEMS.contains(kind));
    folders
        .iter()
        .filter(|_| any_silent)
        .filter_map(kind_of)
        .find(|kind| SILENT_FILE_SYSTEMS.contains(kind))
        .map(|kind| format!("{kind} does not report changes"))
}

#[cfg(test)]
mod tests {
    use notify::event::Flag;

    use super::*;

    #[tokio::test]
    async fn lost_events_cause_a_rescan() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().canonicalize().unwrap().join("a");
        std::fs::write(&file, "1").unwrap();
        let disk = Record::of_disk();
        let tracker = crate::source::Tracker::new(disk.clone());
        tracker.read(&file).unwrap();
        // Nothing is watched, so the overflow is all that there is to go by.
        let mut files = Files::new(None);
        std::fs::write(&file, "2").unwrap();
        files.note(Ok(notify::Event::new(EventKind::Other).set_flag(Flag::Rescan)), &disk);
        assert_eq!(files.changed(&disk).await, [file]);
    }
}
