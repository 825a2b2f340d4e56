//! A Flux Kustomization as it reaches the cluster: after its parents have given it a namespace,
//! patched it and substituted in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::flux::{Placement, Spec};
use crate::yaml::Text;

#[derive(Clone)]
pub struct Effective {
    pub spec: Arc<Spec>,
    pub placement: Placement,
    /// The files of its parents, from the top, and then its own.
    pub files: Vec<PathBuf>,
    /// The values that its parents have decrypted, or pasted a secret into.
    pub secrets: Vec<Text>,
}

impl Effective {
    /// The [`files`](Self::files) of a child that is written in `file`.
    pub fn files_of_child(&self, file: &Path) -> Vec<PathBuf> {
        [&self.files[..], &[file.to_owned()]].concat()
    }

    /// Whether a warning is about something that a parent gave it.
    pub fn has_inherited(&self, warning: &Diagnostic) -> bool {
        let Some(mark) = &warning.mark else { return false };
        let Some((_, parents)) = self.files.split_last() else { return false };
        Some(mark.path()) != self.spec.file() && parents.iter().any(|file| file == mark.path())
    }
}

impl AsRef<Spec> for Effective {
    fn as_ref(&self) -> &Spec {
        &self.spec
    }
}
