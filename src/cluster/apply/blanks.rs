//! Fields that manifests leave blank for somebody else to fill in, such as `caBundle: ""`.
//!
//! Flux sends a built-in kind through its Go type, which drops them. Sent as they are, they would
//! conflict with whoever has filled them in, or erase the value if conflicts are forced.

use serde_json::Value;

use crate::change::Key;

/// The paths of such fields. A step leads through a list to each of its items.
fn paths_in(key: &Key) -> &'static [&'static str] {
    match (key.group.as_str(), key.kind.as_str()) {
        ("admissionregistration.k8s.io", _) => &["webhooks.clientConfig.caBundle"],
        ("apps", _) => &["spec.replicas"],
        ("", "ServiceAccount") => &["secrets", "imagePullSecrets"],
        ("", "PersistentVolumeClaim") => &["spec.volumeName"],
        ("", "Service") => &["spec.clusterIP", "spec.externalIPs", "spec.ports.nodePort", "spec.ports.protocol"],
        _ => &[],
    }
}

pub fn drop_blanks(body: &mut Value, key: &Key) {
    for path in paths_in(key) {
        drop_if_blank(body, path);
    }
}

fn drop_if_blank(value: &mut Value, path: &str) {
    match (value, path.split_once('.')) {
        (Value::Array(items), _) => {
            for item in items {
                drop_if_blank(item, path);
            }
        }
        (Value::Object(fields), Some((step, rest))) => {
            if let Some(inner) = fields.get_mut(step) {
                drop_if_blank(inner, rest);
            }
        }
        (Value::Object(fields), None) if fields.get(path).is_some_and(is_blank) => _ = fields.remove(path),
        _ => {}
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}
