//! An object as the text that Flux pastes values into, and the way back from that text to a tree.

use std::ops::Range;

use crate::diagnostic::SourceFile;
use crate::yaml::{self, Dialect, Node, Scalar};

pub struct Template<'a> {
    pub text: String,
    /// The bytes that each key and value took, in order.
    spans: Vec<(Range<usize>, &'a Scalar)>,
}

impl<'a> Template<'a> {
    pub fn of(node: &'a Node) -> Self {
        let (text, spans) = yaml::emit_with_spans(node);
        Self { text, spans }
    }

    /// The key or value that the byte at `offset` belongs to.
    pub fn scalar_at(&self, offset: usize) -> &'a Scalar {
        let started = self.spans.partition_point(|(span, _)| span.start <= offset);
        let (_, scalar) = self.spans[started.saturating_sub(1)];
        scalar
    }
}

/// The substituted text as Flux reads it. The parser's own message is of no use: it points into a
/// text that the user has never seen, and may quote a secret.
pub fn read_back(text: &str) -> Option<Node> {
    let node = yaml::parse_one(&SourceFile::with_secrecy("<after substitution>", text, true), Dialect::Config).ok()?;
    // The tree keeps its written order for the comparison, but must be one that JSON can hold.
    yaml::normalize(&node, Dialect::Config).ok()?;
    Some(node)
}
