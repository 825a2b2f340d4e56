//! What the repository says that a source of variables is.

use std::path::{Path, PathBuf};

use super::search::{Purpose, build_partly, search};
use crate::diagnostic::{Result, problem};
use crate::flux::{Placement, Repository, Spec};
use crate::kustomize::read_manifests;
use crate::render::context::Context;
use crate::render::query::{Attempt, catch};
use crate::render::request::Input;
use crate::render::variables::WantedSource;
use crate::source::shared_depth;
use crate::yaml::{Dialect, Node};

struct Definition {
    object: Node,
    /// The file that tells which cluster it belongs to.
    cluster_file: PathBuf,
}

/// The source as some Kustomization of the repository renders it, or else as its file has it.
pub fn definition(context: &Context, wanted: &WantedSource) -> Attempt<Option<Node>> {
    let (Input::Folder(folder), Some(user)) = (&context.request.input, wanted.user) else { return Ok(None) };
    context.refresh_layout();
    let repository = context.repository_of(&context.loader.locate(folder)?.real)?;
    let files = repository.files_defining(wanted.source.kind, &wanted.source.name);
    if files.is_empty() {
        return Ok(None);
    }
    let mut found = as_rendered(context, &repository, &files, wanted)?;
    if found.is_empty() {
        found = as_written(context, &files, wanted)?;
    }

    // With several clusters in one repository, ours is the one whose files are nearest.
    let near = user.files.first().map_or(Path::new(""), PathBuf::as_path);
    let nearness = |definition: &Definition| shared_depth(&definition.cluster_file, near);
    let Some(nearest) = found.iter().map(nearness).max() else { return Ok(None) };
    found.retain(|definition| nearness(definition) == nearest);

    if found.iter().any(|other| !has_same_data(&other.object, &found[0].object)) {
        let mut error = problem!("the repository has {} different definitions of {}", found.len(), wanted.query());
        for definition in &found {
            error = error.also("defined", definition.object.mark());
        }
        return Err(error.at(&wanted.source.mark).help("pick one with --vars-file").into());
    }
    Ok(found.pop().map(|definition| definition.object))
}

fn has_same_data(a: &Node, b: &Node) -> bool {
    ["data", "stringData"].iter().all(|field| a.get(field) == b.get(field))
}

/// From the builds of the Kustomizations that include any of `files`.
fn as_rendered(
    context: &Context,
    repository: &Repository,
    files: &[PathBuf],
    wanted: &WantedSource,
) -> Attempt<Vec<Definition>> {
    let includes_file = |spec: &Spec, placement: &Placement| repository.reaches(spec, &placement.folder, files);
    let providers = catch(search(context, repository, Purpose::Definition, &includes_file))?.unwrap_or_default();
    let mut found = Vec::new();
    for provider in providers {
        let Ok(built) = build_partly(context, &provider, Purpose::Definition) else { continue };
        for object in built.objects.iter().filter(|object| wanted.is(&object.node)) {
            found.push(Definition { object: object.node.clone(), cluster_file: provider.files[0].clone() });
        }
    }
    Ok(found)
}

fn as_written(context: &Context, files: &[PathBuf], wanted: &WantedSource) -> Result<Vec<Definition>> {
    let mut found = Vec::new();
    let mut broken = None;
    for file in files {
        match read_manifests(&context.loader.open_file(file)?.text()?, Dialect::Manifest) {
            Ok(objects) => {
                let matching = objects.into_iter().filter(|object| wanted.is(object));
                found.extend(matching.map(|object| Definition { object, cluster_file: file.clone() }));
            }
            Err(error) => broken = Some(error),
        }
    }
    if found.is_empty()
        && !wanted.source.optional
        && let Some(error) = broken
    {
        return Err(error.help(format!("this file seems to define {}", wanted.query())));
    }
    Ok(found)
}
