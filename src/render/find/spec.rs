//! Which Flux Kustomization a folder is rendered with: from a file, the repository or the cluster.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::definition::definition;
use super::provenance::{Provenance, Remotes, provenance, source_query};
use super::search::{Purpose, search};
use crate::diagnostic::{Diagnostic, Result, problem, shown};
use crate::flux::{FLUX_NAMESPACE, Placement, Repository, Spec, is_kustomization};
use crate::kustomize::read_manifests;
use crate::render::context::{Context, Stage};
use crate::render::effective::Effective;
use crate::render::query::{Attempt, Query, Stop};
use crate::render::request::{Pick, SearchScope, SpecChoice};
use crate::source::Network;
use crate::yaml::{Dialect, Node};

pub enum SpecFinder {
    /// A child has its spec from its parent's render.
    Given(Rc<Effective>),
    Searching {
        chosen: Stage<Option<Rc<Effective>>>,
        /// The spec that is in use. Losing it is an error, and no reason to go on without.
        pinned: Option<Arc<Spec>>,
    },
}

impl SpecFinder {
    pub fn searching() -> Self {
        Self::Searching { chosen: Stage::default(), pinned: None }
    }

    /// `None` when the real folder `folder` is plain kustomize.
    pub fn find(&mut self, context: &Context, folder: &Path) -> Attempt<Option<Rc<Effective>>> {
        match self {
            Self::Given(given) => Ok(Some(Rc::clone(given))),
            Self::Searching { chosen, pinned } => {
                let found = context.run_stage(chosen, || choose_or_rescan(context, folder, pinned.as_deref()))?;
                *pinned = found.as_ref().map(|found| Arc::clone(&found.spec));
                Ok(found)
            }
        }
    }
}

fn choose_or_rescan(context: &Context, folder: &Path, pinned: Option<&Spec>) -> Attempt<Option<Rc<Effective>>> {
    let attempt = || {
        let chosen = choose(context, folder)?;
        if let (None, Some(lost)) = (&chosen, pinned) {
            let error = problem!("{lost} no longer builds {}", shown(folder)).at(&lost.mark);
            return Err(error.help("to go on without it, start again").into());
        }
        Ok(chosen.map(Rc::new))
    };
    context.refresh_layout();
    let was_scanned = context.index.first().is_some();
    match attempt() {
        // The spec may have moved to a file that the last scan did not see.
        Err(Stop::Failed(_)) if was_scanned => {
            context.index.forget_scans();
            attempt()
        }
        result => result,
    }
}

fn choose(context: &Context, folder: &Path) -> Attempt<Option<Effective>> {
    let request = context.request;
    let chosen = match &request.spec {
        SpecChoice::None => None,
        SpecChoice::File(path) => Some(from_file(context, path, folder)?),
        SpecChoice::Search(scope) => {
            let wants_cluster = *scope == SearchScope::RepositoryAndCluster || request.pick.is_some();
            match from_repository(context, folder)? {
                None if wants_cluster && request.network == Network::Online => match &request.pick {
                    Some(pick) => named_in_cluster(context, pick, folder)?,
                    None => from_cluster(context, folder)?,
                },
                found => found,
            }
        }
    };
    let Some(mut chosen) = chosen else {
        let Some(pick) = &request.pick else { return Ok(None) };
        let error = problem!("there is no Flux Kustomization {} for {}", pick.name, shown(folder));
        return Err(error.help("give its file with --kustomization-file").into());
    };
    if let Some(root) = &request.source_root {
        chosen.placement.source_root = context.real_folder(root)?;
    }
    Ok(Some(chosen))
}

/// `folder` less the spec's `path`, if it ends with that and the path is not empty.
fn root_by_path(spec: &Spec, folder: &Path) -> Option<PathBuf> {
    let path = spec.relative_path();
    if path.as_os_str().is_empty() || !folder.ends_with(&path) {
        return None;
    }
    folder.ancestors().nth(path.iter().count()).map(Path::to_owned)
}

/// A spec that is used for `folder` whatever its `path` says.
fn standing_alone(context: &Context, spec: Spec, folder: &Path) -> Effective {
    let source_root = match root_by_path(&spec, folder) {
        // An artifact's paths are its own, and say nothing about the repository that it was cut from.
        Some(root) if !spec.is_from_artifact() => root,
        _ => context.index.root_of(folder),
    };
    Effective {
        files: spec.file().map(|file| vec![file.to_owned()]).unwrap_or_default(),
        spec: Arc::new(spec),
        placement: Placement { folder: folder.to_owned(), source_root },
        secrets: Vec::new(),
    }
}

fn from_file(context: &Context, path: &Path, folder: &Path) -> Result<Effective> {
    let file = context.loader.open_file(path)?;
    let documents = read_manifests(&file.text()?, Dialect::Manifest)?;
    let all: Vec<&Node> = documents.iter().filter(|node| is_kustomization(node)).collect();
    if all.is_empty() {
        let is_kustomize =
            documents.iter().any(|node| node.text_at(&["apiVersion"]).starts_with("kustomize.config.k8s.io/"));
        return Err(problem!("{} holds no Flux Kustomization", shown(&file.path))
            .help_if(is_kustomize.then_some("this is kustomize's own file: just give its folder")));
    }
    let is_meant = |spec: &Spec| match &context.request.pick {
        Some(pick) => pick.names(spec),
        None => all.len() == 1 || root_by_path(spec, folder).is_some(),
    };
    let meant: Vec<_> = all.iter().filter(|node| is_meant(&Spec::outline(node))).collect();
    if let [only] = meant.as_slice() {
        return Ok(standing_alone(context, Spec::read(only)?, folder));
    }
    let names: Vec<String> =
        all.iter().map(|node| Spec::outline(node)).map(|spec| format!("{}/{}", spec.namespace, spec.name)).collect();
    Err(problem!("{} holds the Flux Kustomizations {}", shown(&file.path), names.join(", "))
        .help("pick one with --kustomization NAME"))
}

fn from_repository(context: &Context, folder: &Path) -> Attempt<Option<Effective>> {
    let repository = context.repository_of(folder)?;
    let pick = context.request.pick.as_ref();
    // The namespace may come from a parent, so only the name can be told in advance.
    let is_wanted = |spec: &Spec, placement: &Placement| {
        placement.folder == folder && pick.is_none_or(|pick| pick.name == spec.name)
    };
    let mut found = search(context, &repository, Purpose::Spec(definition), &is_wanted)?;
    if let Some(pick) = pick {
        found.retain(|found| pick.names(&found.spec) && leads_through(context, pick, found, &repository));
    }
    let Some((first, others)) = found.split_first() else {
        refuse_if_hidden(context, &repository, folder)?;
        return Ok(None);
    };
    if others.iter().all(|other| render_alike(first, other)) {
        return Ok(Some(first.clone()));
    }
    Err(ambiguous(&found, folder, &repository.root).into())
}

/// Clusters that share a folder often say the same about it. But each has its own sources of variables.
fn render_alike(a: &Effective, b: &Effective) -> bool {
    let is_same_spec = a.spec.is_same_object(&b.spec) && a.spec.node == b.spec.node;
    let has_sources = a.spec.post_build.as_ref().is_some_and(|post_build| !post_build.sources.is_empty());
    let is_same_cluster = a.files.first() == b.files.first();
    is_same_spec && (!has_sources || is_same_cluster)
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
    let Some(broken) = repository.broken.iter().find(|broken| broken.file.text().lines().any(names_folder)) else {
        return Ok(());
    };
    // Reading it makes it an input, so that a watch sees it mended.
    let _ = context.loader.open_file(broken.file.path());
    Err(broken.error.clone().help("this file seems to hold the folder's Flux Kustomization; --no-flux goes without it"))
}

/// The user's word is evidence enough, whatever its source is.
fn named_in_cluster(context: &Context, pick: &Pick, folder: &Path) -> Attempt<Option<Effective>> {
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
fn from_cluster(context: &Context, folder: &Path) -> Attempt<Option<Effective>> {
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
        |spec: &Spec| !spec.is_from_artifact() && folder != root && root.join(spec.relative_path()) == folder;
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
    error.help("to go without a Flux Kustomization, give `--no-flux`")
}

fn the_only_one(context: &Context, outlines: Vec<Spec>, folder: &Path) -> Attempt<Option<Effective>> {
    if outlines.len() > 1 {
        let several: Vec<_> = outlines.into_iter().map(|spec| standing_alone(context, spec, folder)).collect();
        return Err(ambiguous(&several, folder, &context.root_of(folder)?).into());
    }
    let Some(only) = outlines.first() else { return Ok(None) };
    let answer = context.ask(&query_for(only))?;
    let Some(object) = answer.first() else { return Ok(None) };
    Ok(Some(standing_alone(context, Spec::read(object)?, folder)))
}

fn query_for(spec: &Spec) -> Query {
    Query::Kustomization { namespace: spec.namespace.clone(), name: spec.name.clone() }
}

fn ambiguous(candidates: &[Effective], folder: &Path, root: &Path) -> Diagnostic {
    let mut error = problem!("{} Flux Kustomizations build {}; pick one", candidates.len(), shown(folder));
    for candidate in candidates {
        let via = match telling_file(candidate, candidates) {
            Some(file) => format!("@{}", file.strip_prefix(root).unwrap_or(file).display()),
            None => String::new(),
        };
        error = error.help(format!("--kustomization {}/{}{via}", candidate.spec.namespace, candidate.spec.name));
    }
    error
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
    candidate.files.iter().find(|file| namesakes.iter().all(|other| !other.files.contains(file)))
}
