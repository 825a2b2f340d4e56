//! Events, for people: what set an apply off, what changed, and how the rollouts go.

mod cycle;
mod diagnostic;
mod keys;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;

use console::{StyledObject, style};
use cycle::Cycle;

use super::diff;
use super::sanitizer::{Sanitizer, escape_controls};
use super::screen::Screen;
use super::words::duration;
use crate::change::Key;
use crate::diagnostic::{Diagnostic, count, shown, some_of};
use crate::event::{
    APPLIED_FROM_TREE, Change, Counts, Drift, Event, Evidence, Keyboard, MemberState, Mode, Outcome, Rollout, Start,
    Trigger,
};
use crate::render::Query;
use crate::review::Severity;

/// A bar that comes and goes sooner than this is only a flicker.
const PROGRESS_AFTER: Duration = Duration::from_millis(300);

/// As wide as `ConfigMap` and `Deployment`, which most lines are about.
const KIND_WIDTH: usize = 10;

/// A line names this many fields or objects, and counts the rest.
const MOST_NAMED: usize = 5;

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
    keyboard: Keyboard,
    cycle: Cycle,
    /// The rollouts that are under way, each with what it is waiting for.
    rollouts: BTreeMap<Key, String>,
}

impl TextPrinter {
    pub fn new(screen: Rc<Screen>, sanitizer: Rc<Sanitizer>, verbosity: Verbosity) -> Self {
        Self {
            screen,
            sanitizer,
            verbosity,
            keyboard: Keyboard::Absent,
            cycle: Cycle::single(),
            rollouts: BTreeMap::new(),
        }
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
            Event::Summary { counts, elapsed, mode, member } => {
                self.summary(*counts, *elapsed, *mode, member.as_deref())
            }
            Event::Member { name, state, reason } => self.member(name, *state, reason),
            Event::Rollout { key, state, elapsed, evidence } => self.rollout(key, state, *elapsed, evidence),
            Event::Drift { key, drift } => self.drift(key, drift),
            Event::Log { pod, container, line } => {
                let prefix = style(self.sanitizer.names_for_terminal(&format!("{}/{container} │", pod.name))).cyan();
                self.screen.line(&format!("{prefix} {}", self.safe_line(line)));
            }
            Event::Keys => self.screen.message(keys::ALL),
            Event::Unpruned(keys) => {
                let names = some_of(&Vec::from_iter(keys.iter().map(Key::to_string)), MOST_NAMED);
                self.message(self.sanitizer.names_for_terminal(&format!("press y to delete {names}")));
            }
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

    /// For a line that a container wrote, where tabs are common.
    fn safe_line(&self, line: &str) -> String {
        escape_controls(&self.sanitizer.plain(line).replace('\t', "    "))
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

    fn start(&mut self, start: &Start) {
        let folder = start.folder.as_deref().map_or_else(|| "standard input".to_owned(), shown);
        let namespace = start.namespace.as_ref().map(|name| format!(", namespace {name}")).unwrap_or_default();
        let mut line = format!("{folder} → context {}{namespace} · {}", start.context, start.basis);
        if let Some(descendants) = start.descendants {
            line += &format!(" and {} below it", count(descendants, "Kustomization"));
        }
        if let Some(watched) = &start.watched {
            self.keyboard = watched.keyboard;
            line += &format!(" · {}", count(watched.files, "file"));
            for source in watched.objects.iter().filter(|query| matches!(query, Query::Source { .. })) {
                line += &format!(", {source}");
            }
        }
        self.screen.message(&style(self.sanitizer.names_for_terminal(&line)).bold().for_stderr().to_string());
        if start.watched.as_ref().is_some_and(|watched| watched.keyboard == Keyboard::Available) {
            self.screen.message(&style(keys::SUMMARY).dim().for_stderr().to_string());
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
            Change::Skipped(reason) if reason == APPLIED_FROM_TREE => self.verbosity == Verbosity::AllObjects,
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
            let by_key = if self.keyboard == Keyboard::Available { keys::way_out(error.code) } else { None };
            self.diagnostic(&error.clone().help_if(by_key), Severity::Error);
        }
        if matches!(change, Change::Deleted) && self.rollouts.remove(key).is_some() {
            self.show_rollouts();
        }
    }

    fn summary(&mut self, counts: Counts, elapsed: Duration, mode: Mode, member: Option<&str>) {
        self.show_rollouts();
        let has_only_failed_again = self.cycle.is_unprompted() && self.cycle.heading.is_some() && counts.failed > 0;
        if has_only_failed_again {
            return;
        }
        let owner = member.map(|name| self.sanitizer.names_for_terminal(name) + ": ").unwrap_or_default();
        let mut line = format!("{owner}{} applied", counts.applied);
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

    fn member(&mut self, name: &str, state: MemberState, reason: &str) {
        let (sign, words) = match state {
            MemberState::Waiting => (style("…").dim(), "waits"),
            MemberState::HeldBack => (style("✘").red().bold(), "is held back"),
            MemberState::Skipped => (style("·").dim(), "is skipped"),
        };
        self.line(format!("{sign} {} {words}: {}", self.sanitizer.names_for_terminal(name), self.safe(reason)));
    }

    /// For what happens between cycles, and so stands under no heading.
    fn timed_message(&self, text: impl Display) {
        self.screen.message(&format!("{} {text}", style(jiff::Zoned::now().strftime("%H:%M:%S")).dim().for_stderr()));
    }

    fn drift(&self, key: &Key, drift: &Drift) {
        let words = match drift {
            Drift::Deleted => "it has been deleted".to_owned(),
            Drift::Replaced => "somebody has deleted it and created it again".to_owned(),
            Drift::AppliedAgain(manager) => format!("somebody else has applied it as {manager}"),
            Drift::Fields(fields) => {
                let changes = fields.iter().map(|field| match &field.manager {
                    Some(manager) => format!("{manager} has changed {}", field.path),
                    None => format!("{} has been removed", field.path),
                });
                some_of(&changes.collect::<Vec<_>>(), MOST_NAMED)
            }
        };
        let by_key = if self.keyboard == Keyboard::Available { "; r mends that" } else { "" };
        let sign = style("!").yellow().bold().for_stderr();
        self.timed_message(format!("{sign} {} has drifted: {}{by_key}", self.name(key), self.safe(&words)));
    }

    fn trouble(&self, sign: StyledObject<&str>, key: &Key, reason: &str, is_during_rollout: bool) {
        let line = format!("{} {}: {}", sign.bold().for_stderr(), self.name(key), self.safe(reason));
        if is_during_rollout {
            self.message(line);
        } else {
            self.timed_message(line);
        }
    }

    fn evidence(&self, Evidence { termination_message, events, log }: &Evidence) {
        for (label, lines) in [("message:", termination_message), ("event:", events), ("log │", log)] {
            for line in lines {
                self.message(format!("  {} {}", style(label).dim().for_stderr(), self.safe_line(line)));
            }
        }
    }

    fn rollout(&mut self, key: &Key, state: &Rollout, elapsed: Option<Duration>, evidence: &Evidence) {
        let was_pending = match state {
            Rollout::Progressing(reason) | Rollout::Stuck(reason) if elapsed.is_some() => {
                self.rollouts.insert(key.clone(), reason.clone())
            }
            _ => self.rollouts.remove(key),
        }
        .is_some();
        let name = self.name(key);
        let is_custom_resource = key.group.contains('.');
        match (state, elapsed) {
            (Rollout::Progressing(_), _) => {}
            (Rollout::Ready, None) => {
                self.timed_message(format!("{} {name} is ready again", style("✔").green().for_stderr()))
            }
            // One that was ready at first sight probably has no such state at all.
            (Rollout::Ready, _) if is_custom_resource && !was_pending && self.cycle.is_in_watch() => {}
            (Rollout::Ready, Some(elapsed)) => {
                let indent = self.cycle.indent();
                self.screen.line(&format!("{indent}{} {name} rolled out in {}", style("✔").green(), duration(elapsed)));
            }
            (Rollout::Stuck(reason), _) => self.trouble(style("!").yellow(), key, reason, elapsed.is_some()),
            (Rollout::Failed(reason), _) => self.trouble(style("✘").red(), key, reason, elapsed.is_some()),
        }
        self.evidence(evidence);
        if matches!(state, Rollout::Failed(_)) && key.is("batch", "Job") && self.keyboard == Keyboard::Available {
            self.message("  press j to run it again");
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
