//! Random specs, expressions and values, beside the real `flux build`.

use serde_json::{Value, json};

use super::kustomization;
use crate::engine::scalars::{self, quoted};
use crate::support::{Random, Tree, for_seeds, objects, size};

const EXPRESSIONS: [&str; 34] = [
    "${A}",
    "${B}",
    "${EMPTY}",
    "${UNSET}",
    "$A",
    "$${A}",
    "$$",
    "${UNSET:=fall back}",
    "${EMPTY:-x}",
    "${A:+y}",
    "${UNSET:?z}",
    "${UNSET=d}",
    "${UNSET:=${B}}",
    "${#A}",
    "${A^}",
    "${A^^}",
    "${B,}",
    "${B,,}",
    "${A:1}",
    "${A:1:2}",
    "${A: -2}",
    "${A#*a}",
    "${A##*a}",
    "${A%b*}",
    "${A%%?}",
    "${A/a/x}",
    "${A//a/x}",
    "${A/#a/x}",
    "${A/%b/x}",
    "${A//a/}",
    "text ",
    "-",
    "/",
    "several more words to reach the fold ",
];

const VALUES: [&str; 14] =
    ["aab", "Abab", "a b", "a-b.c", "a/b", "é", "a\nb", "a,b", "a=b", "'q'", "a: b", "a #b", "[a]", "$B"];

/// The key of the generated ConfigMap whose whole value is `${A}`, and so may stop being a string.
const WHOLE: &str = "whole";

fn value(random: &mut Random) -> &'static str {
    if random.one_in(3) { random.pick(&scalars::PLAIN) } else { random.pick(&VALUES) }
}

fn spec(random: &mut Random, a: &str) -> String {
    let (a, b) = (quoted(a), quoted(value(random)));
    let mut fields = vec![format!("postBuild: {{substitute: {{A: {a}, B: {b}, EMPTY: ''}}}}")];
    for field in [
        "targetNamespace: target",
        "namePrefix: p-",
        "nameSuffix: -s",
        "images: [{name: web, newTag: '3'}]",
        "components: [../part]",
        "commonMetadata: {labels: {team: a}, annotations: {note: b}}",
        "patches: [{target: {kind: Widget}, patch: '- {op: add, path: /spec/patched, value: \"x${B}\"}'}]",
    ] {
        if random.one_in(3) {
            fields.push(field.to_owned());
        }
    }
    fields.join(", ")
}

fn repository(random: &mut Random, value_of_a: &str) -> Tree {
    let [a, b, c] = [(); 3].map(|()| quoted(&random.text(&EXPRESSIONS, 3)));
    let tree = Tree::new(&format!(
        "-- flux.yaml\n{}-- part/kustomization.yaml\n{{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, commonAnnotations: {{part: p}}}}\n\
         -- app/widget.yaml\napiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: one}}\nspec:\n  a: {a}\n  list: [{b}]\n  containers: [{{image: 'web:1'}}]\n",
        kustomization("app", "./app", &spec(random, value_of_a))
    ));
    if !random.one_in(4) {
        let own = random.pick(&["", "namespace: own\nnamePrefix: own-\n", "images: [{name: web, newTag: '2'}]\n"]);
        let literals = format!("{}, '{WHOLE}=${{A}}'", c.replacen('"', "\"k=text ", 1));
        tree.write(
            "app/kustomization.yaml",
            format!("resources: [widget.yaml]\nconfigMapGenerator: [{{name: c, literals: [{literals}]}}]\n{own}"),
        );
    }
    tree
}

/// `flux build` adds the labels that its controller puts on when it applies.
fn without_owner_labels(mut objects: Vec<Value>) -> Vec<Value> {
    for object in &mut objects {
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata["labels"].as_object_mut().unwrap().retain(|key, _| !key.starts_with("kustomize.toolkit"));
        metadata.retain(|_, value| *value != json!({}));
    }
    objects
}

/// Makes the one documented difference: where Flux turns a ConfigMap's value into something else, we
/// keep the string. Gives whether that was so.
fn keep_string(objects: &mut [Value], text: &str) -> bool {
    let Some(value) = objects.iter_mut().find_map(|object| object.get_mut("data")?.get_mut(WHOLE)) else {
        return false;
    };
    if value.is_string() {
        return false;
    }
    *value = text.into();
    true
}

#[test]
#[ignore = "needs flux"]
fn without_the_rehash_the_objects_are_fluxs() {
    let (mut compared, mut kept) = (0, 0);
    for_seeds(48, |random| {
        let value_of_a = value(random);
        let tree = repository(random, value_of_a);
        // This flux is from before unset variables were an error.
        let ours = tree.ours("build --offline --no-rehash --allow-unset --kustomization-file flux.yaml app");
        let theirs = tree.run("flux build kustomization app --path app --kustomization-file flux.yaml --dry-run");
        let agree = if theirs.code == Some(0) && ours.code == Some(0) {
            let mut expected = without_owner_labels(objects(&theirs.stdout));
            let is_kept = keep_string(&mut expected, value_of_a);
            compared += 1;
            kept += u64::from(is_kept);
            expected == objects(&ours.stdout) && is_kept == ours.stderr.contains("kept as a string")
        } else {
            theirs.code != Some(0) && ours.code == Some(1)
        };
        if agree {
            return None;
        }
        Some(format!("{}\n{theirs}\n{ours}", tree.keep().display()))
    });
    println!("both accepted {compared}, {kept} of them with a kept string");
    assert!(compared >= size(48) / 2, "only {compared} were compared");
    assert!(kept >= size(48) / 24, "only {kept} had a kept string");
}
