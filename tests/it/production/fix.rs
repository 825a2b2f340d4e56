//! What `check --fix` writes, and where it must not.

use serde_json::{Value, json};

use super::{ANNOTATION, APP, FROM_BOTH, FROM_VARS, post_build, reader, shop, source};
use crate::flux::kustomization;
use crate::flux::sops::{encrypt, new_key};
use crate::repository::{Verdict, settings};
use crate::support::Tree;

const PATCHES: &str = "app/kustomize-watch-restarts.yaml";

/// Each Deployment of a cluster with its annotation, after substitution.
#[track_caller]
fn annotations(tree: &Tree, cluster: &str) -> Vec<String> {
    let objects = tree.ours(&format!("build -r --offline --no-decrypt clusters/{cluster}")).objects();
    let line = |object: &Value| {
        let annotation = object.pointer(ANNOTATION).and_then(Value::as_str).unwrap_or("none");
        format!("{} {}", object["metadata"]["name"].as_str().unwrap(), annotation.trim().replace('\n', " "))
    };
    objects.iter().filter(|object| object["kind"] == "Deployment").map(line).collect()
}

fn has(tree: &Tree, path: &str) -> bool {
    tree.root.join(path).exists()
}

#[track_caller]
fn assert_is_clean(tree: &Tree) {
    let verdict = Verdict::of(tree, "");
    assert!(verdict.codes("warning").is_empty() && verdict.codes("error").is_empty(), "{}", verdict.output);
    assert_eq!(tree.ours("check --fix --dry-run").ok().stdout, "");
}

#[test]
fn a_fix_is_made_kept_up_to_date_and_removed() {
    let tree = shop(&post_build(FROM_VARS));
    tree.ours("check --fix").ok().stderr_has("will roll 1 workload once: Deployment shop/web");
    assert_eq!(tree.read("app/kustomization.yaml"), format!("{APP}transformers:\n  - kustomize-watch-restarts.yaml\n"));
    assert_eq!(annotations(&tree, "prod"), ["web LEVEL=info"]);
    assert_is_clean(&tree);
    tree.ours("check --fix").ok().never_says("will roll");

    tree.edit("app/kustomization.yaml", "${LEVEL}", "${ZONE}");
    assert_eq!(Verdict::of(&tree, "").codes("warning"), ["outdated-fix", "stale-config"]);
    tree.ours("check --fix").ok();
    assert_eq!(annotations(&tree, "prod"), ["web ZONE=north"]);

    tree.edit("app/kustomization.yaml", "${ZONE}", "fixed");
    assert_eq!(Verdict::of(&tree, "app").codes("warning"), ["outdated-fix"]);
    tree.ours("check --fix app").ok();
    assert_eq!(tree.read("app/kustomization.yaml"), APP.replace("${LEVEL}", "fixed"));
    assert!(!has(&tree, PATCHES));
}

#[test]
#[ignore = "needs git"]
fn a_dry_run_prints_what_git_applies_and_no_secret() {
    let with_secret = format!("{APP}secretGenerator:\n- name: s\n  namespace: shop\n  literals: [password=walnut]");
    for text in
        [APP.to_owned(), APP.replace('\n', "\r\n"), format!("\u{FEFF}{APP}"), with_secret.clone() + "\n", with_secret]
    {
        let [tree, twin] = [(); 2].map(|()| shop(&post_build(FROM_VARS)));
        for tree in [&tree, &twin] {
            tree.write("app/kustomization.yaml", &text);
            tree.edit("clusters/prod/app.yaml", "./app", "./my äpp");
            std::fs::rename(tree.root.join("app"), tree.root.join("my äpp")).unwrap();
            tree.commit();
        }
        for edit in [("#", "#"), ("${LEVEL}", "${ZONE}"), ("${ZONE}", "fixed")] {
            for tree in [&tree, &twin] {
                tree.edit("my äpp/kustomization.yaml", edit.0, edit.1);
            }
            let diff = tree.ours("check --fix --dry-run").ok().never_says("walnut").stdout;
            tree.pipe(&["git", "apply", "-"], &diff).ok();
            twin.ours("check --fix").ok();
            tree.tool(&["diff", "-r", "-x", ".git", ".", twin.root.to_str().unwrap()]).ok();
        }
    }
}

#[test]
fn a_folder_with_no_kustomization_gets_one_that_follows_its_files() {
    let tree = shop(&post_build(FROM_VARS));
    tree.remove("app/kustomization.yaml");
    tree.write("app/deep/config.yml", settings("shop", "web", "${LEVEL}"));
    tree.ours("check --fix").ok().stderr_has("no longer scans");
    assert_is_clean(&tree);

    tree.write("app/api.yaml", reader("api", "web"));
    tree.remove("app/web.yaml");
    assert_eq!(Verdict::of(&tree, "").codes("warning"), ["outdated-fix"]);
    tree.ours("check --fix").ok();
    assert_eq!(annotations(&tree, "prod"), ["api LEVEL=info"]);
    assert_is_clean(&tree);

    tree.edit("app/deep/config.yml", "${LEVEL}", "fixed");
    tree.ours("check --fix").ok();
    assert!(!has(&tree, PATCHES) && !has(&tree, "app/kustomization.yaml"));
}

#[test]
fn one_base_under_two_prefixes_gets_a_patch_for_each() {
    let tree = shop(&post_build(FROM_VARS));
    tree.write("app/kustomization.yaml", "resources: [a, b]\n");
    tree.write("base/kustomization.yaml", "resources: [web.yaml]\n");
    tree.write("base/web.yaml", reader("web.v1", "web"));
    for (prefix, variable) in [("a", "LEVEL"), ("b", "ZONE")] {
        let generator =
            format!("configMapGenerator: [{{name: web, namespace: shop, literals: ['k=${{{variable}}}']}}]");
        tree.write(
            format!("app/{prefix}/kustomization.yaml"),
            format!("namePrefix: {prefix}-\nresources: [../../base]\n{generator}"),
        );
    }
    tree.ours("check --fix").ok();
    assert_eq!(annotations(&tree, "prod"), ["a-web.v1 LEVEL=info", "b-web.v1 ZONE=north"]);
    assert_is_clean(&tree);
}

#[test]
fn a_cluster_that_lacks_the_variable_or_the_workload_is_not_broken() {
    let tree = shop(&format!("components: [../extra], namePrefix: p-, {}", post_build(FROM_VARS)));
    let generator = "configMapGenerator: [{name: web, namespace: shop, behavior: merge, literals: ['zone=${ZONE}']}]";
    tree.write("extra/kustomization.yaml", format!("kind: Component\nresources: [api.yaml]\n{generator}"));
    tree.write("extra/api.yaml", reader("api", "web"));
    tree.write("clusters/test/app.yaml", kustomization("app", "./app", &post_build("substitute: {LEVEL: debug}")));
    tree.ours("check --fix clusters/test").ok();
    assert_eq!(annotations(&tree, "prod"), ["p-api LEVEL=info ZONE=north", "p-web LEVEL=info ZONE=north"]);
    assert_eq!(annotations(&tree, "test"), ["web LEVEL=debug ZONE="]);
    assert_is_clean(&tree);
}

#[test]
fn a_variable_that_may_be_secret_goes_into_no_annotation() {
    let later = |optional| {
        format!(
            "substituteFrom: [{{kind: ConfigMap, name: vars}}, {{kind: Secret, name: hidden, optional: {optional}}}]"
        )
    };
    for (sources, secret, flags) in [
        (later(false), Some(json!({"LEVEL": "walnut"})), ""),
        (FROM_BOTH.to_owned(), Some(json!({"LEVEL": "walnut"})), ""),
        (later(false), None, ""),
        (later(true), None, ""),
        (later(false), None, "--set LEVEL=x"),
    ] {
        let tree = shop(&post_build(&sources));
        tree.write(
            "clusters/prod/hidden.yaml",
            secret.map(|values| source("Secret", "hidden", values)).unwrap_or_default(),
        );
        tree.ours(&format!("check --fix {flags}"))
            .ok()
            .stderr_has("does not cure")
            .stderr_has("kustomize-watch export");
        assert!(!has(&tree, PATCHES), "{sources}");
    }
    let tree = shop(&post_build(FROM_BOTH));
    tree.append("app/kustomization.yaml", "      - token=${TOKEN}\n");
    tree.ours("check --fix").ok().stderr_has("when TOKEN changes");
    assert_eq!(annotations(&tree, "prod"), ["web LEVEL=info"]);
}

#[test]
fn nor_does_one_that_is_secret_in_another_cluster_with_the_same_base() {
    let tree = shop(&post_build(FROM_VARS));
    tree.write("overlay/kustomization.yaml", "namePrefix: o-\nresources: [../app]\n");
    let from_secret = post_build("substituteFrom: [{kind: Secret, name: hidden}]");
    tree.write("clusters/test/app.yaml", kustomization("app", "./overlay", &from_secret));
    tree.ours("check --fix clusters/prod").ok().stderr_has("not cured for LEVEL").stderr_has("clusters/test/app.yaml");
    assert!(!has(&tree, PATCHES));
}

#[test]
fn a_fix_that_would_do_harm_is_not_written() {
    let ignored = shop(&post_build(FROM_VARS));
    ignored.write(".sourceignore", "*-restarts.yaml\n");
    let foreign = shop(&post_build(FROM_VARS));
    foreign.write(PATCHES, "mine: true\n");
    for tree in [ignored, foreign] {
        tree.ours("check --fix").ok().stderr_has("nothing is fixed in app");
        assert_eq!(tree.read("app/kustomization.yaml"), APP);
    }
}

#[test]
fn a_variable_that_turns_secret_is_an_error_also_in_a_base_that_was_once_fixed() {
    let tree = shop(&post_build(FROM_VARS));
    tree.ours("check --fix").ok();
    tree.write("overlay/kustomization.yaml", "resources: [../app]\n");
    tree.edit("clusters/prod/app.yaml", "./app", "./overlay");
    tree.edit("clusters/prod/app.yaml", "kind: ConfigMap, name: vars", "kind: Secret, name: hidden");
    assert_eq!(Verdict::of(&tree, "").codes("error"), ["secret-in-annotation"]);
    tree.ours("export overlay -o ../out").exits(1).stderr_has("LEVEL may come from a Secret");
    tree.ours("check --fix").ok();
    assert_eq!(tree.read("app/kustomization.yaml"), APP);
    assert_eq!(annotations(&tree, "prod"), ["web none"]);
}

#[test]
#[ignore = "needs sops and age"]
fn what_was_found_with_a_key_stays_without_one() {
    let tree = shop(&format!("decryption: {{provider: sops}}, {}", post_build(FROM_VARS)));
    encrypt(&tree, &new_key(&tree), "app/sealed.yaml", &settings("shop", "sealed", "${ZONE}"));
    tree.write("app/kustomization.yaml", "resources: [web.yaml, sealed.yaml]\n");
    tree.write("app/web.yaml", reader("web", "sealed"));
    tree.ours("check --decrypt --fix").ok();
    assert_eq!(annotations(&tree, "prod"), ["web ZONE=north"]);
    assert_is_clean(&tree);
}
