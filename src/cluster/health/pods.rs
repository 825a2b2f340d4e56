//! Why a workload's Pods do not run.

use serde_json::Value;

use super::status::{is_crash_looping, reason, unschedulable};
use crate::change::Key;
use crate::cluster::client::{Api, ApiResult, Collection, Detail};
use crate::cluster::json::{items, text};
use crate::cluster::live::is_terminating;

pub fn is_workload(key: &Key) -> bool {
    matches!(
        (key.group.as_str(), key.kind.as_str()),
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet") | ("batch", "Job") | ("", "Pod")
    )
}

pub struct Trouble {
    pub message: String,
    /// Whether Flux gives the workload up for it. It does so only for a StatefulSet or a ReplicaSet.
    pub is_fatal: bool,
}

/// The worst of the workload's Pods that are in trouble. `None` also if they cannot be listed.
pub async fn worst_trouble(api: &Api, key: &Key, workload: &Value) -> Option<Trouble> {
    let pods = current_pods(api, key, workload).await.ok()?;
    let fails_with_its_pods = key.is("apps", "StatefulSet") || key.is("apps", "ReplicaSet");
    let trouble_of = |pod: &Value| {
        let message = format!("Pod {}: {}", text(pod, "/metadata/name"), trouble(pod)?);
        Some(Trouble { message, is_fatal: fails_with_its_pods && is_crash_looping(pod) && !is_terminating(pod) })
    };
    pods.iter().filter_map(trouble_of).min_by_key(|trouble| !trouble.is_fatal)
}

/// The Pods of a workload's newest revision. An older one's troubles are what is being fixed.
async fn current_pods(api: &Api, key: &Key, workload: &Value) -> ApiResult<Vec<Value>> {
    let labels = workload["spec"]["selector"]["matchLabels"].as_object().into_iter().flatten();
    let mut selector: Vec<String> =
        labels.map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or_default())).collect();
    let mut owner = workload.clone();
    match key.kind.as_str() {
        "Pod" => return Ok(vec![owner]),
        "Deployment" => owner = current_replica_set(api, key, workload, &selector.join(",")).await?,
        "StatefulSet" => {
            selector.push(format!("controller-revision-hash={}", text(workload, "/status/updateRevision")))
        }
        "DaemonSet" => {
            let generation = annotation(workload, "deprecated.daemonset.template.generation");
            selector.push(format!("pod-template-generation={generation}"));
        }
        _ => {}
    }
    let mut pods =
        api.select(&Collection::new("v1", "pods", &key.namespace), &selector.join(","), Detail::Whole).await?;
    pods.retain(|pod| is_owned_by(pod, &owner));
    Ok(pods)
}

/// Null if there is none yet.
async fn current_replica_set(api: &Api, key: &Key, deployment: &Value, selector: &str) -> ApiResult<Value> {
    const REVISION: &str = "deployment.kubernetes.io/revision";
    let sets =
        api.select(&Collection::new("apps/v1", "replicasets", &key.namespace), selector, Detail::Metadata).await?;
    let is_current =
        |set: &Value| is_owned_by(set, deployment) && annotation(set, REVISION) == annotation(deployment, REVISION);
    Ok(sets.into_iter().find(is_current).unwrap_or_default())
}

fn is_owned_by(object: &Value, owner: &Value) -> bool {
    items(object, "/metadata/ownerReferences").iter().any(|reference| reference["uid"] == owner["metadata"]["uid"])
}

fn annotation<'a>(object: &'a Value, name: &str) -> &'a str {
    object["metadata"]["annotations"][name].as_str().unwrap_or_default()
}

/// What keeps a Pod from running, if that is more than time.
fn trouble(pod: &Value) -> Option<String> {
    if let Some(message) = unschedulable(pod) {
        return Some(format!("unschedulable: {message}"));
    }
    let mut containers =
        items(pod, "/status/initContainerStatuses").iter().chain(items(pod, "/status/containerStatuses"));
    containers.find_map(container_trouble)
}

fn container_trouble(container: &Value) -> Option<String> {
    let name = text(container, "/name");
    let waiting = &container["state"]["waiting"];
    match text(waiting, "/reason") {
        "" | "ContainerCreating" | "PodInitializing" => None,
        "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => {
            Some(format!("cannot pull the image {}: {}", text(container, "/image"), reason(waiting)))
        }
        "CrashLoopBackOff" => {
            let mut message = format!("container {name} keeps crashing (CrashLoopBackOff)");
            let last_run = &container["lastState"]["terminated"];
            if let Some(code) = last_run["exitCode"].as_i64() {
                message += format!(", last with exit code {code} {}", text(last_run, "/reason")).trim_end();
            }
            Some(message)
        }
        _ => Some(format!("container {name} cannot start: {}", reason(waiting))),
    }
}
