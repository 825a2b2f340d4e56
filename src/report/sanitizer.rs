//! The one gate that text passes on its way out, unless it is an object that `build` prints.

use super::paths::Paths;

pub struct Sanitizer {
    paths: Paths,
}

impl Sanitizer {
    pub fn new(paths: Paths) -> Self {
        Self { paths }
    }

    /// For a format that has an escaping of its own.
    pub fn plain(&self, text: &str) -> String {
        self.paths.shorten_in(text)
    }

    pub fn for_terminal(&self, text: &str) -> String {
        escape_controls(&self.plain(text))
    }

    /// Makes every string in `value` [`plain`](Self::plain).
    pub fn json(&self, value: &mut serde_json::Value) {
        match value {
            serde_json::Value::String(text) => *text = self.plain(text),
            serde_json::Value::Array(items) => {
                for item in items {
                    self.json(item);
                }
            }
            serde_json::Value::Object(fields) => {
                for field in fields.values_mut() {
                    self.json(field);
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
    fn escapes_what_a_terminal_would_obey() {
        assert_eq!(escape_controls("a\x1b[2J\r\n\u{9b}\u{202e}é\\"), "a\\u{1b}[2J\\r\\n\\u{9b}\\u{202e}é\\");
    }
}
