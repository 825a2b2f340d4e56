//! Keeping secrets out of what comes back from the server: its messages, and the objects in a diff.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use serde_json::Value;

use super::key::Key;
use crate::diagnostic::Diagnostic;
use crate::flux::decode_base64;
use crate::kustomize::Object;
use crate::render::{Rendered, Resource};

const MASK: &str = "***";

/// Hiding every `1` or `on` would make a message unreadable, and give the value away.
const SHORTEST_SEARCHED: usize = 4;

pub struct Mask {
    /// Whether all of the object's content is secret.
    whole: bool,
    /// Whole values that have a secret in them.
    values: Vec<String>,
    /// Texts to hide wherever they stand, the longest first.
    texts: Vec<String>,
}

impl Mask {
    pub fn new(rendered: &Rendered, resource: &Resource) -> Self {
        let object = &resource.object;
        let values: Vec<String> = resource.secret_values.iter().map(ToString::to_string).collect();
        let mut texts = [values.clone(), Self::for_kind(rendered, "").texts].concat();
        for (_, content) in object.node.entries().iter().filter(|(key, _)| object.is_secret() && !is_public(&key.text))
        {
            content.for_each_value(&mut |scalar| {
                texts.extend([
                    scalar.text.to_string(),
                    base64::engine::general_purpose::STANDARD.encode(scalar.text.as_bytes()),
                ]);
                texts.extend(decode_base64(&scalar.text).and_then(|bytes| String::from_utf8(bytes).ok()));
            });
        }
        // The server quotes a value as Go does, which for most text is as JSON does.
        let quoted: Vec<String> = texts
            .iter()
            .map(|text| Value::from(text.as_str()).to_string())
            .map(|json| json[1..json.len() - 1].to_owned())
            .collect();
        texts.extend(quoted);
        texts.retain(|text| text.len() >= SHORTEST_SEARCHED);
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        Self { whole: object.is_secret(), values, texts }
    }

    /// For an object that is not in the render.
    pub fn for_kind(rendered: &Rendered, kind: &str) -> Self {
        let variables = rendered
            .variables
            .iter()
            .filter(|(_, variable)| variable.secret && variable.value.len() >= SHORTEST_SEARCHED);
        Self {
            whole: kind == "Secret",
            values: Vec::new(),
            texts: variables.map(|(_, variable)| variable.value.to_string()).collect(),
        }
    }

    /// An error of the server's about an object, fit to be shown.
    pub fn blame(&self, error: Diagnostic, key: &Key, object: &Object) -> Diagnostic {
        object.blame(error.reworded(|text| self.message(text)).about(key))
    }

    pub fn message(&self, message: &str) -> String {
        self.texts.iter().fold(message.to_owned(), |message, text| message.replace(text, MASK))
    }

    /// Masks two states of the object, so that a diff still shows which values differ.
    pub fn objects(&self, before: &mut Value, after: &mut Value) {
        let keys: Vec<String> = [&*before, &*after]
            .iter()
            .filter_map(|side| side.as_object())
            .flat_map(|side| side.keys().cloned())
            .collect();
        for key in keys.iter().collect::<BTreeSet<_>>() {
            self.pair(before.get_mut(key), after.get_mut(key), self.whole && !is_public(key));
        }
    }

    fn pair<'a>(&self, mut before: Option<&'a mut Value>, mut after: Option<&'a mut Value>, is_secret: bool) {
        let text_of = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let is_scalar =
            |side: &Option<&mut Value>| side.as_ref().is_some_and(|value| !value.is_object() && !value.is_array());
        let has_secret = |side: &Option<&mut Value>| {
            is_scalar(side)
                && side
                    .as_deref()
                    .map(text_of)
                    .is_some_and(|text| self.values.contains(&text) || self.message(&text) != text)
        };
        // The old value at a place that now holds a secret is most likely the old secret.
        let is_secret = is_secret || has_secret(&before) || has_secret(&after);
        let differs = before.is_some() && after.is_some() && before != after;
        for (side, word) in [(&mut before, "before"), (&mut after, "after")] {
            if let Some(value) = side.take_if(|value| !value.is_object() && !value.is_array()).filter(|_| is_secret) {
                *value = if differs { format!("{MASK} ({word})") } else { MASK.to_owned() }.into();
            }
        }
        let mut pairs: BTreeMap<String, [Option<&mut Value>; 2]> = BTreeMap::new();
        for (side, value) in [before, after].into_iter().enumerate() {
            let children: Vec<(String, &mut Value)> = match value {
                Some(Value::Object(map)) => map.iter_mut().map(|(key, child)| (key.clone(), child)).collect(),
                Some(Value::Array(list)) => list
                    .iter_mut()
                    .enumerate()
                    .map(|(index, item)| (item["name"].as_str().map_or_else(|| index.to_string(), str::to_owned), item))
                    .collect(),
                _ => Vec::new(),
            };
            for (mut name, child) in children {
                while pairs.get(&name).is_some_and(|pair| pair[side].is_some()) {
                    name.push('\0');
                }
                pairs.entry(name).or_default()[side] = Some(child);
            }
        }
        pairs.into_values().for_each(|[before, after]| self.pair(before, after, is_secret));
    }
}

fn is_public(field: &str) -> bool {
    matches!(field, "apiVersion" | "kind" | "metadata" | "type" | "immutable")
}
