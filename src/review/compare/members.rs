//! The Kustomizations of one cluster in two versions, and those that cannot be compared.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::flux::SourceName;
use crate::render::{Rendered, Visit};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Version {
    Base,
    WorkingTree,
}

/// Why the comparison may lack some of what happens to a Kustomization.
pub struct Gap {
    pub name: Option<String>,
    /// `None` if it is so in both.
    pub only_in: Option<Version>,
    pub cause: Diagnostic,
    /// Otherwise it is skipped, through no fault of the repository's.
    pub is_failure: bool,
}

pub struct Members<'a> {
    pub pairs: Vec<Member<'a>>,
    before: &'a [Visit],
    /// For each visit of the base, its position in `pairs`.
    positions: Vec<usize>,
}

pub struct Member<'a> {
    pub before: Option<&'a Visit>,
    pub after: Option<&'a Visit>,
    /// Whether the objects of both versions are known. One that lacks the Kustomization has none,
    /// unless it may only lack it because a parent has failed.
    pub is_comparable: bool,
}

impl<'a> Members<'a> {
    pub fn pair_up(before: &'a [Visit], after: &'a [Visit]) -> Self {
        let mut pairs = Vec::from_iter(after.iter().map(|visit| Member::new(None, Some(visit))));
        // Namesakes pair up in their order.
        let mut unpaired: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (position, visit) in after.iter().enumerate().rev() {
            unpaired.entry((&visit.home, visit.name())).or_default().push(position);
        }
        let mut positions = Vec::new();
        for visit in before {
            let position = unpaired.get_mut(&(&visit.home, visit.name())).and_then(Vec::pop).unwrap_or(pairs.len());
            match pairs.get_mut(position) {
                Some(pair) => *pair = Member::new(Some(visit), pair.after),
                None => pairs.push(Member::new(Some(visit), None)),
            }
            positions.push(position);
        }
        // Each comes after its parent.
        for position in 0..pairs.len() {
            let parent = match (pairs[position].before, pairs[position].after) {
                (None, Some(added)) => added.parent,
                (Some(removed), None) => removed.parent.map(|parent| positions[parent]),
                _ => None,
            };
            if parent.is_some_and(|parent| !pairs[parent].is_comparable) {
                pairs[position].is_comparable = false;
            }
        }
        Self { pairs, before, positions }
    }

    /// The member that rendered a Kustomization of the base, with its visit there.
    pub fn parent_at_base(&self, visit: &Visit) -> Option<(&Member<'a>, &'a Visit)> {
        let parent = visit.parent?;
        Some((&self.pairs[self.positions[parent]], &self.before[parent]))
    }

    /// One that is skipped in both versions counts only if there is a sign that it changes.
    pub fn gaps(&self, is_source_changed: impl Fn(&SourceName) -> bool) -> Vec<(&'a Visit, Gap)> {
        let mut gaps = Vec::new();
        for member in &self.pairs {
            let gap_in = |visit: Option<&'a Visit>, version| Some((visit?, Gap::of(visit?, version)?));
            match (gap_in(member.before, Version::Base), gap_in(member.after, Version::WorkingTree)) {
                (Some((_, old)), Some((visit, new))) if old.cause.identity() == new.cause.identity() => {
                    let has_new_source = source_of(visit).is_some_and(|source| is_source_changed(&source));
                    if new.is_failure || new.cause.code == Code::NotCached || has_new_source || !member.has_same_spec()
                    {
                        gaps.push((visit, Gap { only_in: None, ..new }));
                    }
                }
                (old, new) => gaps.extend(old.into_iter().chain(new)),
            }
        }
        gaps
    }
}

impl<'a> Member<'a> {
    fn new(before: Option<&'a Visit>, after: Option<&'a Visit>) -> Self {
        let has_gap = |visit: &&Visit| Gap::of(visit, Version::Base).is_some();
        Self { before, after, is_comparable: !before.iter().chain(&after).any(has_gap) }
    }

    /// Whether both versions have the very same render.
    pub fn is_untouched(&self) -> bool {
        let render = |visit: Option<&'a Visit>| visit?.outcome.as_ref().ok();
        render(self.before).zip(render(self.after)).is_some_and(|(old, new)| Arc::ptr_eq(old, new))
    }

    pub fn is_release(&self) -> bool {
        self.before.or(self.after).is_some_and(|visit| visit.release.is_some())
    }

    pub fn was_rendered_twice(&self) -> bool {
        self.is_comparable && self.before.is_some() && self.after.is_some() && !self.is_untouched()
    }

    fn has_same_spec(&self) -> bool {
        let spec = |visit: Option<&'a Visit>| {
            visit?.release.as_ref().map(|release| &release.spec).or(visit?.spec.as_ref().map(|spec| &spec.node))
        };
        spec(self.before) == spec(self.after)
    }
}

fn source_of(visit: &Visit) -> Option<SourceName> {
    let Some(release) = &visit.release else { return Some(visit.spec.as_ref()?.source.clone()) };
    let reference = release.spec.get("chartRef").or(release.spec.at(&["chart", "spec", "sourceRef"]))?;
    Some(SourceName::read(reference, &release.id.namespace))
}

/// A folder with no spec may not be meant for Flux at all.
pub fn fails_in_flux(rendered: &Rendered, warning: &Diagnostic) -> bool {
    rendered.spec.is_some() && warning.code.fails_in_flux()
}

impl Gap {
    fn of(visit: &Visit, version: Version) -> Option<Self> {
        let (cause, is_failure) = match &visit.outcome {
            Ok(rendered) => (rendered.warnings.iter().find(|warning| fails_in_flux(rendered, warning))?, true),
            Err(error) => (error, visit.reason_to_skip().is_none() && error.code != Code::NotCached),
        };
        Some(Self { name: visit.name(), only_in: Some(version), cause: cause.clone(), is_failure })
    }

    pub(super) fn fingerprint(&self) -> String {
        format!("{:?} {:?} {}", self.name, self.only_in, self.cause.identity())
    }
}
