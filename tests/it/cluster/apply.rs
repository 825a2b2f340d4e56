//! A single apply.

use serde_json::Value;

use super::{config_map, config_maps};
use crate::support::{Server, Space, deployment, objects, program};

pub const WIDGETS: &str = "-- kustomization.yaml
namespace: @NS@-new
resources: [all.yaml]
-- all.yaml
{apiVersion: @NS@.example.com/v1, kind: Widget, metadata: {name: one}, spec: {size: 1}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: any}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.@NS@.example.com}
spec:
  group: @NS@.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
";

#[test]
#[ignore = "needs a cluster"]
fn objects_are_created_configured_or_unchanged() {
    let space = Space::with_app();
    space.ours("apply").ok().stdout_has("/web created").stdout_has("2 applied, 0 unchanged");
    assert_eq!(space.get("deployment/web")["metadata"]["managedFields"][0]["manager"], "kubectl-kustomize-watch");
    space.ours("apply").ok().stdout_has("0 applied, 2 unchanged").never_says("Deployment");
    space.ours("apply -v").ok().stdout_has("/web unchanged");
    space.edit("web.yaml", "web:1", "web:2");
    space.ours("apply").ok().stdout_has("/web configured").stdout_has("1 applied, 1 unchanged");
}

#[test]
#[ignore = "needs a cluster"]
fn drift_is_mended() {
    let space = Space::new(&config_maps(&["one", "two", "three"]));
    space.ours("apply").ok();
    space.kubectl(r#"patch configmap/one -p {"data":{"a":null}}"#);
    space.kubectl("delete configmap/two");
    space.ours("apply").ok().stdout_has("2 applied, 1 unchanged");
    assert_eq!([&space.get("configmap/one")["data"]["a"], &space.get("configmap/two")["data"]["a"]], ["b", "b"]);
}

#[test]
#[ignore = "needs a cluster"]
fn namespaces_and_definitions_go_before_what_needs_them() {
    let space = Space::new(WIDGETS);
    space.ours("apply").ok().stdout_has("3 applied");
    assert_eq!(space.get("-n @NS@-new widgets.@NS@.example.com/one")["spec"]["size"], 1);
}

#[test]
#[ignore = "needs a cluster"]
fn an_unknown_field_fails_its_object_and_no_other() {
    let space = Space::new(&config_maps(&["bad", "good"]));
    space.edit("bad.yaml", "name: bad", "name: bad, lables: {a: b}");
    space.ours("apply").exits(1).stderr_has("lables").stderr_has("bad.yaml").stdout_has("1 failed");
    assert_eq!(space.names("configmaps"), ["good"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_workload_is_not_pointed_at_a_config_map_that_failed() {
    let space = Space::with_app();
    space.ours("apply").ok();
    space.write("app.env", "GREETING=new\n");
    space.append("kustomization.yaml", "generatorOptions: {labels: {bad: 'not a label'}}\n");
    space.ours("apply").exits(1).stderr_has("because it uses");
    assert_eq!(space.settings_of("web")["GREETING"], "hello");
}

#[test]
#[ignore = "needs a cluster"]
fn a_kind_that_the_cluster_lacks_is_named() {
    let space = Space::new(&config_maps(&["good", "odd"]));
    space.write("odd.yaml", "{apiVersion: none.example.com/v1, kind: Odd, metadata: {name: odd}}");
    space.ours("apply").exits(1).stderr_has("no kind Odd");
    assert!(space.has("configmap/good"));
}

#[test]
#[ignore = "needs a cluster"]
fn the_servers_warnings_are_shown() {
    let space = Space::new(
        "-- kustomization.yaml\nresources: [a.yaml]\n-- a.yaml\n{apiVersion: v1, kind: Endpoints, metadata: {name: a}}",
    );
    space.ours("apply").ok().stderr_has("deprecated");
}

#[test]
#[ignore = "needs a cluster"]
fn json_gives_one_event_a_line() {
    let output = Space::with_app().ours("apply -o json").ok();
    let events: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let names: Vec<&Value> = events.iter().map(|event| &event["event"]).collect();
    assert_eq!(names, ["start", "object", "object", "summary"]);
    assert_eq!(
        [&events[2]["kind"], &events[2]["action"], &events[2]["origin"]["file"]],
        ["Deployment", "created", "web.yaml"]
    );
}

#[test]
#[ignore = "needs a cluster, helm and helmfile"]
fn helmfile_output_is_substituted_and_rolls() {
    let space = Space::new("");
    space.copy("examples/helmfile");
    let rendered = space.run("helmfile template").ok().stdout;
    for greeting in ["hello", "again"] {
        space.ours_with(&format!("apply - --roll-unhashed --set GREETING={greeting}"), &rendered).ok();
        assert_eq!(space.settings_of("greeter")["GREETING"], greeting);
    }
    assert_eq!(space.get("deployment/greeter")["metadata"]["generation"], 2);
}

#[test]
#[ignore = "needs a cluster"]
fn connection_flags_behave_as_kubectls() {
    let (space, other) = (Space::new(&config_maps(&["one"])), Space::new(""));
    space.ours(&format!("-n {} apply", other.namespace)).ok();
    assert!(other.has("configmap/one") && !space.has("configmap/one"));
    space.ours("apply --context nowhere").exits(1).stderr_has("nowhere");
    space.ours("apply --as nobody").exits(1).stderr_has("nobody");
    space.ours("apply --kubeconfig missing").exits(1).stderr_has("missing");
    let listed = format!("KUBECONFIG=missing:{}", space.home().join(".kube/config").display());
    let proxy = Server::answering("502 Bad Gateway", "");
    space.tool(&["env", &listed, &format!("HTTPS_PROXY={}", proxy.url), program(), "apply"]).ok();
    assert_eq!(proxy.requests(), [""; 0], "loopback is reached directly");
}

#[test]
#[ignore = "needs a cluster"]
fn a_secret_never_shows_in_an_error() {
    let space = Space::new(&(config_maps(&["one"]) + &config_map("two")));
    space.apply("admin", "{apiVersion: v1, kind: Secret, metadata: {name: vars}, stringData: {TOKEN: 'hunter2 !'}}");
    space.edit("one.yaml", "name: one", "name: one, labels: {token: '${TOKEN}'}");
    space.ours("apply --substitute-from secret/vars").exits(1).stderr_has("metadata.labels").never_says("hunter2");
    space.ours("diff --substitute-from secret/vars").exits(2).never_says("hunter2");
    space.ours("vars --substitute-from secret/vars").ok().stdout_has("TOKEN").never_says("hunter2");
}

#[test]
#[ignore = "needs a cluster"]
fn what_is_applied_is_what_build_prints() {
    let space = Space::new(&format!(
        "-- kustomization.yaml\nresources: [web.yaml]\n-- web.yaml\n{}",
        deployment("web", "none")
    ));
    space.ours("apply").ok();
    let built = space.ours("build").ok().stdout;
    assert_eq!(objects(&built).len(), 1);
    space.pipe(&["kubectl", "diff", "--server-side", "-f", "-"], &built).ok();
}
