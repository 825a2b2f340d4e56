//! The document tree. Collections are shared until they are changed, so a copy costs nothing.

use std::sync::Arc;

use super::resolve::{Dialect, Tag, resolve};
use crate::diagnostic::Mark;

pub type Text = smol_str::SmolStr;

#[derive(Clone, Debug)]
pub enum Node {
    Scalar(Scalar),
    Seq(Seq),
    Map(Map),
}

/// A scalar keeps its source text: `1.10` is a float, but a replacement copies all four characters.
#[derive(Clone, Debug, Default)]
pub struct Scalar {
    pub text: Text,
    pub tag: Tag,
    pub style: Style,
    pub mark: Option<Mark>,
    pub links: Option<Arc<Links>>,
}

/// What a scalar is tied to, besides its place in the tree.
#[derive(Clone, Debug, Default)]
pub struct Links {
    /// The keys of the objects whose names the text holds, in order.
    pub names: Vec<Text>,
    /// Scalars of one tree with the same group stand for one node that is in several places.
    pub group: Option<u32>,
    /// Whether the scalar was written since its group last agreed.
    pub rewritten: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
}

#[derive(Clone, Debug, Default)]
pub struct Seq {
    items: Arc<Vec<Node>>,
    /// Whether it was written between brackets.
    pub flow: bool,
    pub mark: Option<Mark>,
}

/// Entries in their written order. Keys are unique once the tree is normalized.
#[derive(Clone, Debug, Default)]
pub struct Map {
    entries: Arc<Vec<(Scalar, Node)>>,
    /// Whether it was written between braces.
    pub flow: bool,
    pub mark: Option<Mark>,
}

impl Scalar {
    pub fn new(text: impl Into<Text>, tag: Tag) -> Self {
        Self { text: text.into(), tag, ..Self::default() }
    }

    pub fn string(text: impl Into<Text>) -> Self {
        Self::new(text, Tag::Str)
    }

    pub fn at(self, mark: Option<&Mark>) -> Self {
        Self { mark: mark.cloned(), ..self }
    }

    /// The tag, with an open one decided.
    pub fn kind(&self) -> Tag {
        match (self.tag, self.style) {
            (Tag::Open, Style::Plain) => resolve(&self.text, Dialect::Manifest),
            (Tag::Open, _) => Tag::Str,
            (tag, _) => tag,
        }
    }

    /// Takes another value and keeps the quoting, as kustomize does: `81` over `"80"` is `"81"`.
    pub fn overwrite(&mut self, new: &Scalar) {
        self.rewrite(new.text.clone());
        self.tag = new.tag;
        if new.mark.is_some() {
            self.mark = new.mark.clone();
        }
    }

    /// Takes another text and keeps the type.
    pub fn rewrite(&mut self, text: impl Into<Text>) {
        self.text = text.into();
        if let Some(links) = &mut self.links
            && links.group.is_some()
        {
            Arc::make_mut(links).rewritten = true;
        }
    }

    pub fn linked_names(&self) -> &[Text] {
        self.links.as_ref().map_or(&[], |links| &links.names)
    }

    pub fn link_names(&mut self, names: Vec<Text>) {
        Arc::make_mut(self.links.get_or_insert_default()).names = names;
    }
}

impl Seq {
    pub fn items(&self) -> &[Node] {
        &self.items
    }

    pub fn items_mut(&mut self) -> &mut Vec<Node> {
        Arc::make_mut(&mut self.items)
    }

    /// A list in this one's style and position.
    pub fn with_items(&self, items: Vec<Node>) -> Self {
        Self { items: Arc::new(items), flow: self.flow, mark: self.mark.clone() }
    }

    pub(super) fn new(items: Vec<Node>, flow: bool, mark: Option<Mark>) -> Self {
        Self { items: Arc::new(items), flow, mark }
    }
}

impl Map {
    pub fn entries(&self) -> &[(Scalar, Node)] {
        &self.entries
    }

    pub fn entries_mut(&mut self) -> &mut Vec<(Scalar, Node)> {
        Arc::make_mut(&mut self.entries)
    }

    /// A mapping in this one's style and position.
    pub fn with_entries(&self, entries: Vec<(Scalar, Node)>) -> Self {
        Self::new(entries, self.flow, self.mark.clone())
    }

    pub(super) fn new(entries: Vec<(Scalar, Node)>, flow: bool, mark: Option<Mark>) -> Self {
        Self { entries: Arc::new(entries), flow, mark }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.entries.iter().position(|(name, _)| name.text == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.position(key).map(|index| &self.entries[index].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.position(key).map(|index| &mut self.entries_mut()[index].1)
    }

    pub fn get_or_insert_with(&mut self, key: &str, default: impl FnOnce() -> Node) -> &mut Node {
        let index = self.position(key).unwrap_or(self.entries.len());
        let entries = self.entries_mut();
        if index == entries.len() {
            entries.push((Scalar::string(key), default()));
        }
        &mut entries[index].1
    }

    /// The mapping at `key`, made first if something else or nothing is there.
    pub fn map_at(&mut self, key: &str) -> &mut Map {
        self.get_or_insert_with(key, Node::empty_map).make_map()
    }

    pub fn insert(&mut self, key: &str, value: impl Into<Node>) {
        *self.get_or_insert_with(key, Node::null) = value.into();
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        self.position(key).map(|index| self.entries_mut().remove(index).1)
    }
}

impl Node {
    pub fn null() -> Self {
        Scalar::new("null", Tag::Null).into()
    }

    pub fn string(text: impl Into<Text>) -> Self {
        Scalar::string(text).into()
    }

    pub fn empty_map() -> Self {
        Map::default().into()
    }

    pub fn empty_seq() -> Self {
        Seq::default().into()
    }

    pub fn mark(&self) -> Option<&Mark> {
        match self {
            Node::Scalar(Scalar { mark, .. }) | Node::Seq(Seq { mark, .. }) | Node::Map(Map { mark, .. }) => {
                mark.as_ref()
            }
        }
    }

    /// What this is, for a message.
    pub fn describe(&self) -> &'static str {
        match self {
            Node::Seq(_) => "a list",
            Node::Map(_) => "a mapping",
            Node::Scalar(scalar) => match scalar.kind() {
                Tag::Null => "null",
                Tag::Bool => "a boolean",
                Tag::Int | Tag::Float => "a number",
                Tag::Open | Tag::Timestamp | Tag::Binary | Tag::Str => "a string",
            },
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Node::Scalar(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Node::Scalar(scalar) if scalar.tag == Tag::Null)
    }

    /// Null, `{}` or `[]`.
    pub fn is_nothing(&self) -> bool {
        match self {
            Node::Scalar(_) => self.is_null(),
            Node::Seq(seq) => seq.items.is_empty(),
            Node::Map(map) => map.is_empty(),
        }
    }

    pub fn as_scalar(&self) -> Option<&Scalar> {
        match self {
            Node::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Node::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        match self {
            Node::Map(map) => Some(map),
            _ => None,
        }
    }

    /// This mapping, which takes the place of anything else that was here.
    pub fn make_map(&mut self) -> &mut Map {
        match self {
            Node::Map(map) => map,
            other => {
                *other = Node::empty_map();
                other.make_map()
            }
        }
    }

    /// The mapping at `path`. Whatever is missing or is no mapping on the way is made one.
    pub fn make_map_at(&mut self, path: &[&str]) -> &mut Map {
        let mut map = self.make_map();
        for key in path {
            map = map.map_at(key);
        }
        map
    }

    /// A scalar's source text; empty for a collection.
    pub fn text(&self) -> &str {
        self.as_scalar().map_or("", |scalar| &scalar.text)
    }

    /// A list's items; none for anything else.
    pub fn items(&self) -> &[Node] {
        match self {
            Node::Seq(seq) => seq.items(),
            _ => &[],
        }
    }

    /// A mapping's entries; none for anything else.
    pub fn entries(&self) -> &[(Scalar, Node)] {
        self.as_map().map_or(&[], Map::entries)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.get(key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.as_map_mut()?.get_mut(key)
    }

    pub fn at(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    pub fn at_mut(&mut self, path: &[&str]) -> Option<&mut Node> {
        path.iter().try_fold(self, |node, key| node.get_mut(key))
    }

    /// The text at `path`; empty when it is missing, null or a collection.
    pub fn text_at(&self, path: &[&str]) -> &str {
        match self.at(path) {
            Some(node) if !node.is_null() => node.text(),
            _ => "",
        }
    }

    /// The items of the list at `path`; none if no list is there.
    pub fn items_at(&self, path: &[&str]) -> &[Node] {
        self.at(path).map_or(&[], Node::items)
    }

    /// The entries of the mapping at `path`; none if no mapping is there.
    pub fn entries_at(&self, path: &[&str]) -> &[(Scalar, Node)] {
        self.at(path).map_or(&[], Node::entries)
    }

    /// Takes out the value at `path`, if there is one.
    pub fn remove_at(&mut self, path: &[&str]) -> Option<Node> {
        let (key, parent) = path.split_last()?;
        self.at_mut(parent)?.as_map_mut()?.remove(key)
    }

    /// Whether any scalar value, at any depth, passes `test`.
    pub fn any_value(&self, test: &mut impl FnMut(&Scalar) -> bool) -> bool {
        match self {
            Node::Scalar(scalar) => test(scalar),
            Node::Seq(seq) => seq.items.iter().any(|item| item.any_value(test)),
            Node::Map(map) => map.entries.iter().any(|(_, value)| value.any_value(test)),
        }
    }

    /// Visits every scalar value, at any depth.
    pub fn for_each_value(&self, visit: &mut impl FnMut(&Scalar)) {
        match self {
            Node::Scalar(scalar) => visit(scalar),
            Node::Seq(seq) => {
                for item in seq.items() {
                    item.for_each_value(visit);
                }
            }
            Node::Map(map) => {
                for (_, value) in map.entries() {
                    value.for_each_value(visit);
                }
            }
        }
    }

    /// Changes the scalar values that have [`Links`]. Branches without any stay shared.
    pub fn edit_linked(&mut self, edit: &mut impl FnMut(&mut Scalar)) {
        if !self.any_value(&mut |scalar| scalar.links.is_some()) {
            return;
        }
        match self {
            Node::Scalar(scalar) => edit(scalar),
            Node::Seq(seq) => {
                for item in seq.items_mut() {
                    item.edit_linked(edit);
                }
            }
            Node::Map(map) => {
                for (_, value) in map.entries_mut() {
                    value.edit_linked(edit);
                }
            }
        }
    }

    /// Whether both are the same collection in memory, and so certainly equal.
    pub fn is_shared_with(&self, other: &Node) -> bool {
        match (self, other) {
            (Node::Seq(a), Node::Seq(b)) => Arc::ptr_eq(&a.items, &b.items),
            (Node::Map(a), Node::Map(b)) => Arc::ptr_eq(&a.entries, &b.entries),
            _ => false,
        }
    }
}

/// Equality of content, for normalized trees: positions, styles and links do not count.
impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        if self.is_shared_with(other) {
            return true;
        }
        match (self, other) {
            (Node::Scalar(a), Node::Scalar(b)) => a.tag == b.tag && a.text == b.text,
            (Node::Seq(a), Node::Seq(b)) => a.items() == b.items(),
            (Node::Map(a), Node::Map(b)) => have_equal_entries(a, b),
            _ => false,
        }
    }
}

fn have_equal_entries(a: &Map, b: &Map) -> bool {
    if a.entries.len() != b.entries.len() {
        return false;
    }
    // The keys are nearly always in the same order, which saves looking each one up.
    a.entries.iter().zip(b.entries()).all(|((key, value), (other_key, other_value))| {
        if key.text == other_key.text { value == other_value } else { b.get(&key.text) == Some(value) }
    })
}

impl Default for Node {
    fn default() -> Self {
        Node::null()
    }
}

impl From<Scalar> for Node {
    fn from(scalar: Scalar) -> Self {
        Node::Scalar(scalar)
    }
}

impl From<Seq> for Node {
    fn from(seq: Seq) -> Self {
        Node::Seq(seq)
    }
}

impl From<Map> for Node {
    fn from(map: Map) -> Self {
        Node::Map(map)
    }
}

impl From<Vec<Node>> for Node {
    fn from(items: Vec<Node>) -> Self {
        Seq { items: Arc::new(items), flow: false, mark: None }.into()
    }
}

impl<K: Into<Text>> FromIterator<(K, Node)> for Node {
    fn from_iter<I: IntoIterator<Item = (K, Node)>>(entries: I) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (Scalar::string(key), value));
        Map { entries: Arc::new(entries.collect()), flow: false, mark: None }.into()
    }
}
