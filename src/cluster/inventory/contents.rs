//! An inventory in memory: its entries, and which of them the cluster does not have yet.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::format::{self, Entry, Header, Location, Part, Stamp, StoredPart, config_maps};
use super::namespaces::Namespaces;
use crate::change::Key;
use crate::cluster::client::Request;
use crate::diagnostic::Result;
use crate::event::Mode;
use crate::yaml::Text;

const PART_SIZE: usize = 200;

pub struct Inventory {
    location: Location,
    header: Header,
    /// Never empty.
    parts: Vec<Part>,
    part_of: FxHashMap<Key, usize>,
    unsaved: Unsaved,
}

#[derive(Default)]
struct Unsaved {
    /// To be done again if another run wrote first.
    entries: BTreeMap<Key, Edit>,
    header: bool,
    parts: BTreeSet<usize>,
    /// Counts the changes, to tell whether one came during a write.
    edits: u64,
}

struct Edit {
    /// `None` takes the entry out.
    entry: Option<Entry>,
    /// The last handover that we knew of when we decided so.
    known_handover: Text,
}

/// The request that stores one part.
pub(super) struct PartWrite {
    pub request: Request,
    pub is_update: bool,
    number: usize,
    edits: u64,
}

impl Default for Inventory {
    fn default() -> Self {
        Self::new(Location::default())
    }
}

impl Inventory {
    pub(super) fn new(location: Location) -> Self {
        Self {
            location,
            header: Header::default(),
            parts: vec![Part::default()],
            part_of: FxHashMap::default(),
            unsaved: Unsaved::default(),
        }
    }

    /// The inventories that these ConfigMaps are parts of.
    pub(super) fn assemble(config_maps: &[Value]) -> Result<Vec<Self>> {
        let mut all: BTreeMap<Location, Self> = BTreeMap::new();
        for config_map in config_maps {
            let Some(StoredPart { location, number, header, part }) = format::read(config_map)? else { continue };
            let inventory = all.entry(location.clone()).or_insert_with(|| Self::new(location));
            if let Some(header) = header {
                inventory.header = header;
            }
            inventory.part_of.extend(part.entries.keys().map(|key| (key.clone(), number)));
            *inventory.part_mut(number) = part;
        }
        Ok(all.into_values().collect())
    }

    pub fn namespace(&self) -> &str {
        &self.location.namespace
    }

    pub fn name(&self) -> &str {
        &self.location.name
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Whose it is, for a message.
    pub fn describe(&self) -> String {
        let target = if self.header.target.is_empty() { "." } else { &self.header.target };
        format!("`{target}` (inventory {})", self.location)
    }

    pub fn last_written(&self) -> &str {
        self.parts.iter().flat_map(|part| &part.stamp).map(|stamp| stamp.written.as_str()).max().unwrap_or_default()
    }

    /// Whether `--inventory` has given it this name, which a folder may have too.
    pub fn has_given_name(&self, name: &str) -> bool {
        self.header.target == name && self.header.repository.is_of_any()
    }

    pub fn is_stored(&self) -> bool {
        self.parts[0].stamp.is_some()
    }

    /// Its name does not start with `kubectl`, or Flux would take its fields for its own to remove.
    pub fn patch_manager(&self) -> String {
        self.header.patch_manager.clone().unwrap_or_else(|| format!("{}-patch", self.location.name))
    }

    pub fn has_patches(&self) -> bool {
        self.header.has_patches
    }

    pub(super) fn has_nothing_to_tell(&self) -> bool {
        self.part_of.is_empty() && !self.header.has_patches
    }

    pub fn get(&self, key: &Key) -> Option<&Entry> {
        self.parts[*self.part_of.get(key)?].entries.get(key)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Key, &Entry)> {
        self.parts.iter().flat_map(|part| &part.entries)
    }

    pub fn lists_objects_in(&self, namespace: &str) -> bool {
        self.entries().any(|(key, _)| key.namespace == namespace)
    }

    pub(super) fn edit_header(&mut self, edit: impl FnOnce(&mut Header)) {
        let before = self.header.clone();
        edit(&mut self.header);
        self.unsaved.header |= self.header != before;
    }

    /// Enters an object, or with `None` takes it out.
    pub fn set(&mut self, key: &Key, entry: Option<Entry>) {
        if self.get(key) == entry.as_ref() {
            return;
        }
        let known_handover = self.get(key).map(|known| known.handover.clone()).unwrap_or_default();
        let number = self.put(key, entry.clone());
        self.unsaved.parts.insert(number);
        self.unsaved.entries.entry(key.clone()).or_insert(Edit { entry: None, known_handover }).entry = entry;
        self.unsaved.edits += 1;
    }

    /// Changes an entry without making a write due. Gives the number of its part.
    pub(super) fn put(&mut self, key: &Key, entry: Option<Entry>) -> usize {
        let with_room = || self.parts.iter().rposition(|part| part.entries.len() < PART_SIZE);
        let number = self.part_of.get(key).copied().or_else(with_room).unwrap_or(self.parts.len());
        if let Some(entry) = entry {
            self.part_mut(number).entries.insert(key.clone(), entry);
            self.part_of.insert(key.clone(), number);
        } else {
            self.part_mut(number).entries.remove(key);
            self.part_of.remove(key);
        }
        number
    }

    fn part_mut(&mut self, number: usize) -> &mut Part {
        if number >= self.parts.len() {
            self.parts.resize_with(number + 1, Part::default);
        }
        &mut self.parts[number]
    }

    /// The next requests that bring the cluster up to date; none once it is.
    pub(super) fn due_writes(&self) -> Vec<PartWrite> {
        if !self.is_stored() {
            // The first part is what makes the others findable, so it is created before them.
            return if self.has_nothing_to_tell() { Vec::new() } else { vec![self.write_of(0)] };
        }
        let mut numbers = self.unsaved.parts.clone();
        if self.unsaved.header {
            numbers.insert(0);
        }
        numbers.into_iter().map(|number| self.write_of(number)).collect()
    }

    fn write_of(&self, number: usize) -> PartWrite {
        let part = &self.parts[number];
        let config_map = format::write(&self.location, number, &self.header, part);
        let is_update = part.stamp.is_some();
        let request = if is_update {
            Request::update(self.location.part_path(number), &config_map)
        } else {
            Request::create(&config_maps(&self.location.namespace), &config_map)
        };
        PartWrite { request: request.by(format::MANAGER).metadata_only(), is_update, number, edits: self.unsaved.edits }
    }

    pub(super) fn note_written(&mut self, write: &PartWrite, stored: &Value) {
        self.parts[write.number].stamp = Some(Stamp::of(stored));
        // An entry that was set during the request is not in what was written.
        if write.edits == self.unsaved.edits {
            self.unsaved.parts.remove(&write.number);
            self.unsaved.header &= write.number != 0;
        }
    }

    pub(super) fn note_saved(&mut self) {
        self.unsaved.entries.clear();
    }

    /// Takes the state that another run has stored, with our unsaved changes over it.
    pub(super) fn rebase(&mut self, stored: Self) {
        let ours = std::mem::replace(self, stored);
        // If someone has deleted it, all that we know is still true.
        let was_deleted = !self.is_stored();
        if was_deleted {
            for (key, entry) in ours.entries() {
                self.set(key, Some(entry.clone()));
            }
        }
        if ours.unsaved.header || was_deleted {
            let has_patches = self.header.has_patches || ours.header.has_patches;
            self.edit_header(|header| *header = Header { has_patches, ..ours.header });
        }
        for (key, edit) in ours.unsaved.entries {
            let entry = edit.over(self.get(&key));
            self.set(&key, entry);
        }
    }

    /// Adds what another copy of this inventory knows and this one does not.
    pub(super) fn absorb(&mut self, copy: &Self) {
        for (key, theirs) in copy.entries() {
            let has_more_to_say =
                self.get(key).is_none_or(|ours| theirs.created && !ours.created && theirs.uid == ours.uid);
            if has_more_to_say {
                self.set(key, Some(theirs.clone()));
            }
        }
    }

    /// Notes where the command line has put objects. A namespace where it once did counts for as
    /// long as objects are left behind there.
    pub(super) fn note_chosen(&mut self, namespaces: &Namespaces) {
        let mut chosen = namespaces.chosen.clone();
        if chosen.is_empty() {
            chosen = self.header.chosen_namespaces.clone().unwrap_or_default();
            chosen.retain(|earlier| !namespaces.contains(earlier) && self.lists_objects_in(earlier));
        }
        self.edit_header(|header| header.chosen_namespaces = Some(chosen));
    }

    /// The requests that delete the inventory itself, the first part last.
    pub(super) fn deletions(&self) -> Vec<Request> {
        let deletion = |(number, part): (usize, &Part)| {
            Some(Request::delete(self.location.part_path(number), &part.stamp.as_ref()?.uid, Mode::Write))
        };
        self.parts.iter().enumerate().rev().filter_map(deletion).collect()
    }
}

impl Edit {
    /// The entry to store over `stored`. If another run has created the object meanwhile, or has passed it
    /// on to us, the right to delete it must not be lost.
    fn over(self, stored: Option<&Entry>) -> Option<Entry> {
        let is_new_handover = |stored: &Entry| !stored.handover.is_empty() && stored.handover != self.known_handover;
        let is_created = |stored: &Entry| stored.created && stored.has_been_seen();
        match (stored, self.entry) {
            (Some(inherited), None) if is_new_handover(inherited) => Some(inherited.clone()),
            (Some(stored), Some(ours)) if is_created(stored) && ours.uid == stored.uid => {
                Some(Entry { created: true, ..ours })
            }
            (_, ours) => ours,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(created: bool, handover: &str) -> Entry {
        Entry { uid: "u".into(), created, handover: handover.into(), ..Entry::default() }
    }

    #[test]
    fn a_handover_outlasts_a_write_that_did_not_know_of_it() {
        for (case, ours, known, expected) in [
            ("we let go meanwhile", None, "", Some(entry(true, "h"))),
            ("we applied it meanwhile", Some(entry(false, "")), "", Some(entry(true, ""))),
            ("we knew, and have deleted it", None, "h", None),
        ] {
            let edit = Edit { entry: ours, known_handover: known.into() };
            assert_eq!(edit.over(Some(&entry(true, "h"))), expected, "{case}");
        }
    }

    #[test]
    fn another_runs_creation_outlasts_our_finding_of_it() {
        let found = Edit { entry: Some(entry(false, "")), known_handover: Text::default() };
        assert_eq!(found.over(Some(&entry(true, ""))), Some(entry(true, "")));
    }
}
