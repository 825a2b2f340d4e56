//! `-o github`: workflow commands, which GitHub Actions shows as annotations on a pull request.
//!
//! Every line is such a command, with the user's text escaped, so that none of that can pass for one.

use std::rc::Rc;

use super::check;
use super::sanitizer::{Sanitizer, escape_controls};
use super::screen::Screen;
use crate::diagnostic::{Diagnostic, Mark, shown};
use crate::event::Event;
use crate::review::{Checked, State};

pub struct GithubPrinter {
    screen: Rc<Screen>,
    sanitizer: Rc<Sanitizer>,
}

fn escape_message(text: &str) -> String {
    let lines: Vec<String> = text.split('\n').map(|line| escape_controls(line).replace('%', "%25")).collect();
    lines.join("%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

impl GithubPrinter {
    pub fn new(screen: Rc<Screen>, sanitizer: Rc<Sanitizer>) -> Self {
        Self { screen, sanitizer }
    }

    pub fn print(&self, event: &Event) {
        match event {
            Event::Error(error) => self.diagnostic("error", error),
            Event::Warning(warning) => self.diagnostic("warning", warning),
            Event::Notice(message) => self.notice(message),
            // Only `check` has this format, and it has no other events.
            _ => {}
        }
    }

    /// GitHub shows few annotations, so there is one for all that a cluster leaves unchecked.
    pub fn cluster(&self, checked: &Checked) {
        let mut lines = Vec::new();
        for row in checked.rows.iter().filter(|row| matches!(row.state, State::Partial | State::Skipped)) {
            let name = row.name.as_ref().map_or_else(|| "its root".to_owned(), ToString::to_string);
            lines.push(format!("{name}: {}", check::detail(row)));
        }
        lines.extend(check::not_expanded(checked));
        if !lines.is_empty() {
            self.notice(&format!("{} is not checked in full\n{}", shown(&checked.entry), lines.join("\n")));
        }
    }

    pub fn notice(&self, message: &str) {
        self.screen.result(&format!("::notice::{}\n", escape_message(&self.sanitizer.plain(message))));
    }

    fn diagnostic(&self, command: &str, diagnostic: &Diagnostic) {
        let mut properties = String::new();
        if let Some(place) = diagnostic.mark.as_ref().map(Mark::place) {
            let file = self.sanitizer.plain(&shown(&place.path)).replace(std::path::MAIN_SEPARATOR, "/");
            properties = format!("file={},line={},col={},", escape_property(&file), place.line, place.column);
        }
        let subject = diagnostic.subject_and_field().map(|subject| format!("in {subject}"));
        let lines: Vec<&str> =
            [&diagnostic.message].into_iter().chain(&subject).chain(&diagnostic.help).map(String::as_str).collect();
        let message = escape_message(&self.sanitizer.plain(&lines.join("\n")));
        self.screen.result(&format!("::{command} {properties}title={}::{message}\n", diagnostic.code.name()));
    }
}
