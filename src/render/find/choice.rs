//! The outcome of the search for a folder's Flux Kustomization, and the errors that ask the user to choose.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Result, problem, shown};
use crate::flux::{Placement, Spec};
use crate::render::context::Context;
use crate::render::effective::Effective;

#[derive(Clone, Default)]
pub struct Choice {
    /// `None` when the folder is plain kustomize.
    pub effective: Option<Arc<Effective>>,
    /// For a plain folder: the Kustomizations that have to do with it all the same.
    pub notes: Vec<String>,
    /// What may have hidden the folder's Kustomization.
    pub obstacle: Option<Diagnostic>,
    /// Whether the choice would be another if the folder had a variable that no flag fills in.
    pub depends_on_variables: bool,
}

impl From<Effective> for Choice {
    fn from(effective: Effective) -> Self {
        Self { effective: Some(Arc::new(effective)), ..Self::default() }
    }
}

/// `folder` less the spec's `path`, if it ends with that and the path is not empty.
pub fn root_by_path(spec: &Spec, folder: &Path) -> Option<PathBuf> {
    let path = spec.relative_path();
    if path.as_os_str().is_empty() || !folder.ends_with(&path) {
        return None;
    }
    folder.ancestors().nth(path.iter().count()).map(Path::to_owned)
}

/// A spec that is used for `folder` whatever its `path` says.
pub fn standing_alone(context: &Context, spec: Spec, folder: &Path) -> Result<Effective> {
    let top = match root_by_path(&spec, folder) {
        // An artifact's paths are its own, and say nothing about the repository that it was cut from.
        Some(top) if context.request.source_root.is_none() && !spec.source.is_artifact() => top,
        _ => context.root_of(folder)?,
    };
    Ok(Effective::new(spec, Placement::of_folder(folder, &top)))
}

pub fn ambiguous(candidates: &[Effective], folder: &Path, root: &Path) -> Diagnostic {
    let is_share = candidates.iter().any(|candidate| candidate.share.is_some());
    let verb = if is_share { "fill in the variables of" } else { "build" };
    let mut error = problem!("{} Flux Kustomizations {verb} {}; pick one", candidates.len(), shown(folder));
    for candidate in candidates {
        let via = match telling_file(candidate, candidates) {
            Some(file) => format!("@{}", file.strip_prefix(root).unwrap_or(file).display()),
            None => String::new(),
        };
        error = error.help(format!("--kustomization {}{via}", candidate.spec.id()));
    }
    error
        .code(Code::UnclearKustomization)
        .help_if(is_share.then_some("to leave them as they are written, give `--no-flux`"))
}

/// The file that tells `candidate` from the others of its name, if there are any.
fn telling_file<'a>(candidate: &'a Effective, all: &[Effective]) -> Option<&'a PathBuf> {
    let namesakes: Vec<_> = all
        .iter()
        .filter(|other| other.spec.is_same_object(&candidate.spec) && !std::ptr::eq(*other, candidate))
        .collect();
    if namesakes.is_empty() {
        return None;
    }
    let comes_through = |other: &Effective, place: &Path| other.files.iter().any(|file| file.starts_with(place));
    candidate.files.iter().find(|place| namesakes.iter().all(|other| !comes_through(other, place)))
}
