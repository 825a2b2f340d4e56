//! What the caller of a build allows and supplies.

use std::path::PathBuf;
use std::sync::Arc;

use super::object::duplicates::Duplicates;
use super::object::manifest::SharedManifests;
use crate::diagnostic::Result;
use crate::source::File;

#[derive(Clone, Default)]
pub struct Options {
    pub duplicates: Duplicates,
    /// The program that renders `helmCharts`, when they are allowed.
    pub helm: Option<String>,
    pub enable_exec: bool,
    /// Pass over remote resources and those that fail. This is for a build that is only searched,
    /// where one broken file must not hide the others.
    pub partial: bool,
    /// A real folder. The objects that come from it, or through a kustomization in it, are marked.
    pub share: Option<PathBuf>,
    /// Give each object a trail of the states that it goes through.
    pub keeps_trails: bool,
    pub manifests: Option<Arc<SharedManifests>>,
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
