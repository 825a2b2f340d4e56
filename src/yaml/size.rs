//! Holding trees to the limits on size and depth.

use super::node::Node;
use crate::diagnostic::{Diagnostic, Mark, Result, problem};
use crate::limits;

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub nodes: usize,
    pub bytes: usize,
}

impl Size {
    pub fn grow<'a>(&mut self, by: Size, mark: impl Into<Option<&'a Mark>>) -> Result<()> {
        self.nodes += by.nodes;
        self.bytes += by.bytes;
        if self.nodes > limits::NODES || self.bytes > limits::EXPANDED_BYTES {
            return Err(problem!(
                "the YAML is too large: over {} nodes or {} MiB",
                limits::NODES,
                limits::EXPANDED_BYTES >> 20
            )
            .at(mark));
        }
        Ok(())
    }
}

pub(super) fn too_deep<'a>(mark: impl Into<Option<&'a Mark>>) -> Diagnostic {
    problem!("mappings and lists are nested more than {} deep", limits::NESTING).at(mark)
}

/// For a tree that was changed after parsing: a patch can copy a branch into itself.
pub fn check_size(node: &Node) -> Result<()> {
    measure(node, 0, &mut Size::default())
}

fn measure(node: &Node, depth: usize, total: &mut Size) -> Result<()> {
    if depth > limits::NESTING {
        return Err(too_deep(None));
    }
    total.grow(Size { nodes: 1, bytes: node.text().len() }, None)?;
    for item in node.items() {
        measure(item, depth + 1, total)?;
    }
    for (_, value) in node.entries() {
        measure(value, depth + 1, total)?;
    }
    Ok(())
}
