//! The errors of a render.

use crate::flux::kustomization;
use crate::support::{Transcript, Tree};

const SYNTAX_ERROR: &str = "-- apps/web/kustomization.yaml\nresources:\n- ../base\n\
    -- apps/base/kustomization.yaml\nresources:\n- account.yaml\n\
    -- apps/base/account.yaml\napiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: robot\n   namespace: web\n";

#[test]
fn a_syntax_error() {
    Transcript::new(&Tree::new(SYNTAX_ERROR)).run("build apps/web").assert_snapshot("error-syntax");
}

fn assert_paths(tree: &Tree, snapshot: &str) {
    Transcript::new(tree)
        .run("build apps/web")
        .run(&format!("build {}/apps/web", tree.root.display()))
        .run_in("apps", "build web")
        .run_in("apps/web", "build")
        .run_in("../home", "build ../tree/apps/web")
        .assert_snapshot(snapshot);
}

#[test]
fn paths_inside_a_repository() {
    let tree = Tree::new(SYNTAX_ERROR);
    tree.init_repository();
    assert_paths(&tree, "paths-inside-git");
}

#[test]
fn paths_outside_a_repository() {
    assert_paths(&Tree::new(SYNTAX_ERROR), "paths-outside-git");
}

#[test]
fn an_unset_variable() {
    let tree = Tree::shop();
    tree.edit("app/site.conf", "${REGION}", "${REGOIN}");
    Transcript::new(&tree).run("build --offline app").assert_snapshot("error-unset-variable");
}

#[test]
fn a_missing_source_of_variables() {
    let tree = Tree::shop();
    tree.remove("cluster/cluster-vars.yaml");
    Transcript::new(&tree).run("build --offline app").run("build app").assert_snapshot("error-missing-source");
}

#[test]
fn a_missing_file_or_folder() {
    let tree = Tree::shop();
    tree.edit("app/kustomization.yaml", "web.yaml", "wbe.yaml");
    Transcript::new(&tree)
        .run("build --offline app")
        .run("build --offline apq")
        .run("build --offline app --kustomization-file cluster/shop.yml")
        .run("build --offline cluster")
        .assert_snapshot("error-missing-file");
}

#[test]
fn an_ambiguous_kustomization() {
    let tree = Tree::shop();
    tree.write("cluster/staging.yaml", kustomization("staging", "./app", "namePrefix: staging-"));
    Transcript::new(&tree)
        .run("build --offline app")
        .run("build --offline app --kustomization stagin")
        .assert_snapshot("error-ambiguous-kustomization");
}

#[test]
fn mistakes_in_a_kustomization() {
    let account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: robot\n";
    let tree = Tree::new(&format!(
        "-- field/kustomization.yaml\nresorces: []\n\
         -- duplicate/kustomization.yaml\nresources: [a.yaml, b.yaml]\n\
         -- duplicate/a.yaml\n{account}-- duplicate/b.yaml\n{account}\
         -- patch/kustomization.yaml\nresources: [a.yaml]\npatches: [{{path: patch.yaml}}]\n\
         -- patch/a.yaml\n{account}-- patch/patch.yaml\n{}\
         -- outside/kustomization.yaml\nresources: [../patch/a.yaml]\n\
         -- circle/kustomization.yaml\nresources: [inner]\n-- circle/inner/kustomization.yaml\nresources: [..]\n\
         -- secret/kustomization.yaml\nsecretGenerator: [{{name: s, literals: [k=hunter2, k=hunter2]}}]",
        account.replace("robot", "robto")
    ));
    let mut transcript = Transcript::new(&tree);
    for folder in ["field", "duplicate", "patch", "outside", "circle", "secret"] {
        transcript.run(&format!("build {folder}"));
    }
    transcript.assert_snapshot("error-kustomization");
}

#[test]
fn no_cluster() {
    Transcript::new(&Tree::shop())
        .run("apply app")
        .run("diff app")
        .run("apply app --kubeconfig missing")
        .assert_snapshot("error-no-cluster");
}
