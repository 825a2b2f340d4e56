//! Planning, with no cluster: an object, what was observed of it, and what must be done.

use rustc_hash::FxHashSet;

use super::observe::{Observation, Observed, Present, State};
use super::plan::{Action, Recreation, Write, plan};
use crate::change::Key;
use crate::cluster::client::{Address, Collection};
use crate::cluster::inventory::{Entry, Generation, Inventory};
use crate::cluster::live::Live;
use crate::cluster::owner::Owner;
use crate::cluster::policy::{Immutable, PatchOnly, Policy, Protected};
use crate::diagnostic::{Result, SourceFile, problem};
use crate::kustomize::{Object, Schema};
use crate::render::{Rendered, Resource};
use crate::yaml::{self, Dialect, Text};

struct Case {
    rendered: Rendered,
    inventory: Inventory,
    policy: Policy,
    terminating_namespaces: FxHashSet<Text>,
    resend_all: bool,
}

impl Case {
    fn new(kind: &str, name: &str, annotations: &str) -> Self {
        let text = format!(
            "{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}, annotations: {{{annotations}}}}}, data: {{a: Yg==}}}}"
        );
        let node = yaml::parse_one(&SourceFile::new("object.yaml", text), Dialect::Manifest).unwrap();
        let object = Object::new(node, Schema::builtin());
        let rendered = Rendered { resources: vec![Resource::plain(object)], ..Rendered::default() };
        Self {
            rendered,
            inventory: Inventory::default(),
            policy: Policy::default(),
            terminating_namespaces: FxHashSet::default(),
            resend_all: false,
        }
    }

    fn config_map() -> Self {
        Self::new("ConfigMap", "web", "")
    }

    fn key(&self) -> Key {
        let id = &self.rendered.resources[0].object.id;
        Key::new("", &id.gvk.kind, "shop", &id.name)
    }

    fn plan(&self, states: Vec<State>) -> Result<Action> {
        let address = Address { key: self.key(), collection: Collection::new("v1", "things", "shop") };
        let observation = |state| Observation::Served { address: address.clone(), state };
        let observed = Observed {
            objects: states.into_iter().map(observation).collect(),
            terminating_namespaces: self.terminating_namespaces.clone(),
            resend_all: self.resend_all,
            remedies: Default::default(),
            siblings: Default::default(),
        };
        Ok(plan(&self.rendered, observed, &self.inventory, &self.policy)?.steps.remove(0).action)
    }

    fn action(&self, state: State) -> String {
        match self.plan(vec![state]).unwrap() {
            Action::AlreadyApplied => "already applied".into(),
            Action::Unchanged(_) => "unchanged".into(),
            Action::Write(_) => "write".into(),
            Action::Patch(_) => "patch".into(),
            Action::Skip(_) => "skip".into(),
            Action::Refuse(error) => error.message.clone(),
        }
    }

    fn write(&self, state: State) -> Write {
        let Action::Write(write) = self.plan(vec![state]).unwrap() else { panic!("it is not written") };
        *write
    }

    /// As after an apply that left the object at this resourceVersion.
    fn applied_at(mut self, resource_version: &str) -> Self {
        let applied = self.write(State::Missing).receipt(&at(resource_version));
        self.inventory.set(&self.key(), Some(Entry { applied, ..Entry::default() }));
        self
    }
}

fn present(live: Live) -> State {
    State::Present(Box::new(Present { live, ..Present::default() }))
}

fn at(resource_version: &str) -> Live {
    Live { uid: "u".into(), resource_version: resource_version.into(), ..Live::default() }
}

#[test]
fn an_object_is_unchanged_only_on_evidence() {
    let applied = || Case::config_map().applied_at("7");
    let edited = Case { inventory: applied().inventory, ..Case::new("ConfigMap", "web", "new: annotation") };
    let doomed = Case { terminating_namespaces: FxHashSet::from_iter(["shop".into()]), ..applied() };
    for (name, case, state, expected) in [
        ("new", Case::config_map(), State::Missing, "write"),
        ("not in the inventory", Case::config_map(), present(at("7")), "write"),
        ("as we left it", applied(), present(at("7")), "unchanged"),
        ("written since", applied(), present(at("8")), "write"),
        ("deleted since", applied(), State::Missing, "write"),
        ("edited since", edited, present(at("7")), "write"),
        ("being deleted", applied(), present(Live { is_terminating: true, ..at("7") }), "it is being deleted"),
        ("its namespace being deleted", doomed, present(at("7")), "its namespace is being deleted"),
        ("asked for again", Case { resend_all: true, ..applied() }, present(at("7")), "write"),
        ("a Secret", Case::new("Secret", "web", "").applied_at("7"), present(at("7")), "write"),
        ("applied by this run", Case::config_map(), State::AlreadyApplied, "already applied"),
        ("forbidden", applied(), State::Unreadable(problem!("forbidden")), "forbidden"),
    ] {
        assert_eq!(case.action(state), expected, "{name}");
    }
}

#[test]
fn fluxs_switches_skip_an_object() {
    let disabled = || present(Live { reconcile_disabled: true, ..at("1") });
    for (annotation, state, expected) in [
        ("reconcile: disabled", State::Missing, "skip"),
        ("ssa: Ignore", State::Missing, "skip"),
        ("ssa: IfNotPresent", State::Missing, "write"),
        ("ssa: IfNotPresent", present(at("1")), "skip"),
        ("prune: disabled", disabled(), "skip"),
        ("prune: disabled", present(at("1")), "write"),
    ] {
        let case = Case::new("ConfigMap", "web", &format!("kustomize.toolkit.fluxcd.io/{annotation}"));
        assert_eq!(case.action(state), expected, "{annotation}");
    }
}

#[test]
fn a_patch_needs_its_target_and_an_inventory() {
    let mut case = Case::new("ConfigMap", "web", "kustomize-watch/patch-only: 'true'");
    assert_eq!(case.action(present(at("1"))), "patch");
    assert!(case.action(State::Missing).contains("never creates it"));
    case.policy.patch_only = PatchOnly::Refuse;
    assert!(case.action(present(at("1"))).contains("needs the inventory"));
}

#[test]
fn an_encrypted_object_and_a_second_copy_are_refused() {
    let mut case = Case::config_map();
    case.rendered.resources[0].is_encrypted = true;
    assert!(case.action(State::Missing).contains("encrypted"));
    case.rendered.resources.push(case.rendered.resources[0].clone());
    let error = case.plan(vec![State::Missing, State::Missing]).err().unwrap();
    assert_eq!(error.message, "ConfigMap shop/web is defined twice");
}

#[test]
fn fluxs_object_is_applied_as_flux() {
    let flux_owner = Some(Owner { namespace: "flux-system".into(), name: "apps".into() });
    let labelled = Live { flux_owner, ..at("1") };
    assert_eq!(Case::config_map().write(present(labelled.clone())).manager, "kubectl-kustomize-watch");
    let write = Case::config_map()
        .write(present(Live { applies: vec![serde_json::json!({"manager": "kustomize-controller"})], ..labelled }));
    assert_eq!(write.manager, "kustomize-controller");
    assert_eq!(write.body["metadata"]["labels"]["kustomize.toolkit.fluxcd.io/name"], "apps");
}

#[test]
fn recreation_needs_the_flags_that_the_kind_calls_for() {
    for (kind, immutable, protected, expected) in [
        ("ConfigMap", Immutable::Refuse, Protected::Delete, Recreation::NeedsForce),
        ("ConfigMap", Immutable::Recreate, Protected::Keep, Recreation::Allowed),
        ("PersistentVolumeClaim", Immutable::Recreate, Protected::Keep, Recreation::NeedsDeleteProtected),
        ("PersistentVolumeClaim", Immutable::Refuse, Protected::Delete, Recreation::NeedsDeleteProtected),
        ("PersistentVolumeClaim", Immutable::Recreate, Protected::Delete, Recreation::Allowed),
    ] {
        let case = Case { policy: Policy { immutable, protected, ..Policy::default() }, ..Case::new(kind, "web", "") };
        assert_eq!(case.write(present(at("1"))).recreation, expected, "{kind}");
    }
}

#[test]
fn fluxs_switches_count_on_the_live_object() {
    let adopted = || Live { was_applied_by_kubectl: true, ..at("1") };
    let plain = Case::config_map().write(present(adopted()));
    assert_eq!((plain.recreation, plain.may_take_over), (Recreation::NeedsForce, true));
    let marked = Case::config_map().write(present(Live { force_enabled: true, merge_enabled: true, ..adopted() }));
    assert_eq!((marked.recreation, marked.may_take_over), (Recreation::Allowed, false));
}

#[test]
fn a_generated_object_replaces_the_latest_of_its_generator() {
    let mut case = Case::new("ConfigMap", "web-6dk5mg5tt4", "");
    case.rendered.resources[0].object.history_mut().wants_hash = true;
    assert_eq!(case.write(State::Missing).replaces, None);
    for (name, stem, since) in [("web-b", "web", 1), ("web-a", "web", 2), ("other-a", "other", 3)] {
        let generated = Some(Generation { stem: stem.into(), since });
        case.inventory.set(&case.key().with_name(name), Some(Entry { generated, ..Entry::default() }));
    }
    assert_eq!(case.write(State::Missing).replaces.as_deref(), Some("web-a"));
}
