//! Which source is this repository, and what Flux's archive of it holds.

use super::{Verdict, demo, git_repository, of_source, printed, repository};
use crate::flux::kustomization;
use crate::support::Tree;

const URL: &str = "https://example.test/team/platform.git";

/// `site` is a cluster with the Kustomization `web`, whose folder is scanned.
fn site(source_fields: &str) -> Tree {
    repository(&format!(
        "-- site/all.yaml\n{}{}{}-- web/top.yaml\n{}-- web/sub/inner.yaml\n{}-- web/sub/short.yml\n{}",
        git_repository("flux-system", URL, source_fields),
        kustomization("flux-system", "./site", ""),
        kustomization("web", "./web", ""),
        demo("top", "v"),
        demo("inner", "v"),
        demo("short", "v"),
    ))
}

#[test]
fn each_file_is_judged_alone_by_the_last_pattern_that_holds_for_it() {
    for (patterns, spec, expected) in [
        ("/*\n!*.yaml", "", &["inner=v", "top=v"][..]),
        ("*\n!/web/\n!/site\nshort.yml", "", &["inner=v", "top=v"]),
        ("\u{FEFF}short.yml\r\n# top.yaml\r\n", "", &["inner=v", "top=v"]),
        ("", "ignore: /web/sub/", &["top=v"]),
        ("sub", "ignore: '!inner.yaml'", &["inner=v", "top=v"]),
        ("", "sparseCheckout: [./site, web/su]", &["inner=v", "short=v"]),
        ("inner.yaml", "sparseCheckout: [site, web]", &["inner=v", "short=v", "top=v"]),
    ] {
        let tree = site(spec);
        tree.write(".sourceignore", patterns);
        assert_eq!(printed(tree.ours("build --offline --warnings-as-errors web")), expected, "{patterns:?} {spec}");
        assert_eq!(printed(tree.ours("build --offline -r site")), expected, "{patterns:?} {spec}");
    }
}

#[test]
fn a_nested_ignore_file_wins_over_the_one_above() {
    let tree = site("");
    tree.add("-- .sourceignore\n/web/sub\n-- web/sub/.sourceignore\n!/inner.yaml");
    assert_eq!(printed(tree.ours("build --offline web")), ["inner=v", "top=v"]);
}

#[test]
fn any_pattern_anywhere_turns_the_default_exclusions_off() {
    let tree = site("");
    tree.add("-- web/logo.png\npicture\n-- web/kustomization.yaml\nconfigMapGenerator: [{name: logo, namespace: demo, files: [logo.png]}]");
    tree.ours("build --offline web").ok().stderr_has("web/logo.png is left out").stdout_has("logo.png");
    let verdict = Verdict::of(&tree, "");
    assert_eq!((verdict.codes("error"), verdict.output.code), (vec!["left-out-of-source"], Some(1)));
    tree.write("docs/.sourceignore", "*.md");
    tree.ours("build --offline --warnings-as-errors web").ok();
}

#[test]
fn a_path_that_is_left_out_whole_is_not_taken_for_empty() {
    let tree = site("ignore: /web");
    tree.ours("build --offline web").stderr_has("web is left out").stderr_has("spec.ignore");
    assert_eq!(Verdict::of(&tree, "").codes("error"), ["left-out-of-source"]);
}

#[test]
fn flux_has_no_symbolic_links() {
    let tree = site("");
    tree.write("elsewhere/linked.yaml", demo("linked", "v"));
    tree.symlink("web/linked.yaml", "../elsewhere/linked.yaml");
    let scanned = tree.ours("build --offline web").stderr_has("web/linked.yaml is not built");
    assert_eq!(printed(scanned), ["inner=v", "short=v", "top=v"]);
    tree.write("web/kustomization.yaml", "resources: [linked.yaml]");
    assert_eq!(Verdict::of(&tree, "").codes("error"), ["left-out-of-source"]);
}

#[test]
#[ignore = "needs git"]
fn another_source_is_ours_only_with_our_url_and_branch() {
    let tree = site("ref: {branch: main}");
    for (name, url, reference) in [
        ("same", "ssh://git@example.test/team/platform", "name: refs/heads/main"),
        ("branch", URL, "branch: other"),
        ("tag", URL, "tag: v1"),
        ("foreign", "https://example.test/team/birch", "branch: main"),
    ] {
        tree.append("site/all.yaml", &git_repository(name, url, &format!("ref: {{{reference}}}")));
        tree.append(
            "site/all.yaml",
            &of_source(&format!("GitRepository/{name}"), name, "./web", "targetNamespace: other"),
        );
    }
    tree.append("site/all.yaml", &of_source("GitRepository/undefined", "undefined", "./web", ""));
    tree.run("git init -q").ok();
    let states =
        ["branch skipped", "foreign skipped", "same rendered", "tag skipped", "undefined skipped", "web rendered"];
    assert_eq!(Verdict::of(&tree, "").states()[1..], states.map(|state| format!("site {state}")));
}

#[test]
#[ignore = "needs git"]
fn a_tenants_path_is_not_looked_for_here() {
    let tenant = git_repository("birch", "https://example.test/birch.git", "")
        + &of_source("GitRepository/birch", "birch", "./stage", "");
    let tree = site("");
    tree.append("site/all.yaml", &kustomization("teams", "./teams/stage", ""));
    tree.write("teams/stage/birch.yaml", tenant + &demo("quota", "v"));
    tree.write("stage/own.yaml", demo("own", "${A}"));
    tree.run("git init -q").ok();
    tree.run(&format!("git remote add origin {URL}")).ok();

    assert_eq!(
        printed(tree.ours("build --offline -r site").stderr_has("birch")),
        ["inner=v", "quota=v", "short=v", "top=v"]
    );
    tree.ours("build --offline teams/stage").ok().stderr_has("flux-system/teams");
    tree.ours("build --offline stage")
        .ok()
        .stderr_has("plain kustomize")
        .stderr_has("--kustomization flux-system/birch");
    tree.ours("build --offline stage --kustomization birch")
        .ok()
        .stderr_has("using Flux Kustomization flux-system/birch");
}

#[test]
fn a_source_that_may_be_ours_is_used_for_a_folder_with_a_warning() {
    let tree = site("");
    tree.append("site/all.yaml", &of_source("GitRepository/by-hand", "shop", "./shop", "namePrefix: p-"));
    tree.write("shop/a.yaml", demo("a", "v"));
    assert_eq!(printed(tree.ours("build --offline shop").stderr_has("warning").stderr_has("by-hand")), ["p-a=v"]);
    tree.ours("build --offline --warnings-as-errors --kustomization shop shop").ok();
}

#[test]
#[ignore = "needs git"]
fn an_included_source_is_at_its_path_or_skips_those_that_read_it() {
    let tree = site("include: [{repository: {name: library}, fromPath: bases, toPath: vendor}]");
    tree.append("site/all.yaml", &git_repository("library", "https://example.test/library", ""));
    tree.append("site/all.yaml", &kustomization("shop", "./shop", ""));
    tree.write("shop/kustomization.yaml", "resources: [../vendor/db]");
    tree.run("git init -q").ok();
    assert_eq!(Verdict::of(&tree, "").states()[1..], ["site shop skipped", "site web rendered"]);

    let library = Tree::new(&format!(
        "-- bases/db/kustomization.yaml\nresources: [db.yaml]\n-- bases/db/db.yaml\n{}",
        demo("db", "v")
    ));
    let mapped =
        format!("build --offline -r site --local-sources GitRepository/flux-system/library={}", library.root.display());
    assert_eq!(printed(tree.ours(&mapped)), ["db=v", "inner=v", "short=v", "top=v"]);
}

#[test]
#[ignore = "needs flux"]
fn the_top_kustomization_is_read_as_loosely_as_flux_reads_it() {
    let deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: c, image: web}]}}}}";
    for line in [
        "x-note: hello",
        "configMapGenerator: [{name: 7, literals: [a=b]}]",
        "configMapGenerator: [{name: c, options: {labels: {a: 1}}}]",
        "patches: [{target: {name: 7}, patch: '- {op: remove, path: /a}'}]",
        "labels: [{pairs: {a: 1}}]",
        "images: [{name: web, newTag: 1.25}]",
        "images: [{name: web, newTag: 1.10, note: a}]",
        "images: [{name: web, newTag: 1.23456789012}]",
        "commonAnnotations: {rev: 7, flag: yes}",
        "configMapGenerator: [{name: c, literals: [a=b], colour: red}]",
    ] {
        let spec = kustomization("web", "./web", "targetNamespace: demo");
        let tree = repository(&format!(
            "-- site/web.yaml\n{spec}-- web/web.yaml\n{deployment}\n-- web/kustomization.yaml\n{line}\nresources: [web.yaml]"
        ));
        let ours = tree.ours("build --offline --owner-labels web");
        let theirs = tree.run("flux build kustomization web --dry-run --path web --kustomization-file site/web.yaml");
        assert_eq!(ours.code, theirs.code, "{line}\n{ours}\n{theirs}");
        if theirs.code == Some(0) {
            assert_eq!(ours.stderr_has("`kustomize build` refuses").objects(), theirs.objects(), "{line}");
        }
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_chart_outside_the_kustomization_needs_the_restrictor_off() {
    let tree = Tree::new(&format!(
        "-- app/kustomization.yaml\nhelmGlobals: {{chartHome: ../charts}}\nhelmCharts: [{{name: loaf, releaseName: r, valuesInline: {{size: large}}}}]\n\
         -- charts/loaf/Chart.yaml\n{{apiVersion: v2, name: loaf, version: 0.1.0}}\n-- charts/loaf/values.yaml\nsize: small\n\
         -- charts/loaf/templates/cm.yaml\n{}",
        demo("loaf", "{{ .Values.size }}")
    ));
    tree.run("kustomize build --enable-helm app").exits(1);
    tree.ours("build --enable-helm app").exits(1).stderr_has("chart loaf").stderr_has("--load-restrictor");
    let flags = "--enable-helm --load-restrictor LoadRestrictionsNone app";
    assert_eq!(tree.ours(&format!("build {flags}")).objects(), tree.run(&format!("kustomize build {flags}")).objects());
}
