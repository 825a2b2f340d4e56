//! `blame`: finding the object, the history of a field, and what stays hidden.

use super::{cluster, events, workload};
use crate::flux::kustomization;
use crate::repository::{demo, repository};
use crate::support::{Transcript, Tree, objects};

const LAYERS: &str = "
-- base/kustomization.yaml
resources: [web.yaml]
configMapGenerator:
- name: web
  files: [site.conf]
-- base/site.conf
port = 80
region = ${REGION}
-- base/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: web
        image: web:1
        envFrom:
        - configMapRef:
            name: web
        env:
        - name: DEBUG
          value: all
-- prod/kustomization.yaml
namespace: demo
namePrefix: prod-
resources: [../base]
images:
- name: web
  newTag: '2'
patches:
- path: quiet.yaml
-- prod/quiet.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  template:
    spec:
      containers:
      - name: web
        env:
        - name: DEBUG
          $patch: delete
";

fn shop() -> Tree {
    let patch = r#"patches: [{target: {kind: Deployment}, patch: '[{"op": "remove", "path": "/spec/replicas"}]'}]"#;
    let fields = format!("{patch},\n  postBuild: {{substitute: {{REGION: eu}}}}");
    repository(&(cluster("prod", &kustomization("apps", "./prod", &fields)) + LAYERS))
}

#[test]
fn each_line_has_its_origin_and_a_field_its_history() {
    let tree = shop();
    let mut transcript = Transcript::new(&tree);
    for arguments in [
        "deploy/web",
        "configmaps/web prod",
        "Deployment/demo/prod-web --field spec.replicas",
        "deploy/web --field spec.template.spec.containers[name=web].env[name=DEBUG].value",
        "deploy/web --field /spec/template/spec/containers/0/image",
        "deploy/web --field spec.replica",
        "deploy/wbe",
        "deploy/web -n other",
    ] {
        transcript.run(&format!("blame {arguments}"));
    }
    transcript.assert_snapshot("blame");
}

#[test]
fn the_lines_are_the_object_that_build_prints() {
    let tree = shop();
    for kind in ["Deployment", "ConfigMap"] {
        let lines = events(&tree.ours(&format!("blame {kind}/web -o json")).ok(), "line");
        let text: String = lines.iter().map(|line| format!("{}\n", line["text"].as_str().unwrap())).collect();
        assert_eq!(objects(&text), [tree.ours("build prod --offline").object(kind)]);
    }
}

#[test]
fn several_matches_are_listed_and_names_complete() {
    let tree = shop();
    tree.add(&cluster("test", &kustomization("apps", "./prod", "postBuild: {substitute: {REGION: us}}")));
    let output = tree.ours("blame deploy/web").exits(1).stderr_has("2 objects match");
    output.stdout_has("Deployment demo/prod-web · flux-system/apps · clusters/test");
    tree.ours("blame deploy/web clusters/test").ok().stdout_has("replicas: 3");
    tree.ours("blame deploy/web prod --no-flux").ok().stdout_has("replicas: 3");
    assert_eq!(tree.ours("__complete blame cm/").ok().stdout, "cm/prod-web\n:4\n");
    assert_eq!(tree.ours("__complete blame Dep").ok().stdout, "Deployment/prod-web\n:4\n");
    assert_eq!(tree.ours("__complete blame cm/web cl").ok().stdout, ":16\n");
}

#[test]
fn secret_values_are_masked_in_lines_and_in_histories() {
    let from = "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}";
    let tree = repository(&format!(
        "{}-- clusters/prod/vars.yaml\n{{apiVersion: v1, kind: Secret, metadata: {{name: vars, namespace: flux-system}}, stringData: {{PIN: '71'}}}}\n\
         -- apps/kustomization.yaml\nresources: [all.yaml]\npatches:\n\
         - patch: '{{apiVersion: v1, kind: Secret, metadata: {{name: s, namespace: demo}}, stringData: {{a: almond}}}}'\n\
         -- apps/all.yaml\n{{apiVersion: v1, kind: Secret, metadata: {{name: s, namespace: demo}}, stringData: {{a: walnut}}}}\n{}{}",
        cluster("prod", &kustomization("apps", "./apps", from)),
        demo("c", "pin-${PIN}"),
        workload("web", "")
    ));
    for arguments in
        ["secret/s", "secret/s --field stringData", "secret/s --field stringData.a", "cm/c", "cm/c --field data"]
    {
        for format in ["text", "json"] {
            let output = tree.ours(&format!("blame {arguments} -o {format}")).ok().stdout_has("***");
            output.never_says("walnut").never_says("almond").never_says("pin-71");
        }
    }
    tree.ours("blame cm/c").stdout_has("PIN from clusters/prod/vars.yaml:1");
}

#[test]
fn a_secret_that_a_replacement_once_copied_stays_masked() {
    let tree = Tree::new(&format!(
        "-- base/kustomization.yaml\nresources: [s.yaml, c.yaml]\nreplacements:\n\
         - source: {{name: s, fieldPath: stringData.p}}\n  targets: [{{select: {{name: c}}, fieldPaths: [data.k]}}]\n\
         -- base/s.yaml\napiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nstringData:\n  p: walnut\n-- base/c.yaml\n{}\
         -- prod/kustomization.yaml\nresources: [../base]\npatches:\n\
         - patch: '{{apiVersion: v1, kind: Secret, metadata: {{name: s}}, $patch: delete}}'",
        demo("c", "1")
    ));
    tree.ours("blame cm/c prod --field data.k").ok().stdout_has("base/s.yaml:5 replacement at").never_says("walnut");
}

#[test]
fn variables_are_named_when_a_parent_fills_them_in_and_when_they_become_a_mapping() {
    let child = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: app, namespace: flux-system}\n\
        spec:\n  path: ./app\n  nameSuffix: -s\n  sourceRef: {kind: GitRepository, name: flux-system}\n  postBuild:\n    substitute:\n      \
        MAP: '{a: 1}'\n      NAME: ${TAG}\n  patches:\n  - target: {kind: Thing}\n    patch: |\n      - op: add\n        path: /tag\n        value: ${TAG}\n";
    let tree = repository(&format!(
        "{}-- mid/app.yaml\n{child}-- app/a.yaml\napiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: ${{NAME}}\nspec: ${{MAP}}",
        cluster("prod", &kustomization("mid", "./mid", "postBuild: {substitute: {TAG: v9}}"))
    ));
    let output =
        tree.ours("blame thing/v9").ok().stdout_has("mid/app.yaml:17 Flux patch, TAG from clusters/prod/apps.yaml:5");
    output
        .stdout_has("app/a.yaml:5, MAP from mid/app.yaml:10")
        .stdout_has("NAME from mid/app.yaml:11; TAG from clusters");
}

#[test]
fn each_operation_of_a_json_patch_is_a_step() {
    let remove = "    - op: remove\n      path: /spec/template/spec/containers/0/args/0\n";
    let tree = Tree::new(&format!(
        "-- kustomization.yaml\nresources: [a.yaml]\npatches:\n- target: {{kind: Deployment}}\n  patch: |\n{remove}{remove}-- a.yaml\n{}",
        workload("web", "args: [a, b]")
    ));
    let history =
        |index: usize| tree.ours(&format!("blame deploy/web --field spec.template.spec.containers[0].args[{index}]"));
    history(1).ok().stdout_has("    b\n 2. kustomization.yaml:7 patch\n    (removed)");
    history(2).exits(1).stderr_has("never had");
}
