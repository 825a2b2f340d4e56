//! Saving a round trip in a watch. A generated object with a new name is nearly always missing, so it is
//! entered in the inventory while the cluster is looked at, and taken out again unless it is then to be created.

use rustc_hash::FxHashSet;

use super::entries::{NOT_YET_CURRENT, creation_deadline};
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
    // An apply that was cut short may have left some.
    inventory.take_back(|_| true);
    if enter_generated(cluster, rendered, memory, inventory) == 0 {
        return observe(cluster, rendered, memory).await;
    }
    // After a failure the entries are still due, so the write-ahead tries again and reports it.
    let (observed, _) = futures::join!(observe(cluster, rendered, memory), inventory.save());
    let missing = FxHashSet::from_iter(observed.iter().flat_map(Observed::missing_keys));
    inventory.take_back(|key| !missing.contains(key));
    observed
}

/// Gives how many.
fn enter_generated(cluster: &Cluster, rendered: &Rendered, memory: &Memory, inventory: &InventoryStore) -> usize {
    let mut entered = 0;
    let Some(now) = cluster.api().server_time() else { return entered };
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
            creating_since: Some(now.as_second()),
            creating_until: creation_deadline(1),
            generated: Some(Generation { stem: stem.into(), since: NOT_YET_CURRENT }),
            had_secret: !resource.secret_values.is_empty(),
            ..Entry::default()
        };
        inventory.set_provisionally(&key, entry);
        entered += 1;
    }
    entered
}
