//! Whether an object has rolled out, by its own status: a function for each kind.
//!
//! The verdicts are those of kstatus, which Flux goes by. Where we can tell that waiting will not
//! help, the state is `Stuck`, which still counts as in progress.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::change::Key;
use crate::cluster::json::{condition, items, text};
use crate::cluster::live::is_terminating;
use crate::event::Rollout;

type Rule = fn(&Value) -> Rollout;

/// How long a Pod may be unschedulable before it has failed.
const TIME_TO_SCHEDULE: SignedDuration = SignedDuration::from_secs(15);

/// Kubernetes' own groups with a dot in their name. Others that end in `.k8s.io` are CRDs.
const BUILTIN_GROUPS: [&str; 16] = [
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "internal.apiserver.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
    "storagemigration.k8s.io",
];

fn builtin_rule(key: &Key) -> Option<Rule> {
    match (key.group.as_str(), key.kind.as_str()) {
        ("apps", "Deployment") => Some(deployment),
        ("apps", "ReplicaSet") => Some(replica_set),
        ("apps", "StatefulSet") => Some(stateful_set),
        ("apps", "DaemonSet") => Some(daemon_set),
        ("batch", "Job") => Some(job),
        ("", "Pod") => Some(pod),
        ("", "PersistentVolumeClaim") => Some(claim),
        ("", "Service") => Some(service),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Some(definition),
        _ => None,
    }
}

/// Whether an object can be anything but ready once it has been applied.
pub fn has_rollout(key: &Key) -> bool {
    // The server gives a Service its address as it stores it, and the apply waits for a CRD.
    if key.is("", "Service") || key.is_crd() {
        return false;
    }
    let is_custom_resource = key.group.contains('.') && !BUILTIN_GROUPS.contains(&key.group.as_str());
    builtin_rule(key).is_some() || is_custom_resource
}

pub fn judge(key: &Key, object: &Value) -> Rollout {
    // Flux has a rule of its own for Jobs, by which one that is being cleaned up has still finished.
    if key.is("batch", "Job") {
        return job(object);
    }
    if is_terminating(object) {
        return being_deleted();
    }
    let observed_generation = match number(object, "/status/observedGeneration") {
        // Their controllers always write it.
        None if key.group == "apps" && builtin_rule(key).is_some() => Some(0),
        observed => observed,
    };
    if is_outdated(observed_generation, object) {
        return Rollout::Progressing("waiting for its controller".into());
    }
    by_standard_conditions(object).unwrap_or_else(|| builtin_rule(key).unwrap_or(by_ready_condition)(object))
}

/// Whether its controller has yet to write a status for this generation. kstatus cannot tell that
/// from there being no such controller, and takes what there is.
pub fn is_status_due(object: &Value) -> bool {
    let ready_generation = condition(object, "Ready").and_then(|ready| ready["observedGeneration"].as_i64());
    object["status"].is_null() || is_outdated(ready_generation, object)
}

/// `Reconciling` and `Stalled` mean the same in every kind, and the first that holds decides.
fn by_standard_conditions(object: &Value) -> Option<Rollout> {
    let mut holding = items(object, "/status/conditions").iter().filter(|condition| condition["status"] == "True");
    holding.find_map(|holds| match (text(holds, "/type"), condition(object, "Ready")) {
        ("Stalled", _) => Some(Rollout::Failed(reason(holds))),
        // A controller that tries again and again says here what goes wrong.
        ("Reconciling", Some(ready)) if ready["status"] == "False" => Some(Rollout::Stuck(reason(ready))),
        ("Reconciling", _) => Some(Rollout::Progressing(reason(holds))),
        _ => None,
    })
}

fn by_ready_condition(object: &Value) -> Rollout {
    match condition(object, "Ready") {
        Some(ready) if ready["status"] == "False" => Rollout::Stuck(reason(ready)),
        Some(ready) if ready["status"] == "Unknown" => Rollout::Progressing(reason(ready)),
        _ => Rollout::Ready,
    }
}

fn deployment(object: &Value) -> Rollout {
    if let Some(progressing) = condition(object, "Progressing")
        && progressing["reason"] == "ProgressDeadlineExceeded"
    {
        return Rollout::Failed(reason(progressing));
    }
    let Some(lack) = deployment_lack(object) else { return Rollout::Ready };
    if object["spec"]["paused"] == true {
        return Rollout::Stuck("it is paused".into());
    }
    true_condition(object, "ReplicaFailure").map_or(lack, |failure| Rollout::Stuck(reason(failure)))
}

fn deployment_lack(object: &Value) -> Option<Rollout> {
    let wanted = wanted_replicas(object);
    let to_be_available = wanted.max(status_count(object, "updatedReplicas"));
    let pods_lack = too_few(object, wanted, &[("updatedReplicas", "updated"), ("replicas", "created")])
        .or_else(|| too_few(object, to_be_available, &[("availableReplicas", "available")]))
        .or_else(|| too_few(object, wanted, &[("readyReplicas", "ready")]))
        .or_else(|| too_many(object));
    if pods_lack.is_some() {
        return pods_lack;
    }
    // With no deadline the controller writes no Progressing condition.
    let has_deadline =
        number(object, "/spec/progressDeadlineSeconds").is_some_and(|seconds| seconds != i64::from(i32::MAX));
    let is_complete = true_condition(object, "Progressing")
        .is_some_and(|progressing| progressing["reason"] == "NewReplicaSetAvailable");
    if has_deadline && !is_complete {
        return Some(Rollout::Progressing("its new ReplicaSet is not available yet".into()));
    }
    if true_condition(object, "Available").is_none() {
        return Some(Rollout::Progressing("it is not available yet".into()));
    }
    None
}

fn replica_set(object: &Value) -> Rollout {
    if let Some(failure) = true_condition(object, "ReplicaFailure") {
        return Rollout::Stuck(reason(failure));
    }
    let counts = [("availableReplicas", "available"), ("readyReplicas", "ready"), ("fullyLabeledReplicas", "labelled")];
    too_few(object, wanted_replicas(object), &counts).or_else(|| too_many(object)).unwrap_or(Rollout::Ready)
}

fn stateful_set(object: &Value) -> Rollout {
    if updates_on_delete(object) {
        return Rollout::Ready;
    }
    let wanted = wanted_replicas(object);
    let partition = number(object, "/spec/updateStrategy/rollingUpdate/partition");
    let update_lack = match partition {
        Some(partition) => too_few(object, wanted - partition, &[("updatedReplicas", "updated")]),
        None if text(object, "/status/currentRevision") != text(object, "/status/updateRevision") => {
            let unfinished = Rollout::Progressing("its new revision is not the current one yet".into());
            too_few(object, wanted, &[("updatedReplicas", "updated")]).or(Some(unfinished))
        }
        None => too_few(object, wanted, &[("currentReplicas", "updated")]),
    };
    update_lack
        .or_else(|| too_few(object, wanted, &[("readyReplicas", "ready"), ("replicas", "created")]))
        .or_else(|| too_many(object))
        .unwrap_or(Rollout::Ready)
}

fn daemon_set(object: &Value) -> Rollout {
    let Some(nodes) = number(object, "/status/desiredNumberScheduled") else {
        return Rollout::Progressing("waiting for its controller".into());
    };
    let has_old_pods = status_count(object, "updatedNumberScheduled") < status_count(object, "currentNumberScheduled");
    if has_old_pods && updates_on_delete(object) {
        return Rollout::Stuck("its update strategy is OnDelete, so its old Pods stay until they are deleted".into());
    }
    let counts = [
        ("updatedNumberScheduled", "updated"),
        ("numberAvailable", "available"),
        ("numberReady", "ready"),
        ("currentNumberScheduled", "scheduled"),
    ];
    too_few(object, nodes, &counts).unwrap_or(Rollout::Ready)
}

fn job(object: &Value) -> Rollout {
    if true_condition(object, "Complete").is_some() || object["spec"]["suspend"] == true {
        return Rollout::Ready;
    }
    if let Some(failed) = true_condition(object, "Failed") {
        return Rollout::Failed(reason(failed));
    }
    if is_terminating(object) {
        return being_deleted();
    }
    Rollout::Progressing(format!(
        "{} running, {} failed",
        status_count(object, "active"),
        status_count(object, "failed")
    ))
}

fn pod(object: &Value) -> Rollout {
    let age =
        text(object, "/metadata/creationTimestamp").parse().map(|created| Timestamp::now().duration_since(created));
    let is_young = age.is_ok_and(|age| age < TIME_TO_SCHEDULE);
    match text(object, "/status/phase") {
        // For kstatus a Pod that has ended is done, however it has ended.
        "Succeeded" | "Failed" => Rollout::Ready,
        "Running" if true_condition(object, "Ready").is_some() => Rollout::Ready,
        "Running" if is_crash_looping(object) => Rollout::Failed("it does not stay up".into()),
        "Pending" if unschedulable(object).is_some() && !is_young => Rollout::Failed("no node takes it".into()),
        _ => Rollout::Progressing("it is not ready".into()),
    }
}

/// A Pod whose init container keeps crashing is still pending, and does not count.
pub fn is_crash_looping(pod: &Value) -> bool {
    let is_backing_off = |container: &Value| text(container, "/state/waiting/reason") == "CrashLoopBackOff";
    text(pod, "/status/phase") == "Running" && items(pod, "/status/containerStatuses").iter().any(is_backing_off)
}

/// The scheduler's message, if it has found no node.
pub fn unschedulable(pod: &Value) -> Option<&str> {
    let scheduled = condition(pod, "PodScheduled")?;
    (scheduled["status"] == "False" && scheduled["reason"] == "Unschedulable").then(|| text(scheduled, "/message"))
}

fn claim(object: &Value) -> Rollout {
    match text(object, "/status/phase") {
        "Bound" => Rollout::Ready,
        _ => Rollout::Progressing("it is not bound".into()),
    }
}

/// kstatus does not wait for the load balancer itself.
fn service(object: &Value) -> Rollout {
    if text(object, "/spec/type") == "LoadBalancer" && text(object, "/spec/clusterIP").is_empty() {
        return Rollout::Progressing("it has no cluster IP".into());
    }
    Rollout::Ready
}

fn definition(object: &Value) -> Rollout {
    if let Some(names) = condition(object, "NamesAccepted")
        && names["status"] == "False"
    {
        return Rollout::Failed(reason(names));
    }
    match condition(object, "Established") {
        Some(established) if established["status"] == "True" => Rollout::Ready,
        Some(established) if established["status"] == "False" && established["reason"] != "Installing" => {
            Rollout::Failed(reason(established))
        }
        _ => Rollout::Progressing("it is not established".into()),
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
        (Some(observed), Some(current)) => observed != current,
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

fn being_deleted() -> Rollout {
    Rollout::Progressing("it is being deleted".into())
}

/// The first of `counts` that is below `wanted`. Each is a field of the status, and a word for it.
fn too_few(object: &Value, wanted: i64, counts: &[(&str, &str)]) -> Option<Rollout> {
    let (field, state) = counts.iter().find(|(field, _)| status_count(object, field) < wanted)?;
    Some(Rollout::Progressing(format!("{} of {wanted} Pods are {state}", status_count(object, field))))
}

fn too_many(object: &Value) -> Option<Rollout> {
    let old = status_count(object, "replicas") - wanted_replicas(object);
    (old > 0).then(|| Rollout::Progressing(format!("{old} old Pods are still there")))
}
