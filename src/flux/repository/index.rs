//! The repositories that have been scanned, shared by all renders.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::root::search_root;
use super::scan::Repository;
use crate::source::Tracker;

pub struct Index {
    /// Where the top is, and where paths lead. That is apart from the scans, because it is cheap
    /// enough to look at again for every search.
    layout: Rc<Tracker>,
    /// In the order of their scans.
    repositories: RefCell<Vec<Rc<Repository>>>,
}

impl Index {
    /// An index of the files that `tracker` reads. It adds nothing to that tracker's record.
    pub fn beside(tracker: &Tracker) -> Self {
        Self { layout: Rc::new(tracker.separate()), repositories: RefCell::default() }
    }

    /// The top of the repository that a real folder is in.
    pub fn root_of(&self, folder: &Path) -> PathBuf {
        search_root(&self.layout, folder)
    }

    /// The real place of a path from the command line, if something is there.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.layout.real_path(path)
    }

    /// The repository at `root`, which is scanned only the first time.
    pub fn repository(&self, root: &Path) -> Rc<Repository> {
        let mut repositories = self.repositories.borrow_mut();
        if let Some(known) = repositories.iter().find(|known| known.root == root) {
            return Rc::clone(known);
        }
        let scanned = Rc::new(Repository::scan(root, Rc::clone(&self.layout)));
        repositories.push(Rc::clone(&scanned));
        scanned
    }

    /// The repository that was scanned first, if any has been.
    pub fn first(&self) -> Option<Rc<Repository>> {
        self.repositories.borrow().first().cloned()
    }

    /// Sees the folders and links that have come or gone, without a scan.
    pub fn refresh_layout(&self) {
        self.layout.record().refresh_where(|_| true);
    }

    pub fn forget_scans(&self) {
        self.repositories.borrow_mut().clear();
    }
}
