//! Random repositories with awkward values, for both cures.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::export::{as_flux_applies, without_suffixes};
use super::{FROM_BOTH, flux_build, post_build, read_objects, source, workload};
use crate::flux::kustomization;
use crate::flux::sops::{encrypt, new_key};
use crate::repository::repository;
use crate::support::{Random, Tree, for_seeds};

const PUBLIC: [&str; 3] = ["ASH", "ELM", "OAK"];
const AWKWARD: [&str; 9] = ["*a: #b \"c\" {", "007", "true", "it's", "a$b ${X} $$", "\\n", " pad", "- x", "é"];
const WORKLOADS: [&str; 3] = ["first", "second", "third"];
const CONFIGS: [&str; 3] = ["generated", "plain", "login"];
const KEYS: [&str; 2] = ["one", "two"];

struct Generated {
    tree: Tree,
    /// For each workload, the configuration that it reads and the key, if only one.
    readings: Vec<(&'static str, Option<&'static str>)>,
    /// The sources of variables, in the clear.
    sources: Vec<Value>,
}

/// Several lines, since only a block keeps every value.
fn content(random: &mut Random) -> String {
    let uses = ["${ASH}", "${ELM:=north}", "${OAK}", "${UNSET:=${OAK}}", "${TOKEN}", "$${ASH} $$ $HOME", "fixed"];
    format!("a={}\nb={}\n", random.pick(&uses), random.pick(&uses))
}

fn generate(random: &mut Random) -> Generated {
    let tree = repository("");
    let recipient = new_key(&tree);
    let values = Value::from_iter(PUBLIC.map(|name| (name, random.pick(&AWKWARD))));
    let token = format!("walnut{}", random.pick(&AWKWARD));
    let sources = [source("ConfigMap", "vars", values), source("Secret", "hidden", json!({"TOKEN": token}))];
    tree.write("cluster/vars.yaml", &sources[0]);
    encrypt(&tree, &recipient, "cluster/hidden.yaml", &sources[1]);
    let root = kustomization("flux-system", "./cluster", "decryption: {provider: sops}");
    tree.write("cluster/flux-system/gotk-sync.yaml", root);

    let mut keys = || Value::from_iter(KEYS.map(|key| (key, content(random))));
    let plain = source("ConfigMap", "plain", keys()) + &source("Secret", "login", keys());
    tree.write("base/plain.yaml", plain.replace("flux-system", "shop").replace("b=", "c=${OAK}\n    b="));
    for key in KEYS {
        tree.write(format!("base/{key}"), content(random));
    }
    encrypt(&tree, &recipient, "base/db.env", "password=walnut-env\nold=walnut-old\n");
    encrypt(&tree, &recipient, "base/key.json", "{\"key\": \"walnut-file\"}");
    let generators = "configMapGenerator: [{name: generated, namespace: shop, files: [one, two]}]\n\
                      secretGenerator: [{name: db, namespace: shop, envs: [db.env], files: [key.json]}]\n";
    tree.write("base/kustomization.yaml", format!("resources: [plain.yaml, workloads.yaml]\n{generators}"));

    let (mut readings, mut manifests) = (Vec::new(), String::new());
    for name in WORKLOADS {
        let (config, key) = (random.pick(&CONFIGS), random.pick(&[None, Some(KEYS[0]), Some(KEYS[1])]));
        let kind = if config == "login" { "secret" } else { "configMap" };
        let reference = match key {
            Some(key) => format!("env: [{{name: A, valueFrom: {{{kind}KeyRef: {{name: {config}, key: {key}}}}}}}]"),
            None => format!("envFrom: [{{{kind}Ref: {{name: {config}}}}}, {{secretRef: {{name: db}}}}]"),
        };
        manifests += &workload(random.pick(&["Deployment", "StatefulSet", "DaemonSet"]), name, &reference);
        readings.push((config, key));
    }
    tree.write("base/workloads.yaml", manifests);
    let replaced = "secretGenerator: [{name: db, namespace: shop, behavior: merge, literals: [old=]}]";
    let overlay = random.pick(&["", "namePrefix: o-", "namespace: moved", replaced]);
    tree.write("overlay/kustomization.yaml", format!("resources: [../base]\n{overlay}"));
    let fields = ["", "nameSuffix: -x,", "targetNamespace: there,", "images: [{name: web, newName: web/web}],"];
    let fields = format!("{} decryption: {{provider: sops}}, {}", random.pick(&fields), post_build(FROM_BOTH));
    tree.write("cluster/app.yaml", kustomization("app", random.pick(&["./base", "./overlay"]), &fields));
    Generated { tree, readings, sources: crate::support::objects(&sources.concat()) }
}

/// For each workload, its Pod template and the values that it reads.
fn seen_by_pods(generated: &Generated, sources: &[Value]) -> BTreeMap<&'static str, (Value, Value)> {
    let spec = read_objects(&generated.tree, "cluster/app.yaml").remove(0);
    let objects = flux_build(&generated.tree, ".", &spec, sources);
    let named =
        |name: &str| objects.iter().find(|object| object["metadata"]["name"].as_str().unwrap().contains(name)).unwrap();
    let mut seen = BTreeMap::new();
    for (name, (config, key)) in WORKLOADS.into_iter().zip(&generated.readings) {
        let values = named(config).get("stringData").unwrap_or(&named(config)["data"]);
        seen.insert(name, (named(name)["spec"]["template"].clone(), key.map_or(values, |key| &values[key]).clone()));
    }
    seen
}

#[test]
#[ignore = "needs flux, sops and age"]
fn after_a_fix_a_template_changes_exactly_with_the_public_configuration_that_it_reads() {
    for_seeds(3, |random| {
        let generated = generate(random);
        generated.tree.ours("check --fix --offline").ok();
        let before = seen_by_pods(&generated, &generated.sources);
        for name in PUBLIC.into_iter().chain(["UNSET", "TOKEN"]) {
            let mut sources = generated.sources.clone();
            let values = if name == "TOKEN" { &mut sources[1]["stringData"] } else { &mut sources[0]["data"] };
            values[name] = json!(format!("{}!", random.pick(&AWKWARD)));
            for (workload, (template, values)) in seen_by_pods(&generated, &sources) {
                let should_roll = values != before[workload].1 && name != "TOKEN";
                if (template != before[workload].0) != should_roll || template.to_string().contains("walnut") {
                    return Some(format!("{}: {workload} for {name}: {template}", generated.tree.keep().display()));
                }
            }
        }
        None
    });
}

#[test]
#[ignore = "needs flux, sops and age"]
fn flux_builds_of_an_export_what_we_build() {
    for_seeds(4, |random| {
        let Generated { tree, .. } = generate(random);
        let ours = tree.ours("build -r --offline --owner-labels cluster").objects();
        let key = tree.read("../home/age.txt");
        tree.remove("../home/age.txt");
        tree.ours("export -r cluster -o ../out").ok().never_says("walnut");
        // The second is how base64 starts for the first.
        tree.run("grep -r -e walnut -e d2FsbnV0 -e PLACEHOLDER ../out").exits(1);
        tree.write("../home/age.txt", key);
        let content = |objects: Vec<Value>| {
            let mut objects = without_suffixes(objects);
            objects.retain(|object| object["kind"] != "Kustomization");
            objects
        };
        let (theirs, ours) = (content(as_flux_applies(&tree, "../out")), content(ours));
        (theirs != ours).then(|| format!("{}\nflux: {}\nours: {}", tree.keep().display(), json!(theirs), json!(ours)))
    });
}
