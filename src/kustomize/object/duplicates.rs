//! Objects that are defined twice. kustomize always refuses them, and `--duplicates` offers two
//! ways to go on.

use super::Object;
use crate::diagnostic::{Code, Diagnostic, Result, problem};
use crate::yaml::{self, Dialect, KeyIndex, Node};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Duplicates {
    #[default]
    Error,
    /// Keep one copy if the two are equal.
    Identical,
    /// The first goes on through the build, so that patches find it, but is never printed or applied.
    Skip,
}

impl Duplicates {
    /// Succeeds if `copy` may be dropped.
    pub fn settle(self, first: &mut Object, copy: &Object) -> Result<()> {
        let difference = first_difference(&content(first), &content(copy));
        let error = match &difference {
            Some(path) => {
                defined_twice(first, copy).help(format!("the two differ at {}", path.trim_start_matches('.')))
            }
            None => {
                defined_twice(first, copy).help("the two are the same: remove one, or pass `--duplicates identical`")
            }
        };
        match self {
            Self::Identical if difference.is_none() => Ok(()),
            Self::Skip => {
                first.history_mut().duplicate = Some(error.help("every copy is left out"));
                Ok(())
            }
            _ => Err(error.help("`--duplicates skip` leaves it out, and goes on with the rest")),
        }
    }
}

pub fn defined_twice(first: &Object, second: &Object) -> Diagnostic {
    problem!("{} is defined twice", second.id).code(Code::DuplicateObject).at(&second.mark).also("first", &first.mark)
}

/// The object in a form where quoting and the order of keys do not count.
fn content(object: &Object) -> Node {
    yaml::normalize(&object.node, Dialect::Manifest).unwrap_or(object.node.clone())
}

/// The path of the first field in which two values differ, such as `.spec.ports[0]`.
fn first_difference(one: &Node, other: &Node) -> Option<String> {
    match (one, other) {
        (Node::Map(one), Node::Map(other)) => {
            let (own_keys, other_keys) = (KeyIndex::new(one), KeyIndex::new(other));
            for (key, value) in one.entries() {
                if let Some(rest) = child_difference(Some(value), other_keys.get(&key.text)) {
                    return Some(format!(".{}{rest}", key.text));
                }
            }
            let (added, _) = other.entries().iter().find(|(key, _)| own_keys.get(&key.text).is_none())?;
            Some(format!(".{}", added.text))
        }
        (Node::Seq(one), Node::Seq(other)) => {
            for index in 0..one.items().len().max(other.items().len()) {
                if let Some(rest) = child_difference(one.items().get(index), other.items().get(index)) {
                    return Some(format!("[{index}]{rest}"));
                }
            }
            None
        }
        _ if one == other => None,
        _ => Some(String::new()),
    }
}

/// As [`first_difference`], for a child that one side may lack.
fn child_difference(one: Option<&Node>, other: Option<&Node>) -> Option<String> {
    match (one, other) {
        (Some(one), Some(other)) => first_difference(one, other),
        _ => Some(String::new()),
    }
}
