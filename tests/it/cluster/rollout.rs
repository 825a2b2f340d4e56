//! Waiting for objects to become ready. The tests write the status that a kubelet would.

use serde_json::{Value, json};

use super::flux_file;
use crate::support::{Space, Watch, deployment, eventually};

pub fn ready() -> Value {
    json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}], "containerStatuses": null})
}

pub fn waiting(reason: &str, message: &str) -> Value {
    let state = json!({"waiting": {"reason": reason, "message": message}});
    json!({"containerStatuses": [{"name": "main", "image": "web:1", "imageID": "", "ready": false, "restartCount": 0, "state": state}]})
}

fn with_one_pod(kind: &str, more_files: &str) -> Space {
    let workload = deployment("web", "none").replace("Deployment", kind).replace("replicas: 0", "replicas: 1");
    Space::new(&format!("-- kustomization.yaml\nresources: [web.yaml]\n-- web.yaml\n{workload}{more_files}"))
}

fn assert_waits_for_its_pod(space: &Space, kind: &str) {
    let mut apply = Watch::start(space, "apply --wait");
    space.set_pod_status("app=web", &waiting("ImagePullBackOff", "not found"));
    apply.expect_stderr("cannot pull the image").output().never_says("rolled out");
    space.set_pod_status("app=web", &ready());
    apply.end().ok().stdout_has(&format!("✔ {kind}"));
}

#[test]
#[ignore = "needs a cluster"]
fn apply_waits_for_deployments_and_stateful_sets() {
    for kind in ["Deployment", "StatefulSet"] {
        assert_waits_for_its_pod(&with_one_pod(kind, ""), kind);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn apply_waits_for_a_daemon_set() {
    let space = with_one_pod("DaemonSet", "");
    space.apply("kubelet", "{apiVersion: v1, kind: Node, metadata: {name: @NS@, labels: {test: @NS@}}}");
    space.edit("web.yaml", "  replicas: 1\n", "");
    // With no kubelet, the node keeps its taint.
    let placement =
        format!("      nodeSelector: {{test: {}}}\n      tolerations: [{{operator: Exists}}]\n", space.namespace);
    space.append("web.yaml", &placement);
    space.ours("apply").ok();
    eventually("the node to be counted", || space.get("daemonset/web")["status"]["desiredNumberScheduled"] == 1);
    assert_waits_for_its_pod(&space, "DaemonSet");
}

#[test]
#[ignore = "needs a cluster"]
fn a_job_ends_in_success_or_failure() {
    let run_until = |phase: &str| {
        let space = with_one_pod("Job", "");
        space.edit("web.yaml", "apps/v1", "batch/v1");
        space.edit("web.yaml", "replicas: 1\n  selector: {matchLabels: {app: web}}", "backoffLimit: 0");
        space.append("web.yaml", "      restartPolicy: Never\n");
        let mut apply = Watch::start(&space, "apply --wait");
        space.set_pod_status("app=web", &json!({"phase": phase}));
        apply.end()
    };
    run_until("Succeeded").ok().stdout_has("✔ Job");
    run_until("Failed").exits(1).stderr_has("BackoffLimitExceeded").never_says("rolled out");
}

#[test]
#[ignore = "needs a cluster"]
fn a_stuck_rollout_says_why_and_does_not_hold_up_the_next_save() {
    let space = with_one_pod("Deployment", "");
    let mut watch = space.watch("");
    let unschedulable = json!({"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "0/3 nodes"}]});
    for (status, why) in [
        (unschedulable, "0/3 nodes"),
        (waiting("ImagePullBackOff", "not found"), "cannot pull the image web:1"),
        (waiting("CreateContainerConfigError", "couldn't find key PORT"), "find key PORT"),
        (waiting("CrashLoopBackOff", "back-off"), "keeps crashing"),
    ] {
        space.set_pod_status("app=web", &json!({"conditions": null}));
        space.set_pod_status("app=web", &status);
        watch.expect_stderr(why);
    }
    space.edit("web.yaml", "{labels: {app: web}}", "{labels: {app: web, revision: second}}");
    watch.expect_stdout("1 applied").output().never_says("rolled out");
    space.set_pod_status("revision=second", &ready());
    watch.expect_stdout("rolled out");
}

#[test]
#[ignore = "needs a cluster"]
fn the_spec_can_ask_for_a_wait_and_set_its_timeout() {
    for wait in ["wait: true", "healthChecks: [{apiVersion: apps/v1, kind: Deployment, name: web, namespace: @NS@}]"] {
        let space = with_one_pod("Deployment", &flux_file(&format!("prune: false, timeout: 1s, {wait}")));
        space.ours("apply --kustomization-file flux.yaml").exits(1).stderr_has("not ready after 1s");
        space.ours("apply --kustomization-file flux.yaml --wait=false").ok();
    }
}

#[test]
#[ignore = "needs a cluster and flux"]
fn a_helm_release_is_ready_when_its_condition_says_so() {
    let space = Space::new(
        "-- kustomization.yaml\nresources: [release.yaml]\n-- release.yaml\napiVersion: helm.toolkit.fluxcd.io/v2\n\
         kind: HelmRelease\nmetadata: {name: web}\nspec: {interval: 1h, chartRef: {kind: OCIRepository, name: web}}",
    )
    .with_flux();
    let status = |status: &str, message: &str| {
        let condition = json!({"type": "Ready", "status": status, "reason": "Test", "message": message,
            "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"});
        space.set_status("helmrelease/web", &json!({"observedGeneration": 1, "conditions": [condition]}));
    };
    let mut apply = Watch::start(&space, "apply --wait");
    eventually("the release", || space.has("helmrelease/web"));
    status("False", "chart is missing");
    apply.expect_stderr("chart is missing");
    status("True", "installed");
    apply.end().ok();
}
