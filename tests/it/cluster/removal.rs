//! Deletions that do not happen at once, and what depends on them.

use super::{config_map, config_maps};
use crate::support::{Space, eventually};

/// Makes the server refuse to delete `what` in the namespace, until the guard is dropped.
fn freeze<'a>(space: &'a Space, what: &'a str) -> Frozen<'a> {
    let (resource, _) = what.split_once('/').unwrap();
    let header = "apiVersion: admissionregistration.k8s.io/v1\nmetadata: {name: @NS@}";
    let policy = format!(
        "{header}\nkind: ValidatingAdmissionPolicy\nspec:\n  validations: [{{expression: 'false', message: frozen}}]\n  \
         matchConstraints:\n    namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: @NS@}}}}\n    \
         resourceRules: [{{apiGroups: ['*'], apiVersions: [v1], operations: [DELETE], resources: [{resource}]}}]\n\
         ---\n{header}\nkind: ValidatingAdmissionPolicyBinding\nspec: {{policyName: @NS@, validationActions: [Deny]}}\n"
    );
    space.apply("admin", &policy);
    eventually("the policy", || !may_delete(space, what));
    Frozen { space, what }
}

fn may_delete(space: &Space, what: &str) -> bool {
    let attempt = space.run(&format!("kubectl delete {what} --dry-run=server --ignore-not-found"));
    attempt.code == Some(0)
}

struct Frozen<'a> {
    space: &'a Space,
    what: &'a str,
}

impl Frozen<'_> {
    fn thaw(self) {
        self.space.kubectl("delete validatingadmissionpolicybinding/@NS@ validatingadmissionpolicy/@NS@");
        eventually("the policy to go", || may_delete(self.space, self.what));
    }
}

fn app_and_bystander() -> Space {
    let space = Space::new(&(Space::app() + &config_map("keep")));
    space.append("kustomization.yaml", "- keep.yaml\n");
    space
}

#[test]
#[ignore = "needs a cluster"]
fn a_workload_that_cannot_be_deleted_keeps_its_config_map() {
    let space = app_and_bystander();
    space.ours("apply").ok();
    let frozen = freeze(&space, "deployments/web");
    space.write("kustomization.yaml", "resources: [keep.yaml]");
    space.ours("apply --prune").exits(1).stderr_has("frozen").stdout_has("still refers to it");
    assert_eq!(space.settings_of("web")["GREETING"], "hello");
    frozen.thaw();
    space.ours("apply --prune").ok();
    assert_eq!(space.names("configmaps,deployments"), ["keep"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_workload_that_a_finalizer_holds_keeps_its_config_map() {
    let space = app_and_bystander();
    space.edit("web.yaml", "{name: web}", "{name: web, finalizers: [example.com/hold]}");
    space.ours("apply").ok();
    space.write("kustomization.yaml", "resources: [keep.yaml]");
    space.ours("apply --prune").ok();
    assert_eq!(space.settings_of("web")["GREETING"], "hello");
}

#[test]
#[ignore = "needs a cluster"]
fn a_workload_that_awaits_consent_keeps_its_config_map() {
    let space = Space::with_app();
    let mut watch = space.watch("--prune");
    space.save("kustomization.yaml", "configMapGenerator: [{name: config, literals: [GREETING=second]}]");
    watch.expect_success().expect_stderr("--yes");
    // The next apply begins only after that prune has ended.
    space.edit("kustomization.yaml", "second", "third");
    watch.expect_success();
    assert_eq!(space.settings_of("web")["GREETING"], "hello");
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_tries_a_refused_deletion_again() {
    let space = Space::new(&config_maps(&["one", "two"]));
    let mut watch = space.watch("--prune --yes");
    let frozen = freeze(&space, "configmaps/two");
    space.edit("kustomization.yaml", "- two.yaml\n", "");
    watch.expect_stderr("frozen");
    frozen.thaw();
    watch.expect_stdout("/two deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_whose_version_is_gone_is_found_under_the_new_one() {
    let space = Space::new("");
    let group = format!("{}.test", space.namespace);
    let save = |served: &str, names: &[&str]| {
        let version = |name: &str| {
            let is_served = name == served;
            format!(
                "{{name: {name}, served: {is_served}, storage: {is_served}, schema: {{openAPIV3Schema: {{type: object}}}}}}"
            )
        };
        let definition = format!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: things.{group}}}\n\
             spec: {{group: {group}, scope: Namespaced, names: {{kind: Thing, plural: things}}, versions: [{}, {}]}}\n",
            version("v1alpha1"),
            version("v1")
        );
        let thing =
            |name: &&str| format!("---\n{{apiVersion: {group}/{served}, kind: Thing, metadata: {{name: {name}}}}}\n");
        space.save("all.yaml", &(definition + &names.iter().map(thing).collect::<String>()));
    };
    save("v1alpha1", &["one", "two"]);
    let mut watch = space.watch("--prune --yes");
    save("v1", &["one"]);
    watch.expect_stdout("/two deleted");
    assert_eq!(space.names(&format!("things.v1.{group}")), ["one"]);
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_is_kept_keeps_its_namespace() {
    let space = Space::new(
        "-- all.yaml\n{apiVersion: v1, kind: Namespace, metadata: {name: @NS@-own}}\n---\n\
         {apiVersion: v1, kind: ConfigMap, metadata: {name: data, namespace: @NS@-own, \
         annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}}",
    );
    space.ours("apply").ok();
    space.ours("delete --yes --delete-protected").ok().stdout_has("/data is kept, and would go with it");
    assert_eq!(space.get("namespace/@NS@-own")["status"]["phase"], "Active");
}

#[test]
#[ignore = "needs a cluster"]
fn delete_does_not_deny_what_it_has_kept() {
    let space = Space::new(&super::config_maps(&["one"]));
    space.ours("apply").ok();
    space.kubectl("annotate configmap/one kustomize.toolkit.fluxcd.io/prune=disabled");
    space.ours("delete").ok().stdout_has("/one kept").stderr_has("there is nothing else to delete");
}
