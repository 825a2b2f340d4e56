//! A reviewer's two questions: `diff --base` and `blame`.

mod attribution;
mod base;
mod blame;
mod effects;

use serde_json::Value;

use crate::flux::kustomization;
use crate::repository::git_repository;
use crate::support::{Output, Tree};

/// The files of a bootstrapped cluster that has these objects.
pub fn cluster(name: &str, objects: &str) -> String {
    let root = kustomization("flux-system", &format!("./clusters/{name}"), "");
    let source = git_repository("flux-system", "https://example.com/fleet", "ref: {branch: main}");
    format!("-- clusters/{name}/flux-system/gotk-sync.yaml\n{source}{root}-- clusters/{name}/apps.yaml\n{objects}\n")
}

pub fn committed(files: &str) -> Tree {
    let tree = Tree::new(files);
    tree.commit();
    tree
}

/// Those of one name, from `-o json`.
pub fn events(output: &Output, name: &str) -> Vec<Value> {
    let all = output.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|event| event["event"] == name).collect()
}

/// `ACTION KIND NAME` for each object that differs, sorted.
pub fn changes(output: &Output) -> Vec<String> {
    let line = |event: &Value| ["action", "kind", "name"].map(|field| event[field].as_str().unwrap()).join(" ");
    let mut lines = Vec::from_iter(events(output, "change").iter().map(line));
    lines.sort();
    lines
}

/// A Deployment in the namespace `demo` whose container has these fields too.
pub fn workload(name: &str, container: &str) -> String {
    format!(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}, namespace: demo}}\nspec:\n  replicas: 1\n  \
         selector: {{matchLabels: {{app: {name}}}}}\n  template:\n    metadata: {{labels: {{app: {name}}}}}\n    spec:\n      \
         containers:\n      - {{name: main, image: 'web:1', {container}}}\n"
    )
}
