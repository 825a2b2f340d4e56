//! The suffix that names a generated ConfigMap or Secret after its content.

use sha2::{Digest, Sha256};

use crate::diagnostic::{Result, problem};
use crate::kustomize::object::Object;
use crate::yaml::{self, Dialect, Node, Scalar, Tag};

pub const SUFFIX_LENGTH: usize = 10;

/// The fields of an object that its suffix depends on.
pub const CONTENT_FIELDS: [&str; 4] = ["data", "binaryData", "stringData", "type"];

/// Hexadecimal, without the digits and vowels that could spell words.
const DIGITS: &[u8; 16] = b"gh2k456789mbcdtf";

/// Names the object after its content.
pub fn add_suffix(object: &mut Object) -> Result<()> {
    let suffix = suffix(&object.node).map_err(|error| object.blame(error))?;
    object.remember_id();
    let mut id = object.id.clone();
    id.name = smol_str::format_smolstr!("{}-{suffix}", id.name);
    object.edit(|node| {
        if let Some(Node::Scalar(name)) = node.at_mut(&["metadata", "name"]) {
            name.overwrite(&Scalar::new(id.name.clone(), Tag::Open));
            // A var that copies the name takes this link along.
            name.link_names(vec![id.key()]);
        }
        Ok(())
    })
}

pub fn suffix(object: &Node) -> Result<String> {
    let digest = Sha256::digest(yaml::to_json(&hashed_content(object)?));
    let nibbles = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    Ok(nibbles.take(SUFFIX_LENGTH).map(|nibble| char::from(DIGITS[usize::from(nibble)])).collect())
}

/// The document whose JSON is hashed.
fn hashed_content(object: &Node) -> Result<Node> {
    let kind = object.text_at(&["kind"]);
    let (always, when_present): (&[&str], _) = match kind {
        "ConfigMap" => (&["data"], "binaryData"),
        "Secret" => (&["data", "type"], "stringData"),
        _ => return Err(problem!("only a ConfigMap or a Secret can be named after its content")),
    };
    // kustomize means to hash the name too, but always finds it empty.
    let mut hashed = vec![("kind", Node::string(kind)), ("name", Node::string(""))];
    for field in always {
        let value = match object.get(field) {
            Some(value) => hashed_value(value)?,
            None => Node::string(""),
        };
        hashed.push((field, value));
    }
    if let Some(value) = object.get(when_present)
        && !value.is_scalar()
    {
        hashed.push((when_present, hashed_value(value)?));
    }
    Ok(Node::from_iter(hashed))
}

fn hashed_value(value: &Node) -> Result<Node> {
    match value {
        Node::Map(_) => yaml::normalize(value, Dialect::Manifest),
        Node::Seq(_) => Ok(Node::null()),
        Node::Scalar(scalar) => Ok(Node::string(scalar.text.clone())),
    }
}
