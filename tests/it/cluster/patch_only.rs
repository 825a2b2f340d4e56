//! Patching objects that others own, and undoing that.

use serde_json::{Value, json};

use super::config_map;
use crate::support::{Space, deployment};

pub const IMAGE: &str = "  template: {spec: {containers: [{name: main, image: 'patched:2'}]}}\n";

pub fn theirs() -> String {
    deployment("coredns", "none").replace("replicas: 0", "replicas: 3")
}

/// The example, which sets 5 replicas, applied with a new image as well.
fn patched() -> Space {
    let space = Space::new("");
    space.copy("examples/patch-only");
    space.apply("distribution", &theirs());
    space.append("dns.yaml", IMAGE);
    space.ours("apply").ok().stdout_has("patched");
    assert_eq!(state(&space), json!([5, "patched:2"]));
    space
}

pub fn state(space: &Space) -> Value {
    let spec = &space.get("deployment/coredns")["spec"];
    json!([spec["replicas"], spec["template"]["spec"]["containers"][0]["image"]])
}

/// Each manager that has applied, with its fields.
fn owners(space: &Space) -> Vec<Value> {
    let object = space.get("deployment/coredns");
    let entries = object["metadata"]["managedFields"].as_array().unwrap();
    let applies = entries.iter().filter(|entry| entry["operation"] == "Apply");
    applies.map(|entry| json!([entry["manager"], entry["fieldsV1"]])).collect()
}

#[track_caller]
pub fn assert_owned_as_before(space: &Space) {
    let untouched = Space::new("");
    untouched.apply("distribution", &theirs());
    assert_eq!(owners(space), owners(&untouched));
}

#[test]
#[ignore = "needs a cluster"]
fn delete_brings_back_the_values_and_their_owner() {
    let space = patched();
    let metadata = &space.get("deployment/coredns")["metadata"];
    assert!(metadata["labels"].is_null() && !metadata["annotations"].to_string().contains("kustomize-watch"));
    space.ours("delete --yes").ok().stdout_has("restored");
    assert_eq!(state(&space), json!([3, "web:1"]));
    assert_owned_as_before(&space);
}

#[test]
#[ignore = "needs a cluster"]
fn a_withdrawn_field_and_a_withdrawn_patch_are_restored() {
    let space = patched();
    space.edit("dns.yaml", IMAGE, "");
    space.edit("dns.yaml", "replicas: 5", "replicas: 6");
    space.ours("apply").ok();
    assert_eq!(state(&space), json!([6, "web:1"]));
    space.add(&config_map("other"));
    space.edit("kustomization.yaml", "dns.yaml", "other.yaml");
    space.ours("apply --prune").ok();
    assert_eq!(state(&space), json!([3, "web:1"]));
}

#[test]
#[ignore = "needs a cluster"]
fn a_value_that_somebody_has_changed_since_stays() {
    let space = patched();
    space.kubectl("scale deployment/coredns --replicas 7");
    space.ours("delete --yes").ok();
    assert_eq!(state(&space), json!([7, "web:1"]));
}

#[test]
#[ignore = "needs a cluster"]
fn a_missing_target_is_an_error() {
    let space = Space::new("");
    space.copy("examples/patch-only");
    space.ours("apply").exits(1).stderr_has("does not exist");
    assert!(!space.has("deployment/coredns"));
}
