//! Past a limit, the answer is an error that names the file.

use super::ACCOUNT;
use crate::support::Tree;

fn refuses_manifest(content: impl AsRef<[u8]>) {
    let tree = Tree::new("-- kustomization.yaml\nresources: [big.yaml]");
    tree.write("big.yaml", content);
    tree.ours("build").exits(1).stderr_has("big.yaml");
}

#[test]
fn size() {
    refuses_manifest(vec![b'#'; 65 << 20]);
    let tree = Tree::new("-- kustomization.yaml\nresources: [/dev/zero]");
    tree.ours("build --load-restrictor LoadRestrictionsNone").exits(1).stderr_has("/dev/zero");
}

#[test]
fn nesting() {
    refuses_manifest(format!("{ACCOUNT}a: {}{}", "[".repeat(100_000), "]".repeat(100_000)));
    refuses_manifest(format!("{ACCOUNT}a:\n{}x", "- ".repeat(100_000)));
    let tree = Tree::new(&format!("-- kustomization.yaml\nresources: [a.yaml]\n-- a.yaml\n{ACCOUNT}"));
    tree.append("a.yaml", &format!("a: x{}{}\n", "${A:=".repeat(20_000), "}".repeat(20_000)));
    tree.ours("build --set B=1").exits(1).stderr_has("a.yaml");
}

#[test]
fn aliases() {
    let level = |n: usize| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    refuses_manifest(format!("{ACCOUNT}a0: &a0 x\n{}", (0..12).map(level).collect::<String>()));
    refuses_manifest(format!("{ACCOUNT}a: &a [*a]"));
}

#[test]
fn bases() {
    Tree::new("-- kustomization.yaml\nresources: [a]\n-- a/kustomization.yaml\nresources: [../b]\n-- b/kustomization.yaml\nresources: [../a]")
        .ours("build")
        .exits(1)
        .stderr_has("b/kustomization.yaml");
    let chain = |each: fn(usize) -> String, length| {
        let tree = Tree::new(
            &(0..length)
                .map(|n| format!("-- {n}/kustomization.yaml\nresources: [{}]\n", each(n + 1)))
                .collect::<String>(),
        );
        tree.write(format!("{length}/kustomization.yaml"), "resources: []\nnamespace: a");
        tree.ours("build 0").exits(1).stderr_has("kustomization.yaml");
    };
    chain(|next| format!("../{next}"), 150);
    chain(|next| format!("../{next}, ../{next}"), 40);
}

#[test]
fn symlinks() {
    let tree = Tree::new("-- kustomization.yaml\nresources: [loop.yaml]");
    tree.symlink("loop.yaml", "loop.yaml");
    tree.ours("build").exits(1).stderr_has("loop.yaml");
}
