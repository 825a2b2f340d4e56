//! What Flux does with an object that its Kustomization no longer renders.

use super::members::{Member, Members};
use super::objects::Held;
use crate::flux::helm::{Release, is_hook};
use crate::flux::{Spec, has_switch};
use crate::render::Visit;
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Pruned,
    /// With the reason.
    Kept(&'static str),
    /// The spec that would tell is not in the repository.
    Unknown,
}

pub fn fate(removed: &Held<'_>, members: &Members<'_>) -> Fate {
    match &removed.visit.release {
        Some(release) => fate_in_release(removed, release, members),
        None => fate_of(&removed.object().node, removed.member, removed.visit, members),
    }
}

fn fate_in_release(removed: &Held<'_>, release: &Release, members: &Members<'_>) -> Fate {
    let object = removed.object();
    if object.annotation("helm.sh/resource-policy") == Some("keep") {
        return Fate::Kept("it has `helm.sh/resource-policy: keep`");
    }
    if is_hook(object) || removed.rendered.is_plain_crd(object) {
        return Fate::Kept("Helm does not delete hooks, or the definitions in `crds`");
    }
    let (None, Some((parent, parent_visit))) = (removed.member.after, members.parent_at_base(removed.visit)) else {
        return Fate::Pruned;
    };
    match fate_of(&Node::from_iter([("metadata", release.metadata.clone())]), parent, parent_visit, members) {
        Fate::Kept(_) => Fate::Kept("its HelmRelease stays in the cluster"),
        _ if release.is_on(&["suspend"]) => Fate::Kept("its HelmRelease is suspended"),
        fate => fate,
    }
}

/// `owner` is the visit of `member` at the base.
fn fate_of(object: &Node, member: &Member<'_>, owner: &Visit, members: &Members<'_>) -> Fate {
    let switches = [("prune", "disabled"), ("reconcile", "disabled"), ("ssa", "ignore")];
    if switches.iter().any(|(name, value)| has_switch(object, name, value)) {
        return Fate::Kept("it is marked not to be pruned");
    }
    if let Some(now) = member.after {
        return match &now.spec {
            Some(spec) if spec.prune => Fate::Pruned,
            Some(spec) if spec.node.get("prune").is_some() => Fate::Kept("its Kustomization has `prune: false`"),
            _ => Fate::Unknown,
        };
    }
    let (Some(spec), Some((parent, parent_visit))) = (&owner.spec, members.parent_at_base(owner)) else {
        // The cluster may be gone, or may follow its root to another folder.
        return Fate::Unknown;
    };
    let kustomization = Node::from_iter([("metadata", spec.metadata.clone())]);
    match fate_of(&kustomization, parent, parent_visit, members) {
        Fate::Pruned => on_deletion_of(spec),
        Fate::Kept(_) => Fate::Kept("its Kustomization stays in the cluster"),
        Fate::Unknown => Fate::Unknown,
    }
}

fn on_deletion_of(spec: &Spec) -> Fate {
    match spec.node.text_at(&["deletionPolicy"]) {
        _ if spec.suspend => Fate::Kept("its Kustomization is suspended"),
        "Delete" | "WaitForTermination" => Fate::Pruned,
        "Orphan" => Fate::Kept("its Kustomization has `deletionPolicy: Orphan`"),
        _ if spec.prune => Fate::Pruned,
        _ => Fate::Kept("its Kustomization has `prune: false`"),
    }
}
