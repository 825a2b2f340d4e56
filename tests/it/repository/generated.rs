//! Random trees of Kustomizations, beside the real `flux build` run on each in turn.
//!
//! flux builds one Kustomization from one folder, so the test plays the controllers: it puts each
//! artifact together with `cp`, and passes on the variables that flux has rendered.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};

use super::artifacts::generator;
use super::{Verdict, git_repository, of_source, repository, text};
use crate::flux::kustomization;
use crate::support::{Random, Tree, for_seeds, objects};

const CLUSTERS: [&str; 2] = ["north", "south"];
const APPS: [&str; 3] = ["ash", "elm", "oak"];
const FROM_VARS: &str = "substituteFrom: [{kind: ConfigMap, name: vars}]";

/// Each field with even odds.
fn some_of(random: &mut Random, fields: &[&str]) -> String {
    fields.iter().filter(|_| random.one_in(2)).map(|field| format!("{field}, ")).collect()
}

fn patch_of_children(operation: &str) -> String {
    format!("{{target: {{kind: Kustomization}}, patch: '- {operation}'}}")
}

fn add_app(tree: &Tree, random: &mut Random, app: &str) {
    let object = |kind: &str| {
        format!(
            "apiVersion: example.com/v1\nkind: {kind}\nmetadata: {{name: {app}}}\nspec: {{site: 'in ${{SITE}}', own: '${{OWN:=none}}'}}\n"
        )
    };
    tree.write(format!("apps/{app}/common/widget.yaml"), object("Widget"));
    if random.one_in(2) {
        let generated = format!("configMapGenerator: [{{name: {app}, literals: ['zone=z-${{ZONE}}']}}]");
        tree.write(format!("apps/{app}/common/kustomization.yaml"), format!("resources: [widget.yaml]\n{generated}"));
    }
    for cluster in CLUSTERS {
        tree.write(
            format!("apps/{app}/{cluster}/gadget.yaml"),
            object("Gadget").replace("in $", &format!("{cluster} $")),
        );
    }
    let fields =
        some_of(random, &["namePrefix: '${SITE}-'", "targetNamespace: shop", "commonMetadata: {labels: {team: a}}"])
            + &format!(
                "postBuild: {{{FROM_VARS}, substitute: {{{}}}}}",
                some_of(random, &["OWN: 'of ${ZONE}'", "ZONE: own"])
            );
    let spec = match random.below(3) {
        0 => kustomization(app, &format!("./apps/{app}/common"), &fields),
        1 => kustomization(app, &format!("./apps/{app}/${{SITE}}"), &fields),
        _ => of_source(&format!("ExternalArtifact/{app}"), app, "./in", &fields),
    };
    tree.write(format!("specs/{app}.yaml"), spec);
}

fn add_cluster(tree: &Tree, random: &mut Random, cluster: &str) {
    let mut artifacts = Vec::new();
    for app in APPS {
        let copies = ["common/**", "common/", &format!("{cluster}/**"), &format!("{cluster}/gadget.yaml")];
        let copy = |from: &str| json!({"from": format!("@repo/apps/{app}/{from}"), "to": "@artifact/in/"});
        artifacts
            .push(json!({"name": app, "copy": [copy(random.pick(&copies[..2])), copy(random.pick(&copies[2..]))]}));
    }
    let variables = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "vars", "namespace": "flux-system"},
                           "data": {"SITE": cluster, "ZONE": "${REGION}-1"}});
    tree.write(format!("seeds/{cluster}/vars.yaml"), variables.to_string());
    let generator_folder = random.pick(&["seeds", "clusters"]);
    tree.write(
        format!("{generator_folder}/{cluster}/artifacts.yaml"),
        generator(&format!("artifacts: {}", json!(artifacts))),
    );

    let inherited = r#"[{target: {kind: Widget}, patch: "- {op: add, path: /spec/zone, value: at-${ZONE}}"}]"#;
    let suffix = patch_of_children("{op: add, path: /spec/nameSuffix, value: -x}");
    let patches = some_of(
        random,
        &[&suffix, &patch_of_children(&format!("{{op: add, path: /spec/patches, value: {inherited}}}"))],
    );
    let seed = kustomization(
        "seed",
        &format!("./seeds/{cluster}"),
        &format!("postBuild: {{substitute: {{REGION: r{}}}}}", random.below(9)),
    );
    let apps = kustomization("apps", "./specs", &format!("patches: [{patches}], postBuild: {{{FROM_VARS}}}"));
    tree.write(format!("clusters/{cluster}/all.yaml"), seed + &apps);
    let root = git_repository("flux-system", "https://example.test/all", "")
        + &kustomization("flux-system", &format!("./clusters/{cluster}"), "");
    tree.write(format!("clusters/{cluster}/flux-system/gotk-sync.yaml"), root);
}

/// The folder that a Kustomization's source is unpacked to. `known` are the cluster's objects so far.
fn unpack(tree: &Tree, spec: &Value, known: &[Value]) -> String {
    tree.run("rm -rf ../source").ok();
    if spec["spec"]["sourceRef"]["kind"] == "GitRepository" {
        tree.run("cp -r . ../source").ok();
        return "../source".to_owned();
    }
    let generator = known.iter().find(|object| object["kind"] == "ArtifactGenerator").unwrap();
    let artifacts = generator["spec"]["artifacts"].as_array().unwrap();
    let artifact = artifacts.iter().find(|artifact| artifact["name"] == spec["spec"]["sourceRef"]["name"]).unwrap();
    tree.run("mkdir -p ../source/in").ok();
    for copy in artifact["copy"].as_array().unwrap() {
        let from = text(&copy["from"]).trim_start_matches("@repo/").trim_end_matches('/').replace("**", ".");
        tree.run(&format!("cp -r {from} ../source/in/")).ok();
    }
    "../source".to_owned()
}

/// The objects of each Kustomization, by its name.
fn as_flux_builds(tree: &Tree, cluster: &str) -> BTreeMap<String, Vec<Value>> {
    let sync = objects(&tree.read(&format!("clusters/{cluster}/flux-system/gotk-sync.yaml")));
    let mut waiting = VecDeque::from([sync[1].clone()]);
    let (mut built, mut known) = (BTreeMap::new(), Vec::<Value>::new());
    while let Some(mut spec) = waiting.pop_front() {
        let name = text(&spec["metadata"]["name"]).to_owned();
        if built.contains_key(&name) {
            continue;
        }
        // A dry run of flux reads no source of variables, so they are given inline, below those that are.
        if spec["spec"]["postBuild"].get("substituteFrom").is_some() {
            let Some(variables) = known.iter().find(|object| object["metadata"]["name"] == "vars") else {
                waiting.push_back(spec);
                continue;
            };
            let mut merged = variables["data"].as_object().unwrap().clone();
            merged.extend(spec["spec"]["postBuild"]["substitute"].as_object().cloned().unwrap_or_default());
            spec["spec"]["postBuild"] = json!({"substitute": merged});
        }
        let path = format!("{}/{}", unpack(tree, &spec, &known), text(&spec["spec"]["path"]));
        tree.write("../spec.yaml", serde_yaml::to_string(&spec).unwrap());
        let objects = tree
            .run(&format!("flux build kustomization {name} --dry-run --path {path} --kustomization-file ../spec.yaml"))
            .objects();
        waiting.extend(objects.iter().filter(|object| object["kind"] == "Kustomization").cloned());
        known.extend(objects.iter().cloned());
        built.insert(name, objects);
    }
    built
}

fn disagreement(tree: &Tree, cluster: &str) -> Option<String> {
    let theirs = as_flux_builds(tree, cluster);
    let mut ours: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for object in tree.ours(&format!("build --offline -r --no-rehash --owner-labels clusters/{cluster}")).objects() {
        ours.entry(text(&object["metadata"]["labels"]["kustomize.toolkit.fluxcd.io/name"]).to_owned())
            .or_default()
            .push(object);
    }
    let verdict = Verdict::of(tree, &format!("clusters/{cluster}"));
    let count = |event: &Value| (text(&event["name"]).to_owned(), event["objects"].as_u64().unwrap_or(0) as usize);
    let counted: BTreeMap<String, usize> = verdict.events("kustomization").into_iter().map(count).collect();
    let has_same_counts = counted.into_iter().eq(theirs.iter().map(|(name, objects)| (name.clone(), objects.len())));
    assert_eq!(theirs.len(), 3 + APPS.len());
    (ours != theirs || !has_same_counts)
        .then(|| format!("{cluster}\nflux: {}\nours: {}\n{}", json!(theirs), json!(ours), verdict.output))
}

#[test]
#[ignore = "needs flux"]
fn random_trees_are_fluxs() {
    for_seeds(3, |random| {
        let tree = repository("");
        for app in APPS {
            add_app(&tree, random, app);
        }
        for cluster in CLUSTERS {
            add_cluster(&tree, random, cluster);
        }
        let fault = CLUSTERS.iter().find_map(|cluster| disagreement(&tree, cluster))?;
        Some(format!("{}: {fault}", tree.keep().display()))
    });
}
