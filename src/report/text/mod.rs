//! Events, for people: what set an apply off, what changed, and how the rollouts go.

mod cycle;
mod diagnostic;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;

use console::{StyledObject, style};
use cycle::Cycle;

use super::diff;
use super::sanitizer::Sanitizer;
use super::screen::Screen;
use super::words::duration;
use crate::change::Key;
use crate::diagnostic::{Diagnostic, count, shown};
use crate::event::{Change, Counts, Event, Keyboard, Mode, Outcome, Rollout, Start, Trigger};
use crate::render::Query;
use crate::review::Severity;

/// A bar that comes and goes sooner than this is only a flicker.
const PROGRESS_AFTER: Duration = Duration::from_millis(300);

/// As wide as `ConfigMap` and `Deployment`, which most lines are about.
const KIND_WIDTH: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Verbosity {
    ChangesOnly,
    /// The objects that are unchanged are listed too.
    AllObjects,
}

pub struct TextPrinter {
    screen: Rc<Screen>,
    sanitizer: Rc<Sanitizer>,
    verbosity: Verbosity,
    cycle: Cycle,
    /// The rollouts that are under way, each with what it is waiting for.
    rollouts: BTreeMap<Key, String>,
}

impl TextPrinter {
    pub fn new(screen: Rc<Screen>, sanitizer: Rc<Sanitizer>, verbosity: Verbosity) -> Self {
        Self { screen, sanitizer, verbosity, cycle: Cycle::single(), rollouts: BTreeMap::new() }
    }

    pub fn print(&mut self, event: &Event) {
        match event {
            Event::Start(start) => self.start(start),
            Event::RenderWarnings(warnings) => {
                for warning in warnings {
                    self.diagnostic(warning, Severity::Warning);
                }
            }
            Event::Trigger(trigger) => self.trigger(trigger),
            Event::Masks(_) => {}
            Event::Object(outcome) => self.object(outcome),
            Event::Kept { key, reason } => self.object_line(style("·").dim(), key, &format!("kept: {reason}")),
            Event::Progress { done, total } => {
                if self.cycle.started.elapsed() > PROGRESS_AFTER {
                    self.screen.show_bar(self.cycle.indent(), "applying", *done, *total);
                }
            }
            Event::Summary { counts, elapsed, mode } => self.summary(*counts, *elapsed, *mode),
            Event::Rollout { key, state, elapsed } => self.rollout(key, state, *elapsed),
            Event::Retry { cause, delay } => self.retry(cause, *delay),
            Event::Consent { keys, keyboard } => self.consent(keys, *keyboard),
            Event::Differences(differences) => self.screen.result(&diff::unified(differences, &[], &self.sanitizer)),
            Event::CycleFailed(error) => {
                if self.cycle.is_news(error.identity()) {
                    self.diagnostic(error, Severity::Error);
                }
            }
            Event::Error(error) => self.diagnostic(error, Severity::Error),
            Event::Warning(warning) => self.diagnostic(warning, Severity::Warning),
            Event::Notice(message) => self.message(style(self.safe(message)).dim().for_stderr()),
        }
    }

    fn safe(&self, text: &str) -> String {
        self.sanitizer.for_terminal(text)
    }

    fn name(&self, key: &Key) -> String {
        self.sanitizer.names_for_terminal(&format!("{:KIND_WIDTH$} {}", key.kind, key.qualified_name()))
    }

    /// Prints the cycle's heading, if it is still to be printed.
    fn heading(&mut self) {
        if let Some(heading) = self.cycle.heading.take() {
            self.screen.line(&heading);
        }
    }

    /// A line on stdout, under the heading.
    fn line(&mut self, text: impl Display) {
        self.heading();
        self.screen.line(&format!("{}{text}", self.cycle.indent()));
    }

    /// A line on stderr.
    fn message(&self, text: impl Display) {
        self.screen.message(&format!("{}{text}", self.cycle.indent()));
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, severity: Severity) {
        self.heading();
        self.screen.message(&diagnostic::format(diagnostic, severity, None, &self.sanitizer));
    }

    /// One of `check`'s, with the code that allows it.
    pub fn finding(&self, diagnostic: &Diagnostic, severity: Severity) {
        self.screen.message(&(diagnostic::format(diagnostic, severity, Some(diagnostic.code), &self.sanitizer) + "\n"));
    }

    fn start(&self, start: &Start) {
        let folder = start.folder.as_deref().map_or_else(|| "standard input".to_owned(), shown);
        let namespace = start.namespace.as_ref().map(|name| format!(", namespace {name}")).unwrap_or_default();
        let mut line = format!("{folder} → context {}{namespace} · {}", start.context, start.basis);
        if let Some(watched) = &start.watched {
            line += &format!(" · {}", count(watched.files, "file"));
            for source in watched.objects.iter().filter(|query| matches!(query, Query::Source { .. })) {
                line += &format!(", {source}");
            }
        }
        self.screen.message(&style(self.sanitizer.names_for_terminal(&line)).bold().for_stderr().to_string());
        if start.watched.as_ref().is_some_and(|watched| watched.keyboard == Keyboard::Available) {
            let keys = "r apply all again · d last diff · p pause · q quit";
            self.screen.message(&style(keys).dim().for_stderr().to_string());
        }
    }

    fn trigger(&mut self, trigger: &Trigger) {
        let time = style(jiff::Zoned::now().strftime("%H:%M:%S")).dim();
        let heading = format!("{time} {}", self.sanitizer.names_for_terminal(&cycle::reason(trigger)));
        self.cycle.begin(trigger, heading);
    }

    fn object_line(&mut self, sign: StyledObject<&str>, key: &Key, words: &str) {
        self.line(format!("{sign} {} {}", self.name(key), style(self.safe(words)).dim()));
    }

    fn object(&mut self, outcome: &Outcome) {
        let Outcome { key, change, replaces, mode, .. } = outcome;
        let is_worth_a_line = match change {
            Change::Unchanged => self.verbosity == Verbosity::AllObjects,
            Change::Failed(error) => self.cycle.is_news(format!("{key}{}", error.message)),
            _ => true,
        };
        if !is_worth_a_line {
            return;
        }
        let detail = match (change, replaces) {
            (Change::Skipped(reason), _) => format!(": {reason}"),
            (Change::Failed(_), _) | (_, None) => String::new(),
            (_, Some(name)) => format!(", replaces {name}"),
        };
        let remark = if *mode == Mode::DryRun && change.is_write() { " (dry run)" } else { "" };
        self.object_line(sign(change), key, &format!("{}{detail}{remark}", change.word()));
        if let Change::Failed(error) = change {
            self.diagnostic(error, Severity::Error);
        }
        if matches!(change, Change::Deleted) && self.rollouts.remove(key).is_some() {
            self.show_rollouts();
        }
    }

    fn summary(&mut self, counts: Counts, elapsed: Duration, mode: Mode) {
        self.show_rollouts();
        let has_only_failed_again = self.cycle.is_unprompted() && self.cycle.heading.is_some() && counts.failed > 0;
        if has_only_failed_again {
            return;
        }
        let mut line = format!("{} applied", counts.applied);
        if counts.failed > 0 {
            line += &format!(", {} failed", counts.failed);
        }
        if counts.skipped > 0 {
            line += &format!(", {} skipped", counts.skipped);
        }
        line += &format!(", {} unchanged in {}", counts.unchanged, duration(elapsed));
        if mode == Mode::DryRun {
            line += " (dry run)";
        }
        self.line(line);
    }

    fn rollout(&mut self, key: &Key, state: &Rollout, elapsed: Duration) {
        let was_pending = match state {
            Rollout::Progressing(reason) | Rollout::Stuck(reason) => self.rollouts.insert(key.clone(), reason.clone()),
            Rollout::Ready | Rollout::Failed(_) => self.rollouts.remove(key),
        }
        .is_some();
        let name = self.name(key);
        let is_custom_resource = key.group.contains('.');
        match state {
            Rollout::Progressing(_) => {}
            // One that was ready at first sight probably has no such state at all.
            Rollout::Ready if is_custom_resource && !was_pending && self.cycle.is_in_watch() => {}
            Rollout::Ready => {
                let indent = self.cycle.indent();
                self.screen.line(&format!("{indent}{} {name} rolled out in {}", style("✔").green(), duration(elapsed)));
            }
            Rollout::Stuck(reason) => {
                self.message(format!("{} {name} {}", style("!").yellow().bold().for_stderr(), self.safe(reason)));
            }
            Rollout::Failed(reason) => {
                self.message(format!("{} {name} {}", style("✘").red().bold().for_stderr(), self.safe(reason)));
            }
        }
        self.show_rollouts();
    }

    fn show_rollouts(&self) {
        let Some((key, reason)) = self.rollouts.first_key_value() else {
            self.screen.clear_progress();
            return;
        };
        let text = match self.rollouts.len() {
            1 => format!("{key}: {reason}"),
            several => format!("{several} rolling out · {key}: {reason}"),
        };
        self.screen.show_spinner(self.cycle.indent(), &self.safe(&text));
    }

    fn retry(&mut self, cause: &str, delay: Duration) {
        // An outage has many requests fail alike, each more than once.
        if !self.cycle.is_first(format!("{cause}{}", delay.as_secs())) {
            return;
        }
        if !self.cycle.is_unprompted() {
            self.heading();
        }
        let sign = style("!").yellow().bold().for_stderr();
        self.message(format!("{sign} {}; trying again in {}", self.safe(cause), duration(delay)));
    }

    fn consent(&mut self, keys: &[Key], keyboard: Keyboard) {
        for key in keys {
            self.line(format!("{} {}", style("?").yellow().bold(), self.name(key)));
        }
        let how = match keyboard {
            Keyboard::Available => "press y to delete them",
            Keyboard::Absent => "to delete them, run `apply --prune`, or watch with `--yes`",
        };
        self.message(format!("{} would go, over a third of all: {how}", count(keys.len(), "object")));
    }
}

fn sign(change: &Change) -> StyledObject<&'static str> {
    match change {
        Change::Created | Change::Recreated => style("+").green(),
        Change::Configured | Change::Patched | Change::Restored => style("~").yellow(),
        Change::Deleted => style("-").red(),
        Change::Unchanged => style("=").dim(),
        Change::Skipped(_) => style("·").dim(),
        Change::Failed(_) => style("✘").red().bold(),
    }
}
