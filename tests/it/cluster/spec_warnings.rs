//! What Flux would do otherwise with a spec, and which of that stops `--warnings-as-errors`.

use super::{config_maps, flux_file};
use crate::support::{Space, Tree, eventually};

const STRICT: &str = "--kustomization-file flux.yaml --warnings-as-errors";
const NO_NAMESPACE: &str = "has no namespace, so Flux would refuse it";

fn definition(group: &str, kind: &str, scope: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: {plural}.{group}}},
          spec: {{group: {group}, scope: {scope}, names: {{kind: {kind}, plural: {plural}}},
            versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object}}}}}}]}}}}\n"
    )
}

fn object(api_version: &str, kind: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: one}}\n")
}

#[test]
#[ignore = "needs a cluster"]
fn a_spec_for_another_cluster_is_a_warning_of_the_render() {
    let remote = "kubeConfig: {secretRef: {name: remote}}";
    let space = Space::new(&(config_maps(&["one"]) + &flux_file(&format!("targetNamespace: @NS@, {remote}"))));
    space.ours("diff --kustomization-file flux.yaml").exits(1).stderr_has("spec.kubeConfig");
    space.ours(&format!("apply {STRICT}")).exits(1).stderr_has("spec.kubeConfig");
    assert!(!space.has("configmap/one"));

    space.edit("flux.yaml", remote, "serviceAccountName: robot");
    space.ours(&format!("apply {STRICT}")).ok().stderr_has("spec.serviceAccountName");
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_with_no_namespace_is_applied_with_one_warning() {
    let space = Space::new(&(config_maps(&["one", "two"]) + &flux_file("prune: false")));
    let applied = space.ours("apply --kustomization-file flux.yaml").ok().stderr_has("1 other object");
    assert_eq!(applied.stderr.matches(NO_NAMESPACE).count(), 1, "{applied}");
    assert_eq!(space.names("configmaps"), ["one", "two"]);
    space.ours("apply --no-flux --warnings-as-errors").ok();
    space.edit("flux.yaml", "prune: false", &format!("targetNamespace: {}", space.namespace));
    space.ours(&format!("apply {STRICT}")).ok();
}

#[test]
fn with_no_cluster_only_built_in_kinds_and_the_renders_own_are_judged() {
    let custom =
        |scope| format!("{}---\n{}", object("example.com/v1", "Widget"), definition("example.com", "Widget", scope));
    for (objects, is_warned) in [
        (object("v1", "ConfigMap"), true),
        (object("autoscaling/v2", "HorizontalPodAutoscaler"), true),
        (object("v1", "ConfigMap").replace("name: one", "name: one, namespace: shop"), false),
        (object("v1", "ConfigMap").replace("name: one", "name: one, namespace: '${NONE:=}'"), true),
        (object("v1", "Namespace"), false),
        (object("flowcontrol.apiserver.k8s.io/v1", "FlowSchema"), false),
        (object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"), false),
        (object("cert-manager.io/v1", "ClusterIssuer"), false),
        (custom("Cluster"), false),
        (custom("Namespaced"), true),
    ] {
        let spec = flux_file("postBuild: {substitute: {A: b}}").replace("@NS@", "flux-system");
        let tree = Tree::new(&format!("-- kustomization.yaml\nresources: [all.yaml]\n-- all.yaml\n{objects}{spec}"));
        let built = tree.ours("build --kustomization-file flux.yaml").ok();
        assert_eq!(built.stderr.contains(NO_NAMESPACE), is_warned, "{objects}{built}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_cluster_tells_the_scope_of_other_kinds() {
    let space = Space::new(&("-- kustomization.yaml\nresources: [one.yaml]".to_owned() + &flux_file("prune: false")));
    let group = format!("{}.example.com", space.namespace);
    for (kind, scope) in [("Local", "Namespaced"), ("Global", "Cluster")] {
        space.apply("admin", &definition(&group, kind, scope));
    }
    let is_served = |plural: &str| space.run(&format!("kubectl get --raw /apis/{group}/v1")).stdout.contains(plural);
    eventually("the kinds", || is_served("locals") && is_served("globals"));
    space.write("one.yaml", object(&format!("{group}/v1"), "Local"));
    space.ours(&format!("apply {STRICT}")).exits(1).stderr_has(NO_NAMESPACE);
    space.write("one.yaml", object(&format!("{group}/v1"), "Global"));
    space.ours(&format!("apply {STRICT}")).ok();
}
