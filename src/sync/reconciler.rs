//! One target in one cluster, over one apply or many.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::emptied::EmptiedFiles;
use super::following::Following;
use super::members::Wish;
use super::options::{NamespaceFlag, Options};
use super::release::report_additions;
use super::setup::Setup;
use super::stores::Located;
use crate::change::{Difference, Key};
use crate::cluster::{
    self, BesideFlux, Candidates, ChangeSet, Cluster, Desired, Failure, Holder, Holds, Identity, LastChange, Memory,
    Namespaces, Owner, Person, Plan, Pruner, Remedy, Removals, Result, Rollouts, Scope, Siblings, Stores, Takeover,
    Target, Unrendered,
};
use crate::diagnostic::{Code, Diagnostic, problem, shown};
use crate::event::{Counts, Event, Mode};
use crate::render::Rendered;

pub struct Reconciler {
    cluster: Rc<Cluster>,
    target: Target,
    options: Options,
    lifetime: Lifetime,
    holds: Holds,
    following: Following,
    /// That of the renders that it is for.
    folder: Option<PathBuf>,
    /// What it is called, if the run may apply several.
    label: Option<String>,
    /// For the objects that the last apply failed on.
    offers: Vec<(Key, Remedy)>,
    /// Opened by the first plan, since where they are depends on the render.
    stores: Option<Rc<Stores>>,
    memory: Memory,
    /// The last render, if all of it was applied. Nothing is pruned without it.
    desired: Option<Desired>,
    emptied: EmptiedFiles,
}

#[derive(Clone)]
pub enum Lifetime {
    Once,
    /// For `diff`, which tells nothing of single objects as it goes.
    Preview,
    Watch(Person),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Completion {
    Whole,
    /// Some objects failed, and have been reported.
    Partial,
}

#[derive(Default)]
pub struct Applied {
    pub counts: Counts,
    /// Whether something may have become ready to be pruned.
    pub is_prune_due: bool,
    /// In a watch, if anything was sent.
    pub last_change: Option<LastChange>,
}

struct Pass {
    applied: Applied,
    /// Whether the recreation of a definition has deleted objects after the plan had seen them.
    has_lost_objects: bool,
}

/// Which drastic removals the user has agreed to.
#[derive(Clone, Debug, PartialEq)]
pub enum Consent {
    None,
    To(BTreeSet<Key>),
    Any,
}

#[derive(Debug, PartialEq)]
pub enum Pruned {
    Done,
    /// Some deletions were refused or could not be judged, and have been reported.
    Partly,
    /// Nothing was looked at, because a file is empty.
    PutOff,
    NeedsConsent(BTreeSet<Key>),
    /// These stay only because nothing asks for pruning.
    Unasked(BTreeSet<Key>),
}

#[derive(Default)]
pub struct Preview {
    pub differences: Vec<Difference>,
    pub pruned: Vec<Key>,
    pub failures: Vec<Diagnostic>,
}

struct Planned<'a> {
    plan: Plan<'a>,
    stores: Rc<Stores>,
    namespaces: Namespaces,
}

impl Reconciler {
    pub fn new(setup: &Setup, rendered: &Rendered, label: &str) -> Result<Self> {
        let target = setup.targets.of(rendered)?;
        let holder = match &setup.lifetime {
            Lifetime::Once | Lifetime::Preview => Holder::Target,
            Lifetime::Watch(watcher) => Holder::Watch(watcher.clone()),
        };
        let mut options = setup.options.clone();
        if setup.is_shared {
            options.namespace_flag = NamespaceFlag::Absent;
        }
        Ok(Self {
            holds: Holds::new(Rc::clone(&setup.cluster), target.clone(), holder),
            following: Following::start(setup),
            cluster: Rc::clone(&setup.cluster),
            folder: rendered.folder.clone(),
            label: setup.is_shared.then(|| label.to_owned()),
            offers: Vec::new(),
            target,
            options,
            lifetime: setup.lifetime.clone(),
            stores: None,
            memory: Memory::default(),
            desired: None,
            emptied: EmptiedFiles::new(Arc::clone(&setup.files)),
        })
    }

    pub fn is_for(&self, rendered: &Rendered) -> bool {
        self.folder == rendered.folder
    }

    pub fn set_siblings(&mut self, siblings: Rc<Siblings>) {
        self.memory.siblings = siblings;
    }

    pub fn has_broken_sibling(&self) -> bool {
        self.memory.siblings.broken.is_some()
    }

    /// As `delete --inventory` takes it. `None` if none is stored.
    pub fn inventory_name(&self) -> Option<String> {
        let inventory = self.stores.as_ref()?.inventory().contents();
        inventory.is_stored().then(|| inventory.location().to_string())
    }

    /// Sends what differs from the last apply, and starts to follow the rollouts. An error means
    /// that the cluster was out of reach or that nothing may be sent.
    pub async fn apply(&mut self, rendered: &Rendered, started: Instant) -> Result<Applied> {
        for warning in rendered.spec.iter().flat_map(|spec| &spec.unhonoured_fields) {
            self.cluster.emit(Event::Warning(warning.clone()));
        }
        let first = self.apply_once(rendered, started).await;
        if let Some(stores) = &self.stores
            && stores.inventory().take_back(|_| true)
        {
            // The apply's own failure is the one to tell, and the next write catches up.
            let _ = stores.inventory().save().await;
        }
        let first = first?;
        if !first.has_lost_objects {
            return Ok(first.applied);
        }
        let second = self.apply_once(rendered, started).await?;
        Ok(Applied { is_prune_due: true, last_change: first.applied.last_change, ..second.applied })
    }

    async fn apply_once(&mut self, rendered: &Rendered, started: Instant) -> Result<Pass> {
        let desired_before = self.desired.take();
        let Planned { mut plan, stores, namespaces } = self.plan(rendered).await?;
        if self.memory.siblings.is_tree() && plan.flux_owners().keys().any(|owner| !self.holds.has(owner)) {
            cluster::drop_idle_writes(&self.cluster, stores.inventory(), &mut plan).await?;
        }
        self.hold_or_refuse_flux(&plan, rendered).await?;
        let last_change = if self.is_watch() { LastChange::of(&plan, &self.memory) } else { None };
        let events = |event| self.cluster.emit(event);
        let changes = match cluster::execute(&self.cluster, &stores, &plan, self.options.mode, &events).await {
            Ok(changes) => changes,
            Err(failure) => {
                plan.forget_unfinished(&mut self.memory);
                return Err(failure);
            }
        };
        let counts = changes.counts();
        self.cluster.emit(Event::Summary {
            counts,
            elapsed: started.elapsed(),
            mode: self.options.mode,
            member: self.label.clone(),
        });
        let has_lost_objects = self.options.mode == Mode::Write && !changes.emptied_kinds(&plan).is_empty();
        if self.options.mode == Mode::Write {
            self.following.after_apply(rendered, &plan, &changes, &self.options, &self.memory.siblings).await;
        }
        self.offers = changes.remedies(&plan);
        self.remember(rendered, plan, changes);
        if let (Some(inventory), 0) = (&self.options.inventory, counts.failed) {
            stores.follow_objects(&namespaces, inventory.namespace.as_ref()).await?;
        }
        let leaves_the_same =
            desired_before.zip(self.desired.as_ref()).is_some_and(|(before, now)| before.has_same_keys_and_policy(now));
        let applied = Applied { counts, is_prune_due: counts.applied > 0 || !leaves_the_same, last_change };
        Ok(Pass { applied, has_lost_objects })
    }

    /// What [`apply`](Self::apply) and [`prune`](Self::prune) would do, from the server's own dry run.
    pub async fn preview(&mut self, rendered: &Rendered) -> Result<Preview> {
        let Planned { plan, stores, .. } = self.plan(rendered).await?;
        let changes = cluster::execute(&self.cluster, &stores, &plan, Mode::DryRun, &drop).await?;
        let mut preview = Preview {
            differences: cluster::differences(&self.cluster, &plan, &changes).await?,
            failures: changes.failures().cloned().collect(),
            pruned: Vec::new(),
        };
        self.remember(rendered, plan, changes);
        let removals = self.plan_removals(&Consent::None).await?.unwrap_or_default().0;
        if let Some(pruner) = self.pruner() {
            preview.differences.extend(pruner.differences(&removals, rendered).await?);
        }
        preview.pruned = removals.to_delete().cloned().collect();
        Ok(preview)
    }

    /// Deletes what the last apply has left behind.
    pub async fn prune(&self, consent: &Consent) -> Result<Pruned> {
        let Some((mut removals, unasked)) = self.plan_removals(consent).await? else { return Ok(Pruned::PutOff) };
        let Some(pruner) = self.pruner() else { return Ok(Pruned::Done) };
        if !removals.is_empty() {
            self.holds.verify().await?;
        }
        pruner.report_kept(&removals);
        let unrendered: BTreeSet<Key> = removals.unrendered().cloned().collect();
        if removals.is_drastic() && !consent.covers(&unrendered) {
            removals.spare_unrendered();
            pruner.execute(&removals, self.options.mode).await?;
            return Ok(Pruned::NeedsConsent(unrendered));
        }
        let failed = pruner.execute(&removals, self.options.mode).await?;
        if failed > 0 || removals.has_unexamined() {
            return Ok(Pruned::Partly);
        }
        Ok(if unasked.is_empty() { Pruned::Done } else { Pruned::Unasked(unasked) })
    }

    /// Prepares the next apply, and gives whether the wish is about any of its objects.
    pub fn grant(&mut self, wish: &Wish) -> bool {
        let (keys, remedy) = match wish {
            Wish::ApplyAll => {
                self.memory.resend_all();
                (self.following.drifted(), Remedy::Mend)
            }
            Wish::Mend(keys) => {
                (self.following.drifted().into_iter().filter(|key| keys.contains(key)).collect(), Remedy::Mend)
            }
            Wish::GiveUp(keys) => {
                self.memory.give_up(keys);
                return false;
            }
            Wish::Remedy(Remedy::Rerun) => (self.following.rollouts.failed_jobs(), Remedy::Rerun),
            Wish::Remedy(wanted) => (
                self.offers.iter().filter(|(_, offered)| offered == wanted).map(|(key, _)| key.clone()).collect(),
                *wanted,
            ),
        };
        let has_work = !keys.is_empty() || matches!(wish, Wish::ApplyAll);
        for key in keys {
            self.memory.allow(key, remedy);
        }
        has_work
    }

    pub fn rollouts(&self) -> Rc<Rollouts> {
        Rc::clone(&self.following.rollouts)
    }

    pub fn is_holding(&self) -> bool {
        self.holds.is_holding()
    }

    /// Ends a watch: its holds, and its claim on the inventory.
    pub async fn close(&mut self) -> Result<()> {
        let released = self.holds.release_own().await;
        let (Some(stores), Lifetime::Watch(watcher)) = (&self.stores, &self.lifetime) else {
            return released.map(drop);
        };
        if matches!(released, Ok(1..)) {
            report_additions(&self.cluster, stores);
        }
        stores.inventory().take_back(|_| true);
        stores.inventory().end_watch(watcher);
        released.and(stores.inventory().save().await)
    }

    fn is_watch(&self) -> bool {
        matches!(self.lifetime, Lifetime::Watch(_))
    }

    async fn plan<'a>(&mut self, rendered: &'a Rendered) -> Result<Planned<'a>> {
        let observe = async {
            match &self.stores {
                Some(stores) => {
                    cluster::observe_and_enter(&self.cluster, rendered, &self.memory, stores.inventory()).await
                }
                None => cluster::observe(&self.cluster, rendered, &self.memory).await,
            }
        };
        let verify_holds = async { if self.memory.resends_all() { Ok(()) } else { self.holds.verify().await } };
        let (observed, holds) = futures::join!(observe, verify_holds);
        let observed = observed?;
        holds?;
        let located = Located::new(&self.cluster, &self.options, rendered, observed.keys().collect());
        let stores = self.stores(&located).await?;
        let namespaces = located.namespaces;
        let plan = cluster::plan(rendered, observed, &stores.inventory().contents(), &self.options.policy);
        let plan = plan.map_err(Failure::Input)?;
        self.cluster.emit(Event::Masks(plan.masks()));
        Ok(Planned { plan, stores, namespaces })
    }

    async fn stores(&mut self, located: &Located<'_>) -> Result<Rc<Stores>> {
        if let Some(stores) = &self.stores {
            let has_left_objects_in = |namespace: &str| stores.inventory().contents().lists_objects_in(namespace);
            located.check_namespace_flag(&self.cluster, &self.options, has_left_objects_in)?;
            stores.inventory().note_chosen(&located.namespaces);
            return Ok(Rc::clone(stores));
        }
        let earlier = &self.memory.siblings.inventories;
        let stores =
            located.open_stores(&self.cluster, &self.target, &self.options, Takeover::WithEdits, earlier).await?;
        if let Lifetime::Watch(watcher) = &self.lifetime {
            stores.inventory().begin_watch(watcher);
        }
        Ok(Rc::clone(self.stores.insert(Rc::new(stores))))
    }

    /// Holds the Kustomizations whose objects are about to be sent, or refuses to send any.
    async fn hold_or_refuse_flux(&mut self, plan: &Plan<'_>, rendered: &Rendered) -> Result<()> {
        if self.memory.resends_all() {
            self.holds.renew().await?;
        }
        let mut owners = plan.flux_owners();
        // The folder's own is held from the start, even if none of its objects changes yet. In a tree,
        // most never will.
        if let Some(spec) = &rendered.spec
            && self.options.beside_flux == BesideFlux::Hold
            && self.memory.is_empty()
            && !self.memory.siblings.is_tree()
        {
            owners.entry(Owner::of_spec(spec)).or_default();
        }
        for (owner, objects) in owners {
            self.holds.hold_or_refuse(&owner, &objects, self.options.beside_flux, self.options.mode).await?;
        }
        Ok(())
    }

    fn remember(&mut self, rendered: &Rendered, plan: Plan<'_>, changes: ChangeSet) {
        let is_whole = changes.counts().failed == 0;
        if self.options.mode == Mode::DryRun {
            self.memory.siblings.foresee(&plan, &changes);
        }
        changes.remember(&plan, &mut self.memory);
        let unrendered = if self.target.identity == Identity::Stream {
            Unrendered::Ignore
        } else if self.options.prune.is_on(rendered.spec.as_ref().is_some_and(|spec| spec.prune)) {
            Unrendered::Delete
        } else {
            Unrendered::Keep
        };
        self.desired = is_whole.then(|| Desired::new(rendered, plan.into_positions(), unrendered));
    }

    /// `None` if no inventory is kept, if the last apply failed, or if its render was empty and so may
    /// have been cut short.
    fn pruner(&self) -> Option<Pruner<'_>> {
        self.options.inventory.as_ref()?;
        let desired = self.desired.as_ref().filter(|desired| !desired.is_empty())?;
        Some(Pruner {
            cluster: &self.cluster,
            stores: self.stores.as_ref()?,
            policy: &self.options.policy,
            memory: &self.memory,
            scope: Scope::LeftBehindBy(desired),
        })
    }

    /// With the objects that stay for lack of `--prune`. `None` if pruning is put off.
    async fn plan_removals(&self, consent: &Consent) -> Result<Option<(Removals, BTreeSet<Key>)>> {
        let Some(pruner) = self.pruner() else { return Ok(Some(Default::default())) };
        let mut candidates = Candidates::of(pruner.stores, pruner.scope);
        if let Consent::To(agreed) = consent {
            candidates.admit(agreed, pruner.stores);
        }
        let unasked = candidates.unpruned();
        if let Some(file) = self.emptied.find_among(candidates.files(pruner.stores)) {
            self.cluster.emit(Event::Warning(
                problem!("nothing is pruned while {} is empty", shown(&file))
                    .code(Code::NotPruned)
                    .help("if its objects are to go, delete the file"),
            ));
            return Ok(None);
        }
        Ok(Some((pruner.find_removals(candidates).await?, unasked)))
    }
}

impl Applied {
    /// Adds another Kustomization's.
    pub fn absorb(&mut self, other: Self) {
        self.counts.applied += other.counts.applied;
        self.counts.unchanged += other.counts.unchanged;
        self.counts.skipped += other.counts.skipped;
        if let Some(change) = other.last_change {
            self.last_change.get_or_insert_default().absorb(change);
        }
    }
}

impl Consent {
    fn covers(&self, keys: &BTreeSet<Key>) -> bool {
        match self {
            Self::None => false,
            Self::To(shown) => keys.is_subset(shown),
            Self::Any => true,
        }
    }
}
