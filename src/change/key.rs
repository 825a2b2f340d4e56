//! How an object is named in a cluster.

use serde::{Deserialize, Serialize};

use crate::kustomize::Id;
use crate::yaml::Text;

/// An object's identity. It has no version, since all versions of a kind are the same objects.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub group: Text,
    pub kind: Text,
    /// Empty for a kind that has none.
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub namespace: Text,
    pub name: Text,
}

/// The kind nearly always settles the group, and every object is hashed several times in a cycle.
impl std::hash::Hash for Key {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(self.kind.as_bytes());
        state.write(self.namespace.as_bytes());
        state.write(self.name.as_bytes());
    }
}

impl Key {
    pub fn new(group: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self { group: group.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// With the namespace as it is written.
    pub fn of(id: &Id) -> Self {
        Self::new(&id.gvk.group, &id.gvk.kind, if id.cluster_scoped { "" } else { &id.namespace }, &id.name)
    }

    /// Another object of the same kind and namespace.
    pub fn with_name(&self, name: &str) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    pub fn is_namespace(&self) -> bool {
        self.is("", "Namespace")
    }

    pub fn is_crd(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    /// `namespace/name`, or the name alone.
    pub fn qualified_name(&self) -> String {
        if self.namespace.is_empty() { self.name.to_string() } else { format!("{}/{}", self.namespace, self.name) }
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.kind, self.qualified_name())
    }
}
