//! A [`Workspace`] on a thread of its own, so that keys and signals answer during a render.
//!
//! Calls run in the order in which they were first polled. One that is dropped after that still
//! runs. Nothing ever waits for the thread, so the process can end while a render hangs.

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use tokio::sync::oneshot;

use super::charts::{Charts, Depth, Holder, Order};
use super::children::Child;
use super::effective::Effective;
use super::query::{Answer, Answers, Query, Stop};
use super::rendered::Rendered;
use super::request::Request;
use super::survey::{ClusterPlan, Plan};
use super::workspace::{ChildRender, UnitId, Workspace};
use crate::diagnostic::{Result, problem};
use crate::flux::helm::Release;
use crate::kustomize::Retention;
use crate::limits;
use crate::secrets::Secrets;
use crate::source::Record;

type Call = Box<dyn FnOnce(&mut Workspace) + Send>;

/// The methods are those of [`Workspace`].
pub struct Worker {
    calls: mpsc::Sender<Call>,
    thread: JoinHandle<()>,
    record: Arc<Record>,
    scanned: Arc<Record>,
}

impl Worker {
    pub fn start(record: Arc<Record>, retention: Retention, secrets: Arc<Secrets>) -> Result<Self> {
        let (calls, queue) = mpsc::channel::<Call>();
        let scanned = record.sibling();
        let (shared_record, shared_scanned) = (Arc::clone(&record), Arc::clone(&scanned));
        let work = move || {
            let mut workspace = Workspace::new(shared_record, shared_scanned, retention, secrets);
            for call in queue {
                call(&mut workspace);
            }
            // A command has one worker, so the process will soon end, and freeing takes time.
            std::mem::forget(workspace);
        };
        let spawned = thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(work);
        let thread = spawned.map_err(|error| problem!("cannot start: {error}"))?;
        Ok(Self { calls, thread, record, scanned })
    }

    /// What the renders have read. It may be asked and refreshed at any time.
    pub fn record(&self) -> &Arc<Record> {
        &self.record
    }

    /// What the scans of repositories have read. Its changes are for [`rescan`](Self::rescan).
    pub fn scanned(&self) -> &Arc<Record> {
        &self.scanned
    }

    pub async fn rescan(&self, changed: Vec<PathBuf>) -> Vec<PathBuf> {
        self.call(move |workspace| workspace.rescan(&changed)).await
    }

    pub async fn plan(&self, request: Request, folder: PathBuf) -> Result<Plan, Stop> {
        self.call(move |workspace| workspace.plan(&request, &folder)).await
    }

    pub async fn whole_clusters(
        &self,
        request: Request,
        root: PathBuf,
        entries: BTreeSet<PathBuf>,
    ) -> Result<Vec<ClusterPlan>, Stop> {
        self.call(move |workspace| workspace.whole_clusters(&request, &root, &entries)).await
    }

    pub async fn orders(&self, request: Request, holders: Vec<Holder>, depth: Depth) -> Result<Vec<Order>, Stop> {
        self.call(move |workspace| workspace.orders(&request, &holders, depth)).await
    }

    pub async fn run_charts(
        &self,
        charts: Arc<Charts>,
        orders: Vec<Arc<Order>>,
        depth: Depth,
    ) -> Vec<Result<Arc<Rendered>>> {
        self.call(move |_| charts.run_all(&orders, depth)).await
    }

    pub async fn local_charts(&self, request: Request, holders: Vec<Holder>) -> Vec<(PathBuf, Release)> {
        self.call(move |workspace| workspace.local_charts(&request, &holders)).await
    }

    pub async fn supply(&self, query: Query, answer: Answer) {
        self.call(|workspace| workspace.supply(query, answer)).await;
    }

    pub async fn add(&self, request: Request) -> UnitId {
        self.call(|workspace| workspace.add(request)).await
    }

    pub(super) async fn render_children(
        &self,
        request: Request,
        children: Vec<(Option<UnitId>, Effective)>,
    ) -> Vec<ChildRender> {
        self.call(move |workspace| workspace.render_children(&request, children)).await
    }

    pub(super) async fn render_with_children(&self, units: Vec<UnitId>) -> Vec<ChildRender> {
        self.call(move |workspace| workspace.render_with_children(units)).await
    }

    pub(super) async fn remove(&self, unit: UnitId) {
        self.call(move |workspace| workspace.remove(unit)).await;
    }

    pub async fn render(&self, unit: UnitId) -> Result<Arc<Rendered>, Stop> {
        self.call(move |workspace| workspace.render(unit)).await
    }

    pub(super) async fn children(&self, unit: UnitId) -> Vec<Child> {
        self.call(move |workspace| workspace.children(unit)).await
    }

    pub async fn answer(&self, query: Query, answer: Answer) {
        self.call(|workspace| workspace.answer(query, answer)).await;
    }

    pub async fn answers(&self) -> Answers {
        self.call(|workspace| workspace.answers().clone()).await
    }

    pub async fn forget_programs(&self) {
        self.call(Workspace::forget_programs).await;
    }

    async fn call<T: Send + 'static>(&self, work: impl FnOnce(&mut Workspace) -> T + Send + 'static) -> T {
        let (reply, result) = oneshot::channel();
        let call = move |workspace: &mut Workspace| {
            // The caller may have stopped waiting.
            let _ = reply.send(work(workspace));
        };
        // A call that cannot be sent is dropped with its reply, which shows below.
        let _ = self.calls.send(Box::new(call));
        result.await.unwrap_or_else(|_| pass_on_panic())
    }
}

impl Drop for Worker {
    /// A panic counts even if nobody was waiting for that call.
    fn drop(&mut self) {
        // While the handle lives, nothing else ends the thread.
        if self.thread.is_finished() && !thread::panicking() {
            pass_on_panic();
        }
    }
}

/// The worker has printed its own message. Unwinding here restores the terminal, and ends the
/// program as any other panic does.
fn pass_on_panic() -> ! {
    resume_unwind(Box::new("the render has panicked"))
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn worker() -> Worker {
        Worker::start(Record::of_disk(), Retention::Discard, Arc::default()).unwrap()
    }

    #[test]
    fn nothing_waits_for_a_call_that_hangs() {
        let (_release, hang) = mpsc::channel::<()>();
        let worker = worker();
        assert!(worker.call(move |_| hang.recv()).now_or_never().is_none());
        drop(worker);
    }

    #[tokio::test]
    #[should_panic(expected = "the render has panicked")]
    async fn a_panic_reaches_the_caller() {
        worker().call(|_| panic!("in the worker")).await
    }

    #[test]
    #[should_panic(expected = "the render has panicked")]
    fn a_panic_that_nobody_waited_for_reaches_the_owner() {
        let worker = worker();
        worker.calls.send(Box::new(|_| panic!("in the worker"))).unwrap();
        while !worker.thread.is_finished() {
            thread::yield_now();
        }
    }
}
