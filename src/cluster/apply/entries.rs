//! Keeping the inventory in step with an apply: an object is entered before it is created.

use super::body::is_patch_only;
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

/// How long after the write-ahead a run may still be creating objects: this, and some for each.
const CREATION_SECONDS: i64 = 120;
const CREATIONS_A_SECOND: i64 = 10;

/// In the place of the time when a generated object became the current one of its generator.
pub(super) const NOT_YET_CURRENT: i64 = 0;

/// Enters the objects that are about to be created, and those that exist and are new to this
/// target. Gives the Namespace that had to come first.
pub(super) async fn write_ahead(
    cluster: &Cluster,
    inventory: &InventoryStore,
    steps: &[Step<'_>],
) -> Result<Option<Key>> {
    let creating_until = creation_deadline(steps.iter().filter(|step| step.action.as_write().is_some()).count());
    let mut home = None;
    for step in steps {
        let write = step.action.as_write();
        if write.is_some_and(|write| write.live.is_none()) {
            inventory.confirm(&step.key);
            let entry = Entry { created: true, creating_until, ..entry_for(inventory, step) };
            if inventory.contents().get(&step.key).is_some_and(|early| is_still_good(early, &entry)) {
                inventory.set_lazily(&step.key, entry);
            } else {
                inventory.set(&step.key, entry);
            }
        }
        // Even if it is skipped or fails, another folder's prune must know that this one renders it.
        if let Some(uid) = &step.found
            && inventory.contents().get(&step.key).is_none()
            && !is_patch_only(&step.resource.object)
        {
            inventory.set(&step.key, Entry { uid: uid.clone(), ..entry_for(inventory, step) });
        }
        if step.key.is_namespace() && step.key.name == inventory.contents().namespace() && inventory.is_persistent() {
            home = write.filter(|write| write.live.is_none() || !inventory.contents().is_stored());
        }
    }
    inventory.take_back(|_| true);
    if let Some(home) = home {
        create_home(cluster, inventory, home).await?;
    }
    inventory.save().await?;
    Ok(home.filter(|home| home.live.is_none()).map(|home| home.address.key.clone()))
}

/// Whether an entry that was made along with the look can stand for `entry`.
fn is_still_good(early: &Entry, entry: &Entry) -> bool {
    let with_time_lost = early.creating_until.map(|deadline| deadline + CREATION_SECONDS / 2);
    early.creating_since.is_some() && with_time_lost >= entry.creating_until
}

pub(super) fn creation_deadline(objects: usize) -> Option<i64> {
    let extra = i64::try_from(objects).ok()? / CREATIONS_A_SECOND;
    Some(jiff::Timestamp::now().as_second() + CREATION_SECONDS + extra)
}

/// Takes back the entry of an object that the server has refused to create. A definition may
/// have been created, and failed only to be served.
pub(super) fn note_refusal(inventory: &InventoryStore, step: &Step<'_>) {
    let was_to_be_created = step.action.as_write().is_some_and(|write| write.live.is_none());
    let is_only_intended = inventory.contents().get(&step.key).is_some_and(|entry| !entry.has_been_seen());
    if was_to_be_created && is_only_intended && !step.key.is_crd() {
        inventory.remove(&step.key);
    }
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
        inventory.set(key, Entry { uid: "".into(), creating_until: creation_deadline(1), applied: None, ..entry });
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
    let applied_generation =
        applied.as_ref().and_then(|receipt| write.generation_receipt(receipt, live)).unwrap_or_default();
    let entry = Entry { uid: live.uid.clone(), created, applied, applied_generation, ..entry_for(inventory, step) };
    let is_receipt_valid =
        !entry.applied_generation.is_empty() && entry.applied_generation == before.applied_generation;
    let only_receipt_differs = entry
        == Entry { applied: entry.applied.clone(), applied_generation: entry.applied_generation.clone(), ..before };
    if only_receipt_differs && (write.is_remembered || is_receipt_valid) {
        inventory.set_lazily(&step.key, entry);
    } else {
        inventory.set(&step.key, entry);
    }
}

/// The part of an entry that is known before the request.
fn entry_for(inventory: &InventoryStore, step: &Step<'_>) -> Entry {
    let takes_over = step.action.as_write().is_some_and(|write| write.replaces.is_some());
    let object = &step.resource.object;
    let generated = stem(object).map(|stem| {
        let contents = inventory.contents();
        let since = match contents.get(&step.key).and_then(|entry| entry.generated.as_ref()) {
            Some(known) if !takes_over && known.since != NOT_YET_CURRENT => known.since,
            _ => jiff::Timestamp::now().as_millisecond(),
        };
        Generation { stem: stem.into(), since }
    });
    let had_secret = inventory.contents().get(&step.key).is_some_and(|entry| entry.had_secret);
    Entry {
        had_secret: had_secret || !step.resource.secret_values.is_empty(),
        version: object.id.gvk.version.clone(),
        generated,
        file: inventory.relative_file(object.mark.as_ref()),
        ..Entry::default()
    }
}
