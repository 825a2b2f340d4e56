//! Objects that are defined twice.

use super::Object;
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::yaml::{self, Dialect, Node};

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
        let content = |object: &Object| yaml::normalize(&object.node, Dialect::Manifest).unwrap_or(object.node.clone());
        let place = difference(&content(first), &content(copy));
        let error = match &place {
            Some(path) => twice(first, copy).help(format!("the two differ at {}", path.trim_start_matches('.'))),
            None => twice(first, copy).help("the two are the same: remove one, or pass --duplicates identical"),
        };
        match self {
            Self::Identical if place.is_none() => Ok(()),
            Self::Skip => {
                first.history_mut().duplicate = Some(error.help("every copy is left out"));
                Ok(())
            }
            _ => Err(error.help("--duplicates skip leaves it out, and goes on with the rest")),
        }
    }
}

pub fn twice(first: &Object, second: &Object) -> Diagnostic {
    problem!("{} is defined twice", second.id).at(&second.mark).also("first", &first.mark)
}

/// The path of the first field in which two values differ.
fn difference(one: &Node, other: &Node) -> Option<String> {
    let below = |step: String, one: Option<&Node>, other: Option<&Node>| match one.zip(other) {
        Some((one, other)) => difference(one, other).map(|rest| step + &rest),
        None => Some(step),
    };
    match (one, other) {
        (Node::Map(_), Node::Map(_)) => {
            let mut keys = one.entries().iter().chain(other.entries()).map(|(key, _)| &key.text);
            keys.find_map(|key| below(format!(".{key}"), one.get(key), other.get(key)))
        }
        (Node::Seq(one), Node::Seq(other)) => (0..one.items().len().max(other.items().len()))
            .find_map(|index| below(format!("[{index}]"), one.items().get(index), other.items().get(index))),
        _ => (one != other).then(String::new),
    }
}
