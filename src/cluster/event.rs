//! What the cluster layer has to tell. `report` decides how it looks.

use std::rc::Rc;
use std::time::Duration;

use crate::change::Key;
use crate::diagnostic::{Diagnostic, Mark};
use crate::yaml::Text;

pub type Events = Rc<dyn Fn(Event)>;

pub enum Event {
    Object(Outcome),
    /// How many of an apply's requests are done.
    Progress {
        done: usize,
        total: usize,
    },
    Rollout {
        key: Key,
        state: Rollout,
        elapsed: Duration,
    },
    Retry {
        cause: String,
        delay: Duration,
    },
    Warning(Diagnostic),
    Notice(String),
}

#[derive(Clone)]
pub struct Outcome {
    pub key: Key,
    pub result: Change,
    /// The name of the generated object that this one takes over from.
    pub replaces: Option<Text>,
    pub origin: Option<Mark>,
}

#[derive(Clone)]
pub enum Change {
    Created,
    Configured,
    /// Deleted and created again, to change a field that cannot be changed.
    Recreated,
    Unchanged,
    /// Fields were set in an object that someone else owns.
    Patched,
    /// Those fields have their earlier values again.
    Restored,
    Deleted,
    Skipped(String),
    Failed(Diagnostic),
}

#[derive(Clone, PartialEq)]
pub enum Rollout {
    Progressing(String),
    /// Not getting on, for a reason that may yet go away.
    Stuck(String),
    Ready,
    Failed(String),
}

impl Outcome {
    pub fn new(key: Key, result: Change) -> Self {
        Self { key, result, replaces: None, origin: None }
    }
}

impl Change {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Configured => "configured",
            Self::Recreated => "recreated",
            Self::Unchanged => "unchanged",
            Self::Patched => "patched",
            Self::Restored => "restored",
            Self::Deleted => "deleted",
            Self::Skipped(_) => "skipped",
            Self::Failed(_) => "failed",
        }
    }

    pub fn is_write(&self) -> bool {
        !matches!(self, Self::Unchanged | Self::Skipped(_) | Self::Failed(_))
    }
}
