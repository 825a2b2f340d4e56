//! Finding the object that a user has named, by the name that it has or by one that it had.

use std::collections::BTreeSet;

use crate::kustomize::Gvk;
use crate::render::{Resource, stem};
use crate::yaml::Text;

/// kubectl learns these from a cluster.
const SHORT_KINDS: &str = "cj=CronJob cm=ConfigMap crd=CustomResourceDefinition deploy=Deployment ds=DaemonSet \
    gitrepo=GitRepository helmrepo=HelmRepository hpa=HorizontalPodAutoscaler hr=HelmRelease ing=Ingress \
    ks=Kustomization netpol=NetworkPolicy ns=Namespace ocirepo=OCIRepository pdb=PodDisruptionBudget po=Pod \
    pv=PersistentVolume pvc=PersistentVolumeClaim rs=ReplicaSet sa=ServiceAccount sc=StorageClass sts=StatefulSet svc=Service";

/// `KIND[.GROUP]/[NAMESPACE/]NAME`
#[derive(Clone)]
pub struct Wanted {
    pub kind: Text,
    pub namespace: Option<Text>,
    pub name: Text,
}

impl Wanted {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (kind, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [kind, name] => (kind, None, name),
            [kind, namespace, name] => (kind, Some(namespace.into()), name),
            _ => Default::default(),
        };
        if kind.is_empty() || name.is_empty() {
            return Err("expected KIND/NAME or KIND/NAMESPACE/NAME, such as deployment/web");
        }
        Ok(Self { kind: kind.into(), namespace, name: name.into() })
    }

    /// As kubectl takes a kind: in any case, in the plural, by its short name, or with its group.
    pub fn has_kind(&self, gvk: &Gvk) -> bool {
        let (written, group) = self.kind.split_once('.').unwrap_or((&self.kind, &gvk.group));
        let (written, kind) = (written.to_lowercase(), gvk.kind.to_lowercase());
        let spellings = [format!("{kind}s"), format!("{kind}es"), format!("{}ies", kind.trim_end_matches('y')), kind];
        let is_short = SHORT_KINDS.split_whitespace().any(|pair| pair == format!("{written}={}", gvk.kind));
        (group == gvk.group || group == format!("{}.{}", gvk.version, gvk.group))
            && (is_short || spellings.contains(&written))
    }

    /// The objects that have the name now. If there are none, those that had it.
    pub fn among<'a, T>(&self, candidates: impl Iterator<Item = (T, &'a Resource)>) -> Vec<(T, &'a Resource)> {
        let is_in_question = |(_, resource): &(T, &Resource)| {
            let id = &resource.object.id;
            self.has_kind(&id.gvk)
                && self.namespace.as_ref().is_none_or(|namespace| *namespace == id.namespace)
                && names_of(resource).contains(self.name.as_str())
        };
        let has_it_now = |(_, resource): &(T, &Resource)| resource.object.id.name == self.name;
        let mut found = Vec::from_iter(candidates.filter(is_in_question));
        if found.iter().any(has_it_now) {
            found.retain(has_it_now);
        }
        found
    }
}

/// Every name that an object has had.
pub fn names_of(resource: &Resource) -> BTreeSet<&str> {
    let earlier = resource.object.trail().iter().map(|state| state.node.text_at(&["metadata", "name"]));
    let mut names = BTreeSet::from_iter(earlier);
    // The trail has no state with the variables filled in and the affixes left out.
    let object = &resource.object;
    let mut name = stem(object).unwrap_or(&object.id.name);
    names.insert(name);
    for prefix in object.history.prefixes.iter().rev() {
        name = name.strip_prefix(prefix.as_str()).unwrap_or(name);
        names.insert(name);
    }
    for suffix in object.history.suffixes.iter().rev() {
        name = name.strip_suffix(suffix.as_str()).unwrap_or(name);
        names.insert(name);
    }
    names
}

impl std::fmt::Display for Wanted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let namespace = self.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        write!(f, "{}/{namespace}{}", self.kind, self.name)
    }
}
