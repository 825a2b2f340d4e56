//! A folder inside a Kustomization's tree.

use super::{demo, printed, repository};
use crate::flux::kustomization;
use crate::support::{Space, Tree};

/// `apps` includes `kiosk`, which has a base of its own, and `stall`.
fn files(fields: &str) -> String {
    format!(
        "-- site/apps.yaml\n{}-- apps/kustomization.yaml\nresources: [kiosk, stall]\nnamePrefix: p-\n\
         -- apps/kiosk/kustomization.yaml\nresources: [cm.yaml, ../../base]\n-- apps/kiosk/cm.yaml\n{}\
         -- base/kustomization.yaml\nresources: [cm.yaml]\n-- base/cm.yaml\n{}\
         -- apps/stall/kustomization.yaml\nresources: [cm.yaml]\n-- apps/stall/cm.yaml\n{}",
        kustomization("apps", "./apps", &format!("postBuild: {{substitute: {{COLOUR: teal}}}}, {fields}")),
        demo("kiosk", "${COLOUR}"),
        demo("base", "v"),
        demo("stall", "${UNSET}"),
    )
}

fn apps() -> Tree {
    repository(&files(""))
}

#[test]
fn a_folder_with_a_variable_gets_its_share_of_the_one_that_fills_it() {
    let output = apps().ours("build --offline apps/kiosk").stderr_has("share of Flux Kustomization flux-system/apps");
    assert_eq!(printed(output), ["p-base=v", "p-kiosk=teal"]);
    apps().ours("build --offline apps/stall").exits(1).stderr_has("UNSET is not set").stderr_has("--set");
}

#[test]
fn any_other_folder_is_plain_unless_the_includer_is_named() {
    let tree = apps();
    assert_eq!(printed(tree.ours("build --offline base").stderr_has("--kustomization flux-system/apps")), ["base=v"]);
    assert_eq!(printed(tree.ours("build --offline base --kustomization apps")), ["p-base=v"]);
}

#[test]
fn several_that_would_fill_it_are_listed() {
    let tree = apps();
    tree.append("site/apps.yaml", &kustomization("second", "./apps", "postBuild: {substitute: {COLOUR: red}}"));
    tree.append("site/apps.yaml", &kustomization("third", "./apps", ""));
    tree.ours("build --offline apps/kiosk")
        .exits(1)
        .stderr_has("flux-system/apps")
        .stderr_has("flux-system/second")
        .never_says("third");
    assert_eq!(printed(tree.ours("build --offline apps/kiosk --kustomization second"))[1], "p-kiosk=red");
    assert_eq!(printed(tree.ours("build --offline apps/kiosk --set COLOUR=blue"))[1], "kiosk=blue");
}

#[test]
fn a_generated_object_that_the_share_names_comes_along() {
    let tree = apps();
    tree.append("apps/kustomization.yaml", "configMapGenerator: [{name: common, namespace: demo, literals: ['k=${COLOUR}']}, {name: unused, namespace: demo}]\n");
    tree.write(
        "apps/kiosk/cm.yaml",
        "{apiVersion: v1, kind: Pod, metadata: {name: kiosk, namespace: demo}, spec: {volumes: [{name: v, configMap: {name: common}}]}}",
    );
    let objects = tree.ours("build --offline apps/kiosk --kustomization apps").objects();
    let names: Vec<&str> = objects.iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["p-base", objects[2]["spec"]["volumes"][0]["configMap"]["name"].as_str().unwrap(), "p-kiosk"]);
    assert_eq!(objects[1]["data"]["k"], "teal");
}

fn in_cluster() -> Space {
    let space = Space::new(&files("targetNamespace: @NS@").replace("namespace: demo", "namespace: @NS@"));
    space.commit();
    space
}

#[test]
#[ignore = "needs a cluster and git"]
fn pruning_keeps_to_the_share() {
    let space = in_cluster();
    space.edit("apps/stall/cm.yaml", "UNSET", "COLOUR");
    space.ours("apply apps/stall").ok();
    space.ours("apply apps/kiosk").ok();
    space.write("apps/kiosk/kustomization.yaml", "resources: [cm.yaml]");
    space.ours("apply apps/kiosk --kustomization apps").ok();
    assert_eq!(
        ["p-base", "p-kiosk", "p-stall"].map(|name| space.has(&format!("configmap/{name}"))),
        [false, true, true]
    );
}

#[test]
#[ignore = "needs a cluster and git"]
fn a_folder_keeps_its_inventory_as_variables_make_it_a_share_and_plain_again() {
    let space = in_cluster();
    space.edit("apps/kustomization.yaml", "namePrefix: p-", "");
    space.edit("apps/kiosk/cm.yaml", "${COLOUR}", "plain");
    space.ours("apply apps/kiosk").ok().stderr_has("plain kustomize");
    space.edit("apps/kiosk/cm.yaml", "plain", "${COLOUR}");
    space.write("apps/kiosk/kustomization.yaml", "resources: [cm.yaml]");
    space.ours("apply apps/kiosk").ok().stderr_has("share of");
    assert!(!space.has("configmap/base"));
    space.edit("apps/kiosk/cm.yaml", "${COLOUR}", "plain");
    space.ours("delete --yes apps/kiosk").ok().stderr_has("plain kustomize");
    assert!(!space.has("configmap/kiosk"));
}

#[test]
#[ignore = "needs a cluster and git"]
fn the_shares_of_two_kustomizations_do_not_prune_each_other() {
    let space = in_cluster();
    let second = kustomization("second", "./apps", "nameSuffix: -b, postBuild: {substitute: {COLOUR: red}}");
    space.append("site/apps.yaml", &second);
    space.ours("apply apps/kiosk --kustomization apps").ok();
    space.ours("apply apps/kiosk --kustomization second").ok().stderr_has("with `--kustomization flux-system/apps`");
    space.ours("apply apps/kiosk --kustomization apps").ok();
    assert!(space.has("configmap/p-kiosk") && space.has("configmap/p-kiosk-b"));
}

#[test]
fn flags_that_fill_in_all_its_variables_leave_a_folder_plain() {
    assert_eq!(printed(apps().ours("build --offline apps/kiosk --set COLOUR=blue"))[1], "kiosk=blue");
    assert_eq!(printed(apps().ours("build --offline apps/kiosk --set OTHER=a"))[1], "p-kiosk=teal");
}
