//! How an object is named in a cluster, and where its requests go.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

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

/// The objects of one kind, in one namespace or in all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Collection {
    pub group: Text,
    pub version: Text,
    pub plural: Text,
    pub namespace: Text,
}

#[derive(Clone, Debug)]
pub struct Address {
    pub key: Key,
    pub collection: Collection,
}

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Users' text as one part of a path or a query.
pub fn escaped(text: &str) -> String {
    match text {
        "." | ".." => text.replace('.', "%2E"),
        _ => utf8_percent_encode(text, RESERVED).to_string(),
    }
}

pub fn group_path(group: &str, version: &str) -> String {
    if group.is_empty() {
        format!("/api/{}", escaped(version))
    } else {
        format!("/apis/{}/{}", escaped(group), escaped(version))
    }
}

impl Key {
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    pub fn is_namespace(&self) -> bool {
        self.is("", "Namespace")
    }

    pub fn is_definition(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    /// Whether deleting it takes data or other objects along.
    pub fn is_protected(&self) -> bool {
        self.is_namespace()
            || self.is_definition()
            || self.is("", "PersistentVolumeClaim")
            || self.is("", "PersistentVolume")
    }

    /// `namespace/name`, or the name alone.
    pub fn place(&self) -> String {
        if self.namespace.is_empty() { self.name.to_string() } else { format!("{}/{}", self.namespace, self.name) }
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.kind, self.place())
    }
}

impl Collection {
    pub fn new(api_version: &str, plural: &str, namespace: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.into(), version: version.into(), plural: plural.into(), namespace: namespace.into() }
    }

    pub fn path(&self) -> String {
        let namespace =
            if self.namespace.is_empty() { String::new() } else { format!("/namespaces/{}", escaped(&self.namespace)) };
        format!("{}{namespace}/{}", group_path(&self.group, &self.version), escaped(&self.plural))
    }

    pub fn item(&self, name: &str) -> String {
        format!("{}/{}", self.path(), escaped(name))
    }
}

impl Address {
    pub fn path(&self) -> String {
        self.collection.item(&self.key.name)
    }
}
