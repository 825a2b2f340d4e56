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
use super::survey::{ClusterPlan, Plan, with_survey};
use super::unit::Unit;
use crate::diagnostic::{Result, problem};
use crate::flux::Index;
use crate::flux::helm::Release;
use crate::flux::sops::{Keys, Sops};
use crate::kustomize::Retention;
use crate::secrets::Secrets;
use crate::source::{Loader, Record, Tracker};

pub struct Workspace {
    shared: Shared,
    units: BTreeMap<UnitId, Unit>,
    next_id: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnitId(usize);

impl Workspace {
    /// Refreshing `record` is what makes a later render differ. `scanned` is for the scans of
    /// repositories. The renders add to `secrets`.
    pub fn new(record: Arc<Record>, scanned: Arc<Record>, retention: Retention, secrets: Arc<Secrets>) -> Self {
        let shared = Shared {
            loader: Loader::new(Tracker::new(record)),
            sops: Arc::new(Sops::new(Keys::OfUser, Arc::clone(&secrets))),
            sops_without_keys: Arc::new(Sops::new(Keys::None, Arc::clone(&secrets))),
            secrets,
            index: Index::new(scanned),
            survey: Default::default(),
            answers: Answers::new(),
            retention,
        };
        Self { shared, units: BTreeMap::new(), next_id: 0 }
    }

    pub fn add(&mut self, request: Request) -> UnitId {
        self.insert(Unit::new(request, self.shared.retention))
    }

    pub fn add_child(&mut self, request: Request, child: Effective) -> UnitId {
        self.insert(Unit::given(request, child, self.shared.retention))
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
        self.shared.survey.take();
        let mut has_effect = false;
        for id in Vec::from_iter(self.units.keys().copied()) {
            let before = self.units.get_mut(&id).and_then(Unit::forget_searches);
            has_effect |= !is_same_outcome(before.as_ref(), &self.render(id));
        }
        if has_effect { news } else { Vec::new() }
    }

    fn insert(&mut self, unit: Unit) -> UnitId {
        self.next_id += 1;
        self.units.insert(UnitId(self.next_id), unit);
        UnitId(self.next_id)
    }

    /// Gives a child its spec and its place as its parent now renders them.
    pub fn give(&mut self, id: UnitId, child: Effective) {
        if let Some(unit) = self.units.get_mut(&id) {
            unit.give(child);
        }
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
        if self.shared.retention == Retention::Keep {
            self.shared.secrets.forget_oldest();
        }
        let unit = self.units.get_mut(&id).ok_or_else(|| problem!("the Kustomization has left the tree"))?;
        let asked_before = unit.queries().clone();
        let result = unit.render(&self.shared);
        let no_longer_asked: Vec<&Query> =
            asked_before.iter().filter(|query| !unit.queries().contains(query)).collect();
        self.forget_unasked(no_longer_asked);
        result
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
