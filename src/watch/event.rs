//! What a watch has to tell, and what it can be told.

use std::path::PathBuf;
use std::time::Duration;

use crate::change::{Difference, Key};
use crate::cluster::Summary;
use crate::diagnostic::Diagnostic;
use crate::render::{Query, Rendered};

pub enum Event<'a> {
    /// A cycle begins.
    Triggered(&'a Trigger),
    /// The render succeeded, from this many files and these objects of the cluster.
    Rendered {
        rendered: &'a Rendered,
        files: usize,
        followed: Vec<&'a Query>,
    },
    /// The cycle ended early. With a delay, it is tried again after that.
    Failed(&'a Diagnostic, Option<Duration>),
    Applied(&'a Summary, Duration),
    Spared(&'a Key, &'a str),
    /// These are not deleted until the user agrees.
    AwaitingConsent(Vec<&'a Key>),
    Differences(&'a [Difference]),
    Notice(&'a str),
}

#[derive(Default)]
pub struct Trigger {
    pub files: Vec<PathBuf>,
    /// The objects of the cluster that changed, each with the keys that did.
    pub objects: Vec<(Query, Vec<String>)>,
    pub cause: Cause,
    /// How often the cycle has begun anew because files changed during its render.
    pub restarts: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Cause {
    #[default]
    Change,
    Start,
    Retry,
    Request,
    Prune,
}

/// What a key asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    ApplyAll,
    ShowDiff,
    Pause,
    Consent,
    Quit,
}
