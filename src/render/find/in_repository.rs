//! The Kustomizations of the repository that build a folder, or that include it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::choice::{Choice, ambiguous};
use crate::diagnostic::{Code, Diagnostic, Result, problem, some_of};
use crate::flux::layering::own_or_scanned;
use crate::flux::{Placement, Repository, substitute};
use crate::kustomize::{self, Cache, Duplicates, Object, Retention};
use crate::render::context::Context;
use crate::render::effective::Effective;
use crate::render::query::Attempt;
use crate::render::request::Pick;
use crate::render::survey::{MemberIndex, Survey, Unplaced, with_survey};
use crate::render::variables::{self, Definition};
use crate::source::Loader;

/// A note names this many of a folder's includers.
const MOST_NAMED: usize = 3;

/// The Kustomization whose `path` is the folder.
pub fn own(context: &Context, folder: &Path) -> Attempt<Choice> {
    let mut warnings = Vec::new();
    let choice = with_survey(context, &context.root_of(folder)?, |survey| {
        if let Some(error) = survey.failure_that_hides(context, folder)? {
            return Err(blame_parent(error).into());
        }
        let members = candidates(context, survey, |member| survey.folder_of(member) == Some(folder));
        let is_in_use = members.iter().any(|member| survey.is_in_use(*member));
        let mut found = Vec::new();
        for member in members {
            found.push(survey.effective(context, member)?);
        }
        let mut notes = Vec::new();
        if !is_in_use {
            let (unplaced, untold) = survey.unplaced(context, folder)?;
            warnings = untold;
            if found.is_empty() {
                found = of_doubtful_source(context, survey, folder, unplaced, &mut warnings, &mut notes)?;
            }
        }
        match the_only_one(context, found, folder, &survey.repository)? {
            Some(only) => Ok(only.into()),
            None => refuse_if_hidden(context, &survey.repository, folder)
                .map(|()| Choice { notes, ..Choice::default() })
                .map_err(Into::into),
        }
    })?;
    let obstacle = warnings.first().cloned();
    for warning in warnings {
        context.warn(warning);
    }
    Ok(Choice { obstacle, ..choice })
}

/// Those that have the folder's path, and whose source may be this repository or is named by the user.
fn of_doubtful_source(
    context: &Context,
    survey: &mut Survey,
    folder: &Path,
    unplaced: Vec<Unplaced>,
    warnings: &mut Vec<Diagnostic>,
    notes: &mut Vec<String>,
) -> Attempt<Vec<Effective>> {
    let pick = context.request.pick.as_ref();
    let mut found = Vec::new();
    for unplaced in unplaced {
        let outline = survey.outline(unplaced.member).clone();
        if pick.is_some_and(|pick| pick.name != outline.name) {
            continue;
        }
        let Some(elsewhere) = unplaced.elsewhere else { return Err(unplaced.error.into()) };
        let doubt = format!("{outline} has this folder's path, but {}", unplaced.error.message);
        // Every repository has a top, so that path says nothing about which one is meant.
        let is_telling = !outline.relative_path().as_os_str().is_empty();
        if pick.is_none() && !is_telling {
            continue;
        }
        if pick.is_none() && elsewhere.is_certain {
            notes.push(format!("{doubt}; to use it all the same, give `--kustomization {}`", outline.id()));
            continue;
        }
        if pick.is_none() {
            let help = format!(
                "it is used all the same; say so with `--kustomization {}`, or go without it: `--no-flux`",
                outline.id()
            );
            warnings.push(problem!("{doubt}").at(&outline.source_mark).code(Code::OtherSource).help(help));
        }
        found.push(survey.effective_at(context, unplaced.member, folder)?);
    }
    Ok(found)
}

/// The Kustomization that includes the folder, if the user names it or it would fill in the folder's variables.
pub fn includer(context: &Context, folder: &Path, is_pinned: bool) -> Attempt<Choice> {
    with_survey(context, &context.root_of(folder)?, |survey| {
        let includers = candidates(context, survey, |member| survey.includes(member, folder));
        let is_picked = context.request.pick.is_some();
        let mut chosen: Vec<MemberIndex> =
            includers.iter().copied().filter(|member| is_picked || survey.substitutes(*member)).collect();
        let is_open = !is_picked && !is_pinned && !chosen.is_empty();
        let depends_on_variables =
            is_open && !lacks_variables(context, &own_objects(context, folder, &survey.repository.root))?;
        if depends_on_variables {
            chosen.clear();
        }
        let mut found = Vec::new();
        for member in chosen {
            found.push(Effective { share: Some(folder.to_owned()), ..survey.effective(context, member)? });
        }
        Ok(match the_only_one(context, found, folder, &survey.repository)? {
            Some(only) => only.into(),
            None => Choice {
                effective: None,
                notes: note_of(survey, &includers).into_iter().collect(),
                depends_on_variables,
                obstacle: None,
            },
        })
    })
}

fn note_of(survey: &Survey, includers: &[MemberIndex]) -> Option<String> {
    let mut names: Vec<String> = includers.iter().map(|member| survey.outline(*member).id().to_string()).collect();
    names.sort();
    names.dedup();
    let (first, kind) = (names.first()?, if names.len() == 1 { "Kustomization" } else { "Kustomizations" });
    Some(format!(
        "this folder is a part of the Flux {kind} {}; to render it as it is there, give `--kustomization {first}`",
        some_of(&names, MOST_NAMED)
    ))
}

/// Whether objects have an expression that the flags do not fill in.
pub fn lacks_variables(context: &Context, objects: &[Object]) -> Attempt<bool> {
    let mut users = objects.iter().filter(|object| substitute::wants_variables(&object.node)).peekable();
    if users.peek().is_none() || !context.request.variables.are_given() {
        return Ok(users.peek().is_some());
    }
    let given = variables::gather(context, None, objects, &mut |_| Ok(Definition::UNKNOWN))?;
    let is_unset = |error: Diagnostic| error.code == Code::UnsetVariable;
    Ok(users.any(|object| substitute::substitute(object, &given, Default::default()).is_err_and(is_unset)))
}

/// The folder's objects as far as they can be built. Each render looks at them again, so this is not watched.
fn own_objects(context: &Context, folder: &Path, root: &Path) -> Vec<Object> {
    let loader = Loader::new(context.loader.tracker.separate());
    let build = || {
        let top = own_or_scanned(&loader, &Placement::of_folder(folder, root))?;
        let options = kustomize::Options { duplicates: Duplicates::Skip, partial: true, ..Default::default() };
        kustomize::build(
            &loader,
            &options,
            &mut Cache::new(Retention::Discard),
            &top.folder,
            &Arc::new(top.kustomization),
        )
    };
    build().map(|built| built.objects).unwrap_or_default()
}

/// One that is switched off counts only if the user names it, or there is no other.
fn candidates(context: &Context, survey: &Survey, is_candidate: impl Fn(MemberIndex) -> bool) -> Vec<MemberIndex> {
    let pick = context.request.pick.as_ref();
    // The namespace may come from a parent, so only the name can be told in advance.
    let may_be_picked = |member: &MemberIndex| pick.is_none_or(|pick| pick.name == survey.outline(*member).name);
    let mut members: Vec<MemberIndex> =
        survey.declared().filter(may_be_picked).filter(|member| is_candidate(*member)).collect();
    if pick.is_none_or(|pick| pick.via.is_none()) && members.iter().any(|member| survey.is_in_use(*member)) {
        members.retain(|member| survey.is_in_use(*member));
    }
    members
}

fn the_only_one(
    context: &Context,
    mut found: Vec<Effective>,
    folder: &Path,
    repository: &Repository,
) -> Result<Option<Effective>> {
    if let Some(pick) = &context.request.pick {
        found.retain(|found| pick.names(&found.spec) && leads_through(context, pick, found, repository));
    }
    let Some((first, others)) = found.split_first() else { return Ok(None) };
    if others.iter().all(|other| render_alike(first, other)) {
        return Ok(Some(first.clone()));
    }
    Err(ambiguous(&found, folder, &repository.root))
}

/// Clusters that share a folder often say the same about it. But each has its own sources of variables,
/// and its own artifacts.
fn render_alike(a: &Effective, b: &Effective) -> bool {
    let is_same_spec = a.spec.is_same_object(&b.spec) && a.spec.node == b.spec.node;
    let has_sources = a.spec.post_build.as_ref().is_some_and(|post_build| !post_build.sources.is_empty());
    is_same_spec && a.placement.is_like(&b.placement) && (!has_sources || a.cluster == b.cluster)
}

/// Whether `found` comes through the pick's `@PATH`, which is from the repository's top or the working folder.
fn leads_through(context: &Context, pick: &Pick, found: &Effective, repository: &Repository) -> bool {
    let Some(via) = &pick.via else { return true };
    let has_file_in = |place: PathBuf| found.files.iter().any(|file| file.starts_with(&place));
    has_file_in(repository.root.join(via)) || context.index.real_path(via).is_some_and(has_file_in)
}

/// A broken file that names the folder may hold its Kustomization. To go on without that would
/// send other objects, perhaps to another namespace.
fn refuse_if_hidden(context: &Context, repository: &Repository, folder: &Path) -> Result<()> {
    let relative = folder.strip_prefix(&repository.root).unwrap_or(folder);
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    let ending = parts[parts.len().saturating_sub(2)..].join("/");
    if ending.is_empty() {
        return Ok(());
    }
    let names_folder =
        |line: &str| line.contains("path") && line.trim_end_matches([' ', '/', '"', '\'']).ends_with(&ending);
    let Some((file, error)) = repository.broken().find(|(file, _)| file.text().lines().any(names_folder)) else {
        return Ok(());
    };
    // Reading it makes it an input, so that a watch sees it mended.
    let _ = context.loader.open_file(file.path());
    Err(error.clone().help("this file seems to hold the folder's Flux Kustomization; `--no-flux` goes without it"))
}

fn blame_parent(error: Diagnostic) -> Diagnostic {
    error.help(
        "this is in a parent of the folder's Flux Kustomization; `--kustomization-file` or `--no-flux` goes without it",
    )
}
