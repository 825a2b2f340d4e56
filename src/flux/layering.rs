//! From a folder and a Flux spec to the kustomization that Flux builds.
//!
//! Flux writes its spec into the folder's own file, in a copy of the source. Here that happens in
//! memory.

use std::path::Path;
use std::rc::Rc;

use super::source_ignore::SourceIgnore;
use super::spec::Spec;
use crate::diagnostic::{Result, problem, shown};
use crate::kustomize::{Image, Kustomization};
use crate::limits;
use crate::source::{FileType, Folder, Kind, Loader, Reach, RepoUrl};
use crate::yaml::Scalar;

/// Where the spec's fields go.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layering {
    /// Into the folder's kustomization, as in Flux.
    #[default]
    InPlace,
    /// Into a kustomization of their own, which has the folder as its base.
    Overlay,
}

/// The folder's kustomization or, if it has none, one that lists its manifests.
pub fn own_or_scanned(loader: &Loader, folder: &Folder) -> Result<Kustomization> {
    if let Some(own) = Kustomization::find(loader, folder)? {
        return Ok(own);
    }
    let root = if let Reach::Source(root) = &folder.reach { root } else { &folder.path };
    let mut kustomization = Kustomization::blank(&folder.path);
    scan(loader, &mut SourceIgnore::new(loader, root), &folder.path, ".", &mut kustomization.resources)?;
    Ok(kustomization)
}

/// Lists the YAML files below `folder`, and in their place any folder that has a kustomization.
fn scan(
    loader: &Loader,
    ignore: &mut SourceIgnore<'_>,
    folder: &Path,
    prefix: &str,
    found: &mut Vec<Scalar>,
) -> Result<()> {
    if prefix.matches('/').count() > limits::BASE_DEPTH {
        return Err(problem!("{} is nested more than {} folders deep", shown(folder), limits::BASE_DEPTH));
    }
    let listing = loader.tracker.list(folder).map_err(|why| problem!("cannot list {}: {why}", shown(folder)))?;
    for name in listing.iter().map(|listed| &listed.name) {
        let path = folder.join(name);
        let entry = format!("{prefix}/{}", name.to_string_lossy());
        let is_folder = loader.tracker.kind(&path) == Kind::Folder;
        let file_type = if is_folder { FileType::Folder } else { FileType::File };
        let is_manifest = || {
            path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml")
                && loader.tracker.resolve(folder, Path::new(name)).kind != Kind::Missing
        };
        if !(is_folder || is_manifest()) || ignore.excludes(&path, file_type) {
            continue;
        }
        if is_folder && !Kustomization::exists_in(loader, &path) {
            scan(loader, ignore, &path, &entry, found)?;
        } else {
            found.push(Scalar::string(entry));
        }
    }
    Ok(())
}

/// The folder's `own` kustomization, with the spec's fields put into it or on top of it.
pub fn with_spec(
    loader: &Loader,
    folder: &Folder,
    own: Kustomization,
    spec: &Spec,
    layering: Layering,
) -> Result<Kustomization> {
    let mut result = match layering {
        Layering::InPlace => own,
        Layering::Overlay => Kustomization::on_top_of(Rc::new(own)),
    };
    // Flux does this so that kustomize will not call the file empty.
    if layering == Layering::InPlace
        && result.resources.is_empty()
        && loader.tracker.kind(&result.path) != Kind::Missing
    {
        result.build_metadata = vec![Scalar::string("originAnnotations")];
    }
    for (field, given) in [
        (&mut result.namespace, &spec.target_namespace),
        (&mut result.name_prefix, &spec.name_prefix),
        (&mut result.name_suffix, &spec.name_suffix),
    ] {
        if !given.text.is_empty() {
            *field = given.clone();
        }
    }
    if !spec.build_metadata.is_empty() {
        result.build_metadata = spec.build_metadata.clone();
    }
    for mut patch in spec.patches.iter().cloned() {
        patch.from_flux = layering == Layering::InPlace;
        result.patches.push(patch);
    }
    for component in &spec.components {
        if Path::new(&component.text).is_absolute() || RepoUrl::parse(&component.text).is_some() {
            return Err(problem!("a component of a Flux Kustomization is a relative path").at(&component.mark));
        }
        let is_missing = || loader.tracker.resolve(&folder.path, Path::new(&component.text)).kind == Kind::Missing;
        if spec.ignore_missing_components && is_missing() {
            continue;
        }
        result.components.push(component.clone());
    }
    for image in &spec.images {
        merge_image(&mut result.images, image);
    }
    Ok(result)
}

/// Flux merges images by name, and takes the tag and the digest as one.
fn merge_image(images: &mut Vec<Image>, image: &Image) {
    let Some(known) = images.iter_mut().find(|known| known.name == image.name) else {
        images.push(image.clone());
        return;
    };
    if !image.new_name.is_empty() {
        known.new_name = image.new_name.clone();
    }
    if !image.new_tag.is_empty() || !image.digest.is_empty() {
        known.new_tag = image.new_tag.clone();
        known.digest = image.digest.clone();
    }
}
