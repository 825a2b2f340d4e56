//! Whose Kustomization it is: one in the cluster counts only if its source is this repository.

use serde_json::json;

use super::hold::is_held;
use crate::support::{Output, Space, eventually};

const OURS: &str = "https://example.com/team/shop.git";
const OURS_OVER_SSH: &str = "ssh://git@example.com/team/shop";
const THEIRS: &str = "https://example.com/other-team/shop.git";

/// A folder with the ConfigMap `one`, and in the cluster a Kustomization with its path that would
/// call it `flux-one`. The folder has the namespace's name, so no other test's Kustomization fits.
fn beside(source_ref: &str) -> Space {
    let space = Space::new("-- @NS@/one.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}").with_flux();
    space.commit();
    space.run(&format!("git remote add origin {OURS}")).ok();
    add_kustomization(&space, "app", source_ref);
    space
}

fn beside_repository(url: &str) -> Space {
    let space = beside("kind: GitRepository, name: repo");
    set_source(&space, "GitRepository", "repo", url);
    space
}

fn add_kustomization(space: &Space, name: &str, source_ref: &str) {
    let spec = "interval: 1h, prune: false, path: ./@NS@, targetNamespace: @NS@, namePrefix: flux-";
    space.apply(
        "admin",
        &format!(
            "{{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {{name: {name}}},
              spec: {{{spec}, sourceRef: {{{source_ref}}}}}}}"
        ),
    );
}

fn set_source(space: &Space, kind: &str, name: &str, url: &str) {
    let source = json!({"apiVersion": "source.toolkit.fluxcd.io/v1", "kind": kind, "metadata": {"name": name},
        "spec": {"interval": "1h", "url": url}});
    space.apply("admin", &source.to_string());
}

fn diff(space: &Space, flags: &str) -> Output {
    space.ours(&format!("diff {} {flags}", space.namespace))
}

#[track_caller]
fn assert_used(diff: Output) {
    diff.exits(1).stdout_has("name: flux-one");
}

#[track_caller]
fn assert_passed_over(diff: Output) {
    diff.exits(1).stdout_has("name: one");
}

#[track_caller]
fn assert_stops(space: &Space, diff: Output, reason: &str) {
    let choice = format!("--kustomization {}/app", space.namespace);
    diff.exits(2).stderr_has(reason).stderr_has(&choice).stderr_has("--no-flux");
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn another_repositorys_kustomization_is_neither_used_nor_held() {
    let space = beside_repository(THEIRS);
    let apply = format!("apply {} --suspend", space.namespace);
    space.ours(&apply).ok();
    assert!(!is_held(&space) && space.has("configmap/one") && !space.has("configmap/flux-one"));
    assert_used(diff(&space, &format!("--kustomization {}/app", space.namespace)));

    set_source(&space, "GitRepository", "repo", OURS_OVER_SSH);
    space.ours(&apply).ok();
    assert!(is_held(&space) && space.has("configmap/flux-one"));
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn ours_is_found_among_others_with_its_source_in_another_namespace() {
    let elsewhere = Space::new("").with_flux();
    set_source(&elsewhere, "GitRepository", "repo", OURS);
    let space = beside_repository(THEIRS);
    add_kustomization(&space, "doubtful", "kind: Bucket, name: files");
    add_kustomization(&space, "ours", &format!("kind: GitRepository, name: repo, namespace: {}", elsewhere.namespace));
    assert_used(diff(&space, "").stderr_has("/ours"));
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn a_source_that_does_not_tell_stops_the_run() {
    let space = beside("kind: GitRepository, name: repo");
    assert_stops(&space, diff(&space, ""), "does not exist");
    assert_passed_over(diff(&space, "--no-flux"));
    assert_used(diff(&space, &format!("--kustomization {}/app", space.namespace)));

    set_source(&space, "GitRepository", "repo", "http://git.git.svc:3000/team/shop");
    assert_stops(&space, diff(&space, ""), "may be another address");
    add_kustomization(&space, "app", "kind: Bucket, name: files");
    assert_stops(&space, diff(&space, ""), "Bucket");
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn a_source_that_may_not_be_read_stops_the_run() {
    let space = beside_repository(OURS);
    // The user is this test's own, since the right holds in all namespaces.
    space.kubectl("create clusterrole @NS@ --verb get,list --resource kustomizations");
    space.kubectl("create clusterrolebinding @NS@ --clusterrole @NS@ --user @NS@");
    let as_user = format!("--as {}", space.namespace);
    eventually("the right", || {
        space.run(&format!("kubectl auth can-i list kustomizations -A {as_user}")).code == Some(0)
    });
    assert_stops(&space, diff(&space, &as_user), "may not be read");
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn an_artifact_is_known_by_the_repository_that_it_was_pushed_from() {
    let space = beside("kind: OCIRepository, name: files");
    set_source(&space, "OCIRepository", "files", "oci://example.com/team/shop");
    assert_stops(&space, diff(&space, ""), "does not say which repository");
    let pushed_from = |url: &str| {
        let artifact = json!({"digest": "sha256:00", "lastUpdateTime": "2026-01-01T00:00:00Z", "path": "a", "url": "a",
            "revision": "a", "metadata": {"org.opencontainers.image.source": url}});
        space.set_status("ocirepository/files", &json!({"artifact": artifact}));
        diff(&space, "")
    };
    assert_used(pushed_from(OURS_OVER_SSH));
    assert_passed_over(pushed_from(THEIRS));
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn origin_the_only_remote_and_the_branchs_remote_count() {
    let space = beside_repository(OURS_OVER_SSH);
    space.run("git remote rename origin team").ok();
    assert_used(diff(&space, ""));
    space.run(&format!("git remote add origin {THEIRS}")).ok();
    assert_stops(&space, diff(&space, ""), "but not `origin`");
    space.run("git config branch.main.remote team").ok();
    space.run("git config branch.main.merge refs/heads/main").ok();
    assert_used(diff(&space, ""));
    space.run("git config url.https://mirror.example.com/cache/.insteadOf https://example.com/").ok();
    assert_used(diff(&space, ""));

    space.run("git remote remove team").ok();
    space.run("git remote remove origin").ok();
    assert_stops(&space, diff(&space, ""), "no Git remote");
    space.write(".git/config", "[broken");
    assert_stops(&space, diff(&space, ""), "git failed");
    space.remove(".git");
    assert_stops(&space, diff(&space, ""), "no Git remote");
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn a_local_clone_and_an_ssh_alias_lead_to_the_remote() {
    let space = beside_repository(OURS);
    space.run("git clone --quiet . ../clone").ok();
    assert_used(space.ours(&format!("diff ../clone/{}", space.namespace)));

    space.run("git remote set-url origin git@work:team/shop.git").ok();
    let diff_with_ssh = |script: &str| {
        space.write_program("../bin/ssh", script);
        let path = format!("{}/../bin:{}", space.root.display(), std::env::var("PATH").unwrap());
        Output::of(space.our_command(&format!("diff {}", space.namespace)).env("PATH", path), "")
    };
    // The real program reads the configuration of the account, whatever HOME says.
    assert_used(diff_with_ssh("#!/bin/sh\n[ \"$*\" = '-G -- work' ] && printf 'user git\\nhostname example.com\\n'\n"));
    assert_stops(&space, diff_with_ssh("#!/bin/sh\nexit 255\n"), "may be another address");
}

#[test]
#[ignore = "needs a cluster, flux and git"]
fn a_watch_follows_the_source_and_the_remote() {
    let space = beside_repository(THEIRS);
    let mut watch = space.watch(&space.namespace);
    set_source(&space, "GitRepository", "repo", OURS);
    watch.expect_stdout("/flux-one created");
    set_source(&space, "GitRepository", "repo", THEIRS);
    watch.expect_stderr("no longer builds");
    space.run(&format!("git remote set-url origin {THEIRS}")).ok();
    watch.expect_stdout("config changed");
    add_kustomization(&space, "app", "kind: GitRepository, name: missing");
    watch.expect_stderr("cannot tell whether");
}
