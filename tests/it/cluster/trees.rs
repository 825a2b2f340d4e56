//! `--recursive` against a cluster, and several folders in one watch.

use rustix::process::Signal;
use serde_json::json;

use super::rollout::ready;
use crate::support::{ControlPlane, Space, Watch, deployment, eventually};

/// A Kustomization in `cluster`, with more fields of its spec, and its folder with a ConfigMap of its name.
pub fn member(name: &str, fields: &str) -> String {
    format!(
        "\n-- cluster/{name}.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: {name}, namespace: @NS@}}\n\
         spec: {{interval: 1h, prune: true, path: ./{name}, sourceRef: {{kind: GitRepository, name: repo}}, {fields}}}\n\
         -- {name}/config.yaml\n\
         {{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: @NS@}}, data: {{a: b}}}}\n"
    )
}

fn after(name: &str) -> String {
    format!("dependsOn: [{{name: {name}}}]")
}

/// `apps` depends on `infra`, and `other` on nothing.
fn files(fields_of_infra: &str) -> String {
    member("apps", &after("infra")) + &member("infra", fields_of_infra) + &member("other", "")
}

fn repository(space: Space) -> Space {
    space.init_repository();
    space
}

fn with_database(fields_of_infra: &str) -> Space {
    let database =
        deployment("db", "none").replace("replicas: 0", "replicas: 1").replace("name: db", "name: db, namespace: @NS@");
    repository(Space::new(&format!("{}-- infra/db.yaml\n{database}", files(fields_of_infra))))
}

fn version(space: &Space, name: &str) -> u64 {
    space.get(&format!("configmap/{name}"))["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs a cluster"]
fn a_bare_cluster_comes_up_in_order_and_goes_down_in_reverse() {
    let plane = ControlPlane::new();
    let space = repository(plane.space(&files("")));
    space.ours("diff -r cluster").exits(1).stdout_has("name: apps").stdout_has("name: other");
    space.ours("apply -r cluster").ok();
    assert!(version(&space, "infra") < version(&space, "apps"));
    space.ours("diff -r cluster").ok();

    let inventories = || space.kubectl("get configmaps -A -l kustomize-watch/inventory -o name").stdout;
    let of_tree = inventories();
    space.remove("other/config.yaml");
    space.write("other/new.yaml", space.read("apps/config.yaml").replace("apps", "new"));
    space.ours("apply other").ok();
    assert_eq!(space.names("configmaps"), ["apps", "infra", "new"]);
    assert_eq!(inventories(), of_tree);

    let said = space.ours("delete -r cluster --yes").ok().stdout;
    assert!(said.find("/apps deleted").unwrap() < said.find("/infra deleted").unwrap(), "{said}");
    assert_eq!(space.kubectl("get configmaps -o name").stdout, "");
}

#[test]
#[ignore = "needs a cluster and flux"]
fn no_kustomization_is_created_that_flux_would_then_apply() {
    let withheld = member("later", "suspend: true") + &member("far", "kubeConfig: {secretRef: {name: far}}");
    let space = repository(Space::new(&(files("") + &withheld)).with_flux());
    space.ours("apply -r cluster").ok();
    assert_eq!(space.names("configmaps"), ["apps", "infra", "other"]);
    assert_eq!(space.kubectl("get kustomizations -o name").stdout, "");
}

#[test]
#[ignore = "needs a cluster"]
fn a_failure_holds_back_only_its_dependents_until_a_save_mends_it() {
    for (right, wrong, why) in
        [("kind: ConfigMap", "kind: [", "cannot be rendered"), ("{a: b}", "{a/: b}", "has failed")]
    {
        let space = repository(Space::new(&files("")));
        space.edit("infra/config.yaml", right, wrong);
        let held = format!("{0}/apps is held back: its dependency {0}/infra {why}", space.namespace);
        space.ours("apply -r cluster").exits(1).stdout_has(&held);
        assert_eq!(space.names("configmaps"), ["other"]);
        let mut watch = Watch::start(&space, "-r cluster");
        watch.expect_stdout(&held);
        space.edit("infra/config.yaml", wrong, right);
        eventually("the rest", || space.names("configmaps") == ["apps", "infra", "other"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_circle_is_named_and_the_rest_is_applied() {
    let space = repository(Space::new(&files(&after("apps"))));
    space.ours("apply -r cluster").exits(1).stdout_has("circle");
    assert_eq!(space.names("configmaps"), ["other"]);
}

#[test]
#[ignore = "needs a cluster"]
fn health_gates_dependents_unless_waiting_is_off() {
    let check = "healthChecks: [{apiVersion: apps/v1, kind: Deployment, name: db, namespace: @NS@}]";
    for (fields, command) in [("wait: true", "apply"), (check, "watch")] {
        let space = with_database(fields);
        let mut run = Watch::start(&space, &format!("{command} -r cluster"));
        run.expect_stdout("/apps waits");
        eventually("the independent one", || space.has("configmap/other"));
        assert!(!space.has("configmap/apps"));
        space.set_pod_status("app=db", &ready());
        eventually("the dependent", || space.has("configmap/apps"));
    }
    let space = with_database("wait: true");
    space.ours("apply -r cluster --wait=false").ok();
    assert!(space.has("configmap/apps"));

    let space = with_database("wait: true, timeout: 1s");
    space.ours("apply -r cluster").exits(1).stdout_has("/apps is held back");
    assert_eq!(space.names("configmaps"), ["infra", "other"]);
}

#[test]
#[ignore = "needs a cluster"]
fn expressions_gate_dependents() {
    let rule = "wait: true, healthCheckExprs: [{apiVersion: v1, kind: ConfigMap, current: \"data.state == 'up'\"}]";
    let space = repository(Space::new(&files(rule)));
    let mut apply = Watch::start(&space, "apply -r cluster");
    apply.expect_stdout("/apps waits");
    assert!(!space.has("configmap/apps"));
    space.kubectl(r#"patch configmap/infra -p {"data":{"state":"up"}}"#);
    apply.end().ok();
    assert!(space.has("configmap/apps"));

    let condition = "dependsOn: [{name: infra, readyExpr: \"dep.spec.interval == self.spec.interval\"}]";
    let space = repository(Space::new(&(member("apps", condition) + &member("infra", ""))));
    space.edit("cluster/infra.yaml", "1h", "2h");
    space.ours("apply -r cluster").exits(1).stdout_has("/apps is held back");
    space.edit("cluster/infra.yaml", "2h", "1h");
    space.ours("apply -r cluster").ok();
}

#[test]
#[ignore = "needs a cluster"]
fn a_save_touches_only_what_it_affects_and_the_trees_variable_wins() {
    let uses = "postBuild: {substituteFrom: [{kind: ConfigMap, name: infra}]}";
    let space = repository(Space::new(&(member("apps", uses) + &member("infra", "") + &member("other", ""))));
    space.edit("apps/config.yaml", "{a: b}", "{a: 'is-${a}'}");
    space.apply("kubectl-kustomize-watch", &space.read("infra/config.yaml").replace("a: b", "a: old"));
    let mut watch = Watch::start(&space, "-r cluster");
    for _ in ["cluster", "apps", "infra", "other"] {
        watch.expect_success();
    }
    assert_eq!(space.get("configmap/apps")["data"]["a"], "is-b");
    space.edit("infra/config.yaml", "a: b", "a: c");
    eventually("the variable", || space.get("configmap/apps")["data"]["a"] == "is-c");
    space.add(&member("late", "").replace("@NS@", &space.namespace));
    eventually("a new Kustomization", || space.has("configmap/late"));
    let said = watch.stop(Signal::TERM).stdout;
    assert_eq!(said.matches("/other: ").count(), 1, "{said}");
}

#[test]
#[ignore = "needs a cluster and flux"]
fn beside_flux_only_the_kustomizations_that_change_are_held() {
    let space = repository(Space::new(&files("")).with_flux());
    space.commit();
    space.run("git remote add origin https://git.example.com/fleet").ok();
    let source = json!({
        "apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "GitRepository", "metadata": {"name": "repo"},
        "spec": {"interval": "1h", "url": "https://git.example.com/fleet"},
    });
    space.apply("flux", &source.to_string());
    for name in ["apps", "infra", "other"] {
        space.apply("kustomize-controller", &space.read(&format!("cluster/{name}.yaml")));
        space.apply("kustomize-controller", &space.ours(&format!("build {name} --owner-labels")).ok().stdout);
    }
    let held = || {
        ["apps", "infra", "other"].map(|name| space.get(&format!("kustomization/{name}"))["spec"]["suspend"] == true)
    };
    let mut watch = Watch::start(&space, "-r cluster --suspend");
    for _ in ["cluster", "apps", "infra", "other"] {
        watch.expect_success();
    }
    assert_eq!(held(), [false; 3]);
    space.edit("infra/config.yaml", "a: b", "a: c");
    eventually("the change", || space.get("configmap/infra")["data"]["a"] == "c");
    assert_eq!(held(), [false, true, false]);
    watch.stop(Signal::TERM);
    assert_eq!(held(), [false; 3]);
}

#[test]
#[ignore = "needs a cluster"]
fn applied_alone_a_kustomization_names_the_dependency_that_is_missing() {
    let space = repository(Space::new(&files("")));
    space.ours("apply apps").ok().stderr_has(&format!("depends on {}/infra", space.namespace));
    space.ours("apply infra").ok();
    space.ours("apply apps").ok().never_says("depends on");
}

#[test]
#[ignore = "needs a cluster"]
fn one_watch_takes_several_folders_and_a_broken_one_stops_no_other() {
    let space = Space::new(&files(""));
    let mut watch = Watch::start(&space, "apps other");
    watch.expect_success().expect_success();
    space.save("apps/config.yaml", "kind: [");
    watch.expect_stderr(&format!("cannot render {}/apps", space.namespace));
    space.edit("other/config.yaml", "a: b", "a: c");
    eventually("the change", || space.get("configmap/other")["data"]["a"] == "c");
    watch.stop(Signal::TERM);
    space.ours("delete other --yes").ok();
    assert_eq!(space.names("configmaps"), ["apps"]);
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_moves_to_a_broken_or_suspended_kustomization_stays() {
    for (fields, sibling, status) in [("", "kind: [", 1), ("suspend: true", "", 0)] {
        let space = repository(Space::new(&(member("old", "") + &member("new", fields))));
        let moved = space.read("old/config.yaml").replace("old", "moved");
        space.write("old/moved.yaml", &moved);
        space.ours("apply -r cluster").ok();
        space.remove("old/moved.yaml");
        space.write("new/moved.yaml", &moved);
        space.write("new/sibling.yaml", sibling);
        space.ours("apply -r cluster").exits(status).stdout_has("/moved kept");
        assert!(space.has("configmap/moved"));
        space.remove("new/moved.yaml");
        space.remove("new/sibling.yaml");
        space.ours("apply -r cluster").ok().stdout_has("/moved deleted");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_renamed_kustomization_is_told_how_to_take_its_objects_along() {
    let space = repository(Space::new(&member("old", "")));
    space.ours("apply -r cluster").ok();
    space.edit("cluster/old.yaml", "name: old", "name: new");
    let said = space.ours("apply -r cluster").ok().stderr_has("its old name or path").stderr;
    let advice = said.split('`').find_map(|part| part.strip_prefix("kubectl kustomize-watch ")).unwrap();
    space.ours(&format!("{advice} --yes")).ok();
    assert!(space.has("configmap/old"));
    space.ours("delete -r cluster --yes").ok();
    assert!(!space.has("configmap/old"));
}

#[test]
#[ignore = "needs a cluster"]
fn two_that_render_one_object_in_different_ways_are_named() {
    let space = repository(Space::new(&(member("one", "") + &member("two", ""))));
    space.write("two/config.yaml", space.read("one/config.yaml"));
    space.ours("apply -r cluster --warnings-as-errors").ok();
    space.edit("two/config.yaml", "a: b", "a: c");
    space.ours("apply -r cluster --warnings-as-errors").exits(1).stderr_has("in different ways");
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_that_two_share_goes_with_the_last() {
    let space = repository(Space::new(&(member("one", "") + &member("two", ""))));
    let copy = format!("{}-copy", space.namespace);
    space.write("two/config.yaml", space.read("one/config.yaml"));
    for name in ["one", "two"] {
        space.write(format!("{name}/namespace.yaml"), "{apiVersion: v1, kind: Namespace, metadata: {name: any}}");
    }
    space.ours(&format!("apply -r cluster --target-namespace {copy}")).ok();
    let delete = format!("delete -r cluster --target-namespace {copy} --yes --delete-protected");
    space.ours(&delete).ok().stdout_has(&format!("{copy} deleted"));
}

#[test]
#[ignore = "needs a cluster and flux"]
fn a_bootstrap_folder_comes_up_on_a_bare_cluster_and_then_has_no_difference() {
    let plane = ControlPlane::new();
    let space = repository(plane.space(&files("")));
    space.write("cluster/flux.yaml", space.run("flux install --export").ok().stdout);
    space.ours("apply -r cluster").ok();
    space.ours("diff -r cluster").ok();
    assert_eq!(space.kubectl("get kustomizations -A -o name").stdout, "");
}
