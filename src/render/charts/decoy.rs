//! Where a chart has put a secret. A template can change one beyond recognition, as `upper` or `b64enc`
//! do, so the chart is rendered again with decoys, and what differs is secret.

use std::collections::BTreeSet;

use crate::kustomize::Object;
use crate::secrets::Secrets;
use crate::yaml::{Node, Scalar, Text};

/// `values` with another of the same type and length in the place of each of `secret_values`.
pub(super) fn with_decoys(values: &Node, secret_values: &BTreeSet<Text>) -> Node {
    match values {
        Node::Scalar(scalar) if secret_values.contains(&scalar.text) => {
            let mut decoy = scalar.clone();
            decoy.rewrite(String::from_iter(scalar.text.chars().map(other_character)));
            decoy.into()
        }
        Node::Scalar(_) => values.clone(),
        Node::Seq(seq) => {
            seq.with_items(seq.items().iter().map(|item| with_decoys(item, secret_values)).collect()).into()
        }
        Node::Map(map) => {
            let entry = |(key, value): &(Scalar, Node)| (key.clone(), with_decoys(value, secret_values));
            map.with_entries(map.entries().iter().map(entry).collect()).into()
        }
    }
}

fn other_character(character: char) -> char {
    match character {
        '9' => '1',
        'z' => 'a',
        'Z' => 'A',
        '0'..='8' | 'a'..='y' | 'A'..='Y' => char::from(character as u8 + 1),
        _ => character,
    }
}

/// The values of `objects` that differ in `decoys`, unless a search for the secrets finds all that does.
pub(super) fn disguised_secrets(objects: &[Object], decoys: &[Object], secrets: &Secrets) -> BTreeSet<Text> {
    let mut found = BTreeSet::new();
    for (object, decoy) in objects.iter().zip(decoys).filter(|(object, decoy)| object.id.gvk == decoy.id.gvk) {
        collect(&object.node, &decoy.node, secrets, &mut found);
    }
    found.retain(|text| !secrets.is_public_name(text));
    found
}

fn collect(node: &Node, decoy: &Node, secrets: &Secrets, found: &mut BTreeSet<Text>) {
    if node.is_scalar() && decoy.is_scalar() {
        let [words, others] = [node, decoy].map(|node| Vec::from_iter(node.text().split_whitespace()));
        let is_searchable = |(word, other): (&&str, &&str)| word == other || secrets.are_in(word);
        if words.len() != others.len() || !words.iter().zip(&others).all(is_searchable) {
            found.insert(node.text().into());
        }
    }
    for (item, other) in node.items().iter().zip(decoy.items()) {
        collect(item, other, secrets, found);
    }
    for (key, value) in node.entries() {
        if let Some(other) = decoy.get(&key.text) {
            collect(value, other, secrets, found);
        }
    }
}
