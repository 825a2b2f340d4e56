//! Field specs from a file of `crds`: OpenAPI definitions whose `x-kubernetes-…` extensions mark
//! the fields that hold labels, annotations and names.

use super::{Config, References, Section};
use crate::diagnostic::Result;
use crate::kustomize::field::spec::{FieldSpec, add_specs};
use crate::kustomize::object::id::Gvk;
use crate::yaml::{Node, Scalar};

/// Types that refer to one another can make the paths grow without end.
const DEEPEST_TYPE: usize = 16;

const SECTION_EXTENSIONS: [(&str, Section); 3] = [
    ("x-kubernetes-annotation", Section::CommonAnnotations),
    ("x-kubernetes-label-selector", Section::CommonLabels),
    ("x-kubernetes-identity", Section::NamePrefix),
];

pub fn read(definitions: &Node) -> Result<Config> {
    let mut config = Config::default();
    for (name, _) in definitions.entries() {
        let has = |field| properties(definitions, &name.text).iter().any(|(key, _)| key.text == field);
        let is_kind = has("kind") && has("apiVersion") && has("metadata");
        if is_kind {
            let gvk = Gvk::new("", name.text.rsplit('.').next().unwrap_or_default());
            KindReader { definitions, gvk, config: &mut config, open_types: Vec::new() }.read_type(&name.text, "")?;
        }
    }
    Ok(config)
}

fn properties<'a>(definitions: &'a Node, name: &str) -> &'a [(Scalar, Node)] {
    let Some(definition) = definitions.get(name) else { return &[] };
    let Some(schema) = definition.get("Schema").or(definition.get("schema")) else { return &[] };
    schema.entries_at(&["properties"])
}

/// Adds the specs of one kind to `config`.
struct KindReader<'a> {
    definitions: &'a Node,
    gvk: Gvk,
    config: &'a mut Config,
    /// The definitions that are being read, outermost first.
    open_types: Vec<&'a str>,
}

impl<'a> KindReader<'a> {
    /// `prefix` is the path at which the kind holds this type.
    fn read_type(&mut self, type_name: &'a str, prefix: &str) -> Result<()> {
        if self.open_types.contains(&type_name) || self.open_types.len() >= DEEPEST_TYPE {
            return Ok(());
        }
        self.open_types.push(type_name);
        for (name, property) in properties(self.definitions, type_name) {
            let path = format!("{prefix}{}", name.text);
            self.read_extensions(property, &path)?;
            if let Some(inner) = property.get("$ref") {
                self.read_type(inner.text(), &format!("{path}/"))?;
            }
        }
        self.open_types.pop();
        Ok(())
    }

    fn read_extensions(&mut self, property: &Node, path: &str) -> Result<()> {
        for (extension, section) in SECTION_EXTENSIONS {
            if property.get(extension).is_some() {
                add_specs(self.config.section_mut(section), &[FieldSpec::new(self.gvk.clone(), path)])?;
            }
        }
        let object_ref = |part: &str| property.get(&format!("x-kubernetes-object-ref-{part}")).map(Node::text);
        if let (Some(version), Some(kind)) = (object_ref("api-version"), object_ref("kind")) {
            let target = Gvk { version: version.into(), kind: kind.into(), ..Gvk::default() };
            let name_key = object_ref("name-key").unwrap_or("name");
            let field = FieldSpec::new(self.gvk.clone(), &format!("{path}/{name_key}"));
            self.config.add_references(&References { target, fields: vec![field] })?;
        }
        Ok(())
    }
}
