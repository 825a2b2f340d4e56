//! An apply, for people: what set it off, what changed, and how the rollouts go.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use console::style;
use rustc_hash::FxHashSet;

use super::Options;
use super::diagnostic::{self, Severity};
use super::screen::Screen;
use super::text::{count, duration, safe, some_of};
use crate::change::Key;
use crate::cluster::{Change, Outcome, Rollout, Summary};
use crate::diagnostic::shown;
use crate::watch::{Cause, Trigger};

/// A bar that comes and goes sooner than this is only a flicker.
const PROGRESS_AFTER: Duration = Duration::from_millis(300);

/// As wide as `ConfigMap` and `Deployment`, which most lines are about.
const KIND_WIDTH: usize = 10;

pub struct Cycle {
    /// The line that says why, until something is printed under it.
    heading: Option<String>,
    /// Set in a watch, where lines stand under a time.
    is_indented: bool,
    /// Set for a cycle that the user did not cause, which says only what is new.
    is_quiet: bool,
    said: FxHashSet<String>,
    started: Instant,
    rollouts: BTreeMap<Key, String>,
}

impl Default for Cycle {
    fn default() -> Self {
        Self {
            heading: None,
            is_indented: false,
            is_quiet: false,
            said: FxHashSet::default(),
            started: Instant::now(),
            rollouts: BTreeMap::new(),
        }
    }
}

fn name(key: &Key) -> String {
    safe(&format!("{:KIND_WIDTH$} {}", key.kind, key.qualified_name()))
}

impl Cycle {
    pub fn indent(&self) -> &'static str {
        if self.is_indented { "         " } else { "" }
    }

    pub fn begin(&mut self, trigger: &Trigger, now: Instant) {
        let files: Vec<String> = trigger.files.iter().map(|file| shown(file)).collect();
        let objects = trigger.objects.iter().map(|(query, keys)| {
            if keys.is_empty() { format!("{query} changed") } else { format!("{query} changed: {}", some_of(keys, 4)) }
        });
        let changes: Vec<String> =
            (!files.is_empty()).then(|| format!("{} changed", some_of(&files, 2))).into_iter().chain(objects).collect();
        let why = match trigger.cause {
            Cause::Start => "first apply".to_owned(),
            Cause::Request => "applying everything again".to_owned(),
            Cause::Prune => "pruning".to_owned(),
            Cause::Retry | Cause::Change if changes.is_empty() => "trying again".to_owned(),
            Cause::Retry | Cause::Change => changes.join("; "),
        };
        self.heading = Some(format!("{} {}", style(jiff::Zoned::now().strftime("%H:%M:%S")).dim(), safe(&why)));
        (self.is_indented, self.started) = (true, now);
        self.is_quiet = matches!(trigger.cause, Cause::Retry | Cause::Prune) && changes.is_empty();
        if !self.is_quiet {
            self.said.clear();
        }
    }

    /// Whether this has not been said since the user last did something.
    pub fn is_news(&mut self, identity: String) -> bool {
        self.said.insert(identity) || !self.is_quiet
    }

    /// Prints the heading, if it is still to be printed.
    pub fn open(&mut self, screen: &Screen) {
        self.heading.take().into_iter().for_each(|heading| screen.line(&heading));
    }

    fn line(&mut self, screen: &Screen, text: impl std::fmt::Display) {
        self.open(screen);
        screen.line(&format!("{}{text}", self.indent()));
    }

    pub fn object(&mut self, screen: &Screen, outcome: &Outcome, options: Options) {
        let (sign, detail) = match &outcome.result {
            Change::Unchanged if !options.verbose => return,
            Change::Failed(error) if !self.is_news(format!("{}{}", outcome.key, error.message)) => return,
            Change::Created | Change::Recreated => (style("+").green(), None),
            Change::Configured | Change::Patched | Change::Restored => (style("~").yellow(), None),
            Change::Deleted => (style("-").red(), None),
            Change::Unchanged => (style("=").dim(), None),
            Change::Skipped(why) => (style("·").dim(), Some(format!(": {why}"))),
            Change::Failed(_) => (style("✘").red().bold(), None),
        };
        let replaces = outcome
            .replaces
            .as_ref()
            .filter(|_| !matches!(outcome.result, Change::Failed(_)))
            .map(|name| format!(", replaces {name}"));
        let words = format!("{}{}", outcome.result.word(), detail.or(replaces).unwrap_or_default());
        self.line(screen, format!("{sign} {} {}", name(&outcome.key), style(safe(&words)).dim()));
        match &outcome.result {
            Change::Failed(error) => screen.message(&diagnostic::lines(error, Severity::Error).join("\n")),
            Change::Deleted if self.rollouts.remove(&outcome.key).is_some() => self.show_rollouts(screen),
            _ => {}
        }
    }

    pub fn spared(&mut self, screen: &Screen, key: &Key, why: &str) {
        self.line(screen, format!("{} {} {}", style("·").dim(), name(key), style(safe(&format!("kept: {why}"))).dim()));
    }

    pub fn progress(&self, screen: &Screen, done: usize, total: usize) {
        if self.started.elapsed() > PROGRESS_AFTER {
            screen.show_progress(&format!("{}applying", self.indent()), Some((done, total)));
        }
    }

    pub fn summary(&mut self, screen: &Screen, summary: &Summary, time: Duration, dry_run: bool) {
        self.show_rollouts(screen);
        if self.is_quiet && self.heading.is_some() && summary.failed > 0 {
            return;
        }
        let counts = [
            (summary.applied, "applied", true),
            (summary.failed, "failed", false),
            (summary.skipped, "skipped", false),
            (summary.unchanged, "unchanged", true),
        ];
        let parts: Vec<String> = counts
            .iter()
            .filter(|(number, _, always)| *always || *number > 0)
            .map(|(number, what, _)| format!("{number} {what}"))
            .collect();
        self.line(
            screen,
            format!("{} in {}{}", parts.join(", "), duration(time), if dry_run { " (dry run)" } else { "" }),
        );
    }

    pub fn rollout(&mut self, screen: &Screen, key: &Key, state: &Rollout, elapsed: Duration) {
        let was_pending = match state {
            Rollout::Progressing(why) | Rollout::Stuck(why) => self.rollouts.insert(key.clone(), why.clone()),
            Rollout::Ready | Rollout::Failed(_) => self.rollouts.remove(key),
        };
        let indent = self.indent();
        match state {
            Rollout::Progressing(_) => {}
            // A custom resource that was ready at first sight probably has no such state at all.
            Rollout::Ready if was_pending.is_none() && key.group.contains('.') && self.is_indented => {}
            Rollout::Ready => screen.line(&format!(
                "{indent}{} {} rolled out in {}",
                style("✔").green(),
                name(key),
                duration(elapsed)
            )),
            Rollout::Stuck(why) => screen.message(&format!(
                "{indent}{} {} {}",
                style("!").yellow().bold().for_stderr(),
                name(key),
                safe(why)
            )),
            Rollout::Failed(why) => {
                screen.message(&format!("{indent}{} {} {}", style("✘").red().bold().for_stderr(), name(key), safe(why)))
            }
        }
        self.show_rollouts(screen);
    }

    fn show_rollouts(&self, screen: &Screen) {
        let Some((key, why)) = self.rollouts.first_key_value() else { return screen.clear_progress() };
        let others =
            if self.rollouts.len() > 1 { format!("{} rolling out · ", self.rollouts.len()) } else { String::new() };
        screen.show_progress(&format!("{}{others}{}", self.indent(), safe(&format!("{key}: {why}"))), None);
    }

    pub fn retry(&mut self, screen: &Screen, cause: &str, delay: Duration) {
        // An outage has many requests fail alike, each more than once.
        if !self.said.insert(format!("{cause}{}", delay.as_secs())) {
            return;
        }
        if !self.is_quiet {
            self.open(screen);
        }
        screen.message(&format!(
            "{}{} {}; trying again in {}",
            self.indent(),
            style("!").yellow().bold().for_stderr(),
            safe(cause),
            duration(delay)
        ));
    }

    pub fn consent(&mut self, screen: &Screen, keys: &[&Key], has_keys: bool) {
        keys.iter().for_each(|key| self.line(screen, format!("{} {}", style("?").yellow().bold(), name(key))));
        let how =
            if has_keys { "press y to delete them" } else { "to delete them, run apply --prune, or watch with --yes" };
        screen.message(&format!(
            "{}{} would go, over a third of all: {how}",
            self.indent(),
            count(keys.len(), "object")
        ));
    }
}
