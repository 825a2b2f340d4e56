//! `namespace`: moves each object, the subjects of role bindings, and the fields that the specs name.

use std::slice;

use super::scalar_of;
use crate::diagnostic::{Mark, Result, problem};
use crate::kustomize::field::spec::{Create, FieldSpec};
use crate::kustomize::object::Object;
use crate::kustomize::object::id::Gvk;
use crate::yaml::decode::Fields;
use crate::yaml::{Node, Scalar, Text};

pub struct Namespace {
    name: Scalar,
    /// `metadata/namespace`
    own_field: FieldSpec,
    specs: Vec<FieldSpec>,
    unset_only: bool,
    subjects: Subjects,
}

/// Which subjects of a role binding move along.
#[derive(Clone, Copy)]
enum Subjects {
    NamedDefault,
    ServiceAccounts,
    None,
}

impl Namespace {
    pub fn new(name: Scalar, mut specs: Vec<FieldSpec>) -> Self {
        // An object's own namespace and a binding's subjects have rules of their own.
        specs.retain(|spec| {
            spec.path != "metadata/namespace" && !(spec.path == "subjects/namespace" && is_binding(&spec.gvk))
        });
        let own_field = FieldSpec::creating(Gvk::default(), "metadata/namespace");
        Self { name, own_field, specs, unset_only: false, subjects: Subjects::NamedDefault }
    }

    pub fn read(fields: &mut Fields<'_>, name: Scalar, specs: Vec<FieldSpec>) -> Result<Self> {
        let subjects = match fields.get::<Text>("setRoleBindingSubjects")?.as_str() {
            "" | "defaultOnly" => Subjects::NamedDefault,
            "allServiceAccounts" => Subjects::ServiceAccounts,
            "none" => Subjects::None,
            _ => return Err(problem!("setRoleBindingSubjects is one of defaultOnly, allServiceAccounts and none")),
        };
        Ok(Self { subjects, unset_only: fields.get("unsetOnly")?, ..Self::new(name, specs) })
    }

    pub fn mark(&self) -> Option<&Mark> {
        self.name.mark.as_ref()
    }

    pub fn apply(&self, object: &mut Object) -> Result<()> {
        // A chart is given the namespace, and decides for itself where its objects go.
        if self.name.text.is_empty() || object.history.from_helm {
            return Ok(());
        }
        object.remember_id();
        self.move_object(object)
    }

    pub fn move_object(&self, object: &mut Object) -> Result<()> {
        if !object.id.cluster_scoped {
            self.set_field(object, &self.own_field)?;
        }
        if is_binding(&object.id.gvk) {
            object.edit(|node| self.move_subjects(node))?;
        }
        // The spec that renames a Namespace must not catch a custom kind of that name.
        let is_core = object.id.gvk.group.is_empty() && object.id.gvk.version == "v1";
        for spec in &self.specs {
            if is_core || spec.path != "metadata/name" {
                self.set_field(object, spec)?;
            }
        }
        Ok(())
    }

    fn set_field(&self, object: &mut Object, spec: &FieldSpec) -> Result<()> {
        object.edit_fields(slice::from_ref(spec), Create::Scalar, |node| self.set(node))
    }

    fn move_subjects(&self, binding: &mut Node) -> Result<()> {
        let (field, value) = match self.subjects {
            Subjects::NamedDefault => ("name", "default"),
            Subjects::ServiceAccounts => ("kind", "ServiceAccount"),
            Subjects::None => return Ok(()),
        };
        let subjects = match binding.get_mut("subjects") {
            None => return Ok(()),
            Some(null) if null.is_null() => return Ok(()),
            Some(Node::Seq(subjects)) => subjects.items_mut(),
            Some(other) => {
                return Err(problem!("expected a list of subjects, found {}", other.describe()).at(other.mark()));
            }
        };
        for subject in subjects {
            if subject.text_at(&[field]) == value {
                self.set(subject.make_map().get_or_insert_with("namespace", || Scalar::default().into()))?;
            }
        }
        Ok(())
    }

    fn set(&self, node: &mut Node) -> Result<()> {
        let is_set = !node.is_null() && !node.text().is_empty();
        if self.unset_only && is_set {
            return Ok(());
        }
        scalar_of(node)?.overwrite(&self.name);
        Ok(())
    }
}

fn is_binding(gvk: &Gvk) -> bool {
    gvk.kind == "RoleBinding" || gvk.kind == "ClusterRoleBinding"
}
