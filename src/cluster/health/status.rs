//! Whether an object has rolled out, by its own status: a function for each kind.

use serde_json::Value;

use crate::change::Key;
use crate::cluster::json::{condition, text};
use crate::event::Rollout;

type Rule = fn(&Value) -> Rollout;

/// The rule for a built-in kind that can be anything but ready once it exists.
fn builtin_rule(key: &Key) -> Option<Rule> {
    match (key.group.as_str(), key.kind.as_str()) {
        ("apps", "Deployment") => Some(deployment),
        ("apps", "ReplicaSet") => Some(replica_set),
        ("apps", "StatefulSet") => Some(stateful_set),
        ("apps", "DaemonSet") => Some(daemon_set),
        ("batch", "Job") => Some(job),
        ("", "Pod") => Some(pod),
        ("", "PersistentVolumeClaim") => Some(claim),
        _ => None,
    }
}

/// Whether objects of a kind are worth waiting for.
pub fn has_rollout(key: &Key) -> bool {
    let is_custom_resource = key.group.contains('.') && !key.group.ends_with(".k8s.io");
    builtin_rule(key).is_some() || is_custom_resource
}

pub fn judge(key: &Key, object: &Value) -> Rollout {
    let observed_generation = match number(object, "/status/observedGeneration") {
        // Their controllers always write it.
        None if key.group == "apps" => Some(0),
        observed => observed,
    };
    if is_outdated(observed_generation, object) {
        return awaiting_controller();
    }
    builtin_rule(key).unwrap_or(by_conditions)(object)
}

fn deployment(object: &Value) -> Rollout {
    if object["spec"]["paused"] == true {
        return Rollout::Ready;
    }
    replicated(object, status_count(object, "updatedReplicas"))
}

fn replica_set(object: &Value) -> Rollout {
    replicated(object, status_count(object, "replicas"))
}

fn replicated(object: &Value, updated: i64) -> Rollout {
    if let Some(progressing) = condition(object, "Progressing")
        && progressing["reason"] == "ProgressDeadlineExceeded"
    {
        return Rollout::Failed(reason(progressing));
    }
    if let Some(failure) = true_condition(object, "ReplicaFailure") {
        return Rollout::Stuck(reason(failure));
    }
    let wanted = wanted_replicas(object);
    let available = status_count(object, "availableReplicas");
    let old = status_count(object, "replicas") - updated;
    if updated < wanted {
        too_few(updated, wanted, "updated")
    } else if available < wanted {
        too_few(available, wanted, "available")
    } else if old > 0 {
        Rollout::Progressing(format!("{old} old Pods are still there"))
    } else {
        Rollout::Ready
    }
}

fn stateful_set(object: &Value) -> Rollout {
    let wanted = wanted_replicas(object);
    let to_update = wanted - number(object, "/spec/updateStrategy/rollingUpdate/partition").unwrap_or(0);
    let updated = status_count(object, "updatedReplicas");
    let ready = status_count(object, "readyReplicas");
    if updated < to_update && !updates_on_delete(object) {
        too_few(updated, to_update, "updated")
    } else if ready < wanted {
        too_few(ready, wanted, "ready")
    } else {
        Rollout::Ready
    }
}

fn daemon_set(object: &Value) -> Rollout {
    let nodes = status_count(object, "desiredNumberScheduled");
    let updated = status_count(object, "updatedNumberScheduled");
    let available = status_count(object, "numberAvailable");
    if updated < nodes && !updates_on_delete(object) {
        too_few(updated, nodes, "updated")
    } else if available < nodes {
        too_few(available, nodes, "available")
    } else {
        Rollout::Ready
    }
}

fn job(object: &Value) -> Rollout {
    if true_condition(object, "Complete").is_some() || object["spec"]["suspend"] == true {
        return Rollout::Ready;
    }
    if let Some(failed) = true_condition(object, "Failed") {
        return Rollout::Failed(reason(failed));
    }
    Rollout::Progressing(format!(
        "{} running, {} failed",
        status_count(object, "active"),
        status_count(object, "failed")
    ))
}

fn pod(object: &Value) -> Rollout {
    match text(object, "/status/phase") {
        "Failed" => Rollout::Failed(reason(&object["status"])),
        "Succeeded" => Rollout::Ready,
        _ if true_condition(object, "Ready").is_some() => Rollout::Ready,
        _ => Rollout::Progressing("it is not ready".into()),
    }
}

fn claim(object: &Value) -> Rollout {
    match text(object, "/status/phase") {
        "Bound" => Rollout::Ready,
        _ => Rollout::Progressing("it is not bound".into()),
    }
}

/// For any other kind, by the conditions that Flux's conventions give a meaning.
fn by_conditions(object: &Value) -> Rollout {
    if let Some(stalled) = true_condition(object, "Stalled") {
        return Rollout::Failed(reason(stalled));
    }
    if let Some(ready) = condition(object, "Ready") {
        match text(ready, "/status") {
            _ if is_outdated(ready["observedGeneration"].as_i64(), object) => return awaiting_controller(),
            "True" => {}
            "False" => return Rollout::Stuck(reason(ready)),
            _ => return Rollout::Progressing(reason(ready)),
        }
    }
    match true_condition(object, "Reconciling") {
        Some(reconciling) => Rollout::Progressing(reason(reconciling)),
        None => Rollout::Ready,
    }
}

fn number(object: &Value, pointer: &str) -> Option<i64> {
    object.pointer(pointer).and_then(Value::as_i64)
}

fn status_count(object: &Value, field: &str) -> i64 {
    object["status"][field].as_i64().unwrap_or(0)
}

fn wanted_replicas(object: &Value) -> i64 {
    number(object, "/spec/replicas").unwrap_or(1)
}

fn updates_on_delete(object: &Value) -> bool {
    text(object, "/spec/updateStrategy/type") == "OnDelete"
}

fn is_outdated(observed_generation: Option<i64>, object: &Value) -> bool {
    match (observed_generation, number(object, "/metadata/generation")) {
        (Some(observed), Some(current)) => observed < current,
        _ => false,
    }
}

fn true_condition<'a>(object: &'a Value, condition_type: &str) -> Option<&'a Value> {
    condition(object, condition_type).filter(|condition| condition["status"] == "True")
}

/// The `reason` and the `message` of a condition or a state.
pub fn reason(condition: &Value) -> String {
    match (text(condition, "/reason"), text(condition, "/message")) {
        (only, "") | ("", only) => only.to_owned(),
        (reason, message) => format!("{reason}: {message}"),
    }
}

fn awaiting_controller() -> Rollout {
    Rollout::Progressing("waiting for its controller".into())
}

fn too_few(have: i64, want: i64, state: &str) -> Rollout {
    Rollout::Progressing(format!("{have} of {want} Pods are {state}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is an object and its state, as `STATE` or `STATE: REASON`.
    #[track_caller]
    fn check(group: &str, kind: &str, rows: &[(&str, &str)]) {
        for (fields, expected) in rows {
            let object: Value = serde_yaml::from_str(&format!("{{{fields}}}")).unwrap();
            let state = match judge(&Key::new(group, kind, "shop", "web"), &object) {
                Rollout::Ready => "ready".to_owned(),
                Rollout::Progressing(reason) => format!("progressing: {reason}"),
                Rollout::Stuck(reason) => format!("stuck: {reason}"),
                Rollout::Failed(reason) => format!("failed: {reason}"),
            };
            assert_eq!(state, *expected, "{kind} {fields}");
        }
    }

    #[test]
    fn deployments() {
        check(
            "apps",
            "Deployment",
            &[
                ("metadata: {generation: 1}", "progressing: waiting for its controller"),
                (
                    "metadata: {generation: 2}, status: {observedGeneration: 1}",
                    "progressing: waiting for its controller",
                ),
                (
                    "spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 1}",
                    "progressing: 1 of 2 Pods are updated",
                ),
                ("status: {replicas: 1, updatedReplicas: 1}", "progressing: 0 of 1 Pods are available"),
                (
                    "status: {replicas: 3, updatedReplicas: 1, availableReplicas: 1}",
                    "progressing: 2 old Pods are still there",
                ),
                ("status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}", "ready"),
                ("spec: {paused: true}", "ready"),
                ("status: {conditions: [{type: ReplicaFailure, status: 'True', message: quota}]}", "stuck: quota"),
                (
                    "status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}",
                    "failed: ProgressDeadlineExceeded",
                ),
            ],
        );
    }

    #[test]
    fn replica_sets() {
        check(
            "apps",
            "ReplicaSet",
            &[
                ("status: {replicas: 1}", "progressing: 0 of 1 Pods are available"),
                ("status: {replicas: 1, availableReplicas: 1}", "ready"),
            ],
        );
    }

    #[test]
    fn stateful_sets() {
        check(
            "apps",
            "StatefulSet",
            &[
                (
                    "spec: {replicas: 3}, status: {updatedReplicas: 2, readyReplicas: 3}",
                    "progressing: 2 of 3 Pods are updated",
                ),
                (
                    "spec: {replicas: 3}, status: {updatedReplicas: 3, readyReplicas: 2}",
                    "progressing: 2 of 3 Pods are ready",
                ),
                ("spec: {updateStrategy: {rollingUpdate: {partition: 1}}}, status: {readyReplicas: 1}", "ready"),
                ("spec: {updateStrategy: {type: OnDelete}}, status: {readyReplicas: 1}", "ready"),
            ],
        );
    }

    #[test]
    fn daemon_sets() {
        check(
            "apps",
            "DaemonSet",
            &[
                ("status: {desiredNumberScheduled: 2, numberAvailable: 2}", "progressing: 0 of 2 Pods are updated"),
                (
                    "status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2}",
                    "progressing: 0 of 2 Pods are available",
                ),
                ("status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}", "ready"),
                (
                    "spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 2, numberAvailable: 2}",
                    "ready",
                ),
            ],
        );
    }

    #[test]
    fn jobs() {
        check(
            "batch",
            "Job",
            &[
                ("status: {active: 1, failed: 2}", "progressing: 1 running, 2 failed"),
                ("status: {conditions: [{type: Complete, status: 'True'}]}", "ready"),
                (
                    "status: {conditions: [{type: Failed, status: 'True', reason: Limit, message: twice}]}",
                    "failed: Limit: twice",
                ),
                ("spec: {suspend: true}", "ready"),
            ],
        );
    }

    #[test]
    fn pods() {
        check(
            "",
            "Pod",
            &[
                ("status: {phase: Running}", "progressing: it is not ready"),
                ("status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}", "ready"),
                ("status: {phase: Succeeded}", "ready"),
                ("status: {phase: Failed, reason: Evicted}", "failed: Evicted"),
            ],
        );
    }

    #[test]
    fn claims() {
        check(
            "",
            "PersistentVolumeClaim",
            &[("status: {phase: Pending}", "progressing: it is not bound"), ("status: {phase: Bound}", "ready")],
        );
    }

    #[test]
    fn custom_resources() {
        check(
            "example.com",
            "Widget",
            &[
                ("status: {}", "ready"),
                ("status: {conditions: [{type: Ready, status: 'True'}]}", "ready"),
                ("status: {conditions: [{type: Ready, status: 'False', reason: Missing}]}", "stuck: Missing"),
                ("status: {conditions: [{type: Ready, status: Unknown, reason: Busy}]}", "progressing: Busy"),
                ("status: {conditions: [{type: Reconciling, status: 'True', reason: Busy}]}", "progressing: Busy"),
                ("status: {conditions: [{type: Stalled, status: 'True', reason: Invalid}]}", "failed: Invalid"),
                (
                    "metadata: {generation: 2}, status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}",
                    "progressing: waiting for its controller",
                ),
            ],
        );
    }
}
