//! Which Flux Kustomization a folder is rendered with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::{Attempt, Context, Query};
use super::request::{Pick, SpecChoice};
use super::tree::{self, Effective};
use crate::diagnostic::{Diagnostic, Result, problem, shown};
use crate::flux::{FLUX_NAMESPACE, Placement, Repository, Spec, is_kustomization, layering};
use crate::kustomize::{Kustomization, read_manifests};
use crate::source::{Folder, Kind, Network, Reach, clean};
use crate::yaml::Dialect;

/// `None` when the folder is plain kustomize.
pub fn choose(context: &Context, folder: &Path) -> Attempt<Option<Effective>> {
    let (request, pick) = (&context.request, context.request.pick.as_ref());
    let chosen = match &request.spec {
        SpecChoice::None => None,
        SpecChoice::File(path) => Some(from_file(context, path, folder)?),
        SpecChoice::Search { in_cluster } => match from_repository(context, folder)? {
            None if (*in_cluster || pick.is_some()) && request.network == Network::Online => {
                from_cluster(context, folder)?
            }
            found => found,
        },
    };
    match (chosen, pick) {
        (None, Some(pick)) => Err(problem!("there is no Flux Kustomization {} for {}", pick.name, shown(folder))
            .help("give its file with --kustomization-file")
            .into()),
        (Some(mut chosen), _) if request.source_root.is_some() => {
            chosen.placement.source_root = root_of(context, folder)?;
            Ok(Some(chosen))
        }
        (chosen, _) => Ok(chosen),
    }
}

/// The top of the repository: `--source-root`, or else as it can be found.
pub fn root_of(context: &Context, folder: &Path) -> Result<PathBuf> {
    match &context.request.source_root {
        Some(root) => Ok(context.loader.open_folder(root, Reach::Anywhere)?.path.to_path_buf()),
        None => Ok(context.index.root_of(folder)),
    }
}

/// `folder` less the spec's `path`, if it ends with that.
fn root_by_path(spec: &Spec, folder: &Path) -> Option<PathBuf> {
    let path = spec.relative_path();
    folder.ends_with(&path).then(|| folder.ancestors().nth(path.iter().count())).flatten().map(Path::to_owned)
}

/// A spec that is used for `folder` whatever its `path` says.
fn standing_alone(context: &Context, spec: Spec, folder: &Path) -> Effective {
    // An artifact's paths are its own, and say nothing about the repository that it was cut from.
    let by_path = root_by_path(&spec, folder).filter(|root| spec.source_kind != "ExternalArtifact" && root != folder);
    let placement =
        Placement { folder: folder.to_owned(), source_root: by_path.unwrap_or_else(|| context.index.root_of(folder)) };
    Effective {
        files: spec.file().map(Path::to_owned).into_iter().collect(),
        spec: Arc::new(spec),
        placement,
        secrets: Vec::new(),
    }
}

fn from_file(context: &Context, path: &Path, folder: &Path) -> Result<Effective> {
    let file = context.loader.open_file(path)?;
    let nodes = read_manifests(&file.text()?, Dialect::Manifest)?;
    let mut specs: Vec<_> =
        nodes.iter().filter(|node| is_kustomization(node)).map(|node| (Spec::outline(node), node)).collect();
    let names =
        specs.iter().map(|(spec, _)| format!("{}/{}", spec.namespace, spec.name)).collect::<Vec<_>>().join(", ");
    match &context.request.pick {
        _ if specs.is_empty() => {
            let is_kustomize =
                nodes.iter().any(|node| node.text_at(&["apiVersion"]).starts_with("kustomize.config.k8s.io/"));
            return Err(problem!("{} holds no Flux Kustomization", shown(&file.path))
                .help_if(is_kustomize.then_some("this is kustomize's own file: just give its folder")));
        }
        Some(pick) => specs.retain(|(spec, _)| pick.names(spec)),
        None if specs.len() > 1 => {
            specs.retain(|(spec, _)| root_by_path(spec, folder).is_some_and(|root| root != folder))
        }
        None => {}
    }
    match specs.as_slice() {
        [(_, node)] => Ok(standing_alone(context, Spec::read(node)?, folder)),
        _ => Err(problem!("{} holds the Flux Kustomizations {names}", shown(&file.path))
            .help("pick one with --kustomization NAME")),
    }
}

fn from_repository(context: &Context, folder: &Path) -> Attempt<Option<Effective>> {
    let repository = context.index.repository(&root_of(context, folder)?);
    let pick = context.request.pick.as_ref();
    let mut found = tree::find(context, &repository, &|spec, placement| {
        placement.folder == folder && pick.is_none_or(|pick| pick.name == spec.name)
    })?;
    found.retain(|found| {
        pick.is_none_or(|pick| pick.names(&found.spec) && leads_through(context, pick, found, &repository))
    });
    if found.is_empty() {
        refuse_if_hidden(context, &repository, folder)?;
    }
    // Clusters that share a folder often say the same about it.
    let is_same = |a: &Effective, b: &Effective| a.spec.is_same_object(&b.spec) && a.spec.node == b.spec.node;
    let needs_no_cluster =
        |found: &Effective| found.spec.post_build.as_ref().is_none_or(|post_build| post_build.sources.is_empty());
    match found.as_slice() {
        [] => Ok(None),
        [first, rest @ ..]
            if rest.iter().all(|other| {
                is_same(first, other) && (needs_no_cluster(first) || other.files.first() == first.files.first())
            }) =>
        {
            Ok(Some(first.clone()))
        }
        several => Err(ambiguous(several, folder, Some(&repository)).into()),
    }
}

fn leads_through(context: &Context, pick: &Pick, found: &Effective, repository: &Repository) -> bool {
    pick.via.as_ref().is_none_or(|via| {
        let places = [Some(repository.root.join(via)), context.index.real_path(via)];
        found.files.iter().any(|file| places.iter().flatten().any(|place| file.starts_with(place)))
    })
}

/// A broken file that names the folder may hold its Kustomization. To go on without that would
/// send other objects, perhaps to another namespace.
fn refuse_if_hidden(context: &Context, repository: &Repository, folder: &Path) -> Result<()> {
    let relative = folder.strip_prefix(&repository.root).unwrap_or(folder);
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    let ending = parts[parts.len().saturating_sub(2)..].join("/");
    let names_folder =
        |line: &str| line.contains("path") && line.trim_end_matches([' ', '/', '"', '\'']).ends_with(&ending);
    let Some(error) = repository
        .broken
        .iter()
        .find(|broken| !ending.is_empty() && broken.file.text().lines().any(names_folder))
        .map(|broken| &broken.error)
    else {
        return Ok(());
    };
    // Reading it makes it an input, so that a watch sees it mended.
    let _ = error.mark.as_ref().map(|mark| context.loader.open_file(mark.path()));
    Err(error.clone().help("this file seems to hold the folder's Flux Kustomization; --no-flux goes without it"))
}

fn from_cluster(context: &Context, folder: &Path) -> Attempt<Option<Effective>> {
    let pick = context.request.pick.as_ref();
    let mut candidates: Vec<Spec> = match pick {
        Some(Pick { namespace: Some(_), .. }) => Vec::new(),
        _ => context.ask(&Query::Kustomizations)?.iter().map(Spec::outline).collect(),
    };
    let root = root_of(context, folder)?;
    candidates.retain(|spec| {
        pick.map_or_else(
            || spec.source_kind != "ExternalArtifact" && folder != root && root.join(spec.relative_path()) == folder,
            |pick| pick.names(spec),
        )
    });
    let (namespace, name) = match (candidates.as_slice(), pick) {
        ([], None) => return Ok(None),
        ([], Some(pick)) => (pick.namespace.clone().unwrap_or(FLUX_NAMESPACE.into()), pick.name.clone()),
        ([one], _) => (one.namespace.clone(), one.name.clone()),
        _ => {
            return Err(ambiguous(
                &candidates.into_iter().map(|spec| standing_alone(context, spec, folder)).collect::<Vec<_>>(),
                folder,
                None,
            )
            .into());
        }
    };
    let answer = context.ask(&Query::Kustomization { namespace, name })?;
    Ok(answer.first().map(Spec::read).transpose()?.map(|spec| standing_alone(context, spec, folder)))
}

fn ambiguous(candidates: &[Effective], folder: &Path, repository: Option<&Repository>) -> Diagnostic {
    let error = problem!("{} Flux Kustomizations build {}; pick one", candidates.len(), shown(folder));
    candidates.iter().fold(error, |error, candidate| {
        let namesakes: Vec<_> = candidates
            .iter()
            .filter(|other| other.spec.is_same_object(&candidate.spec) && !std::ptr::eq(*other, candidate))
            .collect();
        let own_file = candidate
            .files
            .iter()
            .find(|file| namesakes.iter().all(|other| !other.files.contains(file)))
            .filter(|_| !namesakes.is_empty());
        let via = own_file
            .zip(repository)
            .map(|(file, repository)| format!("@{}", file.strip_prefix(&repository.root).unwrap_or(file).display()));
        error.help(format!(
            "--kustomization {}/{}{}",
            candidate.spec.namespace,
            candidate.spec.name,
            via.unwrap_or_default()
        ))
    })
}

/// A folder that has no kustomization and no spec, scanned as Flux would scan it. One that holds
/// Flux Kustomizations or other kustomizations is more likely the wrong folder than a wish for all.
pub fn plain_manifests(context: &Context, folder: &Folder) -> Result<Kustomization> {
    let (error, request) = (problem!("{} has no kustomization.yaml", shown(&folder.path)), &context.request);
    let leads = leads(context, &folder.path);
    if matches!(request.spec, SpecChoice::None) || !leads.is_empty() && !request.recursive {
        return Err(leads.into_iter().fold(error, Diagnostic::help));
    }
    let scanned = layering::own_or_scanned(&context.loader, folder).map_err(|why| why.while_doing(&error.message))?;
    let mut entries = scanned.resources.iter().map(|entry| clean(&folder.path.join(&entry.text)));
    match entries.find(|path| context.loader.tracker.kind(path) == Kind::Folder) {
        Some(inner) if !request.recursive => Err(error.help(format!("there is one in {}", shown(&inner)))),
        _ if scanned.resources.is_empty() => Err(error.help("it has no other YAML file either")),
        _ => Ok(scanned),
    }
}

/// Where the Kustomizations lead whose files are in `folder`.
pub fn leads(context: &Context, folder: &Path) -> Vec<String> {
    let Some(repository) = context.index.first() else { return Vec::new() };
    let lead = |spec: &Spec| {
        let place = repository.place(spec, folder).map_or_else(
            || format!("{}, which is not in this repository", spec.path.text),
            |place| shown(&place.folder),
        );
        format!("this folder holds the Flux Kustomization {}, whose path leads to {place}", spec.name)
    };
    repository.declared.iter().filter(|spec| spec.file().and_then(Path::parent) == Some(folder)).map(lead).collect()
}

/// Whether a folder can be built without a spec.
pub fn has_kustomization(context: &Context, folder: &Path) -> bool {
    Kustomization::exists_in(&context.loader, folder)
}
