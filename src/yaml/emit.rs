//! From a normalized tree to the bytes that kustomize prints.

use std::ops::Range;

use super::node::{Node, Scalar};
use super::quoting::{Context, is_multiline, wanted_style};
use super::resolve::{Tag, float, float_text};
use super::scalar_writer::Writer;
use crate::parallel;

const WIDTH: usize = 80;

/// A longer key is written after a `?`, on a line of its own.
const LONGEST_SIMPLE_KEY: usize = 128;

pub fn emit(node: &Node) -> String {
    Emitter { out: Writer::new(WIDTH), spans: None }.document(node).out.text
}

/// Documents with `---` between them. Many are written on several threads.
pub fn emit_stream(nodes: &[&Node]) -> String {
    const LEAST_FOR_A_THREAD: usize = 50;
    parallel::map(nodes.iter().copied(), LEAST_FOR_A_THREAD, emit).join("---\n")
}

/// As [`emit`], with long lines left whole.
pub fn emit_unfolded(node: &Node) -> String {
    Emitter { out: Writer::new(usize::MAX), spans: None }.document(node).out.text
}

/// As [`emit`], with the bytes that each scalar took: keys and values, in the order written.
pub fn emit_with_spans(node: &Node) -> (String, Vec<(Range<usize>, &Scalar)>) {
    let emitter = Emitter { out: Writer::new(WIDTH), spans: Some(Vec::new()) }.document(node);
    (emitter.out.text, emitter.spans.unwrap_or_default())
}

struct Emitter<'a> {
    out: Writer,
    spans: Option<Vec<(Range<usize>, &'a Scalar)>>,
}

impl<'a> Emitter<'a> {
    fn document(mut self, node: &'a Node) -> Self {
        let indent = if node.is_scalar() { 2 } else { 0 };
        self.node(node, indent);
        self.out.new_line(0);
        self
    }

    /// Writes a node from the current column on. Its further lines start at `indent`.
    fn node(&mut self, node: &'a Node, indent: usize) {
        match node {
            Node::Scalar(scalar) => self.scalar(scalar, Context::Value, indent),
            Node::Seq(_) if node.is_nothing() => self.out.push("[]"),
            Node::Map(_) if node.is_nothing() => self.out.push("{}"),
            Node::Seq(seq) => {
                for (index, item) in seq.items().iter().enumerate() {
                    if index > 0 {
                        self.out.new_line(indent);
                    }
                    self.out.push("- ");
                    self.node(item, indent + 2);
                }
            }
            Node::Map(map) => {
                for (index, (key, value)) in map.entries().iter().enumerate() {
                    if index > 0 {
                        self.out.new_line(indent);
                    }
                    self.entry(key, value, indent);
                }
            }
        }
    }

    fn entry(&mut self, key: &'a Scalar, value: &'a Node, indent: usize) {
        if key.text.len() > LONGEST_SIMPLE_KEY || is_multiline(&key.text) {
            self.out.push("? ");
            self.scalar(key, Context::Value, indent + 2);
            self.out.new_line(indent);
            self.out.push(": ");
            return self.node(value, indent + 2);
        }
        self.scalar(key, Context::Key, indent);
        self.out.push(":");
        // A list's dashes stand under its key.
        let inner = if matches!(value, Node::Seq(_)) { indent } else { indent + 2 };
        if value.is_scalar() || value.is_nothing() {
            self.out.push(" ");
        } else {
            self.out.new_line(inner);
        }
        self.node(value, inner);
    }

    fn scalar(&mut self, scalar: &'a Scalar, context: Context, indent: usize) {
        let start = self.out.text.len();
        let text = scalar.text.as_str();
        match scalar.tag {
            Tag::Null | Tag::Bool | Tag::Int => self.out.push(text),
            Tag::Float => match float(text) {
                Some(value) => self.out.push(&float_text(value)),
                None => self.out.push(text),
            },
            _ => self.out.scalar(text, wanted_style(text), context, indent),
        }
        if let Some(spans) = &mut self.spans {
            spans.push((start..self.out.text.len(), scalar));
        }
    }
}
