//! Values that differ in every render, such as generated passwords and certificates. They are found by
//! rendering twice, and are blanked so that two renders can be compared.

use crate::kustomize::Object;
use crate::yaml::{Node, Scalar};

/// It stands for one word.
const RANDOM: &str = "<differs-in-every-render>";

pub fn has_random_value(node: &Node) -> bool {
    node.any_value(&mut |scalar| scalar.text.contains(RANDOM))
}

/// Blanks what differs in `again`, a second render of the same.
pub(super) fn blank_differences(objects: &mut [Object], again: &[Object]) {
    for (object, twin) in objects.iter_mut().zip(again) {
        if object.id.gvk == twin.id.gvk && object.node != twin.node {
            object.set_node(blanked(&object.node, &twin.node, &|own, other| own != other));
        }
    }
}

/// Blanks what is blank in `models`, the objects of another render.
pub(super) fn blank_like(objects: &mut [Object], models: &[Object]) {
    for model in models.iter().filter(|model| has_random_value(&model.node)) {
        let is_namesake = |object: &Object| match model.id.name.as_str() {
            RANDOM => object.id.name != RANDOM && !models.iter().any(|other| other.id.same(&object.id)),
            name => object.id.name == name,
        };
        if let Some(object) = objects.iter_mut().find(|object| object.id.gvk == model.id.gvk && is_namesake(object)) {
            object.set_node(blanked(&object.node, &model.node, &|_, other| other.contains(RANDOM)));
        }
    }
}

fn blanked(node: &Node, other: &Node, is_random: &dyn Fn(&str, &str) -> bool) -> Node {
    let inner =
        |own: &Node, other: Option<&Node>| other.map_or_else(|| own.clone(), |other| blanked(own, other, is_random));
    match node {
        Node::Scalar(scalar) if other.is_scalar() && is_random(&scalar.text, other.text()) => {
            Node::string(blanked_words(&scalar.text, other.text(), is_random))
        }
        Node::Scalar(_) => node.clone(),
        Node::Seq(seq) => {
            let items = seq.items().iter().enumerate().map(|(at, item)| inner(item, other.items().get(at)));
            seq.with_items(items.collect()).into()
        }
        Node::Map(map) => {
            let entry = |(key, value): &(Scalar, Node)| (key.clone(), inner(value, other.get(&key.text)));
            map.with_entries(map.entries().iter().map(entry).collect()).into()
        }
    }
}

/// So that one random word in a file does not hide a change to the rest of it.
fn blanked_words(text: &str, other: &str, is_random: &dyn Fn(&str, &str) -> bool) -> String {
    let [words, others] = [text, other].map(|text| Vec::from_iter(text.split_inclusive(char::is_whitespace)));
    if words.len() != others.len() {
        return if other.contains(RANDOM) && other != RANDOM { text } else { RANDOM }.to_owned();
    }
    let word = |(word, other): (&&str, &&str)| match is_random(word, other) {
        true => format!("{RANDOM}{}", &word[word.trim_end().len()..]),
        false => (*word).to_owned(),
    };
    words.iter().zip(&others).map(word).collect()
}
