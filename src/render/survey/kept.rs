//! The one survey that all units of a workspace share, kept until something that it used changes.

use std::path::Path;

use super::Survey;
use crate::render::context::Context;
use crate::render::query::{Answers, Attempt};
use crate::source::Cached;

#[derive(Default)]
pub struct KeptSurvey {
    /// For a command that renders once, which has no use for what was read.
    once: Option<Survey>,
    watched: Cached<Watched>,
}

#[derive(Default)]
struct Watched {
    survey: Option<Survey>,
    answers: Answers,
}

/// Lets `work` ask the survey of the repository at `root`. All that the survey has read and asked
/// counts for this render.
pub fn with_survey<T>(context: &Context, root: &Path, work: impl FnOnce(&mut Survey) -> Attempt<T>) -> Attempt<T> {
    let KeptSurvey { once, watched } = &mut *context.survey.borrow_mut();
    // The parents' own warnings are for their own renders.
    let run = |survey: &mut Option<Survey>| context.quietly(|| work(current(context, root, survey)?));
    if !context.is_watching() {
        return run(once);
    }
    watched.clear_if(|kept| !context.are_current(&kept.answers));
    watched.update(&context.loader.tracker, |Watched { survey, answers }| {
        let (result, asked) = context.noting_answers(|| run(survey));
        answers.extend(asked);
        context.depend_on(answers);
        result
    })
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
