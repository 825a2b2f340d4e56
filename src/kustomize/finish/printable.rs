//! The form in which an object is printed: normalized, without the annotations that tools use while
//! they work, and with those that `buildMetadata` asks for.

use crate::diagnostic::Result;
use crate::kustomize::kustomization::Kustomization;
use crate::kustomize::object::origin::Origin;
use crate::kustomize::object::{History, Object, check_identity, flatten_metadata};
use crate::yaml::{self, Dialect, Node};

/// The version that `managedByLabel` names: the one whose output this engine gives.
const MANAGED_BY: &str = "kustomize-v5.8.1";

const ORIGIN: &str = "config.kubernetes.io/origin";
const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";

/// The annotations that tools use while they work, after `internal.config.kubernetes.io/`.
const INTERNAL: [&str; 16] = [
    "previousKinds",
    "previousNames",
    "previousNamespaces",
    "prefixes",
    "suffixes",
    "allowNameChange",
    "allowKindChange",
    "refBy",
    "generatorBehavior",
    "needsHashSuffix",
    "path",
    "index",
    "seqindent",
    "id",
    "annotations-migration-resource-id",
    "helm-generated",
];
const LEGACY_INTERNAL: [&str; 3] = ["config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id"];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct BuildMetadata {
    origin: bool,
    transformations: bool,
    managed_by: bool,
}

impl BuildMetadata {
    pub fn of(root: &Kustomization) -> Self {
        Self {
            origin: root.asks_for("originAnnotations"),
            transformations: root.asks_for("transformerAnnotations"),
            managed_by: root.asks_for("managedByLabel"),
        }
    }

    fn drops_annotation(self, key: &str) -> bool {
        match key {
            ORIGIN => !self.origin,
            TRANSFORMATIONS => !self.transformations,
            _ => is_internal_annotation(key),
        }
    }

    fn annotations(self, history: &History) -> Vec<(&'static str, String)> {
        let mut annotations = Vec::new();
        if self.origin
            && let Some(origin) = &history.origin
        {
            annotations.push((ORIGIN, origin.annotation()));
        }
        if self.transformations && !history.transformations.is_empty() {
            annotations.push((TRANSFORMATIONS, Origin::list_annotation(&history.transformations)));
        }
        annotations
    }
}

fn is_internal_annotation(key: &str) -> bool {
    key.strip_prefix("internal.config.kubernetes.io/").is_some_and(|name| INTERNAL.contains(&name))
        || LEGACY_INTERNAL.contains(&key)
}

pub fn make_printable(object: &mut Object, metadata: BuildMetadata) -> Result<()> {
    const ANNOTATIONS: &[&str] = &["metadata", "annotations"];
    let added = metadata.annotations(&object.history);
    object.edit(|node| {
        check_identity(node)?;
        // Looking first keeps the tree shared when there is nothing to drop.
        if node.entries_at(ANNOTATIONS).iter().any(|(key, _)| metadata.drops_annotation(&key.text)) {
            node.make_map_at(ANNOTATIONS).entries_mut().retain(|(key, _)| !metadata.drops_annotation(&key.text));
        }
        for (key, value) in added {
            node.make_map_at(ANNOTATIONS).insert(key, Node::string(value));
        }
        if metadata.managed_by {
            node.make_map_at(&["metadata", "labels"]).insert("app.kubernetes.io/managed-by", Node::string(MANAGED_BY));
        }
        flatten_metadata(node, "annotations");
        *node = yaml::printed(node, Dialect::Manifest)?;
        Ok(())
    })
}
