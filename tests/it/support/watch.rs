//! Our program, running in the background.

use std::process::{Child, Command};

use regex::Regex;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use super::{Output, Tree, command_line, eventually, spawn};

pub struct Watch {
    command: String,
    child: Child,
    stdout: Log,
    stderr: Log,
}

/// One stream.
struct Log {
    file: NamedTempFile,
    /// How much of it has been expected.
    seen: usize,
}

impl Log {
    fn new() -> Self {
        Self { file: NamedTempFile::new().unwrap(), seen: 0 }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.file.path()).unwrap()).into_owned()
    }

    /// Waits for the next match, and gives its text.
    #[track_caller]
    fn expect(&mut self, pattern: &str, writer: &mut Child) -> String {
        let regex = Regex::new(pattern).unwrap();
        let mut matched = String::new();
        eventually(pattern, || {
            let has_ended = writer.try_wait().unwrap().is_some();
            let text = self.text();
            let Some(found) = regex.find_at(&text, self.seen) else {
                assert!(!has_ended, "it ended without saying {pattern}");
                return false;
            };
            self.seen = found.end();
            matched = found.as_str().to_owned();
            true
        });
        matched
    }
}

impl Watch {
    pub fn start(tree: &Tree, arguments: &str) -> Self {
        Self::of(tree.our_command(arguments))
    }

    pub fn of(mut command: Command) -> Self {
        let (stdout, stderr) = (Log::new(), Log::new());
        command.stdout(stdout.file.reopen().unwrap()).stderr(stderr.file.reopen().unwrap());
        Self { command: command_line(&command), child: spawn(&mut command), stdout, stderr }
    }

    /// What it has printed so far, and its exit status if it has ended.
    pub fn output(&mut self) -> Output {
        let code = self.child.try_wait().unwrap().and_then(|status| status.code());
        Output { command: self.command.clone(), code, stdout: self.stdout.text(), stderr: self.stderr.text() }
    }

    /// Waits for `text`, after all that has been expected on this stream before.
    #[track_caller]
    pub fn expect_stdout(&mut self, text: &str) -> &mut Self {
        self.stdout.expect(&regex::escape(text), &mut self.child);
        self
    }

    /// Waits for `text`, after all that has been expected on this stream before.
    #[track_caller]
    pub fn expect_stderr(&mut self, text: &str) -> &mut Self {
        self.stderr.expect(&regex::escape(text), &mut self.child);
        self
    }

    /// Waits for the summary of the next apply, in which no object may have failed.
    #[track_caller]
    pub fn expect_success(&mut self) -> &mut Self {
        let summary = self.stdout.expect(r"\d+ applied, .*\d+ unchanged", &mut self.child);
        assert!(!summary.contains("failed"), "{summary}");
        self
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Does nothing once it has ended, since its id may then be another process's.
    pub fn signal(&mut self, signal: Signal) {
        if self.child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.child), signal).unwrap();
        }
    }

    #[track_caller]
    pub fn end(&mut self) -> Output {
        eventually("the program to end", || self.child.try_wait().unwrap().is_some());
        self.output()
    }

    #[track_caller]
    pub fn stop(&mut self, signal: Signal) -> Output {
        self.signal(signal);
        self.end()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            for (name, log) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
                let text = log.text();
                let tail = &text[text.floor_char_boundary(text.len().saturating_sub(4000))..];
                eprintln!("The {name} of {}:\n{tail}", self.command);
            }
        }
    }
}
