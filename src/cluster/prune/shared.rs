//! Sparing what others still apply, and what deleting a Namespace or a CRD would take along.

use super::candidates::Desired;
use super::removals::{Removal, Removals};
use crate::change::Key;
use crate::cluster::client::Cluster;
use crate::cluster::containers::{first_inside, is_container, needed_by_others};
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
        if !is_container(container) {
            return Ok(None);
        }
        let rendered = self.desired.into_iter().flat_map(Desired::keys_and_versions);
        if let Some(key) = first_inside(self.cluster, container, rendered).await? {
            return Ok(Some(format!("{key} is still rendered, and would go with it")));
        }
        needed_by_others(self.cluster, container, self.others).await
    }
}
