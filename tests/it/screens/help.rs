//! The help, and wrong usage.

use crate::support::{Transcript, Tree};

#[test]
fn the_help_of_the_program() {
    Transcript::new(&Tree::new("")).run("--help").assert_snapshot("help");
}

#[test]
fn the_help_of_each_command() {
    let tree = Tree::new("");
    for command in [
        "watch",
        "apply",
        "build",
        "diff",
        "vars",
        "blame",
        "check",
        "export",
        "status",
        "delete",
        "release",
        "completion",
        "link",
    ] {
        Transcript::new(&tree).run(&format!("{command} --help")).assert_snapshot(&format!("help-{command}"));
    }
}

#[test]
fn wrong_usage() {
    Transcript::new(&Tree::new(""))
        .run("apply --prun")
        .run("apply --timeout soon")
        .run("build --set NAME")
        .run("build --duplicates sometimes")
        .run("build --no-flux --kustomization shop")
        .run("watch -")
        .assert_snapshot("error-usage");
}
