//! Ordinary files in their many forms, and the forms of the output.

use super::{ACCOUNT, assert_same};
use crate::support::{Tree, objects};

const FILES: [(&str, &str); 3] = [
    ("kustomization.yaml", "resources:\n- dir é/a b.yaml\nconfigMapGenerator:\n- name: c\n  envs:\n  - a.env\n"),
    (
        "dir é/a b.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    é\n    two\n---\napiVersion: v1\nkind: Service\nmetadata:\n  name: b\n",
    ),
    ("a.env", "A=1\nB=é\n"),
];

fn tree_with(form: impl Fn(&str) -> Vec<u8>) -> Tree {
    let tree = Tree::new("");
    for (path, text) in FILES {
        tree.write(path, form(text));
    }
    tree
}

#[test]
fn every_form_gives_the_clean_files_result() {
    let clean = tree_with(|text| text.into()).ours("build").ok().stdout;
    assert_eq!(objects(&clean).len(), 3);
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    for tree in [
        tree_with(|text| text.replace('\n', "\r\n").into()),
        tree_with(|text| format!("\u{feff}{text}").into()),
        tree_with(|text| text.trim_end().into()),
        tree_with(|text| format!("# a comment\n\n{}", text.replace("---\n", "---\n---\n# nothing\n---\n")).into()),
        tree_with(|text| utf16(text, u16::to_le_bytes)),
        tree_with(|text| utf16(&text.replace('\n', "\r\n"), u16::to_be_bytes)),
    ] {
        assert_eq!(tree.ours("build").ok().stdout, clean);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn json_empty_files_and_symlinks_are_read_as_kustomize_reads_them() {
    let tree = Tree::new(&format!(
        "-- kustomization.yaml\n{{\"resources\": [\"a.json\", \"empty.yaml\", \"link.yaml\", \"linked\"]}}\n-- empty.yaml\n# none\n\
         -- a.json\n{{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"Service\",\n\t\"metadata\": {{\"name\": \"a\"}}\n}}\n\
         -- real.yaml\n{ACCOUNT}-- base/kustomization.yaml\nconfigMapGenerator: [{{name: c, files: [raw]}}]"
    ));
    tree.write("base/raw", "\u{feff}stored\r\nas it is");
    tree.symlink("link.yaml", "real.yaml");
    tree.symlink("linked", "base");
    assert_same(&tree, ".");
}

#[test]
#[ignore = "needs kustomize"]
fn the_output_is_kustomizes_as_a_stream_and_as_a_folder() {
    let tree = tree_with(|text| text.into());
    assert_same(&tree, ".");
    tree.append("kustomization.yaml", "- name: other\n  namespace: far\n");
    tree.run("mkdir ../theirs").ok();
    tree.run("kustomize build -o ../theirs").ok();
    tree.ours("build -o ../ours").ok();
    tree.run("diff -r ../theirs ../ours").ok();
}

#[test]
fn the_output_can_be_json() {
    let tree = tree_with(|text| text.into());
    let list: serde_json::Value = serde_json::from_str(&tree.ours("build -o json").ok().stdout).unwrap();
    let documents: String = list["items"].as_array().unwrap().iter().map(|item| format!("---\n{item}\n")).collect();
    assert_eq!(objects(&documents), tree.ours("build").objects());
}
