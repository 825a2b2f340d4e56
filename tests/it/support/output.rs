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
        assert_eq!(self.code, Some(code), "{}\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.has(text), "{} does not say {text:?}:\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.has(text), "{} says {text:?}:\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    pub fn has(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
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
