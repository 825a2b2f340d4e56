//! The commands that work on a cluster.

use rustix::process::Signal;

use crate::cluster::{config_map, config_maps};
use crate::support::{Space, Transcript, deployment, eventually};

/// An app, and plain ConfigMaps of which `adopted` is there before us.
fn app() -> Space {
    let space = Space::with_app();
    for name in ["adopted", "dropped", "same"] {
        space.add(&config_map(name));
        space.append("kustomization.yaml", &format!("- {name}.yaml\n"));
    }
    space.apply("other", &space.read("adopted.yaml").replace("a: b", "theirs: c"));
    space
}

const EDIT: &str = "A setting has changed, `added` is new, and `adopted` and `dropped` are no longer listed.";

fn edit(space: &Space) {
    // The ReplicaSet is what keeps the first generated ConfigMap.
    eventually("a ReplicaSet", || space.names("replicasets").len() == 1);
    space.write("app.env", "GREETING=bye\n");
    space.add(&config_map("added"));
    space.edit("kustomization.yaml", "- adopted.yaml\n- dropped.yaml\n", "- added.yaml\n");
}

#[test]
#[ignore = "needs a cluster"]
fn apply() {
    let space = app();
    let mut transcript = Transcript::new(&space);
    transcript.run("apply").run("apply").run("apply --verbose");
    edit(&space);
    transcript.note(EDIT).run("apply").run("apply --prune").assert_snapshot("apply");
}

#[test]
#[ignore = "needs a cluster"]
fn dry_run() {
    let space = app();
    let mut transcript = Transcript::new(&space);
    transcript.run("apply --dry-run");
    space.ours("apply").ok();
    edit(&space);
    transcript.note("That was applied.").note(EDIT).run("apply --dry-run --prune").assert_snapshot("dry-run");
}

#[test]
#[ignore = "needs a cluster"]
fn diff() {
    let space = app();
    space.ours("apply").ok();
    let mut transcript = Transcript::new(&space);
    transcript.run("diff");
    edit(&space);
    transcript.note(EDIT).run("diff --prune").assert_snapshot("diff");
}

#[test]
#[ignore = "needs a cluster"]
fn delete() {
    let space = app();
    space.ours("apply").ok();
    Transcript::new(&space)
        .run("delete")
        .run("delete --dry-run")
        .run("delete --yes")
        .run("delete --yes")
        .assert_snapshot("delete");
}

#[test]
#[ignore = "needs a cluster"]
fn objects_that_fail_or_are_skipped() {
    let space = Space::new(&config_maps(&["good", "ignored", "misspelt", "odd"]));
    space.edit(
        "ignored.yaml",
        "name: ignored",
        "name: ignored, annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}",
    );
    space.write("misspelt.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: misspelt\n  lables:\n    a: b\n");
    space.write("odd.yaml", "apiVersion: none.example.com/v1\nkind: Odd\nmetadata:\n  name: odd\n");
    Transcript::new(&space).run("apply").run("diff").assert_snapshot("apply-failed");
}

#[test]
#[ignore = "needs a cluster"]
fn a_conflict() {
    let space = Space::new(&config_maps(&["one"]));
    space.apply("operator", &space.read("one.yaml").replace("a: b", "a: theirs"));
    Transcript::new(&space).run("apply").run("diff").run("apply --force-conflicts").assert_snapshot("error-conflict");
}

#[test]
#[ignore = "needs a cluster"]
fn an_immutable_field() {
    let space = Space::new(&config_maps(&["one"]));
    space.edit("one.yaml", " data:", " immutable: true, data:");
    space.ours("apply").ok();
    space.edit("one.yaml", "a: b", "a: c");
    Transcript::new(&space).run("apply").run("apply --force").assert_snapshot("error-immutable");
}

#[test]
#[ignore = "needs a cluster"]
fn a_patch_and_its_withdrawal() {
    let space = Space::new("");
    space.copy("examples/patch-only");
    let mut transcript = Transcript::new(&space);
    transcript.run("apply");
    space.apply("distribution", &deployment("coredns", "none"));
    transcript.note("The target has been created.").run("diff").run("apply").run("delete --yes");
    transcript.assert_snapshot("patch-only");
}

#[test]
#[ignore = "needs a cluster"]
fn a_rollout_that_ends_and_one_that_fails() {
    let space = Space::with_app();
    let mut transcript = Transcript::new(&space);
    transcript.run("apply --wait");
    space.edit("web.yaml", "replicas: 0", "replicas: 1");
    space.ours("apply").ok();
    // The reason quotes the status, so the controller must have had its say.
    eventually("the Pod to be counted", || space.get("deployment/web")["status"]["updatedReplicas"] == 1);
    transcript.note("It has a Pod that never starts.").run("apply --wait --timeout 1s").assert_snapshot("rollout");
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch() {
    let space = Space::with_app();
    space.kubectl("create configmap vars --from-literal WORD=hello");
    space.write("app.env", "GREETING=${WORD}\n");
    let mut watch = space.watch("--substitute-from configmap/vars");
    watch.expect_stdout("rolled out");
    space.save("app.env", "GREETING=${WORD}-again\n");
    watch.expect_success().expect_stdout("rolled out");
    space.kubectl(r#"patch configmap/vars -p {"data":{"WORD":"bye"}}"#);
    watch.expect_success().expect_stdout("rolled out");
    space.save("app.env", "GREETING=${WROD}\n");
    watch.expect_stderr("the watch goes on");
    Transcript::new(&space)
        .note("A file is saved, a variable changes, a broken file is saved, and Ctrl-C is pressed.")
        .add(&watch.stop(Signal::INT))
        .assert_snapshot("watch");
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_that_prunes() {
    let space = Space::new(&config_maps(&["a", "b", "c", "d"]));
    let mut watch = space.watch("--prune");
    space.save("kustomization.yaml", "resources: [a.yaml, b.yaml, c.yaml]\n");
    watch.expect_stdout("deleted");
    space.save("kustomization.yaml", "resources: [a.yaml]\n");
    watch.expect_stderr("--yes");
    Transcript::new(&space)
        .note("One object is taken off the list, then two more.")
        .add(&watch.stop(Signal::INT))
        .assert_snapshot("watch-prune");
}
