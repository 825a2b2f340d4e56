//! Each feature of the kustomization file, from `features.txt`.

use super::compare;
use crate::support::Tree;

/// Each case's name and files. A line `== NAME` starts each, and the files before the first are there
/// in all of them. A name that starts with `refused` is of a case that kustomize refuses.
fn cases() -> Vec<(&'static str, Tree)> {
    let mut parts = include_str!("features.txt").split("\n== ");
    let common = parts.next().unwrap();
    let mut cases = Vec::new();
    for part in parts {
        let (name, files) = part.split_once('\n').unwrap();
        cases.push((name, Tree::new(&format!("{common}\n{files}"))));
    }
    assert!(!cases.is_empty());
    cases
}

#[test]
fn each_feature_is_accepted_or_refused() {
    for (name, tree) in cases() {
        let output = tree.ours("build");
        assert_eq!(output.code, Some(i32::from(name.starts_with("refused"))), "{name}:\n{output}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn each_feature_gives_kustomizes_bytes() {
    let mut faults = Vec::new();
    for (name, tree) in cases() {
        let (fault, accepts) = compare(&tree, ".");
        if let Some(fault) = fault {
            faults.push(format!("{name}: {fault}"));
        } else if accepts == name.starts_with("refused") {
            faults.push(format!("{name}: the case is wrong: {}", tree.run("kustomize build")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
