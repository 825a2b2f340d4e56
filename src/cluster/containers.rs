//! What deleting a Namespace or a CustomResourceDefinition would take along.

use std::collections::BTreeSet;

use super::client::Cluster;
use super::failure::Result;
use super::inventory::OtherInventories;
use crate::change::Key;

pub fn is_container(key: &Key) -> bool {
    key.is_namespace() || key.is_crd()
}

/// Why `container` must stay for the sake of other inventories, if it must.
pub async fn needed_by_others(cluster: &Cluster, container: &Key, others: &OtherInventories) -> Result<Option<String>> {
    for other in others.all() {
        let listed = other.entries().map(|(key, entry)| (key, entry.version.as_str()));
        if let Some(key) = first_inside(cluster, container, listed).await? {
            return Ok(Some(format!("{key}, which {} applies, would go with it", other.describe())));
        }
        if container.is_namespace() && other.namespace() == container.name {
            return Ok(Some(format!("the inventory {} is kept in it", other.location())));
        }
    }
    Ok(None)
}

/// `objects` are keys with their API versions.
pub async fn first_inside<'k>(
    cluster: &Cluster,
    container: &Key,
    mut objects: impl Iterator<Item = (&'k Key, &'k str)>,
) -> Result<Option<&'k Key>> {
    if container.is_namespace() {
        return Ok(objects.find(|(key, _)| key.namespace == container.name).map(|(key, _)| key));
    }
    let (plural, group) = container.name.split_once('.').unwrap_or_default();
    let mut asked_kinds = BTreeSet::new();
    for (key, version) in objects.filter(|(key, _)| key.group == group && asked_kinds.insert(&key.kind)) {
        if cluster.address_of(key, version).await?.is_some_and(|address| address.collection.plural == plural) {
            return Ok(Some(key));
        }
    }
    Ok(None)
}
