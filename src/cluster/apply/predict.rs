//! What a server-side apply would make of an object, where the server cannot be asked.
//!
//! A dry run keeps nothing, so it cannot show an apply that follows a takeover or a new definition.
//! No schema is needed: `managedFields` tells how each list that the object has is merged.

use serde_json::{Map, Value};

use crate::cluster::fields;

/// The object after `manager` has applied `body`, if `entries` were its `managedFields`. Defaults
/// are not filled in.
pub(super) fn applied(live: &Value, entries: &[Value], body: &Value, manager: &str) -> Value {
    let mut owners = Owners::default();
    for entry in entries {
        let side = if fields::is_applied_by(entry, manager) { &mut owners.ours } else { &mut owners.theirs };
        side.push(&entry["fieldsV1"]);
    }
    merged(live, body, &owners)
}

/// The JSON merge patch that makes `to` of `from`.
pub(super) fn merge_patch(from: &Value, to: &Value) -> Value {
    let (Value::Object(from), Value::Object(to)) = (from, to) else { return to.clone() };
    let mut patch: Map<String, Value> =
        from.keys().filter(|name| !to.contains_key(*name)).map(|name| (name.clone(), Value::Null)).collect();
    for (name, new) in to {
        let old = from.get(name).unwrap_or(&Value::Null);
        if old != new {
            patch.insert(name.clone(), merge_patch(old, new));
        }
    }
    patch.into()
}

/// The parts of the managers' sets of fields that are about one place in the object.
#[derive(Default)]
struct Owners<'a> {
    ours: Vec<&'a Value>,
    theirs: Vec<&'a Value>,
}

impl<'a> Owners<'a> {
    fn below(&self, step: &str) -> Self {
        let below = |sets: &[&'a Value]| sets.iter().filter_map(|set| set.get(step)).collect();
        Self { ours: below(&self.ours), theirs: below(&self.theirs) }
    }

    fn steps(&self) -> impl Iterator<Item = &'a String> {
        let sets = self.ours.iter().chain(&self.theirs).filter_map(|set| set.as_object());
        sets.flat_map(Map::keys).filter(|step| *step != ".")
    }

    /// Whether the value is owned as a whole, and so is replaced as a whole.
    fn is_atomic(&self) -> bool {
        let mut sets = self.ours.iter().chain(&self.theirs).peekable();
        sets.peek().is_some() && sets.all(|set| is_leaf(set))
    }

    /// Whether a field goes if we no longer apply it.
    fn frees_field(&self) -> bool {
        !self.ours.is_empty() && self.theirs.is_empty()
    }

    /// An item goes even if others own fields in it, unless they own the item itself.
    fn frees_item(&self) -> bool {
        let owns_item = |set: &&Value| is_leaf(set) || set.get(".").is_some();
        self.ours.iter().any(owns_item) && !self.theirs.iter().any(owns_item)
    }
}

fn is_leaf(set: &Value) -> bool {
    set.as_object().is_none_or(Map::is_empty)
}

fn merged(live: &Value, body: &Value, owners: &Owners<'_>) -> Value {
    match (live, body) {
        (Value::Object(live), Value::Object(body)) if !owners.is_atomic() => merged_fields(live, body, owners).into(),
        (Value::Array(live), Value::Array(body)) if owners.steps().next().is_some() => {
            merged_items(live, body, owners).into()
        }
        _ => body.clone(),
    }
}

/// What stays of a value that is not in the body, and that is not ours alone.
fn remainder(live: &Value, owners: &Owners<'_>) -> Value {
    match live {
        Value::Object(live) => merged_fields(live, &Map::new(), owners).into(),
        Value::Array(live) => merged_items(live, &[], owners).into(),
        _ => live.clone(),
    }
}

fn merged_fields(live: &Map<String, Value>, body: &Map<String, Value>, owners: &Owners<'_>) -> Map<String, Value> {
    let mut result = body.clone();
    for (name, value) in live {
        let owners = owners.below(&format!("f:{name}"));
        match body.get(name) {
            Some(wanted) => result.insert(name.clone(), merged(value, wanted, &owners)),
            None if owners.frees_field() => continue,
            None => result.insert(name.clone(), remainder(value, &owners)),
        };
    }
    result
}

/// The body's items are in its order, and each of the others stays behind the item that it followed.
fn merged_items(live: &[Value], body: &[Value], owners: &Owners<'_>) -> Vec<Value> {
    let selectors: Vec<(&String, Value)> = owners.steps().filter_map(|step| Some((step, selector(step)?))).collect();
    let key_names: Vec<&String> = selectors
        .iter()
        .find(|(step, _)| step.starts_with("k:"))
        .and_then(|(_, keys)| keys.as_object())
        .map_or_else(Vec::new, |keys| keys.keys().collect());
    // A key that an item lacks, such as a port's protocol, is one that has a default.
    let is_same_item = |item: &Value, other: &Value| {
        if key_names.is_empty() {
            return item == other;
        }
        key_names.iter().all(|name| other.get(name).is_none_or(|key| item[name] == *key))
    };
    let mut wanted: Vec<Value> = body.to_vec();
    let mut is_matched = vec![false; body.len()];
    // The items that stay though the body lacks them, by how many of its items come first.
    let mut staying: Vec<Vec<Value>> = vec![Vec::new(); body.len() + 1];
    let mut place = 0;
    for item in live {
        let step = selectors.iter().find(|(_, selector)| is_same_item(item, selector));
        let owners = step.map_or_else(Owners::default, |(step, _)| owners.below(step));
        if let Some(index) = (0..body.len()).find(|index| !is_matched[*index] && is_same_item(item, &body[*index])) {
            is_matched[index] = true;
            wanted[index] = merged(item, &body[index], &owners);
            place = place.max(index + 1);
        } else if !owners.frees_item() {
            let mut rest = remainder(item, &owners);
            for name in key_names.iter().filter(|name| item.get(name).is_some()) {
                rest[name] = item[name].clone();
            }
            staying[place].push(rest);
        }
    }
    let mut wanted = wanted.into_iter();
    staying.into_iter().flat_map(|before| before.into_iter().chain(wanted.next())).collect()
}

/// The keys in a step `k:KEYS`, or the value in `v:VALUE`.
fn selector(step: &str) -> Option<Value> {
    serde_json::from_str(step.strip_prefix("k:").or(step.strip_prefix("v:"))?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_only_we_own_goes_and_the_rest_stays_in_place() {
        let item = || json!({".": {}, "f:name": {}, "f:value": {}});
        let ours = json!({"f:gone": {}, "f:shared": {}, "f:args": {}, "f:env": {
            r#"k:{"name":"a"}"#: item(), r#"k:{"name":"gone"}"#: item(), r#"k:{"name":"c"}"#: item(),
        }});
        let theirs = json!({"f:shared": {}, "f:env": {r#"k:{"name":"theirs"}"#: item()}});
        let entries = [
            json!({"manager": "us", "operation": "Apply", "fieldsV1": ours}),
            json!({"manager": "editor", "operation": "Update", "fieldsV1": theirs}),
        ];
        let env = |name: &str| json!({"name": name, "value": "1"});
        let live = json!({
            "gone": 1, "shared": 1, "default": 1, "args": ["a", "b"], "env": [env("a"), env("gone"), env("theirs"), env("c")],
        });
        let changed = json!({"name": "a", "valueFrom": {}});
        let body = json!({"args": ["b"], "env": [changed, env("c"), env("new")]});
        let expected =
            json!({"shared": 1, "default": 1, "args": ["b"], "env": [changed, env("theirs"), env("c"), env("new")]});
        assert_eq!(applied(&live, &entries, &body, "us"), expected);
    }

    #[test]
    fn a_merge_patch_has_only_what_differs() {
        let from = json!({"same": 1, "inner": {"gone": 1, "same": 1}, "list": [1, 2]});
        let to = json!({"same": 1, "inner": {"same": 1}, "list": [1], "new": {"a": 1}});
        assert_eq!(merge_patch(&from, &to), json!({"inner": {"gone": null}, "list": [1], "new": {"a": 1}}));
    }
}
