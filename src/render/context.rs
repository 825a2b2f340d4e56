//! What the stages of one render share, and how a stage's result is kept for the next render.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::query::{Answer, Answers, Attempt, Query, Stop, are_current};
use super::request::{Decryption, Request};
use super::survey::KeptSurvey;
use crate::diagnostic::{Diagnostic, Result};
use crate::flux::sops::Sops;
use crate::flux::{Index, Repository};
use crate::kustomize::{Retention, SharedManifests};
use crate::secrets::Secrets;
use crate::source::{Cached, Loader, Reach, Tracker};

/// What all renders of a workspace share.
pub struct Shared {
    pub loader: Loader,
    pub secrets: Arc<Secrets>,
    pub sops: Arc<Sops>,
    /// For the renders that never run sops.
    pub sops_without_keys: Arc<Sops>,
    pub manifests: Arc<SharedManifests>,
    pub index: Index,
    pub survey: KeptSurvey,
    pub answers: Answers,
    pub retention: Retention,
}

/// One attempt to render one unit.
pub struct Context<'a> {
    pub request: &'a Request,
    pub loader: Loader,
    pub secrets: &'a Arc<Secrets>,
    pub sops: &'a Arc<Sops>,
    pub manifests: &'a Arc<SharedManifests>,
    pub index: &'a Index,
    pub survey: &'a KeptSurvey,
    answers: &'a Answers,
    retention: Retention,
    asked: RefCell<Vec<Query>>,
    warnings: RefCell<Vec<Diagnostic>>,
    survey_uses: Cell<usize>,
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
    /// The generation of the survey, if that was used.
    survey: Option<u64>,
    warnings: Vec<Diagnostic>,
}

impl<T> Finished<T> {
    fn is_current(&self, answers: &Answers, survey: &KeptSurvey) -> bool {
        are_current(&self.answers, answers) && self.survey.is_none_or(|used| used == survey.generation())
    }
}

impl Shared {
    /// The result of a stage, if nothing that it used has changed.
    pub fn kept<'s, T>(&self, stage: &'s Stage<T>) -> Option<&'s T> {
        let finished = stage.fresh()?;
        finished.is_current(&self.answers, &self.survey).then_some(&finished.value)
    }
}

impl<'a> Context<'a> {
    pub fn new(shared: &'a Shared, request: &'a Request) -> Self {
        Self {
            request,
            loader: shared.loader.for_render(request.network),
            secrets: &shared.secrets,
            sops: if request.decryption == Decryption::Never { &shared.sops_without_keys } else { &shared.sops },
            survey: &shared.survey,
            manifests: &shared.manifests,
            index: &shared.index,
            answers: &shared.answers,
            retention: shared.retention,
            asked: RefCell::default(),
            warnings: RefCell::default(),
            survey_uses: Cell::new(0),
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

    pub fn repository_of(&self, folder: &Path) -> Result<Arc<Repository>> {
        Ok(self.index.repository(&self.root_of(folder)?))
    }

    /// The real path of a folder from the command line.
    pub fn real_folder(&self, path: &Path) -> Result<PathBuf> {
        Ok(self.loader.open_folder(path, Reach::Anywhere)?.path.to_path_buf())
    }

    /// Whether there will be later renders, which can reuse the work of this one.
    pub fn is_watching(&self) -> bool {
        self.retention == Retention::Keep
    }

    /// Runs `work`, and drops its warnings.
    pub fn quietly<T>(&self, work: impl FnOnce() -> T) -> T {
        let warned_before = self.warnings.borrow().len();
        let result = work();
        self.warnings.borrow_mut().truncate(warned_before);
        result
    }

    /// What `work` gives, or gave the last time if nothing that it used has changed. Its reads,
    /// queries and warnings count for this render either way.
    pub fn run_stage<T: Clone>(&self, stage: &mut Stage<T>, work: impl FnOnce() -> Attempt<T>) -> Attempt<T> {
        stage.clear_if(|finished| !finished.is_current(self.answers, self.survey));
        let finished = stage.get_or_try(&self.loader.tracker, || self.finish(work))?;
        self.depend_on(&finished.answers);
        if finished.survey.is_some() {
            self.depend_on_survey();
        }
        self.warnings.borrow_mut().extend_from_slice(&finished.warnings);
        Ok(finished.value.clone())
    }

    pub fn depend_on(&self, answers: &Answers) {
        self.asked.borrow_mut().extend(answers.keys().cloned());
    }

    pub fn depend_on_survey(&self) {
        self.survey_uses.update(|uses| uses + 1);
    }

    /// Runs `work`, and tells which answers it has used.
    pub fn noting_answers<T>(&self, work: impl FnOnce() -> T) -> (T, Answers) {
        let asked_before = self.asked.borrow().len();
        let result = work();
        let answered = |query: &Query| Some((query.clone(), Arc::clone(self.answers.get(query)?)));
        (result, self.asked.borrow()[asked_before..].iter().filter_map(answered).collect())
    }

    /// Runs `work`, and puts what it asked and warned of into the result.
    fn finish<T>(&self, work: impl FnOnce() -> Attempt<T>) -> Attempt<Finished<T>> {
        let warned_before = self.warnings.borrow().len();
        let survey_uses_before = self.survey_uses.get();
        let (value, answers) = self.noting_answers(work);
        let survey = (self.survey_uses.get() > survey_uses_before).then(|| self.survey.generation());
        Ok(Finished { value: value?, answers, survey, warnings: self.warnings.borrow_mut().split_off(warned_before) })
    }
}
