//! Finding a target's inventory in the cluster.
//!
//! Of the inventories with the target's label, one is ours if it is of this repository and of the
//! same namespaces. Two people may put one folder into two, and must not prune each other's objects.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::contents::Inventory;
use super::digest;
use super::format::{self, Header, Location};
use super::identity::{Identity, Target};
use super::listing::{cannot, list, list_where_allowed};
use super::namespaces::{Namespaces, Variables};
use super::others::{OtherInventories, all_inventories};
use super::placement::{LastRun, Placement};
use crate::change::Key;
use crate::cluster::client::Cluster;
use crate::cluster::failure::{Failure, Result};
use crate::cluster::json::text;
use crate::cluster::owner::Owner;
use crate::diagnostic::{Code, problem};
use crate::event::Event;
use crate::yaml::Text;

/// What tells a run's inventory from others of the same folder.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub target: &'a Target,
    pub kustomization: Option<&'a Owner>,
    /// In place of that, the one of whose objects the folder has only a share. A variable in a file can
    /// make a plain folder such a share or end that, so the two have one label.
    pub share_of: Option<&'a Owner>,
    /// The objects of the render.
    pub keys: &'a [&'a Key],
    pub namespaces: &'a Namespaces,
    pub default_namespace: &'a str,
    /// `--inventory-namespace`
    pub given_home: Option<&'a Text>,
    pub variables: Variables,
    pub spec_file: Option<&'a Path>,
    pub takeover: Takeover,
    pub earlier: &'a EarlierInventories,
}

/// All that the cluster had when the first search of a tree needed them. They serve only for a hint.
#[derive(Default)]
pub struct EarlierInventories(OnceCell<OtherInventories>);

/// When `--inventory NAME` takes over the inventory that the folder has without it.
#[derive(Clone, Copy, PartialEq)]
pub enum Takeover {
    /// If all that it lists is still rendered, so that nothing can be lost.
    OfSameObjects,
    /// Also if the name is new and the files have dropped some of the objects.
    WithEdits,
}

/// What is in the cluster for a target.
pub struct Found {
    /// It is empty, and not in the cluster yet, if there was none.
    pub(in crate::cluster) inventory: Inventory,
    /// The folder's own, if a name takes that over. It is the inventory or one of the duplicates.
    pub(in crate::cluster) taken_over: Option<Location>,
    /// Where it is to move at once, if it is the folder's and now has a name.
    pub(in crate::cluster) named_location: Option<Location>,
    /// Further ones that have come to be the same target's.
    pub(in crate::cluster) duplicates: Vec<Inventory>,
}

impl Found {
    pub fn lists_objects_in(&self, namespace: &str) -> bool {
        std::iter::once(&self.inventory).chain(&self.duplicates).any(|found| found.lists_objects_in(namespace))
    }
}

#[derive(Default)]
struct Matches {
    /// The best first.
    ours: Vec<Inventory>,
    others: Vec<Inventory>,
}

impl Search<'_> {
    /// Writes nothing.
    pub async fn run(&self, cluster: &Cluster) -> Result<Found> {
        let Matches { mut ours, others } = self.matches(cluster).await?;
        let is_new = ours.is_empty();
        let (mut taken_over, mut named_location) = (None, None);
        let mut earlier = self.unnamed_inventory(cluster, is_new).await?;
        if is_new && earlier.is_none() {
            earlier = self.inventory_from_before_spec(cluster).await?;
        }
        if let Some(earlier) = earlier {
            taken_over = Some(earlier.location().clone());
            if is_new {
                named_location = Some(self.new_location(earlier.namespace(), &others));
            }
            ours.push(earlier);
        }
        if ours.is_empty() {
            self.mention(&others, cluster);
            self.mention_predecessors(cluster).await;
            ours.push(Inventory::new(self.new_location(self.home(), &others)));
        }
        let inventory = ours.remove(0);
        // Saved patch values are tied to their inventory's field manager, so they cannot be merged.
        ours.retain(|duplicate| !duplicate.has_patches());
        Ok(Found { inventory, taken_over, named_location, duplicates: ours })
    }

    /// Makes a header say that this run wrote it last.
    pub(in crate::cluster) fn sign(&self, header: &mut Header) {
        header.target = self.target.label.clone();
        header.repository = self.target.repository.fingerprint();
        header.invocation = self.invocation().unwrap_or_default();
        header.choices = Some(self.choices());
        header.kustomization = self.kustomization.map(Owner::to_string);
        header.share_of = self.share_of.map(Owner::to_string);
        header.has_given_home |= self.given_home.is_some();
    }

    fn home(&self) -> &str {
        self.given_home.or(self.namespaces.main()).map_or(self.default_namespace, Text::as_str)
    }

    fn label(&self) -> String {
        digest(&[&self.target.place, &self.kustomization.map(Owner::to_string).unwrap_or_default()])
    }

    /// The same for two runs between which only the files can have changed.
    fn invocation(&self) -> Option<String> {
        match self.variables {
            Variables::FromSpec => Some(digest(&[self.target.repository.place(), self.default_namespace])),
            Variables::AlsoFromFlags => None,
        }
    }

    fn choices(&self) -> String {
        digest(&[self.default_namespace, &self.spec_file.map(Path::to_string_lossy).unwrap_or_default()])
    }

    /// Two first runs of one target choose the same name, and so end up with one inventory.
    fn new_location(&self, namespace: &str, others: &[Inventory]) -> Location {
        let label = self.label();
        let mut parts = vec![&label, self.target.repository.key()];
        let share_of = self.share_of.map(Owner::to_string);
        parts.extend(share_of.as_deref());
        parts.extend(self.namespaces.chosen.iter().map(Text::as_str));
        let mut id = digest(&parts);
        while others.iter().any(|other| other.namespace() == namespace && other.name().ends_with(&id)) {
            id = digest(&[&id]);
        }
        Location { namespace: namespace.into(), name: format!("kustomize-watch-{id}"), label }
    }

    async fn matches(&self, cluster: &Cluster) -> Result<Matches> {
        let mut matches = Matches::default();
        let selector = format::selector(&self.label());
        let at_home = list(cluster, self.home(), &selector).await.map_err(|error| cannot("read", error))?;
        self.sort_into(&mut matches, &at_home)?;
        // If another checkout wrote the one here, this checkout may still have one where its objects were.
        let is_settled = |found: &Inventory| !self.namespaces.chosen.is_empty() || self.was_written_here(found);
        if !matches.ours.first().is_some_and(is_settled) {
            let is_at_home = !matches.ours.is_empty();
            let mut elsewhere = Matches::default();
            self.sort_into(&mut elsewhere, &self.list_elsewhere(cluster, &selector).await?)?;
            elsewhere.ours.retain(|found| !is_at_home || self.was_written_here(found));
            matches.ours.extend(elsewhere.ours);
            matches.others.extend(elsewhere.others);
        }
        // Only what this checkout has left is merged into the best one.
        let mut is_best = true;
        matches.ours.retain(|found| std::mem::take(&mut is_best) || self.was_written_here(found));
        Ok(matches)
    }

    async fn list_elsewhere(&self, cluster: &Cluster, selector: &str) -> Result<Vec<Value>> {
        let nearby = self.namespaces.all.iter().map(Text::as_str).chain([self.default_namespace]);
        let mut config_maps = list_where_allowed(cluster, nearby.collect(), selector).await?;
        // What cannot be read in another namespace is somebody else's trouble.
        let namespace_of = |config_map: &Value| text(config_map, "/metadata/namespace").to_owned();
        let mut passed_over: Vec<String> =
            config_maps.iter().filter(|config_map| format::read(config_map).is_err()).map(namespace_of).collect();
        passed_over.push(self.home().to_owned());
        config_maps.retain(|config_map| !passed_over.contains(&namespace_of(config_map)));
        Ok(config_maps)
    }

    fn sort_into(&self, matches: &mut Matches, config_maps: &[Value]) -> Result<()> {
        for inventory in Inventory::assemble(config_maps).map_err(Failure::Refused)? {
            let shares = self.share_of.zip(inventory.header().share_of.as_ref());
            let is_other_share = shares.is_some_and(|(ours, theirs)| ours.to_string() != *theirs);
            if self.target.repository.is(&inventory.header().repository)
                && !is_other_share
                && self.has_same_namespaces(&inventory)
            {
                matches.ours.push(inventory);
            } else {
                matches.others.push(inventory);
            }
        }
        matches.ours.sort_by_key(|found| found.header().chosen_namespaces.as_ref() != Some(&self.namespaces.chosen));
        Ok(())
    }

    fn was_written_here(&self, inventory: &Inventory) -> bool {
        self.target.repository.is_checkout_of(&inventory.header().repository)
    }

    fn has_same_namespaces(&self, other: &Inventory) -> bool {
        let placement = Placement { keys: self.keys, namespaces: self.namespaces, home: self.home() };
        placement.fits(other, self.last_run(other))
            || (self.is_decided_by_files(other) && placement.is_same_cluster_wide(other))
    }

    /// Whether neither this run nor the last one of `other` can mean a copy of its own by a flag or a stream.
    fn is_decided_by_files(&self, other: &Inventory) -> bool {
        let has_variables = self.invocation().is_none() || other.header().invocation.is_empty();
        let has_given_home = self.given_home.is_some() || other.header().has_given_home;
        self.target.identity == Identity::Folder && !has_variables && !has_given_home
    }

    fn last_run(&self, other: &Inventory) -> LastRun {
        let header = other.header();
        let has_other_choices = header.choices.as_ref().is_some_and(|theirs| *theirs != self.choices());
        if !self.was_written_here(other) || has_other_choices {
            LastRun::Unrelated
        } else if self.invocation().as_ref() == Some(&header.invocation) {
            LastRun::SameCommand
        } else if header.choices.is_some() {
            LastRun::SameButForVariables
        } else {
            LastRun::Unrelated
        }
    }

    /// The inventory that the folder had without `--inventory`, if that is about the same objects.
    async fn unnamed_inventory(&self, cluster: &Cluster, is_name_new: bool) -> Result<Option<Inventory>> {
        let target = match self.target.unnamed.as_deref() {
            Some(Ok(target)) => target,
            Some(Err(error)) if is_name_new => {
                let warning = problem!("an inventory that this folder has had is not taken over: {}", error.message)
                    .code(Code::NotPruned);
                cluster.emit(Event::Warning(warning));
                return Ok(None);
            }
            _ => return Ok(None),
        };
        let Some(found) = Search { target, ..*self }.matches(cluster).await?.ours.into_iter().next() else {
            return Ok(None);
        };
        let rendered = self.count_rendered(&found);
        // With flags for variables, the folder may be applied several times over, each under a name.
        let may_be_edited =
            is_name_new && self.takeover == Takeover::WithEdits && self.variables == Variables::FromSpec;
        if rendered > 0 && (may_be_edited || rendered == found.entries().count()) {
            return Ok(Some(found));
        }
        if is_name_new {
            let location = found.location();
            cluster.emit(Event::Notice(format!(
                "the folder's inventory {location} is left alone: it lists other objects"
            )));
        }
        Ok(None)
    }

    /// The inventory that the folder had as plain kustomize, if it has the same objects and is from the
    /// release that wrote no `choices`. That one did not find every spec.
    async fn inventory_from_before_spec(&self, cluster: &Cluster) -> Result<Option<Inventory>> {
        if self.kustomization.is_none() {
            return Ok(None);
        }
        let plain = Search { kustomization: None, spec_file: None, ..*self }.matches(cluster).await?.ours;
        let is_continued = |found: &Inventory| found.header().choices.is_none() && self.count_rendered(found) > 0;
        Ok(plain.into_iter().next().filter(is_continued))
    }

    /// How many of its objects are in the render. A generated one may have had an edit since.
    fn count_rendered(&self, inventory: &Inventory) -> usize {
        let keys: FxHashSet<&Key> = self.keys.iter().copied().collect();
        let stems: FxHashSet<(&Text, &str)> =
            self.keys.iter().filter_map(|key| Some((&key.kind, key.name.rsplit_once('-')?.0))).collect();
        let is_rendered = |(key, entry): &(&Key, &format::Entry)| {
            let has_successor =
                |generation: &format::Generation| stems.contains(&(&key.kind, generation.stem.as_str()));
            keys.contains(key) || entry.generated.as_ref().is_some_and(has_successor)
        };
        inventory.entries().filter(is_rendered).count()
    }

    /// A Kustomization with a new name or path has a new inventory. That the old one is no longer wanted
    /// cannot be known, since another cluster's folder may have it.
    async fn mention_predecessors(&self, cluster: &Cluster) {
        let Some(name) = self.kustomization.map(Owner::to_string) else { return };
        let Ok(all) = self.earlier.0.get_or_try_init(|| all_inventories(cluster)).await else { return };
        for other in all.all().iter().filter(|other| self.target.repository.is(&other.header().repository)) {
            let Header { kustomization: Some(their_name), target, .. } = other.header() else { continue };
            let has_half_the_identity = (*their_name == name) != (*target == self.target.label);
            if has_half_the_identity && self.count_rendered(other) > 0 {
                cluster.emit(Event::Notice(format!(
                    "some of the objects of {name} were applied by {their_name} from {target}. If that is its old name or \
                     path, `kubectl kustomize-watch delete --inventory {}` hands them over, and deletes the rest",
                    other.location()
                )));
            }
        }
    }

    /// Says why a new inventory is begun although the folder seems to have one.
    fn mention(&self, others: &[Inventory], cluster: &Cluster) {
        for other in others {
            let header = other.header();
            if self.target.repository.is(&header.repository) {
                let chosen = header.chosen_namespaces.iter().flatten().next();
                let namespace = chosen.map_or(other.namespace(), Text::as_str);
                let share = header
                    .share_of
                    .as_ref()
                    .map(|owner| format!(" with `--kustomization {owner}`"))
                    .unwrap_or_default();
                cluster.emit(Event::Notice(format!(
                    "this folder is also applied{share} in the namespace {namespace}, with an inventory of its own"
                )));
            } else if self.target.repository.shares_history_with(&header.repository) {
                cluster.emit(Event::Notice(format!(
                    "the inventory {} is left alone: its repository began as this one did, but its remote `origin` differs",
                    other.location()
                )));
            }
        }
    }
}
