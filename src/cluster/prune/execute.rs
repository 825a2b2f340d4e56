//! Carrying out removals: users before what they use, and containers last.

use std::cmp::Reverse;

use futures::future::join_all;
use rustc_hash::FxHashSet;

use super::Pruner;
use super::removals::{Removal, Removals};
use crate::change::{Key, Mask, Past};
use crate::cluster::client::{IgnoreStatus, Request};
use crate::cluster::containers::is_container;
use crate::cluster::failure::{Failure, Result};
use crate::cluster::inventory::hand_over;
use crate::cluster::json::items;
use crate::cluster::stage::Stage;
use crate::event::{Change, Event, Mode, Outcome};
use crate::yaml::Text;

/// What has come of the removals so far.
struct Execution<'a> {
    pruner: &'a Pruner<'a>,
    mode: Mode,
    failed: usize,
    /// The uids of the objects that are really gone. One that a finalizer holds is not.
    gone: FxHashSet<Text>,
}

/// Gives how many removals failed.
pub async fn execute(pruner: &Pruner<'_>, removals: &Removals, mode: Mode) -> Result<usize> {
    let mut execution = Execution { pruner, mode, failed: 0, gone: FxHashSet::default() };
    let inventory = pruner.stores.inventory();
    for key in &removals.patches {
        let withdrawn = pruner.stores.patches().withdraw(key, mode).await;
        execution.report(key, withdrawn.map(|()| Change::Restored))?;
    }
    if mode == Mode::Write {
        for key in hand_over(pruner.cluster, &removals.bequests).await? {
            inventory.remove(&key);
        }
    }
    for key in &removals.forgotten {
        inventory.remove(key);
    }
    let (mut containers, contents): (Vec<&Removal>, Vec<&Removal>) =
        removals.deletions().partition(|removal| is_container(&removal.address.key));
    let (generated, users): (Vec<&Removal>, Vec<&Removal>) =
        contents.into_iter().partition(|removal| removal.is_generated);
    execution.delete_in_stages(users).await?;
    let unused = execution.still_unused(generated, removals).await?;
    execution.delete_all(&unused).await?;

    // The inventory goes with its Namespace, so that must be the last to go.
    let home = Key::new("", "Namespace", "", inventory.contents().namespace());
    let home: Vec<&Removal> = containers.extract_if(.., |removal| removal.address.key == home).collect();
    execution.delete_all(&containers).await?;
    inventory.save().await?;
    for home in home {
        let lists_more = inventory
            .contents()
            .entries()
            .any(|(key, _)| key.namespace != home.address.key.name && *key != home.address.key);
        if pruner.scope.desired().is_some() || lists_more {
            execution.report(&home.address.key, Ok(Change::Skipped("the inventory is kept in it".into())))?;
        } else {
            execution.delete_all(&[home]).await?;
        }
    }
    Ok(execution.failed)
}

impl Execution<'_> {
    async fn delete_in_stages(&mut self, mut removals: Vec<&Removal>) -> Result<()> {
        let stage = |removal: &Removal| Stage::of(&removal.address.key);
        removals.sort_by_key(|removal| Reverse(stage(removal)));
        for batch in removals.chunk_by(|a, b| stage(a) == stage(b)) {
            self.delete_all(batch).await?;
        }
        Ok(())
    }

    /// They were judged unused as if all their users would go. If one has not, they are judged again.
    async fn still_unused<'r>(&self, generated: Vec<&'r Removal>, removals: &Removals) -> Result<Vec<&'r Removal>> {
        if removals.expected_gone.is_subset(&self.gone) {
            return Ok(generated);
        }
        let in_use = self.pruner.in_use(&generated, &self.gone).await?;
        for key in removals.unrendered().filter(|key| in_use.contains(key)) {
            self.pruner.cluster.emit(Event::Kept { key: key.clone(), reason: super::STILL_IN_USE.into() });
        }
        Ok(generated.into_iter().filter(|removal| !in_use.contains(&removal.address.key)).collect())
    }

    async fn delete_all(&mut self, batch: &[&Removal]) -> Result<()> {
        let results = join_all(batch.iter().map(|removal| self.delete(removal))).await;
        for (removal, result) in batch.iter().zip(results) {
            if matches!(result, Ok(Deleted::Gone)) {
                self.gone.insert(removal.uid.clone());
            }
            self.report(&removal.address.key, result.map(|_| Change::Deleted))?;
        }
        Ok(())
    }

    async fn delete(&self, removal: &Removal) -> Result<Deleted> {
        // With 409 it is another object by now, and ours is gone.
        let mut harmless = vec![404, 409];
        // Whoever asks for a preview need not have the right to delete.
        if self.mode == Mode::DryRun {
            harmless.push(403);
        }
        let request = Request::delete(removal.address.path(), &removal.uid, self.mode);
        let response = self.pruner.cluster.api().send(&request).await.ignore_status(&harmless)?;
        self.pruner.stores.inventory().remove(&removal.address.key);
        let is_held = response.is_some_and(|response| !items(&response.body, "/metadata/finalizers").is_empty());
        Ok(if is_held { Deleted::HeldByFinalizer } else { Deleted::Gone })
    }

    /// Counts an object that failed, and lets an outage through.
    fn report(&mut self, key: &Key, result: Result<Change>) -> Result<()> {
        let change = match result {
            Ok(change) => change,
            Err(Failure::Input(error) | Failure::Refused(error)) => {
                self.failed += 1;
                let had_secret =
                    self.pruner.stores.inventory().contents().get(key).is_some_and(|entry| entry.had_secret);
                let mask = Mask::for_removal(key, if had_secret { Past::HadSecret } else { Past::NoKnownSecret });
                Change::Failed(error.reworded(|message| mask.message(message)).about(key))
            }
            Err(outage @ (Failure::Transient(_) | Failure::NoAccess(_))) => return Err(outage),
        };
        self.pruner.cluster.emit(Event::Object(Outcome::new(key.clone(), change, self.mode)));
        Ok(())
    }
}

enum Deleted {
    Gone,
    HeldByFinalizer,
}
