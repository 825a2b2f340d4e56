//! A short way to see that superseded objects are still needed. Most are named by an earlier revision of the
//! workload that uses their successor, and those revisions can be read without the rest of the namespace.

use std::collections::BTreeSet;

use futures::future::join_all;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::candidates::{Candidate, Desired};
use super::in_use::Mentions;
use crate::change::Key;
use crate::cluster::client::{Cluster, Collection, Detail};
use crate::cluster::json::{items, text};
use crate::kustomize::Object;

/// For more workloads than this, and than a quarter of all, one list of the namespace is cheaper.
const FEW_WORKLOADS: usize = 8;

/// Drops the candidates that such a revision names. Nothing follows for the others.
pub async fn spare_remembered(cluster: &Cluster, desired: &Desired, candidates: &mut Vec<Candidate>) {
    let is_ours_and_superseded =
        |candidate: &Candidate| candidate.is_superseded && candidate.entry.created && candidate.entry.has_been_seen();
    let stem_of = |candidate: &Candidate| Some(candidate.key.with_name(&candidate.entry.generated.as_ref()?.stem));
    let stems = FxHashSet::from_iter(
        candidates.iter().filter(|candidate| is_ours_and_superseded(candidate)).filter_map(stem_of),
    );
    if stems.is_empty() {
        return;
    }
    let mut workloads = desired.users_of(&stems);
    workloads.retain(|(key, _)| revisions_plural(key).is_some());
    let all_workloads = desired.keys_and_versions().filter(|(key, _)| revisions_plural(key).is_some()).count();
    if workloads.len() > FEW_WORKLOADS.max(all_workloads / 4) {
        return;
    }
    let histories = join_all(workloads.iter().map(|(key, object)| revisions(cluster, key, object))).await;
    for namespace in BTreeSet::from_iter(workloads.iter().map(|(key, _)| &key.namespace)) {
        let mut mentions = Mentions::default();
        for revision in histories.iter().flatten().filter(|revision| text(revision, "/metadata/namespace") == namespace)
        {
            mentions.add(&revision.to_string());
        }
        let is_named = |key: &Key| key.namespace == *namespace && mentions.contains(&key.name);
        candidates.retain(|candidate| !(is_ours_and_superseded(candidate) && is_named(&candidate.key)));
    }
}

fn revisions_plural(workload: &Key) -> Option<&'static str> {
    match (workload.group.as_str(), workload.kind.as_str()) {
        ("apps", "Deployment") => Some("replicasets"),
        ("apps", "StatefulSet" | "DaemonSet") => Some("controllerrevisions"),
        _ => None,
    }
}

/// None if they cannot be read. The long way then says why.
async fn revisions(cluster: &Cluster, key: &Key, workload: &Object) -> Vec<Value> {
    let labels = workload.node.entries_at(&["spec", "selector", "matchLabels"]);
    let selector =
        Vec::from_iter(labels.iter().map(|(name, value)| format!("{}={}", name.text, value.text()))).join(",");
    let collection = Collection::new("apps/v1", revisions_plural(key).unwrap_or_default(), &key.namespace);
    let mut revisions = cluster.api().select(&collection, &selector, Detail::Whole).await.unwrap_or_default();
    let is_the_workload = |owner: &Value| text(owner, "/kind") == key.kind && text(owner, "/name") == key.name;
    revisions.retain(|revision| items(revision, "/metadata/ownerReferences").iter().any(is_the_workload));
    revisions
}
