//! The objects that a spec waits for by name: those of its `healthChecks`, and its dependencies.

use futures::future::try_join_all;

use crate::change::Key;
use crate::cluster::client::{Address, Cluster, Detail, IgnoreStatus};
use crate::cluster::failure::Result;
use crate::cluster::inventory::all_inventories;
use crate::cluster::json::condition;
use crate::cluster::owner::kustomizations;
use crate::flux::Dependency;
use crate::kustomize::Id;
use crate::yaml::Text;

/// `Err` has its key, and why its kind is not served. One of the run's own objects has gone to `target_namespace`.
pub async fn address_of_check(
    cluster: &Cluster,
    Id { gvk, namespace, name, .. }: &Id,
    target_namespace: Option<&Text>,
    is_own: impl Fn(&Key) -> bool,
) -> Result<Address, (Key, String)> {
    let key_in = |namespace: &str| Key::new(&gvk.group, &gvk.kind, namespace, name);
    let namespace = target_namespace.filter(|moved| is_own(&key_in(moved))).unwrap_or(namespace);
    match (cluster.discover([gvk]).await, cluster.resource(gvk)) {
        (_, Some(resource)) => Ok(resource.address(namespace, name)),
        (Err(error), None) => Err((key_in(namespace), error.message().to_owned())),
        (Ok(()), None) => Err((key_in(namespace), cluster.not_served(gvk).message.clone())),
    }
}

/// For each dependency, what is known to be wrong with it. It is met if Flux has it ready, or we have applied it.
pub async fn lacks_of(cluster: &Cluster, dependencies: &[&Dependency]) -> Result<Vec<Option<&'static str>>> {
    let lack_in_flux = async |Dependency { name, .. }: &&Dependency| {
        let found = cluster.api().get(kustomizations(&name.namespace).item(&name.name), Detail::Whole).await;
        found.ignore_status(&[403]).map(|readable| match readable {
            Some(None) => Some("has not been applied to this cluster"),
            Some(Some(live)) if condition(&live, "Ready").is_none_or(|ready| ready["status"] != "True") => {
                Some("is not ready")
            }
            _ => None,
        })
    };
    let mut lacks = try_join_all(dependencies.iter().map(lack_in_flux)).await?;
    if lacks.iter().any(Option::is_some) {
        let applied = all_inventories(cluster).await?;
        for (lack, dependency) in lacks.iter_mut().zip(dependencies) {
            let name = Some(dependency.name.to_string());
            if applied.all().iter().any(|inventory| inventory.header().kustomization == name) {
                *lack = None;
            }
        }
    }
    Ok(lacks)
}
