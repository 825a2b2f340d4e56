//! An error says where, why, and what to do.

use std::io::Read;
use std::process::Stdio;

use super::ACCOUNT;
use crate::support::{Output, Tree};

#[track_caller]
fn refused(files: &str) -> Output {
    let output = Tree::new(&format!("-- account.yaml\n{ACCOUNT}{files}")).ours("build").exits(1);
    assert_eq!(output.stdout, "");
    output
}

#[test]
fn a_misspelt_field_has_its_place_its_chain_and_the_nearest_field() {
    refused("-- kustomization.yaml\nresources: [base]\n-- base/kustomization.yaml\nnamespace: a\nresorces: []")
        .stderr_has("base/kustomization.yaml:2:1")
        .stderr_has("2 │ resorces: []")
        .stderr_has("did you mean resources")
        .stderr_has("→ base");
}

#[test]
fn a_patch_with_no_target_names_the_nearest_objects() {
    refused("-- kustomization.yaml\nresources: [account.yaml]\npatches: [{path: p.yaml}]\n-- p.yaml\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: robto}}")
        .stderr_has("p.yaml:1")
        .stderr_has("ServiceAccount robot");
}

#[test]
fn a_duplicate_names_both_places() {
    refused(&format!("-- kustomization.yaml\nresources: [account.yaml, copy.yaml]\n-- copy.yaml\n{ACCOUNT}"))
        .stderr_has("account.yaml:")
        .stderr_has("copy.yaml:");
}

#[test]
fn an_excerpt_never_shows_a_secret() {
    for files in [
        "resources: [s.yaml]\n-- s.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  key: \"hunter2\n",
        "resources: [s.yaml]\n-- s.yaml\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: hunter2, k: hunter2}}",
        "secretGenerator: [{name: s, literals: [hunter2]}]",
        "secretGenerator: [{name: s, literals: [k=hunter2, k=hunter2]}]",
        "secretGenerator: [{name: s, literals: [k=hunter2], typo: 1}]",
        "secretGenerator: [{name: s, envs: [s.env]}]\n-- s.env\nk=hunter2\nk=hunter2",
    ] {
        refused(&format!("-- kustomization.yaml\n{files}")).never_says("hunter2");
    }
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    refused("-- kustomization.yaml\nresources: [\"\\e[2Jgone.yaml\"]").stderr_has("gone.yaml").never_says("\x1b");
}

#[test]
fn a_patch_that_selects_nothing_is_a_warning() {
    let patch = "patches: [{target: {kind: Service}, patch: '- {op: remove, path: /spec}'}]";
    let tree = Tree::new(&format!("-- a.yaml\n{ACCOUNT}-- kustomization.yaml\nresources: [a.yaml]\n{patch}"));
    tree.ours("build").ok().stderr_has("warning:").stderr_has("kustomization.yaml:2");
    tree.ours("build --warnings-as-errors").exits(1).stderr_has("`--warnings-as-errors` is set");
}

#[test]
fn wrong_usage_has_its_own_status() {
    for arguments in ["build --nonsense", "build --set hunter2", "watch -", "apply --timeout soon"] {
        Tree::new("").ours(arguments).exits(2).never_says("hunter2");
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let tree = Tree::new("-- kustomization.yaml\nconfigMapGenerator: [{name: big, files: [big]}]");
    // More than a pipe holds, so that it is still writing when the reader goes.
    tree.write("big", "line\n".repeat(100_000));
    let mut child = tree.our_command("build").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), String::from_utf8_lossy(&done.stderr)), (Some(0), "".into()));
}
