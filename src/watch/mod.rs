//! The watch: wait for a trigger, render, apply what changed, and prune once all is quiet.
//!
//! One cycle runs at a time. Whatever happens during it is queued, so the last state always wins.

mod event;
mod files;
mod objects;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use event::Command;
use files::Files;
pub use files::POLL_INTERVAL;
use objects::Objects;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use crate::change::Key;
use crate::cluster::{self, Cluster, Rollouts, Session};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::event::{Cause, ChangedObject, Event, Keyboard, Mode, Start, Trigger, Watched};
use crate::render::{Rendered, Stop, UnitId, Worker};

/// Nothing is deleted until the inputs have been quiet for this long.
const PRUNE_DELAY: Duration = Duration::from_secs(3);

/// The first and the longest wait before another try: after an outage, and after a refusal.
const OUTAGE_BACKOFF: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(8));
const REFUSAL_BACKOFF: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(60));

/// Files that never stop changing must still be applied.
const MOST_RESTARTS: usize = 3;

pub struct Options {
    pub poll: Option<Duration>,
    /// Whether drastic removals have the user's consent from the start.
    pub consents: bool,
    pub warnings_as_errors: bool,
    pub keyboard: Keyboard,
}

pub struct Watch<'a> {
    worker: Worker,
    unit: UnitId,
    session: &'a mut Session,
    api: Rc<Cluster>,
    options: Options,
    tell: &'a dyn Fn(Event),
    files: Files,
    objects: Objects,
    rollouts: Rc<Rollouts>,
    /// What the next cycle is for, once there is a reason for one.
    due: Option<Trigger>,
    restarts: usize,
    is_paused: bool,
    has_applied: bool,
    /// When to try again, and how many tries have failed in a row.
    retry: Option<(Instant, u32)>,
    prune: Prune,
}

#[derive(PartialEq)]
enum Prune {
    Done,
    /// There is something to look at, but not before the next cycle has succeeded.
    Owed,
    At(Instant),
    AwaitingConsent(BTreeSet<Key>),
}

/// Renders, fetching from the cluster whatever the render turns out to need.
pub async fn render(
    worker: &Worker,
    unit: UnitId,
    api: impl AsyncFn() -> Result<Rc<Cluster>>,
) -> Result<Arc<Rendered>> {
    loop {
        let queries = match worker.render(unit).await {
            Ok(rendered) => return Ok(rendered),
            Err(Stop::Failed(error)) => return Err(error),
            Err(Stop::Needs(queries)) => queries,
        };
        let api = api().await.map_err(|error| error.while_doing(format!("cannot read {}", queries[0])))?;
        let answers = futures::future::try_join_all(queries.iter().map(|query| cluster::answer(&api, query))).await?;
        for (query, answer) in queries.into_iter().zip(answers) {
            worker.answer(query, answer).await;
        }
    }
}

/// The error that `--warnings-as-errors` makes of a render's warnings.
pub fn refuse_warnings(rendered: &Rendered) -> Result<()> {
    match rendered.warnings.len() {
        0 => Ok(()),
        1 => Err(problem!("there is a warning, and --warnings-as-errors is set")),
        count => Err(problem!("there are {count} warnings, and --warnings-as-errors is set")),
    }
}

async fn until(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => std::future::pending().await,
    }
}

impl<'a> Watch<'a> {
    pub fn new(
        worker: Worker,
        unit: UnitId,
        session: &'a mut Session,
        api: Rc<Cluster>,
        options: Options,
        tell: &'a dyn Fn(Event),
    ) -> Self {
        let (files, objects, rollouts) =
            (Files::new(options.poll), Objects::new(Rc::clone(&api)), Rc::new(Rollouts::new(Rc::clone(&api))));
        let due = Some(Trigger::new(Cause::Start));
        Self {
            worker,
            unit,
            session,
            api,
            options,
            tell,
            files,
            objects,
            rollouts,
            due,
            restarts: 0,
            is_paused: false,
            has_applied: false,
            retry: None,
            prune: Prune::Done,
        }
    }

    /// Runs until it is dropped, or until something shows that it never can apply.
    pub async fn run(&mut self, commands: &mut UnboundedReceiver<Command>) -> Result<()> {
        let rollouts = Rc::clone(&self.rollouts);
        let work = async {
            loop {
                match self.due.take_if(|_| !self.is_paused) {
                    Some(trigger) => self.cycle(trigger).await?,
                    None => self.wait(commands).await,
                }
            }
        };
        tokio::select! {
            result = work => result,
            () = rollouts.follow() => Ok(()),
        }
    }

    /// Waits for one thing to happen. Pruning happens here too, and gives way to a trigger.
    async fn wait(&mut self, commands: &mut UnboundedReceiver<Command>) {
        let retry = self.retry.map(|(time, _)| time).filter(|_| !self.is_paused);
        let prune_at = if let (Prune::At(time), false) = (&self.prune, self.is_paused) { Some(*time) } else { None };
        let consent = if self.options.consents { Consent::Any } else { Consent::None };
        let prune = async {
            until(prune_at).await;
            prune(self.session, &self.rollouts, consent, self.options.keyboard, self.tell).await
        };
        tokio::select! {
            biased;
            files = self.files.changed(self.worker.record()) => self.trigger(Cause::Change).files.extend(files),
            Some((query, answer)) = self.objects.answers.recv() => {
                if let Some(keys) = objects::update(&self.worker, &query, answer).await {
                    self.trigger(Cause::Change).objects.push(ChangedObject { query, keys });
                }
            }
            Some(command) = commands.recv() => self.obey(command).await,
            () = until(retry) => { self.trigger(Cause::Retry); }
            next = prune => self.prune = next,
        }
    }

    fn trigger(&mut self, cause: Cause) -> &mut Trigger {
        self.due.get_or_insert_with(|| Trigger::new(cause))
    }

    async fn obey(&mut self, command: Command) {
        match (command, &self.prune) {
            (Command::ApplyAll, _) => {
                self.session.forget_applied();
                self.worker.forget_programs().await;
                self.is_paused = false;
                self.trigger(Cause::Request);
            }
            (Command::ShowDiff, _) => match self.session.last_differences() {
                none if none.is_empty() => (self.tell)(Event::Notice("nothing has changed since the start".into())),
                differences => (self.tell)(Event::Differences(differences)),
            },
            (Command::Pause, _) => {
                self.is_paused = !self.is_paused;
                (self.tell)(Event::Notice(
                    if self.is_paused { "paused: changes wait until you press p again" } else { "resumed" }.into(),
                ));
            }
            (Command::Consent, Prune::AwaitingConsent(shown)) if self.due.is_none() => {
                self.prune =
                    prune(self.session, &self.rollouts, Consent::To(shown), self.options.keyboard, self.tell).await
            }
            (Command::Consent | Command::Quit, _) => {}
        }
    }

    async fn cycle(&mut self, mut trigger: Trigger) -> Result<()> {
        let started = Instant::now();
        if self.prune != Prune::Done {
            self.prune = Prune::Owed;
        }
        let rendered = render(&self.worker, self.unit, async || Ok(Rc::clone(&self.api))).await;
        // A render of files that changed under it may be of no state that they were ever in.
        if self.files.has_news(self.worker.record()) {
            let more = tokio::time::timeout(Duration::from_millis(200), self.files.changed(self.worker.record()))
                .await
                .unwrap_or_default();
            if !more.is_empty() && self.restarts < MOST_RESTARTS {
                trigger.files.extend(more);
                self.due = Some(trigger);
                self.restarts += 1;
                return Ok(());
            }
            self.due = (!more.is_empty()).then(|| Trigger { files: more, ..Trigger::new(Cause::Change) });
        }
        trigger.files.sort();
        trigger.files.dedup();
        self.restarts = 0;
        (self.tell)(Event::Trigger(trigger.clone()));
        let failures = self.retry.take().filter(|_| trigger.cause == Cause::Retry).map_or(0, |(_, failures)| failures);
        let outcome = self.apply(rendered, started).await;
        self.follow_inputs().await;

        let backoff = |(first, longest): (Duration, Duration)| first.saturating_mul(1 << failures.min(10)).min(longest);
        let delay = match &outcome {
            Ok(true) => None,
            Ok(false) => Some(backoff(REFUSAL_BACKOFF)),
            Err(Failure::Render(error) | Failure::Cluster(error)) if error.is_passing => Some(backoff(OUTAGE_BACKOFF)),
            Err(Failure::Render(error)) => error.is_from_cluster.then(|| backoff(REFUSAL_BACKOFF)),
            Err(Failure::Cluster(error)) if error.mark.is_some() => None,
            Err(Failure::Cluster(error)) if !self.has_applied => return Err(error.clone()),
            Err(Failure::Cluster(_)) => Some(backoff(REFUSAL_BACKOFF)),
        };
        self.retry = delay.map(|delay| (Instant::now() + delay, failures + 1));
        if let Err(Failure::Render(error) | Failure::Cluster(error)) = &outcome {
            (self.tell)(failure(error, delay));
        }
        Ok(())
    }

    /// Gives whether every object was applied.
    async fn apply(&mut self, rendered: Result<Arc<Rendered>>, started: Instant) -> Result<bool, Failure> {
        let rendered = rendered.map_err(Failure::Render)?;
        let files = self.worker.record().file_count();
        let objects = self.worker.answers().await.into_keys().collect();
        let watched = Some(Watched { files, objects, keyboard: self.options.keyboard });
        (self.tell)(Event::Start(Start { watched, ..Start::new(&rendered, self.api.destination().name()) }));
        (self.tell)(Event::RenderWarnings(rendered.warnings.clone()));
        if self.options.warnings_as_errors {
            refuse_warnings(&rendered).map_err(Failure::Render)?;
        }
        let summary = self.session.apply(&rendered).await.map_err(Failure::Cluster)?;
        self.has_applied = true;
        (self.tell)(Event::Summary { counts: summary.counts(), elapsed: started.elapsed(), mode: Mode::Write });
        self.session.track(&rendered, &summary, &self.rollouts).await.map_err(Failure::Cluster)?;
        if summary.may_leave_something || self.prune == Prune::Owed {
            self.prune = if summary.failed == 0 { Prune::At(Instant::now() + PRUNE_DELAY) } else { Prune::Owed };
        }
        Ok(summary.failed == 0)
    }

    async fn follow_inputs(&mut self) {
        self.objects.follow(&self.worker.answers().await);
        let missed = self.files.follow(self.worker.record());
        if !missed.is_empty() {
            self.trigger(Cause::Change).files.extend(missed);
        }
        if let Some(why) = self.files.fallback.take() {
            (self.tell)(Event::Notice(format!(
                "cannot watch files ({why}), so they are polled every {POLL_INTERVAL:?}"
            )));
        }
    }
}

fn failure(error: &Diagnostic, delay: Option<Duration>) -> Event {
    match delay {
        Some(delay) if error.is_passing => Event::Retry { cause: error.message.clone(), delay },
        _ => Event::CycleFailed(error.clone().help("nothing was applied; the watch goes on")),
    }
}

enum Failure {
    Render(Diagnostic),
    Cluster(Diagnostic),
}

#[derive(Clone, Copy)]
enum Consent<'a> {
    None,
    To(&'a BTreeSet<Key>),
    Any,
}

/// Prunes what may be pruned, and gives what is left to do.
async fn prune(
    session: &mut Session,
    rollouts: &Rollouts,
    consent: Consent<'_>,
    keyboard: Keyboard,
    tell: &dyn Fn(Event),
) -> Prune {
    let work = async {
        tell(Event::Trigger(Trigger::new(Cause::Prune)));
        let mut removals = session.removals().await?;
        removals.spared.iter().for_each(|(key, why)| tell(Event::Kept { key: key.clone(), reason: why.clone() }));
        let keys: BTreeSet<Key> = removals.removed.iter().map(|removal| removal.address.key.clone()).collect();
        let is_agreed = !removals.is_drastic()
            || matches!(consent, Consent::Any)
            || matches!(consent, Consent::To(shown) if keys.is_subset(shown));
        if !is_agreed {
            removals.removed.clear();
            tell(Event::Consent { keys: keys.iter().cloned().collect(), keyboard });
        }
        removals.removed.iter().for_each(|removal| rollouts.forget(&removal.address.key));
        let failed = session.remove(&removals).await?;
        Ok(match () {
            () if !is_agreed => Prune::AwaitingConsent(keys),
            () if failed > 0 || removals.is_put_off => Prune::Owed,
            () => Prune::Done,
        })
    };
    work.await.unwrap_or_else(|error: Diagnostic| {
        let delay = error.is_passing.then_some(OUTAGE_BACKOFF.1);
        tell(failure(&error.while_doing("cannot prune"), delay));
        delay.map_or(Prune::Owed, |delay| Prune::At(Instant::now() + delay))
    })
}
