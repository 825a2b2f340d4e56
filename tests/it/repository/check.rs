//! The errors and warnings of `check`, how they are allowed, and how they look.

use super::{Verdict, demo, git_repository, of_source, repository};
use crate::flux::kustomization;
use crate::support::{Transcript, Tree};

/// A sound cluster, in which `web` has more fields.
fn site(fields: &str) -> Tree {
    repository(&format!(
        "-- site/all.yaml\n{}{}{}-- site/web.yaml\n{}-- db/a.yaml\n{}-- web/a.yaml\n{}",
        kustomization("flux-system", "./site", ""),
        kustomization("db", "./db", ""),
        of_source("GitRepository/other", "tenant", "./deploy", ""),
        kustomization("web", "./web", fields),
        demo("db", "v"),
        demo("web", "v"),
    ))
}

#[test]
fn a_sound_cluster_passes_with_what_is_skipped() {
    let verdict = Verdict::of(&site("dependsOn: [{name: db}, {name: tenant}]"), "--warnings-as-errors");
    assert_eq!(verdict.events("kustomization")[1]["objects"], 1);
    assert_eq!([&verdict.events("checked")[0]["rendered"], &verdict.events("checked")[0]["skipped"]], [3, 1]);
    verdict.output.ok();
}

#[test]
fn each_mistake_in_a_spec_is_an_error_that_a_flag_or_an_annotation_allows() {
    for (fields, code) in [
        ("dependsOn: [{name: bd}]", "missing-dependency"),
        ("dependsOn: [{name: db, namespace: other}]", "missing-dependency"),
        ("dependsOn: [{name: web}]", "circular-dependency"),
        ("targetnamespace: demo", "unknown-field"),
        ("dependOn: [{name: db}]", "unknown-field"),
        ("dependsOn: [{name: db, nameSpace: flux-system}]", "unknown-field"),
        ("postBuild: {substitutefrom: []}", "unknown-field"),
        ("force: maybe", "invalid-spec"),
        ("components: [../gone]", "missing-file"),
        ("patches: [{target: {kind: ConfigMap}, patch: '- {op: remove, path: /gone}'}]", "build-failed"),
    ] {
        let tree = site(fields);
        let verdict = Verdict::of(&tree, "");
        assert_eq!((verdict.codes("error"), verdict.output.code), (vec![code], Some(1)), "{fields}");
        Verdict::of(&tree, &format!("--allow owned-twice,{code}")).output.ok();
        tree.edit(
            "site/web.yaml",
            "name: web, ",
            &format!("name: web, annotations: {{kustomize-watch/allow: {code}}}, "),
        );
        Verdict::of(&tree, "").output.ok();
    }
}

#[test]
fn what_the_api_server_refuses_or_flux_would_not_find_is_reported() {
    for (old, new, severity, code) in [
        ("prune: true, ", "", "warning", "invalid-spec"),
        ("interval: 1h", "interval: 1d", "warning", "invalid-spec"),
        ("prune: true", "prune: true, decryption: {provider: SOPS}", "warning", "invalid-spec"),
        ("spec: {", "dependsOn: []\nspec: {", "error", "unknown-field"),
        ("toolkit.fluxcd.io/v1", "config.k8s.io/v1beta1", "error", "invalid-spec"),
        (", namespace: flux-system", "", "warning", "no-namespace"),
        ("name: flux-system}", "name: flux-sytem}", "warning", "other-source"),
        ("GitRepository", "OCIRepository", "warning", "invalid-source"),
        ("name: web, ", "name: web, annotations: {kustomize-watch/allow: owned-twise}, ", "warning", "other"),
    ] {
        let tree = site("");
        tree.edit("site/web.yaml", old, new);
        assert_eq!(Verdict::of(&tree, "").codes(severity), [code], "{new}");
    }
    let tree = site("");
    tree.write("db/source.yaml", git_repository("flux-system", "https://example.test/a", "Ignore: /db"));
    assert_eq!(Verdict::of(&tree, "").codes("error"), ["unknown-field"]);
}

#[test]
fn a_child_that_depends_on_a_parent_that_waits_for_it_is_a_circle() {
    let tree = site("wait: true");
    tree.write("web/child.yaml", kustomization("child", "./db", "namePrefix: c-, dependsOn: [{name: web}]"));
    assert_eq!(Verdict::of(&tree, "").codes("error"), ["circular-dependency"]);
}

#[test]
fn a_broken_file_causes_no_second_error_in_those_that_depend_on_it() {
    let tree = site("dependsOn: [{name: db}]");
    tree.append("site/all.yaml", "broken: [");
    assert_eq!(Verdict::of(&tree, "").codes("error"), ["invalid-yaml"]);
}

#[test]
fn a_field_in_the_wrong_case_is_not_honoured() {
    site("nameprefix: p-").ours("build --offline web").ok().stderr_has("did you mean namePrefix?").never_says("p-web");
}

#[test]
fn a_parent_that_waits_for_its_child_is_a_warning() {
    let tree = site("dependsOn: [{name: child}]");
    tree.write("web/child.yaml", kustomization("child", "./db", "namePrefix: c-"));
    Verdict::of(&tree, "")
        .output
        .ok()
        .stdout_has("in a new cluster")
        .stdout_has("flux-system/web → flux-system/child → flux-system/web");
}

#[test]
fn all_unset_variables_are_found_and_hide_no_child() {
    let tree = site("postBuild: {substitute: {A: a}}");
    tree.write("web/a.yaml", demo("web", "${B} ${C}") + &demo("more", "${D}") + &kustomization("child", "./gone", ""));
    assert_eq!(
        Verdict::of(&tree, "").codes("error"),
        ["missing-path", "unset-variable", "unset-variable", "unset-variable"]
    );
    tree.edit("web/a.yaml", "name: web, ", "name: web, annotations: {kustomize-watch/allow: unset-variable}, ");
    assert_eq!(Verdict::of(&tree, "--set D=d").codes("error"), ["missing-path"]);
}

#[test]
fn warnings_fail_the_run_only_if_asked() {
    let tree = site("");
    tree.write("web/b.yaml", demo("db", "v") + "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}");
    let verdict = Verdict::of(&tree, "");
    assert_eq!((verdict.codes("warning"), verdict.output.code), (vec!["no-namespace", "owned-twice"], Some(0)));
    Verdict::of(&tree, "--warnings-as-errors").output.exits(1);
    tree.edit("db/a.yaml", "name: db, ", "name: db, annotations: {kustomize-watch/allow: owned-twice}, ");
    tree.edit("web/b.yaml", "name: robot", "name: robot, annotations: {kustomize-watch/allow: 'other, no-namespace'}");
    Verdict::of(&tree, "--warnings-as-errors").output.ok();
}

#[test]
fn what_is_not_expanded_or_not_at_hand_is_named_and_is_no_failure() {
    let tree = site("dependsOn: [{name: preview}]");
    tree.write(
        "db/set.yaml",
        "{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSet, metadata: {name: previews, namespace: demo}, spec: {resources: \
         [{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: '<< inputs.name >>'}}]}}",
    );
    tree.write("web/kustomization.yaml", "resources: ['https://example.test/all.yaml']");
    let verdict = Verdict::of(&tree, "");
    assert_eq!(verdict.states().last().unwrap(), "site web skipped");
    assert_eq!(verdict.codes("warning"), ["missing-dependency"]);
    verdict.output.ok().stdout_has("1 ResourceSet not expanded: demo/previews");
}

#[test]
fn a_folder_with_nothing_in_it_does_not_pass() {
    repository("-- notes/a.txt\nhello").ours("check notes").exits(1).stderr_has("nothing to check");
}

#[test]
fn the_formats_for_people_and_for_pull_requests() {
    let tree = site("dependsOn: [{name: bd}], postBuild: {substituteFrom: [{kind: Secret, name: live}]}");
    tree.write("web/a.yaml", demo("db", "${PASSWORD}") + &kustomization("child", "./bd", ""));
    Transcript::new(&tree).run("check").run("check -o github").assert_snapshot("check");
}

#[test]
fn users_text_cannot_become_a_workflow_command() {
    let tree = site("");
    tree.write("web/kustomization.yaml", "resources: [\"a\\n::add-mask::b%0A\\e[2J\", 'c,d:e.yaml']");
    let output = tree
        .ours("check -o github")
        .exits(1)
        .stdout_has("::error file=web/kustomization.yaml,line=1,")
        .stdout_has("b%250A");
    assert!(
        output.stdout.lines().all(|line| line.starts_with("::error ") || line.starts_with("::notice::")),
        "{output}"
    );
    assert!(!output.stdout.contains('\x1b'));
}
