//! The record, in the cluster, of what a target has applied and which of that we created.
//!
//! An object is entered before it is created, so that a run may be killed at any moment. The
//! entries are spread over small ConfigMaps, so that one more costs the same among 10 or 10,000.

mod format;
mod identity;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

pub use format::{Entry, Person, VERSION};
use format::{Header, LABEL, Part, Stored};
use futures::future::{join_all, try_join_all};
pub use identity::{Target, digest};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::change::Key;
use crate::cluster::client::{Api, ApiError, Collection, Detail, IgnoreStatus, Request};
use crate::cluster::json::text;
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::event::{Event, Mode};
use crate::yaml::Text;

const PART_SIZE: usize = 200;
pub const MANAGER: &str = "kustomize-watch-inventory";

/// Others may write between our read and our write this many times in a row.
const MOST_CONFLICTS: usize = 8;

pub struct Inventory {
    pub namespace: Text,
    pub name: String,
    label: String,
    header: Header,
    parts: Vec<Part>,
    /// The part that each key is in.
    places: FxHashMap<Key, usize>,
    /// What has changed since the last write, to be done again if another run wrote first.
    changes: BTreeMap<Key, Option<Entry>>,
    header_changed: bool,
    dirty: BTreeSet<usize>,
    /// Counts the changes, to tell whether one came during a write.
    edits: u64,
}

/// The request that stores one part.
struct Write {
    number: usize,
    request: Request,
    edits: u64,
}

/// What tells a run's inventory from others of the same folder.
pub struct Search<'a> {
    pub target: &'a Target,
    pub kustomization: &'a str,
    /// Where it is made if there is none: the namespace that most of the objects go to.
    pub home: &'a str,
    /// Whether no other namespace will do.
    pub home_is_given: bool,
    /// The namespaces to look in, for a user who may not look in all.
    pub nearby: Vec<Text>,
    /// The context's namespace, unless flags give variables and so may have moved the objects too.
    pub default_namespace: Option<&'a str>,
}

fn config_maps(namespace: &str) -> Collection {
    Collection::new("v1", "configmaps", namespace)
}

fn cannot(action: &str, error: ApiError) -> Diagnostic {
    let hint = match () {
        () if error.has_code(403) => {
            Some("keep it elsewhere with --inventory-namespace, or go without it and without pruning: --no-inventory")
        }
        () if error.has_code(404) => {
            Some("it is kept where most of the objects go: create that namespace, or add it to the resources")
        }
        () => None,
    };
    Diagnostic::from(error).while_doing(format!("cannot {action} the inventory")).help_if(hint)
}

impl Inventory {
    /// The target's inventory, or an empty one that is not in the cluster yet.
    ///
    /// Two people may put one folder into two namespaces, and must not prune each other's objects.
    /// So one in another namespace counts only if it has objects in ours, or if this very checkout
    /// wrote it and no flag differs, in which case it was the files that moved the objects.
    pub async fn open(api: &Api, search: &Search<'_>) -> Result<Self> {
        let label = digest(&[&search.target.place, search.kustomization]);
        let selector = format!("{LABEL}={label}");
        let invocation =
            search.default_namespace.map(|namespace| digest(&[&search.target.checkout, namespace])).unwrap_or_default();
        let list = async |namespace: &str| api.select(&config_maps(namespace), &selector, Detail::Whole).await;
        let ours = |objects: &[Value]| {
            Self::assemble(objects, &label).map(|mut all| {
                all.retain(|found| search.target.is_of(&found.header.repositories));
                all
            })
        };
        let mut found = ours(&list(search.home).await.map_err(|error| cannot("read", error))?)?;
        if found.is_empty() && !search.home_is_given {
            let mut elsewhere: Vec<Value> = match list("").await.ignore_status(&[403])? {
                Some(everywhere) => everywhere,
                None => try_join_all(
                    search.nearby.iter().map(async |namespace| list(namespace).await.ignore_status(&[403])),
                )
                .await?
                .into_iter()
                .flatten()
                .flatten()
                .collect(),
            };
            // What cannot be read in another namespace is somebody else's trouble.
            let namespace = |object: &Value| text(object, "/metadata/namespace").to_owned();
            let unreadable: Vec<String> =
                elsewhere.iter().filter(|object| format::read(object).is_err()).map(namespace).collect();
            elsewhere.retain(|object| !unreadable.contains(&namespace(object)));
            for other in ours(&elsewhere)? {
                if !invocation.is_empty() && other.header.invocation == invocation
                    || other.places.keys().any(|key| key.namespace == search.home)
                {
                    found.push(other);
                } else {
                    api.emit(Event::Notice(format!(
                        "this folder is also applied in the namespace {}, with an inventory of its own",
                        other.namespace
                    )));
                }
            }
        }
        let name = format!("kustomize-watch-{}", digest(&[&label, &search.target.repositories[0]]));
        let mut inventory = found.into_iter().next().unwrap_or_else(|| Self::empty(search.home, &name, &label));
        inventory.edit_header(|header| {
            (header.target, header.invocation) = (search.target.label.clone(), invocation);
            // A few are enough to know the repository again, and CI has a new checkout every time.
            let known = std::mem::replace(&mut header.repositories, search.target.repositories.clone());
            header
                .repositories
                .extend(known.into_iter().filter(|known| !search.target.repositories.contains(known)).take(16));
        });
        Ok(inventory)
    }

    pub fn empty(namespace: &str, name: &str, label: &str) -> Self {
        let (header, places, changes, dirty) = Default::default();
        Self {
            namespace: namespace.into(),
            name: name.into(),
            label: label.into(),
            header,
            parts: vec![Part::default()],
            places,
            changes,
            header_changed: false,
            dirty,
            edits: 0,
        }
    }

    fn assemble(objects: &[Value], label: &str) -> Result<Vec<Self>> {
        let mut all: BTreeMap<(&str, String), Self> = BTreeMap::new();
        for object in objects {
            let Some(Stored { name, number, header, part }) = format::read(object)? else { continue };
            let namespace = text(object, "/metadata/namespace");
            let inventory =
                all.entry((namespace, name.clone())).or_insert_with(|| Self::empty(namespace, &name, label));
            inventory.header = header.unwrap_or(std::mem::take(&mut inventory.header));
            inventory.places.extend(part.entries.keys().map(|key| (key.clone(), number)));
            inventory.parts.resize_with(inventory.parts.len().max(number + 1), Part::default);
            inventory.parts[number] = part;
        }
        Ok(all.into_values().collect())
    }

    pub fn is_stored(&self) -> bool {
        self.parts[0].stored.is_some()
    }

    pub fn get(&self, key: &Key) -> Option<&Entry> {
        self.parts[*self.places.get(key)?].entries.get(key)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Key, &Entry)> {
        self.parts.iter().flat_map(|part| &part.entries)
    }

    pub fn watcher(&self) -> Option<&Person> {
        self.header.watcher.as_ref()
    }

    pub fn set_watcher(&mut self, watcher: Option<Person>) {
        self.edit_header(|header| header.watcher = watcher);
    }

    pub fn has_patches(&self) -> bool {
        self.header.has_patches
    }

    pub fn set_has_patches(&mut self, has_patches: bool) {
        self.edit_header(|header| header.has_patches = has_patches);
    }

    fn edit_header(&mut self, edit: impl FnOnce(&mut Header)) {
        let before = self.header.clone();
        edit(&mut self.header);
        self.header_changed |= self.header != before;
    }

    /// Enters an object, or with `None` takes it out.
    pub fn set(&mut self, key: &Key, entry: Option<Entry>) {
        if self.get(key) != entry.as_ref() {
            let number = self.place(key, entry.clone());
            self.dirty.insert(number);
            self.edits += 1;
            self.changes.insert(key.clone(), entry);
        }
    }

    /// As [`set`](Self::set), for a change that is not worth a request: it goes with the next one.
    pub fn set_lazily(&mut self, key: &Key, entry: Entry) {
        self.place(key, Some(entry));
    }

    fn place(&mut self, key: &Key, entry: Option<Entry>) -> usize {
        let number = self
            .places
            .get(key)
            .copied()
            .or_else(|| self.parts.iter().rposition(|part| part.entries.len() < PART_SIZE))
            .unwrap_or(self.parts.len());
        self.parts.resize_with(self.parts.len().max(number + 1), Part::default);
        match entry {
            Some(entry) => {
                (self.parts[number].entries.insert(key.clone(), entry), self.places.insert(key.clone(), number))
            }
            None => (self.parts[number].entries.remove(key), self.places.remove(key)),
        };
        number
    }

    /// Writes what has changed. If another run wrote in between, its changes are kept too.
    pub async fn save(this: &RefCell<Self>, api: &Api) -> Result<()> {
        for _ in 0..MOST_CONFLICTS {
            let writes = this.borrow().writes();
            if writes.is_empty() {
                this.borrow_mut().changes.clear();
                return Ok(());
            }
            let mut is_stale = false;
            for (write, result) in
                writes.iter().zip(join_all(writes.iter().map(|write| api.send(&write.request))).await)
            {
                match result {
                    Ok(response) => this.borrow_mut().note_written(write, &response.body),
                    Err(error)
                        if error.has_code(409)
                            || error.has_code(404) && this.borrow().parts[write.number].stored.is_some() =>
                    {
                        is_stale = true
                    }
                    Err(error) => return Err(cannot("write", error)),
                }
            }
            if is_stale {
                let (collection, selector) =
                    (config_maps(&this.borrow().namespace), format!("{LABEL}={}", this.borrow().label));
                let stored =
                    api.select(&collection, &selector, Detail::Whole).await.map_err(|error| cannot("read", error))?;
                this.borrow_mut().rebase(&stored)?;
            }
        }
        let this = this.borrow();
        Err(problem!("the inventory {}/{} keeps being changed by another run", this.namespace, this.name).passing(true))
    }

    fn writes(&self) -> Vec<Write> {
        let numbers: Vec<usize> = match self.is_stored() {
            true => self
                .dirty
                .iter()
                .copied()
                .chain((self.header_changed && !self.dirty.contains(&0)).then_some(0))
                .collect(),
            false if self.places.is_empty() && !self.header.has_patches => Vec::new(),
            // The first part is what makes the others findable, so it is created before them.
            false => vec![0],
        };
        let write = |number: usize| {
            let (collection, part) = (config_maps(&self.namespace), &self.parts[number]);
            let object = format::write(&self.name, &self.label, number, &self.header, part);
            let request = match part.stored {
                Some(_) => Request::update(collection.item(&format::part_name(&self.name, number)), &object),
                None => Request::create(&collection, &object),
            };
            let request = request.by(MANAGER).metadata_only();
            Write { number, request, edits: self.edits }
        };
        numbers.into_iter().map(write).collect()
    }

    fn note_written(&mut self, write: &Write, stored: &Value) {
        self.parts[write.number].stored = Some(format::stamp(stored));
        // An entry that was set during the request is not in what was written.
        if write.edits == self.edits {
            self.dirty.remove(&write.number);
            self.header_changed &= write.number != 0;
        }
    }

    /// Takes the stored state, with our unwritten changes over it.
    fn rebase(&mut self, stored: &[Value]) -> Result<()> {
        let stored = Self::assemble(stored, &self.label)?.into_iter().find(|found| found.name == self.name);
        let ours =
            std::mem::replace(self, stored.unwrap_or_else(|| Self::empty(&self.namespace, &self.name, &self.label)));
        if !self.is_stored() {
            // Someone has deleted it, and all that we know is still true.
            ours.entries().for_each(|(key, entry)| self.set(key, Some(entry.clone())));
        }
        if ours.header_changed || !self.is_stored() {
            self.edit_header(|header| {
                *header = Header { has_patches: header.has_patches || ours.header.has_patches, ..ours.header }
            });
        }
        ours.changes.into_iter().for_each(|(key, entry)| self.set(&key, entry));
        Ok(())
    }

    /// The requests that delete the inventory itself, the first part last, if it lists nothing.
    pub fn removal_if_empty(&self) -> Vec<Request> {
        let stored =
            self.parts.iter().enumerate().rev().filter_map(|(number, part)| Some((number, &part.stored.as_ref()?.0)));
        let delete = |(number, uid): (usize, &String)| {
            Request::delete(config_maps(&self.namespace).item(&format::part_name(&self.name, number)), uid, Mode::Write)
        };
        stored.filter(|_| self.places.is_empty() && !self.header.has_patches).map(delete).collect()
    }
}
