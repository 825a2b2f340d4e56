//! Saved patch values, holds and settings.

use rustix::process::Signal;
use serde_json::json;

use super::fixture::{commit_with_remote, left_by_release, read_or_record};
use crate::cluster::hold::{hold_records, is_held};
use crate::cluster::patch_only::{IMAGE, assert_owned_as_before, state, theirs};
use crate::cluster::terminal::trust_remote_cluster;
use crate::cluster::{config_maps, flux_file};
use crate::support::{Space, Tree, Watch};

#[test]
#[ignore = "needs a cluster and git"]
fn a_patch_is_undone() {
    let prepare = |space: &Space| {
        space.copy("examples/patch-only");
        space.append("dns.yaml", &format!("  minReadySeconds: 7\n{IMAGE}"));
        commit_with_remote(space);
    };
    let space = left_by_release("patch", prepare, |space| {
        space.apply("distribution", &theirs());
        space.ours("apply").ok();
    });
    assert_eq!(state(&space), json!([5, "patched:2"]));
    space.edit("dns.yaml", IMAGE, "");
    space.ours("apply").ok();
    assert_eq!(state(&space), json!([5, "web:1"]));
    space.ours("delete --yes").ok().stdout_has("restored");
    assert_eq!(state(&space), json!([3, "web:1"]));
    assert!(space.get("deployment/coredns")["spec"]["minReadySeconds"].is_null(), "a field that was added goes");
    assert_owned_as_before(&space);
    assert_eq!(space.kubectl("get configmaps,secrets -o name").stdout, "");
}

const SPEC: &str = "--kustomization-file flux.yaml";

/// A Kustomization that is live, and held by what `hold` runs.
fn held(name: &str, hold: impl FnOnce(&Space)) -> Space {
    let prepare = |space: &Space| {
        space.add(&(config_maps(&["one"]) + &flux_file("prune: true").replace("@NS@", &space.namespace)));
        commit_with_remote(space);
    };
    let space = left_by_release(name, prepare, |space| {
        space.apply("kustomize-controller", &space.read("flux.yaml"));
        hold(space);
    });
    assert!(is_held(&space));
    space
}

#[track_caller]
fn assert_releases(space: &Space) {
    space.ours(&format!("release {SPEC}")).ok();
    assert!(!is_held(space));
    assert!(hold_records(space).is_empty());
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn the_hold_of_an_apply_is_released() {
    let space = held("hold", |space| {
        space.ours(&format!("apply {SPEC} --suspend")).ok();
    });
    assert_releases(&space);
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn a_killed_watch_is_named_and_its_hold_is_released() {
    let space = held("killed-watch", |space| {
        space.watch(&format!("{SPEC} --suspend")).stop(Signal::KILL);
    });
    space.ours(&format!("apply {SPEC}")).ok().stderr_has("watched by alice on laptop.example");
    assert_releases(&space);
}

#[test]
fn a_cluster_in_the_settings_is_trusted() {
    const SETTINGS: &str = "../home/.config/kustomize-watch/settings.yaml";
    let settings = read_or_record("settings.yaml", || {
        let tree = Tree::new(&Space::app());
        let _proxy = tree.use_remote_cluster();
        trust_remote_cluster(&tree);
        tree.read(SETTINGS)
    });
    let tree = Tree::new(&Space::app());
    let _proxy = tree.use_remote_cluster();
    tree.ours("watch").exits(1).stderr_has("not plainly local");
    tree.write(SETTINGS, settings);
    Watch::start(&tree, "watch").expect_stderr("cannot reach prod.invalid");
}
