//! The renders of one version of a repository, which stand for those of another wherever the spec,
//! the files and the variables are the same.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::effective::Effective;
use super::rendered::Rendered;
use crate::flux::Name;
use crate::source::Tracker;

#[derive(Clone, Default)]
pub enum Reuse {
    #[default]
    None,
    /// Each render keeps what its build has read, so that it can be a twin.
    Offer,
    Of(Arc<Twins>),
}

/// By the folder of their cluster and their name.
pub struct Twins(FxHashMap<(Option<PathBuf>, Name), Arc<Rendered>>);

fn identity(effective: &Effective) -> (Option<PathBuf>, Name) {
    (effective.cluster.as_ref().map(|cluster| cluster.entry.clone()), effective.spec.id())
}

impl Twins {
    pub fn new<'a>(renders: impl Iterator<Item = &'a Arc<Rendered>>) -> Self {
        Self(renders.filter_map(|render| Some((identity(render.effective.as_ref()?), Arc::clone(render)))).collect())
    }

    /// The one that was built from the same spec and the same files. Its variables may still differ.
    pub(super) fn with_same_build(&self, effective: &Effective, files: &Tracker) -> Option<&Arc<Rendered>> {
        let twin = self.0.get(&identity(effective))?;
        let is_same = twin.effective.as_ref()?.is_like(effective) && twin.inputs.as_ref()?.are_same_in(files);
        is_same.then_some(twin)
    }
}
