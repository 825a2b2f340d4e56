//! A folder's Flux Kustomization among those of the live cluster.

use std::path::Path;

use super::choice::{ambiguous, standing_alone};
use crate::diagnostic::{Code, Diagnostic, Result, problem};
use crate::flux::{FLUX_NAMESPACE, Spec};
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::provenance::{Provenance, Remotes, provenance, source_query};
use crate::render::query::{Attempt, Query};
use crate::render::request::Pick;

/// The user's word is evidence enough, whatever its source is.
pub fn named(context: &Context, pick: &Pick, folder: &Path) -> Attempt<Option<Effective>> {
    let mut candidates = Vec::new();
    if pick.namespace.is_none() {
        candidates = context.ask(&Query::Kustomizations)?.iter().map(Spec::outline).collect();
        candidates.retain(|spec| pick.names(spec));
    }
    if candidates.is_empty() {
        // The user may have the right to read it, and none to list them all.
        let namespace = pick.namespace.clone().unwrap_or(FLUX_NAMESPACE.into());
        candidates.push(Spec { namespace, name: pick.name.clone(), ..Spec::default() });
    }
    the_only_one(context, candidates, folder)
}

/// The one whose path is the folder, and whose source is this repository.
pub fn with_path(context: &Context, folder: &Path) -> Attempt<Option<Effective>> {
    let candidates = with_path_in_cluster(context, folder)?;
    if candidates.is_empty() {
        return Ok(None);
    }
    context.require(candidates.iter().filter_map(source_query))?;
    let remotes = Remotes::of(context, folder).map_err(|error| offer_choice(error, &candidates))?;
    let mut ours = Vec::new();
    let mut doubtful = Vec::new();
    for spec in candidates {
        match provenance(context, &spec, &remotes)? {
            Provenance::ThisRepository => ours.push(spec),
            Provenance::Another => {}
            Provenance::Unknown(reason) => doubtful.push((spec, reason)),
        }
    }
    if ours.is_empty()
        && let Some((spec, reason)) = doubtful.first()
    {
        let error =
            problem!("cannot tell whether {spec}, whose path is {}, is this repository's: {reason}", spec.path.text);
        return Err(offer_choice(error, doubtful.iter().map(|(spec, _)| spec)).into());
    }
    the_only_one(context, ours, folder)
}

fn with_path_in_cluster(context: &Context, folder: &Path) -> Attempt<Vec<Spec>> {
    let root = context.root_of(folder)?;
    let has_path =
        |spec: &Spec| !spec.source.is_artifact() && folder != root && root.join(spec.relative_path()) == folder;
    let listed = context.ask(&Query::Kustomizations)?;
    // A watch follows single objects and not the list, so each is asked for by itself.
    let queries: Vec<Query> = listed.iter().map(Spec::outline).filter(has_path).map(|spec| query_for(&spec)).collect();
    context.require(queries.iter().cloned())?;
    let mut found = Vec::new();
    for query in &queries {
        found.extend(context.ask(query)?.iter().map(Spec::outline).filter(has_path));
    }
    Ok(found)
}

fn offer_choice<'a>(mut error: Diagnostic, candidates: impl IntoIterator<Item = &'a Spec>) -> Diagnostic {
    for Spec { namespace, name, .. } in candidates {
        error = error.help(format!("to use {namespace}/{name}, give `--kustomization {namespace}/{name}`"));
    }
    error.code(Code::UnclearKustomization).help("to go without a Flux Kustomization, give `--no-flux`")
}

fn the_only_one(context: &Context, outlines: Vec<Spec>, folder: &Path) -> Attempt<Option<Effective>> {
    if outlines.len() > 1 {
        let several =
            outlines.into_iter().map(|spec| standing_alone(context, spec, folder)).collect::<Result<Vec<_>>>()?;
        return Err(ambiguous(&several, folder, &context.root_of(folder)?).into());
    }
    let Some(only) = outlines.first() else { return Ok(None) };
    let answer = context.ask(&query_for(only))?;
    let Some(object) = answer.first() else { return Ok(None) };
    Ok(Some(standing_alone(context, Spec::read(object)?, folder)?))
}

fn query_for(spec: &Spec) -> Query {
    Query::Kustomization { namespace: spec.namespace.clone(), name: spec.name.clone() }
}
