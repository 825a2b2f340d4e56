//! One node of a rendered tree.

use std::sync::Arc;

use super::rendered::Rendered;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::flux::helm::Release;
use crate::flux::{Placement, Spec};
use crate::yaml::Text;

/// What became of one Kustomization, or of the folder at the top.
pub struct Visit {
    /// `None` for a folder with no spec.
    pub spec: Option<Arc<Spec>>,
    /// Set if this is the render of a chart, whose parent has the HelmRelease.
    pub release: Option<Arc<Release>>,
    /// Whether the repository declares that spec.
    pub is_declared: bool,
    /// The position of the visit that led here.
    pub parent: Option<usize>,
    /// The other cluster that an ancestor's `kubeConfig` has put it in.
    pub home: Option<Text>,
    /// Where its `path` leads, if that is known. The folder at the top has it only in its render.
    pub placement: Option<Placement>,
    pub outcome: Result<Arc<Rendered>>,
    /// What has been assumed about its source.
    pub doubts: Vec<Diagnostic>,
}

impl Visit {
    /// `None` for a folder with no spec.
    pub fn name(&self) -> Option<String> {
        match &self.release {
            Some(release) => Some(release.to_string()),
            None => Some(self.spec.as_ref()?.id().to_string()),
        }
    }

    /// The other cluster that its objects go to, if they do.
    pub fn destination(&self) -> Option<&Text> {
        self.spec.as_ref().and_then(|spec| spec.destination.as_ref()).or(self.home.as_ref())
    }

    /// Why it was passed over, if that is no fault of the repository's.
    pub fn reason_to_skip(&self) -> Option<&Diagnostic> {
        let error = self.outcome.as_ref().err()?;
        let is_child = self.is_declared && (self.spec.is_some() || self.release.is_some());
        (is_child && [Code::OtherSource, Code::PartialRender, Code::SuspendedParent].contains(&error.code))
            .then_some(error)
    }
}
