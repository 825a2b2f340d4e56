//! Which workloads `check` finds stale, and what `vars` says of restarts.

use serde_json::{Value, json};

use super::{FROM_BOTH, FROM_VARS, post_build, reader, shop, source, workload};
use crate::flux::kustomization;
use crate::repository::{Verdict, settings};
use crate::support::Tree;

fn stale(tree: &Tree) -> Vec<String> {
    let verdict = Verdict::of(tree, "");
    let warnings = verdict.events("warning").into_iter().filter(|event| event["code"] == "stale-config");
    let message = |event: &Value| event["message"].as_str().unwrap().replace("Flux will not restart ", "");
    warnings.map(message).collect()
}

#[test]
fn the_warning_names_the_workload_the_variables_and_the_line() {
    let tree = shop(&post_build(FROM_VARS));
    tree.append("app/kustomization.yaml", "      - zone=${ZONE:=${OTHER:=x}} $${ESCAPED}\n");
    assert_eq!(stale(&tree), ["Deployment shop/web when LEVEL, OTHER or ZONE changes"]);
    tree.ours("check").ok().stderr_has("app/kustomization.yaml:8:15").stderr_has("check --fix");
}

#[test]
fn every_way_to_read_configuration_counts_and_only_for_its_keys() {
    let tree = shop(&post_build(FROM_VARS));
    let with_volume = |name, volume: &str| {
        workload("StatefulSet", name, "").replace("containers", &format!("volumes: [{volume}], containers"))
    };
    let one_key =
        |key: &str| format!("env: [{{name: A, valueFrom: {{configMapKeyRef: {{name: plain, key: {key}}}}}}}]");
    let manifests = [
        settings("shop", "plain", "${ZONE}") + "  fixed: x\n",
        source("Secret", "login", json!({"user": "${LEVEL}"})).replace("flux-system", "shop"),
        workload("DaemonSet", "key", &one_key("k")),
        workload("DaemonSet", "other-key", &one_key("fixed")),
        reader("init", "plain").replace("containers", "initContainers"),
        with_volume("volume", "{name: v, secret: {secretName: login}}"),
        with_volume("items", "{name: v, configMap: {name: plain, items: [{key: fixed, path: p}]}}"),
        with_volume("projected", "{name: v, projected: {sources: [{configMap: {name: plain}}]}}"),
        workload("Deployment", "pull", "").replace("containers", "imagePullSecrets: [{name: login}], containers"),
        reader("elsewhere", "plain").replace("shop", "other"),
        reader("in-template", "plain").replace("image: web", "image: 'web:${ZONE}'"),
        reader("job", "plain").replace("apps/v1\nkind: Deployment", "batch/v1\nkind: Job"),
        reader("cron", "plain").replace("apps/v1\nkind: Deployment", "batch/v1\nkind: CronJob"),
    ];
    tree.write("app/web.yaml", manifests.concat());
    let mut found = stale(&tree);
    found.sort();
    assert_eq!(
        found,
        [
            "DaemonSet shop/key when ZONE changes",
            "Deployment shop/init when ZONE changes",
            "StatefulSet shop/projected when ZONE changes",
            "StatefulSet shop/volume when LEVEL changes"
        ]
    );
}

#[test]
fn reloader_counts_only_for_what_it_looks_after() {
    for (annotations, on_config, is_stale) in [
        ("reloader.stakater.com/auto: 'true'", "", false),
        ("reloader.stakater.com/auto: 'false'", "", true),
        ("secret.reloader.stakater.com/auto: 'true'", "", true),
        ("configmap.reloader.stakater.com/reload: 'other, pl.*'", "", false),
        ("configmap.reloader.stakater.com/reload: other", "", true),
        ("reloader.stakater.com/search: 'true'", "", true),
        ("reloader.stakater.com/search: 'true'", "reloader.stakater.com/match: 'true'", false),
        ("reloader.stakater.com/auto: 'true'", "reloader.stakater.com/ignore: 'true'", true),
        ("kustomize-watch/allow: stale-config", "", false),
    ] {
        let tree = shop(&post_build(FROM_VARS));
        let annotated = |text: String, with: &str| {
            text.replace("namespace: shop", &format!("namespace: shop, annotations: {{{with}}}"))
        };
        let config = annotated(settings("shop", "plain", "${ZONE}"), on_config);
        tree.write("app/web.yaml", annotated(reader("web", "plain"), annotations) + &config);
        assert_eq!(stale(&tree).len(), usize::from(is_stale), "{annotations} {on_config}");
    }
}

#[test]
fn nothing_is_stale_where_flux_substitutes_nothing() {
    assert_eq!(stale(&shop("")), [""; 0]);
    let tree = shop(&post_build(FROM_VARS));
    tree.append(
        "app/kustomization.yaml",
        "    options: {labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}}\n",
    );
    assert_eq!(stale(&tree), [""; 0]);
}

#[test]
fn configuration_from_another_kustomization_is_found_and_not_fixed() {
    let tree = shop("");
    tree.write("app/web.yaml", reader("web", "plain"));
    tree.write("config/plain.yaml", settings("shop", "plain", "${ZONE}"));
    tree.write("clusters/prod/config.yaml", kustomization("config", "./config", &post_build(FROM_VARS)));
    tree.ours("check --fix")
        .ok()
        .stderr_has("when ZONE changes")
        .stderr_has("another Kustomization")
        .never_says("wrote");
}

#[test]
fn vars_says_who_restarts_under_us_and_under_flux() {
    let tree = shop(&post_build(FROM_BOTH));
    tree.write("clusters/prod/hidden.yaml", source("Secret", "hidden", json!({"TOKEN": "walnut"})));
    let direct = workload("DaemonSet", "agent", "args: ['${ZONE}']");
    tree.append("app/web.yaml", &(direct + &reader("api", "plain") + &settings("shop", "plain", "t-${TOKEN}")));
    let restarts = |flags: &str| {
        let rows: Vec<Value> =
            serde_json::from_str(&tree.ours(&format!("vars --offline -o json app {flags}")).ok().stdout).unwrap();
        Value::from_iter(rows.iter().map(|row| json!([row["name"], row["restarts"], row["restartsUnderFlux"]])))
    };
    let agent = ["DaemonSet shop/agent"];
    assert_eq!(
        restarts(""),
        json!([["LEVEL", ["Deployment shop/web"], []], ["TOKEN", [], []], ["ZONE", agent, agent]])
    );
    assert_eq!(restarts("--roll-unhashed")[1], json!(["TOKEN", ["Deployment shop/api"], []]));
    assert_eq!(restarts("--no-rehash")[0], json!(["LEVEL", [], []]));
}
