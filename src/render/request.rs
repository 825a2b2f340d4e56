//! What to render, and how.

use std::path::PathBuf;

use crate::flux::layering::Layering;
use crate::flux::{SourceRef, Spec, substitute};
use crate::kustomize;
use crate::source::{File, Network, Reach};
use crate::yaml::{Scalar, Text};

#[derive(Clone)]
pub struct Request {
    pub input: Input,
    pub spec: SpecChoice,
    pub pick: Option<Pick>,
    pub source_root: Option<PathBuf>,
    /// `None` leaves it to kustomize's default, or to the source root when there is a spec.
    pub reach: Option<Reach>,
    pub network: Network,
    pub variables: VariableFlags,
    pub kustomize: kustomize::Options,
    pub substitution: substitute::Options,
    pub layering: Layering,
    pub build_metadata: Vec<Scalar>,
    /// Decrypt even when no spec asks for it.
    pub decrypt: bool,
    pub rehash: bool,
    /// Whether the Flux Kustomizations among the objects are to be rendered next.
    pub recursive: bool,
    pub roll_unhashed: bool,
}

#[derive(Clone)]
pub enum Input {
    Folder(PathBuf),
    /// Objects that something else has rendered.
    Stream(File),
}

/// Where the Flux Kustomization comes from.
#[derive(Clone)]
pub enum SpecChoice {
    None,
    File(PathBuf),
    /// The repository; then the cluster, if `in_cluster` or if one is asked for by name.
    Search {
        in_cluster: bool,
    },
}

/// `[NAMESPACE/]NAME[@PATH]`
#[derive(Clone, Debug)]
pub struct Pick {
    pub namespace: Option<Text>,
    pub name: Text,
    /// A file, or a folder with a file, that defines it or one of its parents.
    pub via: Option<PathBuf>,
}

impl Pick {
    pub fn names(&self, spec: &Spec) -> bool {
        self.name == spec.name && self.namespace.as_ref().is_none_or(|namespace| *namespace == spec.namespace)
    }
}

/// In rising order of precedence, and all above the spec.
#[derive(Clone, Default)]
pub struct VariableFlags {
    pub sources: Vec<SourceRef>,
    pub vars_files: Vec<PathBuf>,
    pub env_files: Vec<PathBuf>,
    pub values: Vec<(Text, Text)>,
}
