//! The Flux Operator's `sync`, from which it makes a cluster's first source and Kustomization.

use serde_json::json;

use crate::diagnostic::Mark;
use crate::flux::FLUX_NAMESPACE;
use crate::yaml::{self, Node};

/// The `spec` of a FluxInstance, or `instance` in the values of its chart.
#[derive(Clone, PartialEq)]
pub struct SyncSettings {
    instance: Node,
    namespace: String,
}

impl SyncSettings {
    /// Those that are anywhere in a document. Values may stand in a HelmRelease, in a ResourceSet that
    /// makes one, or in a file of their own.
    pub fn all_in(node: &Node) -> Vec<Self> {
        let is_instance = node.text_at(&["kind"]) == "FluxInstance";
        if let Some(instance) = node.get(if is_instance { "spec" } else { "instance" })
            && !instance.text_at(&["sync", "url"]).is_empty()
        {
            let written = node.text_at(&["metadata", "namespace"]);
            let namespace = if written.is_empty() { FLUX_NAMESPACE } else { written };
            return vec![Self { instance: instance.clone(), namespace: namespace.to_owned() }];
        }
        node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).flat_map(Self::all_in).collect()
    }

    pub fn mark(&self) -> Option<&Mark> {
        self.instance.get("sync")?.mark()
    }

    fn field<'a>(&'a self, name: &str, default: &'a str) -> &'a str {
        match self.instance.text_at(&["sync", name]) {
            "" => default,
            written => written,
        }
    }

    pub fn path(&self) -> &str {
        self.field("path", "./")
    }

    pub fn url(&self) -> &str {
        self.field("url", "")
    }

    pub fn source_kind(&self) -> &str {
        self.field("kind", "GitRepository")
    }

    /// The source and the Kustomization, before their [`patches`](Self::patches).
    pub fn objects(&self) -> Vec<Node> {
        let (kind, name) = (self.source_kind(), self.field("name", &self.namespace));
        let metadata = json!({"name": name, "namespace": self.namespace});
        let reference = json!({if kind == "GitRepository" { "name" } else { "tag" }: self.field("ref", "")});
        let source = json!({
            "apiVersion": "source.toolkit.fluxcd.io/v1", "kind": kind, "metadata": metadata,
            "spec": {"url": self.url(), "ref": reference},
        });
        let kustomization = json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": metadata,
            "spec": {"interval": "10m", "prune": true, "path": self.path(), "sourceRef": {"kind": kind, "name": name}},
        });
        vec![yaml::from_json(&source), yaml::from_json(&kustomization)]
    }

    /// The patches for those two. The others are for Flux's own controllers.
    pub fn patches(&self) -> Node {
        let is_ours =
            |patch: &&Node| ["Kustomization", self.source_kind()].contains(&patch.text_at(&["target", "kind"]));
        self.instance.items_at(&["kustomize", "patches"]).iter().filter(is_ours).cloned().collect::<Vec<_>>().into()
    }
}
