//! What a watch keeps from one build for the next, so that an edit costs only what it touches.
//!
//! Work on files is [`Cached`] with what it read. Work on one object is kept in the memos of
//! the steps that do it.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::field::config::Config;
use super::finish::Finishing;
use super::kustomization::Kustomization;
use super::layer::Layer;
use super::memo::Retention;
use super::object::Object;
use super::transform::Step;
use crate::diagnostic::Diagnostic;
use crate::source::{Cached, Folder};

pub struct Cache {
    pub(super) retention: Retention,
    /// By the kustomizations that lead to a layer, on which its origins and cycles depend.
    pub(super) layers: FxHashMap<Vec<Folder>, LayerCache>,
    pub(super) finishing: Finishing,
    /// Counts the builds.
    pub(super) pass: u64,
}

#[derive(Default)]
pub(super) struct LayerCache {
    /// The last build that entered the layer.
    pub pass: u64,
    pub whole: Cached<BuiltLayer>,
    pub kustomization: Cached<Arc<Kustomization>>,
    pub files: KeptFiles,
    /// The parts below hold for this kustomization only.
    pub parts_of: Option<Arc<Kustomization>>,
    pub generated: FxHashMap<usize, Cached<Object>>,
    pub steps: Cached<Steps>,
}

#[derive(Clone)]
pub(super) struct BuiltLayer {
    pub layer: Layer,
    pub warnings: Vec<Diagnostic>,
}

/// A kustomization's transformers, and the configuration that they were made with.
pub(super) struct Steps {
    pub config: Arc<Config>,
    pub steps: Vec<Step>,
}

pub(super) type KeptFiles = FxHashMap<PathBuf, ParsedFile>;

/// The objects of a file, and the content that they were read from.
pub(super) struct ParsedFile {
    pub bytes: Arc<[u8]>,
    pub objects: Vec<Object>,
}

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
        self.layers.retain(|_, layer| layer.pass == pass || layer.whole.fresh().is_some());
    }
}
