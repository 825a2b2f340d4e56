//! Whether an object may be deleted. Pruning, `delete` and `--force` all ask here.

use super::containers::is_container;
use super::inventory::Entry;
use super::live::Live;
use super::owner::Owner;
use super::policy::{Policy, Protected};
use crate::change::Key;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// It is to stay gone. This is its entry in the inventory.
    Removal(&'a Entry),
    /// It is created again at once, because the user has asked for a change that needs that.
    Recreation,
}

#[derive(Debug, PartialEq)]
pub enum Objection {
    /// It was there before us, or someone has created it again under the same name.
    NotOurCreation,
    TakenOverByFlux(Owner),
    MarkedToStay,
    Protected,
}

/// Why the object must stay, if it must.
pub fn objection(key: &Key, live: &Live, purpose: Purpose<'_>, policy: &Policy) -> Option<Objection> {
    if let Purpose::Removal(entry) = purpose {
        if !is_our_creation(entry, live, &policy.manager) {
            return Some(Objection::NotOurCreation);
        }
        if let Some(owner) = &live.flux_owner {
            return Some(Objection::TakenOverByFlux(owner.clone()));
        }
        if live.prune_disabled || live.reconcile_disabled {
            return Some(Objection::MarkedToStay);
        }
    }
    if is_protected_kind(key) && policy.protected == Protected::Keep {
        return Some(Objection::Protected);
    }
    None
}

/// Whether `live` is the very object that `entry` says we created.
pub fn is_our_creation(entry: &Entry, live: &Live, manager: &str) -> bool {
    let is_same_object =
        if entry.has_been_seen() { entry.uid == live.uid } else { was_created_by_killed_run(entry, live, manager) };
    entry.created && is_same_object
}

/// An entry with no uid proves nothing by itself: it was written before a request whose answer we
/// never heard. The object has to show that it came from that request.
fn was_created_by_killed_run(entry: &Entry, live: &Live, manager: &str) -> bool {
    let was_created_in_time = entry.creating_until.is_some_and(|deadline| live.birth.time <= deadline)
        && entry.creating_since.is_none_or(|start| start <= live.birth.time);
    let has_no_other_creator = live.birth.managers.iter().all(|early| early == manager);
    was_created_in_time && has_no_other_creator && (live.was_applied_by(manager) || live.birth.is_bare)
}

/// Whether deleting it takes data or other objects along.
fn is_protected_kind(key: &Key) -> bool {
    is_container(key) || key.is("", "PersistentVolumeClaim") || key.is("", "PersistentVolume")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::birth::Birth;
    use crate::cluster::policy::DEFAULT_MANAGER;

    fn created(uid: &str) -> Entry {
        Entry { created: true, uid: uid.into(), ..Entry::default() }
    }

    fn live() -> Live {
        Live { uid: "u".into(), ..Live::default() }
    }

    #[test]
    fn only_our_own_unclaimed_creation_is_removed() {
        let flux = Owner { namespace: "flux-system".into(), name: "apps".into() };
        let creating = || Entry { creating_until: Some(100), ..created("") };
        let born = |time, creator: &str| Live {
            applies: vec![serde_json::json!({"manager": DEFAULT_MANAGER})],
            birth: Birth { time, managers: vec![creator.into()], is_bare: false },
            ..live()
        };
        let bare = |time| Live { birth: Birth { time, managers: Vec::new(), is_bare: true }, ..live() };
        for (case, entry, live, expected) in [
            ("killed while creating a mere name", creating(), bare(99), None),
            ("a mere name, created later", creating(), bare(101), Some(Objection::NotOurCreation)),
            ("ours", created("u"), live(), None),
            ("adopted", Entry { created: false, ..created("u") }, live(), Some(Objection::NotOurCreation)),
            ("created again", created("earlier"), live(), Some(Objection::NotOurCreation)),
            ("killed while creating", creating(), born(99, DEFAULT_MANAGER), None),
            ("entered early", Entry { creating_since: Some(99), ..creating() }, born(99, DEFAULT_MANAGER), None),
            (
                "there before it was entered",
                Entry { creating_since: Some(99), ..creating() },
                born(98, DEFAULT_MANAGER),
                Some(Objection::NotOurCreation),
            ),
            ("created by another meanwhile", creating(), born(99, "helm"), Some(Objection::NotOurCreation)),
            ("created by a later run", creating(), born(101, DEFAULT_MANAGER), Some(Objection::NotOurCreation)),
            ("no uid and no time", created(""), born(99, DEFAULT_MANAGER), Some(Objection::NotOurCreation)),
            (
                "Flux's",
                created("u"),
                Live { flux_owner: Some(flux.clone()), ..live() },
                Some(Objection::TakenOverByFlux(flux)),
            ),
            ("prune: disabled", created("u"), Live { prune_disabled: true, ..live() }, Some(Objection::MarkedToStay)),
            (
                "reconcile: disabled",
                created("u"),
                Live { reconcile_disabled: true, ..live() },
                Some(Objection::MarkedToStay),
            ),
        ] {
            let key = Key::new("", "ConfigMap", "shop", "web");
            assert_eq!(objection(&key, &live, Purpose::Removal(&entry), &Policy::default()), expected, "{case}");
        }
    }

    #[test]
    fn protected_kinds_need_their_flag_for_any_purpose() {
        let entry = created("u");
        let allowing = Policy { protected: Protected::Delete, ..Policy::default() };
        for (group, kind, expected) in [
            ("", "Namespace", Some(Objection::Protected)),
            ("", "PersistentVolume", Some(Objection::Protected)),
            ("", "PersistentVolumeClaim", Some(Objection::Protected)),
            ("apiextensions.k8s.io", "CustomResourceDefinition", Some(Objection::Protected)),
            ("example.com", "Namespace", None),
            ("apps", "Deployment", None),
        ] {
            let key = Key::new(group, kind, "", "web");
            for purpose in [Purpose::Removal(&entry), Purpose::Recreation] {
                assert_eq!(objection(&key, &live(), purpose, &Policy::default()), expected, "{kind}");
                assert_eq!(objection(&key, &live(), purpose, &allowing), None, "{kind}");
            }
        }
    }
}
