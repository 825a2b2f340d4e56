//! Which ConfigMaps and Secrets an object uses, by the fields that are known to name them.
//!
//! That orders the apply, and shows the references that kustomize left without their suffix.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::rehash::stem;
use crate::diagnostic::{Diagnostic, problem};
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
    is_followed: bool,
}

pub fn references(object: &Object, config: &Config) -> Vec<Reference> {
    static MORE: LazyLock<Config> = LazyLock::new(|| Config::from_table(UNFOLLOWED));
    let mut found: Vec<Reference> = Vec::new();
    for (config, is_followed) in [(config, true), (&*MORE, false)] {
        for (kind, spec) in config
            .references
            .iter()
            .filter_map(|references| Some((SourceKind::parse(&references.target.kind)?, references)))
            .flat_map(|(kind, references)| references.fields.iter().map(move |spec| (kind, spec)))
        {
            // Naming an object in a rule is no use of it.
            if !spec.gvk.selects(&object.id.gvk) || spec.path == "rules/resourceNames" {
                continue;
            }
            spec.find(&object.node, &mut |node| {
                let items = if let Node::Seq(seq) = node { seq.items() } else { std::slice::from_ref(node) };
                for item in items.iter().filter(|item| item.get("kind").is_none_or(|named| named.text() == kind.name()))
                {
                    let name =
                        item.get("name").unwrap_or(item).as_scalar().filter(|name| {
                            !found.iter().any(|known| known.kind == kind && known.name.text == name.text)
                        });
                    found.extend(name.map(|name| Reference { kind, name: name.clone(), is_followed }));
                }
            });
        }
    }
    found
}

/// The ConfigMaps and Secrets of a render, by name.
pub struct Index<'a> {
    objects: &'a [Object],
    by_name: FxHashMap<(SourceKind, &'a str, &'a str), usize>,
    by_stem: FxHashMap<(SourceKind, &'a str), Vec<usize>>,
}

impl<'a> Index<'a> {
    pub fn new(objects: &'a [Object]) -> Self {
        let mut index = Self { objects, by_name: FxHashMap::default(), by_stem: FxHashMap::default() };
        for (position, object) in objects.iter().enumerate() {
            let Some(kind) = SourceKind::parse(&object.id.gvk.kind).filter(|_| object.id.gvk.group.is_empty()) else {
                continue;
            };
            index.by_name.insert((kind, object.id.scope(), &object.id.name), position);
            for name in stem(object).into_iter().flat_map(|stem| [stem, &object.original_id().name]) {
                index.by_stem.entry((kind, name)).or_default().push(position);
            }
        }
        index
    }

    pub fn find(&self, user: &Object, reference: &Reference) -> Option<usize> {
        self.by_name.get(&(reference.kind, user.id.scope(), &reference.name.text)).copied()
    }

    /// The warning for a reference that names no object, but would with a suffix.
    pub fn dangling(&self, user: &Object, reference: &Reference) -> Option<Diagnostic> {
        let candidates =
            self.by_stem.get(&(reference.kind, &reference.name.text))?.iter().map(|position| &self.objects[*position]);
        let target = candidates.min_by_key(|target| target.id.scope() != user.id.scope())?;
        let cause = match () {
            () if target.id.scope() != user.id.scope() => {
                "a reference follows only an object of its own namespace".to_owned()
            }
            () if !reference.is_followed => format!(
                "kustomize does not know this field of a {}: add it to a file of configurations, under nameReference",
                user.id.gvk.kind
            ),
            () => "kustomize links names before variables are substituted, so both must be written alike".to_owned(),
        };
        let warning = problem!(
            "the reference to {} {} has no suffix, and so does not name {}",
            reference.kind.name(),
            reference.name.text,
            target.id
        );
        Some(user.blame(warning.at(&reference.name.mark)).help(cause))
    }
}
