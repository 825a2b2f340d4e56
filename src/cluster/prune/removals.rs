//! What a prune or a `delete` is about to do, as a value.

use rustc_hash::FxHashSet;

use super::candidates::Candidate;
use crate::change::Key;
use crate::cluster::client::{Address, ApiError, Fetched};
use crate::cluster::deletion::{self, Objection, Purpose};
use crate::cluster::inventory::Bequest;
use crate::cluster::live::Live;
use crate::cluster::policy::Policy;
use crate::yaml::Text;

#[derive(Default)]
pub struct Removals {
    /// Generated objects whose successor is in place and that nothing refers to.
    pub(super) superseded: Vec<Removal>,
    /// Objects that are no longer in the render.
    pub(super) unrendered: Vec<Removal>,
    /// Objects whose patch is no longer in the render.
    pub(super) patches: Vec<Key>,
    pub(super) kept: Vec<Kept>,
    /// Entries for what is gone, or is not ours to delete.
    pub(super) forgotten: Vec<Key>,
    /// Objects that others apply too, and are to have the right to delete.
    pub(super) bequests: Vec<Bequest>,
    /// The uids that were taken to be gone when generated objects were judged unused.
    pub(super) expected_gone: FxHashSet<Text>,
    /// How many objects are rendered.
    pub(super) rendered: usize,
    /// How many could not be looked at, and are to be tried again.
    pub(super) unexamined: usize,
}

pub(super) struct Removal {
    pub address: Address,
    pub uid: Text,
    pub is_generated: bool,
}

pub(super) struct Kept {
    pub key: Key,
    pub reason: String,
}

impl Removals {
    pub fn is_empty(&self) -> bool {
        self.superseded.is_empty() && self.unrendered.is_empty() && self.patches.is_empty()
    }

    /// A save that removes over a third of the objects is more likely a mistake than a wish.
    pub fn is_drastic(&self) -> bool {
        self.unrendered.len() * 3 > self.rendered + self.unrendered.len()
    }

    pub(super) fn deletions(&self) -> impl Iterator<Item = &Removal> {
        self.unrendered.iter().chain(&self.superseded)
    }

    pub fn to_delete(&self) -> impl Iterator<Item = &Key> {
        self.deletions().map(|removal| &removal.address.key)
    }

    pub fn to_restore(&self) -> &[Key] {
        &self.patches
    }

    /// The objects that would be deleted without a successor.
    pub fn unrendered(&self) -> impl Iterator<Item = &Key> {
        self.unrendered.iter().map(|removal| &removal.address.key)
    }

    pub fn spare_unrendered(&mut self) {
        self.unrendered.clear();
    }

    pub(super) fn keep(&mut self, key: Key, reason: impl Into<String>) {
        self.kept.push(Kept { key, reason: reason.into() });
    }

    pub(super) fn keep_unexamined(&mut self, key: Key, error: &ApiError) {
        self.unexamined += 1;
        self.keep(key, error.message());
    }

    pub fn has_kept(&self) -> bool {
        !self.kept.is_empty()
    }

    pub fn has_unexamined(&self) -> bool {
        self.unexamined > 0
    }

    /// Sorts a candidate by what the cluster has under its name.
    pub(super) fn add(&mut self, candidate: Candidate, address: Address, fetched: Fetched, policy: &Policy) {
        let Candidate { key, entry, is_superseded } = candidate;
        let live = match fetched {
            Ok(Some(object)) => Live::of(&object),
            Ok(None) => return self.forgotten.push(key),
            Err(error) => return self.keep_unexamined(key, &error),
        };
        match deletion::objection(&key, &live, Purpose::Removal(&entry), policy) {
            None => {
                let list = if is_superseded { &mut self.superseded } else { &mut self.unrendered };
                list.push(Removal { address, uid: live.uid, is_generated: entry.generated.is_some() });
            }
            Some(Objection::NotOurCreation) => {
                if !entry.has_been_seen() {
                    self.keep(key.clone(), "nothing shows that we created it");
                }
                self.forgotten.push(key);
            }
            Some(Objection::TakenOverByFlux(owner)) => {
                self.keep(key.clone(), format!("the Flux Kustomization {owner} has taken it over"));
                self.forgotten.push(key);
            }
            Some(Objection::MarkedToStay) => self.keep(key, "it is marked not to be pruned"),
            Some(Objection::Protected) => {
                let reason = format!("a {} is deleted only with `--delete-protected`", key.kind);
                self.keep(key, reason);
            }
        }
    }
}
