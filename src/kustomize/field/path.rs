//! The dotted paths of `replacements` and `vars`, such as `spec.containers.[name=app].env.0.value`.

use super::spec::split_path;
use crate::diagnostic::{Diagnostic, Result, SourceFile, problem};
use crate::kustomize::select::pattern;
use crate::limits;
use crate::yaml::{Dialect, Node, Scalar, Style, Tag, parse_one};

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
            while let Some(piece) = (!part.ends_with(']')).then(|| pieces.next()).flatten() {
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
            let error = || {
                problem!("{part} selects no item")
                    .help("write [field=value]; brackets around a key are only for one that has a dot")
            };
            let (field, value) = inside.split_once('=').ok_or_else(error)?;
            return Ok(Step::Item { field: field.to_owned(), value: value.to_owned() });
        }
        Ok(match part.parse() {
            Ok(index) => Step::Index(index),
            Err(_) if part == "*" => Step::Every,
            Err(_) => Step::Field(part.to_owned()),
        })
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
    Ok(match (step, node) {
        (Step::Every, _) => return Err(problem!("a source is one value, so its path cannot have *")),
        _ if node.is_null() => None,
        (Step::Field(name), Node::Seq(seq)) if name == "-" => seq.items().len().checked_sub(1),
        (Step::Field(name), Node::Map(map)) => map.position(name.trim()),
        (Step::Field(name), _) => return Err(expected(&format!("a mapping with {name}"), node)),
        (Step::Index(index), Node::Seq(seq)) => Some(*index).filter(|index| *index < seq.items().len()),
        (Step::Item { field, value }, Node::Seq(seq)) => seq.items().iter().position(|item| {
            if field.is_empty() { Some(item) } else { item.get(field) }.is_some_and(|found| found.text() == value)
        }),
        (Step::Index(_) | Step::Item { .. }, _) => return Err(expected("a list", node)),
    })
}

fn is_blank(step: &Step) -> bool {
    matches!(step, Step::Field(name) if name.trim().is_empty())
}

/// The one node at a path, with values in brackets compared exactly.
pub fn get<'a>(mut node: &'a Node, steps: &[Step]) -> Result<Option<&'a Node>> {
    for step in steps.iter().filter(|step| !is_blank(step)) {
        let Some(position) = pick(node, step)? else { return Ok(None) };
        node = node.items().get(position).unwrap_or_else(|| &node.entries()[position].1);
    }
    Ok(Some(node))
}

/// As [`get`], for a change.
pub fn get_mut<'a>(node: &'a mut Node, steps: &[Step]) -> Option<&'a mut Node> {
    steps.iter().filter(|step| !is_blank(step)).try_fold(node, |node, step| match (pick(node, step).ok()??, node) {
        (position, Node::Seq(seq)) => seq.items_mut().get_mut(position),
        (position, other) => Some(&mut other.as_map_mut()?.entries_mut()[position].1),
    })
}

/// Calls `change` on every node that a target path matches, and counts them. With `blank`, what is
/// missing is made, ending in that node. Values in brackets are patterns that may match in part.
pub fn visit(
    node: &mut Node,
    steps: &[Step],
    blank: Option<&Node>,
    change: &mut dyn FnMut(&mut Node) -> Result<()>,
) -> Result<usize> {
    let Some((step, rest)) = steps.split_first() else { return change(node).map(|()| 1) };
    let made = blank.map(|blank| match rest.first() {
        None => blank.clone(),
        Some(Step::Index(_) | Step::Item { .. }) => Node::empty_seq(),
        Some(Step::Field(_) | Step::Every) => Node::empty_map(),
    });
    if node.is_null() {
        // kustomize reports success for what it makes below a null, and then drops it.
        return Ok(usize::from(blank.is_some() && *step != Step::Every));
    }
    let items = match (step, node) {
        (Step::Field(name), Node::Map(map)) => {
            let child = match made {
                Some(made) => Some(map.get_or_insert_with(name, || made)),
                None => map.get_mut(name),
            };
            return match child {
                Some(Node::Scalar(text)) if !rest.is_empty() => visit_copy(text, rest, blank),
                Some(child) => visit(child, rest, blank, change),
                None => Ok(0),
            };
        }
        (Step::Field(name), other) => return Err(expected(&format!("a mapping with {name}"), other)),
        (_, Node::Seq(seq)) => seq.items_mut(),
        (_, other) => return Err(expected("a list", other)),
    };
    match step {
        Step::Index(index) => {
            let length = items.len();
            items.extend(made.filter(|_| *index == length));
            let item =
                items.get_mut(*index).ok_or_else(|| problem!("the list has {length} items, and none at {index}"))?;
            visit(item, rest, blank, change)
        }
        Step::Item { field, value } => {
            let regex = (!pattern::is_simple(value)).then(|| pattern::compile("", value, "")).transpose()?;
            let matches = |item: &Node| {
                let text = if field.is_empty() { Some(item) } else { item.get(field) }.map(as_written);
                text.is_some_and(|text| match &regex {
                    Some(regex) => regex.is_match(&text),
                    None => {
                        value.is_empty()
                            || text
                                .char_indices()
                                .any(|(start, _)| pattern::strip_simple(value, &text[start..]).is_some())
                    }
                })
            };
            let rest = if field.is_empty() { &[] } else { rest };
            if blank.is_some() && !items.iter().any(matches) {
                let value = Node::from(Scalar::new(value, Tag::Open));
                items.push(if field.is_empty() { value } else { [(field, value)].into_iter().collect() });
            }
            items.iter_mut().filter(|item| matches(item)).map(|item| visit(item, rest, blank, change)).sum()
        }
        _ => items.iter_mut().map(|item| visit(item, rest, blank, change)).sum(),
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
