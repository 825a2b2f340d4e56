//! Objects and namespaces that someone else deletes.

use super::config_maps;
use crate::support::{Space, Watch, eventually};

fn delete_but_hold(space: &Space, what: &str) {
    space.kubectl(&format!(r#"patch {what} --type merge -p {{"metadata":{{"finalizers":["example.com/slow"]}}}}"#));
    space.kubectl(&format!("delete {what} --wait=false"));
}

fn let_go(space: &Space, what: &str) {
    space.kubectl(&format!(r#"patch {what} --type merge -p {{"metadata":{{"finalizers":null}}}}"#));
}

#[test]
#[ignore = "needs a cluster"]
fn a_deletion_is_waited_for_and_the_object_created_again() {
    let space = Space::new(&config_maps(&["one"]));
    space.ours("apply").ok();
    delete_but_hold(&space, "configmap/one");
    let mut watch = Watch::start(&space, "");
    watch.expect_stderr("for the deletion of ConfigMap");
    let_go(&space, "configmap/one");
    watch.expect_stdout("/one created");
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_stays_terminating_is_a_failure() {
    let space = Space::new(&config_maps(&["one", "two"]));
    let mut watch = space.watch("");
    delete_but_hold(&space, "configmap/one");
    space.edit("one.yaml", "a: b", "a: c");
    watch.expect_stderr("being deleted").expect_stderr("example.com/slow").expect_stdout("0 applied, 1 failed");
    let_go(&space, "configmap/one");
    watch.expect_stdout("/one created");
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_that_is_deleted_under_a_watch_is_made_again() {
    let space = Space::new(&config_maps(&["one", "two"]));
    space.add("-- namespace.yaml\n{apiVersion: v1, kind: Namespace, metadata: {name: any}}");
    space.append("kustomization.yaml", &format!("- namespace.yaml\nnamespace: {}-own\n", space.namespace));
    let mut watch = space.watch("");
    delete_but_hold(&space, "namespace/@NS@-own");
    space.edit("one.yaml", "a: b", "a: c");
    watch.expect_stderr("being deleted");
    let_go(&space, "namespace/@NS@-own");
    watch.expect_stdout("-own created").expect_stdout("/two created");
    eventually("the edit", || space.get("-n @NS@-own configmap/one")["data"]["a"] == "c");
}

#[test]
#[ignore = "needs a cluster"]
fn an_inventory_that_cannot_be_written_in_a_terminating_namespace_says_so() {
    let (space, doomed) = (Space::new(&super::config_maps(&["one"])), Space::new(""));
    doomed.apply("holder", "{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/hold]}}");
    doomed.kubectl("delete namespace @NS@ --wait=false");
    let refused = space.ours(&format!("apply --inventory-namespace {}", doomed.namespace)).exits(1);
    refused.stderr_has("apply again once that has ended").never_says("--no-inventory");
}
