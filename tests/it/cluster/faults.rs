//! Outages and refusals: a watch says so, tries again, and loses no edit.

use std::net::TcpListener;

use rustix::process::Signal;

use super::config_maps;
use crate::support::{ControlPlane, Server, Space, Tree, Watch, eventually};

#[test]
#[ignore = "needs a cluster"]
fn a_watch_outlives_a_restart_and_a_hang_of_the_api_server() {
    let plane = ControlPlane::new();
    let space = plane.space(&Space::app());
    space.kubectl("create configmap vars --from-literal WORD=first");
    let mut watch = space.watch("--substitute-from configmap/vars --request-timeout 2s");

    plane.run("stop");
    space.write("app.env", "GREETING=during-${WORD}\n");
    watch.expect_stderr("cannot reach");
    plane.run("up");
    space.await_greeting("during-first");
    // The variable's watch has to start anew, from a version that the new server does not have.
    space.kubectl(r#"patch configmap/vars -p {"data":{"WORD":"second"}}"#);
    space.await_greeting("during-second");

    plane.signal_server("STOP");
    space.write("app.env", "GREETING=hung\n");
    watch.expect_stderr("did not answer");
    plane.signal_server("CONT");
    space.await_greeting("hung");
}

#[test]
fn throttling_is_retried_visibly() {
    let (tree, server) = (Tree::new(&Space::app()), Server::answering("429 Too Many Requests", ""));
    let mut watch = Watch::start(&tree, &format!("--server {}", server.url));
    watch.expect_stderr("429 Too Many").expect_stderr("trying again").expect_stderr("429 Too Many");
}

#[test]
fn what_a_server_answers_to_everything_decides_whether_it_is_asked_again() {
    let tree = Tree::new(&Space::app());
    for (status, body, cause) in [
        ("401 Unauthorized", "", "does not accept the credentials"),
        ("404 Not Found", "", "the server has no /api/v1"),
        ("200 OK", "<html>", "the server's answer is not JSON"),
        ("302 Found", "", "302 Found, which is not followed"),
        ("500 Oops", r#"{"reason": "InternalError", "message": "connection refused"}"#, "connection refused"),
    ] {
        let server = Server::answering(status, body);
        let mut watch = Watch::start(&tree, &format!("--server {}", server.url));
        watch.expect_stderr(cause).output().never_says("trying again");
    }
    for body in [r#"{"message": "in any words"}"#, r#"{"reason": "ServerTimeout", "message": "in any words"}"#] {
        let server = Server::answering("500 Oops", body);
        Watch::start(&tree, &format!("--server {}", server.url)).expect_stderr("in any words; trying again");
    }
}

#[test]
fn a_server_that_accepts_and_never_answers_is_given_up() {
    let (tree, silent) = (Tree::new(&Space::app()), TcpListener::bind("127.0.0.1:0").unwrap());
    for scheme in ["http", "https"] {
        let server = format!("--server {scheme}://{} --insecure-skip-tls-verify", silent.local_addr().unwrap());
        tree.ours(&format!("apply {server} --request-timeout 100ms")).exits(1).stderr_has("did not answer in 100ms");
    }
}

/// An app, and a service account whose token the user `dev` has.
fn with_robot() -> Space {
    let space = Space::with_app();
    space.kubectl("create serviceaccount robot");
    space.kubectl("create rolebinding robot --clusterrole cluster-admin --serviceaccount @NS@:robot");
    log_in(&space);
    space.await_dev_may("patch deployments");
    space
}

fn log_in(space: &Space) {
    let token = space.kubectl("create token robot").stdout;
    space.kubectl(&format!("config set-credentials dev --token {token} {}", space.as_dev()));
}

fn expire_token(space: &Space) {
    space.kubectl("delete serviceaccount robot");
    space.kubectl("create serviceaccount robot");
    // The server remembers a good token for some seconds.
    let request = format!("kubectl get pods --context local {}", space.as_dev());
    eventually("the token to expire", || space.run(&request).stderr.contains("logged in"));
}

#[test]
#[ignore = "needs a cluster"]
fn credentials_that_expire_are_read_again() {
    let space = with_robot();
    let mut watch = space.watch(&space.as_dev());
    expire_token(&space);
    space.write("app.env", "GREETING=renewed\n");
    watch.expect_stderr("does not accept the credentials");
    log_in(&space);
    space.await_greeting("renewed");
}

/// The kubeconfig is read again only for a new login, so this forces one.
#[test]
#[ignore = "needs a cluster"]
fn a_new_login_is_for_the_context_that_the_watch_started_with() {
    let (space, other) = (with_robot(), Space::new(""));
    let configure = |arguments: &str| space.kubectl(&format!("config {arguments} {}", space.as_dev()));
    let mut watch = space.watch(&space.as_dev());
    let admin = space.kubectl("config view --raw -o jsonpath={.users[0].user.token}").stdout;
    configure(&format!("set-credentials admin --token {admin}"));
    configure(&format!("set-context other --cluster local --user admin --namespace {}", other.namespace));
    configure("use-context other");

    expire_token(&space);
    space.write("app.env", "GREETING=pinned\n");
    // The credentials of the current context would be accepted.
    watch.expect_stderr("does not accept the credentials");
    assert_eq!(space.settings_of("web")["GREETING"], "hello");
    log_in(&space);
    space.await_greeting("pinned");
    assert_eq!(other.kubectl("get configmaps,deployments -o name").stdout, "");
}

#[test]
#[ignore = "needs a cluster"]
fn a_forbidden_object_is_named_and_tried_again() {
    let space = Space::new(&config_maps(&["account", "one"]));
    space.write("account.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: account}}");
    space.kubectl("create role maps --verb * --resource configmaps");
    space.kubectl("create rolebinding maps --role maps --user dev");
    space.await_dev_may("list configmaps");
    let mut watch = Watch::start(&space, &space.as_dev());
    watch.expect_stderr("resource \"serviceaccounts\"");
    eventually("the object that is allowed", || space.has("configmap/one"));
    space.kubectl("create rolebinding all --clusterrole cluster-admin --user dev");
    watch.expect_stdout("/account created");
}

#[test]
#[ignore = "needs a cluster"]
fn an_edit_whose_event_is_lost_in_an_overflow_still_arrives() {
    let space = Space::with_app();
    let mut watch = space.watch("");
    watch.signal(Signal::STOP);
    // Linux queues 16,384 events by default, and each write makes at least two.
    for count in 0..20_000 {
        space.write(format!("noise{}", count % 2), "x");
    }
    space.write("app.env", "GREETING=unheard\n");
    watch.signal(Signal::CONT);
    watch.expect_success();
    space.await_greeting("unheard");
}
