//! The markers of a merge that Git has left unfinished. In a generator's file, kustomize takes them for content.

use super::context::Context;
use super::request::Goal;
use crate::diagnostic::{Code, Diagnostic, Mark, Result, problem, shown};
use crate::kustomize::Object;
use crate::source::{Inputs, merge_conflict_in};

fn at(mark: &Mark) -> Diagnostic {
    problem!("{} has an unresolved merge conflict", shown(mark.path())).code(Code::MergeConflict).at(mark).width(7)
}

/// Nothing is applied from such a file. A build gives what kustomize would, with a warning.
pub fn check(context: &Context, read: &Inputs, objects: &[Object]) -> Result<()> {
    for mark in read.merge_conflicts() {
        if objects.iter().any(|object| Code::MergeConflict.is_among(object.allowed_codes())) {
            break;
        }
        let conflict =
            at(&mark).help("if the markers are meant, annotate an object `kustomize-watch/allow: merge-conflict`");
        match context.request.goal {
            Goal::Apply => return Err(conflict),
            Goal::Print => context.warn(conflict),
        }
    }
    Ok(())
}

/// An error in a file that has markers is about those, whatever the parser has made of them.
pub fn explain(error: Diagnostic) -> Diagnostic {
    if error.code == Code::MergeConflict {
        return error;
    }
    let Some(file) = error.mark.as_ref().map(Mark::file) else { return error };
    merge_conflict_in(file.text()).map_or(error.clone(), |offset| at(&file.mark(offset)))
}
