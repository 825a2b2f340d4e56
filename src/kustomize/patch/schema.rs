//! What the build knows about kinds: which have no namespace, and which lists merge by key.
//!
//! That is the table in `schema.txt`, or the OpenAPI document of a kustomization's `openapi`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Result, problem};
use crate::kustomize::object::id::Gvk;
use crate::yaml::{Node, Text};

#[derive(Clone, Default)]
pub struct Schema {
    shapes: Vec<Shape>,
    kinds: FxHashMap<Gvk, usize>,
    cluster_scoped: FxHashMap<Gvk, bool>,
}

#[derive(Clone, Default)]
struct Shape {
    fields: FxHashMap<Text, usize>,
    /// The shape of the fields that are not listed.
    other_fields: Option<usize>,
    items: Option<usize>,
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
        Some(self.schema.position(self.shape.fields.get(name).copied().or(self.shape.other_fields)?))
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
        static BUILTIN: LazyLock<Schema> = LazyLock::new(|| Schema::from_table(include_str!("schema.txt")));
        &BUILTIN
    }

    pub fn is_cluster_scoped(&self, gvk: &Gvk) -> bool {
        self.cluster_scoped.get(gvk) == Some(&true)
    }

    pub fn root(&self, gvk: &Gvk) -> Option<Position<'_>> {
        Some(self.position(*self.kinds.get(gvk)?))
    }

    fn position(&self, shape: usize) -> Position<'_> {
        Position { schema: self, shape: &self.shapes[shape] }
    }

    fn add(&mut self, shape: Shape) -> usize {
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    fn from_table(table: &str) -> Self {
        let mut schema = Schema::default();
        let mut types: FxHashMap<&str, usize> = FxHashMap::default();
        for line in table.lines() {
            match line.split(' ').collect::<Vec<_>>().as_slice() {
                ["type", name, fields @ ..] => {
                    let mut shape = Shape::default();
                    for field in fields {
                        let (field, inner) =
                            field.split_once('=').map_or((*field, None), |(field, name)| (field, Some(types[name])));
                        let (name, keys) = field.split_once('[').unwrap_or((field, ""));
                        let merge_keys =
                            keys.strip_suffix(']').map(|keys| keys.split_terminator(',').map(Text::from).collect());
                        let list = merge_keys
                            .is_some()
                            .then(|| schema.add(Shape { items: inner, merge_keys, ..Shape::default() }));
                        shape.fields.extend(list.or(inner).map(|index| (name.into(), index)));
                    }
                    types.insert(name, schema.add(shape));
                }
                ["kinds", name, api_version, kinds @ ..] => {
                    for kind in kinds {
                        let gvk = Gvk::new(api_version, kind.trim_start_matches('*'));
                        schema.cluster_scoped.insert(gvk.clone(), kind.starts_with('*'));
                        schema.kinds.insert(gvk, types[name]);
                    }
                }
                _ => {}
            }
        }
        schema
    }

    /// The schema of an OpenAPI v2 document. The built-in kinds keep their scope, but lose their
    /// merge keys unless `with_builtin`.
    pub fn from_openapi(document: &Node, with_builtin: bool) -> Result<Self> {
        if document.as_map().is_none() {
            return Err(problem!("expected an OpenAPI document, found {}", document.describe()).at(document.mark()));
        }
        let mut schema = Schema::builtin().clone();
        schema.kinds.retain(|gvk, _| with_builtin || gvk.kind == "Kustomization");
        let definitions = document.get("definitions").map_or(&[][..], Node::entries);
        let mut named: FxHashMap<&str, usize> =
            definitions.iter().map(|(name, _)| (name.text.as_str(), schema.add(Shape::default()))).collect();
        if with_builtin {
            for (name, path) in BUILTIN_DEFINITIONS {
                if let Some(index) = builtin_shape(path) {
                    named.entry(name).or_insert(index);
                }
            }
        }
        let gvk = |node: &Node| Gvk {
            group: node.text_at(&["group"]).into(),
            version: node.text_at(&["version"]).into(),
            kind: node.text_at(&["kind"]).into(),
        };
        for (name, definition) in definitions {
            let index = named[name.text.as_str()];
            if let Some(shape) = schema.read_shape(definition, &named) {
                schema.shapes[index] = schema.shapes[shape].clone();
            }
            for kind in definition.get(GVK).map_or(&[][..], Node::items) {
                schema.kinds.insert(gvk(kind), index);
            }
        }
        for (path, operations) in document.get("paths").map_or(&[][..], Node::entries) {
            if let Some(kind) = operations
                .at(&["get", GVK])
                .map(gvk)
                .filter(|kind| !Schema::builtin().cluster_scoped.contains_key(kind))
            {
                *schema.cluster_scoped.entry(kind).or_insert(true) &= !path.text.contains("namespaces/{namespace}");
            }
        }
        Ok(schema)
    }

    fn read_shape(&mut self, node: &Node, named: &FxHashMap<&str, usize>) -> Option<usize> {
        node.as_map()?;
        if let Some(reference) = node.get("$ref") {
            return named.get(reference.text().strip_prefix("#/definitions/")?).copied();
        }
        let properties = node.get("properties").map_or(&[][..], Node::entries);
        let merges = node.text_at(&["x-kubernetes-patch-strategy"]).split(',').any(|strategy| strategy == "merge");
        let keys = node
            .get("x-kubernetes-list-map-keys")
            .map(Node::items)
            .or(node.get("x-kubernetes-patch-merge-key").map(std::slice::from_ref));
        let shape = Shape {
            fields: properties
                .iter()
                .filter_map(|(name, field)| Some((name.text.clone(), self.read_shape(field, named)?)))
                .collect(),
            other_fields: node.get("additionalProperties").and_then(|other| self.read_shape(other, named)),
            items: node
                .get("items")
                .filter(|_| node.text_at(&["type"]) == "array")
                .and_then(|items| self.read_shape(items, named)),
            merge_keys: merges.then(|| keys.unwrap_or_default().iter().map(|key| key.text().into()).collect()),
        };
        Some(self.add(shape))
    }
}

const GVK: &str = "x-kubernetes-group-version-kind";

/// The built-in definitions that custom kinds refer to, and where each is found in a Deployment.
const BUILTIN_DEFINITIONS: [(&str, &[&str]); 5] = [
    ("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta", &["metadata"]),
    ("io.k8s.api.core.v1.PodTemplateSpec", &["spec", "template"]),
    ("io.k8s.api.core.v1.PodSpec", &["spec", "template", "spec"]),
    ("io.k8s.api.core.v1.Container", &["spec", "template", "spec", "containers"]),
    ("io.k8s.api.core.v1.Volume", &["spec", "template", "spec", "volumes"]),
];

fn builtin_shape(path: &[&str]) -> Option<usize> {
    let schema = Schema::builtin();
    let root = *schema.kinds.get(&Gvk::new("apps/v1", "Deployment"))?;
    let found = path.iter().try_fold(root, |shape, field| schema.shapes[shape].fields.get(*field).copied())?;
    Some(schema.shapes[found].items.unwrap_or(found))
}
