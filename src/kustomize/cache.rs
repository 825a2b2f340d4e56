//! What a watch keeps from one build for the next, so that an edit costs only what it touches.
//!
//! Work on files is [`Cached`] with what it read. Work on one object is kept in a [`Memo`]
//! under the object's address, which stays the same for as long as nothing has changed it.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::field::config::Config;
use super::finish::Finishing;
use super::kustomization::Kustomization;
use super::layer::Layer;
use super::object::Object;
use super::transform::Step;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Cached, Folder};

/// Whether results are kept for a later build.
#[derive(Clone, Copy, PartialEq)]
pub enum Retention {
    /// This is faster for a single build.
    Discard,
    Keep,
}

pub struct Cache {
    pub(super) retention: Retention,
    /// By the kustomizations that lead to a layer, on which its origins and cycles depend.
    pub(super) layers: FxHashMap<Vec<Folder>, LayerCache>,
    pub(super) finishing: Finishing,
    pub(super) pass: u64,
}

#[derive(Default)]
pub(super) struct LayerCache {
    pub pass: u64,
    pub whole: Cached<(Layer, Vec<Diagnostic>)>,
    pub kustomization: Cached<Rc<Kustomization>>,
    pub files: KeptFiles,
    /// The parts below hold for this kustomization only.
    pub parts_of: Option<Rc<Kustomization>>,
    pub generated: FxHashMap<usize, Cached<Object>>,
    pub steps: Cached<(Arc<Config>, Vec<Step>)>,
}

/// The objects of each file, with the content that they were read from.
pub(super) type KeptFiles = FxHashMap<PathBuf, (Arc<[u8]>, Vec<Object>)>;

impl Cache {
    pub fn new(retention: Retention) -> Self {
        Self { retention, layers: FxHashMap::default(), finishing: Finishing::new(retention), pass: 0 }
    }

    /// Forgets everything, as is needed when the options of the build change.
    pub fn clear(&mut self) {
        self.layers.clear();
    }

    pub(super) fn begin(&mut self) {
        self.pass += 1;
    }

    /// Drops the layers that are no longer part of the build.
    pub(super) fn forget_unused(&mut self) {
        let pass = self.pass;
        self.layers.retain(|_, layer| layer.pass == pass || layer.whole.is_fresh());
    }
}

/// The results of one function of an object.
pub struct Memo<T> {
    retention: Retention,
    /// The object is held so that its address cannot pass to another.
    results: FxHashMap<usize, (Object, T, bool)>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self::new(Retention::Discard)
    }
}

impl<T> Memo<T> {
    pub fn new(retention: Retention) -> Self {
        Self { retention, results: FxHashMap::default() }
    }

    pub fn clear(&mut self) {
        self.results.clear();
    }

    /// Forgets the objects that have not been asked about since the last sweep.
    pub fn sweep(&mut self) {
        self.results.retain(|_, (_, _, used)| std::mem::take(used));
    }

    pub fn get(&mut self, object: &Object) -> Option<&T> {
        let (_, result, used) = self.results.get_mut(&object.address())?;
        *used = true;
        Some(result)
    }

    pub fn insert(&mut self, object: &Object, result: impl FnOnce() -> T) {
        if self.retention == Retention::Keep {
            self.results.insert(object.address(), (object.clone(), result(), true));
        }
    }
}

impl<T: Clone> Memo<(Object, T)> {
    /// Changes `object` as `change` does, or as it did the last time.
    pub fn edit(&mut self, object: &mut Object, change: impl FnOnce(&mut Object) -> Result<T>) -> Result<T> {
        if self.retention == Retention::Discard {
            return change(object);
        }
        if let Some((changed, result)) = self.get(object) {
            *object = changed.clone();
            return Ok(result.clone());
        }
        let before = object.clone();
        let result = change(object)?;
        self.insert(&before, || (object.clone(), result.clone()));
        Ok(result)
    }

    /// Makes the next [`edit`](Self::edit) of `object` do its work again.
    pub fn forget(&mut self, object: &Object) {
        self.results.remove(&object.address());
    }
}
