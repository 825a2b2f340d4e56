//! File triggers: watching the folders of all inputs, and waiting for a save to be complete.
//!
//! Folders are watched and not files, since a watch on a file ends when an editor renames over it.
//! An event is only a reason to look: the [`Record`] decides whether anything has changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep, timeout};

use crate::flux::is_yaml;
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

/// FSEvents takes few roots, and watches a whole tree for the price of one folder.
const MODE: RecursiveMode =
    if cfg!(target_os = "macos") { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };

pub struct FileWatcher {
    /// `None` when polling.
    watcher: Option<RecommendedWatcher>,
    interval: Duration,
    events: UnboundedReceiver<notify::Result<notify::Event>>,
    watched: BTreeSet<PathBuf>,
    /// The version of the record that `watched` is right for.
    version: Option<u64>,
    pending: Pending,
    /// Why polling has begun, until that has been told.
    pub fallback: Option<String>,
    /// Is told of the YAML files that are saved beside the inputs.
    pub strangers: Option<UnboundedSender<PathBuf>>,
}

/// The events that have not been acted on. They are kept here so that a wait can be cut short.
#[derive(Default)]
struct Pending {
    paths: BTreeSet<PathBuf>,
    being_written: BTreeSet<PathBuf>,
    since: Option<Instant>,
    /// Events were lost, so everything must be looked at.
    has_lost_events: bool,
}

impl FileWatcher {
    /// Polls if an interval is given, and also if the system cannot watch.
    pub fn new(poll: Option<Duration>) -> Self {
        let (sender, events) = unbounded_channel();
        let mut files = Self {
            watcher: None,
            interval: poll.unwrap_or(POLL_INTERVAL),
            events,
            watched: BTreeSet::new(),
            version: None,
            pending: Pending::default(),
            fallback: None,
            strangers: None,
        };
        if poll.is_some() {
            return files;
        }
        // The default mask also reports opens, and so the render's own reads.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let forward = move |event| {
            // The receiver has gone only if the watch is ending.
            let _ = sender.send(event);
        };
        match RecommendedWatcher::new(forward, config) {
            Ok(watcher) => files.watcher = Some(watcher),
            Err(error) => files.fallback = Some(error.to_string()),
        }
        files
    }

    pub fn polling_at_most_every(self, interval: Duration) -> Self {
        Self { interval: self.interval.max(interval), ..self }
    }

    /// Watches the folders of what has been read. Gives what changed before they were watched.
    pub fn follow(&mut self, record: &Record) -> Vec<PathBuf> {
        // This is read first, so that a path that a render adds meanwhile is followed the next time.
        let version = Some(record.version());
        if self.watcher.is_none() || self.version == version {
            return Vec::new();
        }
        self.version = version;
        let wanted = folders_to_watch(record);
        self.unwatch_where(|folder| !wanted.contains(folder));
        let new: BTreeSet<PathBuf> = wanted.difference(&self.watched).cloned().collect();
        if new.is_empty() {
            return Vec::new();
        }
        if let Err(why) = self.watch(&new) {
            self.watcher = None;
            self.fallback = Some(why);
        }
        record.refresh_where(|path| is_covered(path, &new))
    }

    /// An error says why only polling will do.
    fn watch(&mut self, folders: &BTreeSet<PathBuf>) -> Result<(), String> {
        let Some(watcher) = &mut self.watcher else { return Ok(()) };
        if let Some(file_system) = silent_file_system(folders) {
            return Err(format!("{file_system} does not report changes"));
        }
        for folder in folders {
            match watcher.watch(folder, MODE) {
                Ok(()) => {
                    self.watched.insert(folder.clone());
                }
                // It has just gone, and is tried again the next time.
                Err(_) if !folder.is_dir() => self.version = None,
                Err(error) => return Err(error.to_string()),
            }
        }
        Ok(())
    }

    fn unwatch_where(&mut self, is_unwanted: impl Fn(&PathBuf) -> bool) {
        let Some(watcher) = &mut self.watcher else { return };
        for folder in self.watched.extract_if(.., is_unwanted) {
            // A folder that has gone has lost its watch already.
            let _ = watcher.unwatch(&folder);
        }
    }

    /// Waits until some inputs have changed and settled, and gives them.
    pub async fn changed(&mut self, record: &Record) -> Vec<PathBuf> {
        loop {
            let changed =
                if self.watcher.is_some() { self.next_events(record).await } else { self.next_poll(record).await };
            if !changed.is_empty() {
                return changed;
            }
            // A folder may have been replaced by one with the same content, which needs a new watch.
            let missed = self.follow(record);
            if !missed.is_empty() {
                return missed;
            }
        }
    }

    /// Whether more has happened to the inputs since they were last looked at.
    pub fn has_news(&mut self, record: &Record) -> bool {
        while let Ok(event) = self.events.try_recv() {
            self.note(event, record);
        }
        self.pending.since.is_some()
    }

    async fn next_poll(&mut self, record: &Record) -> Vec<PathBuf> {
        sleep(self.interval).await;
        record.refresh_where(|_| true)
    }

    async fn next_events(&mut self, record: &Record) -> Vec<PathBuf> {
        while !self.has_news(record) {
            let Some(event) = self.events.recv().await else { return std::future::pending().await };
            self.note(event, record);
        }
        self.wait_for_quiet(record).await;
        let pending = std::mem::take(&mut self.pending);
        if pending.has_lost_events {
            return record.refresh_where(|_| true);
        }
        record.refresh(&Vec::from_iter(pending.paths))
    }

    async fn wait_for_quiet(&mut self, record: &Record) {
        let mut quiet_since = Instant::now();
        while self.pending.since.is_some_and(|since| since.elapsed() < LONGEST_WAIT) {
            let remaining = self.pending.quiet_needed().saturating_sub(quiet_since.elapsed());
            let is_busy = match timeout(remaining, self.events.recv()).await {
                Ok(Some(event)) => self.note(event, record),
                _ if self.pending.is_git_at_work() => true,
                _ => return,
            };
            if is_busy {
                quiet_since = Instant::now();
            }
        }
    }

    /// Gives whether the event concerns an input.
    fn note(&mut self, event: notify::Result<notify::Event>, record: &Record) -> bool {
        let event = match event {
            Ok(event) if !event.need_rescan() => event,
            _ => {
                self.note_lost_events();
                return true;
            }
        };
        let ends_write = event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write));
        if event.kind.is_access() && !ends_write {
            return false;
        }
        let may_replace =
            matches!(event.kind, EventKind::Remove(_) | EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        let mut concerns_input = false;
        for path in event.paths {
            if may_replace && self.watched.contains(&path) {
                // The watches are on what was there before.
                self.unwatch_where(|folder| folder.starts_with(&path));
                self.version = None;
            } else if !record.knows(&path) {
                if is_yaml(&path)
                    && let Some(strangers) = &self.strangers
                {
                    _ = strangers.send(path);
                }
                continue;
            }
            self.pending.add(path, event.kind);
            concerns_input = true;
        }
        concerns_input
    }

    fn note_lost_events(&mut self) {
        // What was lost may include the end of a watched folder.
        self.watched.clear();
        self.version = None;
        self.pending.has_lost_events = true;
        self.pending.since.get_or_insert_with(Instant::now);
    }
}

impl Pending {
    fn add(&mut self, path: PathBuf, kind: EventKind) {
        // Only inotify tells when a write is closed.
        if cfg!(target_os = "linux") && matches!(kind, EventKind::Modify(ModifyKind::Data(_))) {
            self.being_written.insert(path.clone());
        } else {
            self.being_written.remove(&path);
        }
        self.paths.insert(path);
        self.since.get_or_insert_with(Instant::now);
    }

    fn quiet_needed(&self) -> Duration {
        if !self.being_written.is_empty() {
            return QUIET_WHEN_INCOMPLETE;
        }
        if self.has_lost_events || self.paths.len() > BURST_PATHS {
            return QUIET_AFTER_BURST;
        }
        let has_content = |path: &PathBuf| path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
        if self.paths.iter().all(has_content) { QUIET_AFTER_SAVE } else { QUIET_WHEN_INCOMPLETE }
    }

    /// Whether several files have changed, and Git is in the middle of changing their work tree.
    fn is_git_at_work(&self) -> bool {
        let Some(first) = self.paths.first() else { return false };
        self.paths.len() > 1 && first.ancestors().any(|up| up.join(".git/index.lock").exists())
    }
}

fn folders_to_watch(record: &Record) -> BTreeSet<PathBuf> {
    let folders = record.folders();
    if MODE == RecursiveMode::Recursive
        && let Some(top) = common_ancestor(folders.iter().map(PathBuf::as_path))
    {
        return BTreeSet::from([top.to_owned()]);
    }
    folders
}

/// Whether the watches on `folders` report a change at `path`.
fn is_covered(path: &Path, folders: &BTreeSet<PathBuf>) -> bool {
    if MODE == RecursiveMode::Recursive {
        return path.ancestors().any(|up| folders.contains(up));
    }
    folders.contains(path) || path.parent().is_some_and(|parent| folders.contains(parent))
}

/// A line of `/proc/mounts`.
struct Mount<'a> {
    place: PathBuf,
    file_system: &'a str,
}

impl<'a> Mount<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split(' ').skip(1);
        Some(Self { place: fields.next()?.replace("\\040", " ").into(), file_system: fields.next()? })
    }

    fn is_silent(&self) -> bool {
        SILENT_FILE_SYSTEMS.contains(&self.file_system)
    }
}

/// The type of a silent file system that one of `folders` is on.
fn silent_file_system(folders: &BTreeSet<PathBuf>) -> Option<String> {
    let table = std::fs::read_to_string("/proc/mounts").ok()?;
    let mounts: Vec<Mount> = table.lines().filter_map(Mount::parse).collect();
    if !mounts.iter().any(Mount::is_silent) {
        return None;
    }
    let mount_of = |folder: &PathBuf| {
        mounts.iter().filter(|mount| folder.starts_with(&mount.place)).max_by_key(|mount| mount.place.as_os_str().len())
    };
    let silent = folders.iter().filter_map(mount_of).find(|mount| mount.is_silent())?;
    Some(silent.file_system.to_owned())
}

#[cfg(test)]
mod tests {
    use notify::event::Flag;

    use super::*;
    use crate::source::Tracker;

    #[tokio::test]
    async fn lost_events_cause_a_rescan() {
        let folder = tempfile::tempdir().unwrap();
        let file = crate::source::real_path(folder.path()).unwrap().join("a");
        std::fs::write(&file, "1").unwrap();
        let record = Record::of_disk();
        let tracker = Tracker::new(record.clone());
        tracker.read(&file).unwrap();
        // Nothing is watched, so the overflow is all that there is to go by.
        let mut files = FileWatcher::new(None);
        std::fs::write(&file, "2").unwrap();
        files.note(Ok(notify::Event::new(EventKind::Other).set_flag(Flag::Rescan)), &record);
        assert_eq!(files.changed(&record).await, [file]);
    }
}
