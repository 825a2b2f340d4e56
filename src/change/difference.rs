//! Two states of one object, fit to be compared and shown.

use serde_json::Value;

use super::key::Key;
use super::mask::Mask;
use crate::yaml::{self, Text};

const SERVER_METADATA: [&str; 5] = ["managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"];

/// The first is a copy of the whole object, with any secrets in it.
const BOOKKEEPING_ANNOTATIONS: [&str; 2] =
    ["kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision"];

/// An object before and after a change, less what the server keeps for itself. A state in which it
/// does not exist is null.
#[derive(Clone, Default)]
pub struct States {
    before: Value,
    after: Value,
}

/// Two states of an object as YAML, with secrets masked. One that does not exist is empty.
pub struct Difference {
    pub key: Key,
    /// The generated object that `before` is, when this one takes over from it.
    pub replaces: Option<Text>,
    pub before: String,
    pub after: String,
    /// Whether the object is deleted and created again to get there.
    pub is_recreation: bool,
}

impl States {
    pub fn new(before: Value, after: Value) -> Self {
        Self { before: without_bookkeeping(before), after: without_bookkeeping(after) }
    }

    pub fn with_before(self, before: Value) -> Self {
        Self { before: without_bookkeeping(before), ..self }
    }

    pub fn are_equal(&self) -> bool {
        self.before == self.after
    }

    /// For a field at the top of the object.
    pub fn differ_in(&self, field: &str) -> bool {
        self.before[field] != self.after[field]
    }
}

impl Difference {
    /// `None` if the two states are the same.
    pub fn new(key: &Key, replaces: Option<Text>, states: States, mask: &Mask) -> Option<Self> {
        if states.are_equal() {
            return None;
        }
        let States { mut before, mut after } = states;
        mask.objects(&mut before, &mut after);
        Some(Self {
            key: key.clone(),
            replaces,
            before: as_yaml(&before),
            after: as_yaml(&after),
            is_recreation: false,
        })
    }

    pub fn by_recreation(self) -> Self {
        Self { is_recreation: true, ..self }
    }
}

fn as_yaml(object: &Value) -> String {
    if object.is_null() {
        return String::new();
    }
    yaml::emit_unfolded(&yaml::sorted(&yaml::from_json(object)))
}

fn without_bookkeeping(mut object: Value) -> Value {
    let Some(fields) = object.as_object_mut() else { return object };
    fields.remove("status");
    if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
        metadata.retain(|field, _| !SERVER_METADATA.contains(&field.as_str()));
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.retain(|name, _| !BOOKKEEPING_ANNOTATIONS.contains(&name.as_str()));
            if annotations.is_empty() {
                metadata.remove("annotations");
            }
        }
    }
    object
}
