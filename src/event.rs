//! All that a run has to tell. Any layer above the render emits these, and `report` decides how
//! they look.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use crate::change::{Difference, Key, Mask};
use crate::diagnostic::{Diagnostic, Mark, shown};
use crate::render::{Query, Rendered};
use crate::yaml::Text;

/// Why a Flux Kustomization of a tree is not sent. That is routine, and gets no line of its own.
pub const APPLIED_FROM_TREE: &str = "its objects are applied from the working tree";

/// Where events go.
pub type Events = Rc<dyn Fn(Event)>;

pub enum Event {
    /// A render has succeeded, and is about to be used.
    Start(Start),
    /// All the warnings of a render. Those that the last one had too are not shown again.
    RenderWarnings(Vec<Diagnostic>),
    /// A cycle of a watch begins.
    Trigger(Trigger),
    /// These objects are about to be sent. Whatever is later said of their rollouts passes their masks.
    Masks(Vec<(Key, Mask)>),
    Object(Outcome),
    /// An object that might have been deleted stays.
    Kept {
        key: Key,
        reason: String,
    },
    /// How many of an apply's requests are done.
    Progress {
        done: usize,
        total: usize,
    },
    Summary {
        counts: Counts,
        elapsed: Duration,
        mode: Mode,
        /// Whose it is, if the run may apply several.
        member: Option<String>,
    },
    /// One of several Kustomizations or folders is not applied, or not yet.
    Member {
        name: String,
        state: MemberState,
        reason: String,
    },
    Rollout {
        key: Key,
        state: Rollout,
        /// `None` for what happens after a rollout is over.
        elapsed: Option<Duration>,
        evidence: Evidence,
    },
    Drift {
        key: Key,
        drift: Drift,
    },
    Log {
        pod: Key,
        container: String,
        line: String,
    },
    /// The user has asked what the keys do.
    Keys,
    /// These would be deleted under `--prune`.
    Unpruned(Vec<Key>),
    Retry {
        cause: String,
        delay: Duration,
    },
    /// These are not deleted until the user agrees.
    Consent {
        keys: Vec<Key>,
        keyboard: Keyboard,
    },
    Differences(Vec<Difference>),
    /// A cycle of a watch ended early, and the watch goes on.
    CycleFailed(Diagnostic),
    Error(Diagnostic),
    Warning(Diagnostic),
    Notice(String),
}

/// Whether requests change the cluster, or the server only judges them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Write,
    DryRun,
}

/// Whether the user can press keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyboard {
    Available,
    Absent,
}

/// What is applied, and where.
pub struct Start {
    /// `None` for standard input.
    pub folder: Option<PathBuf>,
    pub basis: Basis,
    pub context: String,
    /// If all objects go to one.
    pub namespace: Option<Text>,
    /// How many Kustomizations are below it, if those are applied too.
    pub descendants: Option<usize>,
    pub watched: Option<Watched>,
}

/// What a render has gone by.
#[derive(Clone, PartialEq)]
pub enum Basis {
    /// `file` is `None` for a Kustomization from the cluster.
    Flux {
        qualified_name: String,
        file: Option<PathBuf>,
        /// Whether only the objects that come from the folder are used.
        is_share: bool,
    },
    Kustomize,
    RenderedObjects,
}

/// What a watch follows.
pub struct Watched {
    pub files: usize,
    pub objects: Vec<Query>,
    pub keyboard: Keyboard,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    pub cause: Cause,
    pub files: Vec<PathBuf>,
    pub objects: Vec<ChangedObject>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Start,
    Change,
    Retry,
    /// The user has asked for everything to be applied again.
    Request,
    /// The user has pressed the key for a way out that was offered.
    Remedy,
    Drift,
    /// Something that another Kustomization waits for has become ready, or has failed.
    Dependency,
    Prune,
}

/// An object of the cluster that a render has read, and that has changed since.
#[derive(Clone, Debug, PartialEq)]
pub struct ChangedObject {
    pub query: Query,
    /// The keys of its `data` that changed.
    pub keys: Vec<String>,
}

#[derive(Clone)]
pub struct Outcome {
    pub key: Key,
    pub change: Change,
    /// The name of the generated object that this one takes over from.
    pub replaces: Option<Text>,
    pub origin: Option<Mark>,
    pub mode: Mode,
}

#[derive(Clone, Debug)]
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

/// What became of the objects of one apply.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub applied: usize,
    pub unchanged: usize,
    pub skipped: usize,
    pub failed: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rollout {
    Progressing(String),
    /// Not getting on, for a reason that may yet go away.
    Stuck(String),
    Ready,
    Failed(String),
}

/// What may explain a failure, each in lines.
#[derive(Clone, Default)]
pub struct Evidence {
    pub termination_message: Vec<String>,
    /// Those of the type Warning.
    pub events: Vec<String>,
    /// The end of the log of the container's last run.
    pub log: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MemberState {
    Waiting,
    HeldBack,
    Skipped,
}

/// How an object has come to differ from what we applied.
#[derive(Clone, PartialEq)]
pub enum Drift {
    Deleted,
    /// Deleted, and created again by someone else.
    Replaced,
    Fields(Vec<DriftedField>),
    /// By someone who uses this manager, which is ours.
    AppliedAgain(Text),
}

#[derive(Clone, PartialEq)]
pub struct DriftedField {
    pub path: String,
    /// `None` for one that has been removed, since nothing records by whom.
    pub manager: Option<Text>,
}

impl Start {
    /// `default_namespace` is for the objects that have none.
    pub fn new(rendered: &Rendered, context: String, default_namespace: &str) -> Self {
        let ids = rendered.resources.iter().map(|resource| &resource.object.id).filter(|id| !id.cluster_scoped);
        let mut namespaces = ids.map(|id| if id.namespace.is_empty() { default_namespace } else { &id.namespace });
        let namespace = namespaces.next().filter(|first| namespaces.all(|other| other == *first)).map(Text::from);
        Self {
            folder: rendered.folder.clone(),
            basis: Basis::of(rendered),
            context,
            namespace,
            descendants: None,
            watched: None,
        }
    }
}

impl Basis {
    pub fn of(rendered: &Rendered) -> Self {
        match &rendered.spec {
            Some(spec) => Self::Flux {
                qualified_name: format!("{}/{}", spec.namespace, spec.name),
                file: spec.file().map(PathBuf::from),
                is_share: rendered.is_share,
            },
            None if rendered.folder.is_some() => Self::Kustomize,
            None => Self::RenderedObjects,
        }
    }
}

impl std::fmt::Display for Basis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Flux { qualified_name, file, is_share } => {
                let origin = file.as_deref().map_or_else(|| "from the cluster".to_owned(), shown);
                let share = if *is_share { "this folder's share of " } else { "" };
                write!(f, "{share}Flux Kustomization {qualified_name} ({origin})")
            }
            Self::Kustomize => f.write_str("plain kustomize"),
            Self::RenderedObjects => f.write_str("rendered objects"),
        }
    }
}

impl Trigger {
    pub fn new(cause: Cause) -> Self {
        Self { cause, files: Vec::new(), objects: Vec::new() }
    }

    /// Adds the changes of a later trigger. The first cause stays, unless the user had no part in it.
    pub fn absorb(&mut self, later: Self) {
        if matches!(self.cause, Cause::Retry | Cause::Dependency) {
            self.cause = later.cause;
        }
        self.files.extend(later.files);
        self.objects.extend(later.objects);
    }
}

impl Rollout {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Progressing(_) => "progressing",
            Self::Stuck(_) => "stuck",
            Self::Ready => "ready",
            Self::Failed(_) => "failed",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Progressing(reason) | Self::Stuck(reason) | Self::Failed(reason) => Some(reason),
            Self::Ready => None,
        }
    }

    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        if let Self::Progressing(reason) | Self::Stuck(reason) | Self::Failed(reason) = &mut self {
            *reason = reword(reason);
        }
        self
    }
}

impl Outcome {
    pub fn new(key: Key, change: Change, mode: Mode) -> Self {
        Self { key, change, replaces: None, origin: None, mode }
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
