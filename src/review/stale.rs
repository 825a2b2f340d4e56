//! Workloads that keep their old configuration when Flux applies a new value of a variable.

use std::collections::BTreeSet;
use std::path::Path;

use super::findings::{Findings, Scene, Severity};
use super::restarts::{Owned, Setting, VARIABLES_ANNOTATION, Workload};
use super::stale_charts;
use crate::diagnostic::{Code, Diagnostic, problem};
use crate::flux::substitute::mentions_in;
use crate::render::{Rendered, Visit, stem};
use crate::yaml::Text;

/// What it takes to make Flux restart a workload for a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cure {
    Annotation,
    /// The variable may be secret.
    Export,
    /// Another Kustomization has the configuration.
    SameKustomization,
    /// Flux puts no variable in the workload.
    Substitution,
    /// sops refuses a plain value among the encrypted ones.
    PlainManifest,
    /// The workload is from a chart.
    ChartValues,
}

impl Cure {
    pub fn of(workload: &Workload<'_>, setting: &Setting<'_>, name: &str) -> Self {
        if workload.owned.rendered.release.is_some() {
            Self::ChartValues
        } else if !workload.is_beside(&setting.config) {
            Self::SameKustomization
        } else if setting.config.rendered.may_be_secret(name) {
            Self::Export
        } else if !workload.owned.is_substituted() {
            Self::Substitution
        } else if workload.owned.resource.decrypted.history.decrypted {
            Self::PlainManifest
        } else {
            Self::Annotation
        }
    }
}

/// The workloads of one tree. Those that a `kubeConfig` sends elsewhere read what is sent there too.
pub fn workloads_of(visits: &[Visit]) -> Vec<Workload<'_>> {
    let destinations: BTreeSet<Option<&Text>> = visits.iter().map(Visit::destination).collect();
    let mut workloads = Vec::new();
    for destination in destinations {
        let sent = visits.iter().filter(|visit| visit.destination() == destination);
        let renders: Vec<&Rendered> = sent.filter_map(|visit| visit.outcome.as_deref().ok()).collect();
        workloads.extend(Workload::all_of(&renders));
    }
    workloads
}

pub fn check(cluster: &Path, visits: &[Visit], findings: &mut Findings) {
    for workload in workloads_of(visits) {
        let scene = Scene { cluster: Some(cluster), spec: workload.owned.rendered.spec.as_deref() };
        check_annotation(&workload, scene, findings);
        for warning in warnings(&workload).into_iter().chain(stale_charts::warning(&workload)) {
            findings.add(Severity::Warning, &warning, scene);
        }
    }
}

/// A variable may have turned secret since it was put there.
pub fn check_annotation(workload: &Workload<'_>, scene: Scene<'_>, findings: &mut Findings) {
    let Some(annotation) = workload.written_annotation(VARIABLES_ANNOTATION) else { return };
    let Owned { rendered, resource } = workload.owned;
    if !workload.owned.is_substituted() {
        return;
    }
    for mention in mentions_in(annotation) {
        for name in mention.names.iter().filter(|name| rendered.may_be_secret(name)) {
            let error = problem!(
                "{name} may come from a Secret, and anyone who reads the Pods of {} would see it",
                resource.object.id
            )
            .code(Code::SecretInAnnotation)
            .help("`kubectl kustomize-watch check --fix` takes it out of the annotation");
            findings.add(Severity::Error, &mention.locate(&resource.decrypted, error), scene);
        }
    }
}

/// One for each cure that the workload needs.
fn warnings(workload: &Workload<'_>) -> Vec<Diagnostic> {
    let in_template = workload.mentions();
    let mut stale: Vec<(Cure, &Setting<'_>, &Text)> = Vec::new();
    for setting in &workload.settings {
        for name in workload.stale_names(setting, &in_template) {
            if !stale_charts::restarts_for(workload, name) {
                stale.push((Cure::of(workload, setting, name), setting, name));
            }
        }
    }
    stale.sort_by_key(|(cure, ..)| *cure);
    let mut warnings = Vec::new();
    for alike in stale.chunk_by(|(a, ..), (b, ..)| a == b) {
        let (cure, first, _) = alike[0];
        let names = BTreeSet::from_iter(alike.iter().map(|(.., name)| name.as_str()));
        let has_fixed_name = alike.iter().any(|(_, setting, _)| !setting.config.resource.object.history.wants_hash);
        warnings.push(warning(workload, first, &names).help(advice(cure, has_fixed_name)));
    }
    warnings
}

pub fn warning(workload: &Workload<'_>, first: &Setting<'_>, names: &BTreeSet<&str>) -> Diagnostic {
    let object = &workload.owned.resource.object;
    let config = &first.config.resource.decrypted;
    let kind = &config.id.gvk.kind;
    let cause = match stem(config) {
        Some(stem) => format!("Flux computes the name of {kind} {stem} before it fills this in"),
        None => format!("{kind} {} keeps its name, so the Pod template stays the same", config.id.name),
    };
    let warning = problem!("Flux will not restart {} when {} changes", object.id, any_of(names));
    first
        .mention
        .locate(config, warning.code(Code::StaleConfig))
        .now_about(&first.config.resource.object.id)
        .allowing(object.allowed_codes())
        .help(cause)
}

pub fn any_of(names: &BTreeSet<&str>) -> String {
    match Vec::from_iter(names.iter().copied()).split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.iter().copied().collect(),
    }
}

fn advice(cure: Cure, has_fixed_name: bool) -> String {
    let export = if has_fixed_name { "export --roll-unhashed" } else { "export" };
    match cure {
        Cure::Annotation => "run `kubectl kustomize-watch check --fix` to make it restart".to_owned(),
        Cure::Export => format!(
            "`--fix` does not cure this: a value that may come from a Secret must not go into an annotation; use `kubectl kustomize-watch {export}`"
        ),
        Cure::SameKustomization => {
            "`--fix` does not cure this: another Kustomization applies the configuration; move it beside the workload"
                .to_owned()
        }
        Cure::Substitution => format!(
            "`--fix` does not cure this: substitution is disabled for the workload; use `kubectl kustomize-watch {export}`"
        ),
        Cure::ChartValues => stale_charts::ADVICE.to_owned(),
        Cure::PlainManifest => "`--fix` does not cure this: the workload's manifest is encrypted".to_owned(),
    }
}
