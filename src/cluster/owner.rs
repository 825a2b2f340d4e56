//! The Flux Kustomization that an object belongs to.

use serde_json::Value;

use super::client::Collection;
use super::json::text;
use crate::flux::{GROUP, Spec};
use crate::yaml::Text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    pub namespace: Text,
    pub name: Text,
}

/// The Flux Kustomizations of a namespace or, with an empty one, of all.
pub fn kustomizations(namespace: &str) -> Collection {
    Collection::new(&format!("{GROUP}/v1"), "kustomizations", namespace)
}

impl Owner {
    pub fn of_spec(spec: &Spec) -> Self {
        Self { namespace: spec.namespace.clone(), name: spec.name.clone() }
    }

    pub(super) fn of(kustomization: &Value) -> Self {
        Self {
            namespace: text(kustomization, "/metadata/namespace").into(),
            name: text(kustomization, "/metadata/name").into(),
        }
    }

    /// The one that an object's labels name.
    pub(super) fn from_labels(object: &Value) -> Option<Self> {
        let label = |name: &str| object["metadata"]["labels"][format!("{GROUP}/{name}")].as_str().map(Text::from);
        Some(Self { namespace: label("namespace")?, name: label("name")? })
    }

    /// Adds the labels by which Flux knows an object as this one's.
    pub(super) fn add_labels(&self, object: &mut Value) {
        let labels = &mut object["metadata"]["labels"];
        if labels.is_null() || labels.is_object() {
            labels[format!("{GROUP}/name")] = self.name.as_str().into();
            labels[format!("{GROUP}/namespace")] = self.namespace.as_str().into();
        }
    }

    pub(super) fn path(&self) -> String {
        kustomizations(&self.namespace).item(&self.name)
    }
}

impl std::fmt::Display for Owner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}
