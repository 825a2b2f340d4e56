//! What a watch does next, as a function of what has happened. No I/O and no clock.
//!
//! One job runs at a time. Whatever happens during it is queued, so the last state always wins.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use crate::change::Key;
use crate::cluster::{Failure, Remedy};
use crate::diagnostic::Diagnostic;
use crate::event::{Cause, ChangedObject, Event, Keyboard, Trigger};
use crate::sync::{Applied, Consent, Pruned, Refused, Renders, Wish};

/// Nothing is deleted until the inputs have been quiet for this long.
const PRUNE_DELAY: Duration = Duration::from_secs(3);

const AFTER_OUTAGE: Backoff = Backoff { first: Duration::from_millis(500), longest: Duration::from_secs(8) };
const AFTER_REFUSAL: Backoff = Backoff { first: Duration::from_secs(2), longest: Duration::from_secs(60) };

/// Files that never stop changing must still be applied.
const MOST_RESTARTS: usize = 3;

/// Wrong input is found before anything is sent. A refusal can come at any point.
const NOTHING_APPLIED: &str = "nothing was applied; the watch goes on";
const GOES_ON: &str = "the watch goes on, and will try again";

pub struct State {
    activity: Activity,
    /// What the next cycle is for, once there is a reason for one.
    queued: Option<Trigger>,
    is_paused: bool,
    history: History,
    /// To drastic removals, from the command line.
    standing_consent: Consent,
    keyboard: Keyboard,
}

#[derive(Debug, PartialEq)]
enum Activity {
    Idle,
    /// `restarts` counts the renders before this one that files changed under.
    Rendering {
        trigger: Trigger,
        restarts: usize,
    },
    Applying,
    AwaitingRetry,
    AwaitingQuiet,
    /// Only a pause keeps it from beginning.
    PruneDue,
    Pruning,
    AwaitingConsent(BTreeSet<Key>),
}

/// What earlier cycles mean for later ones.
#[derive(Default)]
struct History {
    has_applied: bool,
    /// The cycles that have failed since the user last did something.
    failures: u32,
    /// Whether there is something to prune, or at least to look at, after the next whole apply.
    owes_prune: bool,
    /// Whether some Kustomizations have failed while others have something to prune.
    owes_retry: bool,
}

pub enum Input {
    Start,
    FilesChanged(Vec<PathBuf>),
    ObjectChanged(ChangedObject),
    /// These are to be mended unasked.
    Drifted(Vec<Key>),
    ReadinessChanged,
    Key(Command),
    /// The time of a [`Job::Sleep`] is over.
    Woken,
    Rendered(Result<Renders, Failure>),
    Applied(Result<Applied, Failure>),
    Pruned(Result<Pruned, Failure>),
}

/// What a key asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    ApplyAll,
    ShowDiff,
    Pause,
    Consent,
    Remedy(Remedy),
    ToggleLogs,
    ShowKeys,
    Quit,
}

pub enum Effect {
    /// Takes the place of the job that is running.
    Run(Job),
    /// For the next cycle.
    Note(Wish),
    ToggleLogs,
    /// Watches what the last render has read.
    FollowInputs,
    ShowLastChange,
    Emit(Event),
    Exit(Result<(), Diagnostic>),
}

/// Each but the last ends in an [`Input`].
pub enum Job {
    Render,
    Apply(Renders, Refused),
    Prune(Consent),
    Sleep(Duration),
    Nothing,
}

struct Backoff {
    first: Duration,
    longest: Duration,
}

pub fn step(state: &mut State, input: Input) -> Vec<Effect> {
    let mut effects = match input {
        Input::Start => state.queue(Trigger::new(Cause::Start)),
        Input::FilesChanged(files) => state.queue(Trigger { files, ..Trigger::new(Cause::Change) }),
        Input::ObjectChanged(object) => state.queue(Trigger { objects: vec![object], ..Trigger::new(Cause::Change) }),
        Input::Drifted(keys) => {
            state.queue(Trigger::new(Cause::Drift));
            vec![Effect::Note(Wish::Mend(keys))]
        }
        Input::ReadinessChanged => state.queue(Trigger::new(Cause::Dependency)),
        Input::Key(command) => state.obey(command),
        Input::Woken => state.wake(),
        Input::Rendered(result) => state.after_render(result),
        Input::Applied(result) => state.after_apply(result),
        Input::Pruned(result) => state.after_prune(result),
    };
    effects.extend(state.begin_what_is_due());
    effects
}

impl State {
    pub fn new(standing_consent: Consent, keyboard: Keyboard) -> Self {
        let history = History::default();
        Self { activity: Activity::Idle, queued: None, is_paused: false, history, standing_consent, keyboard }
    }

    fn queue(&mut self, trigger: Trigger) -> Vec<Effect> {
        match &mut self.queued {
            Some(queued) => queued.absorb(trigger),
            None => self.queued = Some(trigger),
        }
        Vec::new()
    }

    /// A cycle goes before anything else, and cuts a prune or a wait short.
    fn begin_what_is_due(&mut self) -> Vec<Effect> {
        let is_in_cycle = matches!(self.activity, Activity::Rendering { .. } | Activity::Applying);
        if is_in_cycle || self.is_paused {
            return Vec::new();
        }
        if let Some(trigger) = self.queued.take() {
            if trigger.cause != Cause::Retry {
                self.history.failures = 0;
            }
            self.activity = Activity::Rendering { trigger, restarts: 0 };
            return vec![Effect::Run(Job::Render)];
        }
        if self.activity == Activity::PruneDue {
            return self.begin_prune(self.standing_consent.clone());
        }
        Vec::new()
    }

    fn begin_prune(&mut self, consent: Consent) -> Vec<Effect> {
        self.activity = Activity::Pruning;
        vec![Effect::Emit(Event::Trigger(Trigger::new(Cause::Prune))), Effect::Run(Job::Prune(consent))]
    }

    fn sleep(&mut self, activity: Activity, time: Duration) -> Effect {
        self.activity = activity;
        Effect::Run(Job::Sleep(time))
    }

    fn obey(&mut self, command: Command) -> Vec<Effect> {
        match command {
            Command::ApplyAll => {
                let mut effects = if self.is_paused { self.toggle_pause() } else { Vec::new() };
                self.queue(Trigger::new(Cause::Request));
                effects.push(Effect::Note(Wish::ApplyAll));
                effects
            }
            Command::Remedy(_) if self.is_paused => vec![Effect::Emit(Event::Notice("paused: press p first".into()))],
            Command::Remedy(remedy) => {
                self.queue(Trigger::new(Cause::Remedy));
                vec![Effect::Note(Wish::Remedy(remedy))]
            }
            Command::ToggleLogs => vec![Effect::ToggleLogs],
            Command::ShowKeys => vec![Effect::Emit(Event::Keys)],
            Command::ShowDiff => vec![Effect::ShowLastChange],
            Command::Pause => self.toggle_pause(),
            Command::Consent => match &self.activity {
                // A change that is waiting may bring the objects back.
                Activity::AwaitingConsent(shown) if self.queued.is_none() => {
                    self.begin_prune(Consent::To(shown.clone()))
                }
                _ => vec![Effect::Emit(Event::Notice("no deletion is waiting for your consent".into()))],
            },
            Command::Quit => vec![Effect::Exit(Ok(()))],
        }
    }

    fn toggle_pause(&mut self) -> Vec<Effect> {
        self.is_paused = !self.is_paused;
        let notice = if self.is_paused { "paused: changes wait until you press p again" } else { "resumed" };
        let mut effects = vec![Effect::Emit(Event::Notice(notice.into()))];
        if self.is_paused && self.activity == Activity::Pruning {
            self.activity = Activity::PruneDue;
            effects.push(Effect::Run(Job::Nothing));
        }
        effects
    }

    fn wake(&mut self) -> Vec<Effect> {
        match self.activity {
            Activity::AwaitingRetry => {
                self.activity = Activity::Idle;
                self.queue(Trigger::new(Cause::Retry));
            }
            Activity::AwaitingQuiet => self.activity = Activity::PruneDue,
            _ => {}
        }
        Vec::new()
    }

    fn after_render(&mut self, result: Result<Renders, Failure>) -> Vec<Effect> {
        let Activity::Rendering { mut trigger, restarts } = std::mem::replace(&mut self.activity, Activity::Idle)
        else {
            return Vec::new();
        };
        if self.is_paused {
            if let Some(later) = self.queued.take() {
                trigger.absorb(later);
            }
            self.queued = Some(trigger);
            return vec![Effect::FollowInputs];
        }
        // A render of files that changed under it may be of no state that they were ever in.
        if restarts < MOST_RESTARTS
            && let Some(later) = self.queued.take_if(|queued| !queued.files.is_empty())
        {
            trigger.absorb(later);
            self.activity = Activity::Rendering { trigger, restarts: restarts + 1 };
            return vec![Effect::Run(Job::Render)];
        }
        trigger.files.sort();
        trigger.files.dedup();
        let refused = if trigger.cause == Cause::Retry { Refused::Retry } else { Refused::Leave };
        let mut effects = vec![Effect::Emit(Event::Trigger(trigger))];
        match result {
            Ok(rendered) => {
                self.activity = Activity::Applying;
                effects.push(Effect::Run(Job::Apply(rendered, refused)));
            }
            Err(failure) => {
                effects.push(Effect::FollowInputs);
                effects.extend(self.after_failed_cycle(failure));
            }
        }
        effects
    }

    fn after_apply(&mut self, result: Result<Applied, Failure>) -> Vec<Effect> {
        self.activity = Activity::Idle;
        let mut effects = vec![Effect::FollowInputs];
        let applied = match result {
            Ok(applied) => applied,
            // With the wrong cluster or too few rights, no edit is going to help.
            Err(Failure::Refused(error) | Failure::NoAccess(error)) if !self.history.has_applied => {
                return vec![Effect::Exit(Err(error))];
            }
            Err(failure) => {
                effects.extend(self.after_failed_cycle(failure));
                return effects;
            }
        };
        self.history.has_applied = true;
        self.history.owes_prune |= applied.is_prune_due;
        self.history.owes_retry = applied.counts.failed > 0;
        // The failure of one Kustomization does not keep the others from pruning.
        if self.history.owes_retry && !applied.is_prune_due {
            let delay = self.next_delay(&AFTER_REFUSAL);
            effects.push(self.sleep(Activity::AwaitingRetry, delay));
        } else if self.history.owes_prune {
            effects.push(self.sleep(Activity::AwaitingQuiet, PRUNE_DELAY));
        }
        effects
    }

    fn after_failed_cycle(&mut self, failure: Failure) -> Vec<Effect> {
        match failure {
            Failure::Input(error) => vec![cycle_failed(error, NOTHING_APPLIED)],
            Failure::Transient(error) => {
                let delay = self.next_delay(&AFTER_OUTAGE);
                vec![retrying(&error, delay), self.sleep(Activity::AwaitingRetry, delay)]
            }
            Failure::Refused(error) | Failure::NoAccess(error) => {
                let delay = self.next_delay(&AFTER_REFUSAL);
                vec![cycle_failed(error, GOES_ON), self.sleep(Activity::AwaitingRetry, delay)]
            }
        }
    }

    fn next_delay(&mut self, backoff: &Backoff) -> Duration {
        let delay = backoff.first.saturating_mul(1 << self.history.failures.min(10)).min(backoff.longest);
        self.history.failures += 1;
        delay
    }

    fn after_prune(&mut self, result: Result<Pruned, Failure>) -> Vec<Effect> {
        self.activity = Activity::Idle;
        let has_offer = self.keyboard == Keyboard::Available;
        match result.map_err(|failure| failure.while_doing("cannot prune")) {
            Ok(Pruned::Done | Pruned::Partly | Pruned::PutOff | Pruned::Unasked(_)) if self.history.owes_retry => {
                let delay = self.next_delay(&AFTER_REFUSAL);
                vec![self.sleep(Activity::AwaitingRetry, delay)]
            }
            Ok(Pruned::Unasked(keys)) if has_offer => {
                let offer = Event::Unpruned(keys.iter().cloned().collect());
                self.activity = Activity::AwaitingConsent(keys);
                vec![Effect::Emit(offer)]
            }
            Ok(Pruned::Done | Pruned::Unasked(_)) => {
                self.history.owes_prune = false;
                Vec::new()
            }
            Ok(Pruned::Partly) => {
                let delay = self.next_delay(&AFTER_REFUSAL);
                vec![self.sleep(Activity::AwaitingQuiet, delay)]
            }
            Ok(Pruned::PutOff) => vec![Effect::FollowInputs],
            Ok(Pruned::NeedsConsent(keys)) => {
                let question = Event::Consent { keys: keys.iter().cloned().collect(), keyboard: self.keyboard };
                self.activity = Activity::AwaitingConsent(keys);
                vec![Effect::Emit(question)]
            }
            Err(Failure::Transient(error)) => {
                vec![retrying(&error, AFTER_OUTAGE.longest), self.sleep(Activity::AwaitingQuiet, AFTER_OUTAGE.longest)]
            }
            Err(Failure::Input(error) | Failure::Refused(error) | Failure::NoAccess(error)) => {
                let delay = self.next_delay(&AFTER_REFUSAL);
                vec![cycle_failed(error, GOES_ON), self.sleep(Activity::AwaitingQuiet, delay)]
            }
        }
    }
}

fn retrying(error: &Diagnostic, delay: Duration) -> Effect {
    Effect::Emit(Event::Retry { cause: error.message.clone(), delay })
}

fn cycle_failed(error: Diagnostic, consequence: &str) -> Effect {
    Effect::Emit(Event::CycleFailed(error.help(consequence)))
}
