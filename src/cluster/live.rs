//! What is in the cluster now: the facts about an object that decide what is done with it.

use serde_json::Value;

use super::birth::Birth;
use super::json::{items, text};
use super::owner::Owner;
use crate::flux::GROUP;
use crate::yaml::Text;

/// The managers that stand for `kubectl apply` without `--server-side`.
pub const CLIENT_SIDE_MANAGERS: [&str; 2] = ["kubectl-client-side-apply", "before-first-apply"];

#[derive(Clone, Debug, Default)]
pub struct Live {
    pub uid: Text,
    pub resource_version: Text,
    pub birth: Birth,
    /// The Flux Kustomization whose labels it has.
    pub flux_owner: Option<Owner>,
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
        let managers = |operation: &'static str| {
            let entries = items(object, "/metadata/managedFields").iter();
            entries.filter(move |entry| entry["operation"] == operation).map(|entry| text(entry, "/manager"))
        };
        let has_last_applied =
            object["metadata"]["annotations"].get("kubectl.kubernetes.io/last-applied-configuration").is_some();
        let has_client_side_manager = managers("Update").any(|manager| CLIENT_SIDE_MANAGERS.contains(&manager));
        Self {
            uid: text(object, "/metadata/uid").into(),
            resource_version: text(object, "/metadata/resourceVersion").into(),
            birth: Birth::of(object),
            flux_owner: Owner::from_labels(object),
            appliers: managers("Apply").map(Text::from).collect(),
            was_applied_client_side: has_last_applied && has_client_side_manager,
            reconcile_disabled: has_switch(object, "reconcile", "disabled") || has_switch(object, "ssa", "ignore"),
            prune_disabled: has_switch(object, "prune", "disabled"),
        }
    }

    pub fn was_applied_by(&self, manager: &str) -> bool {
        self.appliers.iter().any(|applier| applier == manager)
    }
}
