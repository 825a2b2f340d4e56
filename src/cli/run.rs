//! What the commands share: the connection, the render, and the target.

use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::OnceCell;

use super::config::{Invocation, RenderConfig};
use crate::cluster::{self, Cluster, Failure, Target};
use crate::diagnostic::{Diagnostic, Result};
use crate::event::{Event, Start};
use crate::render::{Rendered, Retention, UnitId, Worker, unused_by_all};
use crate::report::Report;
use crate::source::{Loader, Reach, Record};
use crate::sync;

/// The means of a command that renders once.
pub struct Run<'a> {
    pub report: &'a Rc<Report>,
    pub worker: Worker,
    source: &'a RenderConfig,
    cluster: OnceCell<Rc<Cluster>>,
}

impl<'a> Run<'a> {
    pub fn new(report: &'a Rc<Report>, source: &'a RenderConfig) -> Result<Self> {
        Self::with_files(report, source, Record::of_disk())
    }

    pub fn with_files(report: &'a Rc<Report>, source: &'a RenderConfig, record: Arc<Record>) -> Result<Self> {
        let worker = Worker::start(record, Retention::Discard, report.secrets())?;
        Ok(Self { report, worker, source, cluster: OnceCell::new() })
    }

    /// Connects, the first time that it is called.
    pub async fn cluster(&self) -> cluster::Result<Rc<Cluster>> {
        let connect = async || Cluster::connect(&self.source.connection, self.report.events()).await.map(Rc::new);
        self.cluster.get_or_try_init(connect).await.cloned()
    }

    pub async fn add_unit(&self) -> UnitId {
        self.worker.add(self.source.request.clone()).await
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
        Ok(self.source.warnings.report(rendered, &*self.report.events())?)
    }

    pub fn report_unused_flags<'r>(&self, renders: impl Iterator<Item = &'r Rendered>) {
        for hint in unused_by_all(renders) {
            self.report.emit(Event::Warning(hint));
        }
    }

    /// Renders for a command that works on the cluster, and says what is about to be done where.
    pub async fn render_for_cluster(&self) -> Result<Arc<Rendered>> {
        let cluster = self.cluster().await?;
        let rendered = self.render(self.add_unit().await).await?;
        self.report.emit(Event::Start(Start::new(
            &rendered,
            cluster.destination().name(),
            &cluster.destination().namespace,
        )));
        self.report_warnings(&rendered)?;
        self.report_unused_flags([&*rendered].into_iter());
        Ok(rendered)
    }
}

pub fn target_of(invocation: &Invocation) -> Result<Target> {
    let folder = Loader::of_disk().open_folder(&invocation.source.folder, Reach::OwnFolder)?;
    let target = Target::new(folder.path.to_path_buf(), invocation.identity.clone())?;
    Ok(target.moved_to(invocation.source.request.overrides.namespace.as_deref()))
}
