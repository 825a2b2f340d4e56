//! Requests that are spared, and that nothing is lost by that.

use serde_json::json;

use crate::support::{Space, eventually};

fn count(space: &Space, request: &str) -> usize {
    space.requests().iter().filter(|known| *known == request).count()
}

#[test]
#[ignore = "needs a cluster"]
fn a_new_status_is_no_reason_to_send_an_object_again_and_any_other_write_is() {
    let space = Space::with_app();
    space.edit("web.yaml", "{name: web}", "{name: web, labels: {tier: front}}");
    space.ours("apply").ok();
    space.set_status("deployment/web", &json!({"collisionCount": 1}));
    let writes = || count(&space, "patch deployments") + count(&space, "update configmaps");
    let before = writes();
    space.ours("apply").ok();
    assert_eq!(writes(), before);

    // Under our own name and within the second, nothing in `managedFields` shows these.
    let rendered = space.ours("build").ok().stdout;
    for (ours, theirs) in [("tier: front", "tier: back"), ("web:1", "web:2")] {
        space.apply("kubectl-kustomize-watch", &rendered.replace(ours, theirs));
        space.ours("apply").ok();
        assert!(space.kubectl("get deployment web -o yaml").stdout.contains(ours));
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_generated_object_that_a_save_finds_in_the_cluster_does_not_become_ours() {
    let space = Space::with_app();
    space.edit("app.env", "hello", "later");
    space.ours("apply --no-inventory").ok();
    let [theirs] = &space.names("configmaps")[..] else { panic!() };
    space.kubectl("delete deployment web");
    space.edit("app.env", "later", "hello");
    let mut watch = space.watch("");
    space.edit("app.env", "hello", "later");
    watch.expect_success();
    drop(watch);
    space.ours("delete --yes").ok();
    assert!(space.names("configmaps").contains(theirs));
}

#[test]
#[ignore = "needs a cluster"]
fn the_namespace_is_read_whole_only_when_an_old_object_has_left_the_history() {
    let space = Space::with_app();
    space.edit("web.yaml", "replicas: 0", "replicas: 0\n  revisionHistoryLimit: 1");
    let apply = |greeting: &str| {
        space.write("app.env", format!("GREETING={greeting}\n"));
        space.ours("apply --wait").ok();
    };
    apply("first");
    apply("second");
    assert_eq!((count(&space, "list replicasets"), count(&space, "list cronjobs")), (1, 0));
    apply("third");
    eventually("the oldest ReplicaSet to go", || space.names("replicasets").len() == 2);
    apply("third");
    assert_eq!(space.names("configmaps").len(), 2);
}

#[test]
#[ignore = "needs a cluster"]
fn a_generator_that_a_save_adds_is_entered_only_if_it_is_sent_and_has_its_successors_in_order() {
    let space = Space::with_app();
    let mut watch = space.watch("");
    let skipped = "{name: skipped, options: {annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}}";
    space.edit("kustomization.yaml", "app.env]}", &format!("app.env]}}, {{name: c, literals: [v=1]}}, {skipped}"));
    watch.expect_success();
    assert!(!space.kubectl("get configmaps -l kustomize-watch/inventory -o yaml").stdout.contains("skipped"));
    space.edit("kustomization.yaml", "v=1", "v=2");
    watch.expect_stdout("c-tgbt4k8gt8 created, replaces c-b2mtd45c88");
}
