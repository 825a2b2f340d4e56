//! The keys that get a watch unblocked, each once and for the objects shown.

use serde_json::json;

use super::config_maps;
use super::rollout::with_job;
use super::terminal::on_terminal;
use crate::support::{Space, eventually};

#[test]
#[ignore = "needs a cluster and python"]
fn f_takes_over_a_conflict_once() {
    let space = Space::new(&config_maps(&["a", "b"]));
    let take = |name: &str| {
        space.apply(
            "other",
            &format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{a: theirs}}}}"),
        );
    };
    take("a");
    let (mut watch, mut press) = on_terminal(&space, "");
    watch.expect_stdout("press f").expect_stdout("1 failed");
    press("f");
    eventually("the field to be ours", || space.get("configmap/a")["data"]["a"] == "b");
    take("b");
    space.edit("b.yaml", "a: b", "a: mine");
    watch.expect_stdout("b.yaml changed").expect_stdout("press f");
    assert_eq!(space.get("configmap/b")["data"]["a"], "theirs");
    press("?");
    watch.expect_stdout("f  take over").expect_stdout("q  quit");
}

#[test]
#[ignore = "needs a cluster and python"]
fn x_recreates_what_cannot_be_changed() {
    let space = Space::new(&config_maps(&["a"]));
    space.edit("a.yaml", " data:", " immutable: true, data:");
    let (mut watch, mut press) = on_terminal(&space, "");
    watch.expect_stdout("1 applied");
    for (old, new) in [("b", "c"), ("c", "d")] {
        space.edit("a.yaml", &format!("a: {old}"), &format!("a: {new}"));
        watch.expect_stdout("a.yaml changed").expect_stdout("press x").expect_stdout("1 failed");
        assert_eq!(space.get("configmap/a")["data"]["a"], old);
        press("x");
        watch.expect_stdout("recreated");
        assert_eq!(space.get("configmap/a")["data"]["a"], new);
    }
}

#[test]
#[ignore = "needs a cluster and python"]
fn y_prunes_once_in_a_watch_that_does_not_prune() {
    let space = Space::new(&config_maps(&["a", "b", "c"]));
    let (mut watch, mut press) = on_terminal(&space, "");
    watch.expect_stdout("3 applied");
    space.save("kustomization.yaml", "resources: [a.yaml, b.yaml]\n");
    watch.expect_stdout("press y to delete");
    press("y");
    eventually("the deletion", || space.names("configmaps") == ["a", "b"]);
    space.save("kustomization.yaml", "resources: [a.yaml]\n");
    watch.expect_stdout("press y to delete");
    assert_eq!(space.names("configmaps"), ["a", "b"]);
}

#[test]
#[ignore = "needs a cluster and python"]
fn j_runs_a_failed_job_again() {
    let space = with_job("backoffLimit: 0");
    let (mut watch, mut press) = on_terminal(&space, "");
    space.set_pod_status("app=web", &json!({"phase": "Failed"}));
    watch.expect_stdout("press j");
    let failed = space.get("job/web")["metadata"]["uid"].clone();
    press("j");
    watch.expect_stdout("1 applied");
    let job = space.get("job/web");
    assert!(job["metadata"]["uid"].is_string() && job["metadata"]["uid"] != failed, "{job}");
}

#[test]
#[ignore = "needs a cluster and python"]
fn d_still_shows_the_last_change_after_r() {
    let space = Space::with_app();
    let (mut watch, mut press) = on_terminal(&space, "");
    watch.expect_success();
    space.save("app.env", "GREETING=later\n");
    watch.expect_success();
    press("r");
    watch.expect_success();
    press("d");
    watch.expect_stdout("+  GREETING: later");
}
