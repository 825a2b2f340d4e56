//! Which runs share an inventory, and where it is kept.

use super::{config_map, config_maps, flux_file};
use crate::support::{Output, Space, deployment, eventually};

fn inventories(space: &Space) -> usize {
    space.kubectl("get configmaps -l kustomize-watch/inventory -o name").stdout.lines().count()
}

fn set_namespace(space: &Space, namespace: &str) {
    let rest = space.read("kustomization.yaml");
    let rest: Vec<&str> = rest.lines().filter(|line| !line.starts_with("namespace:")).collect();
    space.write("kustomization.yaml", format!("namespace: {namespace}\n{}\n", rest.join("\n")));
}

#[test]
#[ignore = "needs a cluster and git"]
fn repositories_from_one_template_have_one_each() {
    let space = Space::new("");
    space.commit();
    for name in ["shop", "blog"] {
        space.run(&format!("git clone --quiet . ../{name}")).ok();
        space.run(&format!("git -C ../{name} remote set-url origin git@git.test:{}/{name}.git", space.namespace)).ok();
        space.add(&config_maps(&[name]).replace("-- ", &format!("-- ../{name}/")));
        space.ours(&format!("apply --prune ../{name}")).ok();
    }
    assert_eq!(space.names("configmaps"), ["blog", "shop"]);
    // Another spelling of the remote, in another place, is the same repository.
    space.run("cp -r ../shop ../copy").ok();
    space.run(&format!("git -C ../copy remote set-url origin https://git.test/{}/shop", space.namespace)).ok();
    space.ours("delete --yes ../copy").ok();
    assert_eq!(space.names("configmaps"), ["blog"]);
}

#[test]
#[ignore = "needs a cluster and git"]
fn a_git_that_fails_is_an_error() {
    let space = Space::new(&config_maps(&["one"]));
    space.commit();
    let mut command = space.our_command("apply");
    Output::of(command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), "").exits(1).stderr_has("dubious ownership");
    assert_eq!(space.kubectl("get configmaps -o name").stdout, "");
}

#[test]
#[ignore = "needs a cluster"]
fn each_namespace_flag_has_its_own() {
    let (fixed, first, second) = (Space::new(&config_maps(&["one", "two"])), Space::new(""), Space::new(""));
    fixed.edit("two.yaml", "name: two", &format!("name: two, namespace: {}", fixed.namespace));
    for user in [&first, &second] {
        fixed.ours(&format!("apply --prune -n {}", user.namespace)).ok();
    }
    assert_eq!([first.names("configmaps"), second.names("configmaps")], [["one"], ["one"]]);
    fixed.ours(&format!("delete --yes -n {}", first.namespace)).ok();
    assert!(!first.has("configmap/one") && second.has("configmap/one") && fixed.has("configmap/two"));
    fixed.ours(&format!("delete --yes -n {}", second.namespace)).ok();
    for space in [&fixed, &first, &second] {
        assert_eq!(space.kubectl("get configmaps -o name").stdout, "");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_flag_that_decides_nothing_is_refused() {
    let space = Space::new(&config_maps(&["one"]));
    set_namespace(&space, &space.namespace);
    for (verb, code) in [("apply", 1), ("diff", 2), ("delete --yes", 1)] {
        space.ours(&format!("{verb} -n default")).exits(code).stderr_has("no object is in the namespace default");
    }
    assert!(!space.has("configmap/one"));
    space.ours(&format!("apply -n {}", space.namespace)).ok();
}

#[test]
#[ignore = "needs a cluster"]
fn a_run_that_is_refused_for_its_namespace_flag_takes_nothing_over() {
    let space = Space::new(&config_maps(&["one"]));
    set_namespace(&space, &space.namespace);
    space.ours("apply").ok();
    for verb in ["apply", "delete --yes"] {
        let refused = space.ours(&format!("{verb} -n default --inventory {}", space.namespace)).exits(1);
        refused.stderr_has("no object is in the namespace default").never_says("takes over");
    }
    space.ours("delete --yes").ok().stdout_has("/one deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn a_name_takes_over_the_inventory_of_the_folder() {
    let space = Space::new(&(config_map("one") + &config_map("two")).replace("-- ", "-- app/"));
    let named = format!("--inventory {}", space.namespace);
    space.ours("apply app").ok();
    space.ours(&format!("diff app {named}")).ok().stderr_has("would take over");
    space.ours(&format!("apply app {named}")).ok().stderr_has("takes over");
    assert_eq!(inventories(&space), 1);
    space.run("mv app moved").ok();
    space.remove("moved/two.yaml");
    space.ours(&format!("apply moved --prune {named}")).ok().stdout_has("/two deleted");
    space.ours(&format!("delete moved --yes {named}")).ok();
    assert_eq!(space.kubectl("get configmaps -o name").stdout, "");
}

#[test]
#[ignore = "needs a cluster"]
fn it_follows_its_objects_and_leaves_nothing_behind() {
    let (old, new) = (Space::with_app(), Space::new(""));
    set_namespace(&old, &old.namespace);
    old.ours("apply").ok();
    set_namespace(&old, &new.namespace);
    old.ours("apply --prune").ok();
    assert_eq!([inventories(&old), inventories(&new)], [0, 1]);
    // That the new Deployment has the same name in it is no use of the old ConfigMap.
    eventually("the old ReplicaSet to go", || old.names("replicasets").is_empty());
    old.ours("apply --prune").ok();
    assert_eq!(old.kubectl("get configmaps,deployments -o name").stdout, "");
    old.ours("delete --yes").ok();
    assert_eq!(new.kubectl("get configmaps,deployments -o name").stdout, "");
}

#[test]
#[ignore = "needs a cluster"]
fn saved_patch_values_move_with_it() {
    let (old, new) = (Space::new(&config_maps(&["one", "two"])), Space::new(""));
    let theirs = Space::new("");
    theirs.apply("helm", &deployment("web", "config"));
    let patch = format!(
        "{{apiVersion: apps/v1, kind: Deployment, spec: {{minReadySeconds: 7}}, metadata: \
         {{name: web, namespace: {}, annotations: {{kustomize-watch/patch-only: 'true'}}}}}}",
        theirs.namespace,
    );
    old.write("patch.yaml", patch);
    old.append("kustomization.yaml", "- patch.yaml\n");
    for name in ["one", "two"] {
        old.edit(&format!("{name}.yaml"), "metadata: {", &format!("metadata: {{namespace: {}, ", old.namespace));
    }
    old.ours("apply").ok();
    for name in ["one", "two"] {
        old.edit(&format!("{name}.yaml"), &old.namespace, &new.namespace);
    }
    old.ours("apply --prune").ok();
    assert_eq!(old.kubectl("get configmaps,secrets -o name").stdout, "");
    assert_eq!(theirs.get("deployment/web")["spec"]["minReadySeconds"], 7);
    old.ours("delete --yes").ok();
    assert!(theirs.get("deployment/web")["spec"]["minReadySeconds"].is_null());
    assert_eq!(new.kubectl("get configmaps,secrets -o name").stdout, "");
}

#[test]
#[ignore = "needs a cluster"]
fn without_one_nothing_is_pruned() {
    let space = Space::new("-- kustomization.yaml\nconfigMapGenerator: [{name: config, literals: [a=one]}]");
    let mut watch = space.watch("--no-inventory");
    for value in [("one", "two"), ("two", "three")] {
        space.edit("kustomization.yaml", value.0, value.1);
        watch.expect_success();
    }
    assert_eq!((space.names("configmaps").len(), inventories(&space)), (3, 0));
}

#[test]
#[ignore = "needs a cluster"]
fn a_name_leaves_another_deployment_of_the_folder_alone() {
    let space = Space::new(&config_maps(&["shared", "web"]));
    space.edit("web.yaml", "name: web", "name: 'web-${BRANCH}'");
    space.ours("apply --prune --set BRANCH=main").ok();
    let named = |branch: &str| format!("--set BRANCH={branch} --inventory {}-{branch}", space.namespace);
    space.ours(&format!("apply --prune {}", named("one"))).ok().stderr_has("is left alone");
    space.ours(&format!("delete --yes {}", named("never"))).ok();
    assert_eq!(space.names("configmaps"), ["shared", "web-main", "web-one"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_named_stream_has_one_in_each_namespace() {
    let (first, second) = (Space::new(""), Space::new(""));
    for Space { namespace, .. } in [&first, &second] {
        let object = format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: one, namespace: {namespace}}}}}");
        first.ours_with(&format!("apply - --prune --inventory {} -n {namespace}", first.namespace), &object).ok();
    }
    assert!(first.has("configmap/one") && second.has("configmap/one"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_that_both_use_does_not_make_two_copies_one() {
    let (shared, own) = (Space::new(&config_maps(&["one", "two"])), Space::new(""));
    shared.edit("two.yaml", "name: two", "name: two, namespace: '${SHARED}'");
    for user in [&shared, &own, &shared] {
        shared.ours(&format!("apply --prune --set SHARED={} -n {}", shared.namespace, user.namespace)).ok();
    }
    assert!(shared.has("configmap/one") && own.has("configmap/one"));
}

#[test]
#[ignore = "needs a cluster"]
fn specs_of_one_name_from_two_files_have_one_each() {
    let (staging, production) = (Space::new(&config_maps(&["one"])), Space::new(""));
    for Space { namespace, .. } in [&staging, &production] {
        let spec = flux_file(&format!("prune: true, targetNamespace: {namespace}"));
        staging.add(&spec.replace("flux.yaml", &format!("{namespace}.yaml")).replace("@NS@", &staging.namespace));
        staging.ours(&format!("apply --kustomization-file {namespace}.yaml")).ok();
    }
    assert!(staging.has("configmap/one") && production.has("configmap/one"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_flag_still_reaches_what_it_has_left_behind() {
    let (fixed, own) = (Space::new(&config_maps(&["one", "two"])), Space::new(""));
    fixed.edit("two.yaml", "name: two", &format!("name: two, namespace: {}", fixed.namespace));
    let apply = format!("apply --prune -n {}", own.namespace);
    fixed.ours(&apply).ok();
    fixed.edit("kustomization.yaml", "- one.yaml\n", "");
    fixed.ours(&apply).ok().stdout_has("/one deleted");
    fixed.ours("delete --yes").ok().stdout_has("/two deleted");
}

#[test]
#[ignore = "needs a cluster and git"]
fn a_new_clone_at_the_same_path_leaves_the_namespace_of_the_last_one_alone() {
    let (first, second) = (Space::new(&config_maps(&["one"])), Space::new(""));
    first.commit();
    for Space { namespace, .. } in [&first, &second] {
        first.run("git clone --quiet . ../job").ok();
        first.append("../job/kustomization.yaml", &format!("namespace: {namespace}\n"));
        first.ours("apply --prune ../job").ok();
        first.remove("../job");
    }
    assert!(first.has("configmap/one") && second.has("configmap/one"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_that_places_nothing_is_no_part_of_the_identity() {
    let role = |name| {
        format!(
            "-- {name}.yaml\n{{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {{name: @NS@-{name}}}}}\n"
        )
    };
    let (space, other) = (Space::new(&(role("one") + &role("two"))), Space::new(""));
    space.ours(&format!("apply -n {}", other.namespace)).ok();
    space.remove("two.yaml");
    space.ours("apply --prune").ok().stdout_has("-two deleted");
    space.ours("delete --yes").ok().stdout_has("-one deleted");
    assert_eq!([inventories(&space), inventories(&other)], [0, 0]);
}

#[test]
#[ignore = "needs a cluster and git"]
fn a_worktree_is_its_repository_even_with_no_remote() {
    let space = Space::new(&config_maps(&["one", "two"]));
    space.commit();
    space.ours("apply").ok();
    space.run("git worktree add --quiet ../branch").ok();
    space.edit("../branch/kustomization.yaml", "- two.yaml\n", "");
    space.ours("apply --prune ../branch").ok().stdout_has("/two deleted");
    space.ours("delete --yes").ok().stdout_has("/one deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn a_name_that_comes_with_a_new_namespace_says_what_it_leaves_behind() {
    let (old, new) = (Space::new(&config_maps(&["one"])), Space::new(""));
    set_namespace(&old, &old.namespace);
    old.ours("apply").ok();
    set_namespace(&old, &new.namespace);
    old.ours(&format!("apply --prune --inventory {}", old.namespace)).ok().stderr_has("is left alone");
    assert!(old.has("configmap/one") && new.has("configmap/one"));
}
