//! From text to nodes: parser events, with aliases and merge keys written out.

use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StructureStyle};
use rustc_hash::{FxHashMap, FxHashSet};

use super::breaks::LegacyBreaks;
use super::node::{Map, Node, Scalar, Seq, Style, Tag, Text};
use super::resolve::{Dialect, resolve};
use super::size::{Size, too_deep};
use crate::diagnostic::{Diagnostic, Mark, Result, SourceFile, problem};
use crate::limits;

/// Every document of a file. An empty one is a null.
pub fn parse(file: &Arc<SourceFile>, dialect: Dialect) -> Result<Vec<Node>> {
    documents(file, dialect, usize::MAX)
}

/// The first document, which is all that Go reads of a configuration file; null when there is none.
pub fn parse_one(file: &Arc<SourceFile>, dialect: Dialect) -> Result<Node> {
    Ok(documents(file, dialect, 1)?.pop().unwrap_or_else(|| Scalar::new("", Tag::Null).at(Some(&file.mark(0))).into()))
}

pub(super) fn options(emit_comments: bool) -> granit_parser::Options {
    // Where the specification and libyaml differ, Go follows libyaml.
    granit_parser::options! {
        emit_comments: emit_comments,
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
    }
}

fn documents(file: &Arc<SourceFile>, dialect: Dialect, most: usize) -> Result<Vec<Node>> {
    refuse_control_characters(file)?;
    let breaks = LegacyBreaks::new(file.text());
    let mut builder = Builder {
        file,
        dialect,
        breaks: &breaks,
        open: Vec::new(),
        anchors: FxHashMap::default(),
        total: Size::default(),
        aliased: 0,
        documents: Vec::new(),
    };
    for event in Parser::new_from_str_with_options(breaks.text(), options(false)) {
        let (event, span) = event.map_err(|error| builder.syntax_error(&error))?;
        builder.take(event, span)?;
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
    match file.text().char_indices().find(|(_, c)| is_forbidden(*c)) {
        None => Ok(()),
        Some((offset, c)) => Err(problem!("invalid YAML: a control character")
            .at(&file.mark(offset))
            .help_if((c == '\0').then_some("UTF-16 needs a byte order mark; or save the file as UTF-8"))),
    }
}

/// A collection whose end has not come yet.
struct Open {
    is_map: bool,
    flow: bool,
    mark: Mark,
    anchor: usize,
    /// A list's items, or a mapping's keys and values in turn.
    children: Vec<Node>,
    total_before: Size,
    /// The levels of collections below this one.
    height: usize,
}

struct Anchored {
    node: Node,
    size: Size,
    height: usize,
}

struct Builder<'a> {
    file: &'a Arc<SourceFile>,
    dialect: Dialect,
    breaks: &'a LegacyBreaks<'a>,
    open: Vec<Open>,
    anchors: FxHashMap<usize, Anchored>,
    total: Size,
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

    fn take(&mut self, event: Event<'_>, span: Span) -> Result<()> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                // The parser spells an absent value `~`, and a merge tells the two apart.
                let value = if matches!(style, ScalarStyle::Plain { implicit: true, .. }) { "".into() } else { value };
                let style = style_of(style);
                let text = self.breaks.restore(&value, style, span).map_or_else(|| Text::new(&value), Text::from);
                let tag = self.tag_of(&text, style, tag.as_deref());
                // A tag that is written out outranks the quotes, as in `!!int "1"`.
                let style = if matches!(tag, Tag::Str | Tag::Binary) { style } else { Style::Plain };
                let size = Size { nodes: 1, bytes: text.len() };
                let mark = self.mark(&span.start);
                self.total.grow(size, &mark)?;
                self.finish(Scalar { text, tag, style, mark: Some(mark), links: None }.into(), anchor_id, size, 0);
            }
            Event::SequenceStart { style, anchor_id, .. } => self.start(false, style, anchor_id, span)?,
            Event::MappingStart { style, anchor_id, .. } => self.start(true, style, anchor_id, span)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end()?,
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, &self.mark(&span.start))?,
            _ => {}
        }
        Ok(())
    }

    fn tag_of(&self, text: &str, style: Style, written: Option<&granit_parser::Tag>) -> Tag {
        match written.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")) {
            None if style == Style::Plain => resolve(text, self.dialect),
            Some(Some(name)) => match &*name {
                "null" => Tag::Null,
                "bool" => Tag::Bool,
                "int" => Tag::Int,
                "float" => Tag::Float,
                "timestamp" => Tag::Timestamp,
                "binary" => Tag::Binary,
                _ => Tag::Str,
            },
            _ => Tag::Str,
        }
    }

    fn start(&mut self, is_map: bool, style: StructureStyle, anchor: usize, span: Span) -> Result<()> {
        let mark = self.mark(&span.start);
        if self.open.len() >= limits::NESTING {
            return Err(too_deep(&mark));
        }
        let total_before = self.total;
        self.total.grow(Size { nodes: 1, bytes: 0 }, &mark)?;
        let flow = style == StructureStyle::Flow;
        self.open.push(Open { is_map, flow, mark, anchor, children: Vec::new(), total_before, height: 0 });
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let node = if open.is_map {
            Map::new(entries(open.children, self.dialect)?, open.flow, Some(open.mark)).into()
        } else {
            Seq::new(open.children, open.flow, Some(open.mark)).into()
        };
        let size = Size {
            nodes: self.total.nodes - open.total_before.nodes,
            bytes: self.total.bytes - open.total_before.bytes,
        };
        self.finish(node, open.anchor, size, open.height + 1);
        Ok(())
    }

    fn alias(&mut self, anchor: usize, mark: &Mark) -> Result<()> {
        let Some(Anchored { node, size, height }) = self.anchors.get(&anchor) else {
            return Err(problem!("invalid YAML: an alias stands inside the node that it refers to").at(mark));
        };
        let (node, size, height) = (node.clone(), *size, *height);
        self.aliased += size.nodes;
        if self.aliased > limits::ALIASED_NODES {
            return Err(problem!("aliases expand to more than {} nodes", limits::ALIASED_NODES).at(mark));
        }
        if self.open.len() + height > limits::NESTING {
            return Err(too_deep(mark));
        }
        self.total.grow(size, mark)?;
        self.finish(node, 0, size, height);
        Ok(())
    }

    fn finish(&mut self, node: Node, anchor: usize, size: Size, height: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, Anchored { node: node.clone(), size, height });
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.height = parent.height.max(height);
                parent.children.push(node);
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

fn is_merge_key(key: &Scalar) -> bool {
    key.text == "<<" && key.style == Style::Plain
}

fn entries(children: Vec<Node>, dialect: Dialect) -> Result<Vec<(Scalar, Node)>> {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut children = children.into_iter();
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
    if entries.iter().any(|(key, _)| is_merge_key(key)) { merge_keys(entries, dialect) } else { Ok(entries) }
}

/// Writes out `<<`. Of several merged mappings the first wins, and the mapping's own keys win over
/// all; but go-yaml v2 lets a merge override the keys that stand before it.
fn merge_keys(entries: Vec<(Scalar, Node)>, dialect: Dialect) -> Result<Vec<(Scalar, Node)>> {
    let mut taken: FxHashSet<Text> = FxHashSet::default();
    if dialect == Dialect::Manifest {
        if let Some((second, _)) = entries.iter().filter(|(key, _)| is_merge_key(key)).nth(1) {
            return Err(problem!("invalid YAML: a mapping has two << keys")
                .at(&second.mark)
                .help("write <<: [*first, *second]"));
        }
        taken.extend(entries.iter().map(|(key, _)| key.text.clone()));
    }
    let mut result = Vec::with_capacity(entries.len());
    for (key, value) in entries {
        if !is_merge_key(&key) {
            result.push((key, value));
            continue;
        }
        let sources = if let Node::Seq(seq) = &value { seq.items() } else { std::slice::from_ref(&value) };
        for source in sources {
            let map = source
                .as_map()
                .ok_or_else(|| problem!("invalid YAML: << takes a mapping or a list of mappings").at(&key.mark))?;
            result.extend(map.entries().iter().filter(|(key, _)| taken.insert(key.text.clone())).cloned());
        }
        if dialect == Dialect::Config {
            taken.clear();
        }
    }
    Ok(result)
}
