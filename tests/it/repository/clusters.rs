//! Finding clusters, and walking each from its root.

use super::{Verdict, demo, git_repository, of_source, printed, repository, settings};
use crate::flux::kustomization;
use crate::support::Tree;

const FROM_VARS: &str = "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}";

/// Two clusters share a base. Each points `seed` at a folder with its own variables.
fn two_sites() -> Tree {
    let tree = repository(&format!(
        "-- sites/base/all.yaml\n{}{}-- sites/base/kustomization.yaml\nresources: [all.yaml]\n-- kiosk/cm.yaml\n{}",
        kustomization("seed", "./sites/SITE/seed", ""),
        kustomization("kiosk", "./kiosk", &format!("dependsOn: [{{name: seed}}], {FROM_VARS}")),
        demo("kiosk", "in-${k}"),
    ));
    for site in ["north", "south"] {
        tree.write(format!("sites/{site}/seed/vars.yaml"), settings("flux-system", "vars", site));
        let patch = format!("- {{op: replace, path: /spec/path, value: ./sites/{site}/seed}}");
        tree.write(
            format!("sites/{site}/kustomization.yaml"),
            format!("resources: [../base]\npatches: [{{target: {{name: seed}}, patch: '{patch}'}}]"),
        );
    }
    tree
}

#[test]
fn each_cluster_has_the_variables_of_its_own_tree() {
    let tree = two_sites();
    for site in ["north", "south"] {
        assert_eq!(printed(tree.ours(&format!("build --offline -r sites/{site}"))), [format!("kiosk=in-{site}")]);
        assert_eq!(
            printed(tree.ours(&format!("build --offline kiosk --kustomization kiosk@sites/{site}"))),
            [format!("kiosk=in-{site}")]
        );
    }
    tree.ours("build --offline kiosk").exits(1).stderr_has("flux-system/kiosk@sites/north").stderr_has("@sites/south");
    let states = ["north kiosk", "north seed", "south kiosk", "south seed"];
    assert_eq!(Verdict::of(&tree, "").states(), states.map(|state| format!("sites/{state} rendered")));
}

#[test]
fn a_cluster_never_borrows_the_variables_of_another() {
    let tree = two_sites();
    tree.write("sites/south/seed/vars.yaml", demo("other", "v"));
    tree.ours("build --offline -r sites/south")
        .exits(1)
        .stderr_has("ConfigMap flux-system/vars is not in the repository");
}

#[test]
fn a_tree_asks_no_cluster_for_what_it_renders_itself() {
    assert_eq!(printed(two_sites().ours("build -r sites/north")), ["kiosk=in-north"]);
}

#[test]
fn a_root_fills_in_the_paths_of_its_children() {
    let tree = repository(&format!(
        "-- common/root.yaml\n{}-- common/kustomization.yaml\nresources: [root.yaml]\n-- kiosk/sync.yaml\n{}-- kiosk/north/cm.yaml\n{}\
         -- sites/north/root-patch.yaml\n{}-- sites/north/kustomization.yaml\n\
         resources: [../../common, ../../kiosk/sync.yaml]\npatches: [{{path: root-patch.yaml}}]",
        kustomization("root", "./sites/${SITE}", ""),
        kustomization("kiosk", "./kiosk/${SITE}", "postBuild: {substitute: {COLOUR: teal}}"),
        demo("kiosk", "${COLOUR}"),
        kustomization("root", "./sites/north", "postBuild: {substitute: {SITE: north}}"),
    ));
    assert_eq!(printed(tree.ours("build --offline -r sites/north")), ["kiosk=teal"]);
    assert_eq!(printed(tree.ours("build --offline kiosk/north")), ["kiosk=teal"]);
    let verdict = Verdict::of(&tree, "");
    assert_eq!(verdict.states(), ["sites/north root rendered", "sites/north kiosk rendered"]);
    assert!(verdict.events("notice").is_empty(), "the patch is no Kustomization");
}

#[test]
fn a_path_waits_for_the_variable_that_a_later_sibling_renders() {
    let tree = repository(&format!(
        "-- site/all.yaml\n{}{}-- apps/ks.yaml\n{}-- seed/vars.yaml\n{}-- web/blue/a.yaml\n{}",
        kustomization("apps", "./apps", FROM_VARS),
        kustomization("seed", "./seed", "postBuild: {substitute: {COLOUR: blue}}"),
        kustomization("web", "./web/${k}", "namePrefix: p-"),
        settings("flux-system", "vars", "${COLOUR}"),
        demo("a", "v"),
    ));
    assert_eq!(printed(tree.ours("build --offline web/blue")), ["p-a=v"]);
}

#[test]
fn the_flux_operator_gives_a_root_and_the_top_of_an_oci_artifact() {
    let patch =
        "{target: {kind: Kustomization}, patch: '- {op: add, path: /spec/postBuild, value: {substitute: {APP: web}}}'}";
    let instance = format!(
        "{{sync: {{kind: OCIRepository, url: 'oci://example.test/all', path: ./clusters/one}}, kustomize: {{patches: [{patch}]}}}}"
    );
    for settings in [
        format!(
            "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {{name: flux}}\nspec: {instance}"
        ),
        format!("instance: {instance}").replace("{sync: ", "{sync: \n  "),
    ] {
        let tree = repository(&format!(
            "-- k8s/setup/flux.yaml\n{settings}\n-- k8s/clusters/one/web.yaml\n{}-- k8s/web/a.yaml\n{}-- web/a.yaml\n{}",
            of_source("OCIRepository/flux-system", "web", "./${APP}", ""),
            demo("a", "inner"),
            demo("a", "outer"),
        ));
        assert_eq!(Verdict::of(&tree, "").states(), ["k8s/clusters/one web rendered"]);
        assert_eq!(printed(tree.ours("build --offline -r k8s/clusters/one")), ["a=inner"]);
    }
}

fn bootstrapped() -> Tree {
    repository(&format!(
        "-- clusters/prod/flux-system/gotk-sync.yaml\n{}{}-- clusters/prod/flux-system/kustomization.yaml\nresources: [gotk-sync.yaml]\n\
         -- clusters/prod/apps.yaml\n{}-- apps/kustomization.yaml\nresources: [web/ks.yaml]\n-- apps/web/ks.yaml\n{}-- apps/web/app/a.yaml\n{}",
        git_repository("platform", "ssh://git@example.test/OWNER/NAME", ""),
        of_source("GitRepository/platform", "flux-system", "./clusters/prod", ""),
        of_source("GitRepository/platform", "apps", "./apps", ""),
        of_source("GitRepository/platform", "web", "./apps/web/app", ""),
        demo("a", "v"),
    ))
}

#[test]
fn kustomizations_that_are_switched_off_are_named_and_fail_nothing() {
    let tree = bootstrapped();
    tree.write(
        "apps/old/ks.yaml",
        of_source("GitRepository/platform", "old", "./apps/old/app", "namePrefix: p-, dependsOn: [{name: gone}]"),
    );
    tree.write("apps/old/app/a.yaml", demo("a", "v"));
    tree.write(".archive/web.yaml", of_source("GitRepository/platform", "web", "./apps/web/app", "namePrefix: p-"));
    let verdict = Verdict::of(&tree, "");
    assert_eq!(verdict.states(), ["flux-system", "apps", "web"].map(|name| format!("clusters/prod {name} rendered")));
    verdict.output.ok().stdout_has(".archive").stdout_has("apps/old");

    assert_eq!(Verdict::of(&tree, "apps/old").codes("error"), ["missing-dependency"]);
    assert_eq!(printed(tree.ours("build --offline apps/old/app")), ["p-a=v"]);
    assert_eq!(printed(tree.ours("build --offline apps/web/app")), ["a=v"]);
}

#[test]
fn a_cluster_with_no_sync_file_is_found_beside_the_others() {
    let tree = bootstrapped();
    tree.write("clusters/edge/web.yaml", kustomization("web", "./apps/web/app", ""));
    tree.add("-- clusters/new/flux-system/gotk-sync.yaml\n# filled in by bootstrap");
    tree.write("clusters/new/deep/web.yaml", kustomization("web", "./apps/web/app", ""));
    assert_eq!(Verdict::of(&tree, "").states()[..2], ["clusters/edge web rendered", "clusters/new web rendered"]);
    assert_eq!(Verdict::of(&tree, "apps/web/app").states().len(), 3, "a part of a cluster is checked in each");
}

#[test]
fn a_broken_parent_stops_the_render_of_the_child_that_it_hides() {
    let tree = bootstrapped();
    tree.write("apps/kustomization.yaml", "resources: [web/ks.yaml]\npatches: [{path: gone.yaml}]");
    tree.ours("build --offline apps/web/app").exits(1).stderr_has("gone.yaml").stderr_has("in a parent");
}

#[test]
fn a_suspended_parent_creates_no_children() {
    let tree = bootstrapped();
    tree.edit("clusters/prod/apps.yaml", "prune: true", "prune: true, suspend: true");
    assert_eq!(Verdict::of(&tree, "").states()[1..], ["clusters/prod apps rendered", "clusters/prod web skipped"]);
}

#[test]
fn a_folder_that_builds_itself_under_new_names_ends() {
    let tree = repository(&format!(
        "-- site/all.yaml\n{}{}",
        kustomization("a", "./site", "namePrefix: x"),
        kustomization("b", "./site", "namePrefix: w")
    ));
    assert!(Verdict::of(&tree, "").states().len() < 10);
}

#[test]
fn one_run_names_every_failure_and_prints_the_rest_only_if_asked() {
    let tree = repository(&format!(
        "-- site/all.yaml\n{}{}{}{}-- alder/cm.yaml\n{}-- birch/cm.yaml\n{}-- cedar/kustomization.yaml\nresources: [absent.yaml, ks.yaml]\n-- cedar/ks.yaml\n{}",
        kustomization("alder", "./alder", ""),
        kustomization("birch", "./birch", FROM_VARS),
        kustomization("cedar", "./cedar", ""),
        of_source("GitRepository/other", "other", "./deploy", ""),
        demo("alder", "v"),
        demo("birch", "${k}"),
        kustomization("elm", "./adler", ""),
    ));
    let failed =
        tree.ours("build --offline -r site").exits(1).stderr_has("flux-system/birch").stderr_has("flux-system/vars");
    assert_eq!(
        failed
            .stderr_has("absent.yaml")
            .stderr_has("./adler does not exist")
            .stderr_has("did you mean ./alder?")
            .stdout,
        ""
    );
    tree.ours("build --offline -r --keep-going site").exits(1).stdout_has("k: v");
}

#[test]
fn vars_covers_the_tree() {
    let listed = two_sites().ours("vars --offline -r -o json sites/south").ok();
    let rows: serde_json::Value = serde_json::from_str(&listed.stdout).unwrap();
    assert_eq!([&rows[0]["kustomization"], &rows[0]["name"], &rows[0]["value"]], ["flux-system/kiosk", "k", "south"]);
}

#[test]
fn a_sync_file_that_is_no_longer_listed_makes_no_cluster() {
    let tree = bootstrapped();
    tree.write("clusters/prod/flux-system/sync.yaml", tree.read("clusters/prod/flux-system/gotk-sync.yaml"));
    tree.edit("clusters/prod/flux-system/kustomization.yaml", "gotk-sync", "sync");
    assert_eq!(Verdict::of(&tree, "").events("checked")[0]["clusters"], 1);
}

#[test]
fn an_app_whose_path_reads_like_the_clusters_folder_is_not_its_root() {
    let tree = bootstrapped();
    tree.write("clusters/prod/all.yaml", of_source("GitRepository/platform", "all", "./prod", ""));
    assert_eq!(
        Verdict::of(&tree, "").states()[..2],
        ["clusters/prod flux-system rendered", "clusters/prod all failed"]
    );
    tree.write("prod/b.yaml", demo("b", "v"));
    assert_eq!(printed(tree.ours("build --offline -r clusters/prod")), ["a=v", "b=v"]);
}

#[test]
fn each_cluster_that_a_kube_config_leads_to_has_its_own_names() {
    let tree = repository("");
    for spoke in ["a", "b"] {
        tree.write(
            format!("hub/{spoke}.yaml"),
            kustomization(
                spoke,
                "./spoke",
                &format!("kubeConfig: {{secretRef: {{name: {spoke}}}}}, postBuild: {{substitute: {{SPOKE: {spoke}}}}}"),
            ),
        );
    }
    tree.write("spoke/apps.yaml", kustomization("apps", "./apps/${SPOKE}", ""));
    tree.write("apps/a/cm.yaml", demo("a", "v"));
    let verdict = Verdict::of(&tree, "--allow unhonoured-field");
    assert_eq!(verdict.states(), ["hub a rendered", "hub apps rendered", "hub b rendered", "hub apps failed"]);
    assert!(verdict.codes("warning").is_empty());
}

#[test]
fn a_root_that_leads_astray_is_reported() {
    let tree = bootstrapped();
    tree.write("clusters/copy/flux-system/gotk-sync.yaml", tree.read("clusters/prod/flux-system/gotk-sync.yaml"));
    assert!(Verdict::of(&tree, "").codes("warning").contains(&"misplaced-root"));
    tree.write(
        "setup/flux.yaml",
        "kind: FluxInstance\nspec:\n  sync: {url: 'oci://example.test/all', path: ./clusters/prdo}",
    );
    Verdict::of(&tree, "").output.exits(1).stdout_has("did you mean ./clusters/prod?");
}

#[test]
fn what_is_borrowed_from_a_tree_that_may_be_another_cluster_is_a_warning() {
    let tree = repository(&format!(
        "-- clusters/dev/all.yaml\n{}-- clusters/dev/web/a.yaml\n{}-- clusters/prod/all.yaml\n{}-- seed/vars.yaml\n{}",
        kustomization("web", "./clusters/dev/web", &format!("dependsOn: [{{name: seed}}], {FROM_VARS}")),
        demo("a", "${k}"),
        kustomization("seed", "./seed", ""),
        settings("flux-system", "vars", "prod"),
    ));
    let verdict = Verdict::of(&tree, "");
    assert_eq!(verdict.states(), ["clusters/dev/all.yaml web rendered", "clusters/prod seed rendered"]);
    assert_eq!(verdict.codes("warning"), ["assumed-cluster"; 2]);
}

#[test]
fn a_nested_checkout_has_no_cluster_of_ours() {
    let tree = bootstrapped();
    tree.add("-- clusters/other/.git\ngitdir: elsewhere");
    tree.write("clusters/other/all.yaml", kustomization("web", "./gone", ""));
    Verdict::of(&tree, "").output.ok();
}

#[test]
fn a_source_of_variables_that_its_folders_build_leaves_out_is_a_warning() {
    let tree = two_sites();
    tree.write(".sourceignore", "/sites/north/seed/vars.yaml");
    tree.ours("build --offline kiosk --kustomization kiosk@sites/north")
        .ok()
        .stderr_has("no Kustomization renders ConfigMap");
}
