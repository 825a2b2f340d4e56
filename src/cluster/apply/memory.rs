//! What this run has applied, so that a watch sends only what a save has changed.

use rustc_hash::FxHashMap;

use crate::change::Key;
use crate::kustomize::Object;
use crate::yaml::Text;

#[derive(Default)]
pub struct Memory {
    pub(super) objects: FxHashMap<Key, Remembered>,
    /// Set while every object is to be sent, even one that the inventory shows to be unchanged.
    pub(super) resend_all: bool,
}

pub(super) struct Remembered {
    pub object: Object,
    /// `None` if it was skipped.
    pub uid: Option<Text>,
    pub was_skipped: bool,
    /// Whether it was skipped for a mark in the cluster, which may be taken off at any time.
    pub is_paused: bool,
}

impl Memory {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Makes the next apply send every object.
    pub fn resend_all(&mut self) {
        self.objects.clear();
        self.resend_all = true;
    }

    pub fn resends_all(&self) -> bool {
        self.resend_all
    }

    pub fn was_skipped(&self, key: &Key) -> bool {
        self.objects.get(key).is_some_and(|remembered| remembered.was_skipped)
    }
}
