//! What is secret of a Secret.

use super::placeholder;
use super::variables::decode_base64;
use crate::yaml::Node;

/// Whether a top-level field of a Secret may hold content. A misspelt `data` does too.
pub fn is_content_field(field: &str) -> bool {
    !["apiVersion", "kind", "metadata", "type", "immutable", "sops"].contains(&field)
}

/// The values of a Secret, decoded. Any other object has none.
pub fn secret_content(object: &Node) -> Vec<Vec<u8>> {
    let mut values = Vec::new();
    if object.text_at(&["kind"]) != "Secret" {
        return values;
    }
    for (field, content) in object.entries().iter().filter(|(field, _)| is_content_field(&field.text)) {
        content.for_each_value(&mut |scalar| {
            let decoded = if field.text == "data" { decode_base64(&scalar.text) } else { None };
            values.push(decoded.unwrap_or_else(|| scalar.text.as_bytes().into()));
        });
    }
    // In an env file, each further line of a value that has several becomes a key with no value.
    for (key, value) in ["data", "stringData"].iter().filter_map(|field| object.get(field)).flat_map(Node::entries) {
        let has_no_value = ["", "=", "PQ=="].contains(&value.text_at(&[]));
        if has_no_value && !is_plain_name(&key.text) {
            values.push(key.text.as_bytes().into());
        }
    }
    // An expression is the user's own text, and messages must be able to quote it.
    values.retain(|value| !(value.starts_with(b"${") && value.ends_with(b"}")));
    values.retain(|value| !str::from_utf8(value).is_ok_and(placeholder::is_whole));
    values
}

/// Whether it is like `DB_PASSWORD` or `tls.crt`, and unlike a line of base64.
fn is_plain_name(key: &str) -> bool {
    let is_valid = key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let has = |is_kind: fn(&char) -> bool| key.chars().any(|c| is_kind(&c));
    let looks_random = key.len() >= 16 && has(char::is_ascii_digit) && !key.contains(['-', '_', '.']);
    is_valid && !looks_random
}
