//! The watch: wait for a trigger, render, apply what changed, and prune once all is quiet.
//!
//! [`step`] decides. This file feeds it its inputs, one at a time, and carries out its effects.

mod charts;
mod fights;
mod files;
mod jobs;
mod objects;
mod repository;
mod state;
#[cfg(test)]
mod tests;
mod unlisted;

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::time::{Duration, Instant};

use fights::Fights;
use files::{FileWatcher, POLL_INTERVAL};
use futures::FutureExt;
use futures::future::FusedFuture;
use jobs::Jobs;
use objects::Objects;
pub use state::Command;
use state::{Effect, Input, Job, State, step};
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::change::Key;
use crate::cluster::{Cluster, Logs, Monitor};
use crate::diagnostic::Result;
use crate::event::{Event, Keyboard};
use crate::render::{Answers, Request, Worker};
use crate::sync::{Consent, Folders, Members, Warnings, Wish};

/// How long a finished render waits for a save that is under way, before it is applied all the same.
const SETTLING_TIMEOUT: Duration = Duration::from_millis(200);

pub struct Options {
    /// `None` waits for file events.
    pub poll: Option<Duration>,
    /// To drastic removals, from the start.
    pub consent: Consent,
    pub warnings: Warnings,
    pub logs: Logs,
    pub on_drift: OnDrift,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnDrift {
    Report,
    Mend,
}

/// The keys that the user presses.
pub struct Keys {
    pub keyboard: Keyboard,
    pub commands: UnboundedReceiver<Command>,
}

/// Runs until the user quits, until it is dropped, or until something shows that it never can apply.
pub async fn run(
    worker: Worker,
    requests: Vec<Request>,
    members: &mut Members,
    monitor: Rc<Monitor>,
    options: Options,
    keys: Keys,
) -> Result<()> {
    let cluster = Rc::clone(&members.setup().cluster);
    let jobs = Jobs::new(worker, Rc::clone(&cluster), options.warnings, keys.keyboard);
    let (drift_sender, drifted) = unbounded_channel();
    let (news_sender, repository_news) = unbounded_channel();
    let rendered = Notify::new();
    let (strangers, saved) = unbounded_channel();
    let mut files = FileWatcher::new(options.poll);
    files.strangers = Some(strangers);
    let mut watch = Watch {
        repository_news,
        drifted,
        fights: Fights::default(),
        readiness: Rc::clone(&members.setup().news),
        monitor: &monitor,
        rendered: &rendered,
        state: State::new(options.consent, keys.keyboard),
        queue: VecDeque::from([Input::Start]),
        files,
        objects: Objects::new(Rc::clone(&cluster)),
        commands: keys.commands,
        jobs: &jobs,
        cluster: Rc::clone(&cluster),
    };
    let follow_drift = async {
        loop {
            let keys = monitor.next_drift().await;
            if options.on_drift == OnDrift::Mend {
                _ = drift_sender.send(keys);
            }
        }
    };
    let request = requests[0].clone();
    tokio::select! {
        result = watch.run(Folders::new(requests), members) => result,
        () = unlisted::follow(saved, jobs.worker.record(), |event| cluster.emit(event)) => Ok(()),
        () = follow_drift => Ok(()),
        () = charts::follow(&jobs.worker, &request, options.poll, jobs.renders.subscribe(), |event| cluster.emit(event)) => Ok(()),
        () = repository::follow(&jobs.worker, options.poll, &rendered, news_sender) => Ok(()),
    }
}

struct Watch<'a> {
    state: State,
    /// Inputs that have arrived and have not been stepped through.
    queue: VecDeque<Input>,
    files: FileWatcher,
    /// Files that no render has read, and that change its result.
    repository_news: UnboundedReceiver<Vec<PathBuf>>,
    rendered: &'a Notify,
    objects: Objects,
    /// The objects whose drift is to be mended unasked.
    drifted: UnboundedReceiver<Vec<Key>>,
    fights: Fights,
    readiness: Rc<Notify>,
    monitor: &'a Monitor,
    commands: UnboundedReceiver<Command>,
    jobs: &'a Jobs,
    cluster: Rc<Cluster>,
}

impl Watch<'_> {
    async fn run(&mut self, mut folders: Folders, members: &mut Members) -> Result<()> {
        let mut job = Job::Nothing;
        loop {
            let news = if matches!(job, Job::Render) { self.objects.take_news() } else { Answers::new() };
            // A job that is still running when the next one begins is dropped here.
            let mut running = pin!(self.jobs.run(job, news, &mut folders, members).fuse());
            job = loop {
                let input = self.next_input(running.as_mut()).await;
                let Some(input) = self.without_fights(input) else { continue };
                let effects = step(&mut self.state, input);
                match self.carry_out(effects) {
                    ControlFlow::Break(result) => return result,
                    ControlFlow::Continue(Some(next)) => break next,
                    ControlFlow::Continue(None) => {}
                }
            };
        }
    }

    async fn next_input(&mut self, job: Pin<&mut impl FusedFuture<Output = Input>>) -> Input {
        if let Some(input) = self.queue.pop_front() {
            return input;
        }
        let record = self.jobs.worker.record();
        let input = tokio::select! {
            biased;
            Some(command) = self.commands.recv() => Input::Key(command),
            files = self.files.changed(record) => Input::FilesChanged(files),
            Some(files) = self.repository_news.recv() => Input::FilesChanged(files),
            object = self.objects.changed() => Input::ObjectChanged(object),
            Some(keys) = self.drifted.recv() => Input::Drifted(keys),
            () = self.readiness.notified() => Input::ReadinessChanged,
            result = job => result,
        };
        // A save that began during a render counts as before its end.
        if matches!(input, Input::Rendered(_))
            && self.files.has_news(record)
            && let Ok(files) = tokio::time::timeout(SETTLING_TIMEOUT, self.files.changed(record)).await
        {
            self.queue.push_back(input);
            return Input::FilesChanged(files);
        }
        input
    }

    /// `None` for drift that is all of objects that somebody keeps changing back.
    fn without_fights(&mut self, input: Input) -> Option<Input> {
        let Input::Drifted(keys) = input else { return Some(input) };
        let (mended, contested): (Vec<Key>, Vec<Key>) =
            keys.into_iter().partition(|key| self.fights.allows(key, Instant::now()));
        for key in &contested {
            self.cluster.emit(Event::Notice(format!(
                "{key} keeps drifting, so it is left as it is until you edit it or press r"
            )));
        }
        self.jobs.wishes.borrow_mut().push(Wish::GiveUp(contested));
        (!mended.is_empty()).then_some(Input::Drifted(mended))
    }

    /// Gives the job that is to run next, if the present one does not go on.
    fn carry_out(&mut self, effects: Vec<Effect>) -> ControlFlow<Result<()>, Option<Job>> {
        let mut next = None;
        for effect in effects {
            match effect {
                Effect::Run(job) => next = Some(job),
                Effect::Note(wish) => {
                    if matches!(wish, Wish::ApplyAll) {
                        self.fights.forget();
                    }
                    self.jobs.wishes.borrow_mut().push(wish);
                }
                Effect::ToggleLogs => {
                    let notice = if self.monitor.toggle_logs() == Logs::Shown {
                        "showing logs"
                    } else {
                        "no longer showing logs"
                    };
                    self.cluster.emit(Event::Notice(notice.into()));
                }
                Effect::FollowInputs => self.follow_inputs(),
                Effect::ShowLastChange => self.show_last_change(),
                Effect::Emit(event) => self.cluster.emit(event),
                Effect::Exit(result) => return ControlFlow::Break(result),
            }
        }
        ControlFlow::Continue(next)
    }

    fn follow_inputs(&mut self) {
        self.objects.follow(&self.jobs.answers.borrow());
        let missed = self.files.follow(self.jobs.worker.record());
        if !missed.is_empty() {
            self.queue.push_back(Input::FilesChanged(missed));
        }
        self.rendered.notify_one();
        if let Some(reason) = self.files.fallback.take() {
            let notice = format!("cannot watch files ({reason}), so they are polled every {POLL_INTERVAL:?}");
            self.cluster.emit(Event::Notice(notice));
        }
    }

    fn show_last_change(&self) {
        let differences = self.jobs.last_change.borrow().differences();
        if differences.is_empty() {
            self.cluster.emit(Event::Notice("no save has changed an object yet".into()));
        } else {
            self.cluster.emit(Event::Differences(differences));
        }
    }
}
