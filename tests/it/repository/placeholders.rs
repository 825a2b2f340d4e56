//! Renders with no keys and no cluster.

use super::{Verdict, demo, printed, repository, settings};
use crate::flux::kustomization;
use crate::flux::sops::{encrypt, new_key};
use crate::support::{Space, Tree};

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: vars\n  namespace: flux-system\n\
                      data:\n  TOKEN: aHVudGVyMg==\nstringData:\n  PASSWORD: hunter3\n";

/// `seed` renders encrypted variables, which `web` uses beside an encrypted env file. Then sops breaks.
fn add_encrypted(tree: &Tree) {
    let decrypts = "decryption: {provider: sops}";
    tree.add(&format!(
        "-- site/all.yaml\n{}{}-- web/cm.yaml\n{}-- web/kustomization.yaml\nresources: [cm.yaml]\nsecretGenerator: [{{name: g, namespace: demo, envs: [g.env]}}]",
        kustomization("seed", "./seed", decrypts),
        kustomization("web", "./web", &format!("{decrypts}, postBuild: {{substituteFrom: [{{kind: Secret, name: vars}}]}}")),
        demo("web", "${TOKEN} ${PASSWORD}"),
    ));
    let recipient = new_key(tree);
    encrypt(tree, &recipient, "seed/vars.yaml", SECRET);
    encrypt(tree, &recipient, "web/g.env", "KEY=hunter4\n");
}

#[test]
#[ignore = "needs sops and age"]
fn the_keys_of_encrypted_files_are_those_that_sops_gives() {
    let tree = repository("");
    add_encrypted(&tree);
    let shapes = |flags: &str| -> Vec<String> {
        let objects = tree.ours(&format!("build --offline -r site {flags}")).objects();
        let keys = |value: &serde_json::Value| value.as_object().map(|map| map.keys().cloned().collect::<Vec<_>>());
        objects
            .iter()
            .map(|object| format!("{:?}", [keys(object), keys(&object["data"]), keys(&object["stringData"])]))
            .collect()
    };
    let with_keys = shapes("");
    tree.remove("../home/age.txt");
    assert_eq!(shapes("--no-decrypt"), with_keys);

    let output = tree
        .ours("build --no-decrypt web")
        .ok()
        .stderr_has("partial")
        .stderr_has("PASSWORD, TOKEN")
        .stderr_has("Secret g-");
    output.stdout_has("PLACEHOLDER_FOR_TOKEN").never_says("ENC[");
    assert_eq!(Verdict::of(&tree, "").states(), ["site seed partial", "site web partial"]);

    tree.edit("web/cm.yaml", "${TOKEN}", "${TOKNE}");
    assert_eq!(Verdict::of(&tree, "").codes("error"), ["unset-variable"], "the names of the keys are known");
}

#[test]
#[ignore = "needs a cluster, sops and age"]
fn a_partial_render_is_never_applied() {
    let space = Space::new("");
    space.init_repository();
    add_encrypted(&space);
    for command in ["apply", "apply --dry-run", "diff"] {
        let output =
            space.ours(&format!("{command} --no-decrypt web")).stderr_has("partial render can never be applied");
        assert_ne!(output.code, Some(0));
    }
}

fn with_sources(sources: &str, value: &str) -> Tree {
    repository(&format!(
        "-- site/all.yaml\n{}{}-- web/cm.yaml\n{}",
        kustomization(
            "web",
            "./web",
            &format!("postBuild: {{substitute: {{INLINE: i}}, substituteFrom: [{sources}]}}")
        ),
        settings("flux-system", "known", "known"),
        demo("web", value),
    ))
}

#[test]
fn a_render_is_partial_if_a_source_in_the_cluster_may_decide_a_variable() {
    let (known, unknown) = ("{kind: ConfigMap, name: known}", "{kind: Secret, name: live}");
    let optional = "{kind: Secret, name: live, optional: true}";
    for (sources, value, state) in [
        (unknown.to_owned(), "${A}", "partial"),
        (unknown.to_owned(), "${A:=x}", "partial"),
        (unknown.to_owned(), "${INLINE}", "rendered"),
        (format!("{unknown}, {known}"), "${k}", "rendered"),
        (format!("{known}, {unknown}"), "${k}", "partial"),
        (optional.to_owned(), "${A}", "failed"),
    ] {
        assert_eq!(
            Verdict::of(&with_sources(&sources, value), "").states(),
            [format!("site web {state}")],
            "{sources} {value}"
        );
    }
    let tree = with_sources(optional, "${A}");
    tree.write(
        "web/made.yaml",
        "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: x}, spec: {target: {name: live}}}",
    );
    assert_eq!(
        printed(tree.ours("build --no-decrypt web").stderr_has("Secret flux-system/live")),
        ["web=PLACEHOLDER_FOR_A"]
    );
    tree.ours("vars --no-decrypt web").ok().stdout_has("(not known)");
}

#[test]
fn a_placeholder_is_passed_on_to_children_and_skips_one_whose_path_has_it() {
    let tree = with_sources("{kind: Secret, name: live}", "v");
    tree.write(
        "web/ks.yaml",
        kustomization("far", "./sites/${SITE}", "")
            + &kustomization("near", "./near", "postBuild: {substitute: {B: '${A}'}}"),
    );
    tree.write("near/cm.yaml", demo("near", "${B}"));
    let verdict = Verdict::of(&tree, "");
    assert_eq!(verdict.states(), ["site web partial", "site far skipped", "site near partial"]);
    verdict.output.ok();
}

#[test]
fn a_child_is_partial_whatever_its_parent_has_made_of_an_unknown_value() {
    for (fields, state) in [
        ("targetNamespace: '${TEAM,,}'", "partial"),
        ("namePrefix: '${SIZE:=small}'", "partial"),
        ("commonMetadata: {labels: {host: '${HOST:0:8}'}}", "partial"),
        ("timeout: '${TIMEOUT}'", "skipped"),
        ("components: ['../${PART,,}']", "skipped"),
        ("namePrefix: '${INLINE}'", "rendered"),
    ] {
        let tree = with_sources("{kind: Secret, name: live}", "v");
        tree.write("web/ks.yaml", kustomization("near", "./near", fields));
        tree.write("near/cm.yaml", demo("near", "v"));
        let verdict = Verdict::of(&tree, "");
        assert_eq!(verdict.states()[1], format!("site near {state}"), "{fields}");
        verdict.output.ok();
        let alone = tree.ours("build --no-decrypt --warnings-as-errors near");
        assert_eq!(alone.code == Some(0), state == "rendered", "{alone}");
    }
}

#[test]
fn a_variable_that_is_made_from_an_unknown_one_is_unknown_too() {
    let tree = with_sources("{kind: Secret, name: live}", "v");
    tree.write("web/derived.yaml", settings("flux-system", "derived", "${HOST:0:3}"));
    tree.append(
        "site/all.yaml",
        &kustomization("user", "./user", "postBuild: {substituteFrom: [{kind: ConfigMap, name: derived}]}"),
    );
    tree.write("user/cm.yaml", demo("user", "${k}"));
    assert_eq!(Verdict::of(&tree, "").states()[0], "site user partial");
}
