//! What the commands share: the connection, the render, and the target.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use futures::future::try_join_all;
use tokio::sync::OnceCell;

use super::charts::ChartOptions;
use super::config::{Invocation, RenderConfig};
use crate::cluster::{self, Cluster, Failure};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::event::Event;
use crate::render::{
    Charts, ClusterPlan, Plan, Query, Rendered, Request, Retention, Stop, UnitId, Worker, unused_by_all,
};
use crate::report::Report;
use crate::source::{Loader, Reach, Record};
use crate::sync::{self, Folders, Lifetime, Renders, Setup, Targets};

/// The means of a command that renders once.
pub struct Run<'a> {
    pub report: &'a Rc<Report>,
    pub worker: Worker,
    source: &'a RenderConfig,
    cluster: OnceCell<Rc<Cluster>>,
    charts: Option<Arc<Charts>>,
}

impl<'a> Run<'a> {
    pub fn new(report: &'a Rc<Report>, source: &'a RenderConfig) -> Result<Self> {
        Self::with_files(report, source, Record::of_disk())
    }

    pub fn with_files(report: &'a Rc<Report>, source: &'a RenderConfig, record: Arc<Record>) -> Result<Self> {
        let worker = Worker::start(record, Retention::Discard, report.secrets())?;
        Ok(Self {
            report,
            worker,
            source,
            cluster: OnceCell::new(),
            charts: source.charts.clone().map(ChartOptions::charts),
        })
    }

    pub fn request(&self) -> &Request {
        &self.source.request
    }

    /// `None` without `--charts`.
    pub fn charts(&self) -> Option<&Arc<Charts>> {
        self.charts.as_ref()
    }

    /// Fetches what the orders of releases need.
    pub async fn supply(&self, queries: Vec<Query>) -> Result<()> {
        let explain = |failure| {
            Diagnostic::from(failure)
                .while_doing(format!("cannot read {}", queries[0]))
                .help("`--offline` asks no cluster")
        };
        let cluster = self.cluster().await.map_err(explain)?;
        let answers = try_join_all(queries.iter().map(|query| cluster::answer(&cluster, query))).await?;
        for (query, answer) in queries.into_iter().zip(answers) {
            self.worker.supply(query, answer).await;
        }
        Ok(())
    }

    /// Connects, the first time that it is called.
    pub async fn cluster(&self) -> cluster::Result<Rc<Cluster>> {
        let connect = async || Cluster::connect(&self.source.connection, self.report.events()).await.map(Rc::new);
        self.cluster.get_or_try_init(connect).await.cloned()
    }

    pub async fn plan(&self, folder: &Path) -> Result<Plan> {
        self.worker.plan(self.source.request.clone(), folder.to_owned()).await.map_err(without_cluster)
    }

    pub async fn whole_clusters(&self, root: &Path, entries: &BTreeSet<PathBuf>) -> Result<Vec<ClusterPlan>> {
        let request = self.source.request.clone();
        self.worker.whole_clusters(request, root.to_owned(), entries.clone()).await.map_err(without_cluster)
    }

    pub async fn render(&self, unit: UnitId) -> cluster::Result<Arc<Rendered>> {
        sync::render(&self.worker, unit, async || self.cluster().await).await
    }

    /// For one render of several. The outer error is the cluster's, and would be that of all the others.
    pub async fn render_in_tree(&self, unit: UnitId) -> Result<Result<Arc<Rendered>>> {
        match self.render(unit).await {
            Ok(rendered) => Ok(Ok(rendered)),
            Err(Failure::Input(error)) => Ok(Err(error)),
            Err(failure) => Err(Diagnostic::from(failure)
                .help("`--offline` takes the variables from the repository, and `--vars-file` from a file")),
        }
    }

    /// Shows a render's hints and warnings, and fails for the warnings if that was asked for.
    pub fn report_warnings(&self, rendered: &Rendered) -> Result<()> {
        for lead in &rendered.leads {
            self.report.notice(lead);
        }
        Ok(self.source.warnings.report(&rendered.warnings, &*self.report.events())?)
    }

    pub fn report_unused_flags<'r>(&self, renders: impl Iterator<Item = &'r Rendered>) {
        for hint in unused_by_all(renders) {
            self.report.emit(Event::Warning(hint));
        }
    }

    /// Renders for a command that works on the cluster, and says what is about to be done where.
    pub async fn render_for_cluster(&self) -> Result<Renders> {
        let cluster = self.cluster().await?;
        let renders = Folders::new(vec![self.source.request.clone()]).render(&self.worker, &cluster).await?;
        for start in renders.starts(&cluster) {
            self.report.emit(Event::Start(start));
        }
        for lead in renders.all().flat_map(|rendered| &rendered.leads) {
            self.report.notice(lead);
        }
        renders.report_warnings(self.source.warnings, &*self.report.events())?;
        Ok(renders)
    }
}

fn without_cluster(stop: Stop) -> Diagnostic {
    match stop {
        Stop::Failed(error) => error,
        Stop::Needs(queries) => problem!("there is no cluster to ask for {}", queries[0]),
    }
}

pub fn targets_of(invocation: &Invocation) -> Result<Targets> {
    let folder = Loader::of_disk().open_folder(&invocation.source.folder, Reach::OwnFolder)?;
    Targets::new(folder.path.to_path_buf(), invocation.identity.clone(), invocation.options.target_namespace.clone())
}

/// `files` is the record that the renders read through.
pub fn setup(invocation: &Invocation, cluster: Rc<Cluster>, lifetime: Lifetime, files: Arc<Record>) -> Result<Setup> {
    Ok(Setup {
        cluster,
        options: invocation.options.clone(),
        lifetime,
        targets: targets_of(invocation)?,
        files,
        is_shared: invocation.is_shared(),
        monitor: None,
        news: Rc::default(),
    })
}
