//! What this run has applied, so that a watch sends only what a save has changed.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::siblings::Siblings;
use crate::change::Key;
use crate::kustomize::Object;
use crate::yaml::Text;

#[derive(Default)]
pub struct Memory {
    pub(super) objects: FxHashMap<Key, Remembered>,
    /// Set while every object is to be sent, even one that the inventory shows to be unchanged.
    pub(super) resend_all: bool,
    /// For the next apply only.
    pub(super) remedies: FxHashMap<Key, Remedy>,
    pub siblings: Rc<Siblings>,
}

/// What may be done to one object for once, beyond what the flags allow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// As under `--force-conflicts`.
    TakeOver,
    /// As under `--force`.
    Recreate,
    /// Delete a Job and create it again, although nothing has changed.
    Rerun,
    /// Take back the fields that were ours, but for the replicas of an autoscaler.
    Mend,
}

pub(super) struct Remembered {
    pub object: Object,
    /// `None` if it was skipped.
    pub uid: Option<Text>,
    pub was_skipped: bool,
    /// Whether it was skipped for a mark in the cluster, which may be taken off at any time.
    pub is_paused: bool,
    /// Whether somebody keeps changing it, and has been left to.
    pub is_given_up: bool,
}

impl Memory {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Makes the next apply send every object. A conflict in one that has been applied as it is can only be drift.
    pub fn resend_all(&mut self) {
        self.remedies.extend(self.objects.drain().map(|(key, _)| (key, Remedy::Mend)));
        self.resend_all = true;
    }

    pub fn allow(&mut self, key: Key, remedy: Remedy) {
        self.remedies.insert(key, remedy);
    }

    pub fn give_up(&mut self, keys: &[Key]) {
        for (_, remembered) in self.objects.iter_mut().filter(|(key, _)| keys.contains(key)) {
            remembered.is_given_up = true;
        }
    }

    pub fn resends_all(&self) -> bool {
        self.resend_all
    }

    pub fn was_skipped(&self, key: &Key) -> bool {
        self.objects.get(key).is_some_and(|remembered| remembered.was_skipped)
    }
}
