//! kustomize 5.8.1, implemented here: from a folder to the objects that `kustomize build` prints.
//!
//! `layer` gathers the objects of each kustomization and runs its transformers; `finish` then adds
//! the name suffixes, follows references and puts the objects in order.

mod cache;
mod field;
mod finish;
mod generate;
mod kustomization;
mod layer;
mod object;
mod patch;
mod plugin;
mod select;
#[cfg(test)]
mod tests;
mod transform;

use std::rc::Rc;
use std::sync::Arc;

pub use cache::{Cache, Memo, Retention};
pub use field::config::{Config, pod_spec_path};
pub use generate::{env_file, hash, wrapped_base64};
pub use kustomization::{FILE_NAMES, Kustomization};
pub use object::Object;
pub use object::duplicates::Duplicates;
pub use object::id::{Gvk, Id};
pub use object::manifest::read_manifests;
pub use object::set::ObjectSet;
pub use patch::schema::Schema;
pub use select::Selector;
pub use transform::{Image, PatchSource};

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{File, Folder, Loader};

#[derive(Clone, Default)]
pub struct Options {
    pub duplicates: Duplicates,
    /// The program that renders `helmCharts`, when they are allowed.
    pub helm: Option<String>,
    pub enable_exec: bool,
    /// Pass over remote resources and those that fail. This is for a build that is only searched,
    /// where one broken file must not hide the others.
    pub partial: bool,
    pub decryptor: Option<Arc<dyn Decryptor>>,
}

/// Opens the files that Flux decrypts before it runs kustomize.
pub trait Decryptor: Send + Sync {
    /// The plain text of `file`, or `file` itself if it is not encrypted. `name` is the generator's
    /// key for it, or its path, and tells the format.
    fn decrypt(&self, file: File, name: &str, role: FileRole) -> Result<File>;
}

#[derive(Clone, Copy)]
pub enum FileRole {
    Env,
    Other,
}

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
    kustomization: &Rc<Kustomization>,
) -> Result<Built> {
    cache.begin();
    let mut builder = layer::Builder::new(loader, options, cache, kustomization);
    let layer = builder.root(folder, kustomization)?;
    let (mut warnings, skipped) = (builder.warnings, builder.skipped);
    let config = layer.config.clone().unwrap_or_else(|| Arc::clone(Config::defaults()));
    let objects = finish::finish(layer, &config, kustomization, &mut cache.finishing, &mut warnings)?;
    cache.forget_unused();
    Ok(Built { objects, config, warnings, skipped })
}
