//! Health after a rollout, and logs. The API server fetches those from a stand-in kubelet.

use serde_json::{Value, json};

use super::terminal::on_terminal;
use crate::support::{Kubelet, Space, Watch, deployment, eventually};

const PASSWORD: &str = "correct-horse-battery";

fn with_kubelet() -> (Space, Kubelet) {
    let workload = deployment("web", "none").replace("replicas: 0", "replicas: 1") + "      nodeName: @NS@\n";
    let space = Space::new(&format!(
        "-- kustomization.yaml\nresources: [web.yaml]\n\
         secretGenerator: [{{name: db, literals: [password={PASSWORD}]}}]\n-- web.yaml\n{workload}"
    ));
    let kubelet = Kubelet::start(&space);
    (space, kubelet)
}

fn await_pod(space: &Space, other_than: &str) -> String {
    let find = || space.names("pods").into_iter().find(|name| name != other_than);
    eventually("a Pod", || find().is_some());
    find().unwrap()
}

fn set_container(space: &Space, pod: &str, restarts: u32, state: &Value, last_state: &Value) {
    let is_ready = state["running"].is_object();
    let container = json!({
        "name": "main", "image": "web:1", "imageID": "", "ready": is_ready, "restartCount": restarts,
        "state": state, "lastState": last_state,
    });
    let conditions = json!([{"type": "Ready", "status": if is_ready { "True" } else { "False" }}]);
    let status = json!({"phase": "Running", "conditions": conditions, "containerStatuses": [container]});
    space.set_status(&format!("pod/{pod}"), &status);
}

fn run(space: &Space, kubelet: &Kubelet, pod: &str, restarts: u32) {
    kubelet.start_container(pod);
    set_container(space, pod, restarts, &json!({"running": {}}), &json!({}));
}

#[test]
#[ignore = "needs a cluster"]
fn a_crash_after_the_rollout_is_told_with_its_evidence() {
    let (space, kubelet) = with_kubelet();
    let mut watch = space.watch("");
    let pod = await_pod(&space, "");
    run(&space, &kubelet, &pod, 0);
    watch.expect_stdout("rolled out");

    kubelet.log(&pod, &format!("cannot log in with {PASSWORD}"));
    let uid = &space.get(&format!("pod/{pod}"))["metadata"]["uid"];
    let event = json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": "probe"}, "type": "Warning",
        "reason": "Unhealthy", "message": "the probe has failed",
        "involvedObject": {"kind": "Pod", "namespace": space.namespace, "name": pod, "uid": uid},
    });
    space.apply("kubelet", &event.to_string());
    let ended = json!({"terminated": {"exitCode": 3, "reason": "Error", "message": "no database"}});
    set_container(&space, &pod, 1, &json!({"waiting": {"reason": "CrashLoopBackOff"}}), &ended);
    for evidence in ["keeps crashing", "exit code 3", "no database", "the probe has failed", "cannot log in with"] {
        watch.expect_stderr(evidence);
    }
    run(&space, &kubelet, &pod, 2);
    watch.expect_stderr("is ready again").output().never_says(PASSWORD);
}

#[test]
#[ignore = "needs a cluster"]
fn logs_go_on_through_restarts_and_rollouts_and_are_made_safe() {
    let (space, kubelet) = with_kubelet();
    let mut watch = space.watch("--logs");
    let first = await_pod(&space, "");
    run(&space, &kubelet, &first, 0);
    kubelet.log(&first, &format!("\x1b]0;title\x07 uses {PASSWORD} now"));
    watch.expect_stdout(&format!("{first}/main │")).expect_stdout(" now");
    run(&space, &kubelet, &first, 1);
    kubelet.log(&first, "second life");
    watch.expect_stdout("second life");

    space.edit("web.yaml", "web:1", "web:2");
    let second = await_pod(&space, &first);
    run(&space, &kubelet, &second, 0);
    kubelet.log(&second, "new version");
    let said = watch.expect_stdout(&format!("{second}/main │ new version")).output();
    assert_eq!(said.stdout.matches("second life").count(), 1, "{said}");
    said.never_says(PASSWORD).never_says("\x1b").never_says("\x07");
}

#[test]
#[ignore = "needs a cluster and python"]
fn a_key_shows_the_logs_and_json_has_them_as_events() {
    let (space, kubelet) = with_kubelet();
    let (mut watch, mut press) = on_terminal(&space, "");
    let pod = await_pod(&space, "");
    run(&space, &kubelet, &pod, 0);
    kubelet.log(&pod, "listening");
    watch.expect_stdout("rolled out").output().never_says("listening");
    press("l");
    watch.expect_stdout("│ listening");
    press("q");
    watch.expect_stdout("status 0");
    Watch::start(&space, "--logs -o json").expect_stdout(r#""event":"log""#).expect_stdout("listening");
}

#[test]
#[ignore = "needs a cluster"]
fn a_quick_restart_and_a_lasting_loss_of_readiness_are_told() {
    let (space, kubelet) = with_kubelet();
    let mut watch = space.watch("");
    let pod = await_pod(&space, "");
    run(&space, &kubelet, &pod, 0);
    watch.expect_stdout("rolled out");
    kubelet.log(&pod, "last words");
    let killed = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled"}});
    set_container(&space, &pod, 1, &json!({"running": {}}), &killed);
    watch.expect_stderr("exit code 137 (OOMKilled)").expect_stderr("last words").expect_stderr("is ready again");

    space.set_status(&format!("pod/{pod}"), &json!({"conditions": [{"type": "Ready", "status": "False"}]}));
    let mut later = space.watch("");
    for watch in [&mut watch, &mut later] {
        watch.expect_stderr("not ready: 0 of 1");
    }
    run(&space, &kubelet, &pod, 1);
    later.expect_stderr("is ready again");
}
