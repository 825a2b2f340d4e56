//! `blame` checked by experiment: to change the line that it names changes that field.
//!
//! Every generated value ends its line and ends in a digit. There are few of them, so that a later step
//! often repeats what an earlier one has set.

use serde_json::Value;

use super::{cluster, events};
use crate::repository::repository;
use crate::support::{Random, Tree, for_seeds};

const HEAD: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n";
const CONTAINER: &str = "/spec/template/spec/containers/0";

fn value(random: &mut Random) -> String {
    random.pick(&["x1", "x2", "x3", "${A}-1", "${B}-2"]).to_owned()
}

fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{}{line}\n", " ".repeat(spaces))).collect()
}

fn deployment(random: &mut Random, variables: &[&str]) -> String {
    let env: String =
        variables.iter().map(|name| format!("        - name: {name}\n          value: {}\n", value(random))).collect();
    let replicas = random.below(2) + 1;
    format!(
        "{HEAD}spec:\n  replicas: {replicas}\n  template:\n    spec:\n      containers:\n      - name: main\n        env:\n{env}"
    )
}

/// An entry of `patches`.
fn inline_patch(random: &mut Random) -> String {
    let name = random.pick(&["ONE", "TWO", "NEW"]);
    let text = match random.below(4) {
        0 => format!("- op: replace\n  path: {CONTAINER}/env/0/value\n  value: {}", value(random)),
        1 => format!("- op: add\n  path: {CONTAINER}/args/0\n  value: {}", value(random)),
        2 => format!("- op: copy\n  from: {CONTAINER}/args/0\n  path: {CONTAINER}/workingDir"),
        _ => deployment(random, &[name]),
    };
    let start = random.pick(&["", "\n", "# why\n"]);
    format!("- target: {{kind: Deployment}}\n  patch: |\n{}", indented(&format!("{start}{text}"), 4))
}

fn overlay(random: &mut Random, level: usize) -> String {
    let (name, key) = (random.pick(&["ONE", "TWO"]), random.pick(&["literal", "env"]));
    let options = random.pick(&["", "    options: {delimiter: '-', index: 0}\n"]);
    let fields = [
        format!("patches:\n- path: patch.yaml\n{}{}", inline_patch(random), inline_patch(random)),
        format!("images:\n- name: web\n  newTag: {}\n", random.pick(&["x1", "x2"])),
        format!("replicas:\n- name: web\n  count: {}\n", random.below(2) + 1),
        format!("labels:\n- includeSelectors: {}\n  pairs:\n    tier: {}\n", random.one_in(2), value(random)),
        format!("commonAnnotations:\n  note: {}\n", value(random)),
        format!("namePrefix: p{level}\n"),
        format!("namespace: n{}\n", random.below(2)),
        format!("configMapGenerator:\n- name: config\n  behavior: merge\n  literals:\n  - {key}={}\n", value(random)),
        format!(
            "replacements:\n- source: {{kind: ConfigMap, fieldPath: data.{key}}}\n  targets:\n  - select: {{kind: Deployment}}\n    \
             fieldPaths: ['spec.template.spec.containers.0.env.[name={name}].value']\n{options}"
        ),
    ];
    let chosen: String = fields.into_iter().filter(|_| random.one_in(2)).collect();
    let patch = deployment(random, &[name]);
    format!("-- {level}/kustomization.yaml\nresources: [../{}]\n{chosen}-- {level}/patch.yaml\n{patch}", level - 1)
}

fn flux_kustomization(name: &str, path: &str, fields: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  path: ./{path}\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n{}",
        indented(fields, 2)
    )
}

fn generate(random: &mut Random) -> (Tree, usize) {
    let mut files = format!(
        "-- 0/kustomization.yaml\nresources: [web.yaml]\nconfigMapGenerator:\n- name: config\n  envs: [a.env]\n  files: [a.txt]\n  \
         literals:\n  - literal={}\n-- 0/a.env\n# settings\nenv={}\n-- 0/a.txt\n{}\n{}\n-- 0/web.yaml\n{}        \
         image: web:x1\n        args:\n        - x1\n        - |\n          x1\n          {}\n",
        value(random),
        value(random),
        value(random),
        value(random),
        deployment(random, &["ONE", "TWO"]),
        value(random),
    );
    let top = random.below(3) + 1;
    for level in 1..=top {
        files += &overlay(random, level);
    }
    let mut fields =
        "postBuild:\n  substituteFrom: [{kind: ConfigMap, name: vars}]\n  substitute:\n    B: b1\n".to_owned();
    for more in [
        format!("patches:\n{}", inline_patch(random)),
        "images:\n- name: web\n  newTag: x2\n".to_owned(),
        "commonMetadata:\n  labels:\n    tier: x1\n".to_owned(),
    ] {
        if random.one_in(2) {
            fields += &more;
        }
    }
    files += &format!("-- children/app.yaml\n{}", flux_kustomization("app", &top.to_string(), &fields));
    let mut inherited = String::new();
    if random.one_in(2) {
        let patch = flux_kustomization("app", &top.to_string(), &format!("patches:\n{}", inline_patch(random)));
        inherited = format!("patches:\n- patch: |\n{}", indented(&patch, 4));
    }
    let variables =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: vars, namespace: flux-system}\ndata:\n  A: a1\n  B: b2\n";
    files += &cluster("prod", &format!("{variables}---\n{}", flux_kustomization("parent", "children", &inherited)));
    (repository(&files), top)
}

/// The value at a path as `blame` prints it.
fn at<'a>(object: &'a Value, path: &str) -> &'a Value {
    let mut value = object;
    for step in
        path.replace(']', "").split('[').flat_map(|part| part.split_terminator('.').filter(|step| !step.is_empty()))
    {
        value = match (step.parse::<usize>(), step.split_once('=')) {
            (Ok(index), _) => &value[index],
            (_, Some((key, wanted))) => {
                value.as_array().unwrap().iter().find(|item| item[key] == wanted.trim_matches('"')).unwrap()
            }
            _ => &value[step],
        };
    }
    value
}

/// The fault of one attribution, if it has one.
fn experiment(tree: &Tree, origin: &Value, observe: &dyn Fn() -> Value) -> Option<String> {
    let (file, number) = (origin["file"].as_str()?, origin["line"].as_u64()? as usize);
    let (before, text) = (observe(), tree.read(file));
    let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
    if !lines[number - 1].ends_with(|c: char| c.is_ascii_digit()) {
        return Some(format!("{file}:{number} has no value"));
    }
    // A replacement may take only the first part of a value.
    lines[number - 1] = lines[number - 1].replace("}-", "}9-") + "9";
    tree.write(file, lines.join("\n") + "\n");
    let after = observe();
    tree.write(file, text);
    (before == after).then(|| format!("{file}:{number} has no effect on {before}"))
}

#[test]
fn changing_the_line_that_blame_names_changes_the_field() {
    let mut experiments = 0;
    for_seeds(8, |random| {
        let (tree, top) = generate(random);
        for (kind, name) in [("Deployment", "web"), ("ConfigMap", "config")] {
            for line in events(&tree.ours(&format!("blame {kind}/{name} -o json")).ok(), "line") {
                let (text, field) = (line["text"].as_str().unwrap(), line["field"].as_str().unwrap());
                let is_prefixed = field == "metadata.name" && text.contains(": p");
                let is_generated =
                    text.ends_with(|c: char| c.is_ascii_digit()) && !["apiVersion", "metadata.name"].contains(&field);
                if !is_prefixed && !is_generated {
                    continue;
                }
                let observe = || {
                    let object = tree.ours(&format!("build --offline {top}")).object(kind);
                    if field == r#"data["a.txt"]"# {
                        object["data"]["a.txt"].clone()
                    } else {
                        at(&object, field).clone()
                    }
                };
                let steps = line["steps"].as_array().unwrap();
                let variables = steps.iter().flat_map(|step| step["variables"].as_array()).flatten();
                for origin in variables.chain([&steps[0]]).map(|step| &step["origin"]) {
                    assert!(origin.is_object(), "{line}");
                    experiments += 1;
                    if let Some(fault) = experiment(&tree, origin, &observe) {
                        return Some(format!("{field} of {kind}: {fault}, in {}", tree.keep().display()));
                    }
                }
            }
        }
        None
    });
    assert!(experiments > 10);
}
