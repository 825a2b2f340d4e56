//! The two output streams, and the line of progress that stands under them on a terminal.

use std::cell::{Cell, RefCell};
use std::io::{IsTerminal, Write};
use std::time::Duration;

use console::Term;
use indicatif::{ProgressBar, ProgressStyle};

#[derive(Default)]
pub struct Screen {
    progress: RefCell<Option<ProgressBar>>,
    /// Set once whoever read the results has stopped reading.
    is_closed: Cell<bool>,
    /// Any other failure to write them, such as a full disk.
    failure: RefCell<Option<std::io::Error>>,
}

/// On a terminal, long lines break between words and go on indented. Excerpts stay as they are.
fn fitted(lines: &str, stream: &Term) -> String {
    let width = stream.size_checked().filter(|_| stream.is_term()).map_or(usize::MAX, |(_, columns)| columns.into());
    let fit = |line: &str| {
        if console::measure_text_width(line) <= width || line.contains('│') {
            return format!("{line}\n");
        }
        let indent = " ".repeat(console::strip_ansi_codes(line).chars().take_while(|c| *c == ' ').count() + 2);
        let options = textwrap::Options::new(width).subsequent_indent(&indent).break_words(false);
        textwrap::fill(line, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
    };
    lines.split('\n').map(fit).collect()
}

impl Screen {
    /// Writes a result to stdout. A closed pipe is no error, and the rest is dropped.
    pub fn result(&self, text: &str) {
        if self.is_closed.get() {
            return;
        }
        let mut stdout = std::io::stdout().lock();
        if let Err(error) = self.above_progress(|| stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())) {
            self.is_closed.set(true);
            self.failure.replace(Some(error).filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe));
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

    /// Shows `text` by a spinner or, with `steps` done and to do, by a bar.
    pub fn show_progress(&self, text: &str, steps: Option<(usize, usize)>) {
        if !std::io::stderr().is_terminal() {
            return;
        }
        let mut progress = self.progress.borrow_mut();
        let bar = progress.get_or_insert_with(|| {
            let bar = ProgressBar::no_length();
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        let template =
            if steps.is_some() { "{prefix}{bar:24} {pos}/{len} {wide_msg}" } else { "{prefix}{spinner} {wide_msg}" };
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()));
        let content = text.trim_start();
        bar.set_prefix(text[..text.len() - content.len()].to_owned());
        bar.set_message(content.to_owned());
        if let Some((done, total)) = steps {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }

    pub fn clear_progress(&self) {
        self.progress.take().iter().for_each(ProgressBar::finish_and_clear);
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    pub fn take_failure(&self) -> Option<std::io::Error> {
        self.failure.take()
    }
}
