//! Helm charts and KRM functions.

use super::{ACCOUNT, assert_same};
use crate::support::{Space, Tree};

const CHART: &str = "-- kustomization.yaml
helmGlobals: {chartHome: .}
helmCharts: [{name: chart, releaseName: greeter, valuesFile: values.yaml, valuesInline: {other: 1}}]
namePrefix: p-
-- values.yaml
greeting: hello";

fn function(runtime: &str) -> String {
    format!(
        "-- kustomization.yaml\nresources: [a.yaml]\ntransformers: [f.yaml]\n-- a.yaml\n{ACCOUNT}-- f.yaml\n\
         apiVersion: example.com/v1\nkind: Rename\nmetadata:\n  name: f\n  annotations:\n    config.kubernetes.io/function: '{runtime}'"
    )
}

#[test]
fn a_chart_is_refused_unless_helm_is_allowed() {
    let tree = Tree::new(CHART);
    tree.copy("examples/helmfile");
    tree.ours("build").exits(1).stderr_has("--enable-helm");
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_chart_is_rendered_by_helm() {
    let tree = Tree::new(CHART);
    tree.copy("examples/helmfile");
    assert_same(&tree, "--enable-helm");
}

#[test]
#[ignore = "needs a cluster and helm"]
fn a_charts_files_are_watched() {
    let space = Space::new(CHART);
    space.copy("examples/helmfile");
    let mut watch = space.watch("--enable-helm");
    space.write("values.yaml", "greeting: again");
    watch.expect_stdout("1 applied");
    space.edit("chart/templates/greeter.yaml", "nginx", "other");
    watch.expect_stdout("/p-greeter configured");
    assert_eq!(space.settings_of("p-greeter")["GREETING"], "again");
}

#[test]
fn a_function_runs_only_when_that_is_allowed_and_its_failure_is_shown() {
    let tree = Tree::new(&function("exec: {path: ./f.sh}"));
    tree.write_program("f.sh", "#!/bin/sh\n: >ran\necho out of order >&2\nexit 3\n");
    tree.ours("build").exits(1).stderr_has("--enable-exec");
    assert!(!tree.root.join("ran").exists());
    tree.ours("build --enable-exec").exits(1).stderr_has("out of order");
    assert!(tree.root.join("ran").exists());
}

#[test]
#[ignore = "needs kustomize"]
fn a_function_gives_kustomizes_bytes() {
    let tree = Tree::new(&function("exec: {path: ./f.sh}"));
    tree.write_program("f.sh", "#!/bin/sh\nsed 's/name: robot/name: renamed/'\n");
    assert_same(&tree, "--enable-alpha-plugins --enable-exec");
}

#[test]
fn other_plugins_are_refused_by_name() {
    Tree::new(&function("container: {image: f}"))
        .ours("build --enable-exec")
        .exits(1)
        .stderr_has("container")
        .stderr_has("standard input");
    let go = Tree::new(&function("").replace("config.kubernetes.io/function", "note"));
    go.ours("build --enable-exec").exits(1).stderr_has("Rename").stderr_has("standard input");
}
