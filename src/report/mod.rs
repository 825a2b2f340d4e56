//! All printing. Results go to stdout; warnings, errors and progress go to stderr.

mod blame;
mod check;
mod comparison;
mod diff;
mod github;
mod json;
mod panics;
mod patch;
mod paths;
mod repeats;
mod sanitizer;
mod screen;
mod status;
mod text;
mod variables;
mod words;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub use blame::{Answer, Subject};
pub use comparison::Layout;
use github::GithubPrinter;
use json::JsonPrinter;
pub use panics::report_panics_safely;
pub use paths::Paths;
use repeats::Repeats;
use sanitizer::Sanitizer;
pub use sanitizer::escape_controls;
use screen::Screen;
use text::TextPrinter;
pub use text::Verbosity;
pub use variables::Listing;

use crate::change::{Difference, Key};
use crate::cluster::Overview;
use crate::event::{Event, Events};
use crate::review::compare::Comparison;
use crate::review::{Checked, Finding, Severity, Totals};
use crate::secrets::Secrets;
use crate::source::{Commit, Edit};

#[derive(Clone, Copy)]
pub enum Format {
    Text(Verbosity),
    /// One JSON event a line, and nothing else.
    Json,
    /// The annotations of GitHub Actions.
    Github,
}

pub struct Report {
    screen: Rc<Screen>,
    sanitizer: Rc<Sanitizer>,
    printer: RefCell<Printer>,
    repeats: RefCell<Repeats>,
}

enum Printer {
    Text(TextPrinter),
    Json(JsonPrinter),
    Github(GithubPrinter),
}

impl Report {
    pub fn new(format: Format, paths: Paths) -> Rc<Self> {
        let screen = Rc::new(Screen::default());
        let sanitizer = Rc::new(Sanitizer::new(paths));
        let printer = match format {
            Format::Text(verbosity) => Printer::Text(TextPrinter::new(screen.clone(), sanitizer.clone(), verbosity)),
            Format::Json => Printer::Json(JsonPrinter::new(screen.clone(), sanitizer.clone())),
            Format::Github => Printer::Github(GithubPrinter::new(screen.clone(), sanitizer.clone())),
        };
        Rc::new(Self { screen, sanitizer, printer: printer.into(), repeats: RefCell::default() })
    }

    /// For the layers below to emit events through.
    pub fn events(self: &Rc<Self>) -> Events {
        let report = Rc::clone(self);
        Rc::new(move |event| report.emit(event))
    }

    /// For a render to add to. All that is in it is hidden in all that is printed.
    pub fn secrets(&self) -> Arc<Secrets> {
        self.sanitizer.secrets()
    }

    pub fn emit(&self, event: Event) {
        let Some(event) = self.sanitizer.event(event) else { return };
        let Some(event) = self.repeats.borrow_mut().news_in(event) else { return };
        self.print(&event);
    }

    fn print(&self, event: &Event) {
        match &mut *self.printer.borrow_mut() {
            Printer::Text(printer) => printer.print(event),
            Printer::Json(printer) => printer.print(event),
            Printer::Github(printer) => printer.print(event),
        }
    }

    /// Writes the result of `check` for one cluster.
    pub fn checked(&self, checked: &Checked) {
        match &*self.printer.borrow() {
            Printer::Text(_) => {
                let not_expanded = check::not_expanded(checked).map(|line| self.sanitizer.names_for_terminal(&line));
                let lines: Vec<String> =
                    check::tree(checked, &self.sanitizer).into_iter().chain(not_expanded).collect();
                self.screen.result(&format!("{}\n\n", lines.join("\n")));
            }
            Printer::Json(printer) => printer.cluster(checked),
            Printer::Github(printer) => printer.cluster(checked),
        }
    }

    pub fn finding(&self, Finding { severity, diagnostic }: Finding) {
        if let Printer::Text(printer) = &*self.printer.borrow() {
            return printer.finding(&diagnostic, severity);
        }
        self.print(&match severity {
            Severity::Error => Event::Error(diagnostic),
            Severity::Warning => Event::Warning(diagnostic),
        });
    }

    pub fn totals(&self, totals: &Totals) {
        match &*self.printer.borrow() {
            Printer::Text(_) => self.screen.line(&check::summary(totals)),
            Printer::Json(printer) => printer.totals(totals),
            Printer::Github(printer) => printer.notice(&check::summary(totals)),
        }
    }

    pub fn is_for_people(&self) -> bool {
        matches!(*self.printer.borrow(), Printer::Text(_))
    }

    pub fn notice(&self, message: impl Into<String>) {
        self.emit(Event::Notice(message.into()));
    }

    /// Writes a command's result as it is, secrets and all: the objects of `build`, or text that
    /// comes from no render.
    pub fn result(&self, text: &str) {
        self.screen.result(text);
    }

    /// Writes the result of `diff`.
    pub fn diff(&self, differences: &[Difference], pruned: &[Key]) {
        for key in pruned {
            self.sanitizer.note_names(key);
        }
        match &*self.printer.borrow() {
            Printer::Json(printer) => printer.differences(differences, pruned),
            _ => self.screen.result(&diff::unified(differences, pruned, &self.sanitizer)),
        }
    }

    /// Writes the result of `diff --base` or, with no `base`, the comparison with the stored releases.
    pub fn comparison(&self, comparison: &Comparison, base: Option<&Commit>, layout: Layout) {
        match (&*self.printer.borrow(), layout) {
            (Printer::Json(printer), _) => printer.lines(comparison::json::events(comparison, base)),
            (_, Layout::Markdown) => {
                self.screen.result(&comparison::markdown::comment(comparison, base, &self.sanitizer))
            }
            (_, Layout::Terminal) => {
                self.screen.line(&comparison::text::summary(comparison, base, &self.sanitizer));
                self.screen.result(&comparison::text::details(comparison, &self.sanitizer));
            }
        }
    }

    /// Writes the result of `blame`.
    pub fn blame(&self, subject: &Subject, answer: &Answer) {
        match &*self.printer.borrow() {
            Printer::Json(printer) => printer.lines(blame::as_events(subject, answer)),
            _ => self.screen.result(&blame::as_text(subject, answer, &self.sanitizer)),
        }
    }

    /// Lists the objects that `blame` cannot choose among.
    pub fn matches(&self, subjects: &[Subject]) {
        for subject in subjects {
            match &*self.printer.borrow() {
                Printer::Json(printer) => printer.line("match", subject.fields()),
                _ => self.screen.line(&self.sanitizer.names_for_terminal(&subject.in_words())),
            }
        }
    }

    /// Writes the result of `status`.
    pub fn overview(&self, overview: &Overview) {
        if let Printer::Json(printer) = &*self.printer.borrow() {
            return printer.lines(status::as_events(overview));
        }
        self.screen.line(&status::as_text(overview, &self.sanitizer).join("\n"));
    }

    /// Writes the result of `check --fix --dry-run`.
    pub fn patch(&self, edits: &[Edit], base: &Path) {
        for edit in edits {
            self.screen.result(&patch::of(edit, base, &self.sanitizer));
        }
    }

    pub fn variables_as_table(&self, listing: Listing<'_>) {
        self.screen.result(&variables::as_table(listing, &self.sanitizer));
    }

    pub fn variables_as_json(&self, listing: Listing<'_>) {
        self.screen.result(&format!("{:#}\n", variables::as_json(listing, &self.sanitizer)));
    }

    /// Asks on the terminal, and gives the answer in lower case.
    pub fn ask(&self, question: &str) -> String {
        self.screen.message(&self.sanitizer.for_terminal(question));
        let mut answer = String::new();
        // No answer is a no.
        let _ = std::io::stdin().read_line(&mut answer);
        answer.trim().to_lowercase()
    }

    /// Waits until whoever read the results has stopped reading.
    pub async fn closed(&self) {
        self.screen.closed().await;
    }

    /// Takes the progress off the screen, and tells whether all results could be written.
    pub fn finish(&self) -> std::io::Result<()> {
        self.screen.clear_progress();
        self.screen.take_failure().map_or(Ok(()), Err)
    }
}
