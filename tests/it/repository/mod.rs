//! Whole repositories: their clusters, their sources, and `check`.

mod artifacts;
mod check;
mod clusters;
mod generated;
mod placeholders;
mod share;
mod sources;
mod watch;

use serde_json::Value;

use crate::flux::kustomization;
use crate::support::{Output, Tree};

/// A tree that counts as a repository.
pub fn repository(files: &str) -> Tree {
    let tree = Tree::new(files);
    tree.init_repository();
    tree
}

/// A ConfigMap with the one key `k`.
pub fn settings(namespace: &str, name: &str, value: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: {namespace}}}\ndata:\n  k: \"{value}\"\n"
    )
}

/// As [`settings`], in the namespace `demo`.
pub fn demo(name: &str, value: &str) -> String {
    settings("demo", name, value)
}

/// As [`kustomization`], with the source `KIND/NAME`.
pub fn of_source(source: &str, name: &str, path: &str, fields: &str) -> String {
    let (kind, source) = source.split_once('/').unwrap();
    kustomization(name, path, fields)
        .replace("kind: GitRepository, name: flux-system", &format!("kind: {kind}, name: {source}"))
}

pub fn git_repository(name: &str, url: &str, fields: &str) -> String {
    format!(
        "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 1m, url: '{url}', {fields}}}\n"
    )
}

/// The ConfigMaps of the namespace `demo` that a build prints, as `NAME=VALUE`, sorted.
#[track_caller]
pub fn printed(output: Output) -> Vec<String> {
    let is_demo = |object: &&Value| object["kind"] == "ConfigMap" && object["metadata"]["namespace"] == "demo";
    let line = |object: &Value| format!("{}={}", text(&object["metadata"]["name"]), text(&object["data"]["k"]));
    let mut lines: Vec<String> = output.objects().iter().filter(is_demo).map(line).collect();
    lines.sort();
    lines
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// What `check --offline -o json` has said.
pub struct Verdict {
    pub output: Output,
    events: Vec<Value>,
}

impl Verdict {
    pub fn of(tree: &Tree, arguments: &str) -> Self {
        let output = tree.ours(&format!("check --offline -o json {arguments}"));
        Self { events: output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), output }
    }

    pub fn events(&self, name: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["event"] == name).collect()
    }

    /// `CLUSTER NAME STATE`, in order.
    pub fn states(&self) -> Vec<String> {
        let line = |event: &Value| ["cluster", "name", "state"].map(|field| text(&event[field])).join(" ");
        self.events("kustomization").into_iter().map(line).collect()
    }

    /// The codes of the events `error` or `warning`, sorted.
    pub fn codes(&self, severity: &str) -> Vec<&str> {
        let mut codes: Vec<&str> = self.events(severity).into_iter().map(|event| text(&event["code"])).collect();
        codes.sort_unstable();
        codes
    }
}
