//! An open inventory, and writing it back.

use std::cell::{Ref, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use futures::future::join_all;

use super::contents::Inventory;
use super::format::Entry;
use super::search::{Search, cannot, list};
use crate::change::Key;
use crate::cluster::client::{Cluster, IgnoreStatus};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::person::Person;
use crate::diagnostic::{Mark, problem};
use crate::event::{Event, Mode};

use crate::source::{clean, shared_depth};
use crate::yaml::Text;

/// Others may write between our read and our write this many times in a row.
const MOST_CONFLICTS: usize = 8;

pub struct InventoryStore {
    cluster: Rc<Cluster>,
    /// The folder that the entries' files are relative to.
    folder: PathBuf,
    /// In a dry run the changes stay in memory.
    mode: Mode,
    inventory: RefCell<Inventory>,
    /// Keeps two of the requests in flight from writing the inventory at once.
    saving: tokio::sync::Mutex<()>,
}

impl InventoryStore {
    pub async fn open(cluster: &Rc<Cluster>, search: &Search<'_>, mode: Mode) -> Result<Self> {
        let inventory = search.run(cluster).await?;
        if let Some(watcher) = inventory.header().watcher.as_ref().filter(|watcher| watcher.may_be_running()) {
            cluster.emit(Event::Warning(
                problem!("this folder is being watched by {watcher}, unless that watch was killed")
                    .help("two runs undo each other's changes"),
            ));
        }
        Ok(Self::new(cluster, &search.target.folder, mode, inventory))
    }

    /// One that starts empty and is never stored.
    pub fn in_memory(cluster: &Rc<Cluster>, folder: &Path) -> Self {
        Self::new(cluster, folder, Mode::DryRun, Inventory::default())
    }

    fn new(cluster: &Rc<Cluster>, folder: &Path, mode: Mode, inventory: Inventory) -> Self {
        let saving = tokio::sync::Mutex::new(());
        Self { cluster: Rc::clone(cluster), folder: folder.to_owned(), mode, inventory: inventory.into(), saving }
    }

    pub fn contents(&self) -> Ref<'_, Inventory> {
        self.inventory.borrow()
    }

    /// Whether the next [`save`](Self::save) creates it in the cluster.
    pub(in crate::cluster) fn awaits_creation(&self) -> bool {
        self.mode == Mode::Write && !self.contents().is_stored()
    }

    /// The file of a mark as entries have it: from the folder, with forward slashes.
    pub(in crate::cluster) fn relative_file(&self, mark: Option<&Mark>) -> Text {
        let Some(file) = mark.map(Mark::path).filter(|file| file.is_absolute()) else { return Text::default() };
        let common = shared_depth(file, &self.folder);
        let up = std::iter::repeat_n("..".into(), self.folder.iter().count() - common);
        let down = file.iter().skip(common).map(|part| part.to_string_lossy());
        up.chain(down).collect::<Vec<_>>().join("/").into()
    }

    pub(in crate::cluster) fn absolute_file(&self, relative: &str) -> PathBuf {
        clean(&self.folder.join(relative))
    }

    pub(in crate::cluster) fn set(&self, key: &Key, entry: Entry) {
        self.inventory.borrow_mut().set(key, Some(entry));
    }

    /// As [`set`](Self::set), for a change that is not worth a request: it goes with the next one.
    pub(in crate::cluster) fn set_lazily(&self, key: &Key, entry: Entry) {
        self.inventory.borrow_mut().put(key, Some(entry));
    }

    pub(in crate::cluster) fn remove(&self, key: &Key) {
        self.inventory.borrow_mut().set(key, None);
    }

    pub(in crate::cluster) fn set_has_patches(&self, has_patches: bool) {
        self.inventory.borrow_mut().edit_header(|header| header.has_patches = has_patches);
    }

    pub fn begin_watch(&self, watcher: &Person) {
        self.inventory.borrow_mut().edit_header(|header| header.watcher = Some(watcher.clone()));
    }

    /// A later watch's claim stays.
    pub fn end_watch(&self, watcher: &Person) {
        if self.contents().header().watcher.as_ref() == Some(watcher) {
            self.inventory.borrow_mut().edit_header(|header| header.watcher = None);
        }
    }

    /// Writes what has changed. If another run wrote in between, its changes are kept too. If this
    /// is cut short, the changes stay unwritten and are not lost.
    pub async fn save(&self) -> Result<()> {
        if self.mode == Mode::DryRun {
            return Ok(());
        }
        let _alone = self.saving.lock().await;
        for _ in 0..MOST_CONFLICTS {
            let writes = self.contents().due_writes();
            if writes.is_empty() {
                self.inventory.borrow_mut().note_saved();
                return Ok(());
            }
            let results = join_all(writes.iter().map(|write| self.cluster.api().send(&write.request))).await;
            let mut is_outdated = false;
            for (write, result) in writes.iter().zip(results) {
                match result {
                    Ok(response) => self.inventory.borrow_mut().note_written(write, &response.body),
                    Err(error) if error.has_code(409) || (error.has_code(404) && write.is_update) => is_outdated = true,
                    Err(error) => return Err(cannot("write", error)),
                }
            }
            if is_outdated {
                self.rebase().await?;
            }
        }
        let location = self.contents().location().clone();
        Err(Failure::Transient(problem!(
            "the inventory {}/{} keeps being changed by another run",
            location.namespace,
            location.name
        )))
    }

    async fn rebase(&self) -> Result<()> {
        let location = self.contents().location().clone();
        let stored = list(&self.cluster, &location.namespace, &location.label).await;
        let stored = stored.map_err(|error| cannot("read", error))?;
        self.inventory.borrow_mut().rebase(&stored).map_err(Failure::Refused)
    }

    /// Removes the inventory from the cluster if it has nothing left to tell.
    pub async fn delete_if_empty(&self) -> Result<()> {
        if self.mode == Mode::DryRun {
            return Ok(());
        }
        let deletions = self.contents().deletions_if_empty();
        for request in &deletions {
            self.cluster.api().send(request).await.ignore_status(&[404])?;
        }
        Ok(())
    }
}
