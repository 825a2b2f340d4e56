//! What is in the cluster now: the facts about an object that decide what is done with it.

use serde_json::Value;

use super::birth::Birth;
use super::fields;
use super::json::{items, text};
use super::owner::Owner;
use crate::flux::GROUP;
use crate::yaml::Text;

/// The managers that stand for `kubectl apply` without `--server-side`.
const CLIENT_SIDE_MANAGERS: [&str; 2] = ["kubectl-client-side-apply", "before-first-apply"];

/// The manager of `kubectl apply --server-side`.
pub const SERVER_SIDE_MANAGER: &str = "kubectl";

#[derive(Clone, Debug, Default)]
pub struct Live {
    pub uid: Text,
    pub resource_version: Text,
    /// Counts the changes to all but its metadata and its status. Some kinds have none.
    pub generation: Option<i64>,
    pub labels: Value,
    pub annotations: Value,
    pub birth: Birth,
    /// The Flux Kustomization whose labels it has.
    pub flux_owner: Option<Owner>,
    /// The entries of `managedFields` for the server-side applies to it.
    pub applies: Vec<Value>,
    pub was_applied_by_kubectl: bool,
    pub is_terminating: bool,
    pub finalizers: Vec<Text>,
    pub reconcile_disabled: bool,
    pub prune_disabled: bool,
    pub force_enabled: bool,
    pub merge_enabled: bool,
}

/// Whether an object has one of Flux's switches, as a label or as an annotation.
pub fn has_switch(object: &Value, name: &str, value: &str) -> bool {
    let key = format!("{GROUP}/{name}");
    ["labels", "annotations"]
        .iter()
        .any(|field| object["metadata"][field][&key].as_str().is_some_and(|found| found.eq_ignore_ascii_case(value)))
}

pub fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

/// Whether an entry of the object's `managedFields` is from `kubectl apply` without `--server-side`.
pub fn is_client_side_apply(object: &Value, entry: &Value) -> bool {
    entry["operation"] == "Update"
        && CLIENT_SIDE_MANAGERS.contains(&text(entry, "/manager"))
        && text(entry, "/subresource").is_empty()
        && object["metadata"]["annotations"].get("kubectl.kubernetes.io/last-applied-configuration").is_some()
}

impl Live {
    pub fn of(object: &Value) -> Self {
        let entries = fields::entries(object);
        let applies = entries.iter().filter(|entry| entry["operation"] == "Apply");
        let is_kubectls =
            |entry| is_client_side_apply(object, entry) || fields::is_applied_by(entry, SERVER_SIDE_MANAGER);
        Self {
            uid: text(object, "/metadata/uid").into(),
            resource_version: text(object, "/metadata/resourceVersion").into(),
            generation: object["metadata"]["generation"].as_i64(),
            labels: object["metadata"]["labels"].clone(),
            annotations: object["metadata"]["annotations"].clone(),
            birth: Birth::of(object),
            flux_owner: Owner::from_labels(object),
            applies: applies.cloned().collect(),
            was_applied_by_kubectl: entries.iter().any(is_kubectls),
            is_terminating: is_terminating(object),
            finalizers: items(object, "/metadata/finalizers")
                .iter()
                .filter_map(Value::as_str)
                .map(Text::from)
                .collect(),
            reconcile_disabled: has_switch(object, "reconcile", "disabled") || has_switch(object, "ssa", "ignore"),
            prune_disabled: has_switch(object, "prune", "disabled"),
            force_enabled: has_switch(object, "force", "enabled"),
            merge_enabled: has_switch(object, "ssa", "merge"),
        }
    }

    pub fn was_applied_by(&self, manager: &str) -> bool {
        self.applies.iter().any(|entry| entry["manager"] == manager)
    }

    pub fn entry_of(&self, manager: &str) -> Option<&Value> {
        self.applies.iter().find(|entry| fields::is_applied_by(entry, manager))
    }
}
