//! A running watch sees the files that no render has read.

use super::artifacts::generator;
use super::{of_source, settings};
use crate::flux::kustomization;
use crate::support::{Space, Watch, eventually, pause};

/// In the namespace of the test.
fn app_spec(space: &Space, fields: &str) -> String {
    kustomization("app", "./app", fields).replace("namespace: flux-system", &format!("namespace: {}", space.namespace))
}

fn app(value: &str) -> Space {
    let space = Space::new(&format!("-- app/one.yaml\n{}", settings("@NS@", "one", value)));
    space.commit();
    space
}

fn await_value(space: &Space, name: &str, value: &str) {
    let object = format!("configmap/{name}");
    eventually(&format!("{name} to be {value}"), || space.has(&object) && space.get(&object)["data"]["k"] == value);
}

#[test]
#[ignore = "needs a cluster and git"]
fn a_source_of_variables_comes_and_goes() {
    let space = app("${k}");
    space.write("site/app.yaml", app_spec(&space, "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}"));
    let mut watch = Watch::start(&space, "app --offline");
    watch.expect_stderr("vars is not in the repository");
    space.write("by/hand/vars.yaml", settings(&space.namespace, "vars", "hello"));
    await_value(&space, "one", "hello");
    space.remove("by/hand/vars.yaml");
    watch.expect_stderr("vars is not in the repository");
}

#[test]
#[ignore = "needs a cluster and git"]
fn a_new_kustomization_is_used_and_an_unrelated_file_causes_nothing() {
    let space = app("${A}");
    let mut watch = space.watch("app --offline");
    space.write("other/unrelated.yaml", settings("demo", "unrelated", "v"));
    pause(1000);
    space.write("site/app.yaml", app_spec(&space, "postBuild: {substitute: {A: filled}}"));
    await_value(&space, "one", "filled");
    watch.output().stdout_has("site/app.yaml changed").never_says("unrelated");
}

#[test]
#[ignore = "needs a cluster and git"]
fn the_real_files_of_an_artifact_are_watched() {
    let space = app("first");
    let artifacts = generator("artifacts: [{name: app, copy: [{from: '@repo/app/**', to: '@artifact/in/'}]}]");
    space.write("site/all.yaml", artifacts + &of_source("ExternalArtifact/app", "app", "./in", "namePrefix: p-"));
    let _watch = space.watch("app --offline");
    space.edit("app/one.yaml", "first", "second");
    await_value(&space, "p-one", "second");
    space.write("app/deep/two.yaml", settings(&space.namespace, "two", "new"));
    await_value(&space, "p-two", "new");
}

#[test]
#[ignore = "needs a cluster and git"]
fn the_first_variable_of_an_included_folder_is_filled() {
    let space = app("plain");
    space.write("site/all.yaml", kustomization("all", "./all", "postBuild: {substitute: {A: filled}}"));
    space.write("all/kustomization.yaml", "resources: [../app/one.yaml]");
    let _watch = space.watch("app --offline");
    space.edit("app/one.yaml", "plain", "${A}");
    await_value(&space, "one", "filled");
}
