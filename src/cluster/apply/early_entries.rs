//! Saving a round trip in a watch. A generated object with a new name is nearly always missing, so it is
//! entered in the inventory while the cluster is looked at, and taken out again if it is there after all.

use rustc_hash::FxHashSet;

use super::entries::creation_deadline;
use super::memory::Memory;
use super::observe::{Observed, observe};
use crate::change::Key;
use crate::cluster::client::Cluster;
use crate::cluster::failure::Result;
use crate::cluster::inventory::{Entry, Generation, InventoryStore};
use crate::render::{Rendered, stem};

pub async fn observe_and_enter(
    cluster: &Cluster,
    rendered: &Rendered,
    memory: &Memory,
    inventory: &InventoryStore,
) -> Result<Observed> {
    let entered = enter_generated(cluster, rendered, memory, inventory);
    if entered.is_empty() {
        return observe(cluster, rendered, memory).await;
    }
    // After a failure the entries are still due, so the write-ahead tries again and reports it.
    let (observed, _) = futures::join!(observe(cluster, rendered, memory), inventory.save());
    let missing = FxHashSet::from_iter(observed.iter().flat_map(Observed::missing_keys));
    for key in entered.iter().filter(|key| !missing.contains(key)) {
        inventory.remove(key);
    }
    observed
}

fn enter_generated(cluster: &Cluster, rendered: &Rendered, memory: &Memory, inventory: &InventoryStore) -> Vec<Key> {
    let mut entered = Vec::new();
    if memory.is_empty() {
        return entered;
    }
    for resource in &rendered.resources {
        let (object, id) = (&resource.object, &resource.object.id);
        let Some(stem) = stem(object) else { continue };
        let namespace = if id.namespace.is_empty() { cluster.destination().namespace.as_str() } else { &id.namespace };
        let key = Key::new(&id.gvk.group, &id.gvk.kind, namespace, &id.name);
        if memory.objects.contains_key(&key) || inventory.contents().get(&key).is_some() {
            continue;
        }
        let entry = Entry {
            version: id.gvk.version.clone(),
            created: true,
            creating_since: Some(jiff::Timestamp::now().as_second()),
            creating_until: creation_deadline(1),
            // It is not the current one of its generator yet.
            generated: Some(Generation { stem: stem.into(), since: 0 }),
            had_secret: !resource.secret_values.is_empty(),
            ..Entry::default()
        };
        inventory.set(&key, entry);
        entered.push(key);
    }
    entered
}
