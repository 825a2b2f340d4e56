//! What the stages of one render share, and how a stage's result is kept for the next render.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::query::{Answer, Answers, Attempt, Query, Stop};
use super::request::Request;
use crate::diagnostic::{Diagnostic, Result};
use crate::flux::sops::Sops;
use crate::flux::{Index, Repository};
use crate::kustomize::Retention;
use crate::secrets::Secrets;
use crate::source::{Cached, Loader, Reach, Tracker};

/// What all renders of a workspace share.
pub struct Shared {
    pub loader: Loader,
    pub secrets: Arc<Secrets>,
    pub sops: Arc<Sops>,
    pub index: Index,
    pub answers: Answers,
    pub retention: Retention,
}

/// One attempt to render one unit.
pub struct Context<'a> {
    pub request: &'a Request,
    pub loader: Loader,
    pub secrets: &'a Arc<Secrets>,
    pub sops: &'a Arc<Sops>,
    pub index: &'a Index,
    answers: &'a Answers,
    retention: Retention,
    asked: RefCell<Vec<Query>>,
    warnings: RefCell<Vec<Diagnostic>>,
}

/// What a render depended on.
pub struct Dependencies {
    pub files: Tracker,
    pub queries: BTreeSet<Query>,
}

/// A stage's result, kept until a file or an answer that it used changes.
pub type Stage<T> = Cached<Finished<T>>;

pub struct Finished<T> {
    value: T,
    answers: Answers,
    warnings: Vec<Diagnostic>,
}

impl<'a> Context<'a> {
    pub fn new(shared: &'a Shared, request: &'a Request) -> Self {
        Self {
            request,
            loader: shared.loader.for_render(request.network),
            secrets: &shared.secrets,
            sops: &shared.sops,
            index: &shared.index,
            answers: &shared.answers,
            retention: shared.retention,
            asked: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    pub fn into_dependencies(self) -> Dependencies {
        Dependencies { files: self.loader.tracker, queries: self.asked.into_inner().into_iter().collect() }
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.warnings.borrow_mut().push(warning);
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.take()
    }

    /// Stops unless all of `queries` have been answered, so that they are fetched together.
    pub fn require(&self, queries: impl IntoIterator<Item = Query>) -> Attempt<()> {
        let missing: Vec<Query> = queries.into_iter().filter(|query| !self.answers.contains_key(query)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        self.asked.borrow_mut().extend_from_slice(&missing);
        Err(Stop::Needs(missing))
    }

    pub fn ask(&self, query: &Query) -> Attempt<Answer> {
        self.asked.borrow_mut().push(query.clone());
        self.answers.get(query).cloned().ok_or_else(|| Stop::Needs(vec![query.clone()]))
    }

    /// The top of the repository that a real folder is in: `--source-root`, or else as it can be found.
    pub fn root_of(&self, folder: &Path) -> Result<PathBuf> {
        match &self.request.source_root {
            Some(root) => self.real_folder(root),
            None => Ok(self.index.root_of(folder)),
        }
    }

    pub fn repository_of(&self, folder: &Path) -> Result<Rc<Repository>> {
        Ok(self.index.repository(&self.root_of(folder)?))
    }

    /// The real path of a folder from the command line.
    pub fn real_folder(&self, path: &Path) -> Result<PathBuf> {
        Ok(self.loader.open_folder(path, Reach::Anywhere)?.path.to_path_buf())
    }

    /// Comes before a search, since nothing watches the folders that Kustomizations lead to. A
    /// command that renders once has no use for it.
    pub fn refresh_layout(&self) {
        if self.retention == Retention::Keep {
            self.index.refresh_layout();
        }
    }

    /// What `work` gives, or gave the last time if nothing that it used has changed. Its reads,
    /// queries and warnings count for this render either way.
    pub fn run_stage<T: Clone>(&self, stage: &mut Stage<T>, work: impl FnOnce() -> Attempt<T>) -> Attempt<T> {
        stage.clear_if(|finished| !self.are_current(&finished.answers));
        let finished = stage.get_or_try(&self.loader.tracker, || self.finish(work))?;
        self.asked.borrow_mut().extend(finished.answers.keys().cloned());
        self.warnings.borrow_mut().extend_from_slice(&finished.warnings);
        Ok(finished.value.clone())
    }

    fn are_current(&self, answers: &Answers) -> bool {
        answers.iter().all(|(query, then)| self.answers.get(query).is_some_and(|now| Arc::ptr_eq(now, then)))
    }

    /// Runs `work`, and moves what it asked and warned of into the result.
    fn finish<T>(&self, work: impl FnOnce() -> Attempt<T>) -> Attempt<Finished<T>> {
        let asked_before = self.asked.borrow().len();
        let warned_before = self.warnings.borrow().len();
        let value = work()?;
        let mut answers = Answers::new();
        for query in self.asked.borrow_mut().drain(asked_before..) {
            if let Some(answer) = self.answers.get(&query) {
                answers.insert(query, Arc::clone(answer));
            }
        }
        Ok(Finished { value, answers, warnings: self.warnings.borrow_mut().split_off(warned_before) })
    }
}
