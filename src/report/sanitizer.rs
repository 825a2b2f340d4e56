//! The one gate that text passes on its way out, unless it is an object that `build` prints.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::paths::Paths;
use crate::change::{Key, Mask};
use crate::event::{Change, Event, Outcome};
use crate::secrets::Secrets;

/// The fields of JSON output that say what it is about. Scripts match on them, so a secret that
/// happens to be equal to one must not change it.
const IDENTIFYING_FIELDS: &str = "event time code action state cause group kind namespace name replaces object keys context cluster kustomization source users container manager restarts restartsUnderFlux";

pub struct Sanitizer {
    paths: Paths,
    secrets: Arc<Secrets>,
    masks: RefCell<FxHashMap<Key, Mask>>,
}

impl Sanitizer {
    pub fn new(paths: Paths) -> Self {
        Self { paths, secrets: Arc::default(), masks: RefCell::default() }
    }

    pub fn secrets(&self) -> Arc<Secrets> {
        Arc::clone(&self.secrets)
    }

    /// Applies the masks of single objects. `None` for an event that only brings such masks.
    pub fn event(&self, mut event: Event) -> Option<Event> {
        let masks = &mut *self.masks.borrow_mut();
        match &mut event {
            Event::Masks(new) => {
                for (key, mask) in new.drain(..) {
                    self.secrets.add_public_name(&key.namespace);
                    masks.insert(key, mask);
                }
                return None;
            }
            Event::Object(Outcome { key, change: Change::Deleted, .. }) => drop(masks.remove(key)),
            Event::Rollout { key, state, evidence, .. } => {
                if let Some(mask) = masks.get(key) {
                    *state = state.clone().reworded(|reason| mask.message(reason));
                    for message in &mut evidence.events {
                        *message = mask.message(message);
                    }
                }
                // A secret of several lines is found only while they are together.
                for lines in [&mut evidence.termination_message, &mut evidence.log] {
                    *lines = self.secrets.hide(&lines.join("\n")).lines().map(str::to_owned).collect();
                }
            }
            _ => {}
        }
        Some(event)
    }

    /// Keeps an object's name readable in all text.
    pub fn note_names(&self, key: &Key) {
        self.secrets.add_public_name(&key.namespace);
        self.secrets.add_public_name(&key.name);
    }

    /// For a format that has an escaping of its own, and for text that is yet to be cut.
    pub fn plain(&self, text: &str) -> String {
        self.paths.shorten_in(&self.secrets.hide(text))
    }

    pub fn for_terminal(&self, text: &str) -> String {
        escape_controls(&self.plain(text))
    }

    /// For text that only names things: objects, variables, files and contexts.
    pub fn names_for_terminal(&self, text: &str) -> String {
        escape_controls(&self.paths.shorten_in(text))
    }

    /// Makes every string in `value` [`plain`](Self::plain).
    pub fn json(&self, value: &mut Value) {
        self.json_field("", value);
    }

    fn json_field(&self, field: &str, value: &mut Value) {
        match value {
            Value::String(text) if IDENTIFYING_FIELDS.split(' ').any(|name| name == field) => {
                *text = self.paths.shorten_in(text);
            }
            Value::String(text) => *text = self.plain(text),
            Value::Array(items) => {
                for item in items {
                    self.json_field(field, item);
                }
            }
            Value::Object(fields) => {
                for (field, value) in fields {
                    self.json_field(field, value);
                }
            }
            _ => {}
        }
    }
}

/// `text` with control characters, and those that reorder a line, written out as escapes.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders_the_line = matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders_the_line {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_loses_its_secrets_and_keeps_what_identifies_it() {
        let sanitizer = Sanitizer::new(Paths::new(None, None));
        sanitizer.secrets().add("walnut");
        let mut event = serde_json::json!({"name": "walnut", "message": "a walnut", "help": ["walnut"]});
        sanitizer.json(&mut event);
        assert_eq!(event, serde_json::json!({"name": "walnut", "message": "a ***", "help": ["***"]}));
    }

    #[test]
    fn escapes_what_a_terminal_would_obey() {
        assert_eq!(escape_controls("a\x1b[2J\r\n\u{9b}\u{202e}é\\"), "a\\u{1b}[2J\\r\\n\\u{9b}\\u{202e}é\\");
    }
}
