//! Go's regular expressions, as targets and image names use them.

use regex::Regex;

use crate::diagnostic::{Result, problem};
use crate::yaml::Text;

/// Matches a whole text; when empty, any text.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// Has no operator but the dot. Nearly all are such, and compiling one costs more than a build.
    Simple(Text),
    Regex(Regex),
}

pub fn is_simple(pattern: &str) -> bool {
    pattern.is_ascii() && !pattern.contains(['\\', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$'])
}

/// What is left of `text` after a simple pattern has matched its start.
pub fn strip_simple<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    let mut rest = text.chars();
    for wanted in pattern.chars() {
        let found = rest.next()?;
        let matches = if wanted == '.' { found != '\n' } else { found == wanted };
        if !matches {
            return None;
        }
    }
    Some(rest.as_str())
}

/// Whether a simple pattern matches anywhere in `text`.
pub fn contains_simple(pattern: &str, text: &str) -> bool {
    pattern.is_empty() || text.char_indices().any(|(start, _)| strip_simple(pattern, &text[start..]).is_some())
}

/// Compiles `pattern` between two pieces of our own.
pub fn compile(before: &str, pattern: &str, after: &str) -> Result<Regex> {
    Regex::new(&format!("{before}{}{after}", escape_braces(pattern))).map_err(|error| {
        let cause = error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
        problem!("{pattern:?} is not a regular expression: {cause}")
    })
}

/// Go takes a brace that starts no repetition as itself, which makes `${NAME}` a valid pattern.
fn escape_braces(pattern: &str) -> String {
    let mut escaped = String::with_capacity(pattern.len());
    let mut after_backslash = false;
    for (index, c) in pattern.char_indices() {
        let belongs_to_escape = after_backslash || escaped.ends_with("\\p") || escaped.ends_with("\\x");
        if c == '{' && !belongs_to_escape && !is_repetition(&pattern[index + 1..]) {
            escaped.push('\\');
        }
        after_backslash = c == '\\' && !after_backslash;
        escaped.push(c);
    }
    escaped
}

/// Whether the text after an opening brace starts with `2}`, `2,}` or `2,5}`.
fn is_repetition(after_brace: &str) -> bool {
    let Some((inside, _)) = after_brace.split_once('}') else { return false };
    let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
}

impl Pattern {
    pub fn new(pattern: &Text) -> Result<Self> {
        if is_simple(pattern) {
            Ok(Self::Simple(pattern.clone()))
        } else {
            compile("^(?:", pattern, ")$").map(Self::Regex)
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Simple(pattern) if pattern.is_empty() || pattern == text => true,
            Self::Simple(pattern) => pattern.contains('.') && strip_simple(pattern, text) == Some(""),
            Self::Regex(regex) => regex.is_match(text),
        }
    }

    /// The only text that matches, if there is just one.
    pub fn literal(&self) -> Option<&str> {
        match self {
            Self::Simple(pattern) if !pattern.is_empty() && !pattern.contains('.') => Some(pattern),
            _ => None,
        }
    }
}
