//! Fields that others own, and Flux's rules for applying.

use serde_json::json;

use super::{config_maps, flux_file};
use crate::support::Space;

fn annotate(space: &Space, name: &str, annotation: &str) {
    let annotated = format!("name: {name}, annotations: {{kustomize.toolkit.fluxcd.io/{annotation}}}");
    space.edit(&format!("{name}.yaml"), &format!("name: {name}"), &annotated);
}

#[test]
#[ignore = "needs a cluster"]
fn a_conflict_names_the_field_and_its_manager() {
    let space = Space::new(&config_maps(&["one"]));
    space.apply("operator", &space.read("one.yaml").replace("a: b", "a: theirs"));
    space
        .ours("apply")
        .exits(1)
        .stderr_has(".data.a belongs to")
        .stderr_has("operator")
        .stderr_has("--force-conflicts");
    space.ours("apply --force-conflicts").ok();
    assert_eq!(space.get("configmap/one")["data"]["a"], "b");
}

#[test]
#[ignore = "needs a cluster"]
fn fields_of_a_client_side_apply_can_be_removed() {
    let space = Space::new(&config_maps(&["one"]));
    space.write("old.yaml", space.read("one.yaml").replace("a: b", "a: old, gone: soon"));
    space.kubectl("apply -f old.yaml");
    space.ours("apply").ok();
    assert_eq!(space.get("configmap/one")["data"], json!({"a": "b"}));
}

#[test]
#[ignore = "needs a cluster"]
fn a_key_dropped_from_string_data_goes() {
    let space = Space::new(&config_maps(&["one"]));
    space.write("one.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: one}, stringData: {a: b, gone: soon}}");
    space.ours("apply").ok();
    space.edit("one.yaml", ", gone: soon", "");
    space.ours("apply").ok();
    assert_eq!(space.get("secret/one")["data"], json!({"a": "Yg=="}));
}

#[test]
#[ignore = "needs a cluster"]
fn an_immutable_field_needs_force_in_one_of_its_forms() {
    let space = Space::new(&(config_maps(&["one"]) + &flux_file("prune: false, force: true")));
    space.edit("one.yaml", " data:", " immutable: true, data:");
    space.ours("apply --no-flux").ok();
    space.edit("one.yaml", "a: b", "a: flag");
    space.ours("apply --no-flux").exits(1).stderr_has("cannot be changed").stderr_has("--force");
    space.ours("apply --no-flux --force").ok();
    space.edit("one.yaml", "a: flag", "a: spec");
    space.ours("apply --kustomization-file flux.yaml").ok();
    space.edit("one.yaml", "a: spec", "a: annotation");
    annotate(&space, "one", "force: enabled");
    space.ours("apply --no-flux").ok();
    assert_eq!(space.get("configmap/one")["data"]["a"], "annotation");
}

#[test]
#[ignore = "needs a cluster"]
fn force_does_not_delete_for_an_object_that_is_invalid_anyway() {
    let space = Space::with_app();
    space.ours("apply").ok();
    let uid = space.get("deployment/web")["metadata"]["uid"].clone();
    space.edit("web.yaml", "matchLabels: {app: web}", "matchLabels: {app: other}");
    space.ours("apply --force").exits(1).stderr_has("`selector` does not match");
    assert_eq!(space.get("deployment/web")["metadata"]["uid"], uid);
}

#[test]
#[ignore = "needs a cluster"]
fn fluxs_annotations_are_honoured() {
    let space = Space::new(&config_maps(&["disabled", "ignored", "once", "paused"]));
    annotate(&space, "disabled", "reconcile: disabled");
    annotate(&space, "ignored", "ssa: Ignore");
    annotate(&space, "once", "ssa: IfNotPresent");
    space.ours("apply").ok();
    assert_eq!(space.names("configmaps"), ["once", "paused"]);
    space.kubectl("annotate configmap/paused kustomize.toolkit.fluxcd.io/reconcile=disabled");
    space.edit("once.yaml", "a: b", "a: c");
    space.edit("paused.yaml", "a: b", "a: c");
    space.ours("apply").ok();
    assert_eq!([&space.get("configmap/once")["data"]["a"], &space.get("configmap/paused")["data"]["a"]], ["b", "b"]);
}

#[test]
#[ignore = "needs a cluster"]
fn fields_that_the_spec_ignores_are_left_to_others() {
    let space = Space::new(
        &(Space::app() + &flux_file("prune: false, ignore: [{paths: [/spec/replicas], target: {kind: Deployment}}]")),
    );
    space.ours("apply --kustomization-file flux.yaml").ok();
    space.kubectl("scale deployment/web --replicas 2");
    space.edit("web.yaml", "web:1", "web:2");
    space.ours("apply --kustomization-file flux.yaml").ok().stdout_has("configured");
    assert_eq!(space.get("deployment/web")["spec"]["replicas"], 2);
}
