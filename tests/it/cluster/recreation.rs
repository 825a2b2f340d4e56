//! `--force`: for every field that cannot change, and never for a manifest that is invalid.

use serde_json::json;

use super::apply::WIDGETS;
use super::{config_maps, flux_file};
use crate::support::Space;

#[test]
#[ignore = "needs a cluster"]
fn a_fixed_field_is_recreated_whatever_the_server_calls_it() {
    let schema = "properties: {spec: {type: object, properties: {size: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}}";
    let space = Space::new(&(WIDGETS.replace("x-kubernetes-preserve-unknown-fields: true", schema) + "---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: @NS@}, value: 10}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: @NS@}, provisioner: example.com/disk, reclaimPolicy: Delete}
"));
    space.ours("apply").ok();
    for (old, new) in [("size: 1", "size: 2"), ("value: 10", "value: 20"), ("Delete", "Retain")] {
        space.edit("all.yaml", old, new);
    }
    space.ours("apply").exits(1).stdout_has("3 failed").stderr_has("`--force` deletes");
    let diff = space.ours("diff --force").exits(1).stdout_has("+value: 20").never_says("-preemptionPolicy");
    assert_eq!(diff.stdout.matches("(recreated)").count(), 3, "{diff}");
    assert_eq!(space.get("priorityclass/@NS@")["value"], 10);
    space.ours("apply --force").ok().stdout_has("3 applied");
    space.ours("diff").ok();
}

#[test]
#[ignore = "needs a cluster"]
fn a_service_that_keeps_its_node_port_is_recreated_only_if_it_is_valid() {
    let space = Space::new(
        "-- web.yaml\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, loadBalancerClass: a.example/one, ports: [{port: 80}]}}",
    );
    space.ours("apply").ok();
    let first = space.get("service/web");
    let node_port = &first["spec"]["ports"][0]["nodePort"];
    space.edit("web.yaml", "port: 80", &format!("port: 80, name: Not_Valid, nodePort: {node_port}"));
    space.edit("web.yaml", "/one", "/two");
    space.ours("apply --force").exits(1).stderr_has("Not_Valid");
    assert_eq!(space.get("service/web")["metadata"]["uid"], first["metadata"]["uid"]);
    space.edit("web.yaml", "Not_Valid", "valid");
    space.ours("diff --force").exits(1).stdout_has("(recreated)").never_says("+  clusterIP");
    space.ours("apply --force").ok().stdout_has("recreated");
}

#[test]
#[ignore = "needs a cluster"]
fn force_is_not_advised_for_an_invalid_manifest() {
    let space = Space::with_app();
    let mut watch = space.watch("");
    space.edit("web.yaml", "replicas: 0", "replicas: 0\n  minReadySeconds: -1");
    space.edit("web.yaml", "name: main", "name: squid-immutable-");
    watch.expect_stderr("squid-immutable-").expect_stdout("1 failed");
    watch.output().never_says("--force").never_says("deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn the_force_annotation_counts_on_the_live_object() {
    let space = Space::new(&config_maps(&["one"]).replace(" data:", " immutable: true, data:"));
    space.ours("apply").ok();
    space.kubectl("annotate configmap/one kustomize.toolkit.fluxcd.io/force=enabled");
    space.edit("one.yaml", "a: b", "a: c");
    space.ours("apply").ok().stdout_has("recreated");
    assert_eq!(space.get("configmap/one")["data"], json!({"a": "c"}));
}

#[test]
#[ignore = "needs a cluster"]
fn the_objects_of_a_recreated_definition_are_created_again() {
    for (old, new) in [
        ("scope: Namespaced", "scope: Cluster"),
        ("name: v1, served: true, storage: true", "name: v3, served: true, storage: true"),
    ] {
        let space = Space::new(WIDGETS);
        let first = space.read("all.yaml").lines().last().unwrap().to_owned();
        space.append("all.yaml", &first.replace("v1", "v2").replace("storage: true", "storage: false"));
        space.edit("all.yaml", "/v1, kind: Widget", "/v2, kind: Widget");
        space.ours("apply").ok();
        space.edit("all.yaml", old, new);
        space.ours("diff --force --delete-protected").exits(1).stderr_has("deletes every object of its kind");
        space
            .ours("apply --force --delete-protected --prune --wait")
            .ok()
            .stdout_has("recreated")
            .stdout_has("one created");
        space.ours("diff --prune").ok();
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_recreated_object_gets_its_ignored_fields() {
    let spec = flux_file("force: true, ignore: [{paths: [/spec/template/spec/containers/0/image]}]");
    let space = Space::new(&(Space::app() + &spec));
    space.ours("apply --kustomization-file flux.yaml").ok();
    space.apply(
        "updater",
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: main, image: newer}]}}}}",
    );
    space.write("web.yaml", space.read("web.yaml").replace("app: web", "app: site"));
    space.ours("apply --kustomization-file flux.yaml").ok().stdout_has("/web recreated");
    assert_eq!(space.get("deployment/web")["spec"]["template"]["spec"]["containers"][0]["image"], "web:1");
}
