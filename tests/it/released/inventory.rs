//! Inventories, for each way in which the release identified one. Nothing is deleted without its
//! entry, so a deletion proves that the inventory was found.

use super::fixture::{commit_with_fixed_history, commit_with_remote, left_by_release};
use crate::cluster::{config_maps, flux_file};
use crate::support::Space;

/// The ConfigMaps `adopted`, `one` and `two` in a folder.
fn add_folder(space: &Space, folder: &str) {
    space.add(&config_maps(&["adopted", "one", "two"]).replace("-- ", &format!("-- {folder}/")));
}

/// `adopted` is there before the release, which creates the others.
fn apply_folder(space: &Space, folder: &str, flags: &str) {
    space.apply("other", &space.read(&format!("{folder}/adopted.yaml")));
    space.ours(&format!("apply {folder} {flags}")).ok();
}

#[track_caller]
fn assert_prunes_and_deletes(space: &Space, folder: &str, flags: &str) {
    space.ours(&format!("apply {folder} {flags}")).ok().stdout_has("0 applied, 3 unchanged");
    space.write(format!("{folder}/kustomization.yaml"), "resources: [one.yaml]\n");
    space.ours(&format!("apply --prune {folder} {flags}")).ok().stdout_has("/two deleted");
    assert_eq!(space.names("configmaps"), ["adopted", "one"]);
    space.ours(&format!("delete --yes {folder} {flags}")).ok().stdout_has("/one deleted");
    // No inventory is left behind either.
    assert_eq!(space.kubectl("get configmaps -o name").stdout, "configmap/adopted\n");
}

/// The folder in a repository with a remote, as the release left it from another machine.
fn with_remote(name: &str) -> Space {
    let folder = format!("apps/{name}");
    let prepare = |space: &Space| {
        add_folder(space, &folder);
        commit_with_remote(space);
    };
    left_by_release(name, prepare, |space| apply_folder(space, &folder, ""))
}

#[test]
#[ignore = "needs a cluster and git"]
fn of_a_repository_with_a_remote() {
    assert_prunes_and_deletes(&with_remote("remote"), "apps/remote", "");
}

/// Its first commit is another one, so only the remote can tell.
#[test]
#[ignore = "needs a cluster and git"]
fn from_a_shallow_clone_over_ssh() {
    let space = with_remote("shallow");
    space.run(&format!("git clone --quiet --depth 1 file://{} ../clone", space.root.display())).ok();
    space.run("git -C ../clone remote set-url origin git@git.invalid:shop/released-shallow").ok();
    assert_prunes_and_deletes(&space, "../clone/apps/shallow", "");
}

#[test]
#[ignore = "needs a cluster and git"]
fn of_a_repository_with_no_remote() {
    let prepare = |space: &Space| {
        add_folder(space, "history");
        commit_with_fixed_history(space);
    };
    let space = left_by_release("history", prepare, |space| apply_folder(space, "history", ""));
    assert_prunes_and_deletes(&space, "history", "");
}

#[test]
#[ignore = "needs a cluster"]
fn of_a_folder_outside_git() {
    let space =
        left_by_release("no-git", |space| add_folder(space, "no-git"), |space| apply_folder(space, "no-git", ""));
    assert_prunes_and_deletes(&space, "no-git", "");
}

#[test]
#[ignore = "needs a cluster"]
fn with_a_name_from_another_folder() {
    const FLAGS: &str = "--inventory released-site";
    let prepare = |space: &Space| {
        add_folder(space, "before");
        add_folder(space, "after");
    };
    let space = left_by_release("named", prepare, |space| apply_folder(space, "before", FLAGS));
    assert_prunes_and_deletes(&space, "after", FLAGS);
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn under_a_flux_spec() {
    const FLAGS: &str = "--kustomization-file flux.yaml";
    let prepare = |space: &Space| {
        add_folder(space, "spec");
        space.add(&flux_file("prune: false").replace("@NS@", "flux-system").replace("path: ./,", "path: ./spec,"));
        commit_with_remote(space);
    };
    let space = left_by_release("spec", prepare, |space| apply_folder(space, "spec", FLAGS));
    assert_prunes_and_deletes(&space, "spec", FLAGS);
}

#[test]
#[ignore = "needs a cluster and git"]
fn with_a_generated_object() {
    let prepare = |space: &Space| {
        space.add("-- generated/kustomization.yaml\nconfigMapGenerator: [{name: config, literals: [a=old]}]");
        commit_with_remote(space);
    };
    let space = left_by_release("generated", prepare, |space| {
        space.ours("apply generated").ok();
    });
    let old = space.names("configmaps").remove(0);
    space.edit("generated/kustomization.yaml", "old", "new");
    // Without `--prune`, it goes only because its entry says that it was generated.
    space.ours("apply generated").ok().stdout_has(&format!("replaces {old}")).stdout_has(&format!("/{old} deleted"));
    assert_eq!(space.names("configmaps").len(), 1);
}

#[test]
#[ignore = "needs a cluster"]
fn of_several_parts() {
    const APPLY: &str = "apply - --inventory released-parts";
    let object =
        |n: usize| format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c{n:03}}}, data: {{a: b}}}}\n");
    let apply_all = |space: &Space| {
        space.ours_with(APPLY, &(0..203).map(object).collect::<String>()).ok();
    };
    let space = left_by_release("parts", |_| {}, apply_all);
    assert_eq!(space.get("configmaps -l kustomize-watch/inventory")["items"].as_array().unwrap().len(), 2);
    let one_of_each_part = object(0) + &object(202);
    space.ours_with(&format!("{APPLY} --prune"), &one_of_each_part).ok();
    assert_eq!(space.names("configmaps"), ["c000", "c202"]);
    space.ours_with("delete - --inventory released-parts --yes", &one_of_each_part).ok();
    assert_eq!(space.kubectl("get configmaps -o name").stdout, "");
}
