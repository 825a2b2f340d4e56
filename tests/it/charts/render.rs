//! The objects of a release, its failures, and its secrets.

use serde_json::{Value, json};

use super::{OWN_CHART, release, repository_with, with_helm_log};
use crate::repository::Verdict;
use crate::support::{Output, Tree, objects};

const BUILD: &str = "build apps --offline --charts";

fn from_charts(output: &Output) -> Vec<Value> {
    let mut all = objects(&output.stdout);
    all.retain(|object| object["metadata"]["labels"].get("helm.toolkit.fluxcd.io/name").is_some());
    all
}

fn names(tree: &Tree) -> Vec<String> {
    let name = |object: &Value| object["metadata"]["name"].as_str().unwrap().to_owned();
    from_charts(&tree.ours(BUILD).ok()).iter().map(name).collect()
}

#[test]
#[ignore = "needs git, helm and kustomize"]
fn the_objects_are_helms_after_each_post_renderer_and_the_labels() {
    let patch = "patches: [{target: {kind: Deployment}, patch: '[{\"op\": \"add\", \"path\": \"/spec/paused\", \"value\": true}]'}]";
    let images = "images: [{name: web, newTag: patched}]";
    let tree = repository_with(&release(
        "site",
        &[
            OWN_CHART,
            "targetNamespace: shop",
            "values: {replicas: 3, level: '${LEVEL}-x'}",
            "commonMetadata: {labels: {team: a}, annotations: {note: b}}",
            &format!("postRenderers: [{{kustomize: {{{patch}}}}}, {{kustomize: {{{images}}}}}]"),
        ],
    ));
    let helm = tree.run("helm template shop-site charts/web --namespace shop --set replicas=3,level=info-x").ok();
    tree.write("../oracle/helm.yaml", helm.stdout);
    let labels = "{team: a, helm.toolkit.fluxcd.io/name: site, helm.toolkit.fluxcd.io/namespace: demo}";
    let note = r#"{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: a}, annotations: {note: b}, fieldSpecs: [{path: metadata/annotations, create: true}]}"#;
    tree.write(
        "../oracle/kustomization.yaml",
        format!("resources: [helm.yaml]\nnamespace: shop\n{patch}\n{images}\nlabels: [{{pairs: {labels}}}]\ntransformers: ['{note}']\n"),
    );
    assert_eq!(from_charts(&tree.ours(BUILD).ok()), tree.run("kustomize build ../oracle").objects());
    tree.ours("build apps --offline").ok().never_says("Deployment\nmetadata");
}

#[test]
#[ignore = "needs git and helm"]
fn the_policies_decide_on_definitions_hooks_and_tests() {
    let tree = repository_with(&release("a", &[OWN_CHART]));
    let hook = |name: &str, event: &str| {
        format!(
            "-- charts/web/templates/{name}.yaml\n{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, annotations: {{helm.sh/hook: {event}}}}}}}\n"
        )
    };
    tree.add(&(hook("hook", "pre-install") + &hook("test", "test")));
    tree.write(
        "charts/web/crds/a.yaml",
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd}}",
    );
    assert_eq!(names(&tree), ["a", "crd", "a", "hook"]);
    let policies =
        ["install: {crds: Skip, disableHooks: true}", "upgrade: {disableHooks: true}", "test: {enable: true}"];
    tree.write("apps/all.yaml", release("a", &[&[OWN_CHART], &policies[..]].concat()));
    assert_eq!(names(&tree), ["a", "a", "test"]);
    tree.write(
        "apps/all.yaml",
        release("a", &[OWN_CHART, "postRenderStrategy: nohooks", "commonMetadata: {labels: {team: a}}"]),
    );
    let built = from_charts(&tree.ours(BUILD).ok());
    assert_eq!(
        Value::from_iter(built.iter().map(|object| object["metadata"]["labels"]["team"].clone())),
        json!(["a", null, "a"])
    );
}

#[test]
#[ignore = "needs git and helm"]
fn values_come_from_generated_objects_and_values_files_replace_the_defaults() {
    let chart = OWN_CHART.replace("sourceRef", "valuesFiles: [./charts/other.yaml], sourceRef");
    let tree = repository_with(&release("a", &[&chart, "valuesFrom: [{kind: ConfigMap, name: values}]"]));
    tree.add(
        "-- charts/other.yaml\nreplicas: 7\n-- apps/values.yaml\nlevel: ${LEVEL}-generated\n\
         -- apps/names.yaml\nnameReference: [{kind: ConfigMap, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]\n\
         -- apps/kustomization.yaml\nnamespace: demo\nresources: [all.yaml]\nconfigurations: [names.yaml]\n\
         configMapGenerator: [{name: values, files: [values.yaml]}]",
    );
    tree.write("charts/web/templates/api.yaml", r#"{apiVersion: v1, kind: Pod, metadata: {name: "{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "a.io/v1" }}"}}"#);
    let output = tree.ours(&format!("{BUILD} --kube-version 1.29.3 --api-versions a.io/v1")).ok();
    output
        .stdout_has("\n  level: info-generated")
        .stdout_has("replicas: 7")
        .stdout_has("name: 29-true")
        .never_says("checksum");
}

#[test]
#[ignore = "needs git and helm"]
fn a_failure_is_told_at_its_value_and_the_rest_goes_on() {
    let releases = [
        release("typed", &[OWN_CHART, "values:", "  level: x", "  replicas: many"]),
        release("fine", &[OWN_CHART]),
        release("lost", &[&OWN_CHART.replace("charts/web", "charts/wbe")]),
        release("partial", &[OWN_CHART, "valuesFrom: [{kind: Secret, name: in-cluster}]"]),
        release("foreign", &[&OWN_CHART.replace("name: flux-system", "name: other")]),
        release("template", &[OWN_CHART, "values: {fails: true}"]),
    ];
    let tree = repository_with(&releases.concat());
    tree.write("charts/web/values.schema.json", r#"{"properties": {"replicas": {"type": "integer"}}}"#);
    tree.write("charts/web/templates/fail.yaml", "\n{{ if .Values.fails }}{{ fail \"no\" }}{{ end }}");
    let output = tree.ours(BUILD).exits(1).stderr_has("apps/all.yaml:10:15").stderr_has("did you mean ./charts/web?");
    let output = output
        .stderr_has("charts/web/templates/fail.yaml:2")
        .stderr_has("Secret demo/in-cluster, which is not to be found");
    assert_eq!(from_charts(&output).len(), 2);
    let verdict = Verdict::of(&tree, "--charts");
    let states = Value::from_iter(verdict.events("release").iter().map(|event| json!([event["name"], event["state"]])));
    let expected = [
        ["fine", "rendered"],
        ["foreign", "skipped"],
        ["lost", "failed"],
        ["partial", "partial"],
        ["template", "failed"],
        ["typed", "failed"],
    ];
    assert_eq!(states, json!(expected));
}

#[test]
#[ignore = "needs git and helm"]
fn secret_values_reach_no_file_no_command_line_and_no_message() {
    let secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: demo}, stringData: {values.yaml: 'level: walnut-17'}}\n";
    let tree = repository_with(&(release("a", &[OWN_CHART, "valuesFrom: [{kind: Secret, name: s}]"]) + secret));
    let (output, runs) = with_helm_log(&tree, BUILD);
    assert_eq!(from_charts(&output)[0]["data"]["level"], "walnut-17");
    assert!(runs.len() == 1 && !runs[0].contains("walnut"), "{runs:?}");
    tree.edit("apps/all.yaml", "walnut-17", "almond-17");
    for command in ["diff --base HEAD", "diff --base HEAD -o json", "blame cm/a"] {
        tree.ours(&format!("{command} --charts")).stdout_has("level").never_says("walnut").never_says("almond");
    }
    tree.write("charts/web/templates/fail.yaml", "{{ fail .Values.level }}");
    tree.ours("check --charts").exits(1).stderr_has("***").never_says("almond");
    tree.run(&format!("grep -r -e walnut -e almond {}", tree.home().display())).exits(1);
}

#[test]
#[ignore = "needs git and helm"]
fn a_name_is_never_read_as_an_option() {
    let tree = repository_with(&release("a", &[OWN_CHART, "releaseName: --output-dir=made"]));
    tree.ours(BUILD).exits(1).stderr_has("invalid release name");
    assert!(!tree.root.join("made").exists());
}

#[test]
#[ignore = "needs git and helm"]
fn a_secret_stays_hidden_whatever_a_template_does_with_it() {
    let secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: demo}, stringData: {values.yaml: '{pin: 90817263, word: x7qz1}'}}\n";
    let tree = repository_with(&(release("a", &[OWN_CHART, "valuesFrom: [{kind: Secret, name: s}]"]) + secret));
    let data = "pin: {{ .Values.pin | quote }}, loud: {{ upper .Values.word }}, basic: {{ print \"a:\" .Values.word | b64enc }}";
    tree.write(
        "charts/web/templates/more.yaml",
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: more}}, data: {{{data} }} }}"),
    );
    tree.commit();
    tree.edit("apps/all.yaml", "63, word: x7qz1", "64, word: x7qz2");
    for command in ["diff --base HEAD", "blame cm/more"] {
        tree.ours(&format!("{command} --charts"))
            .stdout_has("loud")
            .never_says("081726")
            .never_says("X7QZ")
            .never_says("YTp4");
    }
    tree.write("charts/web/templates/fail.yaml", "{{ fail (print .Values.pin) }}");
    tree.ours("check --charts").exits(1).never_says("081726");
}

#[test]
#[ignore = "needs git and helm"]
fn each_dependency_is_added_as_source_controller_adds_it() {
    let tree = repository_with(&release("a", &[OWN_CHART]));
    let mut dependencies = String::from("dependencies:\n");
    for version in [1, 2] {
        tree.write(
            format!("charts/s{version}/Chart.yaml"),
            format!("{{apiVersion: v2, name: sub, version: {version}.0.0}}"),
        );
        tree.write(
            format!("charts/s{version}/templates/a.yaml"),
            "{apiVersion: v1, kind: Pod, metadata: {name: {{ .Chart.Name }} } }",
        );
        dependencies +=
            &format!("- {{name: sub, version: {version}.0.0, repository: file://../s{version}, alias: s{version}}}\n");
    }
    tree.write("charts/web/.helmignore", "charts/\n");
    tree.write("charts/web/requirements.yaml", &dependencies);
    tree.edit("charts/web/Chart.yaml", "v2", "v1");
    assert_eq!(names(&tree), ["a", "a", "s1", "s2"]);
}
