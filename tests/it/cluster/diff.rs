//! `diff` and `--dry-run`.

use super::apply::WIDGETS;
use super::config_maps;
use crate::support::{Space, Tree};

#[test]
#[ignore = "needs a cluster"]
fn a_generated_object_that_is_there_already_is_no_difference() {
    let space = Space::new("-- kustomization.yaml\nsecretGenerator: [{name: s, literals: [key=one]}]");
    space.ours("apply").ok();
    let first = space.names("secrets").remove(0);
    space.kubectl(&format!("annotate secret/{first} kustomize.toolkit.fluxcd.io/prune=disabled"));
    space.edit("kustomization.yaml", "one", "two");
    space.ours("apply").ok();
    space.edit("kustomization.yaml", "two", "one");
    space.ours("diff").exits(1).stdout_has("(pruned)").never_says(&first);
}

#[test]
#[ignore = "needs a cluster"]
fn a_dry_run_needs_no_right_to_delete() {
    let space = Space::new(&config_maps(&["one"]));
    space.ours("apply").ok();
    space.kubectl("create role look --verb get,list --resource configmaps");
    space.kubectl("create rolebinding look --role look --user dev");
    space.await_dev_may("list configmaps");
    space.ours(&format!("delete --dry-run {}", space.as_dev())).ok().stdout_has("/one deleted");
    assert!(space.has("configmap/one"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_renamed_config_map_is_a_diff_of_its_content() {
    let space = Space::with_app();
    space.append("app.env", "OTHER=same\n");
    space.ours("diff").exits(1).stdout_has("+kind: Deployment");
    space.ours("apply").ok();
    assert_eq!(space.ours("diff").ok().stdout, "");
    space.edit("app.env", "hello", "bye");
    space.ours("diff").exits(1).stdout_has("-  GREETING: hello").stdout_has("+  GREETING: bye").never_says("+  OTHER");
    assert_eq!(space.names("configmaps").len(), 1);
}

#[test]
#[ignore = "needs a cluster"]
fn secret_values_are_masked() {
    let space = Space::new("-- kustomization.yaml\nsecretGenerator: [{name: s, literals: [key=before]}]");
    space.ours("apply").ok();
    space.edit("kustomization.yaml", "before", "hunter");
    let mut output = space.ours("diff").exits(1).stdout_has("key:");
    for value in ["hunter", "aHVudGVy", "YmVmb3Jl"] {
        output = output.never_says(value);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn what_would_be_pruned_is_shown_and_stays() {
    let space = Space::new(&config_maps(&["one", "two"]));
    space.ours("apply").ok();
    space.edit("kustomization.yaml", "- two.yaml\n", "");
    space.ours("diff --prune").exits(1).stdout_has("/two");
    space.ours("apply --prune --dry-run").ok().stdout_has("/two");
    assert_eq!(space.names("configmaps"), ["one", "two"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_new_namespace_or_definition_does_not_fail_a_dry_run() {
    let space = Space::new(WIDGETS);
    space.ours("diff").exits(1).stdout_has("+kind: Widget");
    space.ours("apply --dry-run").ok().stdout_has("Widget");
    assert!(!space.has("namespace/@NS@-new"));
}

#[test]
fn a_failure_is_told_apart_from_a_difference() {
    let tree = Tree::new("-- kustomization.yaml\nresources: [missing.yaml]");
    let _proxy = tree.use_remote_cluster();
    tree.ours("diff --no-flux").exits(2).stderr_has("missing.yaml");
}
