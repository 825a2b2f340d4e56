//! What is in the cluster now: the facts about each object that decide what is done with it.

use futures::future::try_join_all;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::address::{Address, Collection};
use super::api::{Api, ApiError, ApiResult, Detail, items, text, unless};
use crate::flux::GROUP;
use crate::yaml::Text;

/// From this many objects of a collection on, one list is cheaper than a request for each.
const LIST_FROM: usize = 6;

/// The managers that stand for `kubectl apply` without `--server-side`.
pub const CLIENT_SIDE_MANAGERS: [&str; 2] = ["kubectl-client-side-apply", "before-first-apply"];

#[derive(Clone, Debug)]
pub struct Live {
    pub uid: Text,
    pub version: Text,
    /// The namespace and the name of the Flux Kustomization whose labels it has.
    pub flux_owner: Option<(Text, Text)>,
    /// The managers that have applied to it server-side.
    pub appliers: Vec<Text>,
    pub was_applied_client_side: bool,
    pub reconcile_disabled: bool,
    pub prune_disabled: bool,
}

/// Whether an object has one of Flux's switches, as a label or as an annotation.
pub fn has_switch(object: &Value, name: &str, value: &str) -> bool {
    let key = format!("{GROUP}/{name}");
    ["labels", "annotations"]
        .iter()
        .any(|field| object["metadata"][field][&key].as_str().is_some_and(|found| found.eq_ignore_ascii_case(value)))
}

impl Live {
    pub fn of(object: &Value) -> Self {
        let label = |name: &str| object["metadata"]["labels"][format!("{GROUP}/{name}")].as_str().map(Text::from);
        let managers = |operation: &'static str| {
            items(object, "/metadata/managedFields")
                .iter()
                .filter(move |entry| entry["operation"] == operation)
                .map(|entry| text(entry, "/manager"))
        };
        let has_last_applied =
            object["metadata"]["annotations"].get("kubectl.kubernetes.io/last-applied-configuration").is_some();
        Self {
            uid: text(object, "/metadata/uid").into(),
            version: text(object, "/metadata/resourceVersion").into(),
            flux_owner: label("namespace").zip(label("name")),
            appliers: managers("Apply").map(Text::from).collect(),
            was_applied_client_side: has_last_applied
                && managers("Update").any(|manager| CLIENT_SIDE_MANAGERS.contains(&manager)),
            reconcile_disabled: has_switch(object, "reconcile", "disabled") || has_switch(object, "ssa", "ignore"),
            prune_disabled: has_switch(object, "prune", "disabled"),
        }
    }
}

/// Each object, or `None` if it is not there, in the order of `addresses`. A refusal concerns one
/// object; only a server that is out of reach fails the whole.
pub async fn fetch(api: &Api, addresses: &[&Address], detail: Detail) -> ApiResult<Vec<ApiResult<Option<Value>>>> {
    let mut groups: FxHashMap<&Collection, Vec<usize>> = FxHashMap::default();
    addresses
        .iter()
        .enumerate()
        .for_each(|(index, address)| groups.entry(&address.collection).or_default().push(index));
    let one = async |index: usize| match api.get(addresses[index].path(), detail).await {
        Err(outage @ ApiError::Unavailable(_)) => Err(outage),
        result => Ok((index, result)),
    };
    let group = async |(collection, indexes): (&Collection, Vec<usize>)| {
        let listed = if indexes.len() >= LIST_FROM {
            unless(&[400, 403, 404, 405], api.list(collection, "", detail).await)?
        } else {
            None
        };
        let Some(listed) = listed else { return try_join_all(indexes.into_iter().map(one)).await };
        let mut by_name: FxHashMap<Text, Value> =
            listed.into_iter().map(|object| (text(&object, "/metadata/name").into(), object)).collect();
        Ok(indexes.into_iter().map(|index| (index, Ok(by_name.remove(&addresses[index].key.name)))).collect())
    };
    let mut found: Vec<_> = try_join_all(groups.into_iter().map(group)).await?.into_iter().flatten().collect();
    found.sort_by_key(|(index, _)| *index);
    Ok(found.into_iter().map(|(_, result)| result).collect())
}
