//! What is worth telling about the search for a folder's Flux Kustomization, beside its result.

use std::path::Path;

use crate::diagnostic::{Result, shown};
use crate::flux::Spec;
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::request::SpecChoice;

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
pub fn leads(context: &Context, folder: &Path) -> Result<Vec<String>> {
    if !matches!(context.request.spec, SpecChoice::Search(_)) {
        return Ok(Vec::new());
    }
    let repository = context.repository_of(folder)?;
    let lead = |spec: &Spec| {
        let place = match repository.place(spec, folder) {
            Some(placement) => shown(&placement.folder),
            None => format!("{}, which is not in this repository", spec.path.text),
        };
        format!("this folder holds the Flux Kustomization {}, whose path leads to {place}", spec.name)
    };
    Ok(repository.declared.iter().filter(|spec| spec.file().and_then(Path::parent) == Some(folder)).map(lead).collect())
}
