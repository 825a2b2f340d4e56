//! An inventory in memory: its entries, and which of them the cluster does not have yet.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::format::{self, Entry, Header, Location, Part, Stamp, StoredPart, config_maps};
use crate::change::Key;
use crate::cluster::client::Request;
use crate::diagnostic::Result;
use crate::event::Mode;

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
    /// To be done again if another run wrote first. `None` takes an entry out.
    entries: BTreeMap<Key, Option<Entry>>,
    header: bool,
    parts: BTreeSet<usize>,
    /// Counts the changes, to tell whether one came during a write.
    edits: u64,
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

    pub(super) fn location(&self) -> &Location {
        &self.location
    }

    pub(super) fn header(&self) -> &Header {
        &self.header
    }

    pub fn is_stored(&self) -> bool {
        self.parts[0].stamp.is_some()
    }

    pub fn has_patches(&self) -> bool {
        self.header.has_patches
    }

    fn has_nothing_to_tell(&self) -> bool {
        self.part_of.is_empty() && !self.header.has_patches
    }

    pub fn get(&self, key: &Key) -> Option<&Entry> {
        self.parts[*self.part_of.get(key)?].entries.get(key)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Key, &Entry)> {
        self.parts.iter().flat_map(|part| &part.entries)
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
        let number = self.put(key, entry.clone());
        self.unsaved.parts.insert(number);
        self.unsaved.entries.insert(key.clone(), entry);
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
    pub(super) fn rebase(&mut self, config_maps: &[Value]) -> Result<()> {
        let stored = Self::assemble(config_maps)?.into_iter().find(|found| found.location == self.location);
        let ours = std::mem::replace(self, stored.unwrap_or_else(|| Self::new(self.location.clone())));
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
        for (key, entry) in ours.unsaved.entries {
            self.set(&key, entry);
        }
        Ok(())
    }

    /// The requests that delete the inventory itself, the first part last, if it lists nothing.
    pub(super) fn deletions_if_empty(&self) -> Vec<Request> {
        if !self.has_nothing_to_tell() {
            return Vec::new();
        }
        let deletion = |(number, part): (usize, &Part)| {
            Some(Request::delete(self.location.part_path(number), &part.stamp.as_ref()?.uid, Mode::Write))
        };
        self.parts.iter().enumerate().rev().filter_map(deletion).collect()
    }
}
