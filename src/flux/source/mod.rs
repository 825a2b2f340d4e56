//! A Flux source as a view of local files: what its archive would hold, and where each file is from.
//!
//! A [`Source`] only describes that. An [`Archive`] is a look at it, through some loader.

mod archive;
mod artifact;
mod exclusions;
mod extract;
mod generator;
mod merge;
mod pattern;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub use archive::{Archive, LeftOutFiles};
pub use artifact::Artifact;
use artifact::CopyOperation;
pub use extract::files as unpacked;
pub use generator::{Generator, is_generator};

use crate::diagnostic::{Mark, Result};
use crate::source::{Loader, clean};
use crate::yaml::{Node, Text};

/// The kinds that fetch their files from somewhere.
pub const FETCHED_KINDS: [&str; 3] = ["GitRepository", "OCIRepository", "Bucket"];
pub const ARTIFACT_KIND: &str = "ExternalArtifact";

/// What a `sourceRef` says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceName {
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
}

pub enum Source {
    Fetched(Fetched),
    Artifact(Artifact),
}

/// A GitRepository, OCIRepository or Bucket whose files are those of a local folder.
#[derive(Default)]
pub struct Fetched {
    /// Real.
    pub top: PathBuf,
    /// `spec.ignore`
    pub ignore: Text,
    /// `spec.sparseCheckout`
    pub sparse: Vec<Text>,
    pub includes: Vec<Include>,
}

pub struct Include {
    /// `Err` says why its files are not at hand.
    pub source: Result<Arc<Source>, String>,
    pub from: PathBuf,
    pub to: PathBuf,
    pub mark: Option<Mark>,
}

/// Where a Kustomization's `path` leads.
#[derive(Clone)]
pub struct Placement {
    /// The real folder that is built. In an artifact, it is the one that was copied there.
    pub folder: PathBuf,
    pub source: Arc<Source>,
    /// From the top of the source.
    pub path: PathBuf,
    /// If not empty, these files of the folder are built, and nothing else of it.
    pub only: Vec<PathBuf>,
}

impl SourceName {
    /// `namespace` is that of the object that has the reference.
    pub fn read(reference: &Node, namespace: &str) -> Self {
        let written = reference.text_at(&["namespace"]);
        Self {
            kind: reference.text_at(&["kind"]).into(),
            namespace: if written.is_empty() { namespace } else { written }.into(),
            name: reference.text_at(&["name"]).into(),
        }
    }

    pub fn is_artifact(&self) -> bool {
        self.kind == ARTIFACT_KIND
    }

    /// As `--local-sources` has it.
    pub fn as_flag(&self) -> String {
        format!("{}/{}/{}", self.kind, self.namespace, self.name)
    }
}

impl std::fmt::Display for SourceName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}

impl Source {
    /// A source of which nothing is known but its real folder.
    pub fn folder(top: &Path) -> Arc<Self> {
        Arc::new(Self::Fetched(Fetched { top: top.to_owned(), ..Fetched::default() }))
    }

    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fetched(a), Self::Fetched(b)) => {
                let places = |fetched: &Fetched| {
                    Vec::from_iter(fetched.includes.iter().map(|include| (include.from.clone(), include.to.clone())))
                };
                a.top == b.top && a.ignore == b.ignore && a.sparse == b.sparse && places(a) == places(b)
            }
            (Self::Artifact(a), Self::Artifact(b)) => {
                let is_like = |(a, b): (&CopyOperation, &CopyOperation)| {
                    a.from == b.from
                        && a.to == b.to
                        && a.exclude == b.exclude
                        && a.strategy == b.strategy
                        && a.source.is_like(&b.source)
                };
                a.copies.len() == b.copies.len() && a.copies.iter().zip(&b.copies).all(is_like)
            }
            _ => false,
        }
    }

    /// Whether its object says anything about which files it has.
    pub fn has_own_rules(&self) -> bool {
        match self {
            Self::Fetched(fetched) => {
                !(fetched.ignore.is_empty() && fetched.sparse.is_empty() && fetched.includes.is_empty())
            }
            Self::Artifact(_) => true,
        }
    }
}

impl Placement {
    pub fn new(loader: &Loader, source: Arc<Source>, path: PathBuf) -> Result<Self> {
        let archive = Archive::open(loader, &source)?;
        let folder = archive.copied_folder(&path)?;
        Ok(Self { folder, source, path, only: Vec::new() })
    }

    /// Whether the same files are found at both.
    pub fn is_like(&self, other: &Self) -> bool {
        self.path == other.path && self.only == other.only && self.source.is_like(&other.source)
    }

    /// The real folder `folder`, whatever any `path` says, in a source that is the real folder `top`.
    pub fn of_folder(folder: &Path, top: &Path) -> Self {
        let path = folder.strip_prefix(top).unwrap_or(folder).to_owned();
        Self { folder: folder.to_owned(), source: Source::folder(top), path, only: Vec::new() }
    }
}

/// A path from the top of a source. Flux keeps it inside, whatever `..` it has.
pub fn inner_path(written: &str) -> PathBuf {
    let path = clean(&Path::new("/").join(written));
    path.components().filter(|part| matches!(part, Component::Normal(_))).collect()
}
