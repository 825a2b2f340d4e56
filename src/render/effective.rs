//! A Flux Kustomization as it reaches the cluster: after its parents have given it a namespace,
//! patched it and substituted in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::flux::{Placement, Spec};
use crate::yaml::{Scalar, Text};

#[derive(Clone)]
pub struct Effective {
    /// It has no name for the root of a cluster whose spec is outside Git.
    pub spec: Arc<Spec>,
    pub placement: Placement,
    /// `None` for one from a file that was named, or from a live cluster.
    pub cluster: Option<ClusterId>,
    /// Its cluster's folder, the files of its parents, and then its own.
    pub files: Vec<PathBuf>,
    /// The values that its parents have decrypted, or pasted a secret into.
    pub secrets: Vec<Text>,
    /// Whether a value that is not known has gone into it, or into one of its parents.
    pub is_partial: bool,
    /// The real folder whose share of its objects is wanted, if not all are.
    pub share: Option<PathBuf>,
    /// What has been assumed about its source, and Flux may see otherwise.
    pub doubts: Vec<Diagnostic>,
}

/// A cluster of a repository.
#[derive(Clone, PartialEq)]
pub struct ClusterId {
    /// The repository's top.
    pub root: PathBuf,
    /// Its folder, or its first file if that folder is not all its own.
    pub entry: PathBuf,
}

impl Effective {
    /// One that has no parent.
    pub fn new(spec: Spec, placement: Placement) -> Self {
        Self {
            files: spec.file().map(Path::to_owned).into_iter().collect(),
            spec: Arc::new(spec),
            placement,
            cluster: None,
            secrets: Vec::new(),
            is_partial: false,
            share: None,
            doubts: Vec::new(),
        }
    }

    /// Whether a render with either gives the same.
    pub fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (&self.spec, &other.spec);
        let has_same_spec =
            Arc::ptr_eq(a, b) || (a.node == b.node && a.metadata == b.metadata && a.warnings.len() == b.warnings.len());
        let has_same_place =
            self.placement.folder == other.placement.folder && self.placement.is_like(&other.placement);
        has_same_spec && has_same_place && self.secrets == other.secrets && self.is_partial == other.is_partial
    }

    pub fn known_spec(&self) -> Option<&Arc<Spec>> {
        (!self.spec.name.is_empty()).then_some(&self.spec)
    }

    /// Whether a warning is about something that a parent gave it.
    pub fn has_inherited(&self, warning: &Diagnostic) -> bool {
        let Some(mark) = &warning.mark else { return false };
        let mut is_in_file = |value: &Scalar| value.mark.as_ref().is_some_and(|own| own.path() == mark.path());
        Some(mark.path()) != self.spec.file() && self.spec.node.any_value(&mut is_in_file)
    }
}
