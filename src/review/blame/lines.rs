//! An object as lines of YAML, each with the steps that made its value.

use super::track::Track;
use super::{Blame, Setting};
use crate::change::FieldPath;
use crate::yaml::{self, Node};

pub struct Line {
    /// With no secret in it.
    pub text: String,
    pub field: FieldPath,
    /// The last step that took the value from a line, and those that have worked on it since. Empty
    /// for a line that has no value of its own.
    pub settings: Vec<Setting>,
}

pub fn of(blame: &Blame<'_>, object: &Track<'_>) -> Vec<Line> {
    let mut lines = Vec::new();
    add_content(blame, object, "", &mut lines);
    lines
}

fn has_content(node: &Node) -> bool {
    !node.is_scalar() && !node.is_nothing()
}

fn add_content(blame: &Blame<'_>, track: &Track<'_>, indent: &str, lines: &mut Vec<Line>) {
    let Some(node) = track.now() else { return };
    let deeper = format!("{indent}  ");
    for (key, value) in node.entries() {
        let (field, shown_key) = (track.field(&key.text, &blame.veil), blame.veil.text(&key.text));
        if !has_content(value) {
            add_value(blame, &field, indent, |value| Node::from_iter([(shown_key, value)]), lines);
            continue;
        }
        let text = format!("{indent}{}:", yaml::emit_unfolded(&Node::string(shown_key)).trim_end());
        lines.push(Line { text, field: field.path.clone(), settings: Vec::new() });
        add_content(blame, &field, if value.as_map().is_some() { &deeper } else { indent }, lines);
    }
    for (item, value) in track.items(&blame.veil).iter().zip(node.items()) {
        if !has_content(value) {
            add_value(blame, item, indent, |value| vec![value].into(), lines);
            continue;
        }
        let first = lines.len();
        add_content(blame, item, &deeper, lines);
        lines[first].text.replace_range(indent.len()..deeper.len(), "- ");
    }
}

/// `wrap` puts the value under its key, or in a list.
fn add_value(
    blame: &Blame<'_>,
    track: &Track<'_>,
    indent: &str,
    wrap: impl FnOnce(Node) -> Node,
    lines: &mut Vec<Line>,
) {
    let Some(value) = track.now() else { return };
    let shown = blame.veil.node(value, track.cover, track.path.0.len());
    let has_same_lines = shown.text().lines().count() == value.text().lines().count();
    let printed = yaml::emit_unfolded(&wrap(shown));
    let is_block = printed.lines().count() > 1 && has_same_lines;
    for (number, text) in printed.lines().enumerate() {
        let mut settings = match number {
            0 if is_block => Vec::new(),
            _ if text.trim().is_empty() => Vec::new(),
            _ => blame.settings(track, is_block.then(|| number - 1)),
        };
        settings.drain(..settings.iter().rposition(|setting| setting.place.is_some()).unwrap_or(0));
        lines.push(Line { text: format!("{indent}{text}"), field: track.path.clone(), settings });
    }
}
