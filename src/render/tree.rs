//! The render of a tree of Kustomizations: each after the parent that renders it, and side by side with
//! that parent's other children.
//!
//! The tree decides the order, and ends cycles. Its owner does each render that has to wait for a
//! cluster. A Kustomization that fails does not keep the others from their turn.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use futures::future::try_join_all;
use rustc_hash::FxHashMap;

use super::children::Child;
use super::query::{Stop, catch};
use super::rendered::Rendered;
use super::request::Request;
use super::visit::Visit;
use super::worker::Worker;
use super::workspace::{ChildRender, UnitId};
use crate::diagnostic::{Code, Result, problem};
use crate::flux::{Name, Spec};
use crate::yaml::{Node, Text};

pub struct Tree<'a> {
    worker: &'a Worker,
    request: &'a Request,
    visits: Vec<Visit>,
    /// The real folder of each visit that has children.
    folders: Vec<Option<PathBuf>>,
    /// The next one is last.
    waiting: Vec<Waiting>,
    /// The specs by their homes and names. Two parents may render the same Kustomization.
    met: FxHashMap<(Option<Text>, Name), Vec<Node>>,
    /// Those of an earlier walk, for a watch.
    kept: Option<&'a mut Units>,
    /// How many with each name have been rendered in this walk.
    counts: FxHashMap<Name, usize>,
}

/// One that has been rendered, and whose descendants have not.
struct Waiting {
    visit: Visit,
    spec: Arc<Spec>,
    children: Vec<Child>,
}

/// The units of a tree, so that its next walk redoes only what has changed.
#[derive(Default)]
pub struct Units {
    top: Option<UnitId>,
    /// The number tells apart those of one name.
    descendants: FxHashMap<(Name, usize), UnitId>,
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
            met: FxHashMap::default(),
            kept: None,
            counts: FxHashMap::default(),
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

    /// So that the files of a Kustomization that has left the tree are no longer watched.
    async fn drop_unmet_units(&mut self) {
        let Some(kept) = &mut self.kept else { return };
        let is_unmet =
            |(name, number): &(Name, usize), _: &mut UnitId| self.counts.get(name).is_none_or(|count| number >= count);
        for (_, unit) in Vec::from_iter(kept.descendants.extract_if(is_unmet)) {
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
            self.queue(Some(0), self.worker.children(unit).await, &render).await?;
        }
        self.visit_all(render).await
    }

    /// Renders Kustomizations of one cluster, and their descendants.
    pub async fn of_roots<E>(mut self, roots: Vec<Child>, render: impl Render<E>) -> Result<Vec<Visit>, E> {
        self.queue(None, roots, &render).await?;
        self.visit_all(render).await
    }

    fn home_below(&self, parent: Option<usize>) -> Option<Text> {
        self.visits[parent?].destination().cloned()
    }

    fn ancestors(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(parent, |above| self.visits[*above].parent)
    }

    fn drop_repeats(&mut self, parent: Option<usize>, children: &mut Vec<Child>) {
        let home = self.home_below(parent);
        // A bootstrapped cluster's root is among its own objects.
        let same_cluster = self.ancestors(parent).map(|above| &self.visits[above]).filter(|above| above.home == home);
        let above: Vec<Name> = same_cluster.filter_map(|above| above.spec.as_deref()).map(Spec::id).collect();
        children.retain(|Child { spec, .. }| {
            let namesakes = self.met.entry((home.clone(), spec.id())).or_default();
            let is_new = !above.contains(&spec.id()) && !namesakes.contains(&spec.node);
            namesakes.extend(is_new.then(|| spec.node.clone()));
            is_new
        });
    }

    async fn queue<E>(
        &mut self,
        parent: Option<usize>,
        mut children: Vec<Child>,
        render: &impl Render<E>,
    ) -> Result<(), E> {
        if children.is_empty() {
            return Ok(());
        }
        self.drop_repeats(parent, &mut children);
        let mut renders = self.render_placed(&children, render).await?.into_iter();
        let first = self.waiting.len();
        for Child { spec, placed, is_declared } in children {
            let (mut placement, mut doubts, mut children) = (None, Vec::new(), Vec::new());
            let outcome = placed.and_then(|effective| {
                (placement, doubts) = (Some(effective.placement), effective.doubts);
                let done = renders.next().ok_or_else(|| problem!("it has not been rendered"))?;
                children = done.children;
                catch(done.attempt).unwrap_or_else(|_| Err(problem!("the cluster has not been asked")))
            });
            let named = (!spec.name.is_empty()).then(|| Arc::clone(&spec));
            let home = self.home_below(parent);
            let visit = Visit { spec: named, release: None, is_declared, parent, home, placement, outcome, doubts };
            self.waiting.push(Waiting { visit, spec, children });
        }
        self.waiting[first..].reverse();
        Ok(())
    }

    /// Those of `children` that have a place, in their order. None of the results waits for the cluster.
    async fn render_placed<E>(&mut self, children: &[Child], render: &impl Render<E>) -> Result<Vec<ChildRender>, E> {
        let (mut keys, mut placed) = (Vec::new(), Vec::new());
        for effective in children.iter().flat_map(|child| &child.placed) {
            let count = self.counts.entry(effective.spec.id()).or_default();
            let key = (effective.spec.id(), std::mem::replace(count, *count + 1));
            placed.push((self.kept.as_ref().and_then(|kept| kept.descendants.get(&key).copied()), effective.clone()));
            keys.push(key);
        }
        let mut renders = self.worker.render_children(self.request.clone(), placed).await;
        if let Some(kept) = &mut self.kept {
            kept.descendants.extend(keys.into_iter().zip(renders.iter().map(|done| done.unit)));
        }
        while self.supply(&mut renders, render).await? {}
        Ok(renders)
    }

    /// Of those that need the same from the cluster, one fetches it, and the others then try again. Gives
    /// whether there were such others.
    async fn supply<E>(&self, renders: &mut [ChildRender], render: &impl Render<E>) -> Result<bool, E> {
        let (mut asked, mut askers, mut others) = (BTreeSet::new(), Vec::new(), Vec::new());
        for done in renders {
            if let Err(Stop::Needs(queries)) = &done.attempt {
                if asked.insert(queries.clone()) { askers.push(done) } else { others.push(done) }
            }
        }
        let ask = async |done: &mut ChildRender| {
            done.attempt = render(done.unit).await?.map_err(Stop::Failed);
            done.children = self.worker.children(done.unit).await;
            Ok(())
        };
        try_join_all(askers.into_iter().map(ask)).await?;
        if others.is_empty() {
            return Ok(false);
        }
        let again = self.worker.render_with_children(others.iter().map(|done| done.unit).collect()).await;
        for (done, again) in others.into_iter().zip(again) {
            *done = again;
        }
        Ok(true)
    }

    async fn visit_all<E>(mut self, render: impl Render<E>) -> Result<Vec<Visit>, E> {
        while let Some(Waiting { visit, spec, mut children }) = self.waiting.pop() {
            let whole = visit.placement.as_ref().filter(|placement| placement.only.is_empty() && !children.is_empty());
            let folder = whole.map(|placement| placement.folder.clone());
            // With a prefix, the children of a folder that builds itself again would go on for ever.
            if folder.is_some() && self.ancestors(visit.parent).any(|above| self.folders[above] == folder) {
                children.clear();
            }
            if spec.suspend && self.request.stops_at_suspended {
                for child in &mut children {
                    let reason = problem!("its parent {} is suspended, and so does not create it", spec.id());
                    child.placed = Err(reason.code(Code::SuspendedParent).at(&child.spec.mark));
                }
            }
            self.folders.push(folder);
            self.visits.push(visit);
            self.queue(Some(self.visits.len() - 1), children, &render).await?;
        }
        self.drop_unmet_units().await;
        Ok(self.visits)
    }
}
