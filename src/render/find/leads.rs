//! What is worth telling about the search for a folder's Flux Kustomization, beside its result.

use std::path::Path;

use crate::diagnostic::{Result, shown};
use crate::flux::Spec;
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::query::Attempt;
use crate::render::request::SpecChoice;
use crate::render::survey::with_survey;

/// Whether there was a search, and Flux Kustomizations to choose among.
pub fn had_choice(context: &Context, folder: Option<&Path>, chosen: Option<&Effective>) -> Result<bool> {
    if !matches!(context.request.spec, SpecChoice::Search(_)) {
        return Ok(false);
    }
    if chosen.is_some() {
        return Ok(true);
    }
    let Some(folder) = folder else { return Ok(false) };
    Ok(!context.repository_of(folder)?.declared.is_empty())
}

/// Where the Kustomizations lead whose files are in `folder`.
pub fn leads(context: &Context, folder: &Path) -> Attempt<Vec<String>> {
    let is_in_folder = |spec: &Spec| spec.file().and_then(Path::parent) == Some(folder);
    if !matches!(context.request.spec, SpecChoice::Search(_))
        || !context.repository_of(folder)?.declared.iter().any(is_in_folder)
    {
        return Ok(Vec::new());
    }
    with_survey(context, &context.root_of(folder)?, |survey| {
        let mut leads = Vec::new();
        for member in survey.declared().filter(|member| is_in_folder(survey.outline(*member))) {
            let spec = survey.outline(member);
            let place = match survey.folder_of(member) {
                Some(folder) => shown(folder),
                None => format!("{}, which is not in this repository", spec.path.text),
            };
            let lead = format!("this folder holds the Flux Kustomization {}, whose path leads to {place}", spec.name);
            if !leads.contains(&lead) {
                leads.push(lead);
            }
        }
        Ok(leads)
    })
}
