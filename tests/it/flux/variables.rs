//! Where variables come from.

use super::kustomization;
use crate::support::Tree;

fn repository() -> Tree {
    let post_build =
        "postBuild: {substitute: {B: inline, C: inline, D: inline}, substituteFrom: [{kind: Secret, name: vars}]}";
    Tree::new(&format!(
        "-- flux.yaml\n{}-- vars.yaml\n{{apiVersion: v1, kind: Secret, metadata: {{name: vars}}, stringData: {{A: hunter2, B: source, SPARE: x}}}}\n\
         -- vars.env\nexport C='env'\nD=env\n\
         -- app/kustomization.yaml\nconfigMapGenerator: [{{name: c, literals: ['all=${{A}} ${{B}} ${{C}} ${{D}} ${{E:=default}}']}}]",
        kustomization("app", "./app", post_build)
    ))
}

const FLAGS: &str =
    "--offline --kustomization-file flux.yaml --vars-file vars.yaml --env-file vars.env --set D=set app";

#[test]
fn flags_win_over_the_spec() {
    repository().ours(&format!("build {FLAGS}")).ok().stdout_has("all: hunter2 inline env set default");
}

#[test]
fn vars_lists_values_sources_and_users() {
    let table = repository().ours(&format!("vars {FLAGS}")).ok().never_says("hunter2").stdout;
    for (name, text) in [
        ("A", "vars.yaml"),
        ("C", "vars.env"),
        ("D", "--set"),
        ("D", "ConfigMap c-"),
        ("E", "unset"),
        ("SPARE", "unused"),
    ] {
        assert!(
            table.lines().any(|line| line.starts_with(&format!("{name} ")) && line.contains(text)),
            "{name}: {table}"
        );
    }
}

#[test]
fn a_missing_source_is_named() {
    let tree = repository();
    tree.remove("vars.yaml");
    tree.ours("build --offline --kustomization-file flux.yaml app").exits(1).stderr_has("Secret flux-system/vars");
}

#[test]
fn the_strategy_always_substitutes_with_no_variables() {
    let spec = kustomization("app", "./app", "postBuild: {substituteStrategy: Always}");
    let tree = Tree::new(&format!(
        "-- flux.yaml\n{spec}-- app/kustomization.yaml\nconfigMapGenerator: [{{name: c, literals: ['a=${{A:=b}}']}}]"
    ));
    tree.ours("build --offline --kustomization-file flux.yaml app").ok().stdout_has("a: b");
}

#[test]
fn the_example_builds_from_its_repository() {
    let tree = Tree::shop();
    tree.ours("build --offline --warnings-as-errors app").ok().stdout_has("region = eu-west");
}

#[test]
fn duplicates_may_arise_from_substitution() {
    let object = |name: &str, value: &str| {
        format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: '{name}'}}, data: {{k: '{value}'}}}}\n")
    };
    let stream = [object("one", "x"), object("${NAME}", "${VALUE}"), object("other", "x")].concat();
    let build = |flags: &str| Tree::new("").ours_with(&format!("build - --set NAME=one {flags}"), &stream);
    build("--set VALUE=x").exits(1).stderr_has("<stdin>:2").stderr_has("<stdin>:4");
    assert_eq!(build("--set VALUE=x --duplicates identical").objects().len(), 2);
    build("--set VALUE=z --duplicates identical").exits(1).stderr_has("differ at data.k");
    let rest = build("--set VALUE=z --duplicates skip").exits(1).stdout;
    assert!(rest.contains("name: other") && !rest.contains("name: one"), "{rest}");
}

#[test]
fn a_source_whose_file_is_broken_is_not_just_missing() {
    let tree = Tree::shop();
    tree.edit("cluster/cluster-vars.yaml", "  REGION", "\tREGION");
    tree.ours("build --offline app").exits(1).stderr_has("cluster/cluster-vars.yaml:7");
}
