//! The one survey that all units of a workspace share, kept until something that it used changes.

use std::path::Path;
use std::sync::{Arc, Mutex};

use super::Survey;
use crate::parallel::lock;
use crate::render::context::Context;
use crate::render::query::{Answers, Attempt, are_current};
use crate::source::{Inputs, Record, Tracker};

/// A stage that has used it depends on its generation, and not on each of the many files that it has read.
pub struct KeptSurvey {
    generation: u64,
    kept: Mutex<Kept>,
}

struct Kept {
    survey: Option<Survey>,
    answers: Answers,
    inputs: Inputs,
    /// Keeps the inputs watched.
    tracker: Tracker,
}

impl KeptSurvey {
    pub fn new(record: &Arc<Record>) -> Self {
        let tracker = Tracker::new(Arc::clone(record));
        Self {
            generation: 0,
            kept: Kept { survey: None, answers: Answers::new(), inputs: Inputs::default(), tracker }.into(),
        }
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn forget(&mut self) {
        let fresh = Self::new(lock(&self.kept).tracker.record());
        *self = Self { generation: self.generation + 1, ..fresh };
    }

    pub fn forget_if_outdated(&mut self, answers: &Answers) {
        let is_current = |kept: &Kept| kept.inputs.are_fresh() && are_current(&kept.answers, answers);
        if !is_current(&lock(&self.kept)) {
            self.forget();
        }
    }
}

/// Lets `work` ask the survey of the repository at `root`.
pub fn with_survey<T>(context: &Context, root: &Path, work: impl FnOnce(&mut Survey) -> Attempt<T>) -> Attempt<T> {
    let Kept { survey, answers, inputs, tracker } = &mut *lock(&context.survey.kept);
    // The parents' own warnings are for their own renders.
    let run = || context.quietly(|| work(current(context, root, survey)?));
    if !context.is_watching() {
        return run();
    }
    let ((result, asked), read) = context.loader.tracker.track(|| context.noting_answers(run));
    // If one has changed already, the next render forgets the survey.
    tracker.reuse(&read);
    inputs.extend(read);
    answers.extend(asked);
    context.depend_on(answers);
    context.depend_on_survey();
    result
}

/// A survey that stops for an answer is dropped, and begun again once that has come.
fn current<'s>(context: &Context, root: &Path, kept: &'s mut Option<Survey>) -> Attempt<&'s mut Survey> {
    let survey = match kept.take() {
        Some(survey) if survey.repository.root == root => survey,
        _ => {
            if context.is_watching() {
                context.index.refresh();
            }
            Survey::of(context, context.index.repository(root))?
        }
    };
    Ok(kept.insert(survey))
}
