//! Keeping secrets out of what comes back from the server: its messages, and the objects in a diff.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use serde_json::Value;

use crate::flux::decode_base64;
use crate::kustomize::Object;
use crate::render::{Rendered, Resource};

const MASK: &str = "***";

/// Hiding every `1` or `on` would make a message unreadable, and give the value away.
const SHORTEST_SEARCHED: usize = 4;

/// The fields of a Secret that hold none of its content.
const PUBLIC_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];

/// What must not be shown of one object.
pub struct Mask {
    content: Secrecy,
    /// Whole values that have a secret in them.
    values: Vec<String>,
    /// Texts to hide wherever they stand, the longest first.
    texts: Vec<String>,
}

/// Whether an earlier apply put a secret in an object. Its value may be known to nobody any more.
#[derive(Clone, Copy, PartialEq)]
pub enum Past {
    HadSecret,
    NoKnownSecret,
}

#[derive(Clone, Copy, PartialEq)]
enum Secrecy {
    Public,
    Secret,
}

/// The values at one place of an object's two states.
#[derive(Default)]
struct Pair<'a> {
    before: Option<&'a mut Value>,
    after: Option<&'a mut Value>,
}

impl Mask {
    pub fn new(rendered: &Rendered, resource: &Resource, _past: Past) -> Self {
        let values: Vec<String> = resource.secret_values.iter().map(ToString::to_string).collect();
        let mut texts = secret_variables(rendered);
        if !resource.object.is_secret() {
            return Self::hiding(Secrecy::Public, values, texts);
        }
        texts.extend(content_in_all_encodings(&resource.object));
        Self::hiding(Secrecy::Secret, values, texts)
    }

    /// For an object that is not in the render.
    pub fn for_kind(rendered: &Rendered, kind: &str) -> Self {
        let content = if kind == "Secret" { Secrecy::Secret } else { Secrecy::Public };
        Self::hiding(content, Vec::new(), secret_variables(rendered))
    }

    fn hiding(content: Secrecy, values: Vec<String>, mut texts: Vec<String>) -> Self {
        texts.extend(values.iter().cloned());
        let quoted: Vec<String> = texts.iter().map(|text| as_go_quotes_it(text)).collect();
        texts.extend(quoted);
        texts.retain(|text| text.len() >= SHORTEST_SEARCHED);
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        Self { content, values, texts }
    }

    pub fn message(&self, message: &str) -> String {
        self.texts.iter().fold(message.to_owned(), |message, text| message.replace(text, MASK))
    }

    /// Masks two states of the object, so that a diff still shows which values differ.
    pub fn objects(&self, before: &mut Value, after: &mut Value) {
        let sides = [&*before, &*after].into_iter().filter_map(Value::as_object);
        let fields: BTreeSet<String> = sides.flat_map(|side| side.keys().cloned()).collect();
        for field in &fields {
            let secrecy = if PUBLIC_FIELDS.contains(&field.as_str()) { Secrecy::Public } else { self.content };
            self.mask_pair(Pair { before: before.get_mut(field), after: after.get_mut(field) }, secrecy);
        }
    }

    fn mask_pair(&self, mut pair: Pair<'_>, inherited: Secrecy) {
        // The old value at a place that now holds a secret is most likely the old secret.
        let holds_secret = [&pair.before, &pair.after].into_iter().flatten().any(|value| self.is_secret(value));
        let secrecy = if holds_secret { Secrecy::Secret } else { inherited };
        if secrecy == Secrecy::Secret {
            pair.hide_scalars();
        }
        for children in pair.into_children() {
            self.mask_pair(children, secrecy);
        }
    }

    fn is_secret(&self, value: &Value) -> bool {
        let text = match value {
            Value::Object(_) | Value::Array(_) => return false,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        self.values.contains(&text) || self.texts.iter().any(|secret| text.contains(secret))
    }
}

impl<'a> Pair<'a> {
    fn hide_scalars(&mut self) {
        let differs = self.before.is_some() && self.after.is_some() && self.before != self.after;
        for (side, word) in [(&mut self.before, "before"), (&mut self.after, "after")] {
            if let Some(value) = side.take_if(|value| !value.is_object() && !value.is_array()) {
                *value = if differs { format!("{MASK} ({word})").into() } else { MASK.into() };
            }
        }
    }

    fn into_children(self) -> impl Iterator<Item = Pair<'a>> {
        let mut pairs: BTreeMap<String, Pair<'a>> = BTreeMap::new();
        for (name, child) in named_children(self.before) {
            pairs.entry(name).or_default().before = Some(child);
        }
        for (name, child) in named_children(self.after) {
            pairs.entry(name).or_default().after = Some(child);
        }
        pairs.into_values()
    }
}

/// The entries of a mapping by key, or the items of a list by `name` or else by position.
fn named_children(value: Option<&mut Value>) -> BTreeMap<String, &mut Value> {
    let items = match value {
        Some(Value::Object(map)) => return map.iter_mut().map(|(key, child)| (key.clone(), child)).collect(),
        Some(Value::Array(items)) => items,
        _ => return BTreeMap::new(),
    };
    let mut children = BTreeMap::new();
    for (index, item) in items.iter_mut().enumerate() {
        let mut name = item["name"].as_str().map_or_else(|| index.to_string(), str::to_owned);
        // Namesakes pair up in their order.
        while children.contains_key(&name) {
            name.push('\0');
        }
        children.insert(name, item);
    }
    children
}

fn secret_variables(rendered: &Rendered) -> Vec<String> {
    let variables = rendered.variables.iter().map(|(_, variable)| variable);
    variables.filter(|variable| variable.is_secret()).map(|variable| variable.value.to_string()).collect()
}

fn content_in_all_encodings(secret: &Object) -> Vec<String> {
    let mut texts = Vec::new();
    for (field, content) in secret.node.entries() {
        if PUBLIC_FIELDS.contains(&field.text.as_str()) {
            continue;
        }
        content.for_each_value(&mut |scalar| {
            texts.push(scalar.text.to_string());
            texts.push(base64::engine::general_purpose::STANDARD.encode(scalar.text.as_bytes()));
            if let Some(decoded) = decode_base64(&scalar.text).and_then(|bytes| String::from_utf8(bytes).ok()) {
                texts.push(decoded);
            }
        });
    }
    texts
}

/// The server quotes a value as Go does, which for most text is as JSON does.
fn as_go_quotes_it(text: &str) -> String {
    let json = Value::from(text).to_string();
    json[1..json.len() - 1].to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn hiding(content: Secrecy, texts: &[&str]) -> Mask {
        Mask::hiding(content, Vec::new(), texts.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn messages_lose_their_secrets() {
        for (secrets, message, shown) in [
            (&["hunter2"][..], "Invalid value: \"hunter2\"", "Invalid value: \"***\""),
            (&["say \"hi\""], r#"Invalid value: "say \"hi\"""#, "Invalid value: \"***\""),
            (&["pass", "password"], "a password", "a ***"),
            (&["on"], "no connection", "no connection"),
        ] {
            assert_eq!(hiding(Secrecy::Public, secrets).message(message), shown);
        }
    }

    #[test]
    fn objects_show_where_they_differ_and_not_how() {
        let env =
            |first: &str, second: &str| json!({"env": [{"name": "A", "value": first}, {"name": "B", "value": second}]});
        let data = |same: &str, other: &str| json!({"kind": "Secret", "data": {"same": same, "other": other}});
        for (content, states, shown) in [
            (
                Secrecy::Public,
                [env("a", "old"), env("b", "hunter2")],
                [env("a", "*** (before)"), env("b", "*** (after)")],
            ),
            (Secrecy::Public, [Value::Null, env("a", "x hunter2")], [Value::Null, env("a", "***")]),
            (
                Secrecy::Secret,
                [data("a", "b"), data("a", "c")],
                [data("***", "*** (before)"), data("***", "*** (after)")],
            ),
        ] {
            let [mut before, mut after] = states;
            hiding(content, &["hunter2"]).objects(&mut before, &mut after);
            assert_eq!([before, after], shown);
        }
    }
}
