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
