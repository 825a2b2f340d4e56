//! JSON events. Each test makes today's program do what the release did, and looks for each of the
//! release's events. New events and new fields are allowed.

use std::collections::BTreeSet;

use rustix::process::Signal;
use serde_json::Value;

use super::fixture::read_or_record;
use crate::cluster::patch_only::theirs;
use crate::cluster::rollout::{ready, waiting};
use crate::cluster::{config_map, config_maps, flux_file};
use crate::support::{PROJECT, Space, Tree, Watch, deployment};

fn events(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))).collect()
}

fn without_suffix(text: &str) -> String {
    regex::Regex::new("-[a-z0-9]{10},").unwrap().replace(text, ",").into_owned()
}

/// Whether `today` has all that `released` has. Of times and prose, only the type must stay.
fn covers(today: &Value, released: &Value) -> bool {
    match (today, released) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(name, value)| match name.as_str() {
            "time" => today[name].as_str().is_some_and(|time| time.parse::<jiff::Timestamp>().is_ok()),
            "milliseconds" => today[name].is_u64(),
            "message" => today[name].is_string(),
            "help" => today[name].as_array().map(|lines| lines.iter().all(Value::is_string)) == Some(true),
            // The release named a generated object by the suffix that it had before substitution.
            "object" if value.is_string() => {
                today[name].as_str().map(without_suffix) == value.as_str().map(without_suffix)
            }
            _ => covers(&today[name], value),
        }),
        (Value::Array(now), Value::Array(before)) => {
            now.len() == before.len() && now.iter().zip(before).all(|(now, before)| covers(now, before))
        }
        _ => today == released,
    }
}

#[track_caller]
fn assert_covers_release(name: &str, stdout: &str) {
    let today = events(stdout);
    for released in events(&read_or_record(&format!("events-{name}.jsonl"), || stdout.to_owned())) {
        assert!(today.iter().any(|event| covers(event, &released)), "no event is like\n{released}\namong\n{stdout}");
    }
}

#[test]
#[ignore = "needs a cluster and flux"]
fn of_apply() {
    let space = Space::named("released-events-apply", &(Space::app() + &flux_file("prune: true"))).with_flux();
    space.init_repository();
    for name in ["dropped", "fixed", "ignored", "patch", "same"] {
        space.add(&config_map(name));
        space.append("kustomization.yaml", &format!("- {name}.yaml\n"));
    }
    space.edit("fixed.yaml", " data:", " immutable: true, data:");
    space.edit(
        "ignored.yaml",
        "name: ignored",
        "name: ignored, annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}",
    );
    space.write("patch.yaml", std::fs::read(format!("{PROJECT}/examples/patch-only/dns.yaml")).unwrap());
    space.append("app.env", "PORT=${PORT}\n");
    space.apply("distribution", &theirs());
    space.apply("kustomize-controller", &space.read("flux.yaml"));
    let mut stdout = String::new();
    let mut apply = |flags: &str, status: i32| {
        stdout += &space.ours(&format!("apply -o json --kustomization-file flux.yaml {flags}")).exits(status).stdout;
    };
    apply("--set PORT=80 --suspend", 0);

    space.edit("fixed.yaml", "a: b", "a: c");
    space.edit("kustomization.yaml", "- dropped.yaml\n", "");
    space.edit("kustomization.yaml", "- patch.yaml\n", "");
    // A Deployment's old ConfigMap is kept, but only once its ReplicaSet is there.
    space.kubectl("wait --for jsonpath={.status.observedGeneration}=1 --timeout 90s deployment/web");
    apply("--set PORT=81 --force --prune=false", 0);
    apply("--set PORT=81", 0);

    space.edit("same.yaml", " data:", " dada:");
    apply("--set PORT=81", 1);
    apply("--set OTHER=1", 1);
    assert_covers_release("apply", &stdout);
}

#[test]
#[ignore = "needs a cluster"]
fn of_rollouts() {
    let web = deployment("web", "none").replace("replicas: 0", "replicas: 1");
    let space = Space::named(
        "released-events-rollout",
        &format!("-- kustomization.yaml\nresources: [web.yaml]\n-- web.yaml\n{web}"),
    );
    let mut stdout = space.ours("apply -o json --wait --timeout 1s").exits(1).stdout;
    let mut apply = Watch::start(&space, "apply -o json --wait");
    apply.expect_stdout(r#""progressing""#);
    space.set_pod_status("app=web", &waiting("ImagePullBackOff", "not found"));
    apply.expect_stdout(r#""stuck""#);
    space.set_pod_status("app=web", &ready());
    stdout += &apply.end().ok().stdout;
    assert_covers_release("rollout", &stdout);
}

#[test]
#[ignore = "needs a cluster"]
fn of_a_watch() {
    let space = Space::named("released-events-watch", &config_maps(&["a", "b", "c"]));
    space.kubectl("create configmap vars --from-literal WORD=first");
    space.edit("a.yaml", "a: b", "a: '${WORD}'");
    let mut watch = Watch::start(&space, "-o json --prune --substitute-from configmap/vars");
    watch.expect_stdout(r#""summary""#);
    space.kubectl(r#"patch configmap/vars -p {"data":{"WORD":"second"}}"#);
    watch.expect_stdout(r#""summary""#);
    space.save("kustomization.yaml", "resources: [a.yaml]\n");
    watch.expect_stdout(r#""consent""#);
    space.edit("a.yaml", " data:", " dada:");
    watch.expect_stdout(r#""retry""#).expect_stdout(r#""summary""#);
    assert_covers_release("watch", &watch.stop(Signal::INT).ok().stdout);
}

#[test]
fn of_an_outage() {
    let tree = Tree::new(&Space::app());
    let _proxy = tree.use_remote_cluster();
    assert_covers_release("outage", &tree.ours("apply -o json --no-flux").exits(1).stdout);
}

/// All that the release's manual lists, but for the cause `request`: with JSON no keys are read.
#[test]
fn the_fixtures_have_every_released_field_and_word() {
    let manual = [
        ("start", "folder context kustomization"),
        ("trigger", "cause=start cause=change cause=retry files objects"),
        ("object", "group kind namespace name replaces origin message"),
        ("object", "action=created action=configured action=recreated action=unchanged action=patched"),
        ("object", "action=restored action=deleted action=skipped action=failed action=kept"),
        ("summary", "applied unchanged skipped failed milliseconds"),
        ("rollout", "group kind namespace name message milliseconds"),
        ("rollout", "state=progressing state=stuck state=ready state=failed"),
        ("retry", "message milliseconds"),
        ("consent", "objects"),
        ("warning", "message origin object help"),
        ("error", "message origin object help"),
        ("notice", "message"),
    ];
    let mut recorded = BTreeSet::new();
    for name in ["apply", "rollout", "watch", "outage"] {
        for event in events(&std::fs::read_to_string(format!("{PROJECT}/tests/released/events-{name}.jsonl")).unwrap())
        {
            let kind = event["event"].as_str().unwrap();
            for (field, value) in event.as_object().unwrap() {
                recorded.insert(format!("{kind} {field}"));
                recorded.insert(format!("{kind} {field}={}", value.as_str().unwrap_or_default()));
            }
        }
    }
    for (kind, fields) in manual {
        for field in fields.split(' ') {
            assert!(recorded.contains(&format!("{kind} {field}")), "no {kind} event has {field}");
        }
    }
}
