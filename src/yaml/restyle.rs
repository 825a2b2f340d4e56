//! Writing a document back as go-yaml v3 does: in its own order and quoting, with its comments.
//!
//! A replacement that reaches into YAML held in a string rewrites that string this way.

use std::collections::VecDeque;
use std::sync::Arc;

use granit_parser::{Event, Parser};

use super::node::{Node, Scalar, Style};
use super::parse::{Comments, options};
use super::quoting::Context;
use super::resolve::{Dialect, Tag, resolve};
use super::scalar_writer::Writer;
use crate::diagnostic::{Mark, SourceFile};

/// `node` as text, where `source` is what it was parsed from before it was edited.
pub fn emit_as_written(node: &Node, source: &Arc<SourceFile>) -> String {
    let mut restyler = Restyler { out: Writer::new(usize::MAX), source, comments: comments(source.text()) };
    restyler.node(node, 0, Start::OnNewLine);
    restyler.comments_before(usize::MAX, 0);
    restyler.out.text
}

struct Comment {
    offset: usize,
    text: String,
    /// Whether something stands before it on its line.
    trails: bool,
    blank_line_after: bool,
}

fn comments(text: &str) -> VecDeque<Comment> {
    let mut comments = VecDeque::new();
    for (event, span) in Parser::new_from_str_with_options(text, options(Comments::Report)).map_while(Result::ok) {
        let Event::Comment { value, .. } = event else { continue };
        let Some(offset) = span.start.byte_offset() else { continue };
        let Some((before, after)) = text.split_at_checked(offset) else { continue };
        let start_of_line = before.rsplit('\n').next().unwrap_or_default();
        comments.push_back(Comment {
            offset,
            text: format!("#{value}"),
            trails: !start_of_line.trim().is_empty(),
            blank_line_after: after.lines().nth(1).is_some_and(|line| line.trim().is_empty()),
        });
    }
    comments
}

/// Where the first item or key of a block collection goes.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    OnNewLine,
    AfterDash,
}

struct Restyler<'a> {
    out: Writer,
    source: &'a Arc<SourceFile>,
    comments: VecDeque<Comment>,
}

impl Restyler<'_> {
    /// Ends the line, writes the comments that stood before `offset`, and goes to `indent`.
    fn comments_before(&mut self, offset: usize, indent: usize) {
        while let Some(comment) = self.comments.pop_front_if(|comment| comment.offset < offset) {
            if comment.trails && !self.out.text.ends_with('\n') {
                self.out.push(" ");
            } else {
                self.out.new_line(indent);
            }
            self.out.push(&comment.text);
            if !comment.trails && comment.blank_line_after {
                self.out.new_line(0);
                self.out.text.push('\n');
            }
        }
        self.out.new_line(indent);
    }

    /// Starts the line of the node at `mark`. One that came from another file has no comments.
    fn start_line(&mut self, mark: Option<&Mark>, indent: usize) {
        let offset = match mark {
            Some(mark) if mark.is_in(self.source) => mark.offset(),
            _ => 0,
        };
        self.comments_before(offset, indent);
    }

    fn node(&mut self, node: &Node, indent: usize, start: Start) {
        match node {
            Node::Scalar(scalar) => self.scalar(scalar, Context::Value, indent),
            _ if !is_block(node) => self.flow(node),
            Node::Seq(seq) => {
                for (index, item) in seq.items().iter().enumerate() {
                    if index > 0 || start == Start::OnNewLine {
                        self.start_line(item.mark(), indent);
                    }
                    self.out.push(if is_blank(item) { "-" } else { "- " });
                    self.node(item, indent + 2, Start::AfterDash);
                }
            }
            Node::Map(map) => {
                for (index, (key, value)) in map.entries().iter().enumerate() {
                    if index > 0 || start == Start::OnNewLine {
                        self.start_line(key.mark.as_ref(), indent);
                    }
                    self.scalar(key, Context::Key, indent);
                    self.out.push(if is_block(value) || is_blank(value) { ":" } else { ": " });
                    let inner = if matches!(value, Node::Seq(_)) { indent } else { indent + 2 };
                    self.node(value, inner, Start::OnNewLine);
                }
            }
        }
    }

    fn flow(&mut self, node: &Node) {
        match node {
            Node::Scalar(scalar) => self.scalar(scalar, Context::Flow, 0),
            Node::Seq(seq) => {
                self.out.push("[");
                for (index, item) in seq.items().iter().enumerate() {
                    if index > 0 {
                        self.out.push(", ");
                    }
                    self.flow(item);
                }
                self.out.push("]");
            }
            Node::Map(map) => {
                self.out.push("{");
                for (index, (key, value)) in map.entries().iter().enumerate() {
                    if index > 0 {
                        self.out.push(", ");
                    }
                    self.scalar(key, Context::Flow, 0);
                    self.out.push(": ");
                    self.flow(value);
                }
                self.out.push("}");
            }
        }
    }

    fn scalar(&mut self, scalar: &Scalar, context: Context, indent: usize) {
        let natural = resolve(&scalar.text, Dialect::Manifest);
        if scalar.tag != natural {
            self.out.push(match scalar.tag {
                Tag::Null => "!!null ",
                Tag::Bool => "!!bool ",
                Tag::Int => "!!int ",
                Tag::Float => "!!float ",
                Tag::Timestamp => "!!timestamp ",
                Tag::Binary => "!!binary ",
                Tag::Open | Tag::Str => "",
            });
        }
        let style = match scalar.style {
            Style::Plain if scalar.text.contains('\n') => Style::Literal,
            Style::Plain if scalar.tag == Tag::Str && natural != Tag::Str => Style::DoubleQuoted,
            style => style,
        };
        self.out.scalar(&scalar.text, style, context, indent);
    }
}

fn is_block(node: &Node) -> bool {
    match node {
        Node::Scalar(_) => false,
        Node::Seq(seq) => !seq.flow && !seq.items().is_empty(),
        Node::Map(map) => !map.flow && !map.is_empty(),
    }
}

/// A value that was left out, as in `key:`.
fn is_blank(node: &Node) -> bool {
    node.is_null() && node.text().is_empty()
}
