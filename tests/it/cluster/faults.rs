//! Outages and refusals: a watch says so, tries again, and loses no edit.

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
#[ignore = "needs a cluster"]
fn credentials_that_expire_are_read_again() {
    let space = Space::with_app();
    space.kubectl("create serviceaccount robot");
    space.kubectl("create rolebinding robot --clusterrole cluster-admin --serviceaccount @NS@:robot");
    let log_in = || {
        let token = space.kubectl("create token robot").stdout;
        space.kubectl(&format!("config set-credentials dev --token {token} {}", space.as_dev()));
    };
    log_in();
    let mut watch = space.watch(&space.as_dev());
    space.kubectl("delete serviceaccount robot");
    space.kubectl("create serviceaccount robot");
    // The server remembers a good token for some seconds.
    eventually("the token to expire", || space.run(&format!("kubectl get pods {}", space.as_dev())).code != Some(0));
    space.write("app.env", "GREETING=renewed\n");
    watch.expect_stderr("credentials");
    log_in();
    space.await_greeting("renewed");
}

#[test]
#[ignore = "needs a cluster"]
fn a_forbidden_object_is_named_and_tried_again() {
    let space = Space::new(&config_maps(&["account", "one"]));
    space.write("account.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: account}}");
    space.kubectl("create role maps --verb * --resource configmaps");
    space.kubectl("create rolebinding maps --role maps --user dev");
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
    (0..20_000).for_each(|count| space.write(format!("noise{}", count % 2), "x"));
    space.write("app.env", "GREETING=unheard\n");
    watch.signal(Signal::CONT);
    space.await_greeting("unheard");
}
