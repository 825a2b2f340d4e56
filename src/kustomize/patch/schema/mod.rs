//! What the build knows about kinds: which have no namespace, and which lists merge by key.
//!
//! That is the table in `schema.txt`, or the OpenAPI document of a kustomization's `openapi`.

mod openapi;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::diagnostic::Result;
use crate::kustomize::object::id::Gvk;
use crate::yaml::{Node, Text};

#[derive(Clone, Default)]
pub struct Schema {
    shapes: Vec<Shape>,
    kinds: FxHashMap<Gvk, ShapeId>,
    cluster_scoped: FxHashMap<Gvk, bool>,
}

/// An index into a schema's `shapes`. Types may refer to one another in a circle.
type ShapeId = usize;

/// What a merge needs to know of one type.
#[derive(Clone, Default)]
struct Shape {
    fields: FxHashMap<Text, ShapeId>,
    /// The shape of the fields that are not listed.
    other_fields: Option<ShapeId>,
    items: Option<ShapeId>,
    /// Set for a list that is merged: the fields that identify an item, or none for scalars.
    merge_keys: Option<Vec<Text>>,
}

/// A place in an object of a known kind.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    schema: &'a Schema,
    shape: &'a Shape,
}

impl<'a> Position<'a> {
    pub fn field(self, name: &str) -> Option<Self> {
        let shape = self.shape.fields.get(name).copied().or(self.shape.other_fields)?;
        Some(self.schema.position(shape))
    }

    pub fn item(self) -> Option<Self> {
        Some(self.schema.position(self.shape.items?))
    }

    pub fn merge_keys(self) -> Option<&'a [Text]> {
        self.shape.merge_keys.as_deref()
    }
}

impl Schema {
    pub fn builtin() -> &'static Schema {
        static BUILTIN: LazyLock<Schema> = LazyLock::new(|| table::read(include_str!("schema.txt")));
        &BUILTIN
    }

    pub fn is_cluster_scoped(&self, gvk: &Gvk) -> bool {
        self.cluster_scoped.get(gvk) == Some(&true)
    }

    /// `None` for a kind that is not known in any version.
    pub fn is_namespaced(&self, gvk: &Gvk) -> Option<bool> {
        let in_any_version = || {
            let mut known = self.cluster_scoped.iter();
            known.find(|(known, _)| known.kind == gvk.kind && known.group == gvk.group).map(|(_, scoped)| scoped)
        };
        self.cluster_scoped.get(gvk).or_else(in_any_version).map(|is_cluster_scoped| !is_cluster_scoped)
    }

    /// The top of an object of this kind, if the kind is known.
    pub fn root(&self, gvk: &Gvk) -> Option<Position<'_>> {
        Some(self.position(*self.kinds.get(gvk)?))
    }

    fn position(&self, shape: ShapeId) -> Position<'_> {
        Position { schema: self, shape: &self.shapes[shape] }
    }

    fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    /// The schema of an OpenAPI v2 document. The built-in kinds keep their scope, but lose their
    /// merge keys unless `with_builtin`.
    pub fn from_openapi(document: &Node, with_builtin: bool) -> Result<Self> {
        let mut reader =
            if with_builtin { openapi::Reader::extending_builtin() } else { openapi::Reader::replacing_builtin() };
        reader.read(document)?;
        Ok(reader.schema)
    }
}
