//! The cases in `tests/cases`. Each has a README that says what it shows.

use crate::support::{PROJECT, Tree, objects};

#[test]
fn each_case_gives_its_objects_or_its_error() {
    let cases: Vec<_> = std::fs::read_dir(format!("{PROJECT}/tests/cases"))
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_dir())
        .collect();
    assert!(!cases.is_empty());
    for name in cases.iter().map(|case| case.file_name().into_string().unwrap()) {
        let tree = Tree::new("");
        tree.copy(&format!("tests/cases/{name}"));
        let optional = |file: &str| std::fs::read_to_string(tree.root.join(file)).unwrap_or_default();
        let error = optional("expected-error.txt");
        let mut output =
            tree.ours(&format!("build --offline --kustomization-file flux.yaml {} app", optional("flags.txt")));
        output.command = name.clone();
        let output = output.exits(i32::from(!error.is_empty()));
        assert_eq!(objects(&output.stdout), objects(&optional("expected.yaml")), "{name}");
        for line in error.lines().chain(optional("expected-warning.txt").lines()) {
            assert!(output.stderr.contains(line), "{name} does not say {line:?}: {}", output.stderr);
        }
        let is_warning_expected = !optional("expected-warning.txt").is_empty();
        assert!(is_warning_expected || !output.stderr.contains("warning:"), "{output}");
        assert!(optional("never-printed.txt").lines().all(|line| !output.stderr.contains(line)), "{name}");
    }
}
