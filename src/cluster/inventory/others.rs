//! The inventories of other targets. An object stays while one of them lists it, and the right to
//! delete it passes on to them, so that the last one removes it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::contents::Inventory;
use super::digest;
use super::format::{self, Entry, Location};
use super::listing::{cannot, list_where_allowed, read};
use crate::change::Key;
use crate::cluster::client::Cluster;
use crate::cluster::failure::{MOST_CONFLICTS, Result};
use crate::cluster::json::text;
use crate::yaml::Text;

pub struct OtherInventories {
    readable: Vec<Inventory>,
    /// Parts that are damaged, or from a later release.
    unreadable: Vec<Value>,
}

/// An object of ours that others are to have the right to delete.
pub struct Bequest {
    pub key: Key,
    pub uid: Text,
    pub heirs: Vec<Location>,
}

impl OtherInventories {
    /// All that we may read but our own. `nearby` are the namespaces for a user who may not look in all.
    pub async fn read(cluster: &Cluster, is_own: impl Fn(&Location) -> bool, nearby: BTreeSet<&str>) -> Result<Self> {
        let listed = list_where_allowed(cluster, nearby, format::LABEL).await.map_err(|error| cannot("read", error))?;
        let (parts, unreadable): (Vec<Value>, Vec<Value>) =
            listed.into_iter().partition(|part| format::read(part).is_ok());
        let mut readable = Inventory::assemble(&parts).unwrap_or_default();
        // No run finds an inventory that has lost its first part, so none would ever let go.
        readable.retain(|other| other.is_stored() && !is_own(other.location()));
        Ok(Self { readable, unreadable })
    }

    pub fn listing<'a>(&'a self, key: &'a Key) -> impl Iterator<Item = &'a Inventory> {
        self.readable.iter().filter(move |other| other.get(key).is_some_and(Entry::has_been_seen))
    }

    pub fn all(&self) -> &[Inventory] {
        &self.readable
    }

    pub fn into_all(self) -> Vec<Inventory> {
        self.readable
    }

    pub fn unreadable_names(&self) -> Vec<String> {
        self.unreadable.iter().map(name_of).collect()
    }

    /// `NAMESPACE/NAME` of a part that cannot be read and has the object's kind, namespace and name in it.
    pub fn unreadable_mention(&self, key: &Key) -> Option<String> {
        let words = [&key.kind, &key.namespace, &key.name].into_iter().filter(|word| !word.is_empty());
        let strings: Vec<String> = words.map(|word| format!("\"{word}\"")).collect();
        let has_all = |line: &str| strings.iter().all(|string| line.contains(string));
        let part = self.unreadable.iter().find(|part| text(part, "/data/objects").lines().any(has_all))?;
        Some(name_of(part))
    }
}

fn name_of(part: &Value) -> String {
    format!("{}/{}", text(part, "/metadata/namespace"), text(part, "/metadata/name"))
}

/// All that the user may read.
pub async fn all_inventories(cluster: &Cluster) -> Result<OtherInventories> {
    OtherInventories::read(cluster, |_| false, BTreeSet::from([cluster.destination().namespace.as_str()])).await
}

/// Gives the objects that at least one heir has taken. An heir that we may not write takes none.
pub async fn hand_over(cluster: &Cluster, bequests: &[Bequest]) -> Result<BTreeSet<Key>> {
    let heirs: BTreeSet<&Location> = bequests.iter().flat_map(|bequest| &bequest.heirs).collect();
    let mut taken = BTreeSet::new();
    for heir in heirs {
        taken.extend(hand_over_to(cluster, heir, bequests).await?);
    }
    Ok(taken)
}

async fn hand_over_to(cluster: &Cluster, heir: &Location, bequests: &[Bequest]) -> Result<Vec<Key>> {
    let handover: Text = digest(&[&jiff::Timestamp::now().to_string(), &std::process::id().to_string()]).into();
    'attempts: for _ in 0..MOST_CONFLICTS {
        let mut inventory = read(cluster, heir).await?;
        let mut taken = Vec::new();
        for Bequest { key, uid, .. } in bequests {
            if let Some(entry) = inventory.get(key).filter(|entry| entry.has_been_seen()).cloned() {
                inventory
                    .set(key, Some(Entry { uid: uid.clone(), created: true, handover: handover.clone(), ..entry }));
                taken.push(key.clone());
            }
        }
        for write in inventory.due_writes() {
            match cluster.api().send(&write.request).await {
                Ok(_) => {}
                Err(error) if error.has_code(409) || error.has_code(404) => continue 'attempts,
                Err(outage) if outage.is_general() => return Err(outage.into()),
                Err(_) => return Ok(Vec::new()),
            }
        }
        return Ok(taken);
    }
    Ok(Vec::new())
}
