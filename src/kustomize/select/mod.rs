//! Choosing objects: the `target` of a patch, and the `select` and `reject` of a replacement.
//!
//! Both are written as a [`Selector`], but they treat an object's earlier names differently.

pub mod labels;
pub mod pattern;

use self::labels::LabelSelector;
use self::pattern::Pattern;
use crate::diagnostic::{Mark, Result};
use crate::kustomize::object::Object;
use crate::kustomize::object::id::{Gvk, Id};
use crate::kustomize::object::set::{MetadataKey, ObjectSet};
use crate::yaml::Text;
use crate::yaml::decode::decode_fields;

#[derive(Clone, Debug, Default)]
pub struct Selector {
    pub gvk: Gvk,
    pub name: Text,
    pub namespace: Text,
    pub labels: Text,
    pub annotations: Text,
    pub mark: Option<Mark>,
}

decode_fields!(Selector, |fields| Selector {
    gvk: Gvk::read(fields)?,
    name: fields.get("name")?,
    namespace: fields.get("namespace")?,
    labels: fields.get("labelSelector")?,
    annotations: fields.get("annotationSelector")?,
    mark: fields.mark(),
});

/// A [`Selector`] ready for use.
#[derive(Clone)]
pub struct Matcher {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    /// kustomize parses these two only when an object has passed the other tests.
    labels: Result<LabelSelector>,
    annotations: Result<LabelSelector>,
}

impl Selector {
    pub fn compile(&self) -> Result<Matcher> {
        let pattern = |text| Pattern::new(text).map_err(|error| error.at(&self.mark));
        let selector = |text| LabelSelector::parse(text).map_err(|error| error.at(&self.mark));
        Ok(Matcher {
            group: pattern(&self.gvk.group)?,
            version: pattern(&self.gvk.version)?,
            kind: pattern(&self.gvk.kind)?,
            name: pattern(&self.name)?,
            namespace: pattern(&self.namespace)?,
            labels: selector(&self.labels),
            annotations: selector(&self.annotations),
        })
    }

    pub fn has_identity(&self) -> bool {
        self.gvk != Gvk::default() || !self.name.is_empty() || !self.namespace.is_empty()
    }

    pub fn has_metadata(&self) -> bool {
        !self.labels.is_empty() || !self.annotations.is_empty()
    }
}

impl std::fmt::Display for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { gvk: Gvk { group, version, kind }, name, namespace, labels, annotations, .. } = self;
        let parts = [
            ("group", group),
            ("version", version),
            ("kind", kind),
            ("name", name),
            ("namespace", namespace),
            ("labelSelector", labels),
            ("annotationSelector", annotations),
        ];
        let given: Vec<String> = parts
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(field, value)| format!("{field}: {value}"))
            .collect();
        write!(f, "{{{}}}", given.join(", "))
    }
}

impl Matcher {
    fn matches_kind(&self, gvk: &Gvk) -> bool {
        self.kind.matches(&gvk.kind) && self.group.matches(&gvk.group) && self.version.matches(&gvk.version)
    }

    pub fn matches_metadata(&self, object: &Object) -> Result<bool> {
        let matches = |selector: &Result<LabelSelector>, field| match selector {
            Ok(selector) => Ok(selector.is_empty() || selector.matches(object.node.at(&["metadata", field]))),
            Err(error) => Err(error.clone()),
        };
        Ok(matches(&self.labels, "labels")? && matches(&self.annotations, "annotations")?)
    }

    /// As a replacement matches: any one identity that the object has had, taken whole.
    pub fn matches_any_id(&self, object: &Object) -> bool {
        let matches = |id: &Id, namespace| {
            self.matches_kind(&id.gvk) && self.name.matches(&id.name) && self.namespace.matches(namespace)
        };
        matches(&object.id, &object.id.namespace) || object.history.earlier_ids.iter().any(|id| matches(id, id.scope()))
    }

    /// As a patch matches: the present kind, and the first or the present name and namespace.
    pub fn matches(&self, object: &Object) -> Result<bool> {
        let present = &object.id;
        let original = object.original_id();
        let matches_id = self.matches_kind(&present.gvk)
            && (self.name.matches(&present.name) || self.name.matches(&original.name))
            && (self.namespace.matches(present.scope()) || self.namespace.matches(original.scope()));
        Ok(matches_id && self.matches_metadata(object)?)
    }

    /// The positions of the objects that could match, from the index when the name is exact.
    pub fn candidates(&self, set: &ObjectSet) -> Vec<usize> {
        match self.name.literal() {
            Some(name) => set.named(name).map(|(position, _)| position).collect(),
            None => (0..set.objects().len()).filter(|position| !set.objects()[*position].is_deleted()).collect(),
        }
    }

    /// The same, if a name or the value of a label or an annotation narrows them down.
    pub fn few_candidates(&self, set: &mut ObjectSet) -> Option<Vec<usize>> {
        if self.name.literal().is_some() {
            return Some(self.candidates(set));
        }
        let selectors = [("labels", self.labels.as_ref().ok()?), ("annotations", self.annotations.as_ref().ok()?)];
        let (field, (name, values)) =
            selectors.iter().find_map(|(field, selector)| Some((*field, selector.required_values()?)))?;
        let positions = set.with_value(MetadataKey { field, name: name.into() }, values);
        Some(positions.into_iter().filter(|position| !set.objects()[*position].is_deleted()).collect())
    }

    /// The positions of the objects that a patch would match.
    pub fn select(&self, set: &ObjectSet) -> Result<Vec<usize>> {
        let mut positions = Vec::new();
        for position in self.candidates(set) {
            if self.matches(&set.objects()[position])? {
                positions.push(position);
            }
        }
        Ok(positions)
    }
}
