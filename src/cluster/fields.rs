//! `managedFields`: the sets of fields that managers own, and the values at those fields.
//!
//! A field is a path of `f:NAME`, `k:{KEYS}`, `v:VALUE` and `i:INDEX`. One that ends in `.` is a
//! mapping or an item itself, apart from its content.

use serde_json::{Map, Value, json};

use super::client::Request;
use super::json::{items, text};

pub type Field = Vec<String>;

pub fn entries(object: &Value) -> &[Value] {
    items(object, "/metadata/managedFields")
}

/// Whether an entry is that of a manager's server-side apply to the object itself.
pub fn is_applied_by(entry: &Value, manager: &str) -> bool {
    entry["operation"] == "Apply" && entry["manager"] == manager && text(entry, "/subresource").is_empty()
}

/// The fields of one entry of `managedFields`.
pub fn owned_by(entry: &Value) -> Vec<Field> {
    let mut found = Vec::new();
    collect_leaves(&entry["fieldsV1"], &mut Vec::new(), &mut found);
    found
}

fn collect_leaves(set: &Value, path: &mut Field, found: &mut Vec<Field>) {
    for (step, inner) in set.as_object().into_iter().flatten() {
        path.push(step.clone());
        if inner.as_object().is_none_or(Map::is_empty) {
            found.push(path.clone());
        } else {
            collect_leaves(inner, path, found);
        }
        path.pop();
    }
}

/// Makes an entry own exactly `fields`.
pub fn set_owned(entry: &mut Value, mut fields: Vec<Field>) {
    // A parent comes before its children, so it can be told to have been a field of its own.
    fields.sort();
    fields.dedup();
    let is_owned = |path: &[String]| fields.binary_search_by(|field| field[..].cmp(path)).is_ok();
    let mut set = json!({});
    for field in &fields {
        let mut place = &mut set;
        for (depth, step) in field.iter().enumerate() {
            if depth > 0 && is_owned(&field[..depth]) {
                place["."] = json!({});
            }
            place = &mut place[step];
        }
        if place.is_null() {
            *place = json!({});
        }
    }
    entry["fieldsType"] = "FieldsV1".into();
    entry["fieldsV1"] = set;
}

/// A request that replaces `managedFields`, if the object is still as it was read.
pub fn replace_entries(path: String, object: &Value, mut entries: Vec<Value>, manager: &str) -> Request {
    entries.retain(|entry| !owned_by(entry).is_empty());
    // An empty list would mean no change; this is how to ask for none.
    let entries = if entries.is_empty() { json!([{}]) } else { entries.into() };
    let metadata = json!({"resourceVersion": text(object, "/metadata/resourceVersion"), "managedFields": entries});
    Request::merge_patch(path, &json!({"metadata": metadata}), manager)
}

/// Whether a field stands for a mapping or an item apart from its content.
pub fn is_container(field: &[String]) -> bool {
    field.last().is_some_and(|step| step == ".")
}

/// Whether a field stands for an item of a list with keys.
pub fn is_item(field: &[String]) -> bool {
    steps_of(field).last().is_some_and(|step| step.starts_with("k:"))
}

/// Whether a field says something, and is not just a container or the key of an item.
pub fn is_content(field: &[String]) -> bool {
    let is_key = match field {
        [.., item, last] => {
            let keys = item.strip_prefix("k:").and_then(|keys| serde_json::from_str::<Value>(keys).ok());
            keys.zip(last.strip_prefix("f:")).is_some_and(|(keys, name)| keys.get(name).is_some())
        }
        _ => false,
    };
    !is_container(field) && !is_item(field) && !is_key
}

/// The field without a final `.`.
pub fn steps_of(field: &[String]) -> &[String] {
    if is_container(field) { &field[..field.len() - 1] } else { field }
}

pub fn value_at<'a>(object: &'a Value, field: &[String]) -> Option<&'a Value> {
    steps_of(field).iter().try_fold(object, |value, step| match step.strip_prefix("f:") {
        Some(name) => value.get(name),
        None => value.get(item_position(value, step)?),
    })
}

/// As the server's messages write it, such as `spec.containers[name="web"].image`.
pub fn as_text(field: &[String]) -> String {
    let mut text = String::new();
    for step in steps_of(field) {
        let (selector, argument) = step.split_once(':').unwrap_or_default();
        text += &match serde_json::from_str(argument) {
            _ if selector == "f" => format!(".{argument}"),
            Ok(Value::Object(keys)) => {
                format!("[{}]", Vec::from_iter(keys.iter().map(|(key, value)| format!("{key}={value}"))).join(","))
            }
            _ => format!("[{argument}]"),
        };
    }
    text.trim_start_matches('.').to_owned()
}

/// The JSON pointer of a field. `None` if the object lacks it.
pub fn pointer_to(object: &Value, field: &[String]) -> Option<String> {
    let (mut value, mut pointer) = (object, String::new());
    for step in steps_of(field) {
        if let Some(name) = step.strip_prefix("f:") {
            value = value.get(name)?;
            pointer += &format!("/{}", name.replace('~', "~0").replace('/', "~1"));
        } else {
            let index = item_position(value, step)?;
            value = &value[index];
            pointer += &format!("/{index}");
        }
    }
    Some(pointer)
}

fn value_at_mut<'a>(object: &'a mut Value, steps: &[String]) -> Option<&'a mut Value> {
    steps.iter().try_fold(object, |value, step| match step.strip_prefix("f:") {
        Some(name) => value.get_mut(name),
        None => item_position(value, step).and_then(|index| value.get_mut(index)),
    })
}

/// Puts `new` at a field, or with `None` removes the field. Does nothing if its parent is not there.
pub fn put(object: &mut Value, field: &[String], new: Option<Value>) {
    let Some((last, above)) = steps_of(field).split_last() else { return };
    let Some(parent) = value_at_mut(object, above) else { return };
    if let (Some(name), Some(map)) = (last.strip_prefix("f:"), parent.as_object_mut()) {
        match new {
            Some(new) => map.insert(name.to_owned(), new),
            None => map.remove(name),
        };
    } else if let (Some(index), Some(list)) = (item_position(parent, last), parent.as_array_mut()) {
        list.splice(index..=index, new);
    }
}

fn item_position(list: &Value, step: &str) -> Option<usize> {
    let (selector, argument) = step.split_once(':')?;
    let wanted: Value = serde_json::from_str(argument).ok()?;
    let items = list.as_array()?;
    match selector {
        "k" => {
            let keys = wanted.as_object()?;
            items.iter().position(|item| keys.iter().all(|(key, value)| item[key] == *value))
        }
        "v" => items.iter().position(|item| *item == wanted),
        _ => wanted.as_u64()?.try_into().ok().filter(|index| *index < items.len()),
    }
}
