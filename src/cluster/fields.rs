//! `managedFields`: the sets of fields that managers own, and the values at those fields.
//!
//! A field is a path of `f:NAME`, `k:{KEYS}`, `v:VALUE` and `i:INDEX`. One that ends in `.` is a
//! mapping or an item itself, apart from its content.

use serde_json::{Map, Value, json};

use super::client::Request;
use super::json::{items, text};

pub type Field = Vec<String>;

/// The fields of one entry of `managedFields`.
pub fn owned_by(entry: &Value) -> Vec<Field> {
    fn collect(set: &Value, path: &mut Field, found: &mut Vec<Field>) {
        for (step, inner) in set.as_object().into_iter().flatten() {
            path.push(step.clone());
            if inner.as_object().is_none_or(Map::is_empty) {
                found.push(path.clone())
            } else {
                collect(inner, path, found)
            }
            path.pop();
        }
    }
    let mut found = Vec::new();
    collect(&entry["fieldsV1"], &mut Vec::new(), &mut found);
    found
}

/// Makes an entry own exactly `fields`.
pub fn set_owned(entry: &mut Value, fields: impl IntoIterator<Item = Field>) {
    let mut fields: Vec<Field> = fields.into_iter().collect();
    // A parent comes before its children, so it can be told to have been a field of its own.
    fields.sort();
    fields.dedup();
    let mut set = json!({});
    for field in &fields {
        let mut place = &mut set;
        for (depth, step) in field.iter().enumerate() {
            if depth > 0 && fields.binary_search_by(|other| other[..].cmp(&field[..depth])).is_ok() {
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

/// The field without a final `.`.
pub fn place_of(field: &[String]) -> &[String] {
    if field.last().is_some_and(|step| step == ".") { &field[..field.len() - 1] } else { field }
}

pub fn entries(object: &Value) -> &[Value] {
    items(object, "/metadata/managedFields")
}

/// A request that replaces `managedFields`, if the object is still as it was read.
pub fn replace_entries(path: String, object: &Value, mut entries: Vec<Value>, manager: &str) -> Request {
    entries.retain(|entry| !owned_by(entry).is_empty());
    // An empty list would mean no change; this is how to ask for none.
    let entries = if entries.is_empty() { json!([{}]) } else { entries.into() };
    let patch =
        json!({"metadata": {"resourceVersion": text(object, "/metadata/resourceVersion"), "managedFields": entries}});
    Request::merge_patch(path, &patch, manager)
}

fn item_position(list: &Value, step: &str) -> Option<usize> {
    let (kind, rest) = step.split_once(':')?;
    let (wanted, mut list) = (serde_json::from_str::<Value>(rest).ok()?, list.as_array()?.iter());
    match kind {
        "k" => list.position(|item| {
            wanted.as_object().is_some_and(|keys| keys.iter().all(|(key, value)| item[key] == *value))
        }),
        "v" => list.position(|item| *item == wanted),
        _ => wanted.as_u64()?.try_into().ok().filter(|index| *index < list.len()),
    }
}

pub fn value_at<'a>(object: &'a Value, field: &[String]) -> Option<&'a Value> {
    place_of(field).iter().try_fold(object, |value, step| match step.strip_prefix("f:") {
        Some(name) => value.get(name),
        None => value.get(item_position(value, step)?),
    })
}

/// Puts `new` at a field whose parent is there, or with `None` removes the field.
pub fn put(object: &mut Value, field: &[String], new: Option<Value>) -> Option<()> {
    let (last, above) = place_of(field).split_last()?;
    let parent = above.iter().try_fold(object, |value, step| match step.strip_prefix("f:") {
        Some(name) => value.get_mut(name),
        None => item_position(value, step).and_then(|index| value.get_mut(index)),
    })?;
    match (last.strip_prefix("f:"), new) {
        (Some(name), Some(new)) => _ = parent.as_object_mut()?.insert(name.to_owned(), new),
        (Some(name), None) => _ = parent.as_object_mut()?.remove(name),
        (None, new) => {
            let index = item_position(parent, last)?;
            parent.as_array_mut()?.splice(index..=index, new);
        }
    }
    Some(())
}
