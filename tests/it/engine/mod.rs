//! The kustomize engine, judged by kustomize.

mod deadlines;
mod errors;
mod features;
mod files;
mod generated;
mod large;
mod limits;
mod programs;
mod remote;
pub mod scalars;

use crate::support::Tree;

const ACCOUNT: &str = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: robot\n";

/// How the two programs disagree, if they do, and whether kustomize accepts the input.
fn compare(tree: &Tree, arguments: &str) -> (Option<String>, bool) {
    let (theirs, ours) = (tree.run(&format!("kustomize build {arguments}")), tree.ours(&format!("build {arguments}")));
    let accepts = theirs.code == Some(0);
    let agree = ours.code == Some(i32::from(!accepts)) && ours.stdout == theirs.stdout;
    if agree {
        return (None, accepts);
    }
    let mut fault = String::new();
    if accepts && ours.code == Some(0) {
        fault = similar::TextDiff::from_lines(&theirs.stdout, &ours.stdout).unified_diff().to_string();
    }
    fault += &format!("kustomize: {:?} {}ours: {:?} {}", theirs.code, theirs.stderr, ours.code, ours.stderr);
    (Some(fault), accepts)
}

#[track_caller]
fn assert_same(tree: &Tree, arguments: &str) {
    let (fault, accepts) = compare(tree, arguments);
    assert!(fault.is_none() && accepts, "{}", fault.unwrap_or_else(|| tree.ours(&format!("build {arguments}")).stderr));
}
