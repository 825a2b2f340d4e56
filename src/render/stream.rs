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
        let is_own =
            |suffix: &String| object.id.name.strip_suffix(suffix.as_str()).is_some_and(|stem| stem.ends_with('-'));
        if let Some(suffix) = hash::suffix(&object.node).ok().filter(is_own) {
            generated.entry(suffix).or_default().push(object.id.clone());
            (object.history_mut().generated, object.history_mut().wants_hash) = (true, true);
        }
        set.push(object, duplicates)?;
    }
    let mut objects = set.into_objects();
    for object in objects.iter_mut().filter(|_| !generated.is_empty()) {
        let namespace = (!object.id.cluster_scoped).then(|| Text::from(object.id.scope()));
        let mut node = object.node.clone();
        link(&mut node, namespace.as_deref(), &generated);
        object.set_node(node);
    }
    Ok(Built { objects, config: Arc::clone(Config::defaults()), warnings: Vec::new(), skipped: Vec::new() })
}

/// With no `namespace`, a name counts if only one object has it.
fn link(node: &mut Node, namespace: Option<&str>, generated: &BySuffix) {
    match node {
        Node::Seq(seq) => seq.items_mut().iter_mut().for_each(|item| link(item, namespace, generated)),
        Node::Map(map) => {
            let beside = map.get("namespace").map(|named| Text::from(named.text())).filter(|named| !named.is_empty());
            for (key, value) in map.entries_mut() {
                let is_name = key.text == "name" || key.text.ends_with("Name");
                link(value, beside.as_deref().filter(|_| is_name).or(namespace), generated);
            }
        }
        Node::Scalar(scalar) => {
            let text = &scalar.text;
            let named = text.match_indices('-').filter_map(|(dash, _)| {
                let end = dash + 1 + SUFFIX_LENGTH;
                let is_whole = |id: &&Id| {
                    text[..end]
                        .strip_suffix(id.name.as_str())
                        .is_some_and(|before| !before.ends_with(|c: char| c.is_alphanumeric() || c == '-'))
                };
                let mut ids = generated
                    .get(text.get(dash + 1..end)?)?
                    .iter()
                    .filter(is_whole)
                    .filter(|id| namespace.is_none_or(|namespace| namespace == id.scope()));
                ids.next()
                    .filter(|_| ids.next().is_none() && !text[end..].starts_with(char::is_alphanumeric))
                    .map(Id::key)
            });
            let keys: Vec<Text> = named.collect();
            if !keys.is_empty() {
                scalar.link_names(keys);
            }
        }
    }
}
