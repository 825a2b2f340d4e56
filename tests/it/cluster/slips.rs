//! A developer's slips, and where each is pointed out.

use super::{config_map, config_maps};
use crate::support::{Space, Tree, deployment};

const MARKERS: &str = "<<<<<<< HEAD\nA=1\n=======\nA=2\n>>>>>>> other\n";

#[test]
#[ignore = "needs a cluster"]
fn a_rejection_is_shown_at_the_line_of_the_patch() {
    for (field, line, words) in [
        ("valeu: debug", 11, "`valeu` is not a field here"),
        ("valeu: debug", 11, "did you mean value?"),
        ("value: 5", 11, "`value` must be a string. Write `\"5\"`"),
        ("valueFrom: {fieldRef: {fieldPath: nothing}}", 11, "Invalid value"),
    ] {
        let space = Space::with_app();
        space.append("kustomization.yaml", "patches: [{path: patch.yaml}]\n");
        let head = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    spec:\n      containers:\n";
        space.write(
            "patch.yaml",
            format!("{head}      - name: main\n        env:\n        - name: LEVEL\n          {field}\n"),
        );
        space.ours("apply").exits(1).stderr_has(&format!("patch.yaml:{line}:")).stderr_has(words);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_markers_of_a_merge_are_called_that_and_never_applied() {
    let space =
        Space::new("-- kustomization.yaml\nconfigMapGenerator: [{name: c, files: [settings]}]\n-- settings\nA=0");
    let mut watch = space.watch("");
    for file in ["settings", "kustomization.yaml"] {
        let before = space.read(file);
        space.save(file, &(before.clone() + MARKERS));
        watch.expect_stderr(&format!("{file} has an unresolved merge conflict"));
        assert_eq!(space.names("configmaps").len(), 1);
        space.save(file, &before);
        watch.expect_success();
    }
    space.write("settings", MARKERS);
    space.ours("build").ok().stdout_has("<<<<<<<").stderr_has("merge conflict");
}

#[test]
fn what_matches_nothing_gets_a_hint_that_fails_no_run() {
    let tree = Tree::new(&Space::app().replace("web:1", "web:${TAG:=1}"));
    tree.append("kustomization.yaml", "images: [{name: wbe, newTag: '2'}]\n");
    let output = tree.ours("build --warnings-as-errors --set TGA=2 --image weeb=x").ok();
    output
        .stderr_has("image wbe")
        .stderr_has("image weeb")
        .stderr_has("did you mean web?")
        .stderr_has("did you mean TAG?");
    tree.edit("kustomization.yaml", "images: [{name: wbe, newTag: '2'}]", "");
    assert_eq!(tree.ours("build --set TAG=2 --image web=x").ok().stderr, "");
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_points_out_a_manifest_that_is_not_listed() {
    let space = Space::new(&config_maps(&["a"]));
    let mut watch = space.watch("");
    // Only a save shows that the folder is being watched by now.
    space.edit("a.yaml", "a: b", "a: c");
    watch.expect_stdout("configured");
    space.write("values.yaml", "replicas: 1\n");
    space.add(&config_map("b"));
    watch.expect_stderr("b.yaml is not applied").output().never_says("values.yaml");
}

#[test]
fn an_empty_env_file_leaves_a_variable_unset() {
    let tree = Tree::new(&format!("-- app/web.yaml\n{}", deployment("web", "config").replace("web:1", "web:${TAG}")));
    tree.write("tag.env", "");
    tree.ours("build app --env-file tag.env").exits(1).stderr_has("TAG is not set");
}

#[test]
fn a_warning_names_a_generated_object_as_the_cluster_will() {
    let tree = Tree::new("-- kustomization.yaml\nconfigMapGenerator: [{name: conf, literals: ['PORT=${PORT}']}]");
    let name = tree.ours("build --set PORT=80").object("ConfigMap")["metadata"]["name"].clone();
    tree.ours("build --set PORT=80").stderr_has(name.as_str().unwrap());
}

#[test]
fn a_mistyped_command_is_no_folder_and_the_first_word_may_be_one() {
    let tree = Tree::new("-- apps/web.yaml\n");
    tree.ours("aply apps").exits(2).stderr_has("did you mean `apply`?");
    tree.ours("__complete ap").ok().stdout_has("apply\t").stdout_has("apps/\n");
}

#[test]
#[ignore = "needs a cluster"]
fn a_value_that_the_server_cannot_read_is_shown_at_its_line() {
    let space = Space::with_app();
    let manifest = space.read("web.yaml");
    for (line, words) in [
        ("resources: {limits: {cpu: 1, memory: 1GB}}", "not a quantity"),
        ("imagePullPolicy: Alwys", "did you mean Always?"),
        ("ports: [{containerPort: http}]", "must be a number, and is"),
    ] {
        space.write("web.yaml", format!("{manifest}        {line}\n"));
        space.ours("apply").exits(1).stderr_has(words).stderr_has("web.yaml:14");
    }
    let secret = |data: &str| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\n{data}\n");
    for (data, words) in
        [("data:\n  key: open-sesame", "data.key is not encoded"), ("stringData:\n  key: 918273645", "quotes")]
    {
        space.write("web.yaml", secret(data));
        let said = space.ours("apply").exits(1).stderr_has(words).stderr_has("web.yaml:5");
        said.never_says("open-sesame").never_says("918273645");
    }
    // Go reads this, although its last bits are not zero.
    space.write("web.yaml", secret("data: {key: YR==}"));
    space.ours("apply").ok();
}
