//! The errors and warnings of a check, each once, however many clusters have it.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, shown, some_of};
use crate::flux::Spec;
use crate::render::Rendered;

/// A note names this many of the places that have a finding.
const MOST_NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

pub struct Finding {
    pub severity: Severity,
    pub diagnostic: Diagnostic,
}

pub struct Findings {
    allowed: Vec<Code>,
    /// Each with the Kustomizations that have it.
    found: Vec<(Finding, Vec<String>)>,
    positions: FxHashMap<String, usize>,
}

/// Where a finding was made.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// `None` if there is only one.
    pub cluster: Option<&'a Path>,
    pub spec: Option<&'a Spec>,
}

impl<'a> Scene<'a> {
    pub fn of(rendered: &'a Rendered) -> Self {
        Self { cluster: None, spec: rendered.spec.as_deref() }
    }
}

impl Findings {
    pub fn new(allowed: Vec<Code>) -> Self {
        Self { allowed, found: Vec::new(), positions: FxHashMap::default() }
    }

    pub(super) fn allows(&self, diagnostic: &Diagnostic, spec: Option<&Spec>) -> bool {
        self.allowed.contains(&diagnostic.code)
            || diagnostic.is_allowed_by_annotation()
            || spec.is_some_and(|spec| diagnostic.code.is_among(&spec.allowed_codes))
    }

    /// One that belongs to no cluster.
    pub fn add_stray(&mut self, severity: Severity, diagnostic: Diagnostic) {
        if !self.allows(&diagnostic, None) {
            self.found.push((Finding { severity, diagnostic }, Vec::new()));
        }
    }

    /// An error that cannot be allowed.
    pub fn insist(&mut self, diagnostic: Diagnostic) {
        self.found.push((Finding { severity: Severity::Error, diagnostic }, Vec::new()));
    }

    pub fn add(&mut self, severity: Severity, diagnostic: &Diagnostic, scene: Scene<'_>) {
        if self.allows(diagnostic, scene.spec) {
            return;
        }
        let offset = diagnostic.mark.as_ref().map(|mark| mark.offset());
        let position =
            *self.positions.entry(format!("{}\0{offset:?}", diagnostic.identity())).or_insert(self.found.len());
        if position == self.found.len() {
            self.found.push((Finding { severity, diagnostic: diagnostic.clone() }, Vec::new()));
        }
        let parts = [scene.spec.map(|spec| spec.id().to_string()), scene.cluster.map(shown)];
        let place = Vec::from_iter(parts.into_iter().flatten()).join(" of ");
        let (finding, places) = &mut self.found[position];
        finding.severity = finding.severity.max(severity);
        if !place.is_empty() && places.last() != Some(&place) {
            places.push(place);
        }
    }

    /// The errors come last, where a terminal leaves them in sight.
    pub fn into_list(self) -> Vec<Finding> {
        let mut list = Vec::new();
        for (Finding { severity, diagnostic }, places) in self.found {
            let note = (!places.is_empty()).then(|| format!("found in {}", some_of(&places, MOST_NAMED)));
            list.push(Finding { severity, diagnostic: diagnostic.help_if(note) });
        }
        list.sort_by_key(|finding| finding.severity);
        list
    }
}
