//! No command prints a secret, old or new.

use serde_json::{Value, json};

use crate::support::{Space, eventually};

const FROM_VARS: &str = "--substitute-from secret/vars";

pub fn set_password(space: &Space, password: &str) {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "vars"}, "stringData": {"PASSWORD": password}});
    space.pipe(&["kubectl", "apply", "--server-side", "-f", "-"], &secret.to_string()).ok();
}

/// A Deployment `web`, with more fields of its container.
pub fn web(fields: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  replicas: 0\n  \
         selector: {{matchLabels: {{app: web}}}}\n  template:\n    metadata: {{labels: {{app: web}}}}\n    \
         spec: {{containers: [{{name: main, image: 'web:1', {fields}}}]}}\n"
    )
}

pub const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: worker}\n\
    spec: {containers: [{name: main, image: 'web:1', env: [{name: PASSWORD, value: 'is ${PASSWORD}'}]}]}\n";

/// Defines a kind `Thing` in a group of the space's own, and gives the manifest of one.
pub fn thing(space: &Space) -> String {
    let group = format!("{}.example.com", space.namespace);
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version =
        json!({"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": schema});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("things.{group}")},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": "Thing", "plural": "things"}, "versions": [version]},
    });
    space.apply("test", &definition.to_string());
    eventually("the kind", || space.run(&format!("kubectl get things.{group}")).code == Some(0));
    format!(
        "apiVersion: {group}/v1\nkind: Thing\nmetadata: {{name: store}}\nspec: {{url: 'db://app:${{PASSWORD}}@db'}}\n"
    )
}

pub fn complain(space: &Space, message: &str) {
    let status = json!({"conditions": [{"type": "Ready", "status": "False", "message": message}]});
    space.set_status(&format!("things.{}.example.com/store", space.namespace), &status);
}

fn applied(manifest: &str, password: &str) -> Space {
    let space = Space::new(&format!("-- all.yaml\n{manifest}"));
    eventually("the default account", || space.has("serviceaccount/default"));
    set_password(&space, password);
    space.ours(&format!("apply {FROM_VARS}")).ok();
    space
}

#[test]
#[ignore = "needs a cluster"]
fn a_diff_hides_an_overridden_secret_and_shows_its_stand_in() {
    let space = applied(&web("args: ['--pin=${PASSWORD}']"), "q7z");
    space.ours(&format!("diff {FROM_VARS} --set PASSWORD=other")).exits(1).stdout_has("--pin=other").never_says("q7z");
}

#[test]
#[ignore = "needs a cluster"]
fn a_diff_hides_a_rotated_secret_that_has_moved_and_shows_the_rest() {
    let space = applied(&web("args: ['--password=${PASSWORD}']"), "walnut-4417");
    set_password(&space, "pecan-9052");
    space.write("all.yaml", web("args: [--verbose, '--password=${PASSWORD}']").replace("web:1", "web:2"));
    let diff = space.ours(&format!("diff {FROM_VARS}")).exits(1).never_says("walnut").never_says("pecan");
    diff.stdout_has("--verbose").stdout_has("image: web:1");
}

#[test]
#[ignore = "needs a cluster"]
fn a_diff_hides_a_secret_that_the_manifest_no_longer_uses() {
    let generator =
        "-- kustomization.yaml\nresources: [all.yaml]\nconfigMapGenerator: [{name: c, literals: ['A=${PASSWORD}']}]";
    let space = applied(&format!("{}{generator}", web("args: ['${PASSWORD}']")), "walnut");
    space.edit("all.yaml", "${PASSWORD}", "plain");
    space.edit("kustomization.yaml", "${PASSWORD}", "plain");
    space.ours("diff").exits(1).stdout_has("A: plain").stdout_has("- plain").never_says("walnut");
}

#[test]
#[ignore = "needs a cluster"]
fn a_refusal_does_not_quote_the_live_object() {
    let space = applied(POD, "walnut");
    set_password(&space, "pecan");
    let refusal = space.ours(&format!("apply {FROM_VARS}")).exits(1).stderr_has("may not change");
    refusal.never_says("walnut").never_says("pecan");
}

#[test]
#[ignore = "needs a cluster"]
fn a_refusal_does_not_quote_a_secret_of_any_shape() {
    let space = Space::new(&format!("-- all.yaml\n{}", web("ports: [{containerPort: 80, name: '${PASSWORD}'}]")));
    for (password, mark) in [("walnut  pecan", "walnut"), ("Q_Z", "Q_Z"), ("Walnut #4417", "Walnut")] {
        set_password(&space, password);
        space.ours(&format!("apply {FROM_VARS}")).exits(1).stderr_has("ports[0].name").never_says(mark);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_condition_is_told_without_the_secret_or_its_predecessor() {
    let space = Space::new("");
    space.write("all.yaml", thing(&space));
    set_password(&space, "walnut-4417");
    space.ours(&format!("apply {FROM_VARS}")).ok();
    complain(&space, "unreachable: db://app:walnut-4417@db");
    for password in ["walnut-4417", "pecan-9052"] {
        set_password(&space, password);
        let waited = space.ours(&format!("apply {FROM_VARS} --wait --timeout 1s -o json"));
        waited.exits(1).stdout_has("unreachable").never_says("walnut");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_secret_that_equals_a_name_or_a_word_changes_no_event() {
    let space = Space::new("-- all.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {a: b}}");
    space
        .kubectl("create secret generic vars --from-literal A=shop --from-literal B=created --from-literal C=all.yaml");
    let events = space.ours(&format!("apply {FROM_VARS} -o json")).ok().never_says("***").stdout;
    let object = events.lines().find(|line| line.contains(r#""event":"object""#)).unwrap();
    let object: Value = serde_json::from_str(object).unwrap();
    assert_eq!([&object["name"], &object["action"], &object["origin"]["file"]], ["shop", "created", "all.yaml"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_refused_deletion_does_not_quote_the_live_object() {
    let space =
        applied("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: '${PASSWORD}'}}", "walnut-4417");
    space.apply(
        "test",
        r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: @NS@}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: @NS@}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [configmaps], resourceNames: [c]}]
  validations: [{expression: "false", messageExpression: "'it still has ' + oldObject.data.a"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: @NS@}
spec: {policyName: @NS@, validationActions: [Deny]}
"#,
    );
    eventually("the policy", || space.run("kubectl delete configmap c --dry-run=server").stderr.contains("walnut"));
    space.ours("delete --yes").exits(1).stderr_has("it still has ***").never_says("walnut");
    space.kubectl("delete validatingadmissionpolicybinding,validatingadmissionpolicy @NS@");
}

#[test]
#[ignore = "needs a cluster"]
fn the_further_lines_of_a_secret_in_an_env_file_stay_hidden() {
    let space = Space::new("-- kustomization.yaml\nsecretGenerator: [{name: key, envs: [key.env]}]");
    for lines in ["MarkedvQIBADANBgkq/hkiG9w0BAQEF", "MarkedwrappedTOKEN12345"] {
        space.write("key.env", format!("KEY=\n{lines}\n"));
        for command in ["diff", "apply"] {
            let output = space.ours(command).never_says("Marked");
            assert!(output.to_string().contains("/key-"), "{output}");
        }
    }
}
