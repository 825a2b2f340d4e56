//! How a render asks for objects of a cluster.
//!
//! A render never talks to a cluster. When it needs an object it stops with a [`Query`]; its caller
//! supplies the answer and runs it again, and the stages that had finished are not repeated.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::flux::{SourceKind, SourceName};
use crate::yaml::{Node, Text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    /// With no namespace, that of the context.
    Source {
        kind: SourceKind,
        namespace: Option<Text>,
        name: Text,
    },
    Kustomization {
        namespace: Text,
        name: Text,
    },
    /// Those of all namespaces; none if Flux is not installed or they may not be listed.
    Kustomizations,
    /// A Flux source, as `{repository: URL}`; none if it is missing or may not be read.
    Repository {
        kind: RepositoryKind,
        namespace: Text,
        name: Text,
    },
    /// A HelmRepository, an OCIRepository or a HelmChart.
    ChartSource(SourceName),
    /// As `{scope: Namespaced}` or `{scope: Cluster}`; none if the cluster does not say.
    Kind {
        api_version: Text,
        kind: Text,
    },
}

/// The kinds of Flux source that can say which Git repository their files are from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RepositoryKind {
    Git,
    Oci,
}

impl RepositoryKind {
    pub fn parse(kind: &str) -> Option<Self> {
        [Self::Git, Self::Oci].into_iter().find(|known| known.name() == kind)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Git => "GitRepository",
            Self::Oci => "OCIRepository",
        }
    }
}

impl std::fmt::Display for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Source { kind, namespace: Some(namespace), name } => write!(f, "{} {namespace}/{name}", kind.name()),
            Self::Source { kind, namespace: None, name } => write!(f, "{} {name}", kind.name()),
            Self::Kustomization { namespace, name } => write!(f, "Flux Kustomization {namespace}/{name}"),
            Self::Kustomizations => f.write_str("the Flux Kustomizations"),
            Self::Repository { kind, namespace, name } => write!(f, "{} {namespace}/{name}", kind.name()),
            Self::ChartSource(source) => write!(f, "{source}"),
            Self::Kind { api_version, kind } => write!(f, "the kind {kind} of {api_version}"),
        }
    }
}

/// The objects found, which may be none.
pub type Answer = Arc<[Node]>;

pub type Answers = BTreeMap<Query, Answer>;

/// Why a render did not finish.
#[derive(Clone, Debug)]
pub enum Stop {
    Needs(Vec<Query>),
    Failed(Diagnostic),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error)
    }
}

pub type Attempt<T> = Result<T, Stop>;

/// Turns a failure into a value, and lets a request for objects through.
pub fn catch<T>(attempt: Attempt<T>) -> Attempt<Result<T, Diagnostic>> {
    match attempt {
        Ok(value) => Ok(Ok(value)),
        Err(Stop::Failed(error)) => Ok(Err(error)),
        Err(needs) => Err(needs),
    }
}

/// Whether each of the answers that were `used` is still the one that is known.
pub fn are_current(used: &Answers, known: &Answers) -> bool {
    used.iter().all(|(query, then)| known.get(query).is_some_and(|now| Arc::ptr_eq(now, then)))
}
