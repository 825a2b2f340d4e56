//! All printing. Results go to stdout; warnings, errors and progress go to stderr.

mod cycle;
mod diagnostic;
pub mod diff;
mod json;
mod screen;
mod text;
pub mod variables;

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use console::style;
use cycle::Cycle;
use diagnostic::Severity;
use rustc_hash::FxHashSet;
use screen::Screen;
pub use text::{count, safe};

use crate::change::Key;
use crate::cluster::{self, Summary};
use crate::diagnostic::{Diagnostic, shown};
use crate::render::{Query, Rendered};
use crate::watch;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// One JSON event a line, and nothing else.
    pub json: bool,
    /// List the objects that are unchanged, too.
    pub verbose: bool,
    pub dry_run: bool,
    /// Whether keys can be pressed.
    pub has_keys: bool,
}

#[derive(Default)]
pub struct Report {
    pub options: Cell<Options>,
    pub context: RefCell<String>,
    screen: Screen,
    cycle: RefCell<Cycle>,
    /// The warnings of the last render, and others that were shown. A watch shows each once.
    shown_for_render: RefCell<FxHashSet<String>>,
    shown: RefCell<FxHashSet<String>>,
    /// What the first line said that the render is based on.
    basis: RefCell<Option<String>>,
}

/// A watch may run for weeks, and names change with every save.
const MOST_REMEMBERED: usize = 4096;

impl Report {
    pub fn result(&self, text: &str) {
        self.screen.result(text);
    }

    pub fn is_closed(&self) -> bool {
        self.screen.is_closed()
    }

    /// Takes the progress off the screen, and tells whether all results could be written.
    pub fn finish(&self) -> std::io::Result<()> {
        self.screen.clear_progress();
        self.screen.take_failure().map_or(Ok(()), Err)
    }

    /// Writes a JSON event, and gives whether that is how things are told.
    fn as_json(&self, event: impl FnOnce() -> Option<serde_json::Value>) -> bool {
        let is_json = self.options.get().json;
        if let Some(event) = is_json.then(event).flatten() {
            // JSON leaves the later control characters raw.
            let line: String = event
                .to_string()
                .chars()
                .map(|c| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
                .collect();
            self.screen.result(&(line + "\n"));
        }
        is_json
    }

    fn is_new(&self, identity: String) -> bool {
        let mut shown = self.shown.borrow_mut();
        if shown.len() > MOST_REMEMBERED {
            shown.clear();
        }
        shown.insert(identity)
    }

    pub fn error(&self, error: &Diagnostic) {
        self.diagnostic(error, Severity::Error);
    }

    fn diagnostic(&self, diagnostic: &Diagnostic, severity: Severity) {
        if !self.as_json(|| Some(json::diagnostic(diagnostic, severity))) {
            self.cycle.borrow_mut().open(&self.screen);
            self.screen.message(&diagnostic::lines(diagnostic, severity).join("\n"));
        }
    }

    pub fn notice(&self, message: &str) {
        if !self.as_json(|| Some(json::notice(message))) {
            self.screen.message(&format!(
                "{}{}",
                self.cycle.borrow().indent(),
                style(safe(message)).dim().for_stderr()
            ));
        }
    }

    /// Asks on the terminal, and gives the answer in lower case.
    pub fn ask(&self, question: &str) -> String {
        self.screen.message(&safe(question));
        let mut answer = String::new();
        // No answer is a no.
        let _ = std::io::stdin().read_line(&mut answer);
        answer.trim().to_lowercase()
    }

    /// Shows the warnings that the last render did not have.
    pub fn warnings(&self, rendered: &Rendered) {
        let before = self.shown_for_render.replace(rendered.warnings.iter().map(Diagnostic::identity).collect());
        rendered
            .warnings
            .iter()
            .filter(|warning| !before.contains(&warning.identity()))
            .for_each(|warning| self.diagnostic(warning, Severity::Warning));
    }

    /// Says what is applied where, unless that has been said. `inputs` are what a watch follows.
    pub fn start(&self, rendered: &Rendered, inputs: Option<(usize, &[&Query])>) {
        let basis = basis(rendered);
        if self.basis.replace(Some(basis.clone())).as_ref() == Some(&basis)
            || self.as_json(|| Some(json::start(rendered, &self.context.borrow())))
        {
            return;
        }
        let folder = rendered.folder.as_deref().map_or_else(|| "standard input".to_owned(), shown);
        let followed = inputs.map(|(files, objects)| {
            let objects = objects.iter().filter(|query| matches!(query, Query::Source { .. })).map(ToString::to_string);
            format!(" · {}", std::iter::once(count(files, "file")).chain(objects).collect::<Vec<_>>().join(", "))
        });
        let line = format!("{folder} → {} · {basis}{}", self.context.borrow(), followed.unwrap_or_default());
        self.screen.message(&style(safe(&line)).bold().for_stderr().to_string());
        if self.options.get().has_keys {
            self.screen
                .message(&style("r apply all again · d last diff · p pause · q quit").dim().for_stderr().to_string());
        }
    }

    pub fn summary(&self, summary: &Summary, time: Duration) {
        if !self.as_json(|| Some(json::summary(summary, time))) {
            self.cycle.borrow_mut().summary(&self.screen, summary, time, self.options.get().dry_run);
        }
    }

    pub fn spared(&self, key: &Key, why: &str) {
        if self.is_new(format!("{key}{why}")) && !self.as_json(|| Some(json::spared(key, why))) {
            self.cycle.borrow_mut().spared(&self.screen, key, why);
        }
    }

    pub fn cluster(&self, event: &cluster::Event) {
        if matches!(event, cluster::Event::Warning(warning) if !self.is_new(warning.identity()))
            || self.as_json(|| json::from_cluster(event))
        {
            return;
        }
        match event {
            cluster::Event::Object(outcome) => {
                self.cycle.borrow_mut().object(&self.screen, outcome, self.options.get())
            }
            cluster::Event::Progress { done, total } => self.cycle.borrow().progress(&self.screen, *done, *total),
            cluster::Event::Rollout { key, state, elapsed } => {
                self.cycle.borrow_mut().rollout(&self.screen, key, state, *elapsed)
            }
            cluster::Event::Retry { cause, delay } => self.cycle.borrow_mut().retry(&self.screen, cause, *delay),
            cluster::Event::Warning(warning) => self.diagnostic(warning, Severity::Warning),
            cluster::Event::Notice(message) => self.notice(message),
        }
    }

    pub fn watch(&self, event: watch::Event<'_>) {
        match event {
            watch::Event::Triggered(trigger) => {
                if !self.as_json(|| json::trigger(trigger)) {
                    self.cycle.borrow_mut().begin(trigger, Instant::now());
                }
            }
            watch::Event::Rendered { rendered, files, followed } => {
                self.start(rendered, Some((files, &followed)));
                self.warnings(rendered);
            }
            watch::Event::Failed(error, Some(delay)) if error.is_passing => {
                self.cluster(&cluster::Event::Retry { cause: error.message.clone(), delay })
            }
            watch::Event::Failed(error, _) => {
                if self.cycle.borrow_mut().is_news(error.identity()) {
                    self.error(&error.clone().help("nothing was applied; the watch goes on"));
                }
            }
            watch::Event::Applied(summary, time) => self.summary(summary, time),
            watch::Event::Spared(key, why) => self.spared(key, why),
            watch::Event::AwaitingConsent(keys) => {
                if !self.as_json(|| Some(json::consent(&keys))) {
                    self.cycle.borrow_mut().consent(&self.screen, &keys, self.options.get().has_keys);
                }
            }
            watch::Event::Differences([]) => self.notice("nothing has changed since the start"),
            watch::Event::Differences(differences) => {
                self.result(&differences.iter().map(diff::unified).collect::<String>())
            }
            watch::Event::Notice(message) => self.notice(message),
        }
    }
}

/// Which spec a render has used.
pub fn basis(rendered: &Rendered) -> String {
    match &rendered.spec {
        Some(spec) => format!("{spec} ({})", spec.file().map_or_else(|| "from the cluster".to_owned(), shown)),
        None if rendered.folder.is_some() => "plain kustomize".to_owned(),
        None => "rendered objects".to_owned(),
    }
}
