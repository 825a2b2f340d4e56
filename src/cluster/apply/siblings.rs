//! What one Kustomization's apply must know of the others that the same run applies.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::change_set::ChangeSet;
use super::plan::Plan;
use crate::change::Key;
use crate::cluster::client::ApiResource;
use crate::cluster::inventory::EarlierInventories;
use crate::event::{APPLIED_FROM_TREE, Change};
use crate::flux::SyncSettings;
use crate::kustomize::Object;
use crate::render::Rendered;

#[derive(Default)]
pub struct Siblings {
    renders: Vec<Arc<Rendered>>,
    /// The label of one that cannot be rendered, and so may have any object.
    pub broken: Option<String>,
    /// The Flux Kustomizations whose work this run does. `None` unless it applies a whole tree.
    replaced: Option<FxHashSet<Key>>,
    pub inventories: EarlierInventories,
    keys: OnceCell<FxHashSet<Key>>,
    foreseen: RefCell<Foreseen>,
}

/// What the dry runs so far would have brought into the cluster.
#[derive(Default)]
struct Foreseen {
    keys: FxHashSet<Key>,
    kinds: Vec<ApiResource>,
}

impl Siblings {
    pub fn new(renders: Vec<Arc<Rendered>>, broken: Option<String>, replaced: Option<FxHashSet<Key>>) -> Self {
        Self { renders, broken, replaced, ..Self::default() }
    }

    pub fn is_tree(&self) -> bool {
        self.replaced.is_some()
    }

    pub fn replaces(&self, key: &Key) -> bool {
        self.replaced.as_ref().is_some_and(|replaced| replaced.contains(key))
    }

    /// Why an object that this one no longer renders may only have moved.
    pub fn claim_on(&self, key: &Key) -> Option<String> {
        if self.render(key) {
            return Some("another Kustomization of this run renders it".into());
        }
        self.broken.as_ref().map(|label| format!("it may have moved to {label}, which cannot be rendered"))
    }

    /// Whether any of them renders an object, perhaps with no namespace written.
    fn render(&self, key: &Key) -> bool {
        let all = || {
            self.renders
                .iter()
                .flat_map(|rendered| &rendered.resources)
                .map(|resource| Key::of(&resource.object.id))
                .collect()
        };
        let keys = self.keys.get_or_init(all);
        self.renders.len() > 1
            && (keys.contains(key) || keys.contains(&Key { namespace: Default::default(), ..key.clone() }))
    }

    /// Why an object is not sent, if it would set Flux to work against this run.
    pub(super) fn reason_to_skip(&self, key: &Key, object: &Object, exists: bool) -> Option<&'static str> {
        if self.replaces(key) {
            return Some(APPLIED_FROM_TREE);
        }
        let may_start_sync = ["FluxInstance", "HelmRelease"].contains(&key.kind.as_str()) && self.is_tree() && !exists;
        (may_start_sync && !SyncSettings::all_in(&object.node).is_empty())
            .then_some("it would make Flux apply the repository over the working tree")
    }

    /// The same for an object whose kind the cluster lacks.
    pub(super) fn reason_to_do_without(&self, key: &Key) -> Option<&'static str> {
        let is_fluxs = key.group.ends_with(".fluxcd.io") || key.group == "fluxcd.controlplane.io";
        if self.replaces(key) {
            return Some(APPLIED_FROM_TREE);
        }
        (is_fluxs && self.is_tree()).then_some("only Flux could act on it, and the cluster lacks its kind")
    }

    /// Takes note of a dry run, so that later ones do not fail for lack of what it would create.
    pub fn foresee(&self, plan: &Plan<'_>, changes: &ChangeSet) {
        let mut foreseen = self.foreseen.borrow_mut();
        for (step, result) in plan.steps.iter().zip(&changes.results) {
            let is_new_definition = step.key.is_crd() && result.change.is_write();
            if is_new_definition {
                foreseen.kinds.extend(ApiResource::defined_by(&step.resource.object.node));
            }
            if is_new_definition || matches!(result.change, Change::Created) {
                foreseen.keys.insert(step.key.clone());
            }
        }
    }

    pub(super) fn would_have_written(&self, key: &Key) -> bool {
        self.foreseen.borrow().keys.contains(key)
    }

    pub(super) fn foreseen_kinds(&self) -> Vec<ApiResource> {
        self.foreseen.borrow().kinds.clone()
    }
}
