//! Whether an object has rolled out, by its own status.

use serde_json::Value;

use crate::change::Key;
use crate::cluster::api::{items, text};
use crate::event::Rollout;

/// Whether objects of a kind can be anything but ready once they exist.
pub fn has_rollout(key: &Key) -> bool {
    is_workload(key)
        || key.is("", "PersistentVolumeClaim")
        || key.group.contains('.') && !key.group.ends_with(".k8s.io")
}

pub fn is_workload(key: &Key) -> bool {
    matches!(
        (key.group.as_str(), key.kind.as_str()),
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet") | ("batch", "Job") | ("", "Pod")
    )
}

fn condition<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    items(object, "/status/conditions").iter().find(|condition| condition["type"] == name)
}

fn holds<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    condition(object, name).filter(|condition| condition["status"] == "True")
}

fn reason(condition: &Value) -> String {
    [text(condition, "/reason"), text(condition, "/message")]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(": ")
}

pub fn judge(key: &Key, object: &Value) -> Rollout {
    let number = |pointer: &str| object.pointer(pointer).and_then(Value::as_i64);
    let is_behind =
        |observed: Option<i64>| observed.is_some_and(|observed| Some(observed) < number("/metadata/generation"));
    let observed = number("/status/observedGeneration").or((key.group == "apps").then_some(0));
    if is_behind(observed) {
        return Rollout::Progressing("waiting for its controller".into());
    }
    let count = |field: &str| number(&format!("/status/{field}")).unwrap_or(0);
    let wanted = number("/spec/replicas").unwrap_or(1);
    let short = |have: i64, want: i64, what: &str| {
        (have < want).then(|| Rollout::Progressing(format!("{have} of {want} Pods are {what}")))
    };
    let is_on_delete = text(object, "/spec/updateStrategy/type") == "OnDelete";
    let pending = match (is_workload(key), key.kind.as_str()) {
        (true, "Deployment") if object["spec"]["paused"] == true => None,
        (true, "Deployment" | "ReplicaSet") => {
            let updated = if key.kind == "Deployment" { count("updatedReplicas") } else { count("replicas") };
            let expired = condition(object, "Progressing")
                .filter(|condition| condition["reason"] == "ProgressDeadlineExceeded")
                .map(|found| Rollout::Failed(reason(found)));
            let old = (count("replicas") > updated)
                .then(|| Rollout::Progressing(format!("{} old Pods are still there", count("replicas") - updated)));
            let blocked = holds(object, "ReplicaFailure").map(|found| Rollout::Stuck(reason(found)));
            expired
                .or(blocked)
                .or(short(updated, wanted, "updated"))
                .or(short(count("availableReplicas"), wanted, "available"))
                .or(old)
        }
        (true, "StatefulSet") => {
            let to_update = if is_on_delete {
                0
            } else {
                wanted - number("/spec/updateStrategy/rollingUpdate/partition").unwrap_or(0)
            };
            short(count("updatedReplicas"), to_update, "updated").or(short(count("readyReplicas"), wanted, "ready"))
        }
        (true, "DaemonSet") => {
            let nodes = count("desiredNumberScheduled");
            short(count("updatedNumberScheduled"), if is_on_delete { 0 } else { nodes }, "updated").or(short(
                count("numberAvailable"),
                nodes,
                "available",
            ))
        }
        (true, "Job") if holds(object, "Complete").is_some() || object["spec"]["suspend"] == true => None,
        (true, "Job") => Some(holds(object, "Failed").map_or(
            Rollout::Progressing(format!("{} running, {} failed", count("active"), count("failed"))),
            |found| Rollout::Failed(reason(found)),
        )),
        (true, _) => match text(object, "/status/phase") {
            "Failed" => Some(Rollout::Failed(reason(&object["status"]))),
            phase if phase == "Succeeded" || holds(object, "Ready").is_some() => None,
            _ => Some(Rollout::Progressing("it is not ready".into())),
        },
        (false, "PersistentVolumeClaim") if key.group.is_empty() => {
            (text(object, "/status/phase") != "Bound").then(|| Rollout::Progressing("it is not bound".into()))
        }
        (false, _) => match (holds(object, "Stalled"), condition(object, "Ready")) {
            (Some(stalled), _) => Some(Rollout::Failed(reason(stalled))),
            (_, Some(ready)) if is_behind(ready["observedGeneration"].as_i64()) => {
                Some(Rollout::Progressing("waiting for its controller".into()))
            }
            (_, Some(ready)) if ready["status"] == "False" => Some(Rollout::Stuck(reason(ready))),
            (_, Some(ready)) if ready["status"] != "True" => Some(Rollout::Progressing(reason(ready))),
            _ => holds(object, "Reconciling").map(|found| Rollout::Progressing(reason(found))),
        },
    };
    pending.unwrap_or(Rollout::Ready)
}

/// What keeps a Pod from running, if that is more than time.
pub fn trouble(pod: &Value) -> Option<String> {
    if let Some(unscheduled) = condition(pod, "PodScheduled").filter(|condition| condition["reason"] == "Unschedulable")
    {
        return Some(format!("unschedulable: {}", text(unscheduled, "/message")));
    }
    items(pod, "/status/initContainerStatuses").iter().chain(items(pod, "/status/containerStatuses")).find_map(
        |container| {
            let (name, waiting) = (text(container, "/name"), &container["state"]["waiting"]);
            match text(waiting, "/reason") {
                "" | "ContainerCreating" | "PodInitializing" => None,
                "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => {
                    Some(format!("cannot pull the image {}: {}", text(container, "/image"), reason(waiting)))
                }
                "CrashLoopBackOff" => {
                    let last = &container["lastState"]["terminated"];
                    let exit = last["exitCode"]
                        .as_i64()
                        .map(|code| format!(", last with exit code {code} {}", text(last, "/reason")))
                        .unwrap_or_default();
                    Some(format!("container {name} keeps crashing (CrashLoopBackOff){}", exit.trim_end()))
                }
                _ => Some(format!("container {name} cannot start: {}", reason(waiting))),
            }
        },
    )
}
