//! Which entries of the inventory might go, before the cluster is asked about any of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::Key;
use crate::cluster::inventory::{Entry, Inventory};
use crate::cluster::stores::Stores;
use crate::kustomize::Object;
use crate::render::{Rendered, stem};
use crate::yaml::Text;

/// A render of which every object has been applied.
pub struct Desired {
    positions: FxHashMap<Key, usize>,
    objects: Vec<Object>,
    links: Vec<Link>,
    unrendered: Unrendered,
}

/// One object names another. Both are given by their positions.
struct Link {
    user: usize,
    used: usize,
}

/// What becomes of an object that is no longer rendered and has no successor.
#[derive(Clone, Copy, PartialEq)]
pub enum Unrendered {
    Delete,
    /// It stays, and that is said.
    Keep,
    /// It may be another pipeline's, so nothing follows from its absence.
    Ignore,
}

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// What a render no longer has.
    LeftBehindBy(&'a Desired),
    /// All that the target has.
    Everything,
    Among(&'a FxHashSet<Key>),
}

#[derive(Default)]
pub struct Candidates {
    pub(super) objects: Vec<Candidate>,
    /// Objects that we created, that are no longer rendered, and that are not to be pruned.
    pub(super) unpruned: Vec<Key>,
    /// Objects whose patch goes.
    pub(super) patches: Vec<Key>,
    /// The files that had defined any of these.
    files: BTreeSet<Text>,
}

pub(super) struct Candidate {
    pub key: Key,
    pub entry: Entry,
    /// Whether it is a generated object whose successor is in place.
    pub is_superseded: bool,
}

impl Desired {
    /// `positions` are those of the objects in `rendered`.
    pub fn new(rendered: &Rendered, positions: FxHashMap<Key, usize>, unrendered: Unrendered) -> Self {
        let objects = rendered.resources.iter().map(|resource| resource.object.clone()).collect();
        let mut links = Vec::new();
        for (user, resource) in rendered.resources.iter().enumerate() {
            links.extend(resource.uses.iter().map(|&used| Link { user, used }));
        }
        Self { positions, objects, links, unrendered }
    }

    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// Whether the two leave the same entries behind.
    pub fn has_same_keys_and_policy(&self, other: &Self) -> bool {
        self.unrendered == other.unrendered
            && self.positions.len() == other.positions.len()
            && self.positions.keys().all(|key| other.contains(key))
    }

    pub(super) fn contains(&self, key: &Key) -> bool {
        self.positions.contains_key(key)
    }

    pub(super) fn keys_and_versions(&self) -> impl Iterator<Item = (&Key, &str)> {
        self.positions.iter().map(|(key, position)| (key, self.objects[*position].id.gvk.version.as_str()))
    }

    /// Each object with the namespace that it went to.
    pub(super) fn placed_objects(&self) -> impl Iterator<Item = (&str, &Object)> {
        self.positions.iter().map(|(key, position)| (key.namespace.as_str(), &self.objects[*position]))
    }

    pub(super) fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The objects that name a generated object with one of these `stems`.
    pub(super) fn users_of(&self, stems: &FxHashSet<Key>) -> Vec<(&Key, &Object)> {
        let placed = || self.positions.iter().map(|(key, position)| (key, *position));
        let has_stem = |(key, position): &(&Key, usize)| {
            stem(&self.objects[*position]).is_some_and(|stem| stems.contains(&key.with_name(stem)))
        };
        let used = FxHashSet::from_iter(placed().filter(has_stem).map(|(_, position)| position));
        let users =
            FxHashSet::from_iter(self.links.iter().filter(|link| used.contains(&link.used)).map(|link| link.user));
        placed()
            .filter(|(_, position)| users.contains(position))
            .map(|(key, position)| (key, &self.objects[position]))
            .collect()
    }

    /// The generated objects, without their suffixes.
    fn stems(&self) -> FxHashSet<Key> {
        self.positions
            .iter()
            .filter_map(|(key, position)| Some(key.with_name(stem(&self.objects[*position])?)))
            .collect()
    }
}

impl<'a> Scope<'a> {
    pub(super) fn desired(self) -> Option<&'a Desired> {
        match self {
            Self::LeftBehindBy(desired) => Some(desired),
            Self::Everything | Self::Among(_) => None,
        }
    }

    fn covers(self, key: &Key) -> bool {
        match self {
            Self::LeftBehindBy(desired) => !desired.contains(key),
            Self::Everything => true,
            Self::Among(keys) => keys.contains(key),
        }
    }
}

impl Candidates {
    pub fn of(stores: &Stores, scope: Scope<'_>) -> Self {
        Self::select(&stores.inventory().contents(), stores.patches().files(), scope)
    }

    fn select(inventory: &Inventory, patches: BTreeMap<Key, Text>, scope: Scope<'_>) -> Self {
        let unrendered = scope.desired().map_or(Unrendered::Delete, |desired| desired.unrendered);
        let stems = scope.desired().map(Desired::stems).unwrap_or_default();
        let mut candidates = Self::default();
        for (key, entry) in inventory.entries().filter(|(key, _)| scope.covers(key)) {
            let generation = entry.generated.as_ref();
            let is_superseded = generation.is_some_and(|generation| stems.contains(&key.with_name(&generation.stem)));
            if is_superseded || unrendered == Unrendered::Delete {
                candidates.objects.push(Candidate { key: key.clone(), entry: entry.clone(), is_superseded });
            } else if entry.created && unrendered == Unrendered::Keep {
                candidates.unpruned.push(key.clone());
            }
            candidates.files.insert(entry.file.clone());
        }
        for (key, file) in patches {
            if scope.covers(&key) && unrendered != Unrendered::Ignore {
                candidates.patches.push(key);
                candidates.files.insert(file);
            }
        }
        candidates.files.remove("");
        candidates
    }

    /// Those that only the lack of `--prune` keeps.
    pub fn unpruned(&self) -> BTreeSet<Key> {
        self.unpruned.iter().cloned().collect()
    }

    /// Makes candidates of those of them that the user has agreed to.
    pub fn admit(&mut self, agreed: &BTreeSet<Key>, stores: &Stores) {
        for key in self.unpruned.extract_if(.., |key| agreed.contains(key)) {
            let entry = stores.inventory().contents().get(&key).cloned().unwrap_or_default();
            self.objects.push(Candidate { key, entry, is_superseded: false });
        }
    }

    /// Takes the entries from an inventory that has been read again.
    pub(super) fn update(&mut self, inventory: &Inventory) {
        for candidate in &mut self.objects {
            if let Some(entry) = inventory.get(&candidate.key) {
                candidate.entry = entry.clone();
            }
        }
    }

    /// The files that had defined the objects and the patches.
    pub fn files(&self, stores: &Stores) -> Vec<PathBuf> {
        self.files.iter().map(|file| stores.inventory().absolute_file(file)).collect()
    }
}
