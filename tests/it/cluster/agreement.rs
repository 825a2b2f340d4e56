//! `diff` tells what `apply` then does, over random edits, drift and earlier managers.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Output, Random, Space, for_seeds};

const STEPS: usize = 4;
const KINDS: [&str; 4] = ["ConfigMap", "Deployment", "Secret", "Service"];

/// How the objects came to be there before our first apply.
const EARLIER: [&str; 7] = [
    "",
    "apply",
    "apply",
    "apply --server-side",
    "apply --server-side",
    "apply --server-side --field-manager helm",
    "create",
];

/// What others do between two applies. Some of it fails, as when the object is gone.
const DRIFT: [&str; 12] = [
    "delete configmap/@",
    "delete service/@",
    "label deployment/@ --overwrite tier=drifted",
    "label configmap/@ --overwrite extra=theirs",
    "annotate service/@ --overwrite note=theirs",
    "set env deployment/@ A=drifted",
    "set env deployment/@ THEIRS=1",
    "set env deployment/@ A-",
    "set image deployment/@ main=web:2",
    r#"patch configmap/@ -p {"data":{"a":null}}"#,
    r#"patch secret/@ -p {"data":{"a":null}}"#,
    "annotate configmap/@ --overwrite kustomize.toolkit.fluxcd.io/reconcile=disabled",
];

/// The objects of one round, by kind.
type Objects = BTreeMap<String, Value>;

fn manifests(name: &str) -> Objects {
    let container = json!({"name": "main", "image": "web:1"});
    let template = json!({"metadata": {"labels": {"app": name, "track": "one"}}, "spec": {"containers": [container]}});
    let contents = [
        json!({"apiVersion": "v1", "data": {"a": "1"}}),
        json!({"apiVersion": "apps/v1", "spec": {"replicas": 0, "selector": {"matchLabels": {"app": name}}, "template": template}}),
        json!({"apiVersion": "v1", "data": {"a": "MQ=="}}),
        json!({"apiVersion": "v1", "spec": {"ports": [{"name": "http", "port": 80}]}}),
    ];
    let named = |(kind, mut object): (&str, Value)| {
        object["kind"] = kind.into();
        object["metadata"] = json!({"name": name});
        (kind.to_owned(), object)
    };
    KINDS.into_iter().zip(contents).map(named).collect()
}

/// Sets one field to one of its values, where null takes it out.
fn edit(objects: &mut Objects, name: &str, random: &mut Random) {
    let container = "/spec/template/spec/containers/0";
    let env = |name: &str, value: &str| json!({"name": name, "value": value});
    let from_field = json!({"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}});
    let envs =
        json!([null, [env("A", "1")], [env("A", "1"), env("B", "2")], [env("B", "2"), env("A", "2")], [from_field]]);
    let http = |port: u16| json!({"name": "http", "port": port});
    let edits = [
        ("ConfigMap", "", "data", json!([null, {"a": "1"}, {"a": "2"}, {"a": "1", "b": "2"}])),
        ("ConfigMap", "", "immutable", json!([null, true])),
        ("ConfigMap", "/metadata", "labels", json!([null, {"tier": "a"}, {"tier": "b", "more": "c"}])),
        ("Secret", "", "data", json!([{"a": "MQ=="}, {"a": "Mg=="}, {"a": "MQ==", "b": "Mg=="}])),
        ("Secret", "", "type", json!([null, "Opaque", "example.com/other"])),
        ("Service", "/spec", "ports", json!([[http(80)], [http(8080)], [http(80), {"name": "tls", "port": 443}]])),
        ("Service", "/spec", "sessionAffinity", json!([null, "None", "ClientIP"])),
        ("Service", "/spec", "selector", json!([null, {"app": "a"}, {"app": "a", "tier": "b"}])),
        ("Service", "/metadata", "annotations", json!([null, {"note": "ours"}])),
        ("Deployment", "/metadata", "labels", json!([null, {"tier": "a"}])),
        ("Deployment", "/spec", "minReadySeconds", json!([null, null, 0, 5, -1])),
        (
            "Deployment",
            "/spec",
            "strategy",
            json!([null, {}, {"type": "Recreate"}, {"rollingUpdate": {"maxSurge": 2}}]),
        ),
        ("Deployment", "/spec/selector", "matchLabels", json!([{"app": name}, {"app": name, "track": "one"}])),
        ("Deployment", "", "status", json!([null, {"replicas": 7}])),
        ("Deployment", container, "env", envs.clone()),
        ("Deployment", container, "env", envs),
        ("Deployment", container, "args", json!([null, ["a"], ["a", "b"]])),
        ("Deployment", container, "image", json!(["web:1", "web:2"])),
        ("Deployment", container, "imagePullPolicy", json!([null, "IfNotPresent", "Always"])),
        (
            "Deployment",
            container,
            "ports",
            json!([null, [{"name": "http", "containerPort": 80}], [{"name": "http", "containerPort": 81}]]),
        ),
        (
            "Deployment",
            container,
            "resources",
            json!([null, {}, {"limits": {"cpu": "1"}}, {"limits": {"cpu": "1000m"}}]),
        ),
    ];
    let (kind, parent, field, values) = random.pick(&edits);
    let Some(parent) = objects.get_mut(kind).and_then(|object| object.pointer_mut(parent)) else { return };
    match random.pick(values.as_array().unwrap()) {
        Value::Null => _ = parent.as_object_mut().unwrap().remove(field),
        value => parent[field] = value,
    }
}

fn save(space: &Space, name: &str, objects: &Objects) {
    let documents: Vec<String> = objects.values().map(Value::to_string).collect();
    space.write(format!("{name}/all.yaml"), documents.join("\n---\n"));
}

/// The objects in the cluster, less what the server and its controllers keep for themselves. The uid stays.
fn snapshot(space: &Space, name: &str) -> Objects {
    let listed = space.get(&format!("{} --field-selector metadata.name={name}", KINDS.join(",")));
    let mut objects = Objects::new();
    for mut object in listed["items"].as_array().cloned().unwrap_or_default() {
        object.as_object_mut().unwrap().remove("status");
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata.retain(|field, _| ["name", "uid", "labels", "annotations"].contains(&field.as_str()));
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.remove("deployment.kubernetes.io/revision");
            annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
            if annotations.is_empty() {
                metadata.remove("annotations");
            }
        }
        objects.insert(object["kind"].as_str().unwrap().to_owned(), object);
    }
    objects
}

/// How often each line of YAML is added, less how often it is removed, whatever its place and quotes.
fn balance<'a>(added: impl Iterator<Item = &'a str>, removed: impl Iterator<Item = &'a str>) -> BTreeMap<String, i32> {
    let mut counts = BTreeMap::new();
    for (line, sign) in added.map(|line| (line, 1)).chain(removed.map(|line| (line, -1))) {
        *counts.entry(line.trim_start_matches([' ', '-']).replace(['"', '\''], "")).or_default() += sign;
    }
    counts.retain(|_, count| *count != 0);
    counts
}

/// The parts of a diff, by the kind that each is about.
fn parts(diff: &str) -> BTreeMap<&str, &str> {
    let mut parts = BTreeMap::new();
    for part in diff.strip_prefix("--- ").into_iter().flat_map(|parts| parts.split("\n--- ")) {
        let names = part.strip_prefix("/dev/null\n+++ ").unwrap_or(part);
        parts.insert(names.split(' ').next().unwrap(), part);
    }
    parts
}

fn disagreement(diff: &Output, apply: &Output, before: &Objects, after: &Objects) -> Option<String> {
    let changed: BTreeSet<&str> = KINDS.into_iter().filter(|kind| before.get(*kind) != after.get(*kind)).collect();
    let expected_status = if apply.code == Some(0) { i32::from(!changed.is_empty()) } else { 2 };
    let parts = parts(&diff.stdout);
    if diff.code != Some(expected_status) || parts.keys().copied().collect::<BTreeSet<_>>() != changed {
        return Some(format!("the apply changed {changed:?}"));
    }
    let written = changed.iter().filter(|kind| after.contains_key(**kind)).count();
    if !apply.stdout.contains(&format!("{written} applied")) {
        return Some(format!("the apply wrote {written} objects"));
    }
    for (kind, part) in parts {
        let (Some(before), Some(after)) = (before.get(kind), after.get(kind)) else { continue };
        let was_recreated = before["metadata"]["uid"] != after["metadata"]["uid"];
        if was_recreated != part.contains("(recreated)") {
            return Some(format!("the {kind} was recreated: {was_recreated}"));
        }
        let [before, after] = [before, after].map(|object| serde_yaml::to_string(object).unwrap());
        let mut real = balance(after.lines(), before.lines());
        real.retain(|line, _| !line.starts_with("uid: "));
        let marked = |sign: char| part.lines().skip(2).filter_map(move |line| line.strip_prefix(sign));
        // A Secret's values are masked, and a new Service gets another address.
        let is_foreseeable = kind != "Secret" && !(was_recreated && kind == "Service");
        if is_foreseeable && balance(marked('+'), marked('-')) != real {
            return Some(format!("the lines of the {kind} changed by {real:?}"));
        }
    }
    None
}

#[test]
#[ignore = "needs a cluster"]
fn diff_is_empty_exactly_when_apply_changes_nothing() {
    let space = Space::new("");
    let mut rounds = 0;
    let mut statuses = BTreeMap::<Option<i32>, usize>::new();
    for_seeds(4, |random| {
        rounds += 1;
        let name = format!("round{rounds}");
        let mut objects = manifests(&name);
        for _ in 0..12 {
            edit(&mut objects, &name, random);
        }
        save(&space, &name, &objects);
        space.write(format!("{name}/kustomization.yaml"), "resources: [all.yaml]");
        let earlier = random.pick(&EARLIER);
        let mut story = format!("earlier: {earlier:?} of {}\n", json!(objects));
        if !earlier.is_empty() {
            space.run(&format!("kubectl {earlier} -f {name}/all.yaml"));
        }
        for _ in 0..STEPS {
            for _ in 0..random.pick(&[0, 0, 1, 1, 5]) {
                edit(&mut objects, &name, random);
            }
            if random.one_in(12) && objects.len() > 1 {
                objects.remove(random.pick(&KINDS));
            }
            save(&space, &name, &objects);
            if random.one_in(3) {
                let drift = random.pick(&DRIFT).replace('@', &name);
                space.run(&format!("kubectl {drift}"));
                story += &format!("kubectl {drift}\n");
            }
            let mut flags = format!("{name} --no-flux");
            for flag in [" --force-conflicts", " --force", " --prune"] {
                if !random.one_in(3) {
                    flags += flag;
                }
            }
            story += &format!("{flags}: {}\n", json!(objects));
            let before = snapshot(&space, &name);
            let diff = space.ours(&format!("diff {flags}"));
            let apply = space.ours(&format!("apply {flags}"));
            *statuses.entry(diff.code).or_default() += 1;
            if let Some(fault) = disagreement(&diff, &apply, &before, &snapshot(&space, &name)) {
                return Some(format!("{fault}\n{story}{diff}\n{apply}"));
            }
        }
        None
    });
    println!("diffs by exit status: {statuses:?}");
}
