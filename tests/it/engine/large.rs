//! Inputs that are large enough for the indexes, and for several threads.

use super::{assert_same, compare};
use crate::support::{Tree, deployment};

/// `text` so many times, with the number in the place of `@`.
fn each(times: usize, text: &str) -> String {
    (0..times).map(|number| text.replace('@', &number.to_string()) + "\n").collect()
}

fn with_deployments(times: usize, kustomization: &str) -> Tree {
    let one = deployment("d@", "c").replace("{name: d@}", "{name: d@, labels: {app: d@}}").replace("web:1", "i@:1");
    Tree::new(&format!(
        "-- kustomization.yaml\nresources: [all.yaml]\n{kustomization}\n-- all.yaml\n{}",
        each(times, &format!("---\n{one}"))
    ))
}

#[test]
#[ignore = "needs kustomize"]
fn a_selector_sees_what_earlier_patches_have_done() {
    let patch = |target: &str, content: &str| {
        format!("- {{target: {{{target}}}, patch: '{{apiVersion: apps/v1, kind: Deployment, {content}}}'}}\n")
    };
    let patches = [
        patch("labelSelector: app=d1", "metadata: {name: x, labels: {app: d2}, annotations: {a: b}}"),
        patch("labelSelector: 'app in (d2,d3)'", "metadata: {name: x}, spec: {replicas: 2}"),
        patch("labelSelector: app=d3", "metadata: {name: x}, $patch: delete"),
        patch("labelSelector: 'app in (d1,d3,d4)'", "metadata: {name: x}, spec: {replicas: 3}"),
        patch("annotationSelector: a=b", "metadata: {name: x}, spec: {paused: true}"),
        patch("kind: Deployment", "metadata: {name: x}, spec: {minReadySeconds: 1}"),
    ];
    assert_same(&with_deployments(6, &format!("namePrefix: p-\npatches:\n{}", patches.concat())), ".");
}

#[test]
#[ignore = "needs kustomize"]
fn an_image_entry_sees_what_earlier_ones_have_done() {
    let images = "images: [{name: i0, newName: i1}, {name: i1, newName: a.b}, {name: 'i[23]', newTag: x}, {name: a.., newTag: y2}]";
    assert_same(&with_deployments(5, images), ".");
}

#[test]
#[ignore = "needs kustomize"]
fn large_mappings_and_lists_are_merged_as_small_ones_are() {
    let object = |count: usize, value: &str| {
        let (labels, env) =
            (each(count, &format!("    k@: {value}")), each(count, &format!("    - {{name: E@, value: {value}}}")));
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n  labels:\n{labels}spec:\n  containers:\n  - name: c\n    env:\n{env}"
        )
    };
    let patch = object(40, "new")
        .replace("E7, value: new", "E7, $patch: delete")
        .replace("E8,", "E8, $patch: replace,")
        .replace("E1", "F1")
        .replace("k2", "j2");
    let kustomization = "-- kustomization.yaml\nresources: [old.yaml]\npatches: [{path: new.yaml}]";
    assert_same(&Tree::new(&format!("{kustomization}\n-- old.yaml\n{}-- new.yaml\n{patch}", object(30, "old"))), ".");
}

fn with_bases(times: usize) -> Tree {
    let base = format!(
        "-- b@/kustomization.yaml\nresources: [d.yaml]\nconfigMapGenerator: [{{name: c@}}]\n-- b@/d.yaml\n{}",
        deployment("d@", "c@")
    );
    Tree::new(
        &format!(
            "-- kustomization.yaml\nnamespace: n\nnamePrefix: p-\nresources:\n{}{}",
            each(times, "- b@"),
            each(times, &base)
        )
        .replace("namespace: n", "namespace: shop"),
    )
}

#[test]
#[ignore = "needs kustomize"]
fn bases_that_are_built_side_by_side_give_what_kustomize_gives() {
    let tree = with_bases(110);
    assert_same(&tree, ".");
    let tree = with_bases(30);
    tree.append("kustomization.yaml", "buildMetadata: [originAnnotations]\nsortOptions: {order: fifo}\n");
    assert_same(&tree, ".");
}

#[test]
#[ignore = "needs kustomize"]
fn a_schema_of_one_base_holds_for_the_later_ones() {
    let tree = with_bases(30);
    let list = r#"{"type": "array", "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"}"#;
    let kind = r#""x-kubernetes-group-version-kind": [{"group": "a.test", "version": "v1", "kind": "Thing"}]"#;
    let thing = format!(
        r#"{{{kind}, "type": "object", "properties": {{"parts": {}}}}}"#,
        list.replace('}', r#", "items": {"type": "object"}}"#)
    );
    tree.write("b3/schema.json", format!(r#"{{"definitions": {{"v1.Thing": {thing}}}}}"#));
    tree.append("b3/kustomization.yaml", "openapi: {path: schema.json}\n");
    let object = |part: &str| {
        format!("{{apiVersion: a.test/v1, kind: Thing, metadata: {{name: t}}, parts: [{{name: {part}}}]}}")
    };
    tree.write("b25/d.yaml", object("old"));
    tree.append("b25/kustomization.yaml", &format!("patches: [{{patch: '{}'}}]\n", object("new")));
    assert_same(&tree, ".");
}

#[test]
#[ignore = "needs kustomize"]
fn of_several_broken_bases_the_first_is_reported() {
    let tree = with_bases(30);
    for number in 17..30 {
        tree.write(format!("b{number}/d.yaml"), "a: [");
    }
    assert_eq!(compare(&tree, "."), (None, false));
    tree.ours("build .").stderr_has("b17/d.yaml");
}

#[test]
fn copies_of_a_deep_object_are_compared_once() {
    let object = format!(
        "{{apiVersion: a.test/v1, kind: Deep, metadata: {{name: d}}, spec: {}1{}}}",
        "{a: ".repeat(80),
        "}".repeat(80)
    );
    let tree = Tree::new(&format!(
        "-- kustomization.yaml\nresources: [a.yaml, b.yaml]\n-- a.yaml\n{object}\n-- b.yaml\n{object}"
    ));
    tree.ours("build .").exits(1).stderr_has("the two are the same");
}
