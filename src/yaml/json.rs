//! Normalized trees as Go's JSON, byte for byte, because name suffixes are hashes of it.

use std::fmt::Write;

use super::node::{Node, Scalar};
use super::resolve::Tag;

pub fn to_json(node: &Node) -> String {
    let mut out = String::new();
    write_node(&mut out, node, None);
    out
}

/// As [`to_json`], with a line for each value and two spaces a level.
pub fn to_json_indented(node: &Node) -> String {
    let mut out = String::new();
    write_node(&mut out, node, Some(0));
    out
}

pub fn from_json(value: &serde_json::Value) -> Node {
    use serde_json::Value;
    match value {
        Value::Null => Node::null(),
        Value::Bool(value) => Scalar::new(value.to_string(), Tag::Bool).into(),
        Value::Number(value) => {
            Scalar::new(value.to_string(), if value.is_f64() { Tag::Float } else { Tag::Int }).into()
        }
        Value::String(value) => Node::string(value),
        Value::Array(items) => items.iter().map(from_json).collect::<Vec<_>>().into(),
        Value::Object(entries) => entries.iter().map(|(key, value)| (key, from_json(value))).collect(),
    }
}

/// `level` is how deep the node stands, or `None` to write everything on one line.
fn write_node(out: &mut String, node: &Node, level: Option<usize>) {
    let inner = level.map(|level| level + 1);
    match node {
        Node::Scalar(scalar) if matches!(scalar.tag, Tag::Null | Tag::Bool | Tag::Int | Tag::Float) => {
            out.push_str(&scalar.text)
        }
        Node::Scalar(scalar) => write_string(out, &scalar.text),
        Node::Seq(seq) => write_list(out, ['[', ']'], seq.items(), level, |out, item| write_node(out, item, inner)),
        Node::Map(map) => {
            let mut entries: Vec<_> = map.entries().iter().collect();
            entries.sort_by(|a, b| a.0.text.cmp(&b.0.text));
            write_list(out, ['{', '}'], &entries, level, |out, (key, value)| {
                write_string(out, &key.text);
                out.push_str(if level.is_some() { ": " } else { ":" });
                write_node(out, value, inner);
            });
        }
    }
}

fn write_list<T>(
    out: &mut String,
    [open, close]: [char; 2],
    items: &[T],
    level: Option<usize>,
    write: impl Fn(&mut String, &T),
) {
    let new_line = |out: &mut String, deeper: usize| {
        if let Some(level) = level {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", level + deeper));
        }
    };
    out.push(open);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        new_line(out, 1);
        write(out, item);
    }
    if !items.is_empty() {
        new_line(out, 0);
    }
    out.push(close);
}

fn write_string(out: &mut String, text: &str) {
    // Go also escapes what could end an HTML tag or a line of JavaScript.
    let needs_escape = |c: char| c < ' ' || matches!(c, '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}');
    out.push('"');
    let mut written = 0;
    for (index, c) in text.char_indices().filter(|(_, c)| needs_escape(*c)) {
        out.push_str(&text[written..index]);
        written = index + c.len_utf8();
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\x08' => out.push_str("\\b"),
            '\x0C' => out.push_str("\\f"),
            _ => {
                // Writing to a string cannot fail.
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
        }
    }
    out.push_str(&text[written..]);
    out.push('"');
}
