//! What is deleted, and above all what is not.

use rustix::process::Signal;

use super::apply::WIDGETS;
use super::{config_maps, flux_file};
use crate::support::{Space, eventually};

fn applied(names: &[&str]) -> Space {
    let space = Space::new(&config_maps(names));
    space.ours("apply").ok();
    space
}

fn unlist(space: &Space, name: &str) {
    space.edit("kustomization.yaml", &format!("- {name}.yaml\n"), "");
}

#[test]
#[ignore = "needs a cluster"]
fn a_superseded_config_map_stays_until_nothing_refers_to_it() {
    let space = Space::with_app();
    space.ours("apply").ok();
    eventually("a ReplicaSet", || space.names("replicasets").len() == 1);
    let first = space.names("replicasets").remove(0);
    space.write("app.env", "GREETING=second\n");
    space.ours("apply").ok();
    eventually("two ReplicaSets", || space.names("replicasets").len() == 2);
    assert_eq!(space.names("configmaps").len(), 2);

    space.kubectl(&format!("delete replicaset/{first}"));
    space.ours("apply").ok().stdout_has("deleted");
    assert_eq!(space.names("configmaps").len(), 1);
    space.write("app.env", "GREETING=third\n");
    space.ours("apply").ok();
    eventually("two ReplicaSets", || space.names("replicasets").len() == 2);
    space.kubectl("rollout undo deployment/web");
    assert_eq!(space.settings_of("web")["GREETING"], "second");
}

#[test]
#[ignore = "needs a cluster"]
fn a_pod_of_somebody_else_keeps_a_config_map() {
    let space = Space::new("-- kustomization.yaml\nconfigMapGenerator: [{name: c, literals: [a=old]}]");
    space.ours("apply").ok();
    let old = space.names("configmaps").remove(0);
    eventually("the service account", || space.has("serviceaccount/default"));
    let pod = format!("{{containers: [{{name: c, image: i}}], volumes: [{{name: v, configMap: {{name: {old}}}}}]}}");
    space.apply("other", &format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p}}, spec: {pod}}}"));
    space.edit("kustomization.yaml", "old", "new");
    space.ours("apply --prune").ok();
    assert!(space.names("configmaps").contains(&old));
    space.kubectl("delete pod/p");
    space.ours("apply --prune").ok().stdout_has(&format!("/{old} deleted"));
}

#[test]
#[ignore = "needs a cluster"]
fn revisions_jobs_and_applied_objects_keep_a_config_map_too() {
    let users = [
        "{apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: u}, revision: 1, data: {name: OLD}}",
        "{apiVersion: batch/v1, kind: Job, metadata: {name: u}, spec: {suspend: true, template: {spec: {restartPolicy: Never, \
         containers: [{name: c, image: i, envFrom: [{configMapRef: {name: OLD}}]}]}}}}",
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: u, annotations: {uses: OLD}}}",
    ];
    for user in users {
        let space = Space::new("-- kustomization.yaml\nconfigMapGenerator: [{name: c, literals: [a=old]}]");
        space.ours("apply").ok();
        let old = space.names("configmaps").remove(0);
        space.write("user.yaml", user.replace("OLD", &old));
        if user.contains("ServiceAccount") {
            space.append("kustomization.yaml", "resources: [user.yaml]\n");
        } else {
            space.kubectl("create -f user.yaml");
        }
        space.edit("kustomization.yaml", "a=old", "a=new");
        space.ours("apply").ok();
        assert!(space.names("configmaps").contains(&old), "{user}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_removed_object_goes_only_when_asked() {
    let space = applied(&["one", "two"]);
    unlist(&space, "two");
    space.ours("apply").ok().stdout_has("--prune");
    assert!(space.has("configmap/two"));
    space.ours("apply --prune").ok().stdout_has("/two deleted");
    assert_eq!(space.names("configmaps"), ["one"]);
}

#[test]
#[ignore = "needs a cluster"]
fn the_flux_spec_can_ask_too() {
    let space = Space::new(&(config_maps(&["one", "two"]) + &flux_file("prune: true")));
    space.ours("apply --kustomization-file flux.yaml").ok();
    unlist(&space, "two");
    space.ours("apply --kustomization-file flux.yaml --prune=false").ok();
    assert!(space.has("configmap/two"));
    space.ours("apply --kustomization-file flux.yaml").ok();
    assert!(!space.has("configmap/two"));
}

#[test]
#[ignore = "needs a cluster"]
fn only_what_we_created_is_deleted() {
    let space = Space::new(&config_maps(&["adopted", "kept", "marked", "ours", "recreated"]));
    space.apply("other", &space.read("adopted.yaml"));
    space.edit(
        "marked.yaml",
        "name: marked",
        "name: marked, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}",
    );
    space.ours("apply").ok();
    let mut copy = space.get("configmap/ours");
    space.kubectl("delete configmap/recreated");
    for name in ["bystander", "recreated"] {
        copy["metadata"] = serde_json::json!({"name": name, "labels": copy["metadata"]["labels"], "annotations": copy["metadata"]["annotations"]});
        space.apply("kubectl-kustomize-watch", &copy.to_string());
    }
    space.write("kustomization.yaml", "resources: [kept.yaml]");
    space.ours("apply --prune").ok();
    assert_eq!(space.names("configmaps"), ["adopted", "bystander", "kept", "marked", "recreated"]);
}

#[test]
#[ignore = "needs a cluster"]
fn protected_kinds_need_a_flag_of_their_own() {
    let space = Space::new(WIDGETS);
    let claim = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}";
    space.append(
        "all.yaml",
        &format!("---\n{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data}}, spec: {claim}}}\n"),
    );
    space.ours("apply").ok();
    space.ours("delete --yes").ok().stdout_has("--delete-protected");
    let protected = ["namespace/@NS@-new", "crd/widgets.@NS@.example.com", "-n @NS@-new pvc/data"];
    let is_alive = |what: &&str| space.has(what) && space.get(what)["metadata"]["deletionTimestamp"].is_null();
    assert!(protected.iter().all(is_alive) && !space.has("-n @NS@-new widgets.@NS@.example.com/one"));
    space.ours("delete --yes --delete-protected").ok();
    assert!(!protected.iter().any(is_alive));
}

#[test]
#[ignore = "needs a cluster"]
fn nothing_is_pruned_after_trouble() {
    let space = applied(&["one", "two"]);
    space.write("two.yaml", "# soon\n");
    space.ours("apply --prune").ok().stderr_has("two.yaml is empty");
    space.write("kustomization.yaml", "resources: []\n");
    space.ours("apply --prune").ok().stdout_has("0 applied, 0 unchanged");
    space.write("kustomization.yaml", "resources: [one.yaml, missing.yaml]\n");
    space.ours("apply --prune").exits(1).stderr_has("missing.yaml");
    space.remove("two.yaml");
    space.write("kustomization.yaml", "resources: [one.yaml]\n");
    space.edit("one.yaml", " data:", " dada:");
    space.ours("apply --prune").exits(1).stdout_has("/one failed");
    assert_eq!(space.names("configmaps"), ["one", "two"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_skipped_duplicate_is_never_pruned() {
    let space = applied(&["one", "two"]);
    space.write("copy.yaml", space.read("two.yaml").replace("a: b", "a: c"));
    space.append("kustomization.yaml", "- copy.yaml\n");
    space.edit("one.yaml", "a: b", "a: new");
    space.ours("apply --prune --duplicates skip").exits(1).stderr_has("copy.yaml");
    assert_eq!([&space.get("configmap/one")["data"]["a"], &space.get("configmap/two")["data"]["a"]], ["new", "b"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_deletes_once_the_inputs_are_quiet() {
    let space = Space::new(&config_maps(&["a", "b", "c", "d"]));
    let mut watch = space.watch("--prune");
    let uid = space.get("configmap/d")["metadata"]["uid"].clone();
    unlist(&space, "d");
    watch.expect_stdout("0 applied, 3 unchanged");
    // The deletion of `c` shows that the time for pruning has come and gone.
    space.write("kustomization.yaml", "resources: [a.yaml, b.yaml, d.yaml]\n");
    watch.expect_stdout("/c deleted").output().never_says("/d deleted");
    assert_eq!(space.get("configmap/d")["metadata"]["uid"], uid);
}

#[test]
#[ignore = "needs a cluster"]
fn removing_over_a_third_waits_for_consent() {
    let space = Space::new(&config_maps(&["a", "b", "c", "d"]));
    let mut watch = space.watch("--prune");
    space.write("kustomization.yaml", "resources: [a.yaml]\n");
    watch.expect_stderr("--yes").stop(Signal::TERM).ok();
    assert_eq!(space.names("configmaps").len(), 4);
    space.watch("--prune --yes").expect_stdout("deleted");
    eventually("the deletions", || space.names("configmaps") == ["a"]);
}

#[test]
#[ignore = "needs a cluster"]
fn delete_asks_first_and_leaves_nothing() {
    let space = Space::with_app();
    space.ours("apply").ok();
    space.ours("delete").exits(1).stderr_has("--yes");
    space.ours("delete --dry-run").ok().stdout_has("Deployment");
    assert!(space.has("deployment/web"));
    space.ours("delete --yes").ok();
    assert_eq!(space.kubectl("get configmaps,deployments -o name").stdout, "");
}
