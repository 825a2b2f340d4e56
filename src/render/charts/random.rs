//! Values that differ in every render, such as generated passwords and certificates. They are found by
//! rendering twice, and are blanked so that two renders can be compared.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::flux::decode_base64;
use crate::kustomize::Object;
use crate::yaml::{Node, Scalar};

/// It stands for one word.
const RANDOM: &str = "<differs-in-every-render>";

/// Between the parts of a URL or a list. None is in base64, or in [`RANDOM`].
const DELIMITERS: [char; 8] = [':', '@', ',', ';', '&', '?', '"', '\''];

/// Of a text and the one in its place in another render.
type IsRandom<'a> = &'a dyn Fn(&str, &str) -> bool;

pub fn has_random_value(node: &Node) -> bool {
    node.any_value(&mut |scalar| scalar.text.contains(RANDOM))
}

/// Blanks what differs in `again`, a second render of the same.
pub(super) fn blank_differences(objects: &mut [Object], again: &[Object]) {
    for (object, twin) in objects.iter_mut().zip(again) {
        if object.id.gvk == twin.id.gvk && object.node != twin.node {
            blank(object, twin, &|own, other| own != other);
        }
    }
}

/// Blanks what is blank in `models`, the objects of another render.
pub(super) fn blank_like(objects: &mut [Object], models: &[Object]) {
    for model in models.iter().filter(|model| has_random_value(&model.node) || model.is_secret()) {
        let is_namesake = |object: &Object| match model.id.name.as_str() {
            RANDOM => object.id.name != RANDOM && !models.iter().any(|other| other.id.same(&object.id)),
            name => object.id.name == name,
        };
        if let Some(object) = objects.iter_mut().find(|object| object.id.gvk == model.id.gvk && is_namesake(object)) {
            blank(object, model, &|_, other| other.contains(RANDOM));
        }
    }
}

fn blank(object: &mut Object, other: &Object, is_random: IsRandom<'_>) {
    let mut node = blanked(&object.node, &other.node, is_random);
    // In base64, a whole file is one word.
    let decoded = |value: &Node| String::from_utf8(decode_base64(value.text())?).ok();
    for (key, value) in object.node.entries_at(&["data"]) {
        if object.is_secret()
            && let (Some(own), Some(other)) = (decoded(value), other.node.at(&["data", &key.text]).and_then(decoded))
            && is_random(&own, &other)
        {
            let encoded = STANDARD.encode(blanked_words(&own, &other, is_random));
            node.make_map_at(&["data"]).insert(&key.text, Node::string(encoded));
        }
    }
    object.set_node(node);
}

fn blanked(node: &Node, other: &Node, is_random: IsRandom<'_>) -> Node {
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
fn blanked_words(text: &str, other: &str, is_random: IsRandom<'_>) -> String {
    let by_parts = |word: &str, other: &str| {
        blanked_pieces(word, other, is_delimiter, &|part, other| {
            if is_random(part, other) { blank_piece(part, is_delimiter) } else { part.to_owned() }
        })
    };
    let word = |word: &str, other: &str| {
        if !is_random(word, other) {
            return word.to_owned();
        }
        by_parts(word, other).unwrap_or_else(|| blank_piece(word, char::is_whitespace))
    };
    let has_another_shape = other.contains(RANDOM) && other != RANDOM;
    blanked_pieces(text, other, char::is_whitespace, &word)
        .unwrap_or_else(|| if has_another_shape { text } else { RANDOM }.to_owned())
}

fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || DELIMITERS.contains(&character)
}

/// `None` if the two texts have different numbers of pieces.
fn blanked_pieces(
    text: &str,
    other: &str,
    ends_piece: fn(char) -> bool,
    blank: &dyn Fn(&str, &str) -> String,
) -> Option<String> {
    let [pieces, others] = [text, other].map(|text| Vec::from_iter(text.split_inclusive(ends_piece)));
    (pieces.len() == others.len())
        .then(|| pieces.iter().zip(others).map(|(piece, other)| blank(piece, other)).collect())
}

fn blank_piece(piece: &str, ends_piece: fn(char) -> bool) -> String {
    format!("{RANDOM}{}", &piece[piece.trim_end_matches(ends_piece).len()..])
}
