//! kustomize 5.8.1, implemented here: from a folder to the objects that `kustomize build` prints.
//!
//! `builder` gathers the objects of each kustomization and runs its transformers; `finish` then adds
//! the name suffixes, follows references and puts the objects in order.

mod builder;
mod cache;
mod field;
mod finish;
mod generate;
mod kustomization;
mod layer;
mod memo;
mod object;
mod on_top;
mod options;
mod patch;
mod plugin;
mod select;
mod site;
#[cfg(test)]
mod tests;
mod transform;

use std::sync::Arc;

pub use cache::Cache;
pub use field::config::{Config, pod_spec_path};
pub use generate::{env_file, hash, wrapped_base64};
pub use kustomization::{FILE_NAMES, Kustomization};
pub use memo::{LEAST_OBJECTS_FOR_A_THREAD, Memo, Retention};
pub use object::Object;
pub use object::duplicates::Duplicates;
pub use object::id::{Gvk, Id};
pub use object::manifest::{SharedManifests, read_manifests};
pub use object::set::{ObjectSet, Positions};
pub use object::trail::{Cause, Stage, State};
pub use on_top::{image_names, set_image, set_namespace};
pub use options::{Decryptor, FileRole, Options};
pub use patch::schema::{Position, Schema};
pub use select::Selector;
pub use transform::{Image, PatchSource};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::{Folder, Loader};

/// The result of a build. The objects are normalized, and each scalar that holds the name of a
/// suffixed object is linked to it.
#[derive(Clone)]
pub struct Built {
    pub objects: Vec<Object>,
    pub config: Arc<Config>,
    pub warnings: Vec<Diagnostic>,
    /// Why resources are missing from a [`partial`](Options::partial) build.
    pub skipped: Vec<Diagnostic>,
}

pub fn build(
    loader: &Loader,
    options: &Options,
    cache: &mut Cache,
    folder: &Folder,
    kustomization: &Arc<Kustomization>,
) -> Result<Built> {
    run_build(loader, options, cache, folder, kustomization).map_err(|error| error.code(Code::BuildFailed))
}

fn run_build(
    loader: &Loader,
    options: &Options,
    cache: &mut Cache,
    folder: &Folder,
    kustomization: &Arc<Kustomization>,
) -> Result<Built> {
    cache.begin();
    let mut builder = builder::Builder::new(loader, options, cache, kustomization);
    let layer = builder.root(folder, kustomization)?;
    let builder::Builder { mut warnings, skipped, .. } = builder;
    let config = layer.config.clone().unwrap_or_else(|| Arc::clone(Config::defaults()));
    let objects = finish::finish(layer, &config, kustomization, options, &mut cache.finishing, &mut warnings)?;
    cache.forget_unused();
    Ok(Built { objects, config, warnings, skipped })
}
