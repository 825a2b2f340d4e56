//! The trip through JSON that Go's tools give every object, and what it does to the values.
//!
//! A normalized tree has unique string keys in output order, and only nulls, booleans, numbers and
//! strings, each in its JSON spelling.

use base64::Engine;
use rustc_hash::FxHashMap;

use super::folding::{fold_next_lines, refold};
use super::node::{Map, Node, Scalar, Seq, Style, Text};
use super::parse::is_forbidden;
use super::resolve::{self, Dialect, Tag};
use super::{key_order, timestamp};
use crate::diagnostic::{Diagnostic, Result, problem};

pub fn normalize(node: &Node, dialect: Dialect) -> Result<Node> {
    Normalizer { dialect, printing: false }.run(node)
}

/// As [`normalize`], and on through the YAML reader that Go uses to turn that JSON into output.
pub fn printed(node: &Node, dialect: Dialect) -> Result<Node> {
    Normalizer { dialect, printing: true }.run(node)
}

/// A normalized tree that strings were added to, with its keys in order again.
pub fn sorted(node: &Node) -> Node {
    // Nothing in such a tree can be refused.
    normalize(node, Dialect::Config).unwrap_or_else(|_| node.clone())
}

struct Normalizer {
    dialect: Dialect,
    /// Whether the JSON is then read as YAML, as it is on the way to the output.
    printing: bool,
}

/// Where a node stands in its document.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Top,
    InBlock,
    /// Between brackets or braces, at any depth.
    InFlow,
}

/// The steps give `None` for what is normal already, so that it stays shared.
impl Normalizer {
    fn run(self, node: &Node) -> Result<Node> {
        Ok(self.node(node, Place::Top)?.unwrap_or_else(|| node.clone()))
    }

    fn node(&self, node: &Node, place: Place) -> Result<Option<Node>> {
        match node {
            Node::Scalar(scalar) => Ok(self.scalar(scalar, place)?.map(Node::from)),
            Node::Seq(seq) => self.seq(seq, place),
            Node::Map(map) => self.map(map, place),
        }
    }

    fn seq(&self, seq: &Seq, place: Place) -> Result<Option<Node>> {
        let inside = if seq.flow || place == Place::InFlow { Place::InFlow } else { Place::InBlock };
        let mut changed: Option<Vec<Node>> = None;
        for (index, item) in seq.items().iter().enumerate() {
            if let Some(item) = self.node(item, inside)? {
                changed.get_or_insert_with(|| seq.items().to_vec())[index] = item;
            }
        }
        Ok(changed.map(|items| seq.with_items(items).into()))
    }

    fn map(&self, map: &Map, place: Place) -> Result<Option<Node>> {
        let inside = if map.flow || place == Place::InFlow { Place::InFlow } else { Place::InBlock };
        let mut changed: Option<Vec<(Scalar, Node)>> = None;
        for (index, (key, value)) in map.entries().iter().enumerate() {
            if let Some(key) = self.key(key, place)? {
                changed.get_or_insert_with(|| map.entries().to_vec())[index].0 = key;
            }
            if let Some(value) = self.node(value, inside)? {
                changed.get_or_insert_with(|| map.entries().to_vec())[index].1 = value;
            }
        }
        // Keys that are in order are also unique.
        if !key_order::is_sorted(changed.as_deref().unwrap_or(map.entries())) {
            let entries = changed.unwrap_or_else(|| map.entries().to_vec());
            changed = Some(key_order::sort(self.without_duplicates(entries)?));
        }
        Ok(changed.map(|entries| map.with_entries(entries).into()))
    }

    fn without_duplicates(&self, entries: Vec<(Scalar, Node)>) -> Result<Vec<(Scalar, Node)>> {
        // For a few keys, comparing each with each is faster than a table.
        let is_repeat =
            |index: usize| entries[..index].iter().any(|(earlier, _)| earlier.text == entries[index].0.text);
        if entries.len() <= 16 && !(0..entries.len()).any(is_repeat) {
            return Ok(entries);
        }
        let mut indexes: FxHashMap<Text, usize> = FxHashMap::default();
        let mut unique: Vec<(Scalar, Node)> = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let first = *indexes.entry(key.text.clone()).or_insert(unique.len());
            if first == unique.len() {
                unique.push((key, value));
            } else if self.dialect == Dialect::Config {
                unique[first] = (key, value);
            } else {
                return Err(problem!("the key {} is given twice", key.text)
                    .at(&key.mark)
                    .also("first", &unique[first].0.mark));
            }
        }
        Ok(unique)
    }

    /// `place` is that of the key's mapping.
    fn key(&self, key: &Scalar, place: Place) -> Result<Option<Scalar>> {
        let text = match (key.kind(), self.dialect) {
            (Tag::Str, _) => return self.scalar(key, Place::InBlock),
            // The top mapping is read as having string keys, whatever they look like.
            (Tag::Bool | Tag::Int | Tag::Float | Tag::Timestamp, Dialect::Manifest) if place == Place::Top => {
                key.text.clone()
            }
            (Tag::Bool | Tag::Int | Tag::Float | Tag::Binary, Dialect::Config) => {
                match self.scalar(key, Place::InBlock)? {
                    Some(normal) => normal.text,
                    None => key.text.clone(),
                }
            }
            _ => return Err(problem!("the key {:?} is not a string", key.text).at(&key.mark).help("put it in quotes")),
        };
        Ok(Some(Scalar { text, tag: Tag::Str, ..key.clone() }))
    }

    fn scalar(&self, scalar: &Scalar, place: Place) -> Result<Option<Scalar>> {
        let (tag, text) = match self.tag_after_writing(scalar, place)? {
            Tag::Open | Tag::Str => (Tag::Str, self.string(scalar)?),
            Tag::Null => (Tag::Null, Some("null".into())),
            Tag::Bool if resolve::boolean(&scalar.text) == Some(true) => (Tag::Bool, Some("true".into())),
            Tag::Bool => (Tag::Bool, Some("false".into())),
            Tag::Timestamp => (Tag::Str, timestamp::json_text(&scalar.text).map(Text::from)),
            Tag::Binary => (Tag::Str, Some(binary(scalar)?)),
            Tag::Int | Tag::Float => {
                let (tag, text) = number(scalar)?;
                (tag, Some(text))
            }
        };
        let style = match scalar.style {
            Style::Folded => Style::Literal,
            style if tag == Tag::Str => style,
            _ => Style::Plain,
        };
        let text = text.filter(|text| *text != scalar.text);
        if text.is_none() && tag == scalar.tag && style == scalar.style {
            return Ok(None);
        }
        Ok(Some(Scalar { text: text.unwrap_or_else(|| scalar.text.clone()), tag, style, ..scalar.clone() }))
    }

    /// kustomize gets from nodes to JSON by writing them as YAML and reading that.
    fn tag_after_writing(&self, scalar: &Scalar, place: Place) -> Result<Tag> {
        if matches!(scalar.tag, Tag::Str | Tag::Binary) {
            return Ok(scalar.tag);
        }
        let natural = resolve::resolve(&scalar.text, self.dialect);
        if scalar.tag == Tag::Open || scalar.tag == natural {
            // Nothing cannot be written between braces, so `{a: }` comes back as `{a: ''}`.
            let gains_quotes = scalar.text.is_empty() && place == Place::InFlow && self.dialect == Dialect::Manifest;
            let is_quoted = scalar.style != Style::Plain || gains_quotes;
            return Ok(if is_quoted { Tag::Str } else { natural });
        }
        let wanted = match (scalar.tag, natural) {
            (Tag::Float, Tag::Int) => return Ok(Tag::Float),
            (Tag::Timestamp, _) if timestamp::is_valid(&scalar.text) => return Ok(Tag::Timestamp),
            (Tag::Null, _) => "null",
            (Tag::Bool, _) => "a boolean",
            (Tag::Int, _) => "an integer",
            (Tag::Timestamp, _) => "a time",
            _ => "a number",
        };
        Err(problem!("this field is {wanted}, and the text that it was given is not")
            .at(&scalar.mark)
            .help("a replacement keeps the type of its target: put the target's value in quotes"))
    }

    fn string(&self, scalar: &Scalar) -> Result<Option<Text>> {
        let is_refolded = scalar.style == Style::Folded && self.dialect == Dialect::Manifest;
        let refolded = if is_refolded { refold(&scalar.text) } else { None };
        let text = refolded.as_deref().unwrap_or(&scalar.text);
        if !self.printing || text.bytes().all(|byte| byte < 0x7F) {
            return Ok(refolded.map(Text::from));
        }
        // Go's JSON escapes only the control characters below the space.
        if text.chars().any(|c| c > ' ' && is_forbidden(c)) {
            return Err(unprintable(scalar));
        }
        if text.contains('\u{85}') {
            return Ok(Some(fold_next_lines(text).into()));
        }
        Ok(refolded.map(Text::from))
    }
}

fn unprintable(scalar: &Scalar) -> Diagnostic {
    problem!(
        "the text has a control character that kustomize and Flux cannot write (U+007F to U+009F, U+FFFE or U+FFFF)"
    )
    .at(&scalar.mark)
}

fn number(scalar: &Scalar) -> Result<(Tag, Text)> {
    if let Some(value) = resolve::integer(&scalar.text) {
        return Ok((Tag::Int, smol_str::format_smolstr!("{value}")));
    }
    let Some(value) = resolve::float(&scalar.text).filter(|value| value.is_finite()) else {
        return Err(problem!("JSON has no infinity and no NaN").at(&scalar.mark).help("put the value in quotes"));
    };
    let text = resolve::json_float_text(value);
    match resolve::integer(&text) {
        // A whole float loses its point in JSON, and is an integer from then on.
        Some(whole) => Ok((Tag::Int, whole.to_string().into())),
        None => Ok((Tag::Float, text.into())),
    }
}

fn binary(scalar: &Scalar) -> Result<Text> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(scalar.text.replace(['\r', '\n'], ""));
    let bytes = bytes.map_err(|_| problem!("the !!binary value is not base64").at(&scalar.mark))?;
    // Go's JSON gives one replacement character for each invalid byte.
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(std::iter::repeat_n(char::REPLACEMENT_CHARACTER, chunk.invalid().len()));
    }
    Ok(text.into())
}
