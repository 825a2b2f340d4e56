//! A generator's `behavior`: how what it makes joins the objects that are there already.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Result, problem, suggestion};
use crate::kustomize::object::duplicates::{Duplicates, defined_twice};
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::{Object, quoted_string, restore_field};
use crate::yaml::{Map, Node, Text};

/// What a generated object does to one of its name that is there already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behavior {
    Create,
    Merge,
    Replace,
}

impl Behavior {
    /// kustomize takes any other word for `create`.
    pub fn parse(text: &str) -> Self {
        match text {
            "merge" => Self::Merge,
            "replace" => Self::Replace,
            _ => Self::Create,
        }
    }
}

/// Adds a generated object to the set, or puts it in the place of the one that it continues.
pub fn absorb(set: &mut ObjectSet, new: Object, behavior: Behavior, duplicates: Duplicates) -> Result<()> {
    match (set.ever_called(&new.id).as_slice(), behavior) {
        ([], Behavior::Create) => set.push(new, duplicates),
        ([], Behavior::Merge | Behavior::Replace) => Err(nothing_to_continue(set, &new)),
        (&[position], Behavior::Create) => {
            let old = &set.objects()[position];
            if duplicates != Duplicates::Error && old.id.same(&new.id) {
                return set.push(new, duplicates);
            }
            Err(defined_twice(old, &new).help("to change it, give the generator behavior: merge or behavior: replace"))
        }
        (&[position], Behavior::Merge | Behavior::Replace) => {
            set.edit(position, |old| continue_with(old, &new, behavior));
            Ok(())
        }
        (several, _) => {
            let error = problem!("{} objects have been called {}", several.len(), new.id).at(&new.mark);
            Err(set.point_out(several, error))
        }
    }
}

fn nothing_to_continue(set: &ObjectSet, new: &Object) -> Diagnostic {
    let error = problem!("there is no {} to merge with or to replace", new.id).at(&new.mark);
    let ids_of_kind = || set.objects().iter().filter(|other| other.id.gvk == new.id.gvk).flat_map(Object::ids);
    match ids_of_kind().find(|id| id.name == new.id.name) {
        Some(elsewhere) => error.help(format!("there is {elsewhere}: give the generator that namespace")),
        None => error.help_if(suggestion(&new.id.name, ids_of_kind().map(|id| id.name.as_str()))),
    }
}

/// Gives `old` the content of `new`. It keeps its name, labels and annotations, and in a merge its
/// keys too.
fn continue_with(old: &mut Object, new: &Object, behavior: Behavior) {
    if new.is_in_share {
        old.add_to_share();
    }
    let history = old.history_mut();
    history.wants_hash &= new.history.wants_hash;
    let takes_origin = behavior == Behavior::Replace || history.origin.is_none();
    if takes_origin && new.history.origin.is_some() {
        history.origin = new.history.origin.clone();
    }

    let mut node = new.node.clone();
    let metadata = node.make_map_at(&["metadata"]);
    for field in ["labels", "annotations"] {
        inherit(metadata, field, old.node.at(&["metadata", field]), Node::text);
    }
    for field in ["name", "namespace"] {
        restore_field(metadata, field, old.node.at(&["metadata", field]));
    }
    if behavior == Behavior::Merge {
        for field in ["data", "binaryData"] {
            // A null is empty here, where in a label it is its source text.
            inherit(node.make_map(), field, old.node.get(field), |value| value.text_at(&[]));
        }
    }
    old.set_node(node);
}

/// Makes `field` of `parent` a mapping of strings: the entries of `old`, and its own over them.
fn inherit(parent: &mut Map, field: &str, old: Option<&Node>, text_of: fn(&Node) -> &str) {
    let own = parent.remove(field);
    let mut joined: BTreeMap<Text, Node> = BTreeMap::new();
    for mapping in [old, own.as_ref()].into_iter().flatten() {
        for (key, value) in mapping.entries() {
            joined.insert(key.text.clone(), quoted_string(text_of(value)).at(value.mark()).into());
        }
    }
    if !joined.is_empty() {
        parent.insert(field, Node::from_iter(joined));
    }
}
