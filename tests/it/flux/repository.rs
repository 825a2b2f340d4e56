//! Finding the Flux Kustomization of a folder.

use super::kustomization;
use crate::support::Tree;

/// The parent gives the child its namespace and its variables.
fn repository() -> Tree {
    let patch = "{target: {kind: Kustomization}, patch: '- {op: add, path: /spec/postBuild, value: {substituteFrom: [{kind: ConfigMap, name: vars}]}}'}";
    let tree = Tree::new(&format!(
        "-- cluster/root.yaml\n{}-- apps/kustomization.yaml\nnamespace: media\nresources: [player/ks.yaml, vars.yaml]\n\
         -- apps/vars.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: vars}}, data: {{HOST: example.com}}}}\n\
         -- apps/player/ks.yaml\n{}-- apps/player/app/kustomization.yaml\nconfigMapGenerator: [{{name: player, literals: ['host=${{HOST}}']}}]\n\
         -- unrelated.yaml\nkind: Kustomization\napiVersion: kustomize.toolkit.fluxcd.io/v1\nspec: [",
        kustomization("root", "./apps", &format!("patches: [{patch}]")),
        kustomization("player", "./apps/player/app", "targetNamespace: media"),
    ));
    tree.init_repository();
    tree
}

#[test]
fn the_spec_is_what_the_parents_make_of_it() {
    let output = repository().ours("build --offline apps/player/app").stderr_has("media/player");
    let player = output.object("ConfigMap");
    assert_eq!([&player["metadata"]["namespace"], &player["data"]["host"]], ["media", "example.com"]);
    repository().ours("build --no-flux apps/player/app").ok().stdout_has("${HOST}").never_says("warning");
}

#[test]
fn among_several_one_must_be_picked() {
    let tree = repository();
    tree.append("cluster/root.yaml", &kustomization("second", "./apps/player/app", "namePrefix: second-"));
    tree.ours("build --offline apps/player/app")
        .exits(1)
        .stderr_has("media/player")
        .stderr_has("flux-system/second")
        .stderr_has("--kustomization");
    tree.ours("build --offline apps/player/app --kustomization second").ok().stdout_has("name: second-player");
}

#[test]
fn a_folder_that_only_holds_the_spec_points_to_its_path() {
    repository().ours("build --offline apps/player").exits(1).stderr_has("apps/player/app");
}

#[test]
fn paths_are_mapped_through_an_artifact_generator() {
    let tree = repository();
    tree.edit("apps/player/ks.yaml", "./apps/player/app", "./app");
    tree.edit("apps/player/ks.yaml", "kind: GitRepository, name: flux-system", "kind: ExternalArtifact, name: player");
    tree.write(
        "cluster/artifacts.yaml",
        "apiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\nmetadata: {name: all, namespace: media}\nspec:\n  \
         sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n  \
         artifacts: [{name: player, copy: [{from: '@repo/apps/player/**', to: '@artifact/'}]}]\n",
    );
    tree.ours("build --offline apps/player/app").ok().stdout_has("host: example.com");
}

#[test]
fn recursive_renders_the_whole_tree() {
    let tree = repository();
    let objects = tree.ours("build --offline --recursive apps").objects();
    let names: Vec<&str> = objects.iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect();
    let player = tree.ours("build --offline apps/player/app").object("ConfigMap");
    assert_eq!(names, [player["metadata"]["name"].as_str().unwrap(), "vars", "player"]);
}

#[test]
fn local_sources_stand_for_other_repositories() {
    let (tree, other) = (repository(), Tree::new("-- far/kustomization.yaml\nconfigMapGenerator: [{name: far}]"));
    tree.append(
        "apps/player/ks.yaml",
        &kustomization("far", "./far", "").replace("name: flux-system}", "name: other, namespace: flux-system}"),
    );
    tree.ours("build --offline --recursive apps").ok().stderr_has("--local-sources").never_says("name: far-");
    let sources = format!("--local-sources GitRepository/flux-system/other={}", other.root.display());
    tree.ours(&format!("build --offline --recursive apps {sources}")).ok().stdout_has("name: far-");
}

#[test]
fn a_plain_folder_is_scanned_less_what_flux_ignores() {
    let account = |name: &str| {
        format!("-- app/{name}.yaml\n{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: {name}}}}}\n")
    };
    let spec = kustomization("app", "./app", "components: [../none], ignoreMissingComponents: true");
    let tree = Tree::new(&format!(
        "-- flux.yaml\n{spec}-- .sourceignore\napp/draft.yaml\n{}{}",
        account("draft"),
        account("real")
    ));
    tree.init_repository();
    tree.ours("build --offline app").ok().stdout_has("name: real").never_says("name: draft");
}

#[test]
fn a_plain_folder_with_no_spec_is_scanned_unless_it_seems_the_wrong_one() {
    let tree = repository();
    tree.write("plain/deep/a.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}");
    tree.ours("build plain").ok().stdout_has("name: robot");
    tree.ours("build --no-flux plain").exits(1).stderr_has("kustomization.yaml");
    tree.ours("build cluster").exits(1).stderr_has("leads to apps");
    tree.ours("build --offline --recursive cluster").ok().stdout_has("host: example.com");
    tree.write("plain/overlay/kustomization.yaml", "namespace: prod");
    tree.ours("build plain").exits(1).stderr_has("plain/overlay");
}

#[test]
fn a_parents_patch_that_a_child_has_no_use_for_is_no_warning() {
    let tree = repository();
    let inherited =
        r#"- {op: add, path: /spec/patches, value: [{target: {kind: Job}, patch: "- {op: remove, path: /a}"}]}"#;
    tree.edit(
        "cluster/root.yaml",
        "patches: [",
        &format!("patches: [{{target: {{kind: Kustomization}}, patch: '{inherited}'}}, "),
    );
    tree.ours("build --offline --warnings-as-errors apps/player/app").ok();
}

#[test]
fn an_unknown_field_of_the_spec_gets_a_notice() {
    let tree = repository();
    tree.edit("apps/player/ks.yaml", "targetNamespace", "futureField: 1, targetNamespace");
    assert_eq!(tree.ours("build --offline apps/player/app").ok().stderr.matches("warning:").count(), 1);
}
