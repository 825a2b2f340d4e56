//! Objects that several folders apply.

use super::{config_map, config_maps};
use crate::support::{Space, deployment, eventually};

/// Folders with plain ConfigMaps and no kustomization.
fn with_folders(folders: &[(&str, &[&str])]) -> Space {
    let space = Space::new("");
    for (folder, names) in folders {
        for name in *names {
            add(&space, folder, name);
        }
    }
    space
}

fn add(space: &Space, folder: &str, name: &str) {
    space.add(&config_map(name).replace("-- ", &format!("-- {folder}/")));
}

fn uid(space: &Space, what: &str) -> String {
    space.get(what)["metadata"]["uid"].as_str().unwrap_or_else(|| panic!("{what} is gone")).to_owned()
}

#[test]
#[ignore = "needs a cluster"]
fn a_manifest_that_moves_is_kept_and_goes_with_its_new_folder() {
    let space = with_folders(&[("a", &["a", "gone", "moved"]), ("b", &["b"])]);
    space.ours("apply a").ok();
    let before = uid(&space, "configmap/moved");
    space.run("mv a/moved.yaml b/").ok();
    space.remove("a/gone.yaml");
    space.ours("apply b").ok();
    space.ours("diff a --prune").exits(1).stdout_has("/gone").never_says("/moved");
    space.ours("apply a --prune").ok().stdout_has("/moved kept: `b` (inventory");
    assert_eq!(space.names("configmaps"), ["a", "b", "moved"]);
    assert_eq!(uid(&space, "configmap/moved"), before);
    space.remove("b/moved.yaml");
    space.ours("apply b --prune").ok();
    assert_eq!(space.names("configmaps"), ["a", "b"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_running_watch_inherits_the_right_to_delete() {
    let space = with_folders(&[("a", &["a", "shared"]), ("b", &["b", "shared"])]);
    space.ours("apply a").ok();
    let mut watch = space.watch("b --prune --yes");
    space.ours("delete a --yes").ok();
    // It writes its inventory without having read of the handover.
    add(&space, "b", "more");
    watch.expect_success();
    assert_eq!(space.names("configmaps"), ["b", "more", "shared"]);
    space.remove("b/shared.yaml");
    eventually("the pruning", || space.names("configmaps") == ["b", "more"]);
}

#[test]
#[ignore = "needs a cluster"]
fn the_last_delete_removes_a_shared_object_in_any_order() {
    for order in [["a", "b", "c"], ["b", "a", "c"], ["c", "b", "a"]] {
        let space = with_folders(&[("a", &["shared"]), ("b", &["shared"]), ("c", &["shared"])]);
        for folder in ["a", "b", "c"] {
            space.ours(&format!("apply {folder}")).ok();
        }
        for folder in order {
            assert!(space.has("configmap/shared"), "before {folder} of {order:?}");
            space.ours(&format!("delete {folder} --yes")).ok();
        }
        assert_eq!(space.kubectl("get configmaps -o name").stdout, "", "{order:?}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn an_equal_generated_secret_stays_until_both_have_moved_on() {
    let space = with_folders(&[]);
    let generate = |folder: &str, value: &str| {
        let generator = format!("secretGenerator: [{{name: tls, literals: [key={value}]}}]");
        space.write(format!("{folder}/kustomization.yaml"), generator);
        space.ours(&format!("apply {folder}")).ok();
        space.names("secrets").len()
    };
    assert_eq!([generate("a", "one"), generate("b", "one"), generate("a", "two"), generate("b", "two")], [1, 1, 2, 1]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_creation_that_failed_gives_no_right_to_delete() {
    let space = with_folders(&[("a", &["a"])]);
    let web = deployment("web", "a");
    space.write("a/web.yaml", web.replace("replicas: 0", "replicas: -1"));
    space.ours("apply a").exits(1);
    space.remove("a/web.yaml");
    // With our own manager and no inventory, nothing else tells whose it is.
    space.ours_with("apply - --no-inventory", &web).ok();
    space.ours("apply a --prune").ok();
    assert!(space.has("deployment/web"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_stays_while_another_folder_has_objects_in_it() {
    let space = with_folders(&[("a", &["a"]), ("b", &["b"])]);
    let shared = format!("{}-shared", space.namespace);
    space.write("a/namespace.yaml", format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {shared}}}}}"));
    space.ours("apply a").ok();
    space.ours(&format!("apply b -n {shared}")).ok();
    space.ours("delete a --yes --delete-protected").ok().stdout_has("would go with it");
    assert_eq!(space.get(&format!("namespace/{shared}"))["status"]["phase"], "Active");
    space.ours(&format!("delete b --yes -n {shared}")).ok();
    space.ours("delete a --yes --delete-protected").ok().stdout_has(&format!("{shared} deleted"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_definition_stays_while_another_folder_has_objects_of_it() {
    let space = Space::new(
        "-- a/crd.yaml\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
         metadata: {name: things.@NS@.test}\nspec:\n  group: @NS@.test\n  scope: Namespaced\n  \
         names: {kind: Thing, plural: things}\n  \
         versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]\n\
         -- b/thing.yaml\n{apiVersion: @NS@.test/v1, kind: Thing, metadata: {name: one}}",
    );
    space.ours("apply a").ok();
    space.ours("apply b").ok();
    space.ours("delete a --yes --delete-protected").ok().stdout_has("would go with it");
    space.edit("a/crd.yaml", "scope: Namespaced", "scope: Cluster");
    space.ours("apply a --force --delete-protected").exits(1).stderr_has("would go with it");
    space.ours("delete b --yes").ok().stdout_has("/one deleted");
    space.ours("delete a --yes --delete-protected").ok().stdout_has(".test deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn an_inventory_that_cannot_be_read_keeps_what_it_may_list() {
    let space = with_folders(&[("b", &["coveted"])]);
    space.ours("apply b").ok();
    let theirs = space.kubectl("get configmaps -l kustomize-watch/inventory -o name").stdout;
    space.kubectl(&format!(r#"patch {theirs} -p {{"data":{{"version":"2"}}}}"#));
    space.kubectl("delete configmap coveted");
    space.add(&config_maps(&["coveted", "plain"]).replace("-- ", "-- a/"));
    space.ours("apply a").ok();
    space.ours("delete a --yes").ok().stdout_has("cannot be read");
    assert_eq!(space.names("configmaps"), ["coveted"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_secret_that_another_folder_substituted_stays_hidden() {
    let space = with_folders(&[("a", &["moved"]), ("b", &["moved"])]);
    space.edit("a/moved.yaml", "a: b", "a: '${PASSWORD}'");
    space.kubectl("create secret generic vars --from-literal PASSWORD=Marked0ld");
    space.ours("apply a --substitute-from secret/vars").ok();
    space.kubectl(r#"patch secret/vars -p {"stringData":{"PASSWORD":"MarkedN3w"}}"#);
    space.ours("diff b --substitute-from secret/vars").exits(1).never_says("Marked");
}
