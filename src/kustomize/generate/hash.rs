//! The suffix that names a generated ConfigMap or Secret after its content.

use sha2::{Digest, Sha256};

use crate::diagnostic::{Result, problem};
use crate::yaml::{self, Dialect, Node};

pub const SUFFIX_LENGTH: usize = 10;

/// The fields of an object that its suffix depends on.
pub const CONTENT_FIELDS: [&str; 4] = ["data", "binaryData", "stringData", "type"];

pub fn suffix(object: &Node) -> Result<String> {
    let kind = object.text_at(&["kind"]);
    let (always, when_present): (&[&str], _) = match kind {
        "ConfigMap" => (&["data"], "binaryData"),
        "Secret" => (&["data", "type"], "stringData"),
        _ => return Err(problem!("only a ConfigMap or a Secret can be named after its content")),
    };
    // kustomize means to hash the name too, but always finds it empty.
    let mut hashed = vec![("kind", Node::string(kind)), ("name", Node::string(""))];
    for field in always.iter().chain([&when_present]) {
        let value = match object.get(field) {
            Some(map @ Node::Map(_)) => yaml::normalize(map, Dialect::Manifest)?,
            Some(Node::Seq(_)) => Node::null(),
            _ if *field == when_present => continue,
            other => Node::string(other.map_or("", Node::text)),
        };
        hashed.push((field, value));
    }
    let digest = Sha256::digest(yaml::to_json(&hashed.into_iter().collect()));
    // Hexadecimal, without the digits and vowels that could spell words.
    let digit = |nibble: u8| char::from(b"gh2k456789mbcdtf"[usize::from(nibble)]);
    Ok(digest.iter().flat_map(|byte| [byte >> 4, byte & 15]).take(SUFFIX_LENGTH).map(digit).collect())
}
