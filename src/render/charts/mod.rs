//! What the HelmReleases of a tree render to. These objects are for looking at, and are never applied.
//!
//! First each release gets an `Order`, with all that it takes from the tree, the repository and the
//! cluster. Then the orders are run side by side, and each becomes a visit below its Kustomization.

mod chart_source;
mod decoy;
mod finder;
mod local;
mod order;
mod probe;
mod random;
mod run;
mod stored;

use std::sync::Arc;

pub use finder::Holder;
pub use order::{Order, local_charts, orders};
pub use probe::Probe;
pub use random::has_random_value;
pub use run::{Charts, Depth};
pub use stored::Stored;

use super::rendered::Rendered;
use super::visit::Visit;
use crate::diagnostic::Result;
use crate::flux::helm::Target;
use crate::yaml::{Scalar, Text};

/// What is known of a release's render besides its objects.
#[derive(Default)]
pub struct ReleaseFacts {
    pub target: Target,
    /// Equal for renders in which helm was given the same.
    pub digest: String,
    /// For a chart in a source that Flux takes up again only with a new version.
    pub pinned_by_version: Option<ChartVersion>,
    /// The names of the definitions that are from the chart's folder for them.
    pub plain_crds: Vec<Text>,
    pub probes: Vec<Probe>,
}

#[derive(Clone)]
pub struct ChartVersion {
    pub version: Scalar,
    pub digest: String,
}

impl Order {
    /// `parent` has rendered the HelmRelease.
    pub fn visit(&self, parent: Option<&Visit>, outcome: Result<Arc<Rendered>>) -> Visit {
        Visit {
            spec: None,
            release: Some(Arc::clone(&self.release)),
            is_declared: true,
            parent: parent.map(|_| self.parent),
            home: self.destination().or_else(|| parent?.destination().cloned()),
            placement: None,
            outcome,
            doubts: Vec::new(),
        }
    }
}

/// Puts each of `releases` right after its parent.
pub fn with_releases(visits: Vec<Visit>, releases: Vec<Visit>) -> Vec<Visit> {
    let mut releases = releases.into_iter().peekable();
    let (mut all, mut positions): (Vec<Visit>, Vec<usize>) = (Vec::new(), Vec::new());
    for (old_position, visit) in visits.into_iter().enumerate() {
        positions.push(all.len());
        all.push(Visit { parent: visit.parent.map(|parent| positions[parent]), ..visit });
        while let Some(release) = releases.next_if(|release| release.parent == Some(old_position)) {
            all.push(Visit { parent: Some(positions[old_position]), ..release });
        }
    }
    all
}
