//! `validators`: transformers that may mark objects with the label `validated-by`, and do nothing else.

use std::collections::BTreeMap;

use super::{Results, Transformer};
use crate::diagnostic::{Result, problem};
use crate::kustomize::object::flatten_labels_and_annotations;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::site::Site;
use crate::yaml::{self, Dialect, Node, Text};

pub fn run(validator: &Transformer, set: &mut ObjectSet, site: &Site<'_>) -> Result<()> {
    let before = contents(set)?;
    validator.apply(set, site, &mut Results::default())?;
    set.drop_deleted();
    if contents(set)? != before {
        return Err(problem!("the validator changed the objects").help("list it under transformers"));
    }
    Ok(())
}

/// All that a validator must leave as it is, by object.
fn contents(set: &ObjectSet) -> Result<BTreeMap<Text, Node>> {
    let mut contents = BTreeMap::new();
    for object in set.objects() {
        let mut node = object.node.clone();
        node.remove_at(&["metadata", "labels", "validated-by"]);
        flatten_labels_and_annotations(&mut node);
        contents.insert(object.id.key(), yaml::normalize(&node, Dialect::Manifest)?);
    }
    Ok(contents)
}
