//! Warnings about the finished objects of one render.
//!
//! To add a check, write a function like [`dangling_references`] and list it in [`CHECKS`].

use std::sync::Arc;

use super::uses::{Reference, Targets};
use crate::diagnostic::{Code, Diagnostic, problem};
use crate::kustomize::Object;

/// In the order of their warnings.
const CHECKS: [fn(&Finished) -> Vec<Diagnostic>; 1] = [dangling_references];

pub struct Finished<'a> {
    pub objects: &'a [Object],
    /// For each object, the ConfigMaps and Secrets that it names.
    pub references: &'a [Arc<[Reference]>],
    pub targets: &'a Targets<'a>,
}

pub fn run(finished: &Finished) -> Vec<Diagnostic> {
    CHECKS.iter().flat_map(|check| check(finished)).collect()
}

/// References that name no object, but would with a suffix.
fn dangling_references(finished: &Finished) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (user, references) in finished.objects.iter().zip(finished.references) {
        for reference in references.iter() {
            if finished.targets.find(user, reference).is_some() {
                continue;
            }
            let Some(target) = finished.targets.find_suffixed(user, reference) else { continue };
            let warning = problem!(
                "the reference to {} {} has no suffix, and so does not name {}",
                reference.kind.name(),
                reference.name.text,
                target.id
            )
            .code(Code::DanglingReference);
            warnings.push(user.blame(warning.at(&reference.name.mark)).help(why_dangling(user, reference, target)));
        }
    }
    warnings
}

fn why_dangling(user: &Object, reference: &Reference, target: &Object) -> String {
    if target.id.scope() != user.id.scope() {
        return "a reference follows only an object of its own namespace".to_owned();
    }
    if !reference.is_followed {
        return format!(
            "kustomize does not know this field of a {}: add it to a file of configurations, under nameReference",
            user.id.gvk.kind
        );
    }
    "kustomize links names before variables are substituted, so both must be written alike".to_owned()
}
