//! What we have left in a cluster, found with no folder at hand.

use std::rc::Rc;

use futures::future::try_join_all;

use super::client::{Cluster, Detail};
use super::failure::{Failure, Result};
use super::health::{has_rollout, judge, with_pod_trouble};
use super::hold::{HoldOn, all_holds};
use super::inventory::{Inventory, all_inventories};
use super::json::text;
use super::person::Person;
use super::stores::Stores;
use crate::change::{Key, Mask, Past};
use crate::diagnostic::problem;
use crate::event::{Mode, Rollout};

pub struct Overview {
    pub inventories: Vec<InventoryState>,
    pub holds: Vec<HoldOn>,
    /// Parts of inventories that are damaged, or from a later release.
    pub unreadable: Vec<String>,
}

pub struct InventoryState {
    /// `NAMESPACE/NAME`
    pub location: String,
    /// The folder's path in its repository, or the name that `--inventory` gave.
    pub target: String,
    pub kustomization: Option<String>,
    pub applied_by: Option<Person>,
    /// When it was last written.
    pub written: String,
    /// Unless it is certain to have ended.
    pub watcher: Option<Person>,
    pub objects: Vec<(Key, Health)>,
    /// The objects of others that it has patched. `None` if that may not be read.
    pub patches: Option<Vec<Key>>,
}

pub enum Health {
    Judged(Rollout),
    Missing,
    Unknown(String),
}

/// With a namespace, only the inventories that are kept in it or have objects there.
pub async fn overview(cluster: &Rc<Cluster>, namespace: Option<&str>) -> Result<Overview> {
    let found = all_inventories(cluster).await?;
    let unreadable = found.unreadable_names();
    let mut inventories = found.into_all();
    inventories.retain(|inventory| {
        namespace.is_none_or(|name| inventory.namespace() == name || inventory.lists_objects_in(name))
    });
    let inventories = try_join_all(inventories.into_iter().map(|inventory| state_of(cluster, inventory))).await?;
    Ok(Overview { inventories, holds: all_holds(cluster).await?, unreadable })
}

async fn state_of(cluster: &Rc<Cluster>, inventory: Inventory) -> Result<InventoryState> {
    let header = inventory.header().clone();
    let mut state = InventoryState {
        location: inventory.location().to_string(),
        target: if header.target.is_empty() { ".".to_owned() } else { header.target },
        kustomization: header.kustomization.or(header.share_of),
        applied_by: header.applied_by,
        written: inventory.last_written().to_owned(),
        watcher: header.watcher.filter(Person::may_be_running),
        objects: health_of_objects(cluster, &inventory).await?,
        patches: None,
    };
    match Stores::of_inventory(cluster, inventory, Mode::DryRun).await {
        Ok(stores) => state.patches = Some(stores.patches().files().into_keys().collect()),
        Err(Failure::Refused(_)) => {}
        Err(failure) => return Err(failure),
    }
    Ok(state)
}

async fn health_of_objects(cluster: &Cluster, inventory: &Inventory) -> Result<Vec<(Key, Health)>> {
    let (mut all, mut served) = (Vec::new(), Vec::new());
    for (key, entry) in inventory.entries() {
        match cluster.address_of(key, &entry.version).await {
            Ok(Some(address)) => {
                served.push((address, if entry.had_secret { Past::HadSecret } else { Past::NoKnownSecret }))
            }
            Ok(None) => all.push((key.clone(), Health::Missing)),
            Err(outage) if outage.is_general() => return Err(outage.into()),
            Err(error) => all.push((key.clone(), Health::Unknown(error.message().to_owned()))),
        }
    }
    let (judged, plain): (Vec<_>, Vec<_>) = served.iter().partition(|(address, _)| has_rollout(&address.key));
    for (objects, detail) in [(judged, Detail::Whole), (plain, Detail::Metadata)] {
        let fetched = cluster.fetch(&Vec::from_iter(objects.iter().map(|(address, _)| address)), detail).await?;
        for ((address, past), fetched) in objects.into_iter().zip(fetched) {
            let key = &address.key;
            let health = match fetched {
                Ok(Some(object)) if detail == Detail::Whole => {
                    let state = with_pod_trouble(cluster.api(), key, &object, judge(key, &object)).await.state;
                    Health::Judged(state.reworded(|reason| Mask::for_removal(key, *past).message(reason)))
                }
                Ok(Some(object)) if text(&object, "/metadata/deletionTimestamp").is_empty() => {
                    Health::Judged(Rollout::Ready)
                }
                Ok(_) => Health::Missing,
                Err(error) => Health::Unknown(error.message().to_owned()),
            };
            all.push((key.clone(), health));
        }
    }
    all.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(all)
}

/// The inventory that `--inventory NAME` has made, or the one that `status` lists under `name`.
pub async fn find_inventory(cluster: &Rc<Cluster>, name: &str, mode: Mode) -> Result<Stores> {
    let default_namespace = &cluster.destination().namespace;
    let mut named = all_inventories(cluster).await?.into_all();
    named.retain(|inventory| {
        inventory.has_given_name(name) || inventory.name() == name || inventory.location().to_string() == name
    });
    let locations: Vec<String> = named.iter().map(|inventory| inventory.location().to_string()).collect();
    // Under one name, two people may each have a copy in a namespace of their own.
    named.retain(|inventory| {
        let chosen = inventory.header().chosen_namespaces.as_ref().filter(|chosen| !chosen.is_empty());
        !inventory.has_given_name(name) || chosen.is_none_or(|chosen| chosen.contains(default_namespace.as_str()))
    });
    match (named.pop(), named.is_empty()) {
        (Some(only), true) => Stores::of_inventory(cluster, only, mode).await,
        _ if locations.is_empty() => Err(Failure::Input(
            problem!("there is no inventory {name}")
                .help("`kubectl kustomize-watch status` lists those that there are"),
        )),
        _ => {
            let error =
                problem!("the name {name} does not tell which inventory is meant in the namespace {default_namespace}");
            Err(Failure::Input(
                locations.iter().fold(error, |error, location| error.help(format!("--inventory {location}"))),
            ))
        }
    }
}
