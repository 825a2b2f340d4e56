//! What a program printed, and assertions on it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;

use super::{command_line, spawn};

#[derive(Debug)]
pub struct Output {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Runs a command to its end.
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
        let mut stdin = child.stdin.take().unwrap();
        let done = std::thread::scope(|scope| {
            // A program may end without reading its input.
            scope.spawn(move || _ = stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        Self {
            command: command_line(command),
            code: done.status.code(),
            stdout: String::from_utf8_lossy(&done.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&done.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn stdout_has(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}:\n{self}");
        self
    }

    #[track_caller]
    pub fn stderr_has(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{self}");
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "it says {text:?}:\n{self}");
        self
    }

    #[track_caller]
    pub fn objects(self) -> Vec<Value> {
        objects(&self.ok().stdout)
    }

    /// The first object of a kind.
    #[track_caller]
    pub fn object(self, kind: &str) -> Value {
        self.objects().into_iter().find(|object| object["kind"] == kind).expect("there is an object of that kind")
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { command, code, stdout, stderr } = self;
        let status = code.map_or("none".to_owned(), |code| code.to_string());
        write!(f, "$ {command}\n─── stdout\n{stdout}─── stderr\n{stderr}─── exit status: {status}")
    }
}

/// The documents of a YAML stream, in an order that does not depend on the stream's.
#[track_caller]
pub fn objects(yaml: &str) -> Vec<Value> {
    let read = |document| Value::deserialize(document).unwrap_or_else(|error| panic!("{error} in:\n{yaml}"));
    let mut objects: Vec<Value> =
        serde_yaml::Deserializer::from_str(yaml).map(read).filter(|object| !object.is_null()).collect();
    objects.sort_by_key(|object| {
        [&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]].map(Value::to_string)
    });
    objects
}
