//! From a folder and a Flux spec to the kustomization that Flux builds.
//!
//! Flux writes its spec into the folder's own file, in a copy of the source. Here that happens in
//! memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::source::{Archive, Placement, Source};
use super::spec::Spec;
use crate::diagnostic::{Code, Diagnostic, Result, problem, shown};
use crate::kustomize::{FILE_NAMES, Kustomization};
use crate::source::{Folder, Item, Kind, Loader, RepoUrl};
use crate::yaml::Scalar;
use crate::yaml::decode::Mode;

/// Where the spec's fields go.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layering {
    /// Into the folder's kustomization, as in Flux.
    #[default]
    InPlace,
    /// Into a kustomization of their own, which has the folder as its base.
    Overlay,
}

/// The outermost kustomization of a build.
pub struct Top {
    pub folder: Folder,
    pub kustomization: Kustomization,
    pub warnings: Vec<Diagnostic>,
}

/// The folder's kustomization as Flux reads it or, if it has none, one that lists its manifests.
pub fn own_or_scanned(loader: &Loader, placement: &Placement) -> Result<Top> {
    let archive = Archive::open(loader, &placement.source)?;
    let folder = archive.folder(&placement.path)?;
    let mut top = Top { kustomization: Kustomization::blank(&folder.path), folder, warnings: Vec::new() };
    if !placement.only.is_empty() {
        top.kustomization.resources = placement.only.iter().map(|name| entry(name)).collect();
        return Ok(top);
    }
    let has_own = Kustomization::exists_in(loader, &top.folder);
    if has_own {
        read_leniently(loader, &mut top)?;
    } else {
        let Scan { resources, links } = scan(&archive, &placement.path)?;
        top.kustomization.resources = resources.iter().map(|path| entry(path)).collect();
        for link in links {
            let warning = problem!("{} is not built: it is a symbolic link, which Flux's source lacks", shown(&link));
            top.warnings.push(warning.code(Code::IgnoredLink));
        }
    }
    let is_empty = !has_own && top.kustomization.resources.is_empty();
    top.warnings.extend(archive.warning_for_path(&placement.path, is_empty));
    Ok(top)
}

/// What Flux would list in a folder if it had no kustomization.
pub fn scanned_entries(loader: &Loader, placement: &Placement) -> Result<Vec<Scalar>> {
    let found = scan(&Archive::open(loader, &placement.source)?, &placement.path)?;
    Ok(found.resources.iter().map(|path| entry(path)).collect())
}

/// The manifests of a real folder that no Flux Kustomization builds, so that its links count too.
pub fn scanned_with_links(loader: &Loader, folder: &Path) -> Result<Kustomization> {
    let source = Source::folder(folder);
    let Scan { mut resources, links } = scan(&Archive::open(loader, &source)?, Path::new(""))?;
    let manifests = links.iter().filter(|link| is_manifest(link));
    resources.extend(manifests.filter_map(|link| link.strip_prefix(folder).ok()).map(Path::to_owned));
    resources.sort();
    let mut kustomization = Kustomization::blank(folder);
    kustomization.resources = resources.iter().map(|path| entry(path)).collect();
    Ok(kustomization)
}

fn entry(path: &Path) -> Scalar {
    Scalar::string(format!("./{}", path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
}

/// Flux decodes the file loosely and writes it back, which mends what kustomize would refuse.
fn read_leniently(loader: &Loader, top: &mut Top) -> Result<()> {
    let found = match Kustomization::find(loader, &top.folder, Mode::Strict) {
        Ok(found) => found,
        Err(error) => {
            let found = Kustomization::find(loader, &top.folder, Mode::Lenient)?;
            let help = "Flux drops an unknown field here and makes a string of a number, but `kustomize build` refuses the file";
            top.warnings.push(
                Diagnostic::new(&error.message)
                    .at(&error.mark)
                    .code(Code::LenientKustomization)
                    .help_if(error.help.first())
                    .help(help),
            );
            found
        }
    };
    if let Some(own) = found {
        top.kustomization = own;
    }
    Ok(())
}

#[derive(Default)]
struct Scan {
    /// From the folder that is scanned.
    resources: Vec<PathBuf>,
    /// The real paths of the symbolic links that would have counted.
    links: Vec<PathBuf>,
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml")
}

/// The YAML files below `top`, and in their place any folder that has a kustomization.
fn scan(archive: &Archive<'_>, top: &Path) -> Result<Scan> {
    let mut found = Scan::default();
    let mut waiting = vec![top.to_owned()];
    while let Some(folder) = waiting.pop() {
        let contents = archive.contents(&folder)?;
        let has_file =
            |name: &&str| matches!(contents.items.get(&folder.join(name)), Some(Item::File(_) | Item::Made(_)));
        if folder != top && FILE_NAMES.iter().any(has_file) {
            found.resources.push(folder);
            continue;
        }
        for (path, item) in contents.items {
            match item {
                Item::Folder(_) => waiting.push(path),
                Item::File(_) | Item::Made(_) if !is_manifest(&path) => {}
                Item::File(_) | Item::Made(_) | Item::Unavailable(_) => found.resources.push(path),
            }
        }
        for link in contents.links {
            let Some(leads_to) = archive.loader.tracker.locate(&link).ok().map(|found| found.kind) else { continue };
            if leads_to == Kind::Folder || (leads_to == Kind::File && is_manifest(&link)) {
                found.links.push(link);
            }
        }
    }
    found.resources = found.resources.iter().map(|path| path.strip_prefix(top).unwrap_or(path).to_owned()).collect();
    found.resources.sort();
    Ok(found)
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
        Layering::Overlay => Kustomization::on_top_of(Arc::new(own)),
    };
    // Flux does this so that kustomize will not call the file empty.
    if layering == Layering::InPlace && result.resources.is_empty() && Kustomization::exists_in(loader, folder) {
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
            return Err(problem!("a component of a Flux Kustomization is a relative path")
                .code(Code::InvalidSpec)
                .at(&component.mark));
        }
        let is_missing = || loader.kind(folder, &component.text) == Kind::Missing;
        if spec.ignore_missing_components && is_missing() {
            continue;
        }
        result.components.push(component.clone());
    }
    for image in &spec.images {
        match result.images.iter_mut().find(|known| known.name == image.name) {
            Some(known) => known.merge(image),
            None => result.images.push(image.clone()),
        }
    }
    Ok(result)
}
