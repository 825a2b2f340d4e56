//! The render of a tree of Kustomizations: depth first, each after the parent that renders it.
//!
//! The tree decides the order, and ends cycles. Its owner does each render, since that may have to
//! wait for a cluster. A Kustomization that fails does not keep the others from their turn.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::children::Child;
use super::effective::Effective;
use super::rendered::Rendered;
use super::request::Request;
use super::worker::Worker;
use super::workspace::UnitId;
use crate::diagnostic::{Code, Diagnostic, Result, problem};
use crate::flux::helm::Release;
use crate::flux::{Name, Placement, Spec};
use crate::yaml::{self, Text};

/// What became of one Kustomization, or of the folder at the top.
pub struct Visit {
    /// `None` for a folder with no spec.
    pub spec: Option<Arc<Spec>>,
    /// Set if this is the render of a chart, whose parent has the HelmRelease.
    pub release: Option<Arc<Release>>,
    /// Whether the repository declares that spec.
    pub is_declared: bool,
    /// The position of the visit that led here.
    pub parent: Option<usize>,
    /// The other cluster that an ancestor's `kubeConfig` has put it in.
    pub home: Option<Text>,
    /// Where its `path` leads, if that is known. The folder at the top has it only in its render.
    pub placement: Option<Placement>,
    pub outcome: Result<Arc<Rendered>>,
    /// What has been assumed about its source.
    pub doubts: Vec<Diagnostic>,
}

impl Visit {
    /// `None` for a folder with no spec.
    pub fn name(&self) -> Option<String> {
        match &self.release {
            Some(release) => Some(release.to_string()),
            None => Some(self.spec.as_ref()?.id().to_string()),
        }
    }

    /// The other cluster that its objects go to, if they do.
    pub fn destination(&self) -> Option<&Text> {
        self.spec.as_ref().and_then(|spec| spec.destination.as_ref()).or(self.home.as_ref())
    }

    /// Why it was passed over, if that is no fault of the repository's.
    pub fn reason_to_skip(&self) -> Option<&Diagnostic> {
        let error = self.outcome.as_ref().err()?;
        let is_child = self.is_declared && (self.spec.is_some() || self.release.is_some());
        (is_child && [Code::OtherSource, Code::PartialRender, Code::SuspendedParent].contains(&error.code))
            .then_some(error)
    }
}

pub struct Tree<'a> {
    worker: &'a Worker,
    request: &'a Request,
    visits: Vec<Visit>,
    /// The real folder of each visit that has one.
    folders: Vec<Option<PathBuf>>,
    /// The next one is last.
    waiting: Vec<(Option<usize>, Child)>,
    /// Each Kustomization with its home, its name and its spec. Two parents may render the same one.
    met: BTreeSet<(Option<Text>, Name, String)>,
    /// Those of an earlier walk, for a watch.
    kept: Option<&'a mut Units>,
    /// How many with each name have been rendered in this walk.
    counts: BTreeMap<Name, usize>,
}

/// The units of a tree, so that its next walk redoes only what has changed.
#[derive(Default)]
pub struct Units {
    top: Option<UnitId>,
    /// The number tells apart those of one name.
    descendants: BTreeMap<(Name, usize), UnitId>,
}

/// Renders a unit. The outer error is one that would end all other renders too.
pub trait Render<E>: AsyncFn(UnitId) -> Result<Result<Arc<Rendered>>, E> {}

impl<E, F: AsyncFn(UnitId) -> Result<Result<Arc<Rendered>>, E>> Render<E> for F {}

impl<'a> Tree<'a> {
    pub fn new(worker: &'a Worker, request: &'a Request) -> Self {
        Self {
            worker,
            request,
            visits: Vec::new(),
            folders: Vec::new(),
            waiting: Vec::new(),
            met: BTreeSet::new(),
            kept: None,
            counts: BTreeMap::new(),
        }
    }

    pub fn keeping(self, units: &'a mut Units) -> Self {
        Self { kept: Some(units), ..self }
    }

    async fn top_unit(&mut self) -> UnitId {
        if let Some(unit) = self.kept.as_ref().and_then(|kept| kept.top) {
            return unit;
        }
        let unit = self.worker.add(self.request.clone()).await;
        if let Some(kept) = &mut self.kept {
            kept.top = Some(unit);
        }
        unit
    }

    async fn unit_for(&mut self, effective: Effective) -> UnitId {
        let Some(kept) = &mut self.kept else { return self.worker.add_child(self.request.clone(), effective).await };
        let count = self.counts.entry(effective.spec.id()).or_default();
        let key = (effective.spec.id(), std::mem::replace(count, *count + 1));
        if let Some(&unit) = kept.descendants.get(&key) {
            self.worker.give(unit, effective).await;
            return unit;
        }
        let unit = self.worker.add_child(self.request.clone(), effective).await;
        kept.descendants.insert(key, unit);
        unit
    }

    /// So that the files of a Kustomization that has left the tree are no longer watched.
    async fn drop_unmet_units(&mut self) {
        let Some(kept) = &mut self.kept else { return };
        let is_unmet =
            |(name, number): &(Name, usize), _: &mut UnitId| self.counts.get(name).is_none_or(|count| number >= count);
        for (_, unit) in Vec::from_iter(kept.descendants.extract_if(.., is_unmet)) {
            self.worker.remove(unit).await;
        }
    }

    /// Renders the request's folder and, if it is recursive, its descendants.
    pub async fn of_folder<E>(mut self, render: impl Render<E>) -> Result<Vec<Visit>, E> {
        let unit = self.top_unit().await;
        let outcome = render(unit).await?;
        let rendered = outcome.as_ref().ok();
        let spec = rendered.and_then(|rendered| rendered.spec.clone());
        self.folders.push(None);
        self.visits.push(Visit {
            spec,
            release: None,
            is_declared: false,
            parent: None,
            home: None,
            placement: None,
            outcome,
            doubts: Vec::new(),
        });
        if self.request.is_recursive {
            self.queue(Some(0), self.worker.children(unit).await);
        }
        self.visit_all(render).await
    }

    /// Renders Kustomizations of one cluster, and their descendants.
    pub async fn of_roots<E>(mut self, roots: Vec<Child>, render: impl Render<E>) -> Result<Vec<Visit>, E> {
        self.queue(None, roots);
        self.visit_all(render).await
    }

    fn home_below(&self, parent: Option<usize>) -> Option<Text> {
        self.visits[parent?].destination().cloned()
    }

    fn ancestors(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(parent, |above| self.visits[*above].parent)
    }

    fn queue(&mut self, parent: Option<usize>, mut children: Vec<Child>) {
        let home = self.home_below(parent);
        // A bootstrapped cluster's root is among its own objects.
        let same_cluster = self.ancestors(parent).map(|above| &self.visits[above]).filter(|above| above.home == home);
        let above: Vec<Name> = same_cluster.filter_map(|above| above.spec.as_deref()).map(Spec::id).collect();
        children.retain(|Child { spec, .. }| {
            !above.contains(&spec.id()) && self.met.insert((home.clone(), spec.id(), yaml::to_json(&spec.node)))
        });
        self.waiting.extend(children.into_iter().rev().map(|child| (parent, child)));
    }

    async fn visit_all<E>(mut self, render: impl Render<E>) -> Result<Vec<Visit>, E> {
        while let Some((parent, Child { spec, placed, is_declared })) = self.waiting.pop() {
            let (mut doubts, mut folder, mut children) = (Vec::new(), None, Vec::new());
            let placement = placed.as_ref().ok().map(|effective| effective.placement.clone());
            let outcome = match placed {
                Ok(effective) => {
                    doubts.clone_from(&effective.doubts);
                    folder = effective.placement.only.is_empty().then(|| effective.placement.folder.clone());
                    let unit = self.unit_for(effective).await;
                    let outcome = render(unit).await?;
                    children = self.worker.children(unit).await;
                    outcome
                }
                Err(error) => Err(error),
            };
            // With a prefix, the children of a folder that builds itself again would go on for ever.
            if folder.is_some() && self.ancestors(parent).any(|above| self.folders[above] == folder) {
                children.clear();
            }
            if spec.suspend && self.request.stops_at_suspended {
                for child in &mut children {
                    let reason = problem!("its parent {} is suspended, and so does not create it", spec.id());
                    child.placed = Err(reason.code(Code::SuspendedParent).at(&child.spec.mark));
                }
            }
            self.folders.push(folder);
            let spec = (!spec.name.is_empty()).then_some(spec);
            self.visits.push(Visit {
                spec,
                release: None,
                is_declared,
                parent,
                home: self.home_below(parent),
                placement,
                outcome,
                doubts,
            });
            self.queue(Some(self.visits.len() - 1), children);
        }
        self.drop_unmet_units().await;
        Ok(self.visits)
    }
}
