//! An object on its way through the build, with what kustomize keeps in hidden annotations as
//! typed fields beside it.

pub mod duplicates;
pub mod id;
pub mod manifest;
pub mod origin;
pub mod set;

use std::sync::Arc;

use self::id::{Gvk, Id};
use self::origin::Origin;
use crate::diagnostic::{Diagnostic, Mark, Result, problem};
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::patch::schema::Schema;
use crate::yaml::{Dialect, Links, Map, Node, Scalar, Style, Tag, Text, resolve};

/// Shared until it is changed: two objects that are the same in memory are certainly equal.
#[derive(Clone, Debug)]
pub struct Object(Arc<Parts>);

#[derive(Clone, Debug)]
pub struct Parts {
    pub node: Node,
    pub id: Id,
    /// Where the object was defined.
    pub mark: Option<Mark>,
    pub history: History,
    /// The `vars` that take their value from this object.
    pub var_names: Vec<Text>,
    label_groups: u32,
}

/// kustomize holds these in annotations, so a patch that replaces all annotations wipes them.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// What the object was called before each step that could rename it, oldest first.
    pub earlier_ids: Vec<Id>,
    pub prefixes: Vec<Text>,
    pub suffixes: Vec<Text>,
    pub generated: bool,
    /// Set when it has a copy that was skipped, and so must be left out too.
    pub duplicate: Option<Diagnostic>,
    pub wants_hash: bool,
    pub from_helm: bool,
    /// Set once SOPS has opened the object, whose content is then as secret as a Secret's.
    pub decrypted: bool,
    pub origin: Option<Arc<Origin>>,
    pub transformations: Vec<Arc<Origin>>,
}

impl History {
    /// Whether kustomize would have an `annotations` mapping on the object for this alone.
    pub fn is_annotated(&self) -> bool {
        !self.earlier_ids.is_empty() || self.generated || self.wants_hash || self.from_helm || self.origin.is_some()
    }
}

impl std::ops::Deref for Object {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

/// Who a node says it is.
pub fn identify(node: &Node, schema: &Schema) -> Id {
    let gvk = Gvk::new(node.text_at(&["apiVersion"]), node.text_at(&["kind"]));
    let (name, namespace) = (node.text_at(&["metadata", "name"]), node.text_at(&["metadata", "namespace"]));
    Id { cluster_scoped: schema.is_cluster_scoped(&gvk), gvk, name: name.into(), namespace: namespace.into() }
}

/// Refuses a document that lacks what every object needs.
pub fn check_identity(node: &Node) -> Result<()> {
    let kind = node.text_at(&["kind"]);
    let error = match node {
        Node::Map(_) if kind.is_empty() => problem!("the object has no kind"),
        Node::Map(_) if kind.ends_with("List") || !node.text_at(&["metadata", "name"]).is_empty() => return Ok(()),
        Node::Map(_) => problem!("the {kind} has no metadata.name"),
        other => problem!("expected an object, found {}", other.describe()).secret(true),
    };
    Err(error.at(node.mark()))
}

impl Object {
    pub fn new(node: Node, schema: &Schema) -> Self {
        let (id, mark) = (identify(&node, schema), node.mark().cloned());
        Self(Arc::new(Parts { node, id, mark, history: History::default(), var_names: Vec::new(), label_groups: 0 }))
    }

    /// The address of the parts: equal for two objects only while they are shared.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Changes the content. Errors come back naming this object.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Node) -> Result<T>) -> Result<T> {
        let parts = Arc::make_mut(&mut self.0);
        let result = change(&mut parts.node);
        if result.is_ok() && !parts.node.is_nothing() {
            let id = identify(&parts.node, Schema::builtin());
            let cluster_scoped = if id.gvk == parts.id.gvk { parts.id.cluster_scoped } else { id.cluster_scoped };
            parts.id = Id { cluster_scoped, ..id };
            if parts.label_groups > 0 {
                settle_groups(&mut parts.node);
            }
        }
        result.map_err(|error| self.blame(error))
    }

    /// Puts other content in the place of the present one.
    pub fn set_node(&mut self, node: Node) {
        // This change cannot fail.
        let _ = self.edit(|old| Ok(std::mem::replace(old, node)));
    }

    /// Calls `change` on each node that the specs for this kind lead to.
    pub fn edit_fields(
        &mut self,
        specs: &[FieldSpec],
        create: Create,
        mut change: impl FnMut(&mut Node) -> Result<()>,
    ) -> Result<()> {
        for spec in specs {
            if spec.gvk.selects(&self.id.gvk) && spec.reaches(&self.node, create) {
                self.edit(|node| spec.visit(node, create, &mut change))?;
            }
        }
        Ok(())
    }

    pub fn history_mut(&mut self) -> &mut History {
        &mut Arc::make_mut(&mut self.0).history
    }

    pub fn var_names_mut(&mut self) -> &mut Vec<Text> {
        &mut Arc::make_mut(&mut self.0).var_names
    }

    /// Links for a value that is about to be put in several places of this object.
    ///
    /// kustomize puts one node in all the places that get a new label or annotation. A later change
    /// to one of them therefore changes all: relabelling an overlay changes its base's selectors.
    pub fn new_group(&mut self) -> Arc<Links> {
        let parts = Arc::make_mut(&mut self.0);
        parts.label_groups += 1;
        Arc::new(Links { group: Some(parts.label_groups), ..Links::default() })
    }

    /// Notes the present identity, so that references to it can be followed after a change.
    pub fn remember_id(&mut self) {
        let id = self.id.clone();
        self.history_mut().earlier_ids.push(id);
    }

    pub fn original_id(&self) -> &Id {
        self.history.earlier_ids.first().unwrap_or(&self.id)
    }

    /// Every identity that the object has had, the present one last.
    pub fn ids(&self) -> impl Iterator<Item = &Id> + Clone {
        self.history.earlier_ids.iter().chain([&self.id])
    }

    /// Whether a patch has deleted the object.
    pub fn is_deleted(&self) -> bool {
        self.node.is_nothing()
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.node.at(&["metadata", "annotations", name]).map(Node::text)
    }

    /// Says that an error is about this object.
    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        error.at(&self.mark).about(&self.id).secret(self.is_secret())
    }

    pub fn is_secret(&self) -> bool {
        self.id.gvk.kind == "Secret" || self.history.decrypted
    }
}

/// Gives all the scalars of a group the value that was last written to any of them.
fn settle_groups(node: &mut Node) {
    let group_of = |scalar: &Scalar| scalar.links.as_ref().and_then(|links| links.group);
    let mut written: Vec<Scalar> = Vec::new();
    node.for_each_value(&mut |scalar| {
        written.extend(scalar.links.as_ref().filter(|links| links.rewritten).map(|_| scalar.clone()))
    });
    if written.is_empty() {
        return;
    }
    node.edit_linked(&mut |scalar| {
        if let Some(last) = written.iter().rfind(|other| group_of(other) == group_of(scalar)) {
            *scalar = last.clone();
            scalar.links.iter_mut().for_each(|links| Arc::make_mut(links).rewritten = false);
        }
    });
}

/// Rewrites `labels` or `annotations` as strings with their source text, and drops it when empty.
/// kustomize does so whenever it handles one of them as a whole.
pub fn flatten_metadata(node: &mut Node, field: &str) {
    let Some(found) = node.at(&["metadata", field]) else { return };
    let is_string = |scalar: &Scalar| scalar.tag == Tag::Str && scalar.style != Style::Folded;
    let is_flat = |(key, value): &(Scalar, Node)| is_string(key) && value.as_scalar().is_some_and(is_string);
    let mut keys: Vec<&Text> = found.entries().iter().map(|(key, _)| &key.text).collect();
    keys.sort();
    keys.dedup();
    if !keys.is_empty() && keys.len() == found.entries().len() && found.entries().iter().all(is_flat) {
        return;
    }
    let mut flat = Map::default();
    for (key, value) in found.entries() {
        let links = value.as_scalar().and_then(|scalar| scalar.links.clone());
        flat.insert(&key.text, Scalar { links, ..quoted_string(value.text()).at(value.mark()) });
    }
    let metadata = node.make_map().map_at("metadata");
    if flat.is_empty() {
        metadata.remove(field);
    } else {
        metadata.insert(field, flat);
    }
}

/// A string as kustomize adds it to a tree: in quotes when it looks like something else. The quotes
/// matter, because they outlast a patch that puts a number there.
pub fn quoted_string(text: &str) -> Scalar {
    let style = match text {
        _ if text.contains('\n') => Style::Literal,
        _ if !text.is_empty() && resolve(text, Dialect::Config) != Tag::Str => Style::DoubleQuoted,
        _ => Style::Plain,
    };
    Scalar { style, ..Scalar::string(text) }
}
