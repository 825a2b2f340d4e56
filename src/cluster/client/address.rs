//! Where the requests for an object go.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::change::Key;
use crate::kustomize::Gvk;
use crate::yaml::Text;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The objects of one kind, in one namespace or in all.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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

impl Collection {
    pub fn new(api_version: &str, plural: &str, namespace: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.into(), version: version.into(), plural: plural.into(), namespace: namespace.into() }
    }

    pub fn path(&self) -> String {
        let mut path = group_path(&self.group, &self.version);
        if !self.namespace.is_empty() {
            path += &format!("/namespaces/{}", escaped(&self.namespace));
        }
        format!("{path}/{}", escaped(&self.plural))
    }

    pub fn item(&self, name: &str) -> String {
        format!("{}/{}", self.path(), escaped(name))
    }
}

impl Address {
    pub fn path(&self) -> String {
        self.collection.item(&self.key.name)
    }

    pub fn gvk(&self) -> Gvk {
        Gvk { group: self.key.group.clone(), version: self.collection.version.clone(), kind: self.key.kind.clone() }
    }
}
