//! An open inventory, and writing it back.

use std::cell::{Ref, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use futures::future::join_all;

use super::contents::Inventory;
use super::format::{Entry, Header, Location};
use super::listing::{self, cannot};
use super::namespaces::Namespaces;
use super::others::OtherInventories;
use crate::change::Key;
use crate::cluster::client::{Cluster, IgnoreStatus, Request};
use crate::cluster::failure::{Failure, MOST_CONFLICTS, Result};
use crate::cluster::person::Person;
use crate::diagnostic::{Code, Mark, problem};
use crate::event::{Event, Mode};
use crate::source::{clean, shared_depth};
use crate::yaml::Text;

pub struct InventoryStore {
    cluster: Rc<Cluster>,
    /// The folder that the entries' files are relative to.
    folder: PathBuf,
    /// In a dry run the changes stay in memory.
    mode: Mode,
    inventory: RefCell<Inventory>,
    /// Those that are deleted along with it, and so keep nothing.
    disregarded: RefCell<Vec<Location>>,
    /// The entries of objects that may turn out not to be created.
    provisional: RefCell<BTreeSet<Key>>,
    /// Keeps two of the requests in flight from writing the inventory at once.
    saving: tokio::sync::Mutex<()>,
}

impl InventoryStore {
    pub(in crate::cluster) fn new(cluster: &Rc<Cluster>, folder: &Path, mode: Mode, inventory: Inventory) -> Self {
        let saving = tokio::sync::Mutex::new(());
        Self {
            cluster: Rc::clone(cluster),
            folder: folder.to_owned(),
            mode,
            inventory: inventory.into(),
            disregarded: RefCell::default(),
            provisional: RefCell::default(),
            saving,
        }
    }

    pub fn contents(&self) -> Ref<'_, Inventory> {
        self.inventory.borrow()
    }

    /// Whether changes reach the cluster.
    pub(in crate::cluster) fn is_persistent(&self) -> bool {
        self.mode == Mode::Write
    }

    pub(in crate::cluster) fn warn_of_watcher(&self) {
        if let Some(watcher) = self.contents().header().watcher.as_ref().filter(|watcher| watcher.may_be_running()) {
            self.cluster.emit(Event::Warning(
                problem!("this folder is being watched by {watcher}, unless that watch was killed")
                    .code(Code::OtherRun)
                    .help("two runs undo each other's changes"),
            ));
        }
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

    pub(in crate::cluster) fn set_provisionally(&self, key: &Key, entry: Entry) {
        self.provisional.borrow_mut().insert(key.clone());
        self.set(key, entry);
    }

    pub(in crate::cluster) fn confirm(&self, key: &Key) {
        self.provisional.borrow_mut().remove(key);
    }

    /// Removes those of the provisional entries that are not confirmed and are `unwanted`. Gives whether there was any.
    pub fn take_back(&self, unwanted: impl Fn(&Key) -> bool) -> bool {
        let keys = Vec::from_iter(self.provisional.borrow_mut().extract_if(.., unwanted));
        for key in &keys {
            self.remove(key);
        }
        !keys.is_empty()
    }

    pub(in crate::cluster) fn remove(&self, key: &Key) {
        self.inventory.borrow_mut().set(key, None);
    }

    pub(in crate::cluster) fn edit_header(&self, edit: impl FnOnce(&mut Header)) {
        self.inventory.borrow_mut().edit_header(edit);
    }

    pub fn note_chosen(&self, namespaces: &Namespaces) {
        self.inventory.borrow_mut().note_chosen(namespaces);
    }

    /// Only if it is somebody new, so that a save costs no write of the header.
    pub(in crate::cluster) fn note_applier(&self) {
        let me = Person::me();
        self.edit_header(|header| {
            if header.applied_by.as_ref().is_none_or(|known| (&known.user, &known.host) != (&me.user, &me.host)) {
                header.applied_by = Some(me);
            }
        });
    }

    pub fn begin_watch(&self, watcher: &Person) {
        self.edit_header(|header| header.watcher = Some(watcher.clone()));
    }

    /// A later watch's claim stays.
    pub fn end_watch(&self, watcher: &Person) {
        if self.contents().header().watcher.as_ref() == Some(watcher) {
            self.edit_header(|header| header.watcher = None);
        }
    }

    /// Writes what has changed. If another run wrote in between, its changes are kept too. If this
    /// is cut short, the changes stay unwritten and are not lost.
    pub async fn save(&self) -> Result<()> {
        if !self.is_persistent() {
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
                self.refresh().await?;
            }
        }
        Err(Failure::Transient(problem!(
            "the inventory {} keeps being changed by another run",
            self.contents().location()
        )))
    }

    /// Reads what other runs have written since, and keeps our own changes over that.
    pub(in crate::cluster) async fn refresh(&self) -> Result<()> {
        let location = self.contents().location().clone();
        let stored = listing::read(&self.cluster, &location).await?;
        self.inventory.borrow_mut().rebase(stored);
        Ok(())
    }

    pub fn disregard(&self, others: Vec<Location>) {
        self.disregarded.replace(others);
    }

    pub(in crate::cluster) async fn others(&self) -> Result<OtherInventories> {
        let location = self.contents().location().clone();
        let other_copy = self.contents().header().other_copy.clone();
        let namespaces: BTreeSet<Text> = self.contents().entries().map(|(key, _)| key.namespace.clone()).collect();
        let nearby =
            namespaces.iter().map(Text::as_str).chain([&*location.namespace, &self.cluster.destination().namespace]);
        let is_own = |found: &Location| {
            *found == location || Some(found) == other_copy.as_ref() || self.disregarded.borrow().contains(found)
        };
        OtherInventories::read(&self.cluster, is_own, nearby.collect()).await
    }

    /// Stores a copy at `location`, and goes on with that one. After a failure the old one is in use.
    pub(in crate::cluster) async fn continue_at(
        &self,
        location: Location,
        sign: impl FnOnce(&mut Header),
    ) -> Result<()> {
        let mut copy = Inventory::new(location);
        copy.absorb(&self.contents());
        copy.edit_header(|header| {
            let old = self.contents();
            *header = Header { other_copy: Some(old.location().clone()), ..old.header().clone() };
            header.patch_manager = Some(old.patch_manager());
            sign(header);
        });
        let old = self.inventory.replace(copy);
        self.save().await.inspect_err(|_| _ = self.inventory.replace(old))
    }

    pub(in crate::cluster) async fn take_entries_of_other_copy(&self) -> Result<()> {
        let other_copy = self.contents().header().other_copy.clone();
        let Some(location) = other_copy else { return Ok(()) };
        match listing::read(&self.cluster, &location).await {
            Ok(copy) => self.inventory.borrow_mut().absorb(&copy),
            // It is out of our reach, and must not keep us from using this one.
            Err(Failure::Refused(_)) => self.edit_header(|header| header.other_copy = None),
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    pub(in crate::cluster) async fn delete_copy_at(&self, location: &Location) -> Result<()> {
        self.send_deletions(listing::read(&self.cluster, location).await?.deletions()).await
    }

    /// Removes the inventory from the cluster if it has nothing left to tell.
    pub async fn delete_if_empty(&self) -> Result<()> {
        if !self.is_persistent() || !self.contents().has_nothing_to_tell() {
            return Ok(());
        }
        let deletions = self.contents().deletions();
        self.send_deletions(deletions).await
    }

    async fn send_deletions(&self, deletions: Vec<Request>) -> Result<()> {
        for request in &deletions {
            self.cluster
                .api()
                .send(request)
                .await
                .ignore_status(&[404, 409])
                .map_err(|error| cannot("delete", error))?;
        }
        Ok(())
    }
}
