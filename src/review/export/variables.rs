//! Which variables an export leaves to Flux, and what its `postBuild` must keep for them.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Code, Diagnostic, Result, problem, some_of};
use crate::flux::{Secrecy, SourceKind, SourceRef, placeholder};
use crate::render::Rendered;
use crate::review::Severity;
use crate::yaml::Text;

/// A message names this many, and counts the rest.
pub const MOST_NAMED: usize = 5;

/// What stays of a `postBuild`.
#[derive(Default)]
pub struct Kept {
    /// Positions in `substituteFrom`.
    pub sources: BTreeSet<usize>,
    /// Keys of `substitute`, whose values a parent may have yet to fill in.
    pub inline: BTreeSet<Text>,
    /// Known values that Flux needs, and gets in `substitute` instead of from their sources.
    pub added: BTreeMap<Text, Text>,
}

/// Whether a variable's value is secret, or is not known.
pub fn is_deferred(rendered: &Rendered, name: &str) -> bool {
    let Some(variable) = rendered.variables.get(name) else { return !rendered.variables.unseen_entries().is_empty() };
    let is_from_secret = rendered.sources_at(variable.entry).iter().any(|source| source.kind == SourceKind::Secret);
    is_from_secret
        || variable.is_secret()
        || variable.is_derived
        || variable.defect.is_some()
        || placeholder::is_in(&variable.value)
}

impl Kept {
    pub fn for_variables(rendered: &Rendered, needed: &BTreeSet<Text>) -> Result<Self> {
        let mut kept = Self::default();
        for name in needed {
            let variable = rendered.variables.get(name);
            match variable {
                Some(variable) if !is_deferred(rendered, name) => {
                    kept.added.insert(name.clone(), variable.value.clone());
                }
                Some(variable) if variable.entry.is_none() => {
                    return Err(problem!(
                        "the secret variable {name} comes from {}, which Flux lacks",
                        variable.source
                    )
                    .help("put it in a Secret, and list that under `postBuild.substituteFrom`"));
                }
                Some(variable) if rendered.sources_at(variable.entry).is_empty() => {
                    kept.inline.insert(name.clone());
                }
                _ => kept.sources.extend(rendered.variables.possible_entries(name)),
            }
        }
        // Flux undoes the escapes only if some variable is defined.
        let has_certain_source = rendered.sources_at(kept.sources.clone()).iter().any(|source| !source.optional);
        if !has_certain_source && kept.inline.is_empty() && kept.added.is_empty() {
            kept.added.insert("KUSTOMIZE_WATCH_EXPORT".into(), "true".into());
        }
        Ok(kept)
    }
}

/// Of the variables that are used: those that only the cluster has, and those that it may override.
pub fn warnings(rendered: &Rendered) -> Vec<Diagnostic> {
    let variables = &rendered.variables;
    let unseen_for = |name: &str| {
        let entries = variables.possible_entries(name).into_iter();
        rendered.sources_at(entries.filter(|entry| variables.unseen_entries().contains(entry)))
    };
    let (mut unknown, mut assumed) = (Vec::new(), Vec::new());
    for name in rendered.uses.keys() {
        match variables.get(name) {
            None if is_deferred(rendered, name) => unknown.push(name.as_str()),
            Some(variable) if placeholder::is_for_variable(&variable.value) => unknown.push(name.as_str()),
            Some(variable)
                if variable.entry.is_some() && !is_deferred(rendered, name) && !unseen_for(name).is_empty() =>
            {
                assumed.push(name.as_str());
            }
            _ => {}
        }
    }
    let mark = |sources: &[&SourceRef]| sources.first().and_then(|source| source.mark.clone());
    let mut warnings = Vec::new();
    if let Some(first) = unknown.first() {
        let warning = problem!("only the cluster can have a value for {}", some_of(&unknown, MOST_NAMED))
            .help("Flux fills it in, but no suffix covers it, so the export cannot restart Pods when it changes");
        warnings.push(warning.at(&mark(&unseen_for(first))));
    }
    if let Some(sources) = assumed.first().map(|name| unseen_for(name)) {
        let listed = Vec::from_iter(sources.iter().map(|source| format!("{} {}", source.kind.name(), source.name)));
        let (names, listed) = (some_of(&assumed, MOST_NAMED), listed.join(" or "));
        let warning =
            problem!("the export has the repository's value for {names}, whatever {listed} has in the cluster");
        warnings.push(warning.at(&mark(&sources)).help("if that source overrides none of them, list it first"));
    }
    warnings.into_iter().map(|warning| warning.code(Code::OnlyInCluster)).collect()
}

/// The variables that a flag gives in the clear, and that Flux takes, or may take, from a Secret.
pub fn exposures(rendered: &Rendered) -> Vec<(Severity, Diagnostic)> {
    let mut exposures = Vec::new();
    for name in rendered.uses.keys().filter(|name| rendered.may_be_secret(name) && !is_deferred(rendered, name)) {
        let Some(variable) = rendered.variables.get(name).filter(|variable| variable.entry.is_none()) else { continue };
        let severity = if variable.secrecy == Secrecy::OverridesSecret { Severity::Error } else { Severity::Warning };
        let problem =
            problem!("the export would have {name} from {} in the clear, in place of a Secret's", variable.source);
        exposures.push((severity, problem.code(Code::PlainSecret).help("leave it out, and Flux fills it in")));
    }
    exposures
}
