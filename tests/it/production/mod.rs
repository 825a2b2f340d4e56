//! The cures for production: `stale-config`, `check --fix` and `export`. The real flux is the judge.

mod export;
mod fix;
mod generated;
mod stale;

use serde_json::{Value, json};

use crate::flux::kustomization;
use crate::repository::repository;
use crate::support::{Tree, objects};

const FROM_VARS: &str = "substituteFrom: [{kind: ConfigMap, name: vars}]";
const FROM_BOTH: &str = "substituteFrom: [{kind: Secret, name: hidden}, {kind: ConfigMap, name: vars}]";
const ANNOTATION: &str = "/spec/template/metadata/annotations/kustomize-watch~1variables";

/// With these fields in its container.
fn workload(kind: &str, name: &str, container: &str) -> String {
    format!(
        "---\napiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {name}, namespace: shop}}\n\
         spec: {{template: {{spec: {{containers: [{{name: main, image: web, {container}}}]}}}}}}\n"
    )
}

/// A Deployment that reads all of a ConfigMap.
fn reader(name: &str, config: &str) -> String {
    workload("Deployment", name, &format!("envFrom: [{{configMapRef: {{name: {config}}}}}]"))
}

fn source(kind: &str, name: &str, values: Value) -> String {
    let field = if kind == "Secret" { "stringData" } else { "data" };
    let metadata = json!({"name": name, "namespace": "flux-system"});
    let object = json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, field: values});
    format!("---\n{}", serde_yaml::to_string(&object).unwrap())
}

const APP: &str = "# The shop.\nresources:\n  - web.yaml # the only workload\nconfigMapGenerator:\n  \
                   - name: web\n    namespace: shop\n    literals:\n      - level=${LEVEL}\n";

/// The cluster `prod`, whose Kustomization `app` has these fields and a Deployment that is stale for `LEVEL`.
fn shop(fields: &str) -> Tree {
    let tree = repository("");
    tree.write("clusters/prod/app.yaml", kustomization("app", "./app", fields));
    tree.write("clusters/prod/vars.yaml", source("ConfigMap", "vars", json!({"LEVEL": "info", "ZONE": "north"})));
    tree.write("app/kustomization.yaml", APP);
    tree.write("app/web.yaml", reader("web", "web"));
    tree
}

fn post_build(fields: &str) -> String {
    format!("postBuild: {{{fields}}}")
}

/// What flux builds of a Kustomization from the folder `top`. Its dry run reads no source of
/// variables, so those that `known` has are given inline, below the spec's own.
#[track_caller]
fn flux_build(tree: &Tree, top: &str, spec: &Value, known: &[Value]) -> Vec<Value> {
    let mut spec = spec.clone();
    if let Some(post_build) = spec["spec"].get_mut("postBuild") {
        let mut variables = serde_json::Map::new();
        for wanted in post_build["substituteFrom"].as_array().into_iter().flatten() {
            let is_it =
                |object: &&Value| object["kind"] == wanted["kind"] && object["metadata"]["name"] == wanted["name"];
            let values = known.iter().find(is_it).and_then(|found| found.get("stringData").or(found.get("data")));
            assert!(values.is_some() || wanted["optional"] == true, "{wanted} is missing");
            variables.extend(values.and_then(Value::as_object).cloned().unwrap_or_default());
        }
        variables.extend(post_build["substitute"].as_object().cloned().unwrap_or_default());
        *post_build = json!({"substitute": variables});
    }
    tree.run("rm -rf ../source").ok();
    tree.run(&format!("cp -r {top} ../source")).ok();
    tree.write("../spec.yaml", spec.to_string());
    let (name, path) = (spec["metadata"]["name"].as_str().unwrap(), spec["spec"]["path"].as_str().unwrap());
    tree.run(&format!(
        "flux build kustomization {name} --dry-run --path ../source/{path} --kustomization-file ../spec.yaml"
    ))
    .objects()
}

fn read_objects(tree: &Tree, path: &str) -> Vec<Value> {
    objects(&tree.read(path))
}

#[track_caller]
fn of_kind<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind).expect("there is an object of that kind")
}
