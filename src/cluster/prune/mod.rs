//! Deleting what a render no longer has, or all that a target has. Every rule here is a reason not to.
//!
//! [`Candidates`] come from the inventory alone. A [`Pruner`] looks at each in the cluster, which
//! gives [`Removals`], and then carries those out.

mod candidates;
mod execute;
mod histories;
mod in_use;
mod removals;
mod shared;

use std::collections::BTreeSet;

use candidates::Candidate;
pub use candidates::{Candidates, Desired, Scope, Unrendered};
use in_use::Mentions;
pub use removals::Removals;
use removals::{Kept, Removal};
use rustc_hash::FxHashSet;
use serde_json::Value;
use shared::Sharing;

use super::apply::Memory;
use super::client::{Address, ApiResult, Cluster, Detail};
use super::containers::{first_inside, is_container};
use super::failure::Result;
use super::inventory::OtherInventories;
use super::policy::Policy;
use super::stores::Stores;
use crate::change::{Difference, Key, Mask};
use crate::diagnostic::{Code, problem};
use crate::event::{Event, Mode};
use crate::render::Rendered;
use crate::yaml::{self, Text};

const STILL_IN_USE: &str = "something still refers to it";

pub struct Pruner<'a> {
    pub cluster: &'a Cluster,
    pub stores: &'a Stores,
    pub policy: &'a Policy,
    pub memory: &'a Memory,
    pub scope: Scope<'a>,
}

impl Pruner<'_> {
    pub async fn find_removals(&self, mut candidates: Candidates) -> Result<Removals> {
        // Another run may have passed one of these on to us since the inventory was read.
        if candidates.objects.iter().any(|candidate| !candidate.entry.created) {
            self.stores.inventory().refresh().await?;
            candidates.update(&self.stores.inventory().contents());
        }
        if let Some(desired) = self.scope.desired() {
            histories::spare_remembered(self.cluster, desired, &mut candidates.objects).await;
        }
        let mut removals = self.examine(candidates.objects).await?;
        removals.rendered = self.scope.desired().map_or(0, |desired| desired.objects().len());
        removals.patches = candidates.patches;
        for key in candidates.unpruned {
            removals.keep(key, "it is no longer rendered; `--prune` deletes it");
        }
        // Old ReplicaSets keep most superseded objects, so other inventories are read only after that is known.
        let mut others = None;
        let unrendered = std::mem::take(&mut removals.unrendered);
        removals.unrendered = self.unneeded_by_others(unrendered, &mut others, &mut removals).await?;
        for removal in std::mem::take(&mut removals.unrendered) {
            match self.memory.siblings.claim_on(&removal.address.key) {
                Some(reason) => removals.keep(removal.address.key, reason),
                None => removals.unrendered.push(removal),
            }
        }
        self.spare_those_in_use(&mut removals).await?;
        let superseded = std::mem::take(&mut removals.superseded);
        removals.superseded = self.unneeded_by_others(superseded, &mut others, &mut removals).await?;
        self.spare_containers_of_kept(&mut removals).await?;
        Ok(removals)
    }

    /// An object that is said to be kept must not go with its Namespace or its definition.
    async fn spare_containers_of_kept(&self, removals: &mut Removals) -> Result<()> {
        let with_version =
            |Kept { key, .. }: &Kept| Some((key.clone(), self.stores.inventory().contents().get(key)?.version.clone()));
        let kept: Vec<(Key, Text)> = removals.kept.iter().filter_map(with_version).collect();
        let containers: Vec<Key> = removals.unrendered().filter(|key| is_container(key)).cloned().collect();
        for container in containers {
            let kept = kept.iter().map(|(key, version)| (key, version.as_str()));
            if let Some(key) = first_inside(self.cluster, &container, kept).await? {
                removals.unrendered.retain(|removal| removal.address.key != container);
                removals.keep(container, format!("{key} is kept, and would go with it"));
            }
        }
        Ok(())
    }

    /// `others` is filled when it is first needed.
    async fn unneeded_by_others(
        &self,
        candidates: Vec<Removal>,
        others: &mut Option<OtherInventories>,
        removals: &mut Removals,
    ) -> Result<Vec<Removal>> {
        if candidates.is_empty() {
            return Ok(candidates);
        }
        let others = match others {
            Some(others) => others,
            None => others.insert(self.stores.inventory().others().await?),
        };
        Sharing { cluster: self.cluster, others, desired: self.scope.desired() }.unneeded(candidates, removals).await
    }

    async fn examine(&self, candidates: Vec<Candidate>) -> Result<Removals> {
        let mut removals = Removals::default();
        // Under a version that is no longer served, an object would seem to be gone.
        for candidate in candidates.iter().filter(|candidate| candidate.key.group.contains('.')) {
            self.cluster.forget_group(&candidate.key.group);
        }
        let mut located = Vec::new();
        for candidate in candidates {
            if !candidate.entry.created {
                if !candidate.is_superseded {
                    removals.keep(candidate.key.clone(), "it was there before us");
                }
                removals.forgotten.push(candidate.key);
                continue;
            }
            match self.cluster.address_of(&candidate.key, &candidate.entry.version).await {
                Ok(Some(address)) => located.push((candidate, address)),
                Ok(None) => removals.forgotten.push(candidate.key),
                Err(outage) if outage.is_general() => return Err(outage.into()),
                Err(error) => removals.keep_unexamined(candidate.key, &error),
            }
        }
        let addresses: Vec<&Address> = located.iter().map(|(_, address)| address).collect();
        let fetched = self.cluster.fetch(&addresses, Detail::Metadata).await?;
        for ((candidate, address), fetched) in located.into_iter().zip(fetched) {
            removals.add(candidate, address, fetched, self.policy);
        }
        Ok(removals)
    }

    async fn spare_those_in_use(&self, removals: &mut Removals) -> Result<()> {
        let users = removals
            .unrendered
            .iter()
            .filter(|removal| !removal.is_generated && !removal.address.key.namespace.is_empty());
        removals.expected_gone = users.map(|removal| removal.uid.clone()).collect();
        let generated: Vec<&Removal> = removals.deletions().filter(|removal| removal.is_generated).collect();
        let in_use = self.in_use(&generated, &removals.expected_gone).await?;
        removals.superseded.retain(|removal| !in_use.contains(&removal.address.key));
        let spared: Vec<Removal> =
            removals.unrendered.extract_if(.., |removal| in_use.contains(&removal.address.key)).collect();
        for removal in spared {
            removals.keep(removal.address.key, STILL_IN_USE);
        }
        Ok(())
    }

    /// Those of `generated` that something may refer to, once the objects with the uids `gone` are gone.
    async fn in_use(&self, generated: &[&Removal], gone: &FxHashSet<Text>) -> Result<FxHashSet<Key>> {
        let keys = || generated.iter().map(|removal| &removal.address.key);
        let mut in_use = FxHashSet::default();
        for namespace in keys().map(|key| &key.namespace).collect::<BTreeSet<_>>() {
            let mentions = self.mentions(namespace, gone).await?;
            let may_be_named = |key: &Key| mentions.as_ref().is_none_or(|mentions| mentions.contains(&key.name));
            in_use.extend(keys().filter(|key| key.namespace == *namespace && may_be_named(key)).cloned());
        }
        Ok(in_use)
    }

    /// The names that are used in a namespace. `None` if that cannot be told.
    async fn mentions(&self, namespace: &str, gone: &FxHashSet<Text>) -> Result<Option<Mentions>> {
        let possible_users = async {
            let mut users = in_use::pod_sources(self.cluster, namespace).await?;
            users.extend(self.unrendered_or_skipped(namespace).await?);
            ApiResult::Ok(users)
        };
        let users = match possible_users.await {
            Ok(users) => users,
            Err(outage) if outage.is_general() => return Err(outage.into()),
            Err(refusal) => {
                self.cluster.emit(Event::Warning(
                    problem!(
                        "old ConfigMaps and Secrets in {namespace} are kept, since they may be in use: {}",
                        refusal.message()
                    )
                    .code(Code::NotPruned),
                ));
                return Ok(None);
            }
        };
        let mut mentions = Mentions::default();
        for user in in_use::staying(&users, gone.iter().map(Text::as_str).collect()) {
            mentions.add(&user.to_string());
        }
        for (own_namespace, object) in self.scope.desired().into_iter().flat_map(Desired::placed_objects) {
            let json = yaml::to_json(&object.node);
            if in_use::can_reach(&json, own_namespace, namespace) {
                mentions.add(&json);
            }
        }
        Ok(Some(mentions))
    }

    /// Our objects in a namespace that the render does not speak for: left behind, or skipped.
    async fn unrendered_or_skipped(&self, namespace: &str) -> ApiResult<Vec<Value>> {
        let is_as_rendered = |key: &Key| {
            self.scope.desired().is_some_and(|desired| desired.contains(key)) && !self.memory.was_skipped(key)
        };
        let could_refer = |key: &Key| key.namespace == namespace && !key.is("", "ConfigMap") && !key.is("", "Secret");
        let mut entries = Vec::new();
        for (key, entry) in self.stores.inventory().contents().entries() {
            if could_refer(key) && !is_as_rendered(key) {
                entries.push((key.clone(), entry.clone()));
            }
        }
        let mut addresses = Vec::new();
        for (key, entry) in entries {
            if let Some(address) = self.cluster.address_of(&key, &entry.version).await? {
                addresses.push(address);
            }
        }
        let mut objects = Vec::new();
        for fetched in self.cluster.fetch(&Vec::from_iter(&addresses), Detail::Whole).await? {
            if let Some(object) = fetched? {
                objects.push(object);
            }
        }
        Ok(objects)
    }

    /// Says which objects stay, and why.
    pub fn report_kept(&self, removals: &Removals) {
        for Kept { key, reason } in &removals.kept {
            self.cluster.emit(Event::Kept { key: key.clone(), reason: reason.clone() });
        }
    }

    /// What withdrawing the patches would change.
    pub async fn differences(&self, removals: &Removals, rendered: &Rendered) -> Result<Vec<Difference>> {
        let mut differences = Vec::new();
        for key in &removals.patches {
            let states = self.stores.patches().preview_withdrawal(key).await?;
            if let Some(difference) = Difference::new(key, None, states, &Mask::for_kind(rendered, &key.kind)) {
                differences.push(difference);
            }
        }
        Ok(differences)
    }

    /// Gives how many removals failed.
    pub async fn execute(&self, removals: &Removals, mode: Mode) -> Result<usize> {
        execute::execute(self, removals, mode).await
    }
}
