//! `diff --base`, `check` and `blame` inside charts.

use super::{OWN_CHART, release, repository_with, with_helm_log};
use crate::repository::{Verdict, demo};
use crate::review::{changes, events};
use crate::support::Transcript;

const RANDOM: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: random}\ndata:\n  file: |\n    key = {{ randAlphaNum 20 }}\n    level = {{ .Values.level }}\n  \
                      token: {{ randAlphaNum 20 | quote }}\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: p{{ randNumeric 12 }}}\n";

#[test]
#[ignore = "needs git and helm"]
fn a_new_version_and_new_values_show_as_objects_restarts_and_images_without_noise() {
    let tree = repository_with(&release("site", &[OWN_CHART, "values: {level: info}"]));
    tree.write("charts/web/templates/random.yaml", RANDOM);
    tree.commit();
    tree.edit("charts/web/Chart.yaml", "1.0.0\nappVersion: \"1\"", "1.1.0\nappVersion: \"2\"");
    tree.edit("apps/all.yaml", "info", "debug");
    let commit = tree.run("git rev-parse --short=8 HEAD").ok().stdout;
    let mut output = tree.ours("diff --base HEAD --charts").exits(1);
    output.stdout = output.stdout.replace(commit.trim(), "COMMIT");
    Transcript::new(&tree)
        .add(&output)
        .run("blame deploy/site --charts")
        .run("check --charts")
        .assert_snapshot("charts");
}

#[test]
#[ignore = "needs git and helm"]
fn a_chart_that_changes_without_its_version_gets_a_warning() {
    let tree = repository_with(&release("a", &[OWN_CHART, "values: {checksum: false}"]));
    tree.edit("charts/web/values.yaml", "info", "debug");
    let output = tree.ours("diff --base HEAD --charts").exits(1).stderr_has("its version has not");
    output.stdout_has("will not restart\n  Deployment demo/a reads ConfigMap demo/a");
}

#[test]
#[ignore = "needs git and helm"]
fn with_a_warm_cache_helm_runs_only_for_the_release_that_changed() {
    let releases: String = (0..50)
        .map(|number| release(&format!("r{number}"), &[OWN_CHART, &format!("values: {{level: l{number}.}}")]))
        .collect();
    let tree = repository_with(&releases);
    let (output, runs) = with_helm_log(&tree, "diff --base HEAD --charts");
    assert_eq!((output.code, runs.len()), (Some(0), 50));
    tree.edit("apps/all.yaml", "l17.", "other");
    let (output, runs) = with_helm_log(&tree, "diff --base HEAD --charts -o json");
    assert!(!runs.is_empty() && runs.iter().all(|run| run.contains(" -- r17 ")), "{runs:?}");
    assert_eq!(changes(&output), ["changed ConfigMap r17", "changed HelmRelease r17"]);
    assert_eq!(events(&output, "restart")[0]["state"], "restarts");
}

#[test]
#[ignore = "needs git and helm"]
fn check_finds_the_workloads_that_a_variable_does_not_restart() {
    let annotate = r#"postRenderers: [{kustomize: {patches: [{target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/template/metadata/annotations", "value": {"a": "${LEVEL}"}}]'}]}}]"#;
    let releases = [
        release("summed", &[OWN_CHART, "values: {level: '${LEVEL}'}"]),
        release("stale", &[OWN_CHART, "values: {level: '${LEVEL}', checksum: false}"]),
        release("cured", &[OWN_CHART, "values: {level: '${LEVEL}', checksum: false}", annotate]),
        release("unread", &[OWN_CHART, "values: {other: '${LEVEL}', checksum: false}"]),
        release("outer", &[OWN_CHART, "values: {config: beside}"]),
        release("outer-cured", &[OWN_CHART, "values: {config: beside}", annotate]),
    ];
    let tree = repository_with(&(releases.concat() + &demo("beside", "${LEVEL}")));
    let verdict = Verdict::of(&tree, "--charts");
    let messages = Vec::from_iter(verdict.events("warning").iter().map(|warning| warning["message"].as_str().unwrap()));
    assert_eq!(
        messages,
        ["outer", "stale"].map(|name| format!("Flux will not restart Deployment demo/{name} when LEVEL changes"))
    );
    assert_eq!(verdict.events("warning")[1]["origin"]["file"], "apps/all.yaml");
}

#[test]
#[ignore = "needs git and helm"]
fn a_change_beside_a_random_value_or_under_a_checksum_key_is_shown() {
    let tree = repository_with(&release("a", &[OWN_CHART, "values: {host: old}"]));
    let url = r#"printf "redis://:%s@%s:6379" (randAlphaNum 16) .Values.host"#;
    let object = |kind: &str, name: &str, rest: &str| {
        format!("---\napiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{rest}\n")
    };
    let objects = [
        object("ConfigMap", "url", &format!("data:\n  url: {{{{ {url} | quote }}}}")),
        object("Secret", "url", &format!("data:\n  url: {{{{ {url} | b64enc }}}}")),
        object("Secret", "same", "data:\n  key: {{ randAlphaNum 16 | b64enc }}"),
        object("Pod", "noted", "  annotations:\n    checksum-host: {{ .Values.host }}"),
    ];
    tree.write("charts/web/templates/more.yaml", objects.concat());
    tree.commit();
    tree.edit("apps/all.yaml", "old", "new");
    let output = tree.ours("diff --base HEAD --charts -o json");
    assert_eq!(
        changes(&output),
        ["changed ConfigMap url", "changed HelmRelease a", "changed Pod noted", "changed Secret url"]
    );
}

#[test]
#[ignore = "needs git and helm"]
fn a_release_that_helm_controller_would_uninstall_is_called_out() {
    let tree = repository_with(&release("a", &[OWN_CHART]));
    tree.edit("charts/web/Chart.yaml", "name: web", "name: site");
    tree.ours("diff --base HEAD --charts")
        .exits(1)
        .stdout_has("has another chart name, so all of its objects are deleted first");
    tree.append("apps/all.yaml", "  storageNamespace: other\n");
    assert_eq!(events(&tree.ours("diff --base HEAD --charts -o json"), "reinstall")[0]["changed"], "storage namespace");
}

#[test]
#[ignore = "needs git and helm"]
fn check_says_when_a_chart_refuses_to_be_probed() {
    let tree = repository_with(&release("a", &[OWN_CHART, "values: {level: '${LEVEL}'}"]));
    tree.write("charts/web/templates/fail.yaml", r#"{{ if ne .Values.level "info" }}{{ fail "no" }}{{ end }}"#);
    tree.ours("check --charts").stdout_has("refuses another value for LEVEL");
}
