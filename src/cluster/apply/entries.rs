//! Keeping the inventory in step with an apply: an object is entered before it is created.

use super::plan::{Step, Write};
use crate::change::Key;
use crate::cluster::client::{Cluster, Detail, Request};
use crate::cluster::deletion::is_our_creation;
use crate::cluster::failure::{Failure, Result};
use crate::cluster::inventory::{Entry, Generation, InventoryStore};
use crate::cluster::live::Live;
use crate::event::Change;
use crate::render::stem;

/// Marks a Namespace that had to be created before the inventory that is kept in it.
const CREATED_FOR: &str = "kustomize-watch/created-for";

/// Enters the objects that are about to be created. Gives the Namespace that had to come first.
pub(super) async fn write_ahead(
    cluster: &Cluster,
    inventory: &InventoryStore,
    steps: &[&Step<'_>],
) -> Result<Option<Key>> {
    let mut home = None;
    for step in steps {
        let Some(write) = step.action.as_write() else { continue };
        // From now on, another folder's prune must know that this one applies it.
        if let Some(uid) = &step.found
            && inventory.contents().get(&step.key).is_none()
        {
            inventory.set(&step.key, Entry { uid: uid.clone(), ..entry_for(inventory, step, write) });
        }
        if write.live.is_none() {
            inventory.set(&step.key, Entry { created: true, ..entry_for(inventory, step, write) });
        }
        if step.key.is_namespace() && step.key.name == inventory.contents().namespace() && inventory.awaits_creation() {
            home = Some(write);
        }
    }
    if let Some(home) = home {
        create_home(cluster, inventory, home).await?;
    }
    inventory.save().await?;
    Ok(home.filter(|home| home.live.is_none()).map(|home| home.address.key.clone()))
}

/// The mark tells a later run that we created the Namespace, if this one dies before it has written
/// that down. The ordinary apply takes the mark away again.
async fn create_home(cluster: &Cluster, inventory: &InventoryStore, home: &Write) -> Result<()> {
    let key = &home.address.key;
    let inventory_name = inventory.contents().name().to_owned();
    let namespace = if home.live.is_some() {
        cluster.api().get(home.address.path(), Detail::Metadata).await?.unwrap_or_default()
    } else {
        let mut body = home.body.clone();
        body["metadata"]["annotations"][CREATED_FOR] = inventory_name.as_str().into();
        let created = cluster.api().send(&Request::apply(home.address.path(), &body, &home.manager)).await;
        created.map_err(|error| Failure::from(error).map(|error| error.about(key)))?.body
    };
    if namespace["metadata"]["annotations"][CREATED_FOR] == inventory_name {
        let uid = Live::of(&namespace).uid;
        inventory.set(key, Entry { version: "v1".into(), uid, created: true, ..Entry::default() });
    }
    Ok(())
}

/// Notes that an object of ours is about to be deleted and created again.
pub(super) async fn expect_new_uid(inventory: &InventoryStore, key: &Key) -> Result<()> {
    let entry = inventory.contents().get(key).cloned();
    if let Some(entry) = entry.filter(|entry| entry.created) {
        inventory.set(key, Entry { uid: "".into(), applied: None, ..entry });
    }
    inventory.save().await
}

/// Enters an object that is now as `live` says.
pub(super) fn record(inventory: &InventoryStore, step: &Step<'_>, write: &Write, change: &Change, live: &Live) {
    let before = inventory.contents().get(&step.key).cloned().unwrap_or_default();
    let found = write.live.as_ref().unwrap_or(live);
    let created = match change {
        Change::Created => true,
        Change::Recreated => before.created,
        _ => found.uid == live.uid && is_our_creation(&before, found, &write.manager),
    };
    // Whoever may read the inventory could try guesses against a digest of a secret.
    let holds_secret = step.resource.object.is_secret() || !step.resource.secret_values.is_empty();
    let applied = if holds_secret { None } else { write.receipt(live) };
    let entry = Entry { uid: live.uid.clone(), created, applied, ..entry_for(inventory, step, write) };
    let only_receipt_differs = entry == Entry { applied: entry.applied.clone(), ..before };
    if write.is_remembered && only_receipt_differs {
        inventory.set_lazily(&step.key, entry);
    } else {
        inventory.set(&step.key, entry);
    }
}

/// The part of an entry that is known before the request.
fn entry_for(inventory: &InventoryStore, step: &Step<'_>, write: &Write) -> Entry {
    let object = &step.resource.object;
    let generated = stem(object).map(|stem| {
        let contents = inventory.contents();
        let since = match contents.get(&step.key).and_then(|entry| entry.generated.as_ref()) {
            Some(known) if write.replaces.is_none() => known.since,
            _ => jiff::Timestamp::now().as_millisecond(),
        };
        Generation { stem: stem.into(), since }
    });
    let had_secret = inventory.contents().get(&step.key).is_some_and(|entry| entry.had_secret);
    Entry {
        had_secret: had_secret || !step.resource.secret_values.is_empty(),
        version: write.address.collection.version.clone(),
        generated,
        file: inventory.relative_file(object.mark.as_ref()),
        ..Entry::default()
    }
}
