//! Text that stands for a value that cannot be known with no key and no cluster.
//!
//! It is plain to see, means nothing to YAML, and differs from variable to variable, so that two
//! objects whose names are not known do not become one. Whatever it is pasted into is known by it.

use base64::Engine;

use super::expression::is_name_character;
use super::sops::{Format, has_ciphertext};
use super::variables::decode_base64;
use crate::diagnostic::Result;
use crate::source::{File, short_digest};
use crate::yaml::{self, Dialect, Node, Text};

const START: &str = "PLACEHOLDER_FOR_";
const DIGEST_BYTES: usize = 3;

pub fn for_variable(name: &str) -> Text {
    format!("{START}{name}").into()
}

/// It changes when the ciphertext does.
fn for_ciphertext(key: &str, ciphertext: &str) -> String {
    let key = key.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("{START}{key}_{}", short_digest(ciphertext, DIGEST_BYTES))
}

pub fn is_in(text: &str) -> bool {
    text.contains(START)
}

/// Whether a text has one that stands for a variable, and so has no digest of a ciphertext at its end.
pub fn is_for_variable(text: &str) -> bool {
    text.split(START).skip(1).any(|rest| key_of_ciphertext(first_word(rest)).is_none())
}

/// `text` with `<encrypted KEY>` or `<unknown VARIABLE>` for each.
pub fn in_words(text: &str) -> String {
    let mut pieces = text.split(START);
    let mut worded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (word, rest) = piece.split_at(first_word(piece).len());
        worded += &match key_of_ciphertext(word) {
            Some(key) => format!("<encrypted {key}>{rest}"),
            None => format!("<unknown {word}>{rest}"),
        };
    }
    worded
}

fn first_word(text: &str) -> &str {
    text.split(|c| !is_name_character(c)).next().unwrap_or_default()
}

fn key_of_ciphertext(word: &str) -> Option<&str> {
    let (key, end) = word.rsplit_once('_')?;
    let is_digest = end.len() == 2 * DIGEST_BYTES && end.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
    is_digest.then_some(key)
}

pub fn is_whole(text: &str) -> bool {
    text.starts_with(START) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether an object has one, also in the encoded values of a Secret.
pub fn is_in_object(object: &Node) -> bool {
    let encodes_one =
        |value: &Node| decode_base64(value.text_at(&[])).is_some_and(|bytes| is_in(&String::from_utf8_lossy(&bytes)));
    object.any_value(&mut |scalar| is_in(&scalar.text))
        || (is_secret(object) && object.entries_at(&["data"]).iter().any(|(_, value)| encodes_one(value)))
}

fn is_secret(document: &Node) -> bool {
    document.text_at(&["kind"]) == "Secret"
}

/// A file that sops has encrypted, with its keys, without sops' own, and with placeholders.
pub(super) fn for_encrypted_file(content: &[u8], format: Format) -> Result<String> {
    let file = File { secret: true, ..File::new("<encrypted>", content) }.text()?;
    let documents =
        || -> Result<Vec<Node>> { Ok(yaml::parse(&file, Dialect::Config)?.into_iter().map(for_document).collect()) };
    Ok(match format {
        Format::Binary => for_ciphertext("file", file.text()),
        Format::Dotenv => for_lines(file.text().lines().filter(|line| !line.starts_with("sops_"))),
        Format::Ini => for_lines(file.text().lines().take_while(|line| *line != "[sops]")),
        Format::Json => documents()?.iter().map(yaml::to_json).collect(),
        Format::Yaml => yaml::emit_stream(&Vec::from_iter(&documents()?)),
    })
}

fn for_lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines.filter(|line| !line.starts_with(['#', ';'])) {
        match line.split_once('=') {
            Some((key, value)) if has_ciphertext(value) => {
                text += &format!("{key}={}", for_ciphertext(key.trim(), value))
            }
            _ => text += line,
        }
        text.push('\n');
    }
    text
}

fn for_document(mut document: Node) -> Node {
    document.remove_at(&["sops"]);
    let is_secret = is_secret(&document);
    for (field, value) in document.as_map_mut().into_iter().flat_map(|map| map.entries_mut()) {
        let is_encoded = field.text == "binaryData" || (is_secret && field.text == "data");
        let encode =
            |text: String| if is_encoded { base64::engine::general_purpose::STANDARD.encode(text) } else { text };
        replace_ciphertext(value, &field.text, &encode);
    }
    document
}

fn replace_ciphertext(node: &mut Node, key: &str, encode: &dyn Fn(String) -> String) {
    match node {
        Node::Scalar(scalar) if has_ciphertext(&scalar.text) => {
            *node = Node::string(encode(for_ciphertext(key, &scalar.text)))
        }
        Node::Scalar(_) => {}
        Node::Seq(seq) => {
            // sops keeps a comment in a list as one more item.
            seq.items_mut().retain(|item| !item.text_at(&[]).ends_with(",type:comment]"));
            for item in seq.items_mut() {
                replace_ciphertext(item, key, encode);
            }
        }
        Node::Map(map) => {
            for (key, value) in map.entries_mut() {
                replace_ciphertext(value, &key.text, encode);
            }
        }
    }
}
