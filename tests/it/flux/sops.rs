//! Decryption, with real age keys.

use super::kustomization;
use crate::support::Tree;

/// Gives the recipient.
pub fn new_key(tree: &Tree) -> String {
    let file = tree.home().join("age.txt");
    tree.run(&format!("age-keygen -o {}", file.display())).ok();
    tree.run(&format!("age-keygen -y {}", file.display())).ok().stdout.trim().to_owned()
}

pub fn encrypt(tree: &Tree, recipient: &str, path: &str, text: &str) {
    let fields = if path.ends_with(".yaml") { "^(data|stringData)$" } else { ".*" };
    let words = ["sops", "encrypt", "--age", recipient, "--encrypted-regex", fields, "--filename-override", path];
    tree.write(path, tree.pipe(&words, text).ok().stdout);
}

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  key: hunter2\n";
const FILES: &str =
    "-- app/kustomization.yaml\nnamespace: n1\nresources: [s.yaml]\nsecretGenerator: [{name: g, envs: [g.env]}]";
const BUILD: &str = "build --offline --kustomization-file flux.yaml app";

fn encrypted() -> Tree {
    let tree =
        Tree::new(&format!("-- flux.yaml\n{}{FILES}", kustomization("app", "./app", "decryption: {provider: sops}")));
    let recipient = new_key(&tree);
    encrypt(&tree, &recipient, "app/s.yaml", SECRET);
    encrypt(&tree, &recipient, "app/g.env", "KEY=hunter3\n");
    tree
}

#[test]
#[ignore = "needs kustomize, sops and age"]
fn the_result_is_that_of_the_plain_files_and_none_is_written() {
    let plain = Tree::new(&format!("{FILES}\n-- app/s.yaml\n{SECRET}-- app/g.env\nKEY=hunter3"));
    let tree = encrypted();
    assert_eq!(tree.ours(BUILD).objects(), plain.run("kustomize build app").objects());
    tree.run("grep -r hunter ..").exits(1);
}

#[test]
#[ignore = "needs sops and age"]
fn without_the_key_the_file_is_named() {
    let tree = encrypted();
    tree.remove("../home/age.txt");
    tree.ours(BUILD).exits(1).stderr_has("g.env").stderr_has("key");
}

#[test]
#[ignore = "needs a cluster, sops and age"]
fn an_encrypted_object_is_never_applied() {
    let space = crate::support::Space::new("-- kustomization.yaml\nresources: [s.yaml]");
    encrypt(&space, &new_key(&space), "s.yaml", SECRET);
    space.ours("apply").exits(1).stderr_has("encrypted");
    assert!(!space.has("secret/s"));
    space.ours("apply --decrypt").ok();
    assert_eq!(space.get("secret/s")["data"]["key"], "aHVudGVyMg==");
}

#[test]
#[ignore = "needs sops and age"]
fn a_childs_encrypted_variables_are_decrypted_or_refused() {
    let tree = Tree::new(&format!(
        "-- cluster/top.yaml\n{}-- web/all.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c}}, data: {{a: '${{A}}'}}}}",
        kustomization("top", "./cluster", "decryption: {provider: sops}")
    ));
    tree.init_repository();
    tree.write("cluster/web.yaml", kustomization("web", "./web", "postBuild: {substitute: {A: q7z}}"));
    let recipient = new_key(&tree);
    tree.run(&format!("sops encrypt -i --age {recipient} --encrypted-regex ^substitute$ cluster/web.yaml")).ok();
    assert_eq!(tree.ours("build --offline web").object("ConfigMap")["data"]["a"], "q7z");
    tree.ours("vars --offline web").ok().stdout_has("***").never_says("q7z");
    tree.edit("cluster/top.yaml", "decryption: {provider: sops}", "");
    tree.ours("build --offline web").exits(1).stderr_has("still encrypted").never_says("ENC[");
}

#[test]
#[ignore = "needs a cluster, sops and age"]
fn ciphertext_that_flux_would_apply_is_a_warning() {
    for generator in ["configMapGenerator", "secretGenerator"] {
        let space =
            crate::support::Space::new(&format!("-- kustomization.yaml\n{generator}: [{{name: g, files: [g.env]}}]"));
        encrypt(&space, &new_key(&space), "g.env", "MODE=fast\n");
        space.ours("apply --warnings-as-errors").exits(1).stderr_has("ciphertext");
        assert!(space.names("configmaps,secrets").is_empty());
        space.ours("apply").ok().stderr_has("ciphertext");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_plain_file_that_mentions_sops_is_applied() {
    let space = crate::support::Space::new(
        "-- kustomization.yaml\nsecretGenerator: [{name: g, files: [tool.ini]}]\n-- tool.ini\n[sops]\npath = bin/sops",
    );
    space.ours("apply --warnings-as-errors").ok();
    assert_eq!(space.names("secrets").len(), 1);
}

#[test]
#[ignore = "needs sops and age"]
fn a_complaint_of_sops_is_told_without_the_value() {
    let tree = encrypted();
    let recipient = tree.run("age-keygen -y ../home/age.txt").ok().stdout;
    encrypt(&tree, recipient.trim(), "app/patch.yaml", &SECRET.replace("hunter2", "q7z"));
    tree.append("app/kustomization.yaml", "\npatches: [{path: patch.yaml}]\n");
    tree.ours(BUILD).exits(1).stderr_has("a plain value").never_says("q7z");
}

#[test]
#[ignore = "needs a cluster, sops and age"]
fn a_diff_hides_what_an_encrypted_patch_has_set() {
    let map = |value: &str| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c}}\ndata: {{{value}}}\n");
    let space = crate::support::Space::new(&format!(
        "-- kustomization.yaml\nresources: [c.yaml]\npatches: [{{path: patch.yaml}}]\n-- c.yaml\n{}",
        map("open: public")
    ));
    let recipient = new_key(&space);
    encrypt(&space, &recipient, "patch.yaml", &map("key: q7z"));
    space.ours("apply --decrypt").ok();
    encrypt(&space, &recipient, "patch.yaml", &map("key: q8z"));
    space.ours("diff --decrypt").exits(1).stdout_has("open: public").never_says("q7z").never_says("q8z");
}

#[test]
fn sops_reads_standard_input_and_an_older_one_is_given_a_file() {
    let tree = Tree::new(
        "-- a.env\nA=ENC[]\nsops_mac=ENC[]\n-- app/all.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: '${A}'}}",
    );
    let older = "case $* in */dev/stdin) echo A=older;; *) echo 'Error: no file specified' >&2; exit 100;; esac";
    for (script, name) in [("case $* in *' decrypt '*dotenv) echo A=newer;; esac", "newer"), (older, "older")] {
        tree.write_program("bin/sops", &format!("#!/bin/sh\n{script}\n"));
        let mut build = tree.our_command("build --offline --env-file a.env app");
        let built = crate::support::Output::of(build.env("PATH", tree.root.join("bin")), "");
        assert_eq!(built.object("ConfigMap")["metadata"]["name"], name);
    }
}

#[test]
fn an_excerpt_loses_its_secret_before_it_is_cut() {
    let secret = "walnut-4417-".repeat(8);
    let tree = Tree::new(&format!(
        "-- vars.yaml\n{{apiVersion: v1, kind: Secret, metadata: {{name: v}}, stringData: {{A: {secret}}}}}\n\
         -- app/all.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c}}\ndata:\n  a: {secret} ${{UNSET}} {secret}"
    ));
    tree.ours("build --offline --vars-file vars.yaml app")
        .exits(1)
        .stderr_has("a: *** ${UNSET} ***")
        .never_says("4417");
}
