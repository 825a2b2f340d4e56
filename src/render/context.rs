//! What all stages of a render share, and how they ask for objects of a cluster.
//!
//! A render never talks to a cluster. When it needs an object it stops with a [`Query`]; its caller
//! supplies the answer and runs it again, and the stages that had finished are not repeated.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::request::Request;
use crate::diagnostic::Diagnostic;
use crate::flux::sops::Sops;
use crate::flux::{Index, SourceKind};
use crate::source::{Cached, Loader};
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
}

impl std::fmt::Display for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Source { kind, namespace: Some(namespace), name } => write!(f, "{} {namespace}/{name}", kind.name()),
            Self::Source { kind, namespace: None, name } => write!(f, "{} {name}", kind.name()),
            Self::Kustomization { namespace, name } => write!(f, "Flux Kustomization {namespace}/{name}"),
            Self::Kustomizations => f.write_str("the Flux Kustomizations"),
        }
    }
}

/// The objects found, which may be none.
pub type Answer = Arc<[Node]>;

/// Why a render did not finish.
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

pub struct Context {
    pub request: Request,
    pub loader: Loader,
    pub sops: Arc<Sops>,
    pub answers: BTreeMap<Query, Answer>,
    /// The queries of this pass, in order.
    pub asked: RefCell<Vec<Query>>,
    pub warnings: RefCell<Vec<Diagnostic>>,
    pub index: Index,
    /// Set while the repository is searched for a source of variables, which must not start another
    /// such search.
    pub seeks_definition: Cell<bool>,
}

/// A stage's result, with all that it depended on.
pub type Kept<T> = Cached<Stage<T>>;

pub struct Stage<T> {
    pub value: T,
    answers: Vec<(Query, Answer)>,
    warnings: Vec<Diagnostic>,
}

impl Context {
    pub fn new(request: Request) -> Self {
        let loader = Loader::of_disk();
        let index = Index::beside(&loader.tracker);
        let (asked, warnings, seeks_definition) = Default::default();
        Self {
            request,
            loader,
            sops: Arc::default(),
            answers: BTreeMap::new(),
            asked,
            warnings,
            index,
            seeks_definition,
        }
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.warnings.borrow_mut().push(warning);
    }

    /// Stops unless all of `queries` have been answered, so that they are fetched together.
    pub fn require(&self, queries: impl IntoIterator<Item = Query>) -> Attempt<()> {
        let missing: Vec<Query> = queries.into_iter().filter(|query| !self.answers.contains_key(query)).collect();
        if missing.is_empty() { Ok(()) } else { Err(Stop::Needs(missing)) }
    }

    pub fn ask(&self, query: &Query) -> Attempt<Answer> {
        self.asked.borrow_mut().push(query.clone());
        self.answers.get(query).cloned().ok_or_else(|| Stop::Needs(vec![query.clone()]))
    }

    /// `work`'s result, from `kept` if no file and no answer that it used has changed.
    pub fn keeping<T: Clone>(&self, kept: &mut Kept<T>, work: impl FnOnce() -> Attempt<T>) -> Attempt<T> {
        let holds =
            |(query, answer): &(Query, Answer)| self.answers.get(query).is_some_and(|now| Arc::ptr_eq(now, answer));
        kept.clear_if(|stage| !stage.answers.iter().all(holds));
        let stage = kept.get_or_try(&self.loader.tracker, || {
            let (asked, warned) = (self.asked.borrow().len(), self.warnings.borrow().len());
            let value = work()?;
            let asked = self.asked.borrow_mut().split_off(asked);
            let answers = asked
                .into_iter()
                .filter_map(|query| Some((query.clone(), self.answers.get(&query)?.clone())))
                .collect();
            Ok::<_, Stop>(Stage { value, answers, warnings: self.warnings.borrow_mut().split_off(warned) })
        })?;
        self.asked.borrow_mut().extend(stage.answers.iter().map(|(query, _)| query.clone()));
        self.warnings.borrow_mut().extend(stage.warnings.iter().cloned());
        Ok(stage.value.clone())
    }
}
