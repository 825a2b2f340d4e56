//! What to do with each object, as a value that `diff`, `--dry-run` and `apply` share.
//!
//! Nothing here reads the cluster, a file or the clock.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::body::{body_of, is_patch_only};
use super::ignore;
use super::memory::Remedy;
use super::observe::{Observation, Observed, Present, State};
use super::refusal;
use super::siblings::Siblings;
use crate::change::{Key, Mask, Past};
use crate::cluster::client::Address;
use crate::cluster::deletion::{self, Purpose};
use crate::cluster::inventory::Inventory;
use crate::cluster::live::{Live, has_switch};
use crate::cluster::owner::Owner;
use crate::cluster::patch_only::missing_target;
use crate::cluster::policy::{Conflicts, Immutable, PatchOnly, Policy};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::render::{Rendered, Resource, stem};
use crate::yaml::Text;

const FLUX_MANAGER: &str = "kustomize-controller";

pub(super) const PAUSED: &str = "in the cluster it is marked to be left alone";

pub struct Plan<'a> {
    pub(super) rendered: &'a Rendered,
    /// One for each object of the render, in its order.
    pub(super) steps: Vec<Step<'a>>,
    positions: FxHashMap<Key, usize>,
    pub(super) siblings: Rc<Siblings>,
}

pub(super) struct Step<'a> {
    pub key: Key,
    pub resource: &'a Resource,
    pub action: Action,
    /// The uid of the object that the cluster has under this key, if this plan has seen one.
    pub found: Option<Text>,
    /// Whether an earlier apply may have put a secret in it.
    had_secret: bool,
}

pub(super) enum Action {
    /// This run has applied it just so.
    AlreadyApplied,
    /// The inventory shows that it was sent just so, and that nobody has written it since.
    Unchanged(Box<Write>),
    Write(Box<Write>),
    Patch(Box<Patch>),
    Skip(&'static str),
    Refuse(Diagnostic),
}

/// A server-side apply of a whole object.
#[derive(Clone)]
pub(super) struct Write {
    pub address: Address,
    pub body: Value,
    /// The body before `spec.ignore` was applied to it, if it was.
    pub body_as_rendered: Option<Value>,
    pub manager: Text,
    /// `None` if it does not exist.
    pub live: Option<Live>,
    /// The whole object, if that has been read.
    pub current: Option<Value>,
    /// Whether this run has applied it before.
    pub is_remembered: bool,
    /// Whether it may have fields of an earlier `kubectl apply`, which are to become ours.
    pub may_take_over: bool,
    pub conflicts: Conflicts,
    pub recreation: Recreation,
    /// Whether it is deleted and created again, whatever has changed.
    pub is_rerun: bool,
    /// The JSON pointers of `spec.ignore`.
    pub ignored: Vec<Text>,
    /// The generated object that this one takes over from.
    pub replaces: Option<Text>,
}

/// Some fields of an object that someone else owns.
pub(super) struct Patch {
    pub address: Address,
    pub body: Value,
}

/// What may be done if a field turns out to be immutable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Recreation {
    Allowed,
    NeedsForce,
    NeedsDeleteProtected,
}

impl Write {
    /// The same for a new object, which gets the ignored fields too.
    pub fn for_recreation(&self) -> Self {
        let mut write = self.clone();
        if let Some(body) = write.body_as_rendered.take() {
            write.body = body;
        }
        write
    }
}

impl Action {
    /// Where the object is, if this plan has looked at it and means to have it there.
    pub fn address(&self) -> Option<&Address> {
        match self {
            Self::Unchanged(write) | Self::Write(write) => Some(&write.address),
            Self::Patch(patch) => Some(&patch.address),
            Self::AlreadyApplied | Self::Skip(_) | Self::Refuse(_) => None,
        }
    }

    pub fn as_write(&self) -> Option<&Write> {
        match self {
            Self::Unchanged(write) | Self::Write(write) => Some(write),
            _ => None,
        }
    }
}

impl Step<'_> {
    pub fn mask(&self, rendered: &Rendered) -> Mask {
        let past = if self.had_secret { Past::HadSecret } else { Past::NoKnownSecret };
        Mask::new(rendered, self.resource, past)
    }
}

impl Plan<'_> {
    pub fn contains(&self, key: &Key) -> bool {
        self.positions.contains_key(key)
    }

    /// The mask of each object that this plan has looked at.
    pub fn masks(&self) -> Vec<(Key, Mask)> {
        let steps = self.steps.iter().filter(|step| step.action.address().is_some());
        steps.map(|step| (step.key.clone(), step.mask(self.rendered))).collect()
    }

    pub(super) fn position_of(&self, key: &Key) -> Option<usize> {
        self.positions.get(key).copied()
    }

    /// The position in the render of each object.
    pub fn into_positions(self) -> FxHashMap<Key, usize> {
        self.positions
    }

    /// The Flux Kustomizations that would undo a write, each with its objects. Patches are not
    /// among them: Flux leaves alone the fields that it does not set.
    pub fn flux_owners(&self) -> BTreeMap<Owner, Vec<&Key>> {
        let mut owners: BTreeMap<Owner, Vec<&Key>> = BTreeMap::new();
        for step in &self.steps {
            if let Action::Write(write) = &step.action
                && let Some(owner) = write.live.as_ref().and_then(|live| live.flux_owner.as_ref())
            {
                owners.entry(owner.clone()).or_default().push(&step.key);
            }
        }
        owners
    }
}

pub fn plan<'a>(
    rendered: &'a Rendered,
    observed: Observed,
    inventory: &Inventory,
    policy: &Policy,
) -> Result<Plan<'a>> {
    let Observed { objects, terminating_namespaces, resend_all, remedies, siblings } = observed;
    let planner =
        Planner { rendered, inventory, policy, terminating_namespaces, resend_all, remedies, siblings: &siblings };
    let mut positions = FxHashMap::with_capacity_and_hasher(objects.len(), Default::default());
    let has_secret_variables = rendered.has_secret_variables();
    let mut steps = Vec::with_capacity(objects.len());
    for (resource, observation) in rendered.resources.iter().zip(objects) {
        let found = observation.uid();
        let (key, action) = match observation {
            Observation::NotServed { key, error } => match siblings.reason_to_do_without(&key) {
                Some(reason) => {
                    // Its API may only be down, and it must not count as no longer rendered.
                    positions.insert(key.clone(), steps.len());
                    (key, Action::Skip(reason))
                }
                None => (key, Action::Refuse(error)),
            },
            Observation::Served { address, state } => {
                let key = address.key.clone();
                // kustomize tells two apart by their version, or by a namespace that is left to the context.
                if let Some(first) = positions.insert(key.clone(), steps.len()) {
                    let error = problem!("{key} is defined twice").at(&resource.object.mark);
                    return Err(error.also("first", &rendered.resources[first].object.mark));
                }
                (key, planner.action(resource, address, state).unwrap_or_else(Action::Refuse))
            }
        };
        let had_secret = match inventory.get(&key) {
            _ if matches!(action, Action::AlreadyApplied) => false,
            Some(entry) => entry.had_secret,
            // Whoever applied it before may have used one of the same secrets.
            None => found.is_some() && has_secret_variables,
        };
        steps.push(Step { key, resource, action, found, had_secret });
    }
    note_predecessors(&mut steps, inventory);
    inherit_secrecy(&mut steps, inventory);
    Ok(Plan { rendered, steps, positions, siblings })
}

struct Planner<'a> {
    rendered: &'a Rendered,
    inventory: &'a Inventory,
    policy: &'a Policy,
    terminating_namespaces: FxHashSet<Text>,
    resend_all: bool,
    remedies: FxHashMap<Key, Remedy>,
    siblings: &'a Siblings,
}

impl Planner<'_> {
    fn action(&self, resource: &Resource, address: Address, state: State) -> Result<Action> {
        let object = &resource.object;
        if let Some(error) = &object.history.duplicate {
            return Err(error.clone());
        }
        if matches!(state, State::AlreadyApplied) {
            return Ok(Action::AlreadyApplied);
        }
        if let Some(reason) = self.siblings.reason_to_skip(&address.key, object, matches!(state, State::Present(_))) {
            return Ok(Action::Skip(reason));
        }
        if resource.is_encrypted {
            return Err(problem!("the object is encrypted, and is never applied so")
                .help("give the Flux Kustomization spec.decryption, or pass `--decrypt`"));
        }
        let body = body_of(object, &address.key)?;
        let present = match state {
            State::AlreadyApplied | State::Missing => None,
            State::Present(present) => Some(*present),
            State::Unreadable(error) => return Err(error),
        };
        let live = present.as_ref().map(|present| &present.live);
        if let Some(reason) = reason_to_skip(&body, live) {
            return Ok(Action::Skip(reason));
        }
        if !is_patch_only(object) && live.is_some_and(|live| live.reconcile_disabled) {
            return Ok(Action::Skip(PAUSED));
        }
        if live.is_some() && !is_patch_only(object) && self.is_shared_with_original(&address.key) {
            return Ok(Action::Skip("it has no namespace and was there before, so this copy leaves it as it is"));
        }
        if self.terminating_namespaces.contains(&address.key.namespace) {
            return Err(
                problem!("its namespace is being deleted").help("it can be applied once the deletion has ended")
            );
        }
        if let Some(live) = live.filter(|live| live.is_terminating) {
            return Err(refusal::terminating(live));
        }
        if is_patch_only(object) {
            return self.patch(address, body, live);
        }
        let write = Box::new(match present {
            Some(present) => self.update(address, body, present),
            None => self.creation(address, body),
        });
        Ok(if self.is_unchanged(&write) { Action::Unchanged(write) } else { Action::Write(write) })
    }

    fn is_shared_with_original(&self, key: &Key) -> bool {
        let is_shared = key.namespace.is_empty() && !key.is("", "Namespace");
        self.policy.is_copy && is_shared && self.inventory.get(key).is_none_or(|entry| !entry.created)
    }

    fn patch(&self, address: Address, body: Value, live: Option<&Live>) -> Result<Action> {
        if live.is_none() {
            return Err(missing_target());
        }
        if self.policy.patch_only == PatchOnly::Refuse {
            return Err(problem!("a patch-only object needs the inventory, to save the values that it overrides"));
        }
        Ok(Action::Patch(Box::new(Patch { address, body })))
    }

    fn creation(&self, address: Address, body: Value) -> Write {
        let remedy = self.remedies.get(&address.key).copied();
        let conflicts = match (remedy, self.policy.conflicts) {
            (Some(Remedy::TakeOver), _) => Conflicts::Force,
            (Some(Remedy::Mend), Conflicts::Refuse) => Conflicts::Mend,
            (_, by_flag) => by_flag,
        };
        Write {
            address,
            body,
            body_as_rendered: None,
            manager: self.policy.manager.clone(),
            live: None,
            current: None,
            is_remembered: false,
            may_take_over: false,
            conflicts,
            is_rerun: remedy == Some(Remedy::Rerun),
            ignored: Vec::new(),
            recreation: Recreation::NeedsForce,
            replaces: None,
        }
    }

    fn update(&self, address: Address, mut body: Value, present: Present) -> Write {
        let Present { live, object: current, ignored, is_remembered } = present;
        let mut manager = self.policy.manager.clone();
        // Under any other name, a field that we remove would stay, and Flux's would conflict.
        if let Some(owner) = &live.flux_owner
            && live.was_applied_by(FLUX_MANAGER)
        {
            owner.add_labels(&mut body);
            manager = FLUX_MANAGER.into();
        }
        let mut body_as_rendered = None;
        if let Some(current) = &current
            && !ignored.is_empty()
        {
            body_as_rendered = Some(body.clone());
            ignore::leave_alone(&mut body, current, &ignored, &manager);
        }
        let keeps_earlier_fields = live.merge_enabled || has_switch(&body, "ssa", "merge");
        Write {
            may_take_over: live.was_applied_by_kubectl && !keeps_earlier_fields,
            recreation: self.recreation(&address.key, &body, &live),
            live: Some(live),
            body_as_rendered,
            manager,
            current,
            is_remembered,
            ignored,
            ..self.creation(address, body)
        }
    }

    fn recreation(&self, key: &Key, body: &Value, live: &Live) -> Recreation {
        let is_forced = self.policy.immutable == Immutable::Recreate
            || self.rendered.spec.as_ref().is_some_and(|spec| spec.force)
            || has_switch(body, "force", "enabled")
            || self.remedies.get(key) == Some(&Remedy::Recreate)
            || live.force_enabled;
        // The advice names both flags at once, if both are needed.
        let policy = if is_forced { self.policy } else { &Policy::default() };
        match deletion::objection(key, live, Purpose::Recreation, policy) {
            Some(_) => Recreation::NeedsDeleteProtected,
            None if is_forced => Recreation::Allowed,
            None => Recreation::NeedsForce,
        }
    }

    fn is_unchanged(&self, write: &Write) -> bool {
        if self.resend_all || write.is_rerun {
            return false;
        }
        self.inventory.get(&write.address.key).is_some_and(|entry| write.is_shown_by(entry))
    }
}

fn reason_to_skip(body: &Value, live: Option<&Live>) -> Option<&'static str> {
    if has_switch(body, "reconcile", "disabled") {
        Some("it is marked reconcile: disabled")
    } else if has_switch(body, "ssa", "ignore") {
        Some("it is marked ssa: Ignore")
    } else if live.is_some() && has_switch(body, "ssa", "IfNotPresent") {
        Some("it exists, and is marked ssa: IfNotPresent")
    } else {
        None
    }
}

/// Tells each generated object which one of its generator was last the current one.
fn note_predecessors(steps: &mut [Step<'_>], inventory: &Inventory) {
    let mut by_stem: FxHashMap<Key, Vec<&mut Write>> = FxHashMap::default();
    for Step { key, resource, action, .. } in steps {
        if let (Action::Write(write) | Action::Unchanged(write), Some(stem)) = (action, stem(&resource.object)) {
            by_stem.entry(key.with_name(stem)).or_default().push(write);
        }
    }
    if by_stem.is_empty() {
        return;
    }
    let mut latest: FxHashMap<Key, (i64, &Text)> = FxHashMap::default();
    for (key, entry) in inventory.entries() {
        let Some(generation) = &entry.generated else { continue };
        let stem = key.with_name(&generation.stem);
        if by_stem.contains_key(&stem) {
            let candidate = (generation.since, &key.name);
            latest.entry(stem).and_modify(|known| *known = candidate.max(*known)).or_insert(candidate);
        }
    }
    for (stem, (_, name)) in latest {
        let writes = by_stem.remove(&stem).unwrap_or_default();
        for write in writes.into_iter().filter(|write| write.address.key.name != *name) {
            write.replaces = Some(name.clone());
        }
    }
}

/// A generated object is compared with its predecessor, which may hold a secret that it does not.
fn inherit_secrecy(steps: &mut [Step<'_>], inventory: &Inventory) {
    for step in steps {
        if let Some(name) = step.action.as_write().and_then(|write| write.replaces.as_ref()) {
            step.had_secret |= inventory.get(&step.key.with_name(name)).is_some_and(|entry| entry.had_secret);
        }
    }
}
