//! The two output streams, and the line of progress that stands under them on a terminal.

use std::cell::{Cell, RefCell};
use std::io::{ErrorKind, IsTerminal, Write};
use std::time::Duration;

use console::Term;
use indicatif::{ProgressBar, ProgressStyle};
use tokio::sync::Notify;

#[derive(Default)]
pub struct Screen {
    progress: RefCell<Option<ProgressBar>>,
    /// Set once whoever read the results has stopped reading.
    is_closed: Cell<bool>,
    closing: Notify,
    /// Any other failure to write them, such as a full disk.
    failure: RefCell<Option<std::io::Error>>,
}

impl Screen {
    /// Writes a result to stdout. A closed pipe is no error, and the rest is dropped.
    pub fn result(&self, text: &str) {
        if self.is_closed.get() {
            return;
        }
        let mut stdout = std::io::stdout().lock();
        let written = self.above_progress(|| stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()));
        let Err(error) = written else { return };
        self.is_closed.set(true);
        self.closing.notify_one();
        if error.kind() != ErrorKind::BrokenPipe {
            self.failure.replace(Some(error));
        }
    }

    /// Writes a line of prose to stdout.
    pub fn line(&self, line: &str) {
        self.result(&fitted(line, &Term::stdout()));
    }

    /// Writes lines of prose to stderr. If even that fails, there is nobody left to tell.
    pub fn message(&self, lines: &str) {
        let _ = self.above_progress(|| std::io::stderr().write_all(fitted(lines, &Term::stderr()).as_bytes()));
    }

    fn above_progress<T>(&self, write: impl FnOnce() -> T) -> T {
        match &*self.progress.borrow() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn show_spinner(&self, indent: &str, text: &str) {
        self.show_progress("{prefix}{spinner} {wide_msg}", indent, text);
    }

    pub fn show_bar(&self, indent: &str, text: &str, done: usize, total: usize) {
        self.show_progress("{prefix}{bar:24} {pos}/{len} {wide_msg}", indent, text);
        if let Some(bar) = &*self.progress.borrow() {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }

    fn show_progress(&self, template: &str, indent: &str, text: &str) {
        if !std::io::stderr().is_terminal() {
            return;
        }
        let mut progress = self.progress.borrow_mut();
        let bar = progress.get_or_insert_with(|| {
            let bar = ProgressBar::no_length();
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()));
        bar.set_prefix(indent.to_owned());
        bar.set_message(text.to_owned());
    }

    pub fn clear_progress(&self) {
        if let Some(bar) = self.progress.take() {
            bar.finish_and_clear();
        }
    }

    pub async fn closed(&self) {
        self.closing.notified().await;
    }

    pub fn take_failure(&self) -> Option<std::io::Error> {
        self.failure.take()
    }
}

/// On a terminal, long lines break between words and go on indented. Excerpts stay as they are.
fn fitted(lines: &str, stream: &Term) -> String {
    let width = match stream.size_checked() {
        Some((_, columns)) if stream.is_term() => columns.into(),
        _ => usize::MAX,
    };
    let fit = |line: &str| {
        let is_excerpt = line.contains('│');
        if is_excerpt || console::measure_text_width(line) <= width {
            return format!("{line}\n");
        }
        let indent = " ".repeat(console::strip_ansi_codes(line).chars().take_while(|c| *c == ' ').count() + 2);
        let options = textwrap::Options::new(width).subsequent_indent(&indent).break_words(false);
        textwrap::fill(line, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
    };
    lines.split('\n').map(fit).collect()
}
