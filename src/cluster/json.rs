//! Reading the server's JSON, where a missing field is as good as an empty one.

use serde::Serialize;
use serde_json::Value;

/// The string at a JSON pointer; empty if there is none.
pub fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The list at a JSON pointer; empty if there is none.
pub fn items<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The entry of `status.conditions` that has this type.
pub fn condition<'a>(object: &'a Value, condition_type: &str) -> Option<&'a Value> {
    items(object, "/status/conditions").iter().find(|condition| condition["type"] == condition_type)
}

/// One of our stored records as JSON.
pub fn to_text(record: &impl Serialize) -> String {
    // They hold only strings, numbers and JSON, which cannot fail to be written.
    serde_json::to_string(record).unwrap_or_default()
}
