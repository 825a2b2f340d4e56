//! The trip through JSON that Go's tools give every object, and what it does to the values.
//!
//! A normalized tree has unique string keys in output order, and only nulls, booleans, numbers and
//! strings, each in its JSON spelling.

use base64::Engine;
use rustc_hash::FxHashMap;

use super::key_order;
use super::node::{Map, Node, Scalar, Style, Tag, Text};
use super::parse::is_forbidden;
use super::resolve::{self, Dialect};
use crate::diagnostic::{Diagnostic, Result, problem};

pub fn normalize(node: &Node, dialect: Dialect) -> Result<Node> {
    Trip { dialect, printing: false }.run(node)
}

/// As [`normalize`], and on through the YAML reader that Go uses to turn that JSON into output.
pub fn printed(node: &Node, dialect: Dialect) -> Result<Node> {
    Trip { dialect, printing: true }.run(node)
}

/// A normalized tree that strings were added to, with its keys in order again.
pub fn sorted(node: &Node) -> Node {
    // Nothing in such a tree can be refused.
    normalize(node, Dialect::Config).unwrap_or_else(|_| node.clone())
}

struct Trip {
    dialect: Dialect,
    printing: bool,
}

/// The steps give `None` for what is normal already, so that it stays shared.
impl Trip {
    fn run(self, node: &Node) -> Result<Node> {
        Ok(self.node(node, false, 0)?.unwrap_or_else(|| node.clone()))
    }

    fn node(&self, node: &Node, in_flow: bool, depth: usize) -> Result<Option<Node>> {
        match node {
            Node::Scalar(scalar) => Ok(self.scalar(scalar, in_flow)?.map(Node::from)),
            Node::Map(map) => self.map(map, in_flow || map.flow, depth),
            Node::Seq(seq) => {
                let mut changed: Option<Vec<Node>> = None;
                for (index, item) in seq.items().iter().enumerate() {
                    if let Some(item) = self.node(item, in_flow || seq.flow, depth + 1)? {
                        changed.get_or_insert_with(|| seq.items().to_vec())[index] = item;
                    }
                }
                Ok(changed.map(|items| seq.with_items(items).into()))
            }
        }
    }

    fn map(&self, map: &Map, in_flow: bool, depth: usize) -> Result<Option<Node>> {
        let mut changed: Option<Vec<(Scalar, Node)>> = None;
        for (index, (key, value)) in map.entries().iter().enumerate() {
            if let Some(key) = self.key(key, depth)? {
                changed.get_or_insert_with(|| map.entries().to_vec())[index].0 = key;
            }
            if let Some(value) = self.node(value, in_flow, depth + 1)? {
                changed.get_or_insert_with(|| map.entries().to_vec())[index].1 = value;
            }
        }
        if !key_order::is_sorted(changed.as_deref().unwrap_or(map.entries())) {
            let entries = changed.unwrap_or_else(|| map.entries().to_vec());
            changed = Some(key_order::sort(self.without_duplicates(entries)?));
        }
        Ok(changed.map(|entries| map.with_entries(entries).into()))
    }

    fn without_duplicates(&self, entries: Vec<(Scalar, Node)>) -> Result<Vec<(Scalar, Node)>> {
        let repeats = |(index, (key, _)): (usize, &(Scalar, Node))| {
            entries[..index].iter().any(|(earlier, _)| earlier.text == key.text)
        };
        if entries.len() <= 16 && !entries.iter().enumerate().any(repeats) {
            return Ok(entries);
        }
        let mut places: FxHashMap<Text, usize> = FxHashMap::default();
        let mut unique: Vec<(Scalar, Node)> = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            match *places.entry(key.text.clone()).or_insert(unique.len()) {
                index if index == unique.len() => unique.push((key, value)),
                index if self.dialect == Dialect::Config => unique[index] = (key, value),
                index => {
                    return Err(problem!("the key {} is given twice", key.text)
                        .at(&key.mark)
                        .also("first", &unique[index].0.mark));
                }
            }
        }
        Ok(unique)
    }

    fn key(&self, key: &Scalar, depth: usize) -> Result<Option<Scalar>> {
        let text = match key.kind() {
            Tag::Str => return self.scalar(key, false),
            // The top mapping is read as having string keys, whatever they look like.
            Tag::Bool | Tag::Int | Tag::Float | Tag::Timestamp if self.dialect == Dialect::Manifest && depth == 0 => {
                key.text.clone()
            }
            Tag::Bool | Tag::Int | Tag::Float | Tag::Binary if self.dialect == Dialect::Config => {
                self.scalar(key, false)?.map_or_else(|| key.text.clone(), |key| key.text)
            }
            _ => return Err(problem!("the key {:?} is not a string", key.text).at(&key.mark).help("put it in quotes")),
        };
        Ok(Some(Scalar { text, tag: Tag::Str, ..key.clone() }))
    }

    fn scalar(&self, scalar: &Scalar, in_flow: bool) -> Result<Option<Scalar>> {
        let (tag, text) = match self.tag_after_writing(scalar, in_flow)? {
            Tag::Open | Tag::Str => (Tag::Str, self.string(scalar)?),
            Tag::Null => (Tag::Null, Some("null".into())),
            Tag::Bool => {
                (Tag::Bool, Some(if resolve::boolean(&scalar.text) == Some(true) { "true" } else { "false" }.into()))
            }
            Tag::Timestamp => (Tag::Str, resolve::timestamp(&scalar.text).map(Text::from)),
            Tag::Binary => (Tag::Str, Some(binary(scalar)?)),
            Tag::Int | Tag::Float => number(scalar).map(|(tag, text)| (tag, Some(text)))?,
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
    fn tag_after_writing(&self, scalar: &Scalar, in_flow: bool) -> Result<Tag> {
        if matches!(scalar.tag, Tag::Str | Tag::Binary) {
            return Ok(scalar.tag);
        }
        let natural = resolve::resolve(&scalar.text, self.dialect);
        if scalar.tag == Tag::Open || scalar.tag == natural {
            // Nothing cannot be written between braces, so `{a: }` comes back as `{a: ''}`.
            let is_quoted =
                scalar.style != Style::Plain || scalar.text.is_empty() && in_flow && self.dialect == Dialect::Manifest;
            return Ok(if is_quoted { Tag::Str } else { natural });
        }
        let wanted = match (scalar.tag, natural) {
            (Tag::Float, Tag::Int) => return Ok(Tag::Float),
            (Tag::Timestamp, _) if resolve::timestamp(&scalar.text).is_some() => return Ok(Tag::Timestamp),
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
        let refolded = (scalar.style == Style::Folded && self.dialect == Dialect::Manifest)
            .then(|| refold(&scalar.text))
            .flatten();
        let text = refolded.as_deref().unwrap_or(&scalar.text);
        if !self.printing || text.bytes().all(|byte| byte < 0x7F) {
            return Ok(refolded.map(Text::from));
        }
        // Go's JSON escapes only the control characters below the space.
        if text.chars().any(|c| c > ' ' && is_forbidden(c)) {
            return Err(unprintable(scalar));
        }
        Ok(if text.contains('\u{85}') { Some(fold_next_lines(text)) } else { refolded }.map(Text::from))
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
    let value = resolve::float(&scalar.text).filter(|value| value.is_finite());
    let value = value
        .ok_or_else(|| problem!("JSON has no infinity and no NaN").at(&scalar.mark).help("put the value in quotes"))?;
    let text = resolve::json_float_text(value);
    // A whole float loses its point in JSON, and is an integer from then on.
    Ok(resolve::integer(&text)
        .map_or_else(|| (Tag::Float, text.as_str().into()), |whole| (Tag::Int, whole.to_string().into())))
}

fn binary(scalar: &Scalar) -> Result<Text> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(scalar.text.replace(['\r', '\n'], ""));
    let bytes = bytes.map_err(|_| problem!("the !!binary value is not base64").at(&scalar.mark))?;
    // Go's JSON gives one replacement character for each invalid byte.
    let pieces =
        bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| '\u{FFFD}')));
    Ok(pieces.collect())
}

/// JSON leaves NEL raw, and the YAML reader folds it like a line break inside quotes.
fn fold_next_lines(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((line, after)) = rest.split_once('\u{85}') {
        folded += line.trim_end_matches(' ');
        rest = after.trim_start_matches([' ', '\u{85}']);
        match after[..after.len() - rest.len()].matches('\u{85}').count() {
            0 => folded.push(' '),
            more => folded.extend(std::iter::repeat_n('\n', more)),
        }
    }
    folded + rest
}

/// The value of a `>` block after go-yaml has written it and read it again.
///
/// To keep a line break from folding, the writer doubles it. It should look at the next line to
/// decide, and looks at the first one, so breaks are gained before indented lines or else lost.
fn refold(text: &str) -> Option<String> {
    if !super::quoting::fits_block(text) {
        return None;
    }
    let is_indented = |line: &str| line.starts_with(' ');
    let doubles = !is_indented(text.trim_start_matches('\n'));
    let mut result = String::with_capacity(text.len() + 8);
    let mut rest = text;
    while let Some(end) = rest.find('\n') {
        let (line, next) = (&rest[..end], rest[end..].trim_start_matches('\n'));
        let mut breaks = rest.len() - end - next.len();
        result += line;
        if !line.is_empty() && !is_indented(line) {
            match (doubles, next.is_empty(), is_indented(next)) {
                (true, true, _) if breaks > 1 => breaks += 1,
                (true, false, true) => breaks += 1,
                (false, false, false) => breaks -= 1,
                _ => {}
            }
        }
        result += &if breaks == 0 { " ".to_owned() } else { "\n".repeat(breaks) };
        rest = next;
    }
    Some(result + rest)
}
