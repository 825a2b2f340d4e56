//! Deleting what a render no longer has, or all that a target has. Every rule here is a reason not to.
//!
//! [`Candidates`] come from the inventory alone. A [`Pruner`] looks at each in the cluster, which
//! gives [`Removals`], and then carries those out.

mod candidates;
mod in_use;
mod removals;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use candidates::Candidate;
pub use candidates::{Candidates, Desired, Scope, Unrendered};
use futures::future::join_all;
use in_use::Mentions;
pub use removals::Removals;
use removals::{Kept, Removal};
use serde_json::Value;

use super::apply::Memory;
use super::client::{Address, Cluster, Detail, IgnoreStatus, Request};
use super::failure::{Failure, Result};
use super::policy::Policy;
use super::stage::Stage;
use super::stores::Stores;
use crate::change::{Difference, Key, Mask};
use crate::diagnostic::problem;
use crate::event::{Change, Event, Mode, Outcome};
use crate::render::Rendered;
use crate::yaml::{self, Text};

pub struct Pruner<'a> {
    pub cluster: &'a Cluster,
    pub stores: &'a Stores,
    pub policy: &'a Policy,
    pub memory: &'a Memory,
    pub scope: Scope<'a>,
}

impl Pruner<'_> {
    pub async fn find_removals(&self, candidates: Candidates) -> Result<Removals> {
        let mut removals = self.examine(candidates.objects).await?;
        removals.remaining = self.scope.desired().map(|desired| desired.objects().len());
        removals.patches = candidates.patches;
        for key in candidates.unpruned {
            removals.keep(key, "it is no longer rendered; --prune deletes it");
        }
        let generated = removals.deletions().filter(|removal| removal.is_generated);
        let namespaces: BTreeSet<Text> = generated.map(|removal| removal.address.key.namespace.clone()).collect();
        for namespace in namespaces {
            self.spare_those_in_use(&mut removals, &namespace).await?;
        }
        Ok(removals)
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
            match self.cluster.address_of(&candidate.key, &candidate.entry.version).await? {
                Some(address) => located.push((candidate, address)),
                None => removals.forgotten.push(candidate.key),
            }
        }
        let addresses: Vec<&Address> = located.iter().map(|(_, address)| address).collect();
        let fetched = self.cluster.fetch(&addresses, Detail::Metadata).await?;
        for ((candidate, address), fetched) in located.into_iter().zip(fetched) {
            removals.add(candidate, address, fetched, self.policy);
        }
        Ok(removals)
    }

    async fn spare_those_in_use(&self, removals: &mut Removals, namespace: &str) -> Result<()> {
        let mentions = self.mentions(removals, namespace).await?;
        let may_be_in_use = |removal: &Removal| {
            let key = &removal.address.key;
            let may_be_named = mentions.as_ref().is_none_or(|mentions| mentions.contains(&key.name));
            removal.is_generated && key.namespace == namespace && may_be_named
        };
        removals.superseded.retain(|removal| !may_be_in_use(removal));
        let in_use: Vec<Removal> = removals.unrendered.extract_if(.., |removal| may_be_in_use(removal)).collect();
        for removal in in_use {
            removals.keep(removal.address.key, "something still refers to it");
        }
        Ok(())
    }

    /// The names that are used in a namespace once `removals` are done. `None` if that cannot be told.
    async fn mentions(&self, removals: &Removals, namespace: &str) -> Result<Option<Mentions>> {
        let mut users = match in_use::pod_sources(self.cluster, namespace).await {
            Ok(users) => users,
            Err(outage) if outage.is_transient() => return Err(outage.into()),
            Err(refusal) => {
                self.cluster.emit(Event::Warning(problem!(
                    "old ConfigMaps and Secrets in {namespace} are kept, since they may be in use: {}",
                    refusal.message()
                )));
                return Ok(None);
            }
        };
        users.extend(self.unrendered_or_skipped(namespace).await?);
        let going = removals.unrendered.iter().map(|removal| removal.uid.as_str()).collect();
        let mut mentions = Mentions::default();
        for user in in_use::staying(&users, going) {
            mentions.add(&user.to_string());
        }
        for object in self.scope.desired().map_or(&[][..], Desired::objects) {
            mentions.add(&yaml::to_json(&object.node));
        }
        Ok(Some(mentions))
    }

    /// Our objects in a namespace that the render does not speak for: left behind, or skipped.
    async fn unrendered_or_skipped(&self, namespace: &str) -> Result<Vec<Value>> {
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

    /// Carries out removals, users before what they use. Gives how many failed.
    pub async fn execute(&self, removals: &Removals, mode: Mode) -> Result<usize> {
        let inventory = self.stores.inventory();
        let mut failed = 0;
        for key in &removals.patches {
            let withdrawn = self.stores.patches().withdraw(key, mode).await;
            failed += self.report(key, withdrawn.map(|()| Change::Restored))?;
        }
        // The inventory goes with its Namespace, so that must be the last to go.
        let home = Key::new("", "Namespace", "", inventory.contents().namespace());
        let (home, mut deletions): (Vec<&Removal>, Vec<&Removal>) =
            removals.deletions().partition(|removal| removal.address.key == home);
        let stage = |removal: &Removal| Stage::of(&removal.address.key);
        deletions.sort_by_key(|removal| Reverse(stage(removal)));
        for batch in deletions.chunk_by(|a, b| stage(a) == stage(b)) {
            failed += self.delete_all(batch, mode).await?;
        }
        for key in &removals.forgotten {
            inventory.remove(key);
        }
        if let Some(home) = home.first() {
            if removals.remaining.is_none() {
                return Ok(failed + self.delete_all(&[home], mode).await?);
            }
            self.report(&home.address.key, Ok(Change::Skipped("the inventory is kept in it".into())))?;
        }
        inventory.save().await?;
        Ok(failed)
    }

    async fn delete_all(&self, batch: &[&Removal], mode: Mode) -> Result<usize> {
        let delete = async |removal: &&Removal| {
            let request = Request::delete(removal.address.path(), &removal.uid, mode);
            // With 409 it is another object by now, and ours is gone.
            let mut harmless = vec![404, 409];
            // Whoever asks for a preview need not have the right to delete.
            if mode == Mode::DryRun {
                harmless.push(403);
            }
            self.cluster.api().send(&request).await.ignore_status(&harmless)?;
            self.stores.inventory().remove(&removal.address.key);
            Ok(Change::Deleted)
        };
        let mut failed = 0;
        for (removal, result) in batch.iter().zip(join_all(batch.iter().map(delete)).await) {
            failed += self.report(&removal.address.key, result)?;
        }
        Ok(failed)
    }

    /// Gives 1 for an object that failed, and lets an outage through.
    fn report(&self, key: &Key, result: Result<Change>) -> Result<usize> {
        let change = match result {
            Ok(change) => change,
            Err(Failure::Input(error) | Failure::Refused(error)) => Change::Failed(error.about(key)),
            Err(outage @ Failure::Transient(_)) => return Err(outage),
        };
        let failed = usize::from(matches!(change, Change::Failed(_)));
        self.cluster.emit(Event::Object(Outcome::new(key.clone(), change)));
        Ok(failed)
    }
}
