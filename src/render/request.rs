//! What to render, and how.

use std::path::PathBuf;

use super::twins::Reuse;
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
    pub goal: Goal,
    pub variables: VariableFlags,
    pub kustomize: kustomize::Options,
    pub substitution: substitute::Options,
    pub layering: Layering,
    pub build_metadata: Vec<Scalar>,
    pub decryption: Decryption,
    pub outside_sources: OutsideSources,
    pub rehash: bool,
    /// Whether the Flux Kustomizations among the objects are to be rendered next.
    pub is_recursive: bool,
    pub local_sources: Vec<LocalSource>,
    /// Skip the children of a suspended Kustomization, which it would not create in a new cluster.
    pub stops_at_suspended: bool,
    pub renders_charts: bool,
    pub roll_unhashed: bool,
    /// Add the labels by which Flux names each object's Kustomization.
    pub owner_labels: bool,
    pub overrides: Overrides,
    pub reuse: Reuse,
}

/// Changes to the finished objects.
#[derive(Clone, Default)]
pub struct Overrides {
    /// These win over the files.
    pub images: Vec<ImageOverride>,
    pub image_files: Vec<PathBuf>,
    pub namespace: Option<Text>,
}

#[derive(Clone)]
pub struct ImageOverride {
    pub name: Scalar,
    pub reference: Text,
}

impl ImageOverride {
    /// `None` unless each is one word.
    pub fn new(name: &Scalar, reference: &str) -> Option<Self> {
        let words = [name.text.trim(), reference.trim()];
        let is_word = |text: &&str| !text.is_empty() && !text.contains(char::is_whitespace);
        let [text, reference] = words;
        words
            .iter()
            .all(is_word)
            .then(|| Self { name: Scalar::string(text).at(name.mark.as_ref()), reference: reference.into() })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Decryption {
    AsInSpec,
    /// Even when no spec asks for it.
    Always,
    /// What a spec asks to decrypt gets placeholders.
    Never,
}

/// What comes of a source of variables that the repository does not define.
#[derive(Clone, Copy, PartialEq)]
pub enum OutsideSources {
    FromCluster,
    Missing,
    Placeholders,
}

impl Request {
    pub fn decrypts(&self, spec: Option<&Spec>) -> bool {
        self.decryption == Decryption::Always || spec.is_some_and(|spec| spec.decrypts)
    }

    pub fn asks_cluster(&self) -> bool {
        self.outside_sources == OutsideSources::FromCluster
    }

    pub fn may_have_placeholders(&self) -> bool {
        self.decryption == Decryption::Never || self.outside_sources == OutsideSources::Placeholders
    }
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
    Search(SearchScope),
}

/// Where a Flux Kustomization is looked for, in order.
#[derive(Clone, Copy, PartialEq)]
pub enum SearchScope {
    /// One that is asked for by name is looked for in the cluster all the same.
    Repository,
    RepositoryAndCluster,
}

/// What the objects are rendered for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Print,
    /// So there is a cluster to ask about their kinds.
    Apply,
}

/// A folder that stands for a Flux source.
#[derive(Clone)]
pub struct LocalSource {
    /// `KIND/NAMESPACE/NAME`
    pub source: String,
    pub folder: PathBuf,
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

impl VariableFlags {
    pub fn are_given(&self) -> bool {
        !(self.sources.is_empty() && self.vars_files.is_empty() && self.env_files.is_empty() && self.values.is_empty())
    }
}
