//! Waiting for objects to become ready. The tests write the status that a kubelet would.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{config_maps, flux_file};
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

pub fn with_job(field: &str) -> Space {
    let space = with_one_pod("Job", "");
    space.edit("web.yaml", "apps/v1", "batch/v1");
    space.edit("web.yaml", "replicas: 1\n  selector: {matchLabels: {app: web}}", field);
    space.append("web.yaml", "      restartPolicy: Never\n");
    space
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
        let space = with_job("backoffLimit: 0");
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
fn the_spec_can_ask_for_a_wait() {
    for wait in ["wait: true", "healthChecks: [{apiVersion: apps/v1, kind: Deployment, name: web, namespace: @NS@}]"] {
        let space = with_one_pod("Deployment", &flux_file(&format!("prune: false, {wait}")));
        space.ours("apply --kustomization-file flux.yaml --timeout 1s").exits(1).stderr_has("not ready after 1s");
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

#[test]
#[ignore = "needs a cluster"]
fn a_job_that_is_gone_has_succeeded_only_if_it_has_a_ttl() {
    let removed_meanwhile = |field: &str| {
        let space = with_job(field);
        let mut apply = Watch::start(&space, "apply --wait -o json");
        apply.expect_stdout("running");
        // It stands still, so that it cannot see the Job in between. No TTL controller runs here.
        apply.signal(Signal::STOP);
        space.kubectl("delete job/web");
        apply.signal(Signal::CONT);
        (space, apply)
    };
    removed_meanwhile("ttlSecondsAfterFinished: 0").1.end().ok();
    removed_meanwhile("backoffLimit: 0").1.expect_stdout("it does not exist");
}

#[test]
#[ignore = "needs a cluster"]
fn a_crashing_pod_fails_a_stateful_set_at_once() {
    let space = with_one_pod("StatefulSet", "");
    let mut apply = Watch::start(&space, "apply --wait");
    let mut crashing = waiting("CrashLoopBackOff", "back-off");
    crashing["phase"] = "Running".into();
    space.set_pod_status("app=web", &crashing);
    apply.end().exits(1).stderr_has("keeps crashing");
}

#[test]
#[ignore = "needs a cluster"]
fn a_failed_pod_counts_as_ready_with_a_warning() {
    let space = Space::new(
        "-- pod.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: once, labels: {app: once}}, \
         spec: {restartPolicy: Never, containers: [{name: main, image: web}]}}",
    );
    eventually("the Pod's account", || space.has("serviceaccount/default"));
    let mut apply = Watch::start(&space, "apply --wait");
    space.set_pod_status("app=once", &json!({"phase": "Failed"}));
    apply.end().ok().stderr_has("has failed, which Flux counts as ready");
}

#[test]
#[ignore = "needs a cluster"]
fn a_terminating_object_fails_its_health_check() {
    let check =
        "targetNamespace: @NS@, healthChecks: [{apiVersion: v1, kind: ConfigMap, name: other, namespace: @NS@}]";
    let space = Space::new(&(config_maps(&["one"]) + &flux_file(check)));
    space.apply("admin", "{apiVersion: v1, kind: ConfigMap, metadata: {name: other, finalizers: [example.com/keep]}}");
    space.ours("apply --kustomization-file flux.yaml").ok();
    space.kubectl("delete configmap/other --wait=false");
    space.ours("apply --kustomization-file flux.yaml --timeout 1s").exits(1).stderr_has("it is being deleted");
}

#[test]
#[ignore = "needs a cluster and flux"]
fn a_kustomization_does_not_wait_on_itself() {
    let itself = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, name: app, namespace: @NS@}";
    for wait in ["wait: true".to_owned(), format!("healthChecks: [{itself}]")] {
        let spec = flux_file(&format!("prune: false, timeout: 1s, {wait}"));
        let space = Space::new(&format!("-- kustomization.yaml\nresources: [flux.yaml]{spec}")).with_flux();
        space.ours("apply --kustomization-file flux.yaml").ok().stdout_has("1 applied");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_health_check_of_an_unknown_kind_fails_by_itself() {
    let check = "targetNamespace: @NS@, healthChecks: [{apiVersion: example.com/v1, kind: Gadget, name: one}]";
    let space = Space::new(&(config_maps(&["one"]) + &flux_file(check)));
    let mut watch = space.watch("--kustomization-file flux.yaml");
    watch.expect_stderr("Gadget").expect_stderr("its health cannot be checked");
    watch.stop(Signal::TERM).ok().never_says("nothing");
    assert!(space.has("configmap/one"));
    space.ours("apply --kustomization-file flux.yaml").exits(1).stderr_has("1 object did not become ready");
}
