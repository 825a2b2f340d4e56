//! Deleting what a render no longer has. Every rule here is a reason not to.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use futures::future::{join_all, try_join_all};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::apply::stage;
use super::inventory::Entry;
use super::live::Live;
use super::{Desired, Session};
use crate::change::Key;
use crate::cluster::client::{Address, ApiError, Collection, Detail, IgnoreStatus, Request};
use crate::cluster::json::{items, text};
use crate::diagnostic::{Result, problem, shown};
use crate::event::{Change, Event, Mode, Outcome};
use crate::kustomize::hash::SUFFIX_LENGTH;
use crate::source::clean;
use crate::yaml::{self, Text};

/// What can still start a Pod from an older template: `rollout undo` needs its ConfigMaps.
const USERS: [(&str, &str); 5] = [
    ("v1", "pods"),
    ("apps/v1", "replicasets"),
    ("apps/v1", "controllerrevisions"),
    ("batch/v1", "jobs"),
    ("batch/v1", "cronjobs"),
];

#[derive(Default)]
pub struct Removals {
    /// Generated objects whose successor is in place and that nothing refers to.
    pub superseded: Vec<Removal>,
    /// Objects that are no longer in the render.
    pub removed: Vec<Removal>,
    /// Objects whose patch is no longer in the render.
    pub withdrawn: Vec<Key>,
    /// Objects that stay, and why.
    pub spared: Vec<(Key, String)>,
    /// Set when nothing was looked at, because an input is empty.
    pub is_put_off: bool,
    /// Entries for what is gone, or is not ours to delete.
    forgotten: Vec<Key>,
    /// How many objects the target had before these removals.
    total: usize,
}

pub struct Removal {
    pub address: Address,
    uid: Text,
}

impl Removals {
    pub fn is_empty(&self) -> bool {
        self.superseded.is_empty() && self.removed.is_empty() && self.withdrawn.is_empty()
    }

    /// A save that removes this much is more likely a mistake than a wish.
    pub fn is_drastic(&self) -> bool {
        self.removed.len() * 3 > self.total
    }

    pub fn deletions(&self) -> impl Iterator<Item = &Removal> {
        self.removed.iter().chain(&self.superseded)
    }
}

/// Whether deleting it takes data or other objects along.
pub(super) fn is_protected(key: &Key) -> bool {
    key.is_namespace() || key.is_crd() || key.is("", "PersistentVolumeClaim") || key.is("", "PersistentVolume")
}

/// Whether a file is there and holds nothing, as it does in the middle of some editors' saves.
fn is_emptied(path: &Path) -> bool {
    let is_blank = |line: &str| matches!(line.trim(), "" | "---") || line.trim_start().starts_with('#');
    std::fs::read(path)
        .ok()
        .and_then(|bytes| yaml::to_text(path, &bytes).ok())
        .is_some_and(|text| text.lines().all(is_blank))
}

impl Session {
    /// What would go after the last apply. Nothing, if that failed or the render looks cut short.
    pub async fn removals(&self) -> Result<Removals> {
        let Some(desired) = self.desired.as_ref().filter(|desired| !desired.keys.is_empty()) else {
            return Ok(Removals::default());
        };
        let absent: Vec<(Key, Entry)> = self
            .inventory
            .borrow()
            .entries()
            .filter(|(key, _)| !desired.keys.contains_key(*key))
            .map(|(key, entry)| (key.clone(), entry.clone()))
            .collect();
        let withdrawn: Vec<Key> = self
            .patches
            .keys()
            .filter(|key| !desired.keys.contains_key(*key) && !self.target.is_shared)
            .cloned()
            .collect();
        let files: BTreeSet<&Text> = absent
            .iter()
            .map(|(_, entry)| &entry.file)
            .chain(withdrawn.iter().map(|key| &self.patches[key].file))
            .filter(|file| !file.is_empty())
            .collect();
        if let Some(emptied) =
            files.into_iter().map(|file| clean(&self.target.folder.join(file))).find(|path| is_emptied(path))
        {
            self.cluster.api().emit(Event::Warning(
                problem!("nothing is pruned while {} is empty", shown(&emptied))
                    .help("if its objects are to go, delete the file"),
            ));
            return Ok(Removals { is_put_off: true, ..Removals::default() });
        }
        let is_superseded = |key: &Key, entry: &Entry| {
            entry
                .generated
                .as_ref()
                .is_some_and(|(stem, _)| desired.stems.contains(&Key { name: stem.clone(), ..key.clone() }))
        };
        let (mut candidates, mut left) = (Vec::new(), Vec::new());
        for (key, entry) in absent {
            let superseded = is_superseded(&key, &entry);
            if superseded || desired.prunes && !self.target.is_shared { &mut candidates } else { &mut left }
                .push((key, entry, superseded));
        }
        let mut removals = self.examine(candidates).await?;
        removals.total = desired.keys.len() + removals.removed.len();
        removals.withdrawn = withdrawn;
        let left_behind = left.iter().filter(|(_, entry, _)| entry.created && !self.target.is_shared);
        removals.spared.extend(
            left_behind.map(|(key, ..)| (key.clone(), "it is no longer rendered; --prune deletes it".to_owned())),
        );
        self.spare_those_in_use(&mut removals, Some(desired)).await?;
        Ok(removals)
    }

    /// Everything that we created and every patch, or only those among `only`.
    pub async fn removal_of_all(&self, only: Option<&FxHashSet<Key>>) -> Result<Removals> {
        let is_chosen = |key: &&Key| only.is_none_or(|only| only.contains(*key));
        let all = self
            .inventory
            .borrow()
            .entries()
            .filter(|(key, _)| is_chosen(key))
            .map(|(key, entry)| (key.clone(), entry.clone(), false))
            .collect();
        let mut removals = self.examine(all).await?;
        removals.withdrawn = self.patches.keys().filter(is_chosen).cloned().collect();
        self.spare_those_in_use(&mut removals, None).await?;
        Ok(removals)
    }

    /// Sorts entries into those that may be deleted, those that stay, and those that are void.
    async fn examine(&self, candidates: Vec<(Key, Entry, bool)>) -> Result<Removals> {
        let (mut removals, mut located) = (Removals::default(), Vec::new());
        for (key, entry, superseded) in candidates {
            match if entry.created { self.cluster.address_of(&key, &entry.version).await? } else { None } {
                Some(address) => located.push((address, entry, superseded)),
                None => {
                    removals.spared.extend(
                        (!entry.created && !superseded).then(|| (key.clone(), "it was there before us".to_owned())),
                    );
                    removals.forgotten.push(key);
                }
            }
        }
        let found = self
            .cluster
            .fetch(&located.iter().map(|(address, ..)| address).collect::<Vec<_>>(), Detail::Metadata)
            .await?;
        for ((address, entry, superseded), found) in located.into_iter().zip(found) {
            let key = address.key.clone();
            // With no uid noted, we died while creating it, and only our manager tells that we did.
            let is_ours = |live: &Live| {
                live.uid == entry.uid || entry.uid.is_empty() && live.appliers.contains(&self.options.manager)
            };
            let (reason, stays_ours) = match found.map(|object| object.as_ref().map(Live::of).filter(is_ours)) {
                Err(error) => (Some(error.message().to_owned()), true),
                Ok(None) => (None, false),
                Ok(Some(Live { flux_owner: Some(owner), .. })) => {
                    (Some(format!("the Flux Kustomization {owner} has taken it over")), false)
                }
                Ok(Some(live)) if live.prune_disabled || live.reconcile_disabled => {
                    (Some("it is marked not to be pruned".to_owned()), true)
                }
                Ok(Some(_)) if is_protected(&key) && !self.options.delete_protected => {
                    (Some(format!("a {} is deleted only with --delete-protected", key.kind)), true)
                }
                Ok(Some(live)) => {
                    if superseded { &mut removals.superseded } else { &mut removals.removed }
                        .push(Removal { address, uid: live.uid });
                    continue;
                }
            };
            removals.spared.extend(reason.map(|reason| (key.clone(), reason)));
            removals.forgotten.extend((!stays_ours).then_some(key));
        }
        Ok(removals)
    }

    /// Takes the generated objects that something still names out of `removals`. Their names end in
    /// a hash, so any object that has the name in it anywhere is taken to use it.
    async fn spare_those_in_use(&self, removals: &mut Removals, desired: Option<&Desired>) -> Result<()> {
        let is_generated = |removal: &Removal| {
            self.inventory.borrow().get(&removal.address.key).is_some_and(|entry| entry.generated.is_some())
        };
        let namespaces: BTreeSet<Text> = removals
            .deletions()
            .filter(|removal| is_generated(removal))
            .map(|removal| removal.address.key.namespace.clone())
            .collect();
        let going: FxHashSet<&str> = removals.removed.iter().map(|removal| removal.uid.as_str()).collect();
        let mut mentions: FxHashMap<Text, Option<FxHashSet<String>>> = FxHashMap::default();
        for namespace in namespaces {
            let lists = USERS.map(|(api_version, plural)| Collection::new(api_version, plural, &namespace));
            let listed =
                match try_join_all(lists.iter().map(|collection| self.cluster.api().list(collection, Detail::Whole)))
                    .await
                {
                    Err(error @ ApiError::Refused { .. }) => {
                        self.cluster.api().emit(Event::Warning(problem!(
                            "old ConfigMaps and Secrets in {namespace} are kept, since they may be in use: {}",
                            error.message()
                        )));
                        mentions.insert(namespace, None);
                        continue;
                    }
                    listed => listed?,
                };
            let mut objects: Vec<Value> = listed.into_iter().flatten().collect();
            objects.extend(self.not_as_rendered(&namespace, desired).await?);
            let mut words = FxHashSet::default();
            for text in without_dependents(&objects, &going)
                .map(ToString::to_string)
                .chain(desired.iter().flat_map(|desired| &desired.objects).map(|object| yaml::to_json(&object.node)))
            {
                words.extend(hashed_names(&text).map(str::to_owned));
            }
            mentions.insert(namespace, Some(words));
        }
        let is_used = |removal: &Removal| {
            let Key { namespace, name, .. } = &removal.address.key;
            is_generated(removal)
                && mentions
                    .get(namespace)
                    .is_some_and(|words| words.as_ref().is_none_or(|words| words.contains(name.as_str())))
        };
        removals.superseded.retain(|removal| !is_used(removal));
        let used = removals.removed.extract_if(.., |removal| is_used(removal));
        removals.spared.extend(
            used.map(|removal| (removal.address.key, "something still refers to it".to_owned())).collect::<Vec<_>>(),
        );
        Ok(())
    }

    /// Our objects in a namespace that the render does not speak for: left behind, or skipped.
    async fn not_as_rendered(&self, namespace: &str, desired: Option<&Desired>) -> Result<Vec<Value>> {
        let is_rendered = |key: &Key| {
            desired.is_some_and(|desired| desired.keys.contains_key(key))
                && !self.applied.get(key).is_some_and(|applied| applied.was_skipped)
        };
        let could_refer = |key: &Key| key.namespace == namespace && !key.is("", "ConfigMap") && !key.is("", "Secret");
        let entries: Vec<(Key, Text)> = self
            .inventory
            .borrow()
            .entries()
            .filter(|(key, _)| could_refer(key) && !is_rendered(key))
            .map(|(key, entry)| (key.clone(), entry.version.clone()))
            .collect();
        let mut addresses = Vec::new();
        for (key, version) in entries {
            addresses.extend(self.cluster.address_of(&key, &version).await?);
        }
        let found = self.cluster.fetch(&addresses.iter().collect::<Vec<_>>(), Detail::Whole).await?;
        Ok(found.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// Carries out removals, users before what they use. Gives how many failed.
    pub async fn remove(&mut self, removals: &Removals) -> Result<usize> {
        let (cluster, dry_run) = (Rc::clone(&self.cluster), self.options.dry_run);
        let api = cluster.api();
        let mut failed = 0;
        let mut report = |key: &Key, result: Result<Change>| match result {
            Err(error) if error.is_passing => Err(error),
            result => {
                failed += usize::from(result.is_err());
                api.emit(Event::Object(Outcome::new(
                    key.clone(),
                    result.unwrap_or_else(|error| Change::Failed(error.about(key))),
                )));
                Ok(())
            }
        };
        for key in &removals.withdrawn {
            report(key, if dry_run { Ok(()) } else { self.withdraw_patch(key).await }.map(|()| Change::Restored))?;
        }
        let mut deletions: Vec<&Removal> = removals.deletions().collect();
        // The inventory goes with its Namespace, so that must be the last to go.
        let home = self.inventory.borrow().namespace.clone();
        let is_home = |removal: &Removal| removal.address.key.is_namespace() && removal.address.key.name == home;
        let rank = |removal: &Removal| (is_home(removal), std::cmp::Reverse(stage(&removal.address.key)));
        deletions.sort_by_key(|removal| rank(removal));
        for batch in deletions.chunk_by(|a, b| rank(a) == rank(b)) {
            if is_home(batch[0]) && self.desired.is_some() {
                report(&batch[0].address.key, Ok(Change::Skipped("the inventory is kept in it".into())))?;
                continue;
            }
            let delete = async |removal: &&Removal| {
                if dry_run {
                    Ok(None)
                } else {
                    api.send(&Request::delete(removal.address.path(), &removal.uid, Mode::Write))
                        .await
                        .ignore_status(&[404, 409])
                }
            };
            for (removal, result) in batch.iter().zip(join_all(batch.iter().map(delete)).await) {
                if result.is_ok() && !dry_run {
                    self.inventory.borrow_mut().set(&removal.address.key, None);
                }
                report(&removal.address.key, result.map(|_| Change::Deleted).map_err(Into::into))?;
            }
        }
        if !dry_run {
            removals.forgotten.iter().for_each(|key| self.inventory.borrow_mut().set(key, None));
            if self.desired.is_some() || !deletions.last().is_some_and(|last| is_home(last)) {
                self.save_inventory().await?;
            }
        }
        Ok(failed)
    }
}

/// Every stretch of `text` that could be the name of a generated object.
fn hashed_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.').flat_map(|word| {
        let bounds = || word.match_indices(['-', '.']).map(|(index, _)| index);
        let is_suffix =
            |end: &usize| end.checked_sub(SUFFIX_LENGTH + 1).is_some_and(|dash| word.as_bytes()[dash] == b'-');
        let starts = move |end: usize| {
            bounds()
                .map(|index| index + 1)
                .chain([0])
                .filter(move |start| *start < end)
                .map(move |start| &word[start..end])
        };
        bounds().chain([word.len()]).filter(is_suffix).flat_map(starts).collect::<Vec<_>>()
    })
}

/// The objects that are neither about to be deleted nor owned, at any remove, by one that is.
fn without_dependents<'a>(objects: &'a [Value], going: &FxHashSet<&'a str>) -> impl Iterator<Item = &'a Value> {
    let mut going = going.clone();
    // From a Deployment to its Pods, or a CronJob to its, is two steps.
    for _ in 0..2 {
        let is_owned = |object: &&Value| {
            items(object, "/metadata/ownerReferences").iter().any(|owner| going.contains(text(owner, "/uid")))
        };
        let owned: Vec<&str> = objects.iter().filter(is_owned).map(|object| text(object, "/metadata/uid")).collect();
        going.extend(owned);
    }
    objects.iter().filter(move |object| !going.contains(text(object, "/metadata/uid")))
}
