//! An object as it is sent.

use base64::Engine;
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;

use super::blanks::drop_blanks;
use crate::change::Key;
use crate::cluster::stage::RBAC;
use crate::diagnostic::{Result, problem};
use crate::flux::decode_base64;
use crate::kustomize::Object;
use crate::yaml::{self, Node};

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
        check_base64(object)?;
        move_string_data(&mut body, object)?;
    }
    if key.is_crd() {
        drop_invalid_ca_bundle(&mut body);
    }
    // In a patch, a blank is how to clear the owner's value.
    if !is_patch_only(object) {
        drop_blanks(&mut body, key);
    }
    // The control plane fills in the rules of an aggregated role, whatever the manifest says.
    let is_aggregated = key.is(RBAC, "ClusterRole") && body["aggregationRule"].is_object();
    if let Some(fields) = body.as_object_mut() {
        fields.remove("status");
        if is_aggregated {
            fields.remove("rules");
        }
    }
    Ok(body)
}

/// The server would name neither the key nor the cause in words that can be shown.
fn check_base64(secret: &Object) -> Result<()> {
    let is_plain = |value: &Node| value.is_scalar() && !value.is_null() && decode_base64(value.text()).is_none();
    let Some((key, _)) = secret.node.entries_at(&["data"]).iter().find(|(_, value)| is_plain(value)) else {
        return Ok(());
    };
    Err(problem!("the value of data.{} is not encoded", key.text)
        .at(&key.mark)
        .help("`data` takes base64; plain text goes in `stringData`"))
}

/// Nobody owns the keys that `stringData` writes, so one that is dropped from it would stay.
fn move_string_data(secret: &mut Value, object: &Object) -> Result<()> {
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
            _ => {
                let mark = object.node.at(&["stringData", &key]).and_then(Node::mark);
                return Err(problem!("the value of stringData.{key} is not a string")
                    .at(mark)
                    .help("put it in quotes"));
            }
        };
        secret["data"][key] = base64::engine::general_purpose::STANDARD.encode(text).into();
    }
    Ok(())
}

/// Manifests have a placeholder there, for an injector to replace. The server would not serve the
/// kind with it, so Flux leaves it out.
fn drop_invalid_ca_bundle(crd: &mut Value) {
    let Some(Value::Object(config)) = crd.pointer_mut("/spec/conversion/webhook/clientConfig") else { return };
    let Some(Value::String(bundle)) = config.get("caBundle") else { return };
    let pem = decode_base64(bundle).unwrap_or_default();
    let (valid, _) = RootCertStore::empty().add_parsable_certificates(CertificateDer::pem_slice_iter(&pem).flatten());
    if valid == 0 && !bundle.is_empty() {
        config.remove("caBundle");
    }
}
