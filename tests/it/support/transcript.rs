//! Commands and all that they printed, compared with a snapshot in `tests/snapshots`.
//!
//! After an intended change, `INSTA_UPDATE=always scripts/test screens` writes the snapshots anew.

use std::fmt::Write;

use regex::Regex;

use super::{Output, PROJECT, Tree};

/// What differs from run to run, and what stands for it.
const REDACTIONS: [(&str, &str); 3] = [
    (r"\bt\d+-\d+\b", "[namespace]"),
    (r"(?m)^\d\d:\d\d:\d\d ", "[ time ] "),
    (r" in (\d+ ms|\d+\.\d s|\d+ min \d+ s)\b", " in [duration]"),
];

pub struct Transcript<'a> {
    tree: &'a Tree,
    text: String,
}

impl<'a> Transcript<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, text: String::new() }
    }

    /// Tells the reader of the snapshot what has happened between two commands.
    pub fn note(&mut self, note: &str) -> &mut Self {
        writeln!(self.text, "# {note}").unwrap();
        self
    }

    pub fn run(&mut self, arguments: &str) -> &mut Self {
        self.add(&self.tree.ours(arguments))
    }

    /// Runs our program with another working folder than the tree's root.
    pub fn run_in(&mut self, folder: &str, arguments: &str) -> &mut Self {
        let mut output = Output::of(self.tree.our_command(arguments).current_dir(self.tree.root.join(folder)), "");
        output.command = format!("cd {folder} && {}", output.command);
        self.add(&output)
    }

    pub fn add(&mut self, output: &Output) -> &mut Self {
        writeln!(self.text, "{output}\n").unwrap();
        self
    }

    pub fn assert_snapshot(&self, name: &str) {
        let scratch = self.tree.root.parent().unwrap();
        let mut text = self.text.replace(scratch.to_str().unwrap(), "[scratch]");
        for (pattern, replacement) in REDACTIONS {
            text = Regex::new(pattern).unwrap().replace_all(&text, replacement).into_owned();
        }
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(format!("{PROJECT}/tests/snapshots"));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, text));
    }
}
