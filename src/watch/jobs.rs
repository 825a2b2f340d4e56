//! The slow things that a watch does: rendering, applying, pruning and waiting.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use super::state::{Input, Job};
use crate::cluster::{Cluster, LastChange, Result};
use crate::event::{Event, Keyboard, Start, Watched};
use crate::render::{Answers, Rendered, UnitId, Worker};
use crate::sync::{self, Applied, Reconciler, Warnings};

/// What the jobs work with, and what they leave for the loop.
pub struct Jobs {
    pub worker: Worker,
    unit: UnitId,
    cluster: Rc<Cluster>,
    warnings: Warnings,
    keyboard: Keyboard,
    cycle_started: Cell<Instant>,
    /// Set by the key `r`, until a cycle begins.
    pub starts_afresh: Cell<bool>,
    /// The objects of the cluster that the last render has read.
    pub answers: RefCell<Answers>,
    pub last_change: RefCell<LastChange>,
}

impl Jobs {
    pub fn new(worker: Worker, unit: UnitId, cluster: Rc<Cluster>, warnings: Warnings, keyboard: Keyboard) -> Self {
        Self {
            worker,
            unit,
            cluster,
            warnings,
            keyboard,
            cycle_started: Instant::now().into(),
            starts_afresh: Cell::new(false),
            answers: RefCell::default(),
            last_change: RefCell::default(),
        }
    }

    /// `news` are the objects of the cluster that have changed since the last render.
    pub async fn run(&self, job: Job, news: Answers, reconciler: &mut Reconciler) -> Input {
        match job {
            Job::Render => {
                self.cycle_started.set(Instant::now());
                for (query, answer) in news {
                    self.worker.answer(query, answer).await;
                }
                if self.starts_afresh.take() {
                    reconciler.resend_all();
                    self.worker.forget_programs().await;
                }
                let rendered = sync::render(&self.worker, self.unit, async || Ok(Rc::clone(&self.cluster))).await;
                self.answers.replace(self.worker.answers().await);
                Input::Rendered(rendered)
            }
            Job::Apply(rendered) => Input::Applied(self.apply(&rendered, reconciler).await),
            Job::Prune(consent) => Input::Pruned(reconciler.prune(&consent).await),
            Job::Sleep(time) => {
                tokio::time::sleep(time).await;
                Input::Woken
            }
            Job::Nothing => std::future::pending().await,
        }
    }

    async fn apply(&self, rendered: &Rendered, reconciler: &mut Reconciler) -> Result<Applied> {
        let watched = Watched {
            files: self.worker.record().file_count(),
            objects: self.answers.borrow().keys().cloned().collect(),
            keyboard: self.keyboard,
        };
        let start = Start::new(rendered, self.cluster.destination().name(), &self.cluster.destination().namespace);
        self.cluster.emit(Event::Start(Start { watched: Some(watched), ..start }));
        self.warnings.report(rendered, &|event| self.cluster.emit(event))?;
        let mut applied = reconciler.apply(rendered, self.cycle_started.get()).await?;
        if let Some(last_change) = applied.last_change.take() {
            self.last_change.replace(last_change);
        }
        Ok(applied)
    }
}
