//! Many units at once, and what they share: the files that have been read, the scanned
//! repositories, decrypted texts, and the cluster's answers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::charts::{self, Depth, Holder, Order};
use super::children::Child;
use super::context::{Context, Shared};
use super::effective::Effective;
use super::query::{Answer, Answers, Attempt, Query, Stop};
use super::rendered::Rendered;
use super::request::Request;
use super::survey::{ClusterPlan, KeptSurvey, Plan, with_survey};
use super::unit::Unit;
use crate::diagnostic::{Result, problem};
use crate::flux::Index;
use crate::flux::helm::Release;
use crate::flux::sops::{Keys, Sops};
use crate::kustomize::Retention;
use crate::parallel;
use crate::secrets::Secrets;
use crate::source::{Loader, Record, Tracker};

pub struct Workspace {
    shared: Shared,
    units: BTreeMap<UnitId, Unit>,
    next_id: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnitId(usize);

pub struct ChildRender {
    pub unit: UnitId,
    pub attempt: Attempt<Arc<Rendered>>,
    pub children: Vec<Child>,
}

impl Workspace {
    /// Refreshing `record` is what makes a later render differ. `scanned` is for the scans of
    /// repositories. The renders add to `secrets`.
    pub fn new(record: Arc<Record>, scanned: Arc<Record>, retention: Retention, secrets: Arc<Secrets>) -> Self {
        let shared = Shared {
            survey: KeptSurvey::new(&record),
            loader: Loader::new(Tracker::new(record)),
            sops: Arc::new(Sops::new(Keys::OfUser, Arc::clone(&secrets))),
            sops_without_keys: Arc::new(Sops::new(Keys::None, Arc::clone(&secrets))),
            secrets,
            manifests: Arc::default(),
            index: Index::new(scanned),
            answers: Answers::new(),
            retention,
        };
        Self { shared, units: BTreeMap::new(), next_id: 0 }
    }

    pub fn add(&mut self, request: Request) -> UnitId {
        self.insert(Unit::new(request, self.shared.retention))
    }

    /// What there is to check in a folder. The request must be one that asks no cluster.
    pub fn plan(&self, request: &Request, folder: &Path) -> Attempt<Plan> {
        let context = Context::new(&self.shared, request);
        let folder = context.real_folder(folder)?;
        with_survey(&context, &context.root_of(&folder)?, |survey| survey.plan(&context, &folder))
    }

    /// Of the repository at `root`.
    pub fn whole_clusters(
        &self,
        request: &Request,
        root: &Path,
        entries: &BTreeSet<PathBuf>,
    ) -> Attempt<Vec<ClusterPlan>> {
        let context = Context::new(&self.shared, request);
        with_survey(&context, root, |survey| survey.whole_clusters(&context, entries))
    }

    pub fn orders(&self, request: &Request, holders: &[Holder], depth: Depth) -> Attempt<Vec<Order>> {
        charts::orders(&Context::new(&self.shared, request), holders, depth)
    }

    pub fn local_charts(&self, request: &Request, holders: &[Holder]) -> Vec<(PathBuf, Release)> {
        charts::local_charts(&Context::new(&self.shared, request), holders)
    }

    /// An answer for the orders of releases, which no unit has asked for.
    pub fn supply(&mut self, query: Query, answer: Answer) {
        self.shared.answers.insert(query, answer);
    }

    /// Takes in paths that have changed in the record of the scans. Gives the files among them that
    /// change what some unit renders.
    pub fn rescan(&mut self, changed: &[PathBuf]) -> Vec<PathBuf> {
        let news = self.shared.index.rescan(changed);
        if news.is_empty() {
            return news;
        }
        self.shared.survey.forget();
        let before = Vec::from_iter(self.units.values_mut().map(Unit::forget_searches));
        let now = self.render_all(&Vec::from_iter(self.units.keys().copied()));
        let has_effect = before.iter().zip(&now).any(|(before, now)| !is_same_outcome(before.as_ref(), now));
        if has_effect { news } else { Vec::new() }
    }

    fn insert(&mut self, unit: Unit) -> UnitId {
        self.next_id += 1;
        self.units.insert(UnitId(self.next_id), unit);
        UnitId(self.next_id)
    }

    /// Renders children side by side. Each that has a unit is given its spec and its place as its parent now
    /// renders them.
    pub fn render_children(
        &mut self,
        request: &Request,
        children: Vec<(Option<UnitId>, Effective)>,
    ) -> Vec<ChildRender> {
        let mut ids = Vec::new();
        for (id, effective) in children {
            match id.and_then(|id| Some((id, self.units.get_mut(&id)?))) {
                Some((id, unit)) => {
                    unit.give(effective);
                    ids.push(id);
                }
                None => ids.push(self.insert(Unit::given(request.clone(), effective, self.shared.retention))),
            }
        }
        self.render_with_children(ids)
    }

    pub fn render_with_children(&mut self, ids: Vec<UnitId>) -> Vec<ChildRender> {
        let attempts = self.render_all(&ids);
        ids.into_iter()
            .zip(attempts)
            .map(|(unit, attempt)| ChildRender { unit, attempt, children: self.children(unit) })
            .collect()
    }

    pub fn remove(&mut self, id: UnitId) {
        if let Some(unit) = self.units.remove(&id) {
            self.forget_unasked(unit.queries());
        }
    }

    fn forget_unasked<'q>(&mut self, queries: impl IntoIterator<Item = &'q Query>) {
        for query in queries {
            if !self.is_asked(query) {
                self.shared.answers.remove(query);
            }
        }
    }

    /// Redoes only what has changed. If nothing has, this gives the very same result.
    pub fn render(&mut self, id: UnitId) -> Attempt<Arc<Rendered>> {
        self.render_all(&[id]).remove(0)
    }

    fn render_all(&mut self, ids: &[UnitId]) -> Vec<Attempt<Arc<Rendered>>> {
        if self.shared.retention == Retention::Keep {
            self.shared.secrets.forget_oldest();
            self.shared.survey.forget_if_outdated(&self.shared.answers);
        }
        let kept = Vec::from_iter(ids.iter().map(|id| self.units.get(id)?.kept(&self.shared)));
        let outdated = ids.iter().zip(&kept).filter(|(_, kept)| kept.is_none());
        let mut due = Vec::from_iter(outdated.filter_map(|(id, _)| self.units.remove_entry(id)));
        let asked_before = BTreeSet::from_iter(due.iter().flat_map(|(_, unit)| unit.queries()).cloned());
        let render = |(id, unit): &mut (UnitId, Unit)| (*id, unit.render(&self.shared));
        let mut attempts = BTreeMap::from_iter(parallel::map(due.iter_mut(), 2, render));
        self.units.extend(due);
        self.forget_unasked(&asked_before);
        let gone = || Err(problem!("the Kustomization has left the tree").into());
        ids.iter()
            .zip(kept)
            .map(|(id, kept)| kept.map(Ok).or_else(|| attempts.remove(id)).unwrap_or_else(gone))
            .collect()
    }

    /// The Flux Kustomizations among the objects of a recursive unit's last render.
    pub fn children(&self, id: UnitId) -> Vec<Child> {
        self.units.get(&id).map(Unit::children).unwrap_or_default()
    }

    /// An answer that comes when no unit asks any more is dropped.
    pub fn answer(&mut self, query: Query, answer: Answer) {
        if self.is_asked(&query) {
            self.shared.answers.insert(query, answer);
        }
    }

    /// The objects of a cluster that the renders depend on, as they are known.
    pub fn answers(&self) -> &Answers {
        &self.shared.answers
    }

    /// Makes the next renders run helm and functions again, whose inputs cannot all be known.
    pub fn forget_programs(&mut self) {
        for unit in self.units.values_mut() {
            unit.forget_programs();
        }
    }

    fn is_asked(&self, query: &Query) -> bool {
        // The newest unit is the likeliest to be asking.
        self.units.values().rev().any(|unit| unit.queries().contains(query))
    }
}

fn is_same_outcome(before: Option<&Result<Arc<Rendered>>>, now: &Attempt<Arc<Rendered>>) -> bool {
    match (before, now) {
        (Some(Ok(before)), Ok(now)) => before.is_like(now),
        (Some(Err(before)), Err(Stop::Failed(now))) => before.identity() == now.identity(),
        _ => false,
    }
}
