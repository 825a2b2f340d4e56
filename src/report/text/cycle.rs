//! The lines of one apply. In a watch they stand under a heading that says what set it off.

use std::time::Instant;

use rustc_hash::FxHashSet;

use crate::diagnostic::{shown, some_of};
use crate::event::{Cause, ChangedObject, Trigger};

/// As wide as the time that starts a heading.
const INDENT: &str = "         ";

pub struct Cycle {
    /// The line that says why, until something is printed under it.
    pub heading: Option<String>,
    pub started: Instant,
    kind: Kind,
    /// What has been said since the user last did something.
    said: FxHashSet<String>,
}

#[derive(PartialEq)]
enum Kind {
    /// The only cycle of a command that is not a watch.
    Single,
    /// One that the user has caused.
    Prompted,
    /// A retry or a prune, which says only what is new.
    Unprompted,
}

impl Cycle {
    pub fn single() -> Self {
        Self { heading: None, started: Instant::now(), kind: Kind::Single, said: FxHashSet::default() }
    }

    pub fn begin(&mut self, trigger: &Trigger, heading: String) {
        let has_changes = !trigger.files.is_empty() || !trigger.objects.is_empty();
        if matches!(trigger.cause, Cause::Retry | Cause::Prune | Cause::Dependency) && !has_changes {
            self.kind = Kind::Unprompted;
        } else {
            self.kind = Kind::Prompted;
            self.said.clear();
        }
        self.heading = Some(heading);
        self.started = Instant::now();
    }

    pub fn is_in_watch(&self) -> bool {
        self.kind != Kind::Single
    }

    pub fn is_unprompted(&self) -> bool {
        self.kind == Kind::Unprompted
    }

    pub fn indent(&self) -> &'static str {
        if self.is_in_watch() { INDENT } else { "" }
    }

    /// Notes that something is said, and gives whether that is the first time.
    pub fn is_first(&mut self, identity: String) -> bool {
        self.said.insert(identity)
    }

    /// Whether a failure is worth telling: a retry does not repeat the one that it follows.
    pub fn is_news(&mut self, identity: String) -> bool {
        self.is_first(identity) || !self.is_unprompted()
    }
}

/// What a heading says.
pub fn reason(trigger: &Trigger) -> String {
    let mut changes = Vec::new();
    if !trigger.files.is_empty() {
        let files: Vec<String> = trigger.files.iter().map(|file| shown(file)).collect();
        changes.push(format!("{} changed", some_of(&files, 2)));
    }
    for ChangedObject { query, keys } in &trigger.objects {
        changes.push(if keys.is_empty() {
            format!("{query} changed")
        } else {
            format!("{query} changed: {}", some_of(keys, 4))
        });
    }
    match trigger.cause {
        Cause::Start => "first apply".to_owned(),
        Cause::Request => "applying everything again".to_owned(),
        Cause::Remedy => "applying with your consent".to_owned(),
        Cause::Drift => "mending drift".to_owned(),
        Cause::Dependency if changes.is_empty() => "a dependency has changed".to_owned(),
        Cause::Prune => "pruning".to_owned(),
        Cause::Retry | Cause::Change if changes.is_empty() => "trying again".to_owned(),
        Cause::Retry | Cause::Change | Cause::Dependency => changes.join("; "),
    }
}
