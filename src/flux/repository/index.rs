//! The repositories that have been scanned, shared by all renders.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::root::search_root;
use super::scan::Repository;
use crate::parallel::lock;
use crate::source::{Loader, Record, Tracker};

pub struct Index {
    /// What the scans have read.
    record: Arc<Record>,
    /// For the folders above a repository, which are not to be watched.
    above: Tracker,
    /// By the folders that have been asked about.
    roots: Mutex<FxHashMap<PathBuf, PathBuf>>,
    repositories: Mutex<Vec<Arc<Repository>>>,
}

impl Index {
    /// `record` is for the index alone.
    pub fn new(record: Arc<Record>) -> Self {
        Self {
            above: Tracker::lasting(Arc::clone(&record)).separate(),
            record,
            roots: Mutex::default(),
            repositories: Mutex::default(),
        }
    }

    /// The top of the repository that a real folder is in.
    pub fn root_of(&self, folder: &Path) -> PathBuf {
        lock(&self.roots).entry(folder.to_owned()).or_insert_with(|| search_root(&self.above, folder)).clone()
    }

    /// The real place of a path from the command line, if something is there.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.above.real_path(path)
    }

    /// The repository at `root`, which is scanned only the first time.
    pub fn repository(&self, root: &Path) -> Arc<Repository> {
        let mut repositories = lock(&self.repositories);
        if let Some(known) = repositories.iter().find(|known| known.root == root) {
            return Arc::clone(known);
        }
        let scanned = Arc::new(Repository::scan(root, self.loader()));
        repositories.push(Arc::clone(&scanned));
        scanned
    }

    /// Scans again the paths that a refresh of the record has found `changed`. Gives the files that
    /// may matter to a search.
    pub fn rescan(&self, changed: &[PathBuf]) -> Vec<PathBuf> {
        let mut news = Vec::new();
        for repository in lock(&self.repositories).iter_mut() {
            let now = repository.rescan(self.loader(), changed);
            news.extend(now.news_since(repository));
            *repository = Arc::new(now);
        }
        news
    }

    /// Catches up with all changes, without waiting to be told of them.
    pub fn refresh(&self) {
        let changed = self.record.refresh_where(|_| true);
        if !changed.is_empty() {
            self.rescan(&changed);
        }
    }

    fn loader(&self) -> Loader {
        Loader::new(Tracker::lasting(Arc::clone(&self.record)))
    }
}
