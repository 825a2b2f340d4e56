//! The kustomization that `--fix` writes for a folder that has none. It lists what Flux's scan would find.

use std::path::Path;

use super::patches::OWNER_LINE;
use crate::diagnostic::{Result, SourceFile};
use crate::flux::{Placement, RESTARTS_FILE, layering};
use crate::kustomize::FILE_NAMES;
use crate::source::Loader;
use crate::yaml::decode::read_config;
use crate::yaml::{self, Node};

const HEADER: &str = "# Flux no longer scans this folder. Run `--fix` again when a file is added, renamed or removed.\n\
                      # Delete this comment to keep the list yourself.";

const FIELDS: [&str; 4] = ["apiVersion", "kind", "resources", "transformers"];

pub fn text_for(loader: &Loader, placement: &Placement) -> Result<String> {
    let mut resources = layering::scanned_entries(loader, placement)?;
    resources.retain(|entry| ![FILE_NAMES[0], RESTARTS_FILE].iter().any(|own| Path::new(".").join(own) == *entry.text));
    let kustomization = Node::from_iter(FIELDS.into_iter().zip([
        Node::string("kustomize.config.k8s.io/v1beta1"),
        Node::string("Kustomization"),
        Vec::from_iter(resources.into_iter().map(Node::from)).into(),
        vec![Node::string(RESTARTS_FILE)].into(),
    ]));
    Ok(format!("{OWNER_LINE}\n{HEADER}\n{}", yaml::emit_unfolded(&kustomization)))
}

/// Whether a kustomization is one of these, and has nothing of the user's in it.
pub fn is_ours(text: &str) -> bool {
    let Ok(node) = read_config(&SourceFile::new("", text)) else { return false };
    let has_other_comment = text.lines().any(|line| line.contains('#') && !is_header_line(line));
    text.contains(OWNER_LINE)
        && !has_other_comment
        && node.entries().iter().all(|(key, _)| FIELDS.contains(&key.text.as_str()))
        && node.items_at(&["transformers"]).len() <= 1
}

fn is_header_line(line: &str) -> bool {
    line.ends_with(OWNER_LINE) || HEADER.lines().any(|own| own == line)
}
