//! Artifacts of an ArtifactGenerator.

use super::{Verdict, demo, of_source, printed, repository};
use crate::support::Tree;

pub fn generator(fields: &str) -> String {
    format!(
        "---\napiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\nmetadata: {{name: split, namespace: flux-system}}\n\
         spec:\n  sources: [{{alias: repo, kind: GitRepository, name: flux-system}}]\n  {fields}\n"
    )
}

/// The Kustomization `web` builds `path` of an artifact that `copies` make.
fn site(copies: &str, path: &str) -> Tree {
    repository(&format!(
        "-- site/all.yaml\n{}{}-- web/main.yaml\n{}-- web/samples/sample.yaml\n{}-- prod/main.yaml\n{}-- prod/extra.yaml\n{}",
        generator(&format!("artifacts: [{{name: web, copy: [{copies}]}}]")),
        of_source("ExternalArtifact/web", "web", path, "postBuild: {substitute: {COLOUR: teal}}"),
        demo("main", "${COLOUR}"),
        demo("sample", "v"),
        demo("main", "prod"),
        demo("extra", "v"),
    ))
}

const WEB: &str = "{from: '@repo/web/**', to: '@artifact/'}";

#[test]
fn the_copies_are_made_in_order_as_flux_makes_them() {
    for (copies, path, expected) in [
        (WEB.to_owned(), "./", &["main=teal", "sample=v"][..]),
        ("{from: '@repo/web/**', to: '@artifact/', exclude: ['samples/**']}".into(), "./", &["main=teal"]),
        ("{from: '@repo/web/**', to: '@artifact/', exclude: ['sam*.yaml']}".into(), "./", &["main=teal"]),
        ("{from: '@repo/web', to: '@artifact/', exclude: ['web/{samples,x}']}".into(), "./web", &["main=teal"]),
        ("{from: '@repo/web/', to: '@artifact/web/'}".into(), "./web/web", &["main=teal", "sample=v"]),
        ("{from: '@repo/web/*.yaml', to: '@artifact/a/'}".into(), "./a/web", &["main=teal"]),
        (
            format!("{WEB}, {{from: '@repo/prod/main.yaml', to: '@artifact/main.yaml'}}"),
            "./",
            &["main=prod", "sample=v"],
        ),
        (
            format!("{WEB}, {{from: '@repo/prod/main.yaml', to: '@artifact/samples'}}"),
            "./samples",
            &["main=prod", "sample=v"],
        ),
        (format!("{WEB}, {{from: '@repo/prod/**', to: '@artifact/'}}"), "./", &["extra=v", "main=prod", "sample=v"]),
    ] {
        assert_eq!(
            printed(site(&copies, path).ours("build --offline -r --warnings-as-errors site")),
            expected,
            "{copies}"
        );
    }
}

#[test]
fn the_copied_folder_alone_is_built_as_the_artifact_has_it() {
    let overwritten = site(&format!("{WEB}, {{from: '@repo/prod/main.yaml', to: '@artifact/'}}"), "./");
    assert_eq!(printed(overwritten.ours("build --offline web")), ["main=prod", "sample=v"]);
    let nested = site("{from: '@repo/web/', to: '@artifact/web/'}", "./web");
    assert_eq!(printed(nested.ours("build --offline web")), ["main=teal", "sample=v"]);
}

#[test]
fn a_merge_joins_mappings_and_replaces_the_rest() {
    let tree = site(&format!("{WEB}, {{from: '@repo/over.yaml', to: '@artifact/main.yaml', strategy: Merge}}"), "./");
    tree.write("over.yaml", "data: {more: a}\n---\nmetadata: {labels: {team: b}}\n");
    let objects = tree.ours("build --offline web").objects();
    assert_eq!(objects[0]["data"], serde_json::json!({"k": "teal", "more": "a"}));
    assert_eq!(
        objects[0]["metadata"],
        serde_json::json!({"name": "main", "namespace": "demo", "labels": {"team": "b"}})
    );
}

#[test]
#[ignore = "needs tar"]
fn a_tarball_is_extracted() {
    let tree = site("{from: '@repo/**/*.tgz', to: '@artifact/in', strategy: Extract}", "./in/prod");
    tree.run("tar -czf web/samples/prod.tgz prod").ok();
    assert_eq!(printed(tree.ours("build --offline -r site")), ["extra=v", "main=prod"]);
    tree.write("web/samples/prod.tgz", "not a tarball");
    tree.ours("build --offline -r site").exits(1).stderr_has("cannot unpack web/samples/prod.tgz");
}

#[test]
fn a_path_pattern_makes_an_artifact_of_each_folder() {
    let templates = "pathPattern: '@repo/apps/{app}-{stage}'\n  \
                     artifacts: [{name: '{stage}-{app}', copy: [{from: '@repo/apps/{app}-{stage}/**', to: '@artifact/'}]}]";
    let tree = repository(&format!(
        "-- site/all.yaml\n{}{}-- apps/My-Shop-dev/a.yaml\n{}-- apps/My-Shop-prod/a.yaml\n{}",
        generator(templates),
        of_source("ExternalArtifact/prod-my-shop", "shop", "./", ""),
        demo("a", "dev"),
        demo("a", "prod"),
    ));
    assert_eq!(printed(tree.ours("build --offline -r site")), ["a=prod"]);
}

#[test]
fn errors_name_the_real_file() {
    let tree = site(WEB, "./");
    tree.write("web/kustomization.yaml", "resources: [main.yaml, ../prod/extra.yaml]");
    tree.ours("build --offline -r site")
        .exits(1)
        .stderr_has("web/kustomization.yaml:1")
        .stderr_has("outside the artifact web");

    let tree = site("{from: '@repo/web/**', to: '@artifact/web/'}", "./web");
    tree.write("web/kustomization.yaml", "resources: [main.yaml, ../prod/extra.yaml]");
    tree.ours("build --offline web").exits(1).stderr_has("prod/extra.yaml has not been copied");
    tree.add("-- web/kustomization.yaml\nresources: [main.yaml]\n-- web/main.yaml\nkind: [");
    tree.ours("build --offline web").exits(1).stderr_has("web/main.yaml:");
}

#[test]
fn a_copy_that_flux_would_fail_on_is_an_error() {
    for copies in [
        "{from: '@repo/wbe/**', to: '@artifact/'}",
        "{from: '@repo/wbe', to: '@artifact/'}",
        "{from: '@other/web', to: '@artifact/'}",
        "{from: '@repo/web', to: '/'}",
        "{from: '@repo/web/**', to: '@artifact/', exclude: ['*']}",
        "{from: '@repo/web/**', to: '@artifact/', exclude: ['[']}",
        "{from: '@repo/web', to: '@artifact/', strategy: Extract}",
    ] {
        assert_eq!(Verdict::of(&site(copies, "./"), "").codes("error"), ["invalid-source"], "{copies}");
    }
}
