//! Objects that two Kustomizations of one cluster apply. They take turns at owning it, and the one
//! that drops it prunes it from under the other.

use std::collections::hash_map::Entry;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::findings::{Findings, Scene, Severity};
use crate::diagnostic::{Code, problem, shown};
use crate::flux::{Spec, placeholder};
use crate::kustomize::Object;
use crate::render::Visit;

pub fn check(cluster: &Path, visits: &[Visit], findings: &mut Findings) {
    let mut owners: FxHashMap<_, (Option<&Spec>, &Object)> = FxHashMap::default();
    let called = |spec: Option<&Spec>| {
        spec.map_or_else(|| format!("the root of {}", shown(cluster)), |spec| spec.id().to_string())
    };
    for visit in visits.iter().filter(|visit| visit.release.is_none()) {
        let (Ok(rendered), spec) = (&visit.outcome, visit.spec.as_deref()) else { continue };
        for object in rendered.resources.iter().map(|resource| &resource.object) {
            let id = &object.id;
            if placeholder::is_in(&id.name) || placeholder::is_in(&id.namespace) {
                continue;
            }
            let namespace = if id.cluster_scoped { "" } else { &id.namespace };
            let (first_spec, first) =
                match owners.entry((visit.destination(), &id.gvk.group, &id.gvk.kind, namespace, &id.name)) {
                    Entry::Occupied(first) => *first.get(),
                    Entry::Vacant(vacant) => {
                        vacant.insert((spec, object));
                        continue;
                    }
                };
            let place = |object: &Object| object.mark.as_ref().map(|mark| (mark.path().to_owned(), mark.offset()));
            let other_place = if place(first) == place(object) { None } else { first.mark.as_ref() };
            let warning = problem!("{id} is applied by both {} and {}", called(first_spec), called(spec))
                .code(Code::OwnedTwice)
                .also("also defined", other_place)
                .allowing(first.allowed_codes())
                .allowing(first_spec.map_or("", |spec| &spec.allowed_codes))
                .help("each takes it over from the other, and either may prune it; keep it in one of them");
            findings.add(Severity::Warning, &object.blame(warning), Scene { cluster: Some(cluster), spec });
        }
    }
}
