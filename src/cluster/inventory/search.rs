//! Finding a target's inventory in the cluster.

use std::cmp::Reverse;

use futures::future::try_join_all;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::contents::Inventory;
use super::digest;
use super::format::{self, Location, config_maps};
use super::identity::Target;
use crate::change::Key;
use crate::cluster::client::{ApiError, ApiResult, Cluster, Detail, IgnoreStatus};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::json::text;
use crate::cluster::owner::Owner;
use crate::event::Event;
use crate::yaml::Text;

/// What tells a run's inventory from others of the same folder.
pub struct Search<'a> {
    pub target: &'a Target,
    pub kustomization: Option<Owner>,
    /// The objects of the render.
    pub keys: Vec<&'a Key>,
    /// `--inventory-namespace`
    pub namespace: Option<&'a Text>,
    /// Whether flags give variables, which can move the objects to another namespace.
    pub has_variable_flags: bool,
}

impl Search<'_> {
    /// The target's inventory, or an empty one that is not in the cluster yet.
    pub(super) async fn run(&self, cluster: &Cluster) -> Result<Inventory> {
        let namespaces = self.likely_namespaces(cluster);
        let home = self.namespace.unwrap_or(&namespaces[0]);
        let at_home = list(cluster, home, &self.label()).await.map_err(|error| cannot("read", error))?;
        let mut found = self.of_this_repository(&at_home)?.into_iter().next();
        if found.is_none() && self.namespace.is_none() {
            found = self.elsewhere(cluster, &namespaces).await?;
        }
        let mut inventory = found.unwrap_or_else(|| {
            let name = format!("kustomize-watch-{}", digest(&[&self.label(), self.target.repository.key()]));
            Inventory::new(Location { namespace: home.clone(), name, label: self.label() })
        });
        inventory.edit_header(|header| {
            header.target = self.target.label.clone();
            header.invocation = self.invocation(cluster).unwrap_or_default();
            header.repository = self.target.repository.fingerprint();
        });
        Ok(inventory)
    }

    fn label(&self) -> String {
        let kustomization = self.kustomization.as_ref().map(Owner::to_string).unwrap_or_default();
        digest(&[&self.target.place, &kustomization])
    }

    /// The same for two runs between which only the files can have changed.
    fn invocation(&self, cluster: &Cluster) -> Option<String> {
        if self.has_variable_flags {
            return None;
        }
        Some(digest(&[self.target.repository.place(), &cluster.destination().namespace]))
    }

    /// The namespaces of the objects, that with the most first, and then the context's.
    fn likely_namespaces(&self, cluster: &Cluster) -> Vec<Text> {
        let mut counts: FxHashMap<&Text, usize> = FxHashMap::default();
        for key in self.keys.iter().filter(|key| !key.namespace.is_empty()) {
            *counts.entry(&key.namespace).or_default() += 1;
        }
        let mut namespaces: Vec<Text> = counts.keys().copied().cloned().collect();
        namespaces.sort_by_key(|namespace| (Reverse(counts[namespace]), namespace.clone()));
        namespaces.push(cluster.destination().namespace.as_str().into());
        namespaces
    }

    fn of_this_repository(&self, config_maps: &[Value]) -> Result<Vec<Inventory>> {
        let mut inventories = Inventory::assemble(config_maps).map_err(Failure::Refused)?;
        inventories.retain(|inventory| self.target.repository.is(&inventory.header().repository));
        Ok(inventories)
    }

    /// Two people may put one folder into two namespaces, and must not prune each other's objects.
    /// So one in another namespace counts only if it has objects in ours, or if this very checkout
    /// wrote it and no flag differs, in which case it was the files that moved the objects.
    async fn elsewhere(&self, cluster: &Cluster, namespaces: &[Text]) -> Result<Option<Inventory>> {
        let mut config_maps = list_where_allowed(cluster, namespaces, &self.label()).await?;
        // What cannot be read in another namespace is somebody else's trouble.
        let namespace_of = |config_map: &Value| text(config_map, "/metadata/namespace").to_owned();
        let unreadable: Vec<String> =
            config_maps.iter().filter(|config_map| format::read(config_map).is_err()).map(namespace_of).collect();
        config_maps.retain(|config_map| !unreadable.contains(&namespace_of(config_map)));

        let mut found = None;
        for other in self.of_this_repository(&config_maps)? {
            let was_moved_by_files = self.invocation(cluster).as_ref() == Some(&other.header().invocation);
            let has_objects_in_ours = other.entries().any(|(key, _)| key.namespace == namespaces[0]);
            if was_moved_by_files || has_objects_in_ours {
                found = found.or(Some(other));
            } else {
                cluster.emit(Event::Notice(format!(
                    "this folder is also applied in the namespace {}, with an inventory of its own",
                    other.namespace()
                )));
            }
        }
        Ok(found)
    }
}

/// The ConfigMaps with this label, in one namespace or, with an empty one, in all.
pub(super) async fn list(cluster: &Cluster, namespace: &str, label: &str) -> ApiResult<Vec<Value>> {
    cluster.api().select(&config_maps(namespace), &format::selector(label), Detail::Whole).await
}

/// Those of all namespaces or, for a user who may not look in all, of those of `namespaces` that are open.
async fn list_where_allowed(cluster: &Cluster, namespaces: &[Text], label: &str) -> ApiResult<Vec<Value>> {
    let list_if_allowed = async |namespace: &str| list(cluster, namespace, label).await.ignore_status(&[403]);
    if let Some(everywhere) = list_if_allowed("").await? {
        return Ok(everywhere);
    }
    let lists = try_join_all(namespaces.iter().map(|namespace| list_if_allowed(namespace))).await?;
    Ok(lists.into_iter().flat_map(Option::unwrap_or_default).collect())
}

pub(super) fn cannot(action: &str, error: ApiError) -> Failure {
    let hint = match error {
        ApiError::Refused { code: 403, .. } => {
            Some("keep it elsewhere with --inventory-namespace, or go without it and without pruning: --no-inventory")
        }
        ApiError::Refused { code: 404, .. } => {
            Some("it is kept where most of the objects go: create that namespace, or add it to the resources")
        }
        _ => None,
    };
    Failure::from(error).map(|error| error.while_doing(format!("cannot {action} the inventory")).help_if(hint))
}
