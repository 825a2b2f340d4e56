//! One target in one cluster, over one apply or many: what has been applied, and what is held.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::apply::Summary;
use super::body::body_of;
use super::health::{Rollouts, has_rollout, health_check_addresses};
use super::inventory::{Entry, Inventory, Person, Search, Target};
use super::live::Live;
use super::owner::Owner;
use super::patch_only::Patches;
use super::plan::{Located, Plan};
use crate::change::Key;
use crate::change::Mask;
use crate::change::{Difference, States};
use crate::cluster::client::{Address, Cluster, IgnoreStatus};
use crate::diagnostic::{Result, problem};
use crate::event::Event;
use crate::kustomize::Object;
use crate::render::{Rendered, stem};
use crate::yaml::Text;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Default)]
pub struct ApplyOptions {
    pub manager: Text,
    pub dry_run: bool,
    pub force: bool,
    pub force_conflicts: bool,
    pub suspend: bool,
    /// `None` leaves these three to the Flux spec.
    pub prune: Option<bool>,
    pub wait: Option<bool>,
    pub timeout: Option<Duration>,
    pub delete_protected: bool,
    pub keeps_inventory: bool,
    pub inventory_namespace: Option<Text>,
    /// Whether flags give variables, which can move the objects to another namespace.
    pub has_variable_flags: bool,
}

pub struct Session {
    pub(super) cluster: Rc<Cluster>,
    pub(super) options: ApplyOptions,
    pub(super) target: Target,
    pub(super) inventory: RefCell<Inventory>,
    /// Keeps two of the requests in flight from writing the inventory at once.
    saving: tokio::sync::Mutex<()>,
    is_inventory_open: bool,
    pub(super) patches: Patches,
    /// The objects as this run last applied them.
    pub(super) applied: FxHashMap<Key, Applied>,
    /// The last render, if all of it was applied.
    pub(super) desired: Option<Desired>,
    pub(super) held: BTreeSet<Owner>,
    /// Set in a watch.
    pub(super) watcher: Option<Person>,
    /// Set while everything is to be sent, even what is known to be current.
    pub(super) trusts_nothing: bool,
    last_changes: Vec<LastChange>,
}

pub(super) struct Applied {
    pub object: Object,
    pub live: Option<Live>,
    pub was_skipped: bool,
}

pub(super) struct Desired {
    pub keys: FxHashMap<Key, usize>,
    /// The generated objects, without their suffixes.
    pub stems: FxHashSet<Key>,
    pub objects: Vec<Object>,
    pub prunes: bool,
}

/// An object that a watch sent, and what it was before.
struct LastChange {
    address: Address,
    replaces: Option<Text>,
    before: Option<Object>,
    after: Object,
    mask: Mask,
}

impl Session {
    pub fn new(cluster: Rc<Cluster>, options: ApplyOptions, target: Target, is_watch: bool) -> Self {
        Self {
            cluster,
            options,
            target,
            inventory: Inventory::empty("", "", "").into(),
            saving: tokio::sync::Mutex::new(()),
            is_inventory_open: false,
            patches: Patches::new(),
            applied: FxHashMap::default(),
            desired: None,
            held: BTreeSet::new(),
            watcher: is_watch.then(Person::me),
            trusts_nothing: false,
            last_changes: Vec::new(),
        }
    }

    /// Sends what differs from the last apply. An error means that the cluster was out of reach or
    /// that nothing may be sent; objects that fail by themselves are counted in the summary.
    pub async fn apply(&mut self, rendered: &Rendered) -> Result<Summary> {
        let before = self.desired.take();
        rendered
            .spec
            .iter()
            .flat_map(|spec| &spec.unhonoured_fields)
            .for_each(|notice| self.cluster.api().emit(Event::Warning(notice.clone())));
        let plan = self.plan(rendered).await?;
        self.clear_with_flux(&plan, rendered.spec.as_deref()).await?;
        if self.watcher.is_some() && plan.sends().next().is_some() {
            self.note_changes(&plan, rendered);
        }
        self.applied.retain(|key, _| plan.positions.contains_key(key));
        let summary = self.execute(&plan, rendered).await;
        if summary.is_err() {
            // What was remembered of these may be why it failed.
            plan.sends().for_each(|(_, send)| _ = self.applied.remove(&send.address.key));
        }
        let mut summary = summary?;
        self.trusts_nothing = false;
        self.remember_desired(plan, rendered, summary.failed == 0);
        let is_same = |(before, now): (&Desired, &Desired)| {
            before.prunes == now.prunes
                && before.keys.len() == now.keys.len()
                && now.keys.keys().all(|key| before.keys.contains_key(key))
        };
        summary.may_leave_something =
            summary.applied > 0 || !before.as_ref().zip(self.desired.as_ref()).is_some_and(is_same);
        Ok(summary)
    }

    /// Makes the next apply send every object.
    pub fn forget_applied(&mut self) {
        self.applied.clear();
        self.trusts_nothing = true;
    }

    pub(super) fn remember_desired(&mut self, plan: Plan, rendered: &Rendered, succeeded: bool) {
        let stems = plan
            .steps
            .iter()
            .zip(&rendered.resources)
            .filter_map(|(step, resource)| Some(Key { name: stem(&resource.object)?.into(), ..step.key.clone() }));
        self.desired = succeeded.then(|| Desired {
            stems: stems.collect(),
            keys: plan.positions,
            objects: rendered.resources.iter().map(|resource| resource.object.clone()).collect(),
            prunes: self.options.prune.unwrap_or(rendered.spec.as_ref().is_some_and(|spec| spec.prune)),
        });
    }

    fn note_changes(&mut self, plan: &Plan, rendered: &Rendered) {
        let changes = plan.sends().map(|(index, send)| {
            let earlier = Key {
                name: send.replaces.clone().unwrap_or(send.address.key.name.clone()),
                ..send.address.key.clone()
            };
            let (before, resource) =
                (self.applied.get(&earlier).map(|known| known.object.clone()), &rendered.resources[index]);
            LastChange {
                address: send.address.clone(),
                replaces: send.replaces.clone(),
                before,
                after: resource.object.clone(),
                mask: Mask::new(rendered, resource),
            }
        });
        self.last_changes = if self.applied.is_empty() { Vec::new() } else { changes.collect() };
    }

    /// How the objects that a watch last sent differ from what it had sent before.
    pub fn last_differences(&self) -> Vec<Difference> {
        let differences = self.last_changes.iter().filter_map(|change| {
            let body = |object: &Object| body_of(object, &change.address).unwrap_or_default();
            Difference::new(
                &change.address.key,
                change.replaces.clone(),
                States::new(change.before.as_ref().map_or(Value::Null, body), body(&change.after)),
                &change.mask,
            )
        });
        differences.collect()
    }

    /// Adds the objects that are to be waited for: in a watch those just written; otherwise all, or
    /// those of `healthChecks`, if anything asks for a wait.
    pub async fn track(&self, rendered: &Rendered, summary: &Summary, rollouts: &Rollouts) -> Result<()> {
        let spec = rendered.spec.as_deref();
        let timeout = self.options.timeout.or(spec.and_then(|spec| spec.timeout)).unwrap_or(DEFAULT_TIMEOUT);
        let mut addresses = match self.options.wait.unwrap_or(spec.is_some_and(|spec| spec.wait)) {
            _ if self.options.dry_run || self.options.wait == Some(false) => return Ok(()),
            _ if self.watcher.is_some() => summary.written.clone(),
            true => self
                .locate(rendered)
                .await?
                .into_iter()
                .flatten()
                .map(|(address, _)| address)
                .filter(|address| self.applied.get(&address.key).is_some_and(|known| !known.was_skipped))
                .collect(),
            false => Vec::new(),
        };
        addresses.retain(|address| has_rollout(&address.key));
        // As in Flux, `wait` takes the place of the checks.
        let checks_apply = self.options.wait.is_none() && (self.watcher.is_none() || summary.applied > 0);
        if let Some(spec) = spec
            && !spec.wait
            && checks_apply
        {
            addresses.extend(health_check_addresses(&self.cluster, spec).await?);
        }
        for address in addresses {
            rollouts.add(address, timeout);
        }
        Ok(())
    }

    /// Opens the inventory for a command that applies nothing. Gives the keys of the render.
    pub async fn open(&mut self, rendered: Option<&Rendered>) -> Result<FxHashSet<Key>> {
        let located = match rendered {
            Some(rendered) => self.locate(rendered).await?,
            None => Vec::new(),
        };
        self.open_inventory(rendered, &located).await?;
        Ok(located.into_iter().flatten().map(|(address, _)| address.key).collect())
    }

    pub(super) async fn open_inventory(&mut self, rendered: Option<&Rendered>, located: &Located) -> Result<()> {
        if self.is_inventory_open || !self.options.keeps_inventory {
            return Ok(());
        }
        let mut counts: FxHashMap<&Text, usize> = FxHashMap::default();
        located
            .iter()
            .flatten()
            .map(|(address, _)| &address.key.namespace)
            .filter(|namespace| !namespace.is_empty())
            .for_each(|namespace| *counts.entry(namespace).or_default() += 1);
        let mut nearby: Vec<Text> = counts.keys().map(|namespace| (*namespace).clone()).collect();
        nearby.sort_by_key(|namespace| (std::cmp::Reverse(counts[namespace]), namespace.clone()));
        nearby.push(self.cluster.destination().namespace.as_str().into());
        let kustomization = rendered
            .and_then(|rendered| rendered.spec.as_ref())
            .map(|spec| format!("{}/{}", spec.namespace, spec.name))
            .unwrap_or_default();
        let search = Search {
            target: &self.target,
            kustomization: &kustomization,
            home: &self.options.inventory_namespace.as_ref().unwrap_or(&nearby[0]).clone(),
            home_is_given: self.options.inventory_namespace.is_some(),
            nearby,
            default_namespace: (!self.options.has_variable_flags).then_some(&self.cluster.destination().namespace),
        };
        let mut inventory = Inventory::open(self.cluster.api(), &search).await?;
        if let Some(other) = inventory.watcher().filter(|other| other.may_be_running()) {
            self.cluster.api().emit(Event::Warning(
                problem!("this folder is being watched by {other}, unless that watch was killed")
                    .help("two runs undo each other's changes"),
            ));
        }
        if self.watcher.is_some() {
            inventory.set_watcher(self.watcher.clone());
        }
        self.inventory.replace(inventory);
        self.load_patches().await?;
        self.is_inventory_open = true;
        Ok(())
    }

    /// Writes the inventory's changes. They stay unwritten, and are not lost, if this is cut short.
    pub(super) async fn save_inventory(&self) -> Result<()> {
        if !self.is_inventory_open || self.options.dry_run {
            return Ok(());
        }
        let _alone = self.saving.lock().await;
        Inventory::save(&self.inventory, self.cluster.api()).await
    }

    /// Notes that an object of ours is about to be deleted and created again.
    pub(super) async fn expect_new_uid(&self, key: &Key) -> Result<()> {
        let entry = self.inventory.borrow().get(key).filter(|entry| entry.created).map(|entry| Entry {
            uid: Text::default(),
            applied: None,
            ..entry.clone()
        });
        entry.into_iter().for_each(|entry| self.inventory.borrow_mut().set(key, Some(entry)));
        self.save_inventory().await
    }

    /// After `delete`: removes the inventory if it has nothing left to tell.
    pub async fn drop_empty_inventory(&self) -> Result<()> {
        let requests = self.inventory.borrow().removal_if_empty();
        for request in requests.iter().filter(|_| !self.options.dry_run) {
            self.cluster.api().send(request).await.ignore_status(&[404])?;
        }
        Ok(())
    }

    /// Ends a watch: its holds, and its claim on the inventory.
    pub async fn close(&mut self) -> Result<()> {
        let released = self.release_own().await;
        if self.inventory.borrow().watcher() == self.watcher.as_ref() {
            self.inventory.borrow_mut().set_watcher(None);
        }
        released.and(self.save_inventory().await)
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }
}
