//! Reading the ConfigMaps that inventories are made of.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use serde_json::Value;

use super::contents::Inventory;
use super::format::{self, Location, config_maps};
use crate::cluster::client::{ApiError, ApiResult, Cluster, Detail, IgnoreStatus};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::json::items;

/// Those that match a label selector, in one namespace or, with an empty one, in all.
pub async fn list(cluster: &Cluster, namespace: &str, selector: &str) -> ApiResult<Vec<Value>> {
    cluster.api().select(&config_maps(namespace), selector, Detail::Whole).await
}

/// Those of all namespaces or, for a user who may not look in all, of those of `nearby` that are open.
pub async fn list_where_allowed(cluster: &Cluster, nearby: BTreeSet<&str>, selector: &str) -> ApiResult<Vec<Value>> {
    let list_if_allowed = async |namespace: &str| list(cluster, namespace, selector).await.ignore_status(&[403]);
    if let Some(everywhere) = list_if_allowed("").await? {
        return Ok(everywhere);
    }
    let lists = try_join_all(nearby.into_iter().filter(|namespace| !namespace.is_empty()).map(list_if_allowed)).await?;
    Ok(lists.into_iter().flat_map(Option::unwrap_or_default).collect())
}

/// The inventory at `location`, which is empty if there is none.
pub async fn read(cluster: &Cluster, location: &Location) -> Result<Inventory> {
    let listed = list(cluster, &location.namespace, &format::selector(&location.label)).await;
    let all = Inventory::assemble(&listed.map_err(|error| cannot("read", error))?).map_err(Failure::Refused)?;
    Ok(all.into_iter().find(|found| found.location() == location).unwrap_or_else(|| Inventory::new(location.clone())))
}

pub fn cannot(action: &str, error: ApiError) -> Failure {
    let hint = if is_for_terminating_namespace(&error) {
        Some("its namespace is being deleted; apply again once that has ended")
    } else if error.has_code(403) {
        Some("keep it elsewhere with `--inventory-namespace`, or go without it and without pruning: `--no-inventory`")
    } else if error.has_code(404) {
        Some("it is kept where most of the objects go: create that namespace, or add it to the resources")
    } else {
        None
    };
    Failure::from(error).map(|error| error.while_doing(format!("cannot {action} the inventory")).help_if(hint))
}

fn is_for_terminating_namespace(error: &ApiError) -> bool {
    let ApiError::Refused { status, .. } = error else { return false };
    items(status, "/details/causes").iter().any(|cause| cause["reason"] == "NamespaceTerminating")
}
