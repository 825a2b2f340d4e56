//! An object on its way through the build, with what kustomize keeps in hidden annotations as
//! typed fields beside it.

pub mod duplicates;
pub mod id;
pub mod manifest;
mod metadata;
pub mod order;
pub mod origin;
pub mod set;
pub mod trail;

use std::sync::Arc;

use self::id::{Gvk, Id};
pub use self::metadata::{flatten_labels_and_annotations, flatten_metadata, quoted_string, restore_field};
use self::origin::Origin;
use crate::diagnostic::{ALLOW_ANNOTATION, Diagnostic, Mark, Result, problem};
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::patch::schema::Schema;
use crate::yaml::{Links, Node, Scalar, Text};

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
    /// Whether it has come through the folder that [`Options::share`](crate::kustomize::Options::share) names.
    pub is_in_share: bool,
    /// How many groups [`Object::new_group`] has given out.
    label_groups: u32,
    trail: Vec<Arc<trail::State>>,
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
    let name = node.text_at(&["metadata", "name"]);
    let namespace = node.text_at(&["metadata", "namespace"]);
    Id { cluster_scoped: schema.is_cluster_scoped(&gvk), gvk, name: name.into(), namespace: namespace.into() }
}

/// Refuses a document that lacks what every object needs.
pub fn check_identity(node: &Node) -> Result<()> {
    if node.as_map().is_none() {
        return Err(problem!("expected an object, found {}", node.describe()).secret(true).at(node.mark()));
    }
    let kind = node.text_at(&["kind"]);
    if kind.is_empty() {
        return Err(problem!("the object has no kind").at(node.mark()));
    }
    if !kind.ends_with("List") && node.text_at(&["metadata", "name"]).is_empty() {
        return Err(problem!("the {kind} has no metadata.name").at(node.mark()));
    }
    Ok(())
}

impl Parts {
    /// Brings the identity and the shared labels in line with a changed node.
    fn update_after_change(&mut self) {
        // A deleted object keeps the identity that it had.
        if self.node.is_nothing() {
            return;
        }
        let mut id = identify(&self.node, Schema::builtin());
        if id.gvk == self.id.gvk {
            // The scope may have come from a custom schema, which is not at hand here.
            id.cluster_scoped = self.id.cluster_scoped;
        }
        self.id = id;
        if self.label_groups > 0 {
            settle_groups(&mut self.node);
        }
    }
}

impl Object {
    pub fn new(node: Node, schema: &Schema) -> Self {
        let id = identify(&node, schema);
        let mark = node.mark().cloned();
        let history = History::default();
        Self(Arc::new(Parts {
            node,
            id,
            mark,
            history,
            var_names: Vec::new(),
            is_in_share: false,
            label_groups: 0,
            trail: Vec::new(),
        }))
    }

    /// The address of the parts: equal for two objects only while they are shared.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Changes the content. Errors come back naming this object.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Node) -> Result<T>) -> Result<T> {
        let parts = Arc::make_mut(&mut self.0);
        match change(&mut parts.node) {
            Ok(result) => {
                parts.update_after_change();
                Ok(result)
            }
            Err(error) => Err(self.blame(error)),
        }
    }

    /// Puts other content in the place of the present one.
    pub fn set_node(&mut self, node: Node) {
        let parts = Arc::make_mut(&mut self.0);
        parts.node = node;
        parts.update_after_change();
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

    pub fn add_to_share(&mut self) {
        if !self.is_in_share {
            Arc::make_mut(&mut self.0).is_in_share = true;
        }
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
        error.at(&self.mark).about(&self.id).secret(self.is_secret()).allowing(self.allowed_codes())
    }

    pub fn allowed_codes(&self) -> &str {
        self.annotation(ALLOW_ANNOTATION).unwrap_or_default()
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
        if scalar.links.as_ref().is_some_and(|links| links.rewritten) {
            written.push(scalar.clone());
        }
    });
    if written.is_empty() {
        return;
    }
    node.edit_linked(&mut |scalar| {
        if let Some(last) = written.iter().rfind(|other| group_of(other) == group_of(scalar)) {
            *scalar = last.clone();
            if let Some(links) = &mut scalar.links {
                Arc::make_mut(links).rewritten = false;
            }
        }
    });
}
