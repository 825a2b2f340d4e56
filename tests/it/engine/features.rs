//! Each feature of the kustomization file, from `features.txt`.

use super::compare;
use crate::support::Tree;

/// A line `== NAME` starts each case, and the files before the first are there in all of them.
#[test]
fn each_feature_gives_kustomizes_bytes() {
    let mut cases = include_str!("features.txt").split("\n== ");
    let common = cases.next().unwrap();
    let faults = cases.filter_map(|case| {
        let (name, files) = case.split_once('\n').unwrap();
        let tree = Tree::new(&format!("{common}\n{files}"));
        match compare(&tree, ".") {
            (None, accepts) if accepts != name.starts_with("refused") => None,
            (fault, _) => Some(format!(
                "{name}: {}",
                fault.unwrap_or_else(|| "the case is wrong: ".to_owned() + &tree.run("kustomize build").stderr)
            )),
        }
    });
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
