//! An object's metadata as kustomize writes it: every label and annotation is a string.

use crate::yaml::{Dialect, Map, Node, Scalar, Style, Tag, Text, resolve};

/// Rewrites `labels` or `annotations` as strings with their source text, and drops it when empty.
/// kustomize does so whenever it handles one of them as a whole.
pub fn flatten_metadata(node: &mut Node, field: &str) {
    let Some(found) = node.at(&["metadata", field]) else { return };
    if is_flat(found.entries()) {
        return;
    }
    let mut flat = Map::default();
    for (key, value) in found.entries() {
        let links = value.as_scalar().and_then(|scalar| scalar.links.clone());
        flat.insert(&key.text, Scalar { links, ..quoted_string(value.text()).at(value.mark()) });
    }
    let metadata = node.make_map_at(&["metadata"]);
    if flat.is_empty() {
        metadata.remove(field);
    } else {
        metadata.insert(field, flat);
    }
}

pub fn flatten_labels_and_annotations(node: &mut Node) {
    flatten_metadata(node, "labels");
    flatten_metadata(node, "annotations");
}

/// Whether flattening would change nothing, so that the tree can stay shared.
fn is_flat(entries: &[(Scalar, Node)]) -> bool {
    let is_string = |scalar: &Scalar| scalar.tag == Tag::Str && scalar.style != Style::Folded;
    let has_only_strings =
        entries.iter().all(|(key, value)| is_string(key) && value.as_scalar().is_some_and(is_string));
    let mut distinct_keys: Vec<&Text> = entries.iter().map(|(key, _)| &key.text).collect();
    distinct_keys.sort();
    distinct_keys.dedup();
    !entries.is_empty() && has_only_strings && distinct_keys.len() == entries.len()
}

/// A string as kustomize adds it to a tree: in quotes when it looks like something else. The quotes
/// matter, because they outlast a patch that puts a number there.
pub fn quoted_string(text: &str) -> Scalar {
    let style = if text.contains('\n') {
        Style::Literal
    } else if !text.is_empty() && resolve(text, Dialect::Config) != Tag::Str {
        Style::DoubleQuoted
    } else {
        Style::Plain
    };
    Scalar { style, ..Scalar::string(text) }
}

/// Gives `field` its `old` value back, or removes it if that was missing or empty.
pub fn restore_field(parent: &mut Map, field: &str, old: Option<&Node>) {
    match old {
        Some(old) if !old.is_null() && !old.text().is_empty() => parent.insert(field, old.clone()),
        _ => {
            parent.remove(field);
        }
    }
}
