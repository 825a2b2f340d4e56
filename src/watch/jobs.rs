//! The slow things that a watch does: rendering, applying, pruning and waiting.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch::Sender;

use super::state::{Input, Job};
use crate::cluster::{Cluster, LastChange, Remedy, Result};
use crate::event::{Event, Keyboard, Start, Watched};
use crate::render::{Answers, Rendered, Worker};
use crate::sync::{Applied, Folders, Members, Refused, Renders, Warnings, Wish};

/// What the jobs work with, and what they leave for the loop.
pub struct Jobs {
    pub worker: Worker,
    cluster: Rc<Cluster>,
    warnings: Warnings,
    keyboard: Keyboard,
    cycle_started: Cell<Instant>,
    /// They wait for a cycle to begin.
    pub wishes: RefCell<Vec<Wish>>,
    /// The objects of the cluster that the last render has read.
    pub answers: RefCell<Answers>,
    pub last_change: RefCell<LastChange>,
    /// Those that were last applied.
    pub renders: Sender<Vec<Arc<Rendered>>>,
}

impl Jobs {
    pub fn new(worker: Worker, cluster: Rc<Cluster>, warnings: Warnings, keyboard: Keyboard) -> Self {
        Self {
            worker,
            cluster,
            warnings,
            keyboard,
            cycle_started: Instant::now().into(),
            wishes: RefCell::default(),
            answers: RefCell::default(),
            last_change: RefCell::default(),
            renders: Sender::default(),
        }
    }

    /// `news` are the objects of the cluster that have changed since the last render.
    pub async fn run(&self, job: Job, news: Answers, folders: &mut Folders, members: &mut Members) -> Input {
        match job {
            Job::Render => {
                self.cycle_started.set(Instant::now());
                for (query, answer) in news {
                    self.worker.answer(query, answer).await;
                }
                for wish in self.wishes.take() {
                    self.grant(&wish, members).await;
                }
                let rendered = folders.render(&self.worker, &self.cluster).await;
                self.answers.replace(self.worker.answers().await);
                Input::Rendered(rendered)
            }
            Job::Apply(renders, refused) => Input::Applied(self.apply(&renders, refused, members).await),
            Job::Prune(consent) => Input::Pruned(members.prune(&consent).await),
            Job::Sleep(time) => {
                tokio::time::sleep(time).await;
                Input::Woken
            }
            Job::Nothing => std::future::pending().await,
        }
    }

    async fn grant(&self, wish: &Wish, members: &mut Members) {
        let lack = match (wish, members.grant(wish)) {
            (Wish::ApplyAll, _) => return self.worker.forget_programs().await,
            (Wish::Remedy(Remedy::TakeOver), false) => "no object has a conflict",
            (Wish::Remedy(Remedy::Recreate), false) => "no object needs to be created again",
            (Wish::Remedy(Remedy::Rerun), false) => "no Job has failed",
            _ => return,
        };
        self.cluster.emit(Event::Notice(lack.into()));
    }

    async fn apply(&self, renders: &Renders, refused: Refused, members: &mut Members) -> Result<Applied> {
        let mut starts = renders.starts(&self.cluster);
        if let Some(Start { watched, .. }) = starts.last_mut() {
            let objects = self.answers.borrow().keys().cloned().collect();
            *watched = Some(Watched { files: self.worker.record().file_count(), objects, keyboard: self.keyboard });
        }
        for start in starts {
            self.cluster.emit(Event::Start(start));
        }
        renders.report_warnings(self.warnings, &|event| self.cluster.emit(event))?;
        self.renders.send_replace(renders.all().cloned().collect());
        let mut applied = members.apply(renders, refused, self.cycle_started.get()).await?;
        if let Some(last_change) = applied.last_change.take() {
            self.last_change.replace(last_change);
        }
        Ok(applied)
    }
}
