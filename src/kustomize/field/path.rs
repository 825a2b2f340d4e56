//! The dotted paths of `replacements` and `vars`, such as `spec.containers.[name=app].env.0.value`.
//!
//! kustomize follows them in two ways. The path of a source picks one node ([`get`]); that of a
//! target matches any number, and may create them ([`visit`]).

use regex::Regex;

use super::spec::split_path;
use crate::diagnostic::{Diagnostic, Result, SourceFile, problem};
use crate::kustomize::select::pattern;
use crate::limits;
use crate::yaml::{Dialect, Map, Node, Scalar, Style, Tag, parse_one};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Field(String),
    Index(usize),
    /// `[field=value]`; with no field, the item itself is compared.
    Item {
        field: String,
        value: String,
    },
    /// `*`
    Every,
}

/// The parts of a path. A part in brackets may hold dots.
pub fn split(path: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut pieces = split_path(path, '.').into_iter();
    while let Some(mut part) = pieces.next() {
        if part.starts_with('[') && !part.ends_with(']') {
            while !part.ends_with(']')
                && let Some(piece) = pieces.next()
            {
                part = format!("{part}.{piece}");
            }
            if !part.contains('=') {
                part = part.trim_matches(['[', ']']).to_owned();
            }
        }
        parts.push(part);
    }
    parts
}

impl Step {
    pub fn parse(part: &str) -> Result<Self> {
        if let Some(inside) = part.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let Some((field, value)) = inside.split_once('=') else {
                return Err(problem!("{part} selects no item")
                    .help("write [field=value]; brackets around a key are only for one that has a dot"));
            };
            return Ok(Step::Item { field: field.to_owned(), value: value.to_owned() });
        }
        if part == "*" {
            return Ok(Step::Every);
        }
        match part.parse() {
            Ok(index) => Ok(Step::Index(index)),
            Err(_) => Ok(Step::Field(part.to_owned())),
        }
    }
}

pub fn parse(path: &str) -> Result<Vec<Step>> {
    if path.matches('.').count() > limits::NESTING {
        return Err(problem!("the path has more than {} parts", limits::NESTING));
    }
    split(path).iter().map(|part| Step::parse(part)).collect()
}

fn expected(what: &str, node: &Node) -> Diagnostic {
    problem!("expected {what}, found {}", node.describe())
}

/// The position among `node`'s children that a step of a source path picks.
fn pick(node: &Node, step: &Step) -> Result<Option<usize>> {
    match (step, node) {
        (Step::Every, _) => Err(problem!("a source is one value, so its path cannot have *")),
        _ if node.is_null() => Ok(None),
        (Step::Field(name), Node::Seq(seq)) if name == "-" => Ok(seq.items().len().checked_sub(1)),
        (Step::Field(name), Node::Map(map)) => Ok(map.position(name.trim())),
        (Step::Field(name), _) => Err(expected(&format!("a mapping with {name}"), node)),
        (Step::Index(index), Node::Seq(seq)) if *index < seq.items().len() => Ok(Some(*index)),
        (Step::Index(_), Node::Seq(_)) => Ok(None),
        (Step::Item { field, value }, Node::Seq(seq)) => {
            let has_value = |item| compared_part(item, field).is_some_and(|found| found.text() == value);
            Ok(seq.items().iter().position(has_value))
        }
        (Step::Index(_) | Step::Item { .. }, _) => Err(expected("a list", node)),
    }
}

/// What `[field=value]` looks at in an item.
fn compared_part<'a>(item: &'a Node, field: &str) -> Option<&'a Node> {
    if field.is_empty() { Some(item) } else { item.get(field) }
}

fn is_blank(step: &Step) -> bool {
    matches!(step, Step::Field(name) if name.trim().is_empty())
}

/// The one node at a path, with values in brackets compared exactly.
pub fn get<'a>(mut node: &'a Node, steps: &[Step]) -> Result<Option<&'a Node>> {
    for step in steps.iter().filter(|step| !is_blank(step)) {
        let Some(position) = pick(node, step)? else { return Ok(None) };
        node = match node {
            Node::Seq(seq) => &seq.items()[position],
            map => &map.entries()[position].1,
        };
    }
    Ok(Some(node))
}

/// As [`get`], for a change.
pub fn get_mut<'a>(mut node: &'a mut Node, steps: &[Step]) -> Option<&'a mut Node> {
    for step in steps.iter().filter(|step| !is_blank(step)) {
        let Ok(Some(position)) = pick(node, step) else { return None };
        node = match node {
            Node::Seq(seq) => &mut seq.items_mut()[position],
            map => &mut map.as_map_mut()?.entries_mut()[position].1,
        };
    }
    Some(node)
}

/// Calls `change` on every node that a target path matches, and counts them. With `blank`, what is
/// missing is made, ending in that node. Values in brackets are patterns that may match in part.
pub fn visit(
    node: &mut Node,
    steps: &[Step],
    blank: Option<&Node>,
    change: &mut dyn FnMut(&mut Node) -> Result<()>,
) -> Result<usize> {
    Visitor { blank, change }.node(node, steps)
}

/// Each method follows one kind of step, goes on with the `rest`, and counts the nodes reached.
struct Visitor<'a> {
    blank: Option<&'a Node>,
    change: &'a mut dyn FnMut(&mut Node) -> Result<()>,
}

impl Visitor<'_> {
    fn node(&mut self, node: &mut Node, steps: &[Step]) -> Result<usize> {
        let Some((step, rest)) = steps.split_first() else {
            (self.change)(node)?;
            return Ok(1);
        };
        if node.is_null() {
            // kustomize reports success for what it makes below a null, and then drops it.
            let would_create = self.blank.is_some() && *step != Step::Every;
            return Ok(usize::from(would_create));
        }
        match (step, node) {
            (Step::Field(name), Node::Map(map)) => self.field(map, name, rest),
            (Step::Field(name), other) => Err(expected(&format!("a mapping with {name}"), other)),
            (Step::Index(index), Node::Seq(seq)) => self.index(seq.items_mut(), *index, rest),
            (Step::Item { field, value }, Node::Seq(seq)) => {
                self.matching_items(seq.items_mut(), &ItemPattern::new(field, value)?, rest)
            }
            (Step::Every, Node::Seq(seq)) => seq.items_mut().iter_mut().map(|item| self.node(item, rest)).sum(),
            (_, other) => Err(expected("a list", other)),
        }
    }

    fn field(&mut self, map: &mut Map, name: &str, rest: &[Step]) -> Result<usize> {
        let child = match self.blank {
            Some(blank) => Some(map.get_or_insert_with(name, || new_child(blank, rest))),
            None => map.get_mut(name),
        };
        match child {
            Some(Node::Scalar(text)) if !rest.is_empty() => visit_copy(text, rest, self.blank),
            Some(child) => self.node(child, rest),
            None => Ok(0),
        }
    }

    fn index(&mut self, items: &mut Vec<Node>, index: usize, rest: &[Step]) -> Result<usize> {
        let length = items.len();
        if index == length
            && let Some(blank) = self.blank
        {
            items.push(new_child(blank, rest));
        }
        let Some(item) = items.get_mut(index) else {
            return Err(problem!("the list has {length} items, and none at {index}"));
        };
        self.node(item, rest)
    }

    fn matching_items(&mut self, items: &mut Vec<Node>, pattern: &ItemPattern<'_>, rest: &[Step]) -> Result<usize> {
        // `[=value]` picks a scalar, and ends the path.
        let rest = if pattern.field.is_empty() { &[] } else { rest };
        if self.blank.is_some() && !items.iter().any(|item| pattern.matches(item)) {
            items.push(pattern.new_item());
        }
        items.iter_mut().filter(|item| pattern.matches(item)).map(|item| self.node(item, rest)).sum()
    }
}

/// What to put in a missing place so that `rest` can be followed from it.
fn new_child(blank: &Node, rest: &[Step]) -> Node {
    match rest.first() {
        None => blank.clone(),
        Some(Step::Index(_) | Step::Item { .. }) => Node::empty_seq(),
        Some(Step::Field(_) | Step::Every) => Node::empty_map(),
    }
}

/// `[field=value]` in the path of a target.
struct ItemPattern<'a> {
    field: &'a str,
    value: &'a str,
    /// Set when the value is more than a simple pattern.
    regex: Option<Regex>,
}

impl<'a> ItemPattern<'a> {
    fn new(field: &'a str, value: &'a str) -> Result<Self> {
        let regex = if pattern::is_simple(value) { None } else { Some(pattern::compile("", value, "")?) };
        Ok(Self { field, value, regex })
    }

    fn matches(&self, item: &Node) -> bool {
        let Some(part) = compared_part(item, self.field) else { return false };
        let text = as_written(part);
        match &self.regex {
            Some(regex) => regex.is_match(&text),
            None => pattern::contains_simple(self.value, &text),
        }
    }

    fn new_item(&self) -> Node {
        let value = Node::from(Scalar::new(self.value, Tag::Open));
        if self.field.is_empty() { value } else { Node::from_iter([(self.field, value)]) }
    }
}

/// kustomize looks inside a string that it reached through `*` or a pattern, and changes only a copy.
fn visit_copy(text: &Scalar, steps: &[Step], blank: Option<&Node>) -> Result<usize> {
    let file = SourceFile::embedded(text.text.as_str(), text.mark.as_ref());
    let mut copy = parse_one(&file, Dialect::Manifest)?;
    visit(&mut copy, steps, blank, &mut |_| Ok(()))
}

/// A scalar with its quotes, which is what a pattern in brackets is tried on.
fn as_written(node: &Node) -> String {
    match node.as_scalar().map(|scalar| scalar.style) {
        Some(Style::SingleQuoted) => format!("'{}'", node.text()),
        Some(Style::DoubleQuoted) => format!("\"{}\"", node.text()),
        _ => node.text().to_owned(),
    }
}
