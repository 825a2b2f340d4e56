//! Flux's own objects, where the API server would refuse them or Flux would not see what was meant.

use super::findings::{Findings, Scene, Severity};
use crate::diagnostic::{ALLOW_ANNOTATION, Code, Diagnostic, problem, suggestion};
use crate::flux::source::FETCHED_KINDS;
use crate::flux::{GROUP, is_go_duration, is_kustomization, placeholder};
use crate::kustomize::Object;
use crate::yaml::Node;

const REQUIRED: [&str; 2] = ["interval", "prune"];
const DURATIONS: [&str; 3] = ["interval", "retryInterval", "timeout"];

/// The path of a field below `spec`, and the values that it may have.
const CHOICES: [(&[&str], &[&str]); 2] = [
    (&["decryption", "provider"], &["sops"]),
    (&["deletionPolicy"], &["MirrorPrune", "Delete", "WaitForTermination", "Orphan"]),
];

/// The fields of a source that decide which files it has.
const SOURCE_FIELDS: [&str; 5] = ["url", "ref", "ignore", "sparseCheckout", "include"];

pub fn check(object: &Object, scene: Scene<'_>, findings: &mut Findings) {
    let mut add = |severity, diagnostic| findings.add(severity, &object.blame(diagnostic), scene);
    for warning in unknown_codes(object) {
        add(Severity::Warning, warning);
    }
    let Some(spec) = object.node.get("spec") else { return };
    let (group, kind) = (object.id.gvk.group.as_str(), object.id.gvk.kind.as_str());
    if kind == "Kustomization" && group == "kustomize.config.k8s.io" && spec.get("sourceRef").is_some() {
        add(Severity::Error, problem!("the apiVersion of a Flux Kustomization is {GROUP}/v1").code(Code::InvalidSpec));
    }
    if group.ends_with(".toolkit.fluxcd.io") && object.id.namespace.is_empty() {
        add(
            Severity::Warning,
            problem!("the object has no namespace, so Flux would refuse it").code(Code::NoNamespace),
        );
    }
    if group == "source.toolkit.fluxcd.io" && FETCHED_KINDS.contains(&kind) {
        for error in fields_in_wrong_case(spec) {
            add(Severity::Error, error);
        }
    }
    if is_kustomization(&object.node) {
        for warning in refusals(spec) {
            add(Severity::Warning, warning.code(Code::InvalidSpec).help("the API server refuses the Kustomization"));
        }
    }
}

fn unknown_codes(object: &Object) -> Vec<Diagnostic> {
    let names = object.allowed_codes().split(',').map(str::trim);
    let warning = |name: &str| {
        problem!("the annotation {ALLOW_ANNOTATION} has {name}, which is no code")
            .help_if(suggestion(name, Code::ALL.iter().map(|code| code.name())))
    };
    names.filter(|name| !name.is_empty() && Code::parse(name).is_none()).map(warning).collect()
}

fn fields_in_wrong_case(spec: &Node) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (key, _) in spec.entries() {
        if let Some(meant) =
            SOURCE_FIELDS.iter().find(|field| key.text != **field && key.text.eq_ignore_ascii_case(field))
        {
            let error = problem!("spec.{} is not a field of a source", key.text).code(Code::UnknownField);
            errors.push(error.at(&key.mark).help(format!("did you mean {meant}?")));
        }
    }
    errors
}

/// What the render can do without, and the Kustomization's schema cannot.
fn refusals(spec: &Node) -> Vec<Diagnostic> {
    let mut refusals = Vec::new();
    let missing: Vec<&str> = REQUIRED.into_iter().filter(|field| spec.get(field).is_none_or(Node::is_null)).collect();
    if !missing.is_empty() {
        refusals.push(problem!("the spec has no {}", missing.join(" and no ")).at(spec.mark()));
    }
    let known = |path: &[&str]| spec.at(path).filter(|value| !value.is_null() && !placeholder::is_in(value.text()));
    for field in DURATIONS {
        if let Some(value) = known(&[field]).filter(|value| !is_go_duration(value.text())) {
            refusals.push(problem!("spec.{field} must be a duration in ms, s, m or h, such as 90s").at(value.mark()));
        }
    }
    for (path, choices) in CHOICES {
        if let Some(value) = known(path).filter(|value| !choices.contains(&value.text())) {
            refusals.push(problem!("spec.{} must be {}", path.join("."), choices.join(" or ")).at(value.mark()));
        }
    }
    refusals
}
