//! Opening a target's inventory and saved patch values. Where they are depends on the render.

use std::rc::Rc;

use super::options::Options;
use crate::change::Key;
use crate::cluster::{Cluster, InventoryStore, Owner, Result, Search, Stores, Target};
use crate::render::Rendered;

/// `keys` are those of the objects of `rendered`.
pub async fn open(
    cluster: &Rc<Cluster>,
    target: &Target,
    options: &Options,
    rendered: &Rendered,
    keys: Vec<&Key>,
) -> Result<Stores> {
    let Some(inventory) = &options.inventory else {
        return Stores::open(cluster, InventoryStore::in_memory(cluster, &target.folder)).await;
    };
    let search = Search {
        target,
        kustomization: rendered.spec.as_deref().map(Owner::of_spec),
        keys,
        namespace: inventory.namespace.as_ref(),
        has_variable_flags: inventory.has_variable_flags,
    };
    Stores::open(cluster, InventoryStore::open(cluster, &search, options.mode).await?).await
}
