//! The renders of every cluster under a folder, with no cluster to ask.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::charts::add_releases;
use super::config::RenderConfig;
use super::run::Run;
use crate::diagnostic::Result;
use crate::render::{ClusterPlan, Depth, Plan, Request, Tree, Visit};
use crate::report::Report;
use crate::review::fix::Planner;
use crate::source::{Loader, Record, Tracker, real_path};

pub struct Clusters {
    pub plan: Plan,
    /// For each cluster of the plan.
    pub trees: Vec<Vec<Visit>>,
    /// Those of the whole repository, if they have been asked for and the plan is of a part.
    others: Vec<Vec<Visit>>,
    record: Arc<Record>,
}

impl Clusters {
    pub async fn render(source: &RenderConfig, record: Arc<Record>, report: &Rc<Report>) -> Result<Self> {
        Self::render_at(&source.folder, None, source, record, report).await
    }

    /// With `--charts`, the trees have the releases too.
    pub async fn with_releases(source: &RenderConfig, depth: Depth, report: &Rc<Report>) -> Result<Self> {
        Self::render_at(&source.folder, Some(depth), source, Record::of_disk(), report).await
    }

    async fn render_at(
        folder: &Path,
        charts: Option<Depth>,
        source: &RenderConfig,
        record: Arc<Record>,
        report: &Rc<Report>,
    ) -> Result<Self> {
        let run = Run::with_files(report, source, Arc::clone(&record))?;
        let mut plan = run.plan(folder).await?;
        let mut trees = Vec::new();
        for cluster in &mut plan.clusters {
            let mut visits = render_cluster(&run, &source.request, cluster).await?;
            if let Some(depth) = charts {
                add_releases(&run, &mut visits, depth).await?;
            }
            trees.push(visits);
        }
        Ok(Self { plan, trees, others: Vec::new(), record })
    }

    /// Adds the trees of the whole repository, which may share folders with these.
    pub async fn add_the_others(&mut self, source: &RenderConfig, report: &Rc<Report>) -> Result<()> {
        if real_path(&source.folder).is_ok_and(|folder| folder != self.plan.root) {
            let all = Self::render_at(&self.plan.root, None, source, Arc::clone(&self.record), report).await?;
            self.others = all.trees;
        }
        Ok(())
    }

    /// Not those of releases.
    pub fn visits(&self) -> impl Iterator<Item = &Visit> {
        self.trees.iter().chain(&self.others).flatten().filter(|visit| visit.release.is_none())
    }

    /// With the folders that it is to look at.
    pub fn planner(&self) -> (Planner<'_>, BTreeSet<PathBuf>) {
        let planner = Planner::new(self.loader(), self.visits());
        let own = self.trees.iter().flatten().filter(|visit| visit.release.is_none());
        let folders = planner.folders_of(&Vec::from_iter(own), &self.plan.root);
        (planner, folders)
    }

    /// For a look at the files that were rendered.
    pub fn loader(&self) -> Loader {
        Loader::new(Tracker::new(Arc::clone(&self.record)))
    }
}

/// Takes the roots out of the plan.
pub async fn render_cluster(run: &Run<'_>, request: &Request, cluster: &mut ClusterPlan) -> Result<Vec<Visit>> {
    let roots = std::mem::take(&mut cluster.roots);
    Tree::new(&run.worker, request).of_roots(roots, async |unit| run.render_in_tree(unit).await).await
}
