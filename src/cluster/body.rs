//! An object as it is sent.

use base64::Engine;
use serde_json::Value;

use crate::cluster::client::Address;
use crate::diagnostic::{Result, problem};
use crate::flux::Spec;
use crate::kustomize::Object;
use crate::yaml::{self, Text};

/// Marks a partial object that sets its fields in one that someone else owns.
pub const PATCH_ONLY: &str = "kustomize-watch/patch-only";

pub fn is_patch_only(object: &Object) -> bool {
    object.annotation(PATCH_ONLY) == Some("true")
}

pub fn body_of(object: &Object, address: &Address) -> Result<Value> {
    let mut body: Value = serde_json::from_str(&yaml::to_json(&object.node))
        .map_err(|error| problem!("the object cannot be sent as JSON: {error}"))?;
    let Some(metadata) = body["metadata"].as_object_mut() else { return Err(problem!("the object has no metadata")) };
    // An object that was saved from a cluster has these, and the server would hold it to them.
    for field in ["uid", "resourceVersion", "managedFields", "creationTimestamp", "generation", "selfLink", "namespace"]
    {
        metadata.remove(field);
    }
    if !address.key.namespace.is_empty() {
        metadata.insert("namespace".into(), address.key.namespace.as_str().into());
    }
    if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
        annotations.remove(PATCH_ONLY);
        if annotations.is_empty() {
            metadata.remove("annotations");
        }
    }
    if address.key.is("", "Secret") {
        move_string_data(&mut body)?;
    }
    Ok(body)
}

/// Nobody owns the keys that `stringData` writes, so one that is dropped from it would stay.
fn move_string_data(secret: &mut Value) -> Result<()> {
    let Some(strings) =
        secret.as_object_mut().and_then(|secret| secret.remove("stringData")).filter(|strings| !strings.is_null())
    else {
        return Ok(());
    };
    let Some(strings) = strings.as_object().filter(|_| secret["data"].is_null() || secret["data"].is_object()) else {
        return Err(problem!("data and stringData must be mappings"));
    };
    for (key, value) in strings {
        let text = value
            .as_str()
            .or(value.is_null().then_some(""))
            .ok_or_else(|| problem!("the value of stringData.{key} is not a string").help("put it in quotes"))?;
        secret["data"][key] = base64::engine::general_purpose::STANDARD.encode(text).into();
    }
    Ok(())
}

/// The JSON pointers that `spec.ignore` has for an object.
pub fn ignored_paths<'a>(spec: Option<&'a Spec>, object: &Object) -> Result<Vec<&'a Text>> {
    let mut paths = Vec::new();
    for rule in spec.iter().flat_map(|spec| &spec.ignore) {
        if rule.target.compile()?.matches(object)? {
            paths.extend(&rule.paths);
        }
    }
    Ok(paths)
}

/// Gives the ignored fields the values that they have in the cluster. Leaving them out instead
/// would delete those that only we own.
pub fn keep_live_values(body: &mut Value, live: &Value, paths: &[&Text]) {
    for path in paths {
        let Some((parent, last)) = path.rsplit_once('/') else { continue };
        match (live.pointer(path), body.pointer_mut(path)) {
            (Some(live), Some(ours)) => *ours = live.clone(),
            (None, Some(_)) => {
                _ = body
                    .pointer_mut(parent)
                    .and_then(Value::as_object_mut)
                    .and_then(|parent| parent.remove(&last.replace("~1", "/").replace("~0", "~")))
            }
            (_, None) => {}
        }
    }
}
