//! Sparing what others still apply, and what deleting a Namespace or a CRD would take along.

use std::collections::BTreeSet;

use super::candidates::Desired;
use super::removals::{Removal, Removals};
use crate::change::Key;
use crate::cluster::client::Cluster;
use crate::cluster::failure::Result;
use crate::cluster::inventory::{Bequest, Inventory, OtherInventories};

pub struct Sharing<'a> {
    pub cluster: &'a Cluster,
    pub others: &'a OtherInventories,
    pub desired: Option<&'a Desired>,
}

impl Sharing<'_> {
    /// Gives those of `candidates` that nobody else needs, and notes the rest in `removals`.
    pub async fn unneeded(&self, candidates: Vec<Removal>, removals: &mut Removals) -> Result<Vec<Removal>> {
        let mut unneeded = Vec::new();
        for removal in candidates {
            let key = &removal.address.key;
            let heirs: Vec<&Inventory> = self.others.listing(key).collect();
            if let Some(first) = heirs.first() {
                removals.keep(key.clone(), format!("{} applies it too", first.describe()));
                let heirs = heirs.iter().map(|heir| heir.location().clone()).collect();
                removals.bequests.push(Bequest { key: key.clone(), uid: removal.uid, heirs });
            } else if let Some(part) = self.others.unreadable_mention(key) {
                removals.keep(key.clone(), format!("the inventory {part} may list it, and cannot be read"));
            } else if let Some(reason) = self.needed_content(key).await? {
                removals.keep(key.clone(), reason);
            } else {
                unneeded.push(removal);
            }
        }
        Ok(unneeded)
    }

    /// Why a Namespace or a CustomResourceDefinition must stay for the sake of other objects.
    async fn needed_content(&self, container: &Key) -> Result<Option<String>> {
        if !container.is_namespace() && !container.is_crd() {
            return Ok(None);
        }
        let rendered = self.desired.into_iter().flat_map(Desired::keys_and_versions);
        if let Some(key) = self.first_inside(container, rendered).await? {
            return Ok(Some(format!("{key} is still rendered, and would go with it")));
        }
        for other in self.others.all() {
            let listed = other.entries().map(|(key, entry)| (key, entry.version.as_str()));
            if let Some(key) = self.first_inside(container, listed).await? {
                return Ok(Some(format!("{key}, which {} applies, would go with it", other.describe())));
            }
            if container.is_namespace() && other.namespace() == container.name {
                return Ok(Some(format!("the inventory {} is kept in it", other.location())));
            }
        }
        Ok(None)
    }

    /// `objects` are keys with their API versions.
    async fn first_inside<'k>(
        &self,
        container: &Key,
        mut objects: impl Iterator<Item = (&'k Key, &'k str)>,
    ) -> Result<Option<&'k Key>> {
        if container.is_namespace() {
            return Ok(objects.find(|(key, _)| key.namespace == container.name).map(|(key, _)| key));
        }
        let (plural, group) = container.name.split_once('.').unwrap_or_default();
        let mut asked_kinds = BTreeSet::new();
        for (key, version) in objects.filter(|(key, _)| key.group == group && asked_kinds.insert(&key.kind)) {
            if self.cluster.address_of(key, version).await?.is_some_and(|address| address.collection.plural == plural) {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }
}
