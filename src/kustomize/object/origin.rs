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
        let (mut origin, path) = match RepoUrl::parse(entry) {
            Some(url) => (Self { repository: url.repository, reference: url.reference, ..Self::default() }, url.path),
            None if self.path.is_empty() => (self.clone(), entry.to_owned()),
            None => (self.clone(), format!("{}/{entry}", self.path)),
        };
        origin.path = clean(Path::new(&path)).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        origin
    }

    /// The origin of what the plugin `by`, configured in this file, does.
    pub fn configuring(&self, by: &Id) -> Arc<Self> {
        Arc::new(Self { configured_by: Some(by.clone()), ..self.clone() })
    }

    /// As [`configuring`](Self::configuring), for a field of the kustomization file.
    pub fn builtin(&self, kind: &str) -> Arc<Self> {
        self.configuring(&Id { gvk: Gvk::new("builtin", kind), ..Id::default() })
    }

    pub fn annotation(&self) -> String {
        yaml::emit_unfolded(&self.to_node())
    }

    pub fn list_annotation(origins: &[Arc<Origin>]) -> String {
        yaml::emit_unfolded(&origins.iter().map(|origin| origin.to_node()).collect::<Vec<_>>().into())
    }

    fn to_node(&self) -> Node {
        let given = |fields: &[(&str, &str)]| {
            fields
                .iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(key, text)| (*key, Node::string(*text)))
                .collect::<Node>()
        };
        let (path, configured_in) = if self.configured_by.is_some() { ("", &*self.path) } else { (&*self.path, "") };
        let mut node = given(&[
            ("path", path),
            ("repo", &self.repository),
            ("ref", &self.reference),
            ("configuredIn", configured_in),
        ]);
        if let Some(by) = &self.configured_by {
            let by = given(&[
                ("apiVersion", &by.gvk.api_version()),
                ("kind", &by.gvk.kind),
                ("name", &by.name),
                ("namespace", &by.namespace),
            ]);
            node.make_map().insert("configuredBy", by);
        }
        node
    }
}
