//! From text to nodes: parser events, with aliases and merge keys written out.

use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StructureStyle};
use rustc_hash::FxHashMap;

use super::breaks::LegacyBreaks;
use super::merge_keys;
use super::node::{Map, Node, Scalar, Seq, Style, Text};
use super::resolve::{Dialect, Tag, resolve};
use super::size::{Size, too_deep};
use crate::diagnostic::{Code, Diagnostic, Mark, Result, SourceFile, problem};
use crate::limits;

/// The parser's id for a node that has no anchor.
const NO_ANCHOR: usize = 0;

/// Every document of a file. An empty one is a null.
pub fn parse(file: &Arc<SourceFile>, dialect: Dialect) -> Result<Vec<Node>> {
    documents(file, dialect, usize::MAX)
}

/// The first document, which is all that Go reads of a configuration file; null when there is none.
pub fn parse_one(file: &Arc<SourceFile>, dialect: Dialect) -> Result<Node> {
    match documents(file, dialect, 1)?.pop() {
        Some(document) => Ok(document),
        None => Ok(Scalar::new("", Tag::Null).at(Some(&file.mark(0))).into()),
    }
}

/// Whether the parser gives events for comments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comments {
    Skip,
    Report,
}

pub(super) fn options(comments: Comments) -> granit_parser::Options {
    // Where the specification and libyaml differ, Go follows libyaml.
    granit_parser::options! {
        emit_comments: comments == Comments::Report,
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
    }
}

fn documents(file: &Arc<SourceFile>, dialect: Dialect, most: usize) -> Result<Vec<Node>> {
    read_documents(file, dialect, most).map_err(|error| error.code(Code::InvalidYaml))
}

fn read_documents(file: &Arc<SourceFile>, dialect: Dialect, most: usize) -> Result<Vec<Node>> {
    refuse_control_characters(file)?;
    let breaks = LegacyBreaks::new(file.text());
    let mut builder = Builder {
        file,
        dialect,
        breaks: &breaks,
        open: Vec::new(),
        children: Vec::new(),
        anchors: FxHashMap::default(),
        total: Size::default(),
        aliased: 0,
        documents: Vec::new(),
    };
    for event in Parser::new_from_str_with_options(breaks.text(), options(Comments::Skip)) {
        let (event, span) = event.map_err(|error| builder.syntax_error(&error))?;
        builder.add_event(event, span)?;
        if builder.documents.len() == most {
            break;
        }
    }
    Ok(builder.documents)
}

/// Whether Go's YAML reader refuses this character when it stands in the text unescaped.
pub(super) fn is_forbidden(c: char) -> bool {
    matches!(c, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\x7F'..='\u{84}' | '\u{86}'..='\u{9F}' | '\u{FFFE}' | '\u{FFFF}')
}

fn refuse_control_characters(file: &Arc<SourceFile>) -> Result<()> {
    // This form compiles to vector instructions, and nearly every file passes it.
    let is_ordinary = |byte: u8| (b' '..0x7F).contains(&byte) | (byte == b'\n');
    if file.text().as_bytes().chunks(256).all(|chunk| chunk.iter().fold(true, |all, byte| all & is_ordinary(*byte))) {
        return Ok(());
    }
    let Some((offset, c)) = file.text().char_indices().find(|(_, c)| is_forbidden(*c)) else { return Ok(()) };
    let mut error = problem!("invalid YAML: a control character").at(&file.mark(offset));
    if c == '\0' {
        error = error.help("UTF-16 needs a byte order mark; or save the file as UTF-8");
    }
    Err(error)
}

#[derive(Clone, Copy)]
enum Collection {
    Seq,
    Map,
}

/// A collection whose end has not come yet.
struct Open {
    collection: Collection,
    flow: bool,
    mark: Mark,
    anchor: usize,
    /// Where its children start among those of all open collections.
    first_child: usize,
    /// The size of the file so far, when this began.
    total_before: Size,
    /// The levels of collections below this one.
    height: usize,
}

#[derive(Clone)]
struct Anchored {
    node: Node,
    size: Size,
    height: usize,
}

/// Makes trees from the parser's events, and holds them to the limits as they grow.
struct Builder<'a> {
    file: &'a Arc<SourceFile>,
    dialect: Dialect,
    breaks: &'a LegacyBreaks<'a>,
    open: Vec<Open>,
    /// A list's items, or a mapping's keys and values in turn. One vector for all saves growing one for each.
    children: Vec<Node>,
    anchors: FxHashMap<usize, Anchored>,
    total: Size,
    /// How many of the nodes so far came from aliases.
    aliased: usize,
    documents: Vec<Node>,
}

impl Builder<'_> {
    fn mark(&self, marker: &granit_parser::Marker) -> Mark {
        self.file.mark(self.breaks.source_offset(marker.byte_offset().unwrap_or(0)))
    }

    fn syntax_error(&self, error: &ScanError) -> Diagnostic {
        let mark = self.mark(error.marker());
        match error.kind() {
            ErrorKind::RecursionLimitExceeded => too_deep(&mark),
            // The parser's own words would quote a character, which may be part of a secret.
            ErrorKind::UnexpectedCharacter { .. } => problem!("invalid YAML: a value cannot start with this character")
                .at(&mark)
                .help("put the value in quotes"),
            _ => problem!("invalid YAML: {}", error.info()).at(&mark),
        }
    }

    fn add_event(&mut self, event: Event<'_>, span: Span) -> Result<()> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.scalar(&value, style, tag.as_deref(), anchor_id, span)
            }
            Event::SequenceStart { style, anchor_id, .. } => self.start(Collection::Seq, style, anchor_id, span),
            Event::MappingStart { style, anchor_id, .. } => self.start(Collection::Map, style, anchor_id, span),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, &self.mark(&span.start)),
            _ => Ok(()),
        }
    }

    fn scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        written_tag: Option<&granit_parser::Tag>,
        anchor: usize,
        span: Span,
    ) -> Result<()> {
        // The parser spells an absent value `~`, and a merge tells the two apart.
        let value = if matches!(style, ScalarStyle::Plain { implicit: true, .. }) { "" } else { value };
        let style = style_of(style);
        let text = match self.breaks.restore(value, style, span) {
            Some(restored) => Text::from(restored),
            None => Text::new(value),
        };
        let tag = match written_tag {
            Some(written) => tag_of(written),
            None if style == Style::Plain => resolve(&text, self.dialect),
            None => Tag::Str,
        };
        // A tag that is written out outranks the quotes, as in `!!int "1"`.
        let style = if matches!(tag, Tag::Str | Tag::Binary) { style } else { Style::Plain };
        let size = Size { nodes: 1, bytes: text.len() };
        let mark = self.mark(&span.start);
        self.total.grow(size, &mark)?;
        self.finish(Scalar { text, tag, style, mark: Some(mark), links: None }.into(), anchor, size, 0);
        Ok(())
    }

    fn start(&mut self, collection: Collection, style: StructureStyle, anchor: usize, span: Span) -> Result<()> {
        let mark = self.mark(&span.start);
        if self.open.len() >= limits::NESTING {
            return Err(too_deep(&mark));
        }
        let total_before = self.total;
        self.total.grow(Size { nodes: 1, bytes: 0 }, &mark)?;
        let flow = style == StructureStyle::Flow;
        self.open.push(Open {
            collection,
            flow,
            mark,
            anchor,
            first_child: self.children.len(),
            total_before,
            height: 0,
        });
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let children = self.children.drain(open.first_child..);
        let node = match open.collection {
            Collection::Seq => Seq::new(children.collect(), open.flow, Some(open.mark)).into(),
            Collection::Map => Map::new(entries(children, self.dialect)?, open.flow, Some(open.mark)).into(),
        };
        let size = Size {
            nodes: self.total.nodes - open.total_before.nodes,
            bytes: self.total.bytes - open.total_before.bytes,
        };
        self.finish(node, open.anchor, size, open.height + 1);
        Ok(())
    }

    fn alias(&mut self, anchor: usize, mark: &Mark) -> Result<()> {
        let Some(Anchored { node, size, height }) = self.anchors.get(&anchor).cloned() else {
            return Err(problem!("invalid YAML: an alias stands inside the node that it refers to").at(mark));
        };

        self.aliased += size.nodes;
        if self.aliased > limits::ALIASED_NODES {
            return Err(problem!("aliases expand to more than {} nodes", limits::ALIASED_NODES).at(mark));
        }
        if self.open.len() + height > limits::NESTING {
            return Err(too_deep(mark));
        }
        self.total.grow(size, mark)?;
        self.finish(node, NO_ANCHOR, size, height);
        Ok(())
    }

    /// Gives a complete node to its parent, or ends a document with it.
    fn finish(&mut self, node: Node, anchor: usize, size: Size, height: usize) {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, Anchored { node: node.clone(), size, height });
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.height = parent.height.max(height);
                self.children.push(node);
            }
            None => self.documents.push(node),
        }
    }
}

fn style_of(style: ScalarStyle) -> Style {
    match style {
        ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
        ScalarStyle::Literal { .. } => Style::Literal,
        ScalarStyle::Folded { .. } => Style::Folded,
        _ => Style::Plain,
    }
}

/// A tag that YAML itself does not define makes a string.
fn tag_of(written: &granit_parser::Tag) -> Tag {
    match written.suffix_in_namespace("tag:yaml.org,2002:").as_deref() {
        Some("null") => Tag::Null,
        Some("bool") => Tag::Bool,
        Some("int") => Tag::Int,
        Some("float") => Tag::Float,
        Some("timestamp") => Tag::Timestamp,
        Some("binary") => Tag::Binary,
        _ => Tag::Str,
    }
}

/// Pairs up a mapping's keys and values.
fn entries(mut children: impl ExactSizeIterator<Item = Node>, dialect: Dialect) -> Result<Vec<(Scalar, Node)>> {
    let mut entries = Vec::with_capacity(children.len() / 2);
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        match key {
            Node::Scalar(key) => entries.push((key, value)),
            other => {
                return Err(problem!("invalid YAML: a key is {}", other.describe())
                    .at(other.mark())
                    .help("if this is a template such as {{ name }}, put it in quotes"));
            }
        }
    }
    merge_keys::expand(entries, dialect)
}
