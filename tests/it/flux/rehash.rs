//! The rehash: the result is what kustomize gives when the values are written in by hand.

use crate::engine::scalars;
use crate::support::{Tree, deployment, for_seeds};

const WORKLOADS: &str = "
{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {jobTemplate: {spec: {template: {spec: POD}}}}}
{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: POD}}}
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {template: {spec: POD}}}
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}}, spec: {template: {spec: POD}}}
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: POD}";

const POD: &str = "{volumes: [{configMap: {name: c}}, {secret: {secretName: s}}]}";

#[test]
#[ignore = "needs kustomize"]
fn names_and_references_are_those_of_the_final_content() {
    for_seeds(32, |random| {
        let value = format!("v{}", random.text(&["a", "é", "日本", "<", "&", "-", "1"], 4));
        let (before, after) = (scalars::text(random), scalars::text(random));
        let binary: Vec<u8> =
            [0xff].into_iter().chain((0..random.below(120)).map(|_| random.below(256) as u8)).collect();
        let files = random.pick(&["[text]", "[text, binary]", "[binary, named=text]"]);
        let tree_with = |variable: &str| {
            let tree = Tree::new(&format!(
                "-- kustomization.yaml\nresources: [all.yaml]\nconfigMapGenerator: [{{name: c, files: {files}}}]\n\
                 secretGenerator: [{{name: s, files: {files}}}]\n-- all.yaml{}",
                WORKLOADS.replace("POD", POD).replace("\n{", "\n---\n{")
            ));
            tree.write("text", format!("{before}{variable}{after}"));
            tree.write("binary", &binary);
            tree
        };
        let expected = tree_with(&value).run("kustomize build").objects();
        let ours = tree_with("${VALUE}").ours(&format!("build --substitute-secrets --set VALUE={value}")).objects();
        if ours == expected {
            return None;
        }
        Some(format!("{expected:?}\n{ours:?}"))
    });
}

#[test]
#[ignore = "needs kustomize"]
fn each_namespace_and_names_with_variables_get_their_own() {
    let tree_with = |one: &str, two: &str| {
        let layer = |name: &str, value: &str| {
            format!(
                "-- {name}/kustomization.yaml\nnamespace: {name}\nresources: [web.yaml]\n\
                 configMapGenerator: [{{name: 'c-{one}', literals: ['k{two}={value}']}}]\n-- {name}/web.yaml\n{}",
                deployment("web", &format!("'c-{one}'"))
            )
        };
        Tree::new(&format!("-- kustomization.yaml\nresources: [a, b]\n{}{}", layer("a", one), layer("b", two)))
    };
    let ours = tree_with("${ONE}", "${TWO}").ours("build --set ONE=one --set TWO=two").objects();
    assert_eq!(ours, tree_with("one", "two").run("kustomize build").objects());
}

#[test]
#[ignore = "needs kustomize"]
fn a_stream_is_rehashed_too() {
    let tree_with = |value: &str| {
        let plain = "{apiVersion: v1, kind: ConfigMap, metadata: {name: looks-hashed-2748f727mg}, data: {a: '@'}}"
            .replace('@', value);
        let generator = format!("configMapGenerator: [{{name: c, literals: ['a={value}']}}]");
        Tree::new(&format!(
            "-- kustomization.yaml\nresources: [web.yaml]\n{generator}\n-- web.yaml\n{}---\n{plain}",
            deployment("web", "c")
        ))
    };
    let tree = tree_with("${A}");
    let ours = tree.ours_with("build - --set A=final", &tree.run("kustomize build").stdout).objects();
    assert_eq!(ours, tree_with("final").run("kustomize build").objects());
}

#[test]
fn a_checksum_rolls_the_users_of_a_plain_config_map() {
    let plain = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: '${A}'}}";
    let stream = format!("{}---\n{}---\n{plain}", deployment("a", "c"), deployment("b", "other"));
    let with =
        |value: &str| Tree::new("").ours_with(&format!("build - --roll-unhashed --set A={value}"), &stream).objects();
    let (first, second) = (with("one"), with("two"));
    assert_ne!(first[1]["spec"]["template"], second[1]["spec"]["template"]);
    assert_eq!((&first[2], &first), (&second[2], &with("one")));
}
