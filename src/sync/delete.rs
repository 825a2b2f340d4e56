//! Deleting all that a target has created, and undoing its patches.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::options::Options;
use super::reconciler::Completion;
use super::stores::Located;
use crate::change::Key;
use crate::cluster::{
    self, Candidates, Cluster, Identity, Memory, Pruner, Removals, Result, Scope, Stores, Takeover, Target,
};
use crate::render::Rendered;

pub struct Deletion {
    cluster: Rc<Cluster>,
    options: Options,
    stores: Stores,
    /// Other pipelines may share the inventory of an input that has no name, so only its own objects go.
    only: Option<FxHashSet<Key>>,
    /// Nothing has been applied in this run.
    memory: Memory,
}

impl Deletion {
    pub async fn open(cluster: Rc<Cluster>, target: &Target, options: Options, rendered: &Rendered) -> Result<Self> {
        let keys = cluster::locate(&cluster, rendered).await?;
        let located = Located::new(&cluster, &options, rendered, keys.iter().collect());
        let stores = located.open_stores(&cluster, target, &options, Takeover::OfSameObjects).await?;
        let only = if target.identity == Identity::Stream { Some(keys.into_iter().collect()) } else { None };
        Ok(Self { cluster, options, stores, only, memory: Memory::default() })
    }

    fn pruner(&self) -> Pruner<'_> {
        Pruner {
            cluster: &self.cluster,
            stores: &self.stores,
            policy: &self.options.policy,
            memory: &self.memory,
            scope: self.only.as_ref().map_or(Scope::Everything, Scope::Among),
        }
    }

    /// Finds what is to go, and reports what stays.
    pub async fn plan(&self) -> Result<Removals> {
        let pruner = self.pruner();
        let removals = pruner.find_removals(Candidates::of(&self.stores, pruner.scope)).await?;
        pruner.report_kept(&removals);
        Ok(removals)
    }

    pub async fn execute(&self, removals: &Removals) -> Result<Completion> {
        let failed = self.pruner().execute(removals, self.options.mode).await?;
        self.stores.inventory().delete_if_empty().await?;
        Ok(if failed == 0 && !removals.has_unexamined() { Completion::Whole } else { Completion::Partial })
    }
}
