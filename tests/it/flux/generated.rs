//! Random specs, expressions and values, beside the real `flux build`.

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

fn spec(random: &mut Random) -> String {
    let value = |random: &mut Random| {
        quoted(if random.one_in(3) { random.pick(&scalars::PLAIN) } else { random.pick(&VALUES) })
    };
    let variables = format!("postBuild: {{substitute: {{A: {}, B: {}, EMPTY: ''}}}}", value(random), value(random));
    let fields = [
        "targetNamespace: target",
        "namePrefix: p-",
        "nameSuffix: -s",
        "images: [{name: web, newTag: '3'}]",
        "components: [../part]",
        "commonMetadata: {labels: {team: a}, annotations: {note: b}}",
        "patches: [{target: {kind: Widget}, patch: '- {op: add, path: /spec/patched, value: \"x${B}\"}'}]",
    ];
    fields.into_iter().filter(|_| random.one_in(3)).chain([variables.as_str()]).collect::<Vec<_>>().join(", ")
}

fn repository(random: &mut Random) -> Tree {
    let [a, b, c] = [(); 3].map(|()| quoted(&random.text(&EXPRESSIONS, 3)));
    let tree = Tree::new(&format!(
        "-- flux.yaml\n{}-- part/kustomization.yaml\n{{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, commonAnnotations: {{part: p}}}}\n\
         -- app/widget.yaml\napiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: one}}\nspec:\n  a: {a}\n  list: [{b}]\n  containers: [{{image: 'web:1'}}]\n",
        kustomization("app", "./app", &spec(random))
    ));
    if !random.one_in(4) {
        let own = random.pick(&["", "namespace: own\nnamePrefix: own-\n", "images: [{name: web, newTag: '2'}]\n"]);
        let literal = c.replacen('"', "\"k=text ", 1);
        tree.write(
            "app/kustomization.yaml",
            format!("resources: [widget.yaml]\nconfigMapGenerator: [{{name: c, literals: [{literal}]}}]\n{own}"),
        );
    }
    tree
}

#[test]
#[ignore = "needs flux"]
fn without_the_rehash_the_objects_are_fluxs() {
    let mut compared = 0;
    for_seeds(48, |random| {
        let tree = repository(random);
        // This flux is from before unset variables were an error.
        let ours = tree.ours("build --offline --no-rehash --allow-unset --kustomization-file flux.yaml app");
        let theirs = tree.run("flux build kustomization app --path app --kustomization-file flux.yaml --dry-run");
        let agree = match (theirs.code, ours.code) {
            // The documented difference: a string that Flux would turn into something else.
            (_, Some(0)) if ours.stderr.contains("kept as a string") => true,
            (Some(0), Some(0)) => {
                compared += 1;
                // `flux build` adds the labels that its controller puts on when it applies.
                let mut expected = objects(&theirs.stdout);
                for metadata in expected.iter_mut().map(|object| object["metadata"].as_object_mut().unwrap()) {
                    metadata["labels"].as_object_mut().unwrap().retain(|key, _| !key.starts_with("kustomize.toolkit"));
                    metadata.retain(|_, value| *value != serde_json::json!({}));
                }
                expected == objects(&ours.stdout)
            }
            (theirs, ours) => theirs != Some(0) && ours == Some(1),
        };
        (!agree).then(|| {
            format!(
                "{}\n{}{}--- ours\n{}{}",
                tree.keep().display(),
                theirs.stdout,
                theirs.stderr,
                ours.stdout,
                ours.stderr
            )
        })
    });
    println!("both accepted {compared}");
    assert!(compared >= size(48) / 2, "only {compared} were compared");
}
