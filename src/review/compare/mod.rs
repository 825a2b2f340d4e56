//! What changes between two renders of a repository, and what Flux would make of that.
//!
//! `members` pairs up the Kustomizations of a cluster, and `objects` their objects. The other files
//! say what follows from a change. Whatever is the same in several clusters is kept once.

mod images;
mod immutable;
mod members;
mod objects;
mod pruning;
mod releases;
mod restarts;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use members::{Gap, Version};
use members::{Members, fails_in_flux};
pub use objects::{Action, ObjectChange};
pub use pruning::Fate;
pub use releases::Reinstall;
pub use restarts::{Effect, Restart};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::render::Visit;
use crate::yaml::Text;

#[derive(Default)]
pub struct Comparison {
    pub totals: Totals,
    /// Those that change.
    pub clusters: Vec<ClusterChange>,
    pub objects: Distinct<ObjectChange>,
    pub restarts: Distinct<Restart>,
    pub reinstalls: Distinct<Reinstall>,
    pub gaps: Distinct<Gap>,
    /// Those that only the working tree has.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub clusters: usize,
    pub kustomizations: usize,
    pub rendered_twice: usize,
    pub releases: usize,
    /// Those that the working tree cannot render, through no fault of its own.
    pub skipped: usize,
    pub added: usize,
    pub changed: usize,
    pub removed: usize,
}

pub struct ClusterChange {
    pub entry: PathBuf,
    /// Set if only one version has it.
    pub only_in: Option<Version>,
    /// The Kustomizations whose objects change.
    pub owners: BTreeSet<Owner>,
}

/// What applies an object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    /// `None` for a root whose spec is not in the repository.
    pub name: Option<String>,
    pub is_suspended: bool,
}

/// One of the places where something happens.
#[derive(Clone)]
pub struct Place {
    pub cluster: PathBuf,
    pub owner: Owner,
    /// For a generated object with new content, its old name and its new one.
    pub renaming: Option<[Text; 2]>,
}

pub struct Placed<T> {
    pub what: T,
    pub places: Vec<Place>,
}

/// A list in which equal things are one entry with several places.
pub struct Distinct<T> {
    pub list: Vec<Placed<T>>,
    positions: FxHashMap<String, usize>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { list: Vec::new(), positions: FxHashMap::default() }
    }
}

impl<T> Distinct<T> {
    fn add(&mut self, fingerprint: String, what: T, place: Place) {
        let position = *self.positions.entry(fingerprint).or_insert(self.list.len());
        if position == self.list.len() {
            self.list.push(Placed { what, places: Vec::new() });
        }
        self.list[position].places.push(place);
    }
}

impl Owner {
    fn of(visit: &Visit) -> Self {
        let is_suspended = visit.spec.as_ref().is_some_and(|spec| spec.suspend)
            || visit.release.as_ref().is_some_and(|release| release.is_on(&["suspend"]));
        Self { name: visit.name(), is_suspended }
    }
}

impl Comparison {
    /// A version that lacks the cluster has no visits.
    pub fn add_cluster(&mut self, entry: &Path, before: &[Visit], after: &[Visit]) {
        let place = |visit: &Visit| Place { cluster: entry.to_owned(), owner: Owner::of(visit), renaming: None };
        let members = Members::pair_up(before, after);
        self.totals.clusters += 1;
        let mut owners = BTreeSet::new();
        for member in &members.pairs {
            if member.is_release() {
                self.totals.releases += 1;
                self.warnings.extend(releases::unbumped_version(member));
                if let Some((visit, reinstall)) = releases::reinstall(member) {
                    owners.insert(Owner::of(visit));
                    self.reinstalls.add(format!("{reinstall:?}"), reinstall, place(visit));
                }
            } else {
                self.totals.kustomizations += 1;
                self.totals.rendered_twice += usize::from(member.was_rendered_twice());
            }
        }
        self.totals.skipped += after.iter().filter(|visit| visit.reason_to_skip().is_some()).count();
        self.add_warnings(before, after);

        let pairs = objects::pair_up(&members);
        let ids = pairs.iter().map(|pair| &pair.latest().object().id);
        let changed: FxHashSet<_> = ids.map(|id| (&id.gvk.kind, &id.namespace, &id.name)).collect();
        for (visit, gap) in members.gaps(|source| changed.contains(&(&source.kind, &source.namespace, &source.name))) {
            self.gaps.add(gap.fingerprint(), gap, place(visit));
        }
        for (visit, restart) in restarts::of(&pairs, after) {
            // A chart's checksum or version label may be all that changes.
            if visit.release.is_some() && restart.effect == Effect::NewTemplate {
                owners.insert(Owner::of(visit));
            }
            self.restarts.add(restart.fingerprint(), restart, place(visit));
        }
        let stems = objects::stems(&pairs);
        for pair in &pairs {
            let Some(change) = ObjectChange::of(pair, &members, &stems) else { continue };
            match change.action {
                Action::Added(_) => self.totals.added += 1,
                Action::Changed(_) => self.totals.changed += 1,
                Action::Removed(_) => self.totals.removed += 1,
            }
            owners.extend(pair.sides().map(|side| Owner::of(side.visit)));
            let place = Place { renaming: pair.renaming(), ..place(pair.latest().visit) };
            self.objects.add(change.fingerprint(), change, place);
        }
        if !owners.is_empty() {
            let only_in = match (before, after) {
                ([], _) => Some(Version::WorkingTree),
                (_, []) => Some(Version::Base),
                _ => None,
            };
            self.clusters.push(ClusterChange { entry: entry.to_owned(), only_in, owners });
        }
    }

    fn add_warnings(&mut self, before: &[Visit], after: &[Visit]) {
        fn warnings(visits: &[Visit]) -> impl Iterator<Item = &Diagnostic> {
            let renders = visits.iter().flat_map(|visit| &visit.outcome);
            renders.flat_map(|rendered| rendered.warnings.iter().filter(|warning| !fails_in_flux(rendered, warning)))
        }
        let mut known: FxHashSet<String> = warnings(before).chain(&self.warnings).map(Diagnostic::identity).collect();
        self.warnings.extend(warnings(after).filter(|warning| known.insert(warning.identity())).cloned());
    }

    pub fn has_failure(&self) -> bool {
        self.gaps.list.iter().any(|gap| gap.what.is_failure)
    }
}
