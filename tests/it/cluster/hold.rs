//! Beside Flux. Its controller does not run here: the tests apply as it would.

use rustix::process::Signal;
use serde_json::Value;

use super::{config_map, flux_file};
use crate::support::{Space, Watch, deployment};

const FLUX: &str = "kustomize-controller";
const SUSPEND: &str = "--kustomization-file flux.yaml --suspend";

fn run_by_flux() -> Space {
    let space = Space::new(&(Space::app() + &flux_file("prune: true, suspend: false"))).with_flux();
    space.apply(FLUX, &space.read("flux.yaml"));
    let labels = "kustomize.toolkit.fluxcd.io/name: app, kustomize.toolkit.fluxcd.io/namespace: @NS@";
    let theirs = deployment("web", "old").replace("{name: web}", &format!("{{name: web, labels: {{{labels}}}}}"));
    space.apply(FLUX, &theirs.replace("  replicas: 0", "  replicas: 0\n  minReadySeconds: 9"));
    space
}

fn kustomization(space: &Space) -> Value {
    space.get("kustomizations/app")
}

pub fn is_held(space: &Space) -> bool {
    let now = kustomization(space);
    let is_disabled = now["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/reconcile"] == "disabled";
    assert_eq!(now["spec"]["suspend"] == true, is_disabled);
    is_disabled
}

pub fn hold_records(space: &Space) -> Vec<Value> {
    let mut records = Vec::new();
    for (key, value) in kustomization(space)["metadata"]["annotations"].as_object().into_iter().flatten() {
        if key.starts_with("kustomize-watch/hold-") {
            records.push(serde_json::from_str(value.as_str().unwrap()).unwrap());
        }
    }
    records
}

#[test]
#[ignore = "needs a cluster and flux"]
fn objects_of_a_running_kustomization_are_refused() {
    let space = run_by_flux();
    space.ours("apply --kustomization-file flux.yaml").exits(1).stderr_has("is running").stderr_has("--suspend");
    assert_eq!(space.names("configmaps"), [""; 0]);
}

#[test]
#[ignore = "needs a cluster and flux"]
fn apply_keeps_its_hold_until_release() {
    let space = run_by_flux();
    space.ours(&format!("apply {SUSPEND}")).ok();
    assert!(is_held(&space));
    assert!(hold_records(&space)[0]["by"]["since"].is_string());
    let web = space.get("deployment/web");
    assert!(web["spec"]["minReadySeconds"].is_null(), "a field that only Flux set is gone");
    assert_eq!(web["metadata"]["labels"]["kustomize.toolkit.fluxcd.io/name"], "app");
    assert!(!web["metadata"]["managedFields"].to_string().contains("kustomize-watch"));

    space.ours("release --kustomization-file flux.yaml").ok().stderr_has("its own suffixes").stderr_has("ConfigMap");
    assert!(!is_held(&space));
    assert!(kustomization(&space)["metadata"]["annotations"]["reconcile.fluxcd.io/requestedAt"].is_string());
    assert_eq!(space.settings_of("web")["GREETING"], "hello");
}

#[test]
#[ignore = "needs a cluster and flux"]
fn a_watch_releases_on_every_signal() {
    let space = run_by_flux();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let mut watch = Watch::of(space.our_command_heeding_signals(SUSPEND));
        watch.expect_success();
        assert!(is_held(&space));
        watch.stop(signal).ok();
        assert!(!is_held(&space), "{signal:?}");
    }
}

#[test]
#[ignore = "needs a cluster and flux"]
fn a_watch_releases_only_its_own_hold_and_release_ends_a_crashed_ones() {
    let space = run_by_flux();
    let (mut first, mut second) = (space.watch(SUSPEND), space.watch(SUSPEND));
    assert_eq!(hold_records(&space).len(), 2);
    first.stop(Signal::TERM).ok();
    let [record] = &hold_records(&space)[..] else { panic!("one hold is left: {}", kustomization(&space)) };
    assert_eq!(record["by"]["pid"], second.id());
    second.stop(Signal::KILL);
    assert!(is_held(&space));
    space.write("web.yaml", "broken: [");
    space.ours("release --kustomization-file flux.yaml").ok();
    assert!(!is_held(&space));
}

#[test]
#[ignore = "needs a cluster and flux"]
fn a_kustomization_that_was_suspended_stays_so() {
    let space = run_by_flux();
    space.apply(FLUX, &space.read("flux.yaml").replace("suspend: false", "suspend: true"));
    space.watch(SUSPEND).stop(Signal::TERM).ok();
    assert_eq!(kustomization(&space)["spec"]["suspend"], true);
}

#[test]
#[ignore = "needs a cluster and flux"]
fn a_watch_whose_hold_was_ended_says_so_and_applies_nothing() {
    let space = run_by_flux();
    let mut watch = space.watch(SUSPEND);
    space.kubectl(r#"patch kustomization/app --field-manager flux --type merge -p {"spec":{"suspend":null}}"#);
    space.save("app.env", "GREETING=again\n");
    watch.expect_stderr("resumed");
    assert_eq!(space.settings_of("web")["GREETING"], "hello");
}

#[test]
#[ignore = "needs a cluster and flux"]
fn nothing_is_pruned_if_the_hold_is_lost_during_the_wait() {
    let space = run_by_flux();
    space.add(&config_map("dropped"));
    space.append("kustomization.yaml", "- dropped.yaml\n");
    space.ours(&format!("apply {SUSPEND}")).ok();
    space.edit("kustomization.yaml", "- dropped.yaml\n", "");
    space.edit("web.yaml", "replicas: 0", "replicas: 1");
    let mut apply = Watch::start(&space, &format!("apply {SUSPEND} --wait"));
    apply.expect_success();
    space.kubectl(r#"patch kustomization/app --field-manager flux --type merge -p {"spec":{"suspend":null}}"#);
    // No Pod starts here, so this is what ends the wait.
    space.kubectl("scale deployment/web --replicas 0");
    apply.end().exits(1).stderr_has("it has been resumed");
    assert!(space.has("configmap/dropped"));
}
