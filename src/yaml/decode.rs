//! From nodes to typed settings, by the rules of Go's JSON decoder and with positions kept.
//!
//! Those rules: field names match in any case, and a null is the same as an absent field.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Dialect, Node, Scalar, Tag, Text, normalize, parse_one};
use crate::diagnostic::{Code, Diagnostic, Mark, Result, SourceFile, problem, suggestion};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// An unknown field, or a number where a string belongs, is an error.
    Strict,
    /// As `Strict`, and the case of a field's name counts, as it does for the API server.
    Exact,
    /// Unknown fields are passed over and scalars become strings, as in a plugin's configuration.
    Lenient,
    /// Unknown fields are passed over, and a number is still no string.
    Tolerant,
}

impl Mode {
    fn is_same_name(self, written: &str, name: &str) -> bool {
        if self == Self::Exact { written == name } else { written.eq_ignore_ascii_case(name) }
    }
}

pub trait Decode: Sized + Default {
    /// `node` is normalized, and not null.
    fn decode(node: &Node, mode: Mode) -> Result<Self>;
}

pub fn decode<T: Decode>(node: &Node, mode: Mode) -> Result<T> {
    if node.is_null() { Ok(T::default()) } else { T::decode(node, mode) }
}

/// The first document of a configuration file, normalized.
pub fn read_config(file: &Arc<SourceFile>) -> Result<Node> {
    normalize(&parse_one(file, Dialect::Config)?, Dialect::Config)
}

fn mismatch(node: &Node, wanted: &str) -> Diagnostic {
    problem!("expected {wanted}, found {}", node.describe()).at(node.mark())
}

/// The fields of a mapping, read one by one; those that are never asked for are unknown.
pub struct Fields<'a> {
    node: &'a Node,
    mode: Mode,
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    /// For a reader who deals with the [`unknown`](Self::unknown) fields.
    pub fn of(node: &'a Node, mode: Mode) -> Result<Self> {
        if node.as_map().is_none() {
            return Err(mismatch(node, "a mapping"));
        }
        Ok(Self { node, mode, known: Vec::with_capacity(32) })
    }

    /// Runs `read` on the fields of `node`.
    pub fn read<T>(node: &'a Node, mode: Mode, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut fields = Self::of(node, mode)?;
        let value = read(&mut fields)?;
        if matches!(mode, Mode::Strict | Mode::Exact)
            && let Some(key) = fields.unknown().next()
        {
            let hint = suggestion(&key.text, fields.known());
            return Err(problem!("unknown field {}", key.text).code(Code::UnknownField).at(&key.mark).help_if(hint));
        }
        Ok(value)
    }

    /// The field's value, or the default of its type if it is absent or null.
    pub fn get<T: Decode>(&mut self, name: &'static str) -> Result<T> {
        match self.node(name) {
            Some(value) => T::decode(value, self.mode),
            None => Ok(T::default()),
        }
    }

    /// The field's node, unless it is absent or null.
    pub fn node(&mut self, name: &'static str) -> Option<&'a Node> {
        self.known.push(name);
        let (_, value) = self.node.entries().iter().rfind(|(key, _)| self.mode.is_same_name(&key.text, name))?;
        if value.is_null() { None } else { Some(value) }
    }

    /// The keys that nothing has asked for so far.
    pub fn unknown(&self) -> impl Iterator<Item = &'a Scalar> {
        let keys = self.node.entries().iter().map(|(key, _)| key);
        keys.filter(|key| !self.known.iter().any(|name| self.mode.is_same_name(&key.text, name)))
    }

    /// The names that have been asked for.
    pub fn known(&self) -> impl Iterator<Item = &'static str> {
        self.known.iter().copied()
    }

    /// The mode for a field whose Go type embeds a struct. Go's YAML library makes no strings in there.
    pub fn mode_for_embedded(&self) -> Mode {
        if self.mode == Mode::Lenient { Mode::Tolerant } else { self.mode }
    }

    pub fn mark(&self) -> Option<Mark> {
        self.node.mark().cloned()
    }
}

/// A string, with its position.
impl Decode for Scalar {
    fn decode(node: &Node, mode: Mode) -> Result<Self> {
        match node {
            // Go makes the string from a float of 32 bits.
            Node::Scalar(scalar) if scalar.tag == Tag::Float && mode == Mode::Lenient => {
                let text =
                    scalar.text.parse::<f32>().map_or_else(|_| scalar.text.clone(), |float| float.to_string().into());
                Ok(Scalar::string(text).at(node.mark()))
            }
            Node::Scalar(scalar) if scalar.tag == Tag::Str || mode == Mode::Lenient => {
                Ok(Scalar::string(scalar.text.clone()).at(node.mark()))
            }
            Node::Scalar(_) => Err(mismatch(node, "a string").help("put the value in quotes")),
            _ => Err(mismatch(node, "a string")),
        }
    }
}

/// Any value, left as it is.
impl Decode for Node {
    fn decode(node: &Node, _: Mode) -> Result<Self> {
        Ok(node.clone())
    }
}

impl Decode for Text {
    fn decode(node: &Node, mode: Mode) -> Result<Self> {
        Ok(Scalar::decode(node, mode)?.text)
    }
}

impl Decode for bool {
    fn decode(node: &Node, _: Mode) -> Result<Self> {
        match node {
            Node::Scalar(scalar) if scalar.tag == Tag::Bool => Ok(scalar.text == "true"),
            _ => Err(mismatch(node, "true or false")),
        }
    }
}

impl Decode for i64 {
    fn decode(node: &Node, _: Mode) -> Result<Self> {
        if let Node::Scalar(scalar) = node
            && scalar.tag == Tag::Int
            && let Ok(value) = scalar.text.parse()
        {
            return Ok(value);
        }
        Err(mismatch(node, "an integer"))
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(node: &Node, mode: Mode) -> Result<Self> {
        T::decode(node, mode).map(Some)
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(node: &Node, mode: Mode) -> Result<Self> {
        match node {
            Node::Seq(seq) => seq.items().iter().map(|item| decode(item, mode)).collect(),
            _ => Err(mismatch(node, "a list")),
        }
    }
}

impl<T: Decode> Decode for BTreeMap<Text, T> {
    fn decode(node: &Node, mode: Mode) -> Result<Self> {
        let map = node.as_map().ok_or_else(|| mismatch(node, "a mapping"))?;
        map.entries().iter().map(|(key, value)| Ok((key.text.clone(), decode(value, mode)?))).collect()
    }
}

/// Implements [`Decode`] for a struct from the expression that reads its fields.
macro_rules! decode_fields {
    ($type:ty, |$fields:ident| $read:expr) => {
        impl $crate::yaml::decode::Decode for $type {
            fn decode(node: &$crate::yaml::Node, mode: $crate::yaml::decode::Mode) -> $crate::diagnostic::Result<Self> {
                $crate::yaml::decode::Fields::read(node, mode, |$fields| Ok($read))
            }
        }
    };
}
pub(crate) use decode_fields;
