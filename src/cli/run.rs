//! What the commands share: the connection, the render, and the target.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::OnceCell;

use super::args::Source;
use super::flags::{ConnectionArgs, InventoryFlags};
use crate::cluster::{ApplyOptions, Cluster, ConnectionFlags, Session, Target};
use crate::diagnostic::{Result, problem};
use crate::event::{Event, Start};
use crate::render::{Rendered, Request, Retention, SearchScope, UnitId, Worker};
use crate::report::Report;
use crate::source::{Loader, Reach, Record};
use crate::watch;

pub struct Run<'a> {
    pub report: &'a Rc<Report>,
    pub source: &'a Source,
    pub connection: ConnectionFlags,
    api: OnceCell<Rc<Cluster>>,
}

impl<'a> Run<'a> {
    pub fn new(report: &'a Rc<Report>, source: &'a Source, connection: &ConnectionArgs) -> Self {
        Self { report, source, connection: connection.flags(), api: OnceCell::new() }
    }

    pub fn is_stream(&self) -> bool {
        self.source.path == Path::new("-")
    }

    /// The real path of the folder; for standard input, that of the working folder.
    pub fn folder(&self) -> Result<PathBuf> {
        let path = if self.is_stream() { Path::new(".") } else { &self.source.path };
        Ok(Loader::of_disk().open_folder(path, Reach::OwnFolder)?.path.to_path_buf())
    }

    /// Connects, the first time that it is called.
    pub async fn api(&self) -> Result<Rc<Cluster>> {
        let connect =
            async || Cluster::connect(&self.connection, self.report.events()).await.map(Rc::new).map_err(Into::into);
        self.api.get_or_try_init(connect).await.cloned()
    }

    pub fn request(&self, scope: SearchScope) -> Result<Request> {
        self.source.render.request(&self.source.path, scope)
    }

    /// A worker for a command that renders once.
    pub fn worker(&self) -> Result<Worker> {
        Worker::start(Record::of_disk(), Retention::Discard)
    }

    pub async fn render(&self, request: Request) -> Result<Arc<Rendered>> {
        let worker = self.worker()?;
        self.render_with(&worker, worker.add(request).await).await
    }

    pub async fn render_with(&self, worker: &Worker, unit: UnitId) -> Result<Arc<Rendered>> {
        watch::render(worker, unit, async || self.api().await).await
    }

    /// Shows a render's warnings, and fails for them if that was asked for.
    pub fn check(&self, rendered: &Rendered) -> Result<()> {
        self.report.emit(Event::RenderWarnings(rendered.warnings.clone()));
        if self.source.render.warnings_as_errors { watch::refuse_warnings(rendered) } else { Ok(()) }
    }

    /// Renders for a command that works on the cluster, and says what is about to be done where.
    pub async fn render_for_cluster(&self) -> Result<Arc<Rendered>> {
        let request = self.request(SearchScope::RepositoryAndCluster)?;
        let context = self.api().await?.destination().name();
        let rendered = self.render(request).await?;
        self.report.emit(Event::Start(Start::new(&rendered, context)));
        rendered.leads.iter().for_each(|lead| self.report.notice(lead));
        self.check(&rendered)?;
        Ok(rendered)
    }

    pub async fn session(&self, inventory: &InventoryFlags, options: ApplyOptions, is_watch: bool) -> Result<Session> {
        if self.is_stream() && inventory.inventory.is_none() && options.prune == Some(true) {
            return Err(problem!("standard input has no folder to know its objects by")
                .help("to prune, give it a name with --inventory"));
        }
        Ok(Session::new(
            self.api().await?,
            options,
            Target::new(&self.folder()?, self.is_stream(), inventory.inventory.as_deref()),
            is_watch,
        ))
    }
}
