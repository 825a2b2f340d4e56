//! Where an object or a transformer came from, as `buildMetadata` writes it in annotations.

use std::path::Path;
use std::sync::Arc;

use super::id::{Gvk, Id};
use crate::source::{RepoUrl, clean};
use crate::yaml::{self, Node};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    /// Relative to the root of the build, or of the repository.
    path: String,
    repository: String,
    reference: String,
    /// Set for a generator or a transformer; `path` is then the file that configured it.
    configured_by: Option<Id>,
}

impl Origin {
    /// The origin of an entry of the kustomization that has this origin.
    pub fn join(&self, entry: &str) -> Self {
        if let Some(url) = RepoUrl::parse(entry) {
            let path = clean_slash_path(&url.path);
            return Self { path, repository: url.repository, reference: url.reference, configured_by: None };
        }
        let path = if self.path.is_empty() { entry.to_owned() } else { format!("{}/{entry}", self.path) };
        Self { path: clean_slash_path(&path), ..self.clone() }
    }

    /// The origin of what the plugin `by`, configured in this file, does.
    pub fn configuring(&self, by: &Id) -> Arc<Self> {
        Arc::new(Self { configured_by: Some(by.clone()), ..self.clone() })
    }

    /// As [`configuring`](Self::configuring), for a field of the kustomization file.
    pub fn builtin(&self, kind: &str) -> Arc<Self> {
        self.configuring(&Id { gvk: Gvk::new("builtin", kind), ..Id::default() })
    }

    /// The value of the origin annotation.
    pub fn annotation(&self) -> String {
        yaml::emit_unfolded(&self.to_node())
    }

    /// The value of the transformations annotation.
    pub fn list_annotation(origins: &[Arc<Origin>]) -> String {
        let items: Vec<Node> = origins.iter().map(|origin| origin.to_node()).collect();
        yaml::emit_unfolded(&items.into())
    }

    fn to_node(&self) -> Node {
        let Some(plugin) = &self.configured_by else {
            return without_empty(&[("path", &self.path), ("repo", &self.repository), ("ref", &self.reference)]);
        };
        let mut node =
            without_empty(&[("repo", &self.repository), ("ref", &self.reference), ("configuredIn", &self.path)]);
        let configured_by = without_empty(&[
            ("apiVersion", &plugin.gvk.api_version()),
            ("kind", &plugin.gvk.kind),
            ("name", &plugin.name),
            ("namespace", &plugin.namespace),
        ]);
        node.make_map().insert("configuredBy", configured_by);
        node
    }
}

/// A mapping of the fields that have a value.
fn without_empty(fields: &[(&str, &str)]) -> Node {
    fields.iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (*key, Node::string(*text))).collect()
}

/// `path` without `.` and `..` where they can go, and with forward slashes on every platform.
pub fn clean_slash_path(path: &str) -> String {
    clean(Path::new(path)).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
