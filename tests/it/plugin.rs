//! Installing and completing, as a plugin of kubectl and of Flux.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{Output, PROJECT, Space, Tree, objects, program};

const BASE: &str = "https://example.com/v?a=1&b";

/// The README's pair of files, and an archive for a second platform.
fn package(tree: &Tree) -> Value {
    let script = format!("{PROJECT}/scripts/package");
    tree.tool(&["strip", "-o", "small", program()]).ok();
    tree.tool(&[&script, "archive", "dist", "linux", "amd64", "small"]).ok();
    tree.tool(&[&script, "archive", "dist", "windows", "arm64", &script]).ok();
    tree.tool(&[&script, "manifests", "dist", BASE, "https://example.com"]).ok();
    objects(&tree.read("dist/kustomize-watch.yaml")).remove(0)
}

fn checksum(tree: &Tree, file: &str) -> String {
    Sha256::digest(std::fs::read(tree.root.join(file)).unwrap()).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn on_path(tree: &Tree, words: &[&str]) -> Output {
    let path = format!("PATH={}/bin:{}", tree.root.display(), std::env::var("PATH").unwrap());
    tree.tool(&[&["env", &path], words].concat())
}

#[test]
#[ignore = "needs a cluster and strip"]
fn the_archive_installs_as_krew_does_and_works_through_kubectl() {
    let space = Space::with_app();
    let manifest = package(&space);
    let (spec, readme) = (&manifest["spec"], std::fs::read_to_string(format!("{PROJECT}/README.md")).unwrap());
    assert!(readme.contains("--manifest dist/kustomize-watch.yaml --archive dist/kustomize-watch_linux_amd64.tar.gz"));
    assert_eq!(
        [&manifest["apiVersion"], &manifest["kind"], &manifest["metadata"]["name"], &spec["version"]],
        [
            "krew.googlecontainertools.github.com/v1alpha2",
            "Plugin",
            "kustomize-watch",
            concat!("v", env!("CARGO_PKG_VERSION"))
        ]
    );
    assert!(spec["shortDescription"].as_str().is_some_and(|text| !text.is_empty() && !text.contains('\n')));
    let [linux, windows] = &spec["platforms"].as_array().unwrap()[..] else { panic!("two platforms: {spec}") };
    assert_eq!(linux["selector"]["matchLabels"], serde_json::json!({"os": "linux", "arch": "amd64"}));
    assert_eq!(
        [&windows["selector"]["matchLabels"]["os"], &windows["bin"]],
        ["windows", "kubectl-kustomize_watch.exe"]
    );

    let archive = linux["uri"].as_str().unwrap().replace(BASE, "dist");
    let checksum = checksum(&space, &archive);
    assert_eq!(linux["sha256"], checksum);
    let flux = objects(&space.read("dist/flux-plugin.yaml")).remove(0);
    assert_eq!(flux["versions"][0]["platforms"][0]["checksum"], format!("sha256:{checksum}"));

    space.run("mkdir store bin").ok();
    space.run(&format!("tar -C store -xzf {archive}")).ok();
    assert!(space.read("store/LICENSE").contains("Apache License"));
    assert_eq!(space.run("find store -type l").ok().stdout, "", "krew extracts no links");
    space.run(&format!("ln -s ../store/{} bin/kubectl-kustomize_watch", linux["bin"].as_str().unwrap())).ok();
    on_path(&space, &["kubectl", "kustomize-watch", "apply"]).ok().stdout_has("2 applied");
    on_path(&space, &["kubectl", "kustomize-watch", "--help"]).ok().stdout_has("Usage: kubectl kustomize-watch");

    on_path(&space, &["kubectl", "kustomize-watch", "link"]).ok();
    let complete =
        |words: &[&str]| on_path(&space, &[&["kubectl", "__complete", "kustomize-watch"], words].concat()).ok();
    complete(&["ap"]).stdout_has("apply\tApply once\n:4");
    complete(&["apply", "--context", ""]).stdout_has("local\n");
    complete(&["apply", "-n", "t"]).stdout_has(&format!("{}\n", space.namespace));
    space.run("../home/.fluxcd/plugins/flux-kustomize-watch --help").ok().stdout_has("Usage: flux kustomize-watch");
}

/// The steps are those of `flux plugin search` and `flux plugin install` in Flux 2.9.
#[test]
#[ignore = "needs strip and tar"]
fn the_catalog_installs_as_flux_does() {
    let tree = Tree::new("");
    package(&tree);
    let fetch = |name: &str| objects(&tree.read(&format!("dist/flux-catalog/{name}.yaml"))).remove(0);
    let catalog = fetch("catalog");
    assert_eq!([&catalog["apiVersion"], &catalog["kind"]], ["cli.fluxcd.io/v1beta1", "PluginCatalog"]);
    assert_eq!(catalog["plugins"][0]["homepage"], "https://example.com");
    let manifest = fetch(catalog["plugins"][0]["name"].as_str().unwrap());
    assert_eq!(
        [&manifest["apiVersion"], &manifest["kind"], &manifest["name"], &manifest["bin"]],
        ["cli.fluxcd.io/v1beta1", "Plugin", "kustomize-watch", "flux-kustomize-watch"]
    );
    assert_eq!(manifest["versions"][0]["version"], env!("CARGO_PKG_VERSION"));

    let platforms = manifest["versions"][0]["platforms"].as_array().unwrap();
    assert_eq!(platforms.iter().map(|platform| &platform["os"]).collect::<Vec<_>>(), ["linux", "windows"]);
    for platform in platforms {
        let archive = platform["url"].as_str().unwrap().replace(BASE, "dist");
        assert_eq!(platform["checksum"], format!("sha256:{}", checksum(&tree, &archive)));
        tree.tool(&["tar", "-xzf", &archive, platform["extractPath"].as_str().unwrap()]).ok();
    }
    tree.tool(&["mv", platforms[0]["extractPath"].as_str().unwrap(), "flux-kustomize-watch"]).ok();
    tree.run("./flux-kustomize-watch --help").ok().stdout_has("Usage: flux kustomize-watch");
}

#[test]
#[ignore = "needs git"]
fn a_windows_checkout_keeps_line_feeds() {
    let tree = Tree::new("-- table.txt\n[section]\nline");
    tree.write(".gitattributes", std::fs::read(format!("{PROJECT}/.gitattributes")).unwrap());
    tree.commit();
    tree.run("git clone --quiet --config core.autocrlf=true . windows").ok();
    assert_eq!(tree.read("windows/table.txt"), "[section]\nline\n");
}

#[test]
fn commands_flags_and_kustomization_names_are_completed() {
    let tree = Tree::shop();
    assert_eq!(tree.ours("__complete ap").ok().stdout, "app/\napply\tApply once\n:4\n");
    tree.ours("__complete apply --force-c").ok().stdout_has("--force-conflicts\t");
    assert_eq!(tree.ours("__complete build --kustomization s").ok().stdout, "shop\n:4\n");
}

#[test]
fn the_committed_completions_are_current() {
    for (shell, file) in [("bash", "bash"), ("zsh", "zsh"), ("fish", "fish"), ("powershell", "ps1")] {
        let path = format!("completions/kubectl-kustomize_watch.{file}");
        let committed = std::fs::read_to_string(format!("{PROJECT}/{path}")).unwrap();
        assert!(
            Tree::new("").ours(&format!("completion {shell}")).ok().stdout == committed,
            "run: cargo run -- completion {shell} > {path}"
        );
    }
}

#[test]
fn every_flag_is_in_the_manual() {
    let (tree, page) = (Tree::new(""), std::fs::read_to_string(format!("{PROJECT}/docs/commands.md")).unwrap());
    for command in ["watch", "apply", "build", "diff", "vars", "check", "export", "status", "delete", "release", "link"]
    {
        let completions = tree.ours(&format!("__complete {command} --")).ok().stdout;
        assert!(completions.starts_with("--"), "{command} has flags");
        for line in completions.lines().filter(|line| line.starts_with("--")) {
            let flag = line.split('\t').next().unwrap();
            assert!(flag == "--help" || page.contains(&format!("`{flag}")), "docs/commands.md lacks {flag}");
        }
    }
}
