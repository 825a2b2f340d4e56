//! The values of a release: `valuesFrom` in order, and then `values`.

use super::release::ValuesRef;
use super::target_path::{self, Step};
use crate::diagnostic::{Result, problem};
use crate::yaml::{self, Dialect, Node, Scalar};

pub struct Values {
    so_far: Node,
    inline: Node,
}

/// Mappings are joined, and all else is replaced.
pub fn merge(base: &mut Node, later: &Node) {
    if base.as_map().is_none() || later.as_map().is_none() {
        *base = later.clone();
        return;
    }
    for (key, value) in later.entries() {
        merge(base.make_map().get_or_insert_with(&key.text, Node::null), value);
    }
}

impl Values {
    pub fn new(inline: Option<&Node>) -> Self {
        let inline = inline.filter(|values| values.as_map().is_some()).cloned();
        Self { so_far: Node::empty_map(), inline: inline.unwrap_or_else(Node::empty_map) }
    }

    /// A file of values.
    pub fn add(&mut self, document: &Node) -> Result<()> {
        match document {
            Node::Map(_) => merge(&mut self.so_far, &yaml::normalize(document, Dialect::Config)?),
            _ if document.is_null() => {}
            _ => return Err(problem!("values are a mapping, and not {}", document.describe()).at(document.mark())),
        }
        Ok(())
    }

    /// helm-controller first merges the inline values in, and does so again at the end. They win, unless
    /// the path leads into a mapping or a list of theirs that the first merge has shared and not copied.
    pub fn set(&mut self, reference: &ValuesRef, value: &Scalar) -> Result<()> {
        let before = self.so_far.clone();
        merge(&mut self.so_far, &self.inline);
        for (path, value) in target_path::assignments(reference, value)? {
            target_path::assign(&mut self.so_far, &path, &value)?;
            if leads_into_shared(&before, &self.inline, &path) {
                target_path::assign(&mut self.inline, &path, &value)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Node {
        merge(&mut self.so_far, &self.inline);
        yaml::sorted(&self.so_far)
    }
}

fn leads_into_shared(before: &Node, inline: &Node, path: &[Step]) -> bool {
    let [Step::Key(key), rest @ ..] = path else { return false };
    match (inline.get(key), rest) {
        (Some(Node::Seq(list)), [Step::Index(index), ..]) => *index < list.items().len(),
        (Some(inner @ Node::Map(_)), [_, ..]) => match before.get(key) {
            Some(earlier @ Node::Map(_)) => leads_into_shared(earlier, inner, rest),
            _ => true,
        },
        _ => false,
    }
}
