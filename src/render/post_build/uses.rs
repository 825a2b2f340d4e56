//! Which ConfigMaps and Secrets an object uses, by the fields that are known to name them.
//!
//! That orders the apply, and shows the references that kustomize left without their suffix.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::rehash::stem;
use crate::flux::SourceKind;
use crate::kustomize::{Config, Object};
use crate::yaml::{Node, Scalar};

/// Fields that kustomize does not follow unless it is told to, in the format of its defaults.
const UNFOLLOWED: &str = "
[nameReference ConfigMap/v1]
HelmRelease spec/valuesFrom
Kustomization spec/postBuild/substituteFrom
ReplicationController,Rollout pod:volumes/configMap/name pod:containers/envFrom/configMapRef/name pod:containers/env/valueFrom/configMapKeyRef/name
[nameReference Secret/v1]
HelmRelease spec/valuesFrom
Kustomization spec/postBuild/substituteFrom
ReplicationController,Rollout pod:volumes/secret/secretName pod:containers/envFrom/secretRef/name pod:containers/env/valueFrom/secretKeyRef/name
Pod,Deployment,StatefulSet,DaemonSet,Job,CronJob pod:volumes/csi/nodePublishSecretRef/name
";

#[derive(Clone)]
pub struct Reference {
    pub kind: SourceKind,
    pub name: Scalar,
    /// Whether the build's `nameReference` covers the field.
    pub is_followed: bool,
}

pub fn references(object: &Object, config: &Config) -> Vec<Reference> {
    static MORE: LazyLock<Config> = LazyLock::new(|| Config::from_table(UNFOLLOWED));
    let mut found: Vec<Reference> = Vec::new();
    for (config, is_followed) in [(config, true), (&*MORE, false)] {
        for references in &config.references {
            let Some(kind) = SourceKind::parse(&references.target.kind) else { continue };
            for field in &references.fields {
                // Naming an object in a rule is no use of it.
                if !field.gvk.selects(&object.id.gvk) || field.path == "rules/resourceNames" {
                    continue;
                }
                field.find(&object.node, &mut |node| {
                    for name in names_in(node, kind) {
                        if !found.iter().any(|known| known.kind == kind && known.name.text == name.text) {
                            found.push(Reference { kind, name: name.clone(), is_followed });
                        }
                    }
                });
            }
        }
    }
    found
}

/// A field holds a name, a mapping with a `name` and perhaps a `kind`, or a list of either.
fn names_in(field: &Node, kind: SourceKind) -> impl Iterator<Item = &Scalar> {
    let items = if let Node::Seq(seq) = field { seq.items() } else { std::slice::from_ref(field) };
    items
        .iter()
        .filter(move |item| item.get("kind").is_none_or(|named| named.text() == kind.name()))
        .filter_map(|item| item.get("name").unwrap_or(item).as_scalar())
}

/// The ConfigMaps and Secrets of a render, by name.
pub struct Targets<'a> {
    objects: &'a [Object],
    /// By kind, namespace and name.
    by_name: FxHashMap<(SourceKind, &'a str, &'a str), usize>,
    /// Those with a suffix, by kind and by the names that they had without it.
    by_stem: FxHashMap<(SourceKind, &'a str), Vec<usize>>,
}

impl<'a> Targets<'a> {
    pub fn new(objects: &'a [Object]) -> Self {
        let mut targets = Self { objects, by_name: FxHashMap::default(), by_stem: FxHashMap::default() };
        for (position, object) in objects.iter().enumerate() {
            let Some(kind) = SourceKind::parse(&object.id.gvk.kind) else { continue };
            if !object.id.gvk.group.is_empty() {
                continue;
            }
            targets.by_name.insert((kind, object.id.scope(), &object.id.name), position);
            let Some(stem) = stem(object) else { continue };
            for name in [stem, &object.original_id().name] {
                targets.by_stem.entry((kind, name)).or_default().push(position);
            }
        }
        targets
    }

    /// The position of the object that a reference names.
    pub fn find(&self, user: &Object, reference: &Reference) -> Option<usize> {
        self.by_name.get(&(reference.kind, user.id.scope(), &reference.name.text)).copied()
    }

    /// An object that a reference would name if it had a suffix: in the user's namespace, if there is one.
    pub fn find_suffixed(&self, user: &Object, reference: &Reference) -> Option<&'a Object> {
        let positions = self.by_stem.get(&(reference.kind, &reference.name.text))?;
        let candidates = positions.iter().map(|position| &self.objects[*position]);
        candidates.min_by_key(|target| target.id.scope() != user.id.scope())
    }
}
