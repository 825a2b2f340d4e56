//! Objects that something else has rendered, read from standard input.
//!
//! Nothing says which were generated or what refers to them. An object counts as generated when its
//! name ends with the hash of its content, and a value refers to it when it holds that whole name.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::Result;
use crate::kustomize::hash::{self, SUFFIX_LENGTH};
use crate::kustomize::{Built, Config, Duplicates, Id, Object, ObjectSet, Schema, read_manifests};
use crate::source::File;
use crate::yaml::{self, Dialect, Node, Text};

type BySuffix = FxHashMap<String, Vec<Id>>;

pub fn read(file: &File, duplicates: Duplicates) -> Result<Built> {
    let mut set = ObjectSet::default();
    let mut generated = BySuffix::default();
    // As kubectl reads them: this text has not been through kustomize's reader, and will not go.
    for node in read_manifests(&file.text()?, Dialect::Config)? {
        let mut object = Object::new(node, Schema::builtin());
        object.edit(|node| yaml::printed(node, Dialect::Config).map(|printed| *node = printed))?;
        if let Some(suffix) = own_suffix(&object) {
            generated.entry(suffix).or_default().push(object.id.clone());
            let history = object.history_mut();
            history.generated = true;
            history.wants_hash = true;
        }
        set.push(object, duplicates)?;
    }
    let mut objects = set.into_objects();
    if !generated.is_empty() {
        for object in &mut objects {
            let namespace = (!object.id.cluster_scoped).then(|| object.id.scope());
            let mut node = object.node.clone();
            link(&mut node, namespace, &generated);
            object.set_node(node);
        }
    }
    Ok(Built { objects, config: Arc::clone(Config::defaults()), warnings: Vec::new(), skipped: Vec::new() })
}

/// The hash of an object's content, if its name ends with that.
fn own_suffix(object: &Object) -> Option<String> {
    let suffix = hash::suffix(&object.node).ok()?;
    let stem = object.id.name.strip_suffix(suffix.as_str())?;
    stem.ends_with('-').then_some(suffix)
}

/// With no `namespace`, a name counts if only one object has it.
fn link(node: &mut Node, namespace: Option<&str>, generated: &BySuffix) {
    match node {
        Node::Seq(seq) => {
            for item in seq.items_mut() {
                link(item, namespace, generated);
            }
        }
        Node::Map(map) => {
            let namespace_beside = Text::from(map.get("namespace").map_or("", Node::text));
            for (key, value) in map.entries_mut() {
                let is_name = key.text == "name" || key.text.ends_with("Name");
                if is_name && !namespace_beside.is_empty() {
                    link(value, Some(&namespace_beside), generated);
                } else {
                    link(value, namespace, generated);
                }
            }
        }
        Node::Scalar(scalar) => {
            let dashes = scalar.text.match_indices('-');
            let named = dashes.filter_map(|(dash, _)| named_at(&scalar.text, dash, namespace, generated));
            let keys: Vec<Text> = named.map(Id::key).collect();
            if !keys.is_empty() {
                scalar.link_names(keys);
            }
        }
    }
}

/// The only generated object whose whole name stands in `text`, with its suffix after the dash at `dash`.
fn named_at<'a>(text: &str, dash: usize, namespace: Option<&str>, generated: &'a BySuffix) -> Option<&'a Id> {
    let end = dash + 1 + SUFFIX_LENGTH;
    let with_suffix = generated.get(text.get(dash + 1..end)?)?;
    if text[end..].starts_with(char::is_alphanumeric) {
        return None;
    }
    let is_whole = |id: &Id| {
        let before = text[..end].strip_suffix(id.name.as_str());
        before.is_some_and(|before| !before.ends_with(|c: char| c.is_alphanumeric() || c == '-'))
    };
    let mut named =
        with_suffix.iter().filter(|id| is_whole(id) && namespace.is_none_or(|namespace| namespace == id.scope()));
    let first = named.next()?;
    named.next().is_none().then_some(first)
}
