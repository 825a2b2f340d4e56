//! An object as it is sent.

use base64::Engine;
use serde_json::Value;

use crate::change::Key;
use crate::diagnostic::{Result, problem};
use crate::flux::Spec;
use crate::kustomize::Object;
use crate::yaml::{self, Text};

/// Marks a partial object that sets its fields in one that someone else owns.
const PATCH_ONLY: &str = "kustomize-watch/patch-only";

/// An object that was saved from a cluster has these, and the server would hold it to them.
const SERVER_METADATA: [&str; 6] =
    ["uid", "resourceVersion", "managedFields", "creationTimestamp", "generation", "selfLink"];

pub fn is_patch_only(object: &Object) -> bool {
    object.annotation(PATCH_ONLY) == Some("true")
}

pub fn body_of(object: &Object, key: &Key) -> Result<Value> {
    let mut body: Value = serde_json::from_str(&yaml::to_json(&object.node))
        .map_err(|error| problem!("the object cannot be sent as JSON: {error}"))?;
    let Some(metadata) = body["metadata"].as_object_mut() else { return Err(problem!("the object has no metadata")) };
    for field in SERVER_METADATA {
        metadata.remove(field);
    }
    if key.namespace.is_empty() {
        metadata.remove("namespace");
    } else {
        metadata.insert("namespace".into(), key.namespace.as_str().into());
    }
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
        annotations.remove(PATCH_ONLY);
        if annotations.is_empty() {
            metadata.remove("annotations");
        }
    }
    if key.is("", "Secret") {
        move_string_data(&mut body)?;
    }
    Ok(body)
}

/// Nobody owns the keys that `stringData` writes, so one that is dropped from it would stay.
fn move_string_data(secret: &mut Value) -> Result<()> {
    let has_usable_data = secret["data"].is_null() || secret["data"].is_object();
    let strings = match secret.as_object_mut().and_then(|secret| secret.remove("stringData")) {
        None | Some(Value::Null) => return Ok(()),
        Some(Value::Object(strings)) if has_usable_data => strings,
        Some(_) => return Err(problem!("data and stringData must be mappings")),
    };
    for (key, value) in strings {
        let text = match &value {
            Value::String(text) => text,
            Value::Null => "",
            _ => return Err(problem!("the value of stringData.{key} is not a string").help("put it in quotes")),
        };
        secret["data"][key] = base64::engine::general_purpose::STANDARD.encode(text).into();
    }
    Ok(())
}

/// The JSON pointers that `spec.ignore` has for an object.
pub fn ignored_paths(spec: Option<&Spec>, object: &Object) -> Result<Vec<Text>> {
    let mut paths = Vec::new();
    for rule in spec.iter().flat_map(|spec| &spec.ignore) {
        if rule.target.compile()?.matches(object)? {
            paths.extend_from_slice(&rule.paths);
        }
    }
    Ok(paths)
}

/// Gives the ignored fields the values that they have in the cluster. Leaving them out instead
/// would delete those that only we own.
pub fn keep_live_values(body: &mut Value, live: &Value, paths: &[Text]) {
    for path in paths {
        let (Some((parent, last)), Some(ours)) = (path.rsplit_once('/'), body.pointer_mut(path)) else { continue };
        if let Some(theirs) = live.pointer(path) {
            *ours = theirs.clone();
        } else if let Some(Value::Object(parent)) = body.pointer_mut(parent) {
            parent.remove(&last.replace("~1", "/").replace("~0", "~"));
        }
    }
}
