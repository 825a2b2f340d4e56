//! All printing. Results go to stdout; warnings, errors and progress go to stderr.

mod diff;
mod json;
mod panics;
mod paths;
mod repeats;
mod sanitizer;
mod screen;
mod text;
mod variables;
mod words;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use json::JsonPrinter;
pub use panics::report_panics_safely;
pub use paths::Paths;
use repeats::Repeats;
use sanitizer::Sanitizer;
pub use sanitizer::escape_controls;
use screen::Screen;
use text::TextPrinter;
pub use text::Verbosity;

use crate::change::{Difference, Key};
use crate::event::{Event, Events};
use crate::render::Rendered;
use crate::secrets::Secrets;

#[derive(Clone, Copy)]
pub enum Format {
    Text(Verbosity),
    /// One JSON event a line, and nothing else.
    Json,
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
}

impl Report {
    pub fn new(format: Format, paths: Paths) -> Rc<Self> {
        let screen = Rc::new(Screen::default());
        let sanitizer = Rc::new(Sanitizer::new(paths));
        let printer = match format {
            Format::Text(verbosity) => Printer::Text(TextPrinter::new(screen.clone(), sanitizer.clone(), verbosity)),
            Format::Json => Printer::Json(JsonPrinter::new(screen.clone(), sanitizer.clone())),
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
        match &mut *self.printer.borrow_mut() {
            Printer::Text(printer) => printer.print(&event),
            Printer::Json(printer) => printer.print(&event),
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
        self.screen.result(&diff::unified(differences, pruned, &self.sanitizer));
    }

    pub fn variables_as_table(&self, rendered: &Rendered) {
        self.screen.result(&variables::as_table(rendered, &self.sanitizer));
    }

    pub fn variables_as_json(&self, rendered: &Rendered) {
        self.screen.result(&format!("{:#}\n", variables::as_json(rendered, &self.sanitizer)));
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
