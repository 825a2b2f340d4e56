//! Charts beside a control plane: Flux's own merge of values, a stored release, and a watch.

use serde_json::{Value, json};

use super::{CHART, OWN_CHART, release};
use crate::support::{Random, Space, eventually, for_seeds, objects, pause};

const KEYS: [&str; 3] = ["a", "b", "c"];

fn values(random: &mut Random, depth: usize) -> Value {
    let mut map = json!({});
    for key in KEYS {
        map[key] = match random.below(if depth == 0 { 4 } else { 8 }) {
            0 => continue,
            1 => json!(random.below(9)),
            2 => json!(random.pick(&["x", "no", "007", ""])),
            3 => json!([{"a": 1}, "y"]),
            _ => values(random, depth - 1),
        };
    }
    map
}

/// An entry of `valuesFrom`, and its object.
fn layer(random: &mut Random, number: usize) -> (Value, Value) {
    let (kind, field) = random.pick(&[("ConfigMap", "data"), ("Secret", "stringData")]);
    let mut entry = json!({"kind": kind, "name": format!("v{number}"), "optional": random.one_in(2)});
    let mut content = values(random, 2).to_string();
    if random.one_in(2) {
        let steps = random.text(&[".a", ".b", ".new", "[0]", "[3]", ".d\\.e"], 2);
        entry["targetPath"] = format!("{}{steps}", random.pick(&["a", "b", "new"])).into();
        content =
            random.pick(&["z", "5", "05", "True", "'5'", "{p,2}", "p,c.a=q", "p\\,q", "p,q", "", "z\n"]).to_owned();
    }
    let key = random.pick(&["values.yaml", "values.yaml", "values.yaml", "other"]);
    if random.one_in(4) {
        entry["valuesKey"] = "other".into();
    }
    (
        entry,
        json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": format!("v{number}")}, field: {key: content}}),
    )
}

#[test]
#[ignore = "needs a cluster, flux and helm"]
fn merged_values_are_those_of_flux() {
    let space = Space::new(
        "-- chart/Chart.yaml\n{apiVersion: v2, name: dump, version: 1.0.0}\n\
         -- chart/templates/a.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: dump}, values: {{ toJson .Values }}}",
    )
    .with_flux();
    for_seeds(15, |random| {
        let (entries, mut items): (Vec<_>, Vec<_>) = (0..=random.below(3)).map(|number| layer(random, number)).unzip();
        let spec = json!({"interval": "1h", "chartRef": {"kind": "OCIRepository", "name": "c"}, "valuesFrom": entries, "values": values(random, 2)});
        items.push(json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "r"}, "spec": spec}));
        for item in &mut items {
            item["metadata"]["namespace"] = space.namespace.clone().into();
        }
        let all = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
        space.write("app/all.yaml", &all);
        space.kubectl("create -f app/all.yaml");
        let flux = space.run(&format!("flux debug hr r --show-values -n {}", space.namespace));
        space.kubectl("delete -f app/all.yaml");
        let ours = space
            .ours(&format!("build app --offline --charts --local-sources OCIRepository/{}/c=chart", space.namespace));
        let expected = (flux.code == Some(0)).then(|| objects(&flux.stdout).remove(0));
        let found = objects(&ours.stdout).into_iter().find_map(|object| object.get("values").cloned());
        (expected != found).then(|| format!("{all}\n{flux}\n{found:?}\n{}", ours.stderr))
    });
}

fn with_release(values: &str) -> Space {
    let release = release("site", &[OWN_CHART, values]).replace("namespace: demo", "namespace: '@NS@'");
    let space = Space::new(&format!(
        "-- app/kustomization.yaml\nresources: [release.yaml]\n-- app/release.yaml\n{release}{CHART}"
    ));
    space.init_repository();
    space.with_flux()
}

#[test]
#[ignore = "needs a cluster, flux and helm"]
fn diff_compares_with_the_stored_release_and_asks_the_cluster_what_it_is() {
    let space = with_release("values: {replicas: 2, level: walnut}");
    space.write(
        "charts/web/templates/more.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: more}\ndata:\n  token: {{ randAlphaNum 20 | quote }}\n  \
         cluster: {{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has \"helm.toolkit.fluxcd.io/v2/HelmRelease\" }}\n",
    );
    space.ours("apply app").ok();
    assert!(!space.has("deployment/site"));
    space
        .ours("diff app --charts")
        .exits(1)
        .stdout_has("3 objects added in 1 HelmRelease")
        .stdout_has("cluster: 34-true");
    space.run(&format!("helm install site charts/web -n {} --set replicas=2,level=walnut", space.namespace)).ok();
    space.ours("diff app --charts").ok();
    space.edit("app/release.yaml", "replicas: 2, level: walnut", "replicas: 3, level: almond");
    let output = space.ours("diff app --charts").exits(1).stdout_has("  spec.replicas\n-   2\n+   3\n");
    output.stdout_has("-   walnut\n+   almond\n").stdout_has("Restarting\n").never_says("token");

    space.kubectl("label secret -l owner=helm status=failed --overwrite");
    space.ours("diff app --charts").exits(1).stdout_has("-   walnut\n+   almond\n");
    space.edit("app/release.yaml", "interval: 1h", "interval: 1h\n  releaseName: other");
    space.ours("diff app --charts").exits(1).stdout_has("has another release name");
    space.edit("app/release.yaml", "\n  releaseName: other", "");

    // The old value may be from the Secret.
    space.kubectl("create secret generic s --from-literal=values.yaml=hazelnut");
    space.edit(
        "app/release.yaml",
        "values: {replicas: 3, level: almond}",
        "valuesFrom: [{kind: Secret, name: s, targetPath: level}]",
    );
    space.ours("apply app").ok();
    space.ours("diff app --charts").exits(1).stdout_has("data.level: a secret value changes").never_says("walnut");
}

#[test]
#[ignore = "needs a cluster and flux"]
fn a_watch_says_that_an_edit_to_a_chart_is_not_applied() {
    let space = with_release("values: {}");
    let mut watch = space.watch("app");
    eventually("the notice", || {
        space.append("charts/web/values.yaml", "# edited\n");
        pause(400);
        watch
            .output()
            .stderr
            .contains("charts/web/values.yaml is not applied: helm-controller takes the chart of HelmRelease")
    });
}
