//! `spec.ignore`: fields that are set when an object is created, and then left to others.

use serde_json::Value;

use super::takeover::is_ours_or_taken_over;
use crate::cluster::fields::{self, Field};
use crate::diagnostic::Result;
use crate::flux::Spec;
use crate::kustomize::Object;
use crate::yaml::Text;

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

/// Makes `body` change nothing at `paths`.
///
/// What another manager applies is left out, or our share in it would make its next change a
/// conflict. The rest is sent as it is in the cluster, since leaving out what only we own deletes it.
pub fn leave_alone(body: &mut Value, live: &Value, paths: &[Text], manager: &str) {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for entry in fields::entries(live) {
        if is_ours_or_taken_over(live, entry, manager) {
            ours.extend(fields::owned_by(entry));
        } else if entry["operation"] == "Apply" {
            theirs.extend(fields::owned_by(entry));
        }
    }
    for path in paths {
        let is_within = |field: &Field| {
            let Some(pointer) = fields::pointer_to(live, field) else { return false };
            pointer.strip_prefix(path.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if body.pointer(path).is_some() || ours.iter().any(is_within) {
            set(body, path, live.pointer(path).cloned());
        }
        for field in theirs.iter().filter(|field| is_within(field)) {
            let is_their_item =
                fields::is_item(field) && !ours.iter().any(|our| our.starts_with(fields::steps_of(field)));
            if fields::is_content(field) || is_their_item {
                fields::put(body, field, None);
            }
        }
    }
}

/// Does nothing if the parent is not there.
fn set(body: &mut Value, pointer: &str, value: Option<Value>) {
    let Some((parent, last)) = pointer.rsplit_once('/') else { return };
    let name = last.replace("~1", "/").replace("~0", "~");
    match (body.pointer_mut(parent), value) {
        (Some(Value::Object(parent)), Some(value)) => _ = parent.insert(name, value),
        (Some(Value::Object(parent)), None) => _ = parent.remove(&name),
        (Some(Value::Array(items)), Some(value)) => {
            if let Some(item) = name.parse().ok().and_then(|index: usize| items.get_mut(index)) {
                *item = value;
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_ignored_field_is_sent_only_if_no_other_manager_applies_it() {
        let entry = |manager, operation, key: &str| json!({"manager": manager, "operation": operation, "fieldsV1": {"f:data": {format!("f:{key}"): {}}}});
        let entries =
            [entry("tuner", "Apply", "applied"), entry("editor", "Update", "edited"), entry("us", "Apply", "ours")];
        let live =
            json!({"metadata": {"managedFields": entries}, "data": {"applied": "1", "edited": "1", "ours": "1"}});
        for (path, rendered, sent) in [
            ("/data/applied", json!({"applied": "0", "edited": "0"}), json!({"edited": "0"})),
            ("/data/edited", json!({"applied": "0", "edited": "0"}), json!({"applied": "0", "edited": "1"})),
            ("/data/edited", json!({}), json!({})),
            ("/data/ours", json!({}), json!({"ours": "1"})),
            ("/data/removed", json!({"removed": "0"}), json!({})),
            ("/data/app", json!({"applied": "0"}), json!({"applied": "0"})),
            ("/data", json!({"applied": "0"}), json!({"edited": "1", "ours": "1"})),
        ] {
            let mut body = json!({"data": rendered});
            leave_alone(&mut body, &live, &[path.into()], "us");
            assert_eq!(body["data"], sent, "{path}");
        }
    }
}
