//! The survey of a repository: its clusters, and the Flux Kustomizations of each as Flux sees them.
//!
//! A cluster is walked from its root. A Kustomization is built only if it leads to others, or to an
//! object that is looked for, and then quietly, offline and past what is broken. The survey says which
//! Kustomizations build a folder, what a source is, and where variables come from. It gives no objects
//! to apply: those come from the units.

mod entries;
mod evidence;
mod kept;
mod lookup;
mod questions;
mod revision;
mod roots;
mod sources;
mod standing;
mod walk;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

pub use kept::{KeptSurvey, with_survey};
pub use lookup::definition;
pub use questions::{ClusterPlan, Plan, Unplaced};
use rustc_hash::{FxHashMap, FxHashSet};
use sources::{Elsewhere, Resolved};

use super::effective::{ClusterId, Effective};
use super::provenance::Remotes;
use crate::diagnostic::{Diagnostic, Result};
use crate::flux::{Name, Placement, Repository, SourceName, Spec, Variables};
use crate::kustomize::{Built, Object};
use crate::yaml::Text;

pub struct Survey {
    pub repository: Arc<Repository>,
    /// The files that hold any Kustomization, each with their names.
    declaring_files: FxHashMap<PathBuf, Vec<Name>>,
    clusters: Vec<Cluster>,
    /// Each comes after its parent.
    members: Vec<Member>,
    /// The members that include each file.
    includers: FxHashMap<PathBuf, BTreeSet<MemberIndex>>,
    /// What is wrong with the places that say where a cluster is.
    oddities: Vec<Diagnostic>,
    /// The entries of `--local-sources` that some source has matched.
    used_local_sources: FxHashSet<String>,
    memos: Memos,
    /// The members and sources that are being worked out, so that a circle ends.
    busy_members: Vec<MemberIndex>,
    busy_sources: Vec<SourceName>,
    remotes: Option<Arc<Remotes>>,
}

type ClusterIndex = usize;
pub type MemberIndex = usize;

struct Cluster {
    id: ClusterId,
    standing: Standing,
    /// The source of its first Kustomizations, which is this repository whatever its URL says.
    bootstrap: Option<SourceName>,
    /// The real folder that the bootstrap source has at its top.
    top: PathBuf,
    /// The objects that the Flux Operator makes.
    generated: Vec<Object>,
    /// The first is its root.
    members: Vec<MemberIndex>,
    /// Those of them that have been built for their children.
    parents: BTreeSet<MemberIndex>,
    placed: BTreeSet<Identity>,
}

/// What two sights of one Kustomization have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    name: Name,
    file: Option<PathBuf>,
    home: Option<Text>,
}

/// How sure it is that a folder is a cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Standing {
    /// Bootstrap or the Flux Operator says so, or it renders itself.
    Certain,
    /// It holds Kustomizations that nothing else renders.
    Likely,
    /// Its Kustomizations seem to be switched off, or to be samples.
    Unused,
    /// It lies in another cluster's tree, and is none of its own.
    Absorbed,
}

/// A Kustomization of a cluster, or the cluster's root.
struct Member {
    cluster: ClusterIndex,
    origin: Origin,
    /// The other cluster that an ancestor's `kubeConfig` puts it in.
    home: Option<Text>,
    /// For a child, before its parent's substitution, unless that decides who it is or where it leads.
    outline: Spec,
    /// As in [`Effective`].
    files: Vec<PathBuf>,
    /// `None` while its source or its path cannot be told.
    placement: Option<Placement>,
    /// The manifests and kustomizations that it includes.
    included: FxHashSet<PathBuf>,
    built: Option<Result<Arc<Built>>>,
    /// Whether its children are members, or it is only a second sight of another member.
    progress: Progress,
}

#[derive(Clone)]
enum Origin {
    /// `is_declared` if the cluster renders its root, which is then one of its Kustomizations.
    Root {
        is_declared: bool,
    },
    Child {
        parent: MemberIndex,
        object: Object,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Open,
    Done,
    Repeat,
}

/// Answers that hold until the survey has grown.
#[derive(Default)]
struct Memos {
    effective: FxHashMap<MemberIndex, Result<Effective>>,
    variables: FxHashMap<MemberIndex, Result<Arc<Variables>>>,
    names: FxHashMap<MemberIndex, lookup::Names>,
    sources: FxHashMap<(ClusterIndex, SourceName), Result<Resolved, Elsewhere>>,
    objects: FxHashMap<(Option<ClusterIndex>, lookup::Wanted), Arc<lookup::Findings>>,
}

impl Member {
    fn identity(&self) -> Identity {
        Identity { name: self.outline.id(), file: self.files.last().cloned(), home: self.home.clone() }
    }

    fn parent(&self) -> Option<MemberIndex> {
        match self.origin {
            Origin::Root { .. } => None,
            Origin::Child { parent, .. } => Some(parent),
        }
    }

    /// Whether it is a Kustomization that the repository declares.
    fn is_declared(&self) -> bool {
        !matches!(self.origin, Origin::Root { is_declared: false }) && self.progress != Progress::Repeat
    }
}

impl Survey {
    /// The members of all clusters that count.
    fn all_members(&self) -> impl Iterator<Item = MemberIndex> + '_ {
        let clusters = self.clusters.iter().filter(|cluster| cluster.standing != Standing::Absorbed);
        clusters.flat_map(|cluster| cluster.members.iter().copied())
    }

    fn set_included(&mut self, member: MemberIndex, included: FxHashSet<PathBuf>) {
        for file in &included {
            self.includers.entry(file.clone()).or_default().insert(member);
        }
        self.members[member].included = included;
    }

    /// The members of any cluster that include one of `files`.
    fn including<'f>(&self, files: impl IntoIterator<Item = &'f PathBuf>) -> BTreeSet<MemberIndex> {
        files.into_iter().filter_map(|file| self.includers.get(file)).flatten().copied().collect()
    }

    /// Whether a member is of a cluster that counts.
    fn counts(&self, member: MemberIndex) -> bool {
        self.clusters[self.members[member].cluster].standing != Standing::Absorbed
    }

    /// Whether the spec of a cluster's root is known.
    fn has_root(&self, cluster: ClusterIndex) -> bool {
        !self.members[self.clusters[cluster].members[0]].outline.name.is_empty()
    }

    /// Whether two may be parts of one real cluster, such as two folders that are applied by hand.
    fn are_kin(&self, a: ClusterIndex, b: ClusterIndex) -> bool {
        let (a, b) = (&self.clusters[a], &self.clusters[b]);
        match (a.standing, b.standing) {
            (_, Standing::Absorbed) | (Standing::Certain, Standing::Certain) => false,
            (Standing::Unused, _) => true,
            _ => {
                let has = |name: &Name| {
                    let first = Identity { name: name.clone(), file: None, home: None };
                    a.placed.range(first..).next().is_some_and(|placed| placed.name == *name)
                };
                !b.placed.iter().any(|placed| has(&placed.name))
            }
        }
    }
}
