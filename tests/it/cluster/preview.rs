//! What a dry run says where the server's own dry run cannot tell: takeovers, and objects that need others.

use serde_json::json;

use super::apply::WIDGETS;
use crate::support::{Space, deployment};

fn with_env(env: &str) -> String {
    format!("{}        env: {env}\n", deployment("web", "none"))
}

#[test]
#[ignore = "needs a cluster"]
fn a_takeover_from_kubectl_is_shown_and_then_done() {
    for earlier in ["apply", "apply --server-side"] {
        let space = Space::new("");
        space.write("web.yaml", with_env("[{name: KEPT, value: a}, {name: DROPPED, value: b}]"));
        space.kubectl(&format!("{earlier} -f web.yaml"));
        space.ours("diff").ok();
        let env = "[{name: KEPT, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]";
        space.write("web.yaml", with_env(env));
        space.ours("diff").exits(1).stdout_has("-        - name: DROPPED").stdout_has("+          valueFrom:");
        space.ours("apply --dry-run").ok().stdout_has("/web configured");
        let live = space.get("deployment/web");
        assert_eq!(live["metadata"]["generation"], 1);
        assert!(!live["metadata"]["managedFields"].to_string().contains("kustomize-watch"));
        space.ours("apply").ok();
        assert_eq!(
            space.get("deployment/web")["spec"]["template"]["spec"]["containers"][0]["env"],
            json!([{"name": "KEPT", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}}])
        );
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_conflict_with_a_server_side_apply_is_the_users_to_decide() {
    let space = Space::new("");
    space.apply("kubectl", &with_env("[{name: KEPT, value: theirs}, {name: DROPPED, value: b}]"));
    space.write("web.yaml", with_env("[{name: KEPT, value: ours}]"));
    space.ours("diff").exits(2).stderr_has("--force-conflicts");
    space.ours("apply").exits(1).stderr_has("--force-conflicts");
    space.ours("apply --force-conflicts").ok();
    let container = &space.get("deployment/web")["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(container["env"], json!([{"name": "KEPT", "value": "ours"}]));
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_moves_to_a_new_version_is_not_shown_as_new() {
    let space = Space::new(&WIDGETS.replace("size: 1", "size: 1, label: as-before"));
    space.ours("apply").ok();
    let first = space.read("all.yaml").lines().last().unwrap().to_owned();
    space.append("all.yaml", &first.replace("v1", "v2").replace("storage: true", "storage: false"));
    space.edit("all.yaml", "/v1, kind: Widget", "/v2, kind: Widget");
    space.edit("all.yaml", "size: 1", "size: 2");
    space.ours("diff").exits(1).stdout_has("-  size: 1\n+  size: 2").never_says("+  label").stderr_has("cannot check");
    space.ours("apply").ok().stdout_has("/one configured");
}

#[test]
#[ignore = "needs a cluster"]
fn a_field_that_comes_with_its_schema_does_not_fail_a_dry_run() {
    let schema = "properties: {spec: {type: object, properties: {size: {type: integer}}}}";
    let space = Space::new(&WIDGETS.replace("x-kubernetes-preserve-unknown-fields: true", schema));
    space.ours("apply").ok();
    space.edit("all.yaml", "size: 1", "size: 1, colour: red");
    space.ours("diff").exits(2).stderr_has("colour");
    space.edit("all.yaml", "size: {type", "colour: {type: string}, size: {type");
    space.ours("diff").exits(1).stdout_has("+  colour: red").stderr_has("cannot check Widget");
    space.ours("apply").ok().stdout_has("2 applied");
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_needs_a_new_one_is_said_to_be_unchecked() {
    let space = Space::new(
        "-- all.yaml
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: @NS@}, value: 1}
---
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: robot, containers: [{name: c, image: web}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: b}, spec: {priorityClassName: @NS@, containers: [{name: c, image: web}]}}
",
    );
    space.ours("diff").exits(1).stderr_has("until ServiceAccount").stderr_has("until PriorityClass");
    space.ours("apply --dry-run").ok().stderr_has("cannot check Pod").stdout_has("/a created");
    space.edit("all.yaml", "serviceAccountName: robot", "serviceAccountName: absent");
    space.ours("diff").exits(2).stderr_has("absent");
    space.edit("all.yaml", "absent", "robot");
    space.ours("apply").ok().stdout_has("4 applied").never_says("cannot check");
}

#[test]
#[ignore = "needs a cluster"]
fn a_binding_to_a_new_role_does_not_fail_a_dry_run() {
    let space = Space::new(
        "-- all.yaml
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: look}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: look}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: look}}
",
    );
    space.kubectl("create role own --verb get,list,create,update,patch --resource pods,configmaps,roles,rolebindings");
    space.kubectl("create rolebinding own --role own --user dev");
    space.await_dev_may("create rolebindings");
    space.ours(&format!("diff {}", space.as_dev())).exits(1).stderr_has("until Role ");
    space.ours(&format!("apply {}", space.as_dev())).ok();
}

#[test]
#[ignore = "needs a cluster"]
fn a_key_that_kubectl_applied_as_string_data_goes_with_the_takeover() {
    let space = Space::new(
        "-- login.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {kept: first-value, dropped: second-value}",
    );
    space.kubectl("apply --server-side -f login.yaml");
    space.ours("diff").ok();
    space.edit("login.yaml", ", dropped: second-value", "");
    space.ours("diff").exits(1).stdout_has("-  dropped:");
    space.ours("apply").ok().stdout_has("/login configured");
    assert_eq!(space.get("secret/login")["data"], json!({"kept": "Zmlyc3QtdmFsdWU="}));
}

#[test]
#[ignore = "needs a cluster"]
fn defaults_and_the_form_of_a_quantity_are_no_conflict_with_kubectl() {
    let space = Space::new("");
    let env = "[{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: DROPPED, value: b}]";
    let claims = "  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]";
    let set = with_env(env).replace("Deployment", "StatefulSet");
    space.write("web.yaml", format!("{set}        resources: {{limits: {{cpu: 0.5}}}}\n{claims}\n"));
    space.kubectl("apply --server-side -f web.yaml");
    space.ours("diff").ok();
    space.edit("web.yaml", "cpu: 0.5", "cpu: 0.7");
    space.ours("apply").exits(1).stderr_has("limits.cpu belongs to kubectl");
    space.edit("web.yaml", "cpu: 0.7", "cpu: 0.5");
    space.edit("web.yaml", ", {name: DROPPED, value: b}", "");
    space.ours("diff").exits(1).stdout_has("-        - name: DROPPED");
    space.ours("apply").ok().stdout_has("/web configured");
    assert!(!space.get("statefulset/web").to_string().contains("DROPPED"));
}
