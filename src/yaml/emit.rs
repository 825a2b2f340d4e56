//! From a normalized tree to the bytes that kustomize prints.

use std::ops::Range;

use super::node::{Node, Scalar, Style, Tag};
use super::resolve::{float, float_text, looks_typed};
use super::scalar_writer::{Context, Writer, is_multiline};
use crate::limits::STACK_BYTES;

const WIDTH: usize = 80;

/// A longer key is written after a `?`, on a line of its own.
const LONGEST_SIMPLE_KEY: usize = 128;

pub fn emit(node: &Node) -> String {
    Emitter::run(node, WIDTH, false).out.text
}

/// Documents with `---` between them. Many are written on several threads.
pub fn emit_stream(nodes: &[&Node]) -> String {
    const LEAST_FOR_A_THREAD: usize = 100;
    let write = |nodes: &[&Node]| nodes.iter().copied().map(emit).collect::<Vec<_>>().join("---\n");
    if nodes.len() <= LEAST_FOR_A_THREAD {
        return write(nodes);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let start = |share| {
            (share, std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || write(share)))
        };
        let started: Vec<_> = nodes.chunks(nodes.len().div_ceil(threads).max(LEAST_FOR_A_THREAD)).map(start).collect();
        let texts = started
            .into_iter()
            .map(|(share, thread)| thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| write(share)));
        texts.collect::<Vec<_>>().join("---\n")
    })
}

/// As [`emit`], with long lines left whole.
pub fn emit_unfolded(node: &Node) -> String {
    Emitter::run(node, usize::MAX, false).out.text
}

/// As [`emit`], with the bytes that each scalar took: keys and values, in the order written.
pub fn emit_with_spans(node: &Node) -> (String, Vec<(Range<usize>, &Scalar)>) {
    let emitter = Emitter::run(node, WIDTH, true);
    (emitter.out.text, emitter.spans.unwrap_or_default())
}

struct Emitter<'a> {
    out: Writer,
    spans: Option<Vec<(Range<usize>, &'a Scalar)>>,
}

impl<'a> Emitter<'a> {
    fn run(node: &'a Node, width: usize, with_spans: bool) -> Self {
        let mut emitter = Self { out: Writer::new(width), spans: with_spans.then(Vec::new) };
        emitter.node(node, if node.as_scalar().is_some() { 2 } else { 0 });
        emitter.out.new_line(0);
        emitter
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
        let inner = if matches!(value, Node::Seq(_)) { indent } else { indent + 2 };
        if value.as_scalar().is_some() || value.is_nothing() {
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
            Tag::Float => self.out.push(&float(text).map_or_else(|| text.to_owned(), float_text)),
            _ if text.contains('\n') => self.out.scalar(text, Style::Literal, context, indent),
            _ if looks_typed(text) => self.out.scalar(text, Style::DoubleQuoted, context, indent),
            _ => self.out.scalar(text, Style::Plain, context, indent),
        }
        if let Some(spans) = &mut self.spans {
            spans.push((start..self.out.text.len(), scalar));
        }
    }
}
