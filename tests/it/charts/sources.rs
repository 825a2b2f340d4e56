//! Charts from a repository, a registry and other folders, and the cache that keeps them.

use super::{OWN_CHART, release, repository_with, with_helm_log};
use crate::support::{Registry, Server, Tree, objects};

const BUILD: &str = "build apps --charts --no-decrypt";

/// `me:key`
const LOGIN: &str = "Basic bWU6a2V5";

fn source(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "---\n{{apiVersion: source.toolkit.fluxcd.io/v1, kind: {kind}, metadata: {{name: {name}, namespace: demo}}, spec: {{{spec}}}}}\n"
    )
}

fn chart_from(repository: &str, version: &str) -> String {
    format!(
        "chart: {{spec: {{chart: web, version: '{version}', sourceRef: {{kind: HelmRepository, name: {repository}}}}}}}"
    )
}

/// Packs three versions of the chart into `../served/FOLDER`.
fn publish(tree: &Tree, folder: &str) -> Server {
    for version in ["1.0.0", "1.2.0", "2.0.0"] {
        tree.run(&format!("helm package charts/web --version {version} --destination ../served/{folder}")).ok();
    }
    tree.run(&format!("helm repo index ../served/{folder}")).ok();
    Server::of_folder(tree.root.join("../served"), LOGIN)
}

/// The chart's label on each ConfigMap, in the order of the releases' names.
#[track_caller]
fn versions(tree: &Tree, flags: &str) -> Vec<String> {
    let all = objects(&tree.ours(&format!("{BUILD} {flags}")).ok().stdout);
    let maps = all.iter().filter(|object| object["kind"] == "ConfigMap");
    maps.map(|map| map["metadata"]["labels"]["helm.sh/chart"].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs git and helm"]
fn a_repository_serves_ranges_once_and_then_the_cache_does() {
    let tree = repository_with("");
    let server = publish(&tree, "open");
    let chart = source("HelmChart", "c", "chart: web, sourceRef: {kind: HelmRepository, name: open}");
    let releases = [
        release("a", &[&chart_from("open", "1.0.0")]),
        release("b", &[&chart_from("open", "1.x")]),
        release("c", &["chartRef: {kind: HelmChart, name: c}"]),
    ];
    tree.write("apps/all.yaml", releases.concat() + &chart);
    // The source is in another Kustomization.
    tree.write("clusters/prod/sources.yaml", source("HelmRepository", "open", &format!("url: '{}/open/'", server.url)));
    tree.ours(&format!("{BUILD} --offline")).exits(1).stderr_has("the chart web 1.x is not in the cache");
    assert!(server.requests().is_empty());
    let expected = ["web-1.0.0", "web-1.2.0", "web-2.0.0"];
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(versions(&tree, ""), expected));
        }
    });
    let requests = server.requests().len();
    assert_eq!(
        (versions(&tree, "--offline"), versions(&tree, "")),
        (expected.map(String::from).into(), expected.map(String::from).into())
    );
    assert_eq!(server.requests().len(), requests);
    tree.edit("apps/all.yaml", "1.0.0", "9.0.0");
    tree.ours(BUILD)
        .exits(1)
        .stderr_has("HelmRelease demo/a: cannot fetch the chart web 9.0.0")
        .stdout_has("web-1.2.0");
}

#[test]
#[ignore = "needs git and helm"]
fn the_users_own_login_opens_a_private_repository() {
    let tree = repository_with("");
    let server = publish(&tree, "private");
    let url = format!("{}/private", server.url);
    tree.write(
        "apps/all.yaml",
        release("a", &[&chart_from("r", "1.0.0")]) + &source("HelmRepository", "r", &format!("url: '{url}'")),
    );
    tree.ours(BUILD).exits(1).stderr_has("401");
    tree.run(&format!("helm repo add mine {url} --username me --password key")).ok();
    assert_eq!(versions(&tree, ""), ["web-1.0.0"]);
    tree.edit("apps/all.yaml", "http://", "http://me:walnut@");
    let (output, runs) = with_helm_log(&tree, "check --charts");
    assert!(output.stderr_has("has a login").never_says("walnut").code == Some(1) && runs.is_empty());
}

#[test]
#[ignore = "needs git, helm and crane"]
fn a_registry_serves_tags_ranges_and_digests() {
    let tree = repository_with("");
    publish(&tree, "packages");
    let registry = Registry::start(&tree);
    let url = format!("oci://{}/charts", registry.host);
    let digests = ["1.0.0", "1.2.0"].map(|version| {
        tree.run(&format!("helm push ../served/packages/web-{version}.tgz {url} --plain-http")).ok();
        tree.run(&format!("crane digest {}/charts/web:{version}", registry.host)).ok().stdout.trim().to_owned()
    });
    let mut all = source("HelmRepository", "r", &format!("type: oci, insecure: true, url: '{url}'"))
        + &release("a", &[&chart_from("r", "1.x")]);
    for (name, reference) in [
        ("b", "tag: 1.0.0"),
        ("c", "semver: '>1.0.0'"),
        ("d", &format!("digest: '{}'", digests[0])),
        ("e", "tag: main"),
    ] {
        all += &source("OCIRepository", name, &format!("insecure: true, url: '{url}/web', ref: {{{reference}}}"));
        all += &release(name, &[&format!("chartRef: {{kind: OCIRepository, name: {name}}}")]);
    }
    tree.write("apps/all.yaml", all);
    let [first, second] = digests.map(|digest| digest["sha256:".len()..][..12].to_owned());
    let expected = [
        "web-1.2.0".to_owned(),
        format!("web-1.0.0_{first}"),
        format!("web-1.2.0_{second}"),
        format!("web-1.0.0_{first}"),
    ];
    assert_eq!(versions(&tree, ""), expected);
    drop(registry);
    assert_eq!(versions(&tree, "--offline"), expected);
    tree.ours(BUILD).stderr_has("skipped HelmRelease demo/e: helm cannot fetch a chart by the tag main");
}

#[test]
#[ignore = "needs git and helm"]
fn a_chart_gets_its_dependencies_and_may_be_in_a_mapped_source() {
    let tree = repository_with(&release(
        "a",
        &[&OWN_CHART.replace("charts/web", "top").replace("name: flux-system", "name: other")],
    ));
    let server = publish(&tree, "open");
    tree.add(&format!(
        "-- ../other/top/Chart.yaml\napiVersion: v2\nname: top\nversion: 1.0.0\ndependencies:\n\
         - {{name: web, version: 1.x, repository: '{}/open'}}\n- {{name: near, version: 1.0.0, repository: 'file://../near'}}\n\
         -- ../other/near/Chart.yaml\n{{apiVersion: v2, name: near, version: 1.0.0}}\n\
         -- ../other/near/templates/a.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: near, labels: {{helm.sh/chart: near}}}}}}",
        server.url
    ));
    let mapping = "--local-sources GitRepository/flux-system/other=../other";
    assert_eq!(versions(&tree, mapping), ["web-1.2.0", "near"]);
    assert!(!tree.root.join("../other/top/charts").exists());
}
