//! `targetPath`. helm-controller joins it with the value to `PATH=VALUE`, and reads that as `helm --set` does.

use std::str::Chars;

use super::release::ValuesRef;
use crate::diagnostic::{Result, problem};
use crate::limits;
use crate::yaml::{Node, Scalar, Tag, Text};

/// Helm's own limit.
const LARGEST_INDEX: usize = 65_536;

pub enum Step {
    Key(Text),
    Index(usize),
}

/// There are several if the value has a comma.
pub fn assignments(reference: &ValuesRef, value: &Scalar) -> Result<Vec<(Vec<Step>, Node)>> {
    let is_quoted = ['\'', '"'].iter().any(|quote| value.text.starts_with(*quote) && value.text.ends_with(*quote));
    let text = match (reference.is_literal, is_quoted) {
        (true, _) => value.text.chars().flat_map(|c| ['\\', c]).collect(),
        (false, true) => value.text.trim_matches(['\'', '"']).to_owned(),
        (false, false) => value.text.to_string(),
    };
    let scalar = |text: &str| -> Node {
        let scalar = if reference.is_literal || is_quoted { Scalar::string(text) } else { typed(text) };
        scalar.at(value.mark.as_ref()).into()
    };
    let line = format!("{}={text}", reference.target_path);
    let mut rest = line.chars();
    let mut assignments = Vec::new();
    while !rest.as_str().is_empty() {
        assignments.push((path(&mut rest)?, list_or_scalar(&mut rest, &scalar)?));
    }
    Ok(assignments)
}

/// The text up to one of `ends`, and that one. A backslash takes the meaning from the next character.
fn until(rest: &mut Chars<'_>, ends: &[char]) -> (String, Option<char>) {
    let mut text = String::new();
    while let Some(c) = rest.next() {
        match c {
            '\\' => text.extend(rest.next()),
            _ if ends.contains(&c) => return (text, Some(c)),
            _ => text.push(c),
        }
    }
    (text, None)
}

fn path(rest: &mut Chars<'_>) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    while steps.len() < limits::NESTING {
        let (key, end) = until(rest, &['=', '[', '.', ',']);
        let follows_index = key.is_empty() && matches!(steps.last(), Some(Step::Index(_)));
        if !follows_index {
            steps.push(Step::Key(key.into()));
        }
        match end {
            Some('=') => return Ok(steps),
            Some('.') => {}
            Some('[') => match until(rest, &[']']).0.parse() {
                Ok(index) if index <= LARGEST_INDEX => steps.push(Step::Index(index)),
                _ => return Err(problem!("an index is a number up to {LARGEST_INDEX}")),
            },
            _ => return Err(problem!("a comma in the value starts a key that has no value").help("write it as `\\,`")),
        }
    }
    Err(problem!("the path has more than {} parts", limits::NESTING))
}

fn list_or_scalar(rest: &mut Chars<'_>, scalar: &impl Fn(&str) -> Node) -> Result<Node> {
    let Some(inside) = rest.as_str().strip_prefix('{') else { return Ok(scalar(&until(rest, &[',']).0)) };
    *rest = inside.chars();
    let mut items = Vec::new();
    loop {
        let (item, end) = until(rest, &[',', '}']);
        items.push(scalar(&item));
        match end {
            Some(',') => {}
            Some(_) => break,
            None => return Err(problem!("a value that starts with {{ is a list, and must end with }}")),
        }
    }
    *rest = rest.as_str().strip_prefix(',').unwrap_or(rest.as_str()).chars();
    Ok(items.into())
}

fn typed(text: &str) -> Scalar {
    match (text.to_ascii_lowercase().as_str(), text.parse::<i64>()) {
        (word @ ("true" | "false"), _) => Scalar::new(word, Tag::Bool),
        ("null", _) => Scalar::new("null", Tag::Null),
        (_, Ok(number)) if text == "0" || !text.starts_with('0') => Scalar::new(number.to_string(), Tag::Int),
        _ => Scalar::string(text),
    }
}

pub fn assign(node: &mut Node, path: &[Step], value: &Node) -> Result<()> {
    let Some((step, rest)) = path.split_first() else {
        *node = value.clone();
        return Ok(());
    };
    let blank = || match rest.first() {
        Some(Step::Index(_)) => Node::empty_seq(),
        _ => Node::empty_map(),
    };
    let child = match (step, node) {
        (Step::Key(key), Node::Map(map)) => map.get_or_insert_with(key, blank),
        (Step::Index(index), Node::Seq(seq)) => {
            let items = seq.items_mut();
            items.resize(items.len().max(index + 1), Node::null());
            if items[*index].is_null() || (matches!(rest, [Step::Key(_), ..]) && items[*index].as_map().is_none()) {
                items[*index] = blank();
            }
            &mut items[*index]
        }
        (_, other) => return Err(problem!("the path leads through {}", other.describe())),
    };
    assign(child, rest, value)
}
