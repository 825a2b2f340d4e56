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
    pub pod: Value,
}

/// The worst of the workload's Pods that are in trouble. `None` also if they cannot be listed.
pub async fn worst_trouble(api: &Api, key: &Key, workload: &Value) -> Option<Trouble> {
    let pods = current_pods(api, key, workload).await.ok()?;
    let fails_with_its_pods = key.is("apps", "StatefulSet") || key.is("apps", "ReplicaSet");
    let trouble_of = |pod: &Value| {
        let message = format!("Pod {}: {}", text(pod, "/metadata/name"), trouble(pod)?);
        Some(Trouble {
            message,
            is_fatal: fails_with_its_pods && is_crash_looping(pod) && !is_terminating(pod),
            pod: pod.clone(),
        })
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
pub fn trouble(pod: &Value) -> Option<String> {
    if let Some(message) = unschedulable(pod) {
        return Some(format!("unschedulable: {message}"));
    }
    container_trouble(troubled_container(pod)?)
}

pub fn troubled_container(pod: &Value) -> Option<&Value> {
    let mut containers =
        items(pod, "/status/initContainerStatuses").iter().chain(items(pod, "/status/containerStatuses"));
    // A Pod that is told to stop ends with whatever code.
    containers.find(|container| container_trouble(container).is_some() && !is_terminating(pod))
}

/// The container that has most lately been started again after a failure.
pub fn restarted_container(pod: &Value) -> Option<&Value> {
    let has_crashed = |container: &&Value| last_run(container).is_some_and(|run| run["exitCode"] != 0);
    let crashed = items(pod, "/status/containerStatuses").iter().filter(has_crashed);
    crashed.max_by_key(|container| text(container, "/lastState/terminated/finishedAt"))
}

pub fn restart(pod: &Value) -> Option<String> {
    let container = restarted_container(pod)?;
    let (pod, name) = (text(pod, "/metadata/name"), text(container, "/name"));
    Some(format!("Pod {pod}: container {name} has ended with {}, and was started again", ending(container)?))
}

/// How a container has last ended, if it has.
pub fn last_run(container: &Value) -> Option<&Value> {
    container.pointer("/state/terminated").or(container.pointer("/lastState/terminated"))
}

/// Such as `exit code 137 (OOMKilled)`.
fn ending(container: &Value) -> Option<String> {
    let run = last_run(container)?;
    let code = run["exitCode"].as_i64()?;
    Some(match text(run, "/reason") {
        "" | "Error" => format!("exit code {code}"),
        reason => format!("exit code {code} ({reason})"),
    })
}

fn container_trouble(container: &Value) -> Option<String> {
    let name = text(container, "/name");
    let waiting = &container["state"]["waiting"];
    match text(waiting, "/reason") {
        "" if container["state"]["terminated"]["exitCode"].as_i64().is_some_and(|code| code != 0) => {
            Some(format!("container {name} has ended with {}", ending(container)?))
        }
        "" | "ContainerCreating" | "PodInitializing" => None,
        "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => {
            Some(format!("cannot pull the image {}: {}", text(container, "/image"), reason(waiting)))
        }
        "CrashLoopBackOff" => {
            let last = ending(container).map(|ending| format!(", last with {ending}")).unwrap_or_default();
            Some(format!("container {name} keeps crashing (CrashLoopBackOff){last}"))
        }
        _ => Some(format!("container {name} cannot start: {}", reason(waiting))),
    }
}
