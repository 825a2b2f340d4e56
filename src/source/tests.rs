//! What the record keeps, for whom, and until when.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::watched_file::WatchedFile;
use super::*;

fn tracker_that_read(record: &Arc<Record>, files: &[&str]) -> Tracker {
    let tracker = Tracker::new(Arc::clone(record));
    for file in files {
        tracker.read(&Memory::path(file)).unwrap();
    }
    tracker
}

fn cached_text(cached: &mut Cached<Arc<[u8]>>, tracker: &Tracker, file: &Path) -> String {
    let bytes = cached.get_or_try(tracker, || tracker.read(file)).unwrap();
    String::from_utf8_lossy(bytes).into_owned()
}

#[test]
fn a_save_of_the_same_bytes_is_no_change() {
    let memory = Memory::with(&[("a", "1")]);
    let record = Record::new(memory.clone());
    let tracker = Tracker::new(Arc::clone(&record));
    let mut cached = Cached::default();
    assert_eq!(cached_text(&mut cached, &tracker, &Memory::path("a")), "1");

    assert!(record.refresh(&[memory.write("a", "1")]).is_empty());
    assert!(cached.fresh().is_some());
    assert_eq!(record.refresh(&[memory.write("a", "2")]), [Memory::path("a")]);
    assert_eq!(cached_text(&mut cached, &tracker, &Memory::path("a")), "2");
}

#[test]
fn a_refresh_during_the_work_leaves_its_result_stale() {
    let memory = Memory::with(&[("a", "1")]);
    let record = Record::new(memory.clone());
    let tracker = Tracker::new(Arc::clone(&record));
    let mut cached = Cached::default();
    let work = || {
        let before = tracker.read(&Memory::path("a")).unwrap();
        std::thread::scope(|scope| scope.spawn(|| record.refresh(&[memory.write("a", "2")])).join().unwrap());
        Ok::<_, Infallible>(before)
    };
    cached.get_or_try(&tracker, work).unwrap();
    assert!(cached.fresh().is_none());
    assert_eq!(cached_text(&mut cached, &tracker, &Memory::path("a")), "2");
}

#[test]
fn a_path_is_known_until_its_last_reader_has_gone() {
    let record = Record::new(Memory::with(&[("own", ""), ("shared", "")]));
    let first = tracker_that_read(&record, &["own", "shared"]);
    let second = tracker_that_read(&record, &["shared"]);
    assert_eq!(record.file_count(), 2);
    drop(first);
    assert!(!record.knows(&Memory::path("own")));
    assert!(record.knows(&Memory::path("shared")));
    drop(second);
    assert!(record.folders().is_empty());
}

#[test]
fn the_reader_of_an_old_version_does_not_take_the_new_one_with_it() {
    let memory = Memory::with(&[("a", "1")]);
    let record = Record::new(memory.clone());
    let old = tracker_that_read(&record, &["a"]);
    record.refresh(&[memory.write("a", "2")]);
    let _new = tracker_that_read(&record, &["a"]);
    drop(old);
    assert!(record.knows(&Memory::path("a")));
}

#[test]
fn inherited_paths_stay_with_the_heir() {
    let record = Record::new(Memory::with(&[("a", ""), ("b", "")]));
    let heir = tracker_that_read(&record, &["a"]);
    heir.inherit(tracker_that_read(&record, &["a", "b", "b"]));
    assert_eq!(record.file_count(), 2);
    drop(heir);
    assert_eq!(record.file_count(), 0);
}

#[test]
fn a_watched_file_is_no_input_of_a_render() {
    let memory = Memory::with(&[("a", "1")]);
    let record = Record::new(memory.clone());
    let file = WatchedFile::read(&record, &Memory::path("a"));
    assert_eq!(file.bytes(), Some(&b"1"[..]));
    assert_eq!(record.file_count(), 0);
    assert_eq!(record.refresh(&[memory.write("a", "2")]), [Memory::path("a")]);
    drop(file);
    assert!(record.refresh_where(|_| true).is_empty() && record.folders().is_empty());
}

#[test]
fn a_skimmed_file_is_recorded_and_not_kept() {
    let memory = Memory::with(&[("small", "1"), ("large", "123")]);
    let tracker = Tracker::new(Record::new(memory.clone()));
    assert_eq!(tracker.skim(&Memory::path("small"), 3), Some(b"1".to_vec()));
    assert_eq!(tracker.skim(&Memory::path("large"), 3), None);
    assert_eq!(tracker.record().file_count(), 0);
    assert_eq!(tracker.record().refresh(&[memory.write("small", "2")]), [Memory::path("small")]);
}

fn scratch() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let real = crate::source::real_path(folder.path()).unwrap();
    (folder, real)
}

#[test]
fn a_missing_path_is_watched_from_the_last_folder_that_exists() {
    let (_guard, root) = scratch();
    let tracker = Tracker::new(Record::of_disk());
    assert_eq!(tracker.resolve(&root, Path::new("a/b/c")), Resolved { real: root.join("a/b/c"), kind: Kind::Missing });
    assert_eq!(tracker.record().folders().last(), Some(&root));
    std::fs::create_dir(root.join("a")).unwrap();
    assert_eq!(tracker.record().refresh_where(|_| true), [root.join("a")]);
}

#[cfg(unix)]
#[test]
fn a_link_is_an_input_of_its_own() {
    use std::fs;
    use std::os::unix::fs::symlink;

    let (_guard, root) = scratch();
    let tracker = Tracker::new(Record::of_disk());
    let link = root.join("current");
    fs::create_dir(root.join("v1")).unwrap();
    fs::write(root.join("v1/a"), "").unwrap();
    symlink("v1", &link).unwrap();
    assert_eq!(tracker.resolve(&root, Path::new("current/a")), Resolved { real: root.join("v1/a"), kind: Kind::File });
    fs::remove_file(&link).unwrap();
    symlink("current", &link).unwrap();
    assert_eq!(tracker.record().refresh(std::slice::from_ref(&link)), [link]);
    assert!(matches!(tracker.resolve(&root, Path::new("current/a")).kind, Kind::Unusable(_)));
}
