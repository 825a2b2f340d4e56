//! The patch file: which annotation each workload gets, and how it is told from the others.
//!
//! Its patches are listed under `transformers`. There one file can hold several, they run after a Flux
//! spec's patches and components, and one whose workload a cluster lacks does nothing.

use std::collections::{BTreeMap, BTreeSet};

use crate::kustomize::{Id, Object};
use crate::review::restarts::VARIABLES_ANNOTATION;
use crate::source::short_digest;
use crate::yaml::{self, Node, Text};

/// It starts every file that `--fix` owns. The format's version is in the patch file's header.
pub const OWNER_LINE: &str = "# Written by `kubectl kustomize-watch check --fix`, which also updates and removes it.";

const HEADER: &str = "# Flux fills these variables in, so the Pods restart when one of them changes. Format 1.";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    kind: Text,
    group: Text,
    name: Text,
    /// Empty for any.
    namespace: Text,
}

/// The lines of each target's annotation.
pub type Annotations = BTreeMap<Target, BTreeSet<String>>;

impl Target {
    /// The most general one that selects `workload` and none of the `others`. A first name is the
    /// same in all clusters, whatever prefix or namespace their specs give.
    pub fn of(workload: &Object, others: &[&Object]) -> Self {
        let (first, present) = (workload.original_id(), &workload.id);
        let target = |id: &Id, namespace: &str| Self {
            kind: present.gvk.kind.clone(),
            group: present.gvk.group.clone(),
            name: id.name.clone(),
            namespace: namespace.into(),
        };
        let general = [target(first, ""), target(first, present.scope()), target(present, "")];
        let is_unique = |target: &Self| !others.iter().any(|other| target.selects(other));
        general.into_iter().find(is_unique).unwrap_or_else(|| target(present, present.scope()))
    }

    fn selects(&self, object: &Object) -> bool {
        let ids = [object.original_id(), &object.id];
        self.may_select(object)
            && ids.iter().any(|id| id.name == self.name)
            && (self.namespace.is_empty() || ids.iter().any(|id| id.scope() == self.namespace))
    }

    /// At some stage of a build that goes on above the patch's folder.
    pub fn may_select(&self, object: &Object) -> bool {
        object.id.gvk.kind == self.kind && object.ids().any(|id| id.name == self.name)
    }

    fn transformer(&self, lines: &BTreeSet<String>) -> Node {
        let Self { kind, group, name, namespace } = self;
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        let mut patch = Node::from_iter([("kind", Node::string(kind.clone()))]);
        let annotations = patch.make_map_at(&["spec", "template", "metadata", "annotations"]);
        annotations.insert(VARIABLES_ANNOTATION, Node::string(text));
        // kustomize trims a patch. The annotation must keep its last line feed, which makes Flux print it as a block.
        patch.make_map_at(&["metadata"]).insert("name", Node::string(name.clone()));
        let parts = [("group", group.to_string()), ("kind", kind.to_string()), ("name", pattern(name))];
        let parts = parts.into_iter().chain([("namespace", pattern(namespace))]).filter(|(_, text)| !text.is_empty());
        let own_name = format!("restart-{}", short_digest(format!("{group} {kind} {namespace} {name}"), 4));
        Node::from_iter([
            ("apiVersion", Node::string("builtin")),
            ("kind", Node::string("PatchTransformer")),
            ("metadata", Node::from_iter([("name", Node::string(own_name))])),
            ("target", parts.map(|(field, text)| (field, Node::string(text))).collect()),
            ("patch", Node::string(yaml::emit_unfolded(&patch))),
        ])
    }
}

/// A target's name is a regular expression.
fn pattern(name: &str) -> String {
    regex::escape(name).replace("\\-", "-")
}

pub fn file_text(annotations: &Annotations) -> String {
    let mut text = format!("{OWNER_LINE}\n{HEADER}\n");
    for (target, lines) in annotations {
        text += &format!("---\n{}", yaml::emit_unfolded(&target.transformer(lines)));
    }
    text
}
