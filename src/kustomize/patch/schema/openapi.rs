//! Reading the OpenAPI v2 document that a kustomization's `openapi` names.

use rustc_hash::FxHashMap;

use super::{Schema, Shape, ShapeId};
use crate::diagnostic::{Result, problem};
use crate::kustomize::object::id::Gvk;
use crate::yaml::{Node, Text};

const GVK_EXTENSION: &str = "x-kubernetes-group-version-kind";

/// The built-in definitions that custom kinds refer to, and where each is found in a Deployment.
const BUILTIN_DEFINITIONS: [(&str, &[&str]); 5] = [
    ("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta", &["metadata"]),
    ("io.k8s.api.core.v1.PodTemplateSpec", &["spec", "template"]),
    ("io.k8s.api.core.v1.PodSpec", &["spec", "template", "spec"]),
    ("io.k8s.api.core.v1.Container", &["spec", "template", "spec", "containers"]),
    ("io.k8s.api.core.v1.Volume", &["spec", "template", "spec", "volumes"]),
];

pub struct Reader<'a> {
    pub schema: Schema,
    /// The shapes that a `$ref` can name.
    definitions: FxHashMap<&'a str, ShapeId>,
}

impl<'a> Reader<'a> {
    /// For a document that adds to the built-in kinds, and may refer to their definitions.
    pub fn extending_builtin() -> Self {
        let mut definitions = FxHashMap::default();
        for (name, path) in BUILTIN_DEFINITIONS {
            if let Some(shape) = shape_in_deployment(path) {
                definitions.insert(name, shape);
            }
        }
        Self { schema: Schema::builtin().clone(), definitions }
    }

    /// For a document that takes the place of the built-in kinds, which keep only their scope.
    pub fn replacing_builtin() -> Self {
        let mut schema = Schema::builtin().clone();
        schema.kinds.retain(|gvk, _| gvk.kind == "Kustomization");
        Self { schema, definitions: FxHashMap::default() }
    }

    pub fn read(&mut self, document: &'a Node) -> Result<()> {
        if document.as_map().is_none() {
            return Err(problem!("expected an OpenAPI document, found {}", document.describe()).at(document.mark()));
        }
        self.read_definitions(document);
        self.read_scopes(document);
        Ok(())
    }

    fn read_definitions(&mut self, document: &'a Node) {
        let definitions = document.entries_at(&["definitions"]);
        // Each gets its place first, because one may refer to a later one.
        for (name, _) in definitions {
            self.definitions.insert(&name.text, self.schema.add(Shape::default()));
        }
        for (name, definition) in definitions {
            let place = self.definitions[name.text.as_str()];
            if let Some(shape) = self.read_shape(definition) {
                self.schema.shapes[place] = self.schema.shapes[shape].clone();
            }
            for kind in definition.items_at(&[GVK_EXTENSION]) {
                self.schema.kinds.insert(read_gvk(kind), place);
            }
        }
    }

    /// A custom kind has no namespace unless one of the paths that serve it has one.
    fn read_scopes(&mut self, document: &Node) {
        for (path, operations) in document.entries_at(&["paths"]) {
            let Some(gvk) = operations.at(&["get", GVK_EXTENSION]).map(read_gvk) else { continue };
            if Schema::builtin().cluster_scoped.contains_key(&gvk) {
                continue;
            }
            let is_cluster_scoped = self.schema.cluster_scoped.entry(gvk).or_insert(true);
            if path.text.contains("namespaces/{namespace}") {
                *is_cluster_scoped = false;
            }
        }
    }

    fn read_shape(&mut self, node: &Node) -> Option<ShapeId> {
        let map = node.as_map()?;
        if let Some(reference) = map.get("$ref") {
            let name = reference.text().strip_prefix("#/definitions/")?;
            return self.definitions.get(name).copied();
        }
        let mut shape = Shape { merge_keys: read_merge_keys(node), ..Shape::default() };
        for (name, property) in node.entries_at(&["properties"]) {
            if let Some(field) = self.read_shape(property) {
                shape.fields.insert(name.text.clone(), field);
            }
        }
        if let Some(other_fields) = map.get("additionalProperties") {
            shape.other_fields = self.read_shape(other_fields);
        }
        if node.text_at(&["type"]) == "array"
            && let Some(items) = map.get("items")
        {
            shape.items = self.read_shape(items);
        }
        Some(self.schema.add(shape))
    }
}

/// `None` for a list that is replaced whole.
fn read_merge_keys(node: &Node) -> Option<Vec<Text>> {
    let mut strategies = node.text_at(&["x-kubernetes-patch-strategy"]).split(',');
    if !strategies.any(|strategy| strategy == "merge") {
        return None;
    }
    let keys = match node.get("x-kubernetes-list-map-keys") {
        Some(keys) => keys.items(),
        None => node.get("x-kubernetes-patch-merge-key").map(std::slice::from_ref).unwrap_or_default(),
    };
    Some(keys.iter().map(|key| key.text().into()).collect())
}

fn read_gvk(node: &Node) -> Gvk {
    Gvk {
        group: node.text_at(&["group"]).into(),
        version: node.text_at(&["version"]).into(),
        kind: node.text_at(&["kind"]).into(),
    }
}

/// The built-in shape at `path` in a Deployment; for a list, that of its items.
fn shape_in_deployment(path: &[&str]) -> Option<ShapeId> {
    let schema = Schema::builtin();
    let mut shape = *schema.kinds.get(&Gvk::new("apps/v1", "Deployment"))?;
    for field in path {
        shape = *schema.shapes[shape].fields.get(*field)?;
    }
    Some(schema.shapes[shape].items.unwrap_or(shape))
}
