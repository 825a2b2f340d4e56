//! What is sent, and in which order, where Flux has a rule for it.

use serde_json::json;

use super::apply::WIDGETS;
use super::{config_maps, flux_file};
use crate::support::{Space, deployment};

#[test]
#[ignore = "needs a cluster"]
fn accounts_go_before_their_token_secrets() {
    let space = Space::new(
        "-- all.yaml
{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: robot, annotations: {kubernetes.io/service-account.name: robot}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
",
    );
    space.ours("apply").ok();
    let version = |what| space.get(what)["metadata"]["resourceVersion"].as_str().unwrap().parse::<u64>().unwrap();
    assert!(version("serviceaccount/robot") < version("secret/robot"));
}

#[test]
#[ignore = "needs a cluster"]
fn the_rules_of_an_aggregated_role_are_left_to_the_control_plane() {
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: @NS@}\n";
    let space = Space::new(&format!(
        "-- role.yaml\n{role}aggregationRule: {{clusterRoleSelectors: [{{matchLabels: {{part: first}}}}]}}\nrules: []"
    ));
    space.ours("apply").ok();
    let rules = json!([{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]);
    space.apply("clusterrole-aggregation-controller", &format!("{role}rules: {rules}"));
    space.ours("diff").ok();
    space.edit("role.yaml", "first", "second");
    space.ours("apply --force-conflicts").ok().stdout_has("configured");
    assert_eq!(space.get("clusterrole/@NS@")["rules"], rules);
}

#[test]
#[ignore = "needs a cluster"]
fn only_a_real_ca_bundle_is_sent() {
    let conversion = "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], \
                      clientConfig: {caBundle: Cg==, service: {name: absent, namespace: @NS@}}}}\n";
    let space = Space::new(&(WIDGETS.to_owned() + conversion));
    let config = || space.get("crd/widgets.@NS@.example.com")["spec"]["conversion"]["webhook"]["clientConfig"].clone();
    space.ours("apply").ok();
    assert_eq!((config().get("caBundle"), &config()["service"]["name"]), (None, &json!("absent")));
    let real = space.kubectl("config view --raw --flatten -o jsonpath={..certificate-authority-data}").stdout;
    space.edit("all.yaml", "Cg==", &real);
    space.ours("apply").ok();
    assert_eq!(config()["caBundle"], real);
}

#[test]
#[ignore = "needs a cluster"]
fn a_status_is_not_sent() {
    let space = Space::new(&WIDGETS.replace("spec: {size: 1}", "spec: {size: 1}, status: {made: up}"));
    space.ours("apply").ok();
    assert_eq!(space.get("-n @NS@-new widgets.@NS@.example.com/one").get("status"), None);
}

#[test]
#[ignore = "needs a cluster"]
fn an_ignored_field_is_not_shared_with_the_manager_that_applies_it() {
    let space = Space::new(&(config_maps(&["one"]) + &flux_file("prune: false, ignore: [{paths: [/data/a]}]")));
    let theirs = |value| space.read("one.yaml").replace("a: b", &format!("a: {value}")).replace(", more: ours", "");
    space.ours("apply --kustomization-file flux.yaml").ok();
    space.apply("tuner", &theirs("tuned"));
    space.edit("one.yaml", "a: b", "a: b, more: ours");
    space.ours("apply --kustomization-file flux.yaml").ok();
    space.pipe(&["kubectl", "apply", "--server-side", "--field-manager", "tuner", "-f", "-"], &theirs("again")).ok();
    assert_eq!(space.get("configmap/one")["data"], json!({"a": "again", "more": "ours"}));
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_notices_that_an_object_is_paused_and_resumed() {
    let space = Space::new(&config_maps(&["marked", "other"]));
    let mut watch = space.watch("");
    space.kubectl("annotate configmap/marked kustomize.toolkit.fluxcd.io/reconcile=disabled");
    space.edit("marked.yaml", "a: b", "a: c");
    watch.expect_stdout("/marked skipped");
    assert_eq!(space.get("configmap/marked")["data"]["a"], "b");
    space.kubectl("annotate configmap/marked kustomize.toolkit.fluxcd.io/reconcile-");
    space.edit("other.yaml", "a: b", "a: c");
    watch.expect_stdout("/marked configured");
}

#[test]
#[ignore = "needs a cluster"]
fn a_blank_field_is_left_to_whoever_fills_it_in() {
    let space = Space::new(
        "-- all.yaml
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: @NS@}, webhooks: [{name: check.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {caBundle: '', service: {name: absent, namespace: @NS@}}}]}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}, imagePullSecrets: []}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: '', storageClassName: '', accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: '', ports: [{port: 80, protocol: ''}]}}
",
    );
    space.write("web.yaml", deployment("web", "none").replace("replicas: 0", "replicas: null"));
    space.ours("apply").ok();
    for change in [
        r#"patch validatingwebhookconfiguration/@NS@ -p {"webhooks":[{"name":"check.example.com","clientConfig":{"caBundle":"YWJj"}}]}"#,
        r#"patch serviceaccount/robot -p {"imagePullSecrets":[{"name":"registry"}]}"#,
        r#"patch pvc/data -p {"spec":{"volumeName":"disk"}}"#,
        "annotate service/web seen=yes",
        "scale deployment/web --replicas 0",
    ] {
        space.kubectl(change);
    }
    space.ours("apply").ok().stdout_has("0 applied, 5 unchanged");
    assert_eq!(space.get("pvc/data")["spec"]["storageClassName"], "", "this blank means something");
}
