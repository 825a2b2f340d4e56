//! The check of one cluster: the state of each Kustomization, and what is wrong with them.

use std::path::PathBuf;

use super::findings::{Findings, Scene, Severity};
use super::{dependencies, manifests, owners, stale};
use crate::diagnostic::{Code, Diagnostic};
use crate::flux::Name;
use crate::kustomize::Object;
use crate::render::{ClusterPlan, Rendered, Visit};

pub struct Checked {
    /// The cluster's folder.
    pub entry: PathBuf,
    /// Each comes after its parent.
    pub rows: Vec<Row>,
    /// The ResourceSets, whose objects only the Flux Operator can make.
    pub not_expanded: Vec<String>,
}

pub struct Row {
    /// `None` for a root that the repository does not declare.
    pub name: Option<Name>,
    /// Whether it is that of a HelmRelease, and not of a Kustomization.
    pub is_release: bool,
    /// The position of its parent's row.
    pub parent: Option<usize>,
    pub state: State,
    pub objects: Option<usize>,
    pub message: Option<String>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Rendered,
    /// Placeholders stand for encrypted values, or for those that only the cluster has.
    Partial,
    Skipped,
    Failed,
}

#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub clusters: usize,
    pub rendered: usize,
    pub partial: usize,
    pub skipped: usize,
    pub failed: usize,
    pub releases: usize,
    pub not_expanded: usize,
    pub errors: usize,
    pub warnings: usize,
}

impl Totals {
    pub fn add(&mut self, checked: &Checked) {
        self.clusters += 1;
        self.not_expanded += checked.not_expanded.len();
        for row in checked.rows.iter().filter(|row| row.name.is_some()) {
            match row.state {
                _ if row.is_release => self.releases += 1,
                State::Rendered => self.rendered += 1,
                State::Partial => self.partial += 1,
                State::Skipped => self.skipped += 1,
                State::Failed => self.failed += 1,
            }
        }
    }
}

impl Checked {
    pub fn new(plan: &ClusterPlan, visits: &[Visit], findings: &mut Findings) -> Self {
        let cluster = &plan.entry;
        let rows = visits
            .iter()
            .map(|visit| row(visit, Scene { cluster: Some(cluster), spec: visit.spec.as_deref() }, findings))
            .collect();
        let resources = visits.iter().flat_map(|visit| &visit.outcome).flat_map(|rendered| &rendered.resources);
        let resource_sets: Vec<&Object> =
            resources.map(|resource| &resource.object).filter(|object| is_resource_set(object)).collect();
        dependencies::check(plan, visits, &resource_sets, findings);
        owners::check(cluster, visits, findings);
        stale::check(cluster, visits, findings);
        let not_expanded =
            resource_sets.iter().map(|object| format!("{}/{}", object.id.scope(), object.id.name)).collect();
        Self { entry: cluster.clone(), rows, not_expanded }
    }
}

fn is_resource_set(object: &Object) -> bool {
    object.id.gvk.kind == "ResourceSet" && object.id.gvk.group == "fluxcd.controlplane.io"
}

fn row(visit: &Visit, scene: Scene<'_>, findings: &mut Findings) -> Row {
    for doubt in &visit.doubts {
        findings.add(Severity::Warning, doubt, scene);
    }
    // The API server judges the spec, whatever comes of its files.
    for warning in scene.spec.iter().flat_map(|spec| &spec.warnings) {
        let severity = if warning.code == Code::UnknownField { Severity::Error } else { Severity::Warning };
        findings.add(severity, warning, scene);
    }
    // A source that is all but one of ours is more likely a mistake than another repository.
    if let Some(reason) = visit.reason_to_skip().filter(|reason| reason.suggestion().is_some()) {
        findings.add(Severity::Warning, reason, scene);
    }
    let (state, message) = match &visit.outcome {
        Ok(rendered) => state_of(rendered, scene, findings),
        Err(error) if visit.reason_to_skip().is_some() || error.code == Code::NotCached => {
            (State::Skipped, Some(error.message.clone()))
        }
        Err(error) if findings.allows(error, scene.spec) => {
            (State::Skipped, Some(format!("`{}` is allowed: {}", error.code.name(), error.message)))
        }
        Err(error) => {
            findings.add(Severity::Error, error, scene);
            (State::Failed, Some(with_suggestion(error)))
        }
    };
    let name = match (&visit.release, scene.spec) {
        (Some(release), _) => Some(release.id.clone()),
        (None, Some(spec)) if visit.is_declared => Some(spec.id()),
        _ => None,
    };
    Row {
        name,
        is_release: visit.release.is_some(),
        parent: visit.parent,
        state,
        objects: visit.outcome.as_ref().ok().map(|rendered| rendered.resources.len()),
        message,
    }
}

fn state_of(rendered: &Rendered, scene: Scene<'_>, findings: &mut Findings) -> (State, Option<String>) {
    for resource in &rendered.resources {
        manifests::check(&resource.object, scene, findings);
    }
    let mut failure = None;
    let duplicates = rendered.resources.iter().filter_map(|resource| resource.object.history.duplicate.as_ref());
    for diagnostic in rendered.warnings.iter().chain(duplicates) {
        let fails = diagnostic.code.fails_in_flux() || diagnostic.code == Code::DuplicateObject;
        findings.add(if fails { Severity::Error } else { Severity::Warning }, diagnostic, scene);
        if fails && !findings.allows(diagnostic, scene.spec) {
            failure.get_or_insert(diagnostic);
        }
    }
    match (failure, &rendered.lack) {
        (Some(failure), _) => (State::Failed, Some(with_suggestion(failure))),
        (None, Some(lack)) => (State::Partial, Some(lack.message.clone())),
        (None, None) => (State::Rendered, None),
    }
}

fn with_suggestion(error: &Diagnostic) -> String {
    match error.suggestion() {
        Some(suggestion) => format!("{}; {suggestion}", error.message),
        None => error.message.clone(),
    }
}
