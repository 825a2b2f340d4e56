//! One folder's share of a Kustomization's objects.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Result, problem, shown};
use crate::flux::Spec;
use crate::kustomize::Built;
use crate::yaml::Scalar;

/// The objects that have come from `folder` or through it. The generated objects that they name come
/// along, since their names may be ones that Flux has never applied.
pub fn of(built: &Built, folder: &Path, spec: &Spec) -> Result<Built> {
    let objects = &built.objects;
    let generated: FxHashMap<_, usize> =
        (0..objects.len()).filter(|at| objects[*at].history.wants_hash).map(|at| (objects[at].id.key(), at)).collect();
    let mut waiting: Vec<usize> = (0..objects.len()).filter(|at| objects[*at].is_in_share).collect();
    if waiting.is_empty() {
        let error = problem!("no object of {spec} comes from {}", shown(folder));
        return Err(error
            .code(Code::UnclearKustomization)
            .help("to go without a Flux Kustomization, give `--no-flux`"));
    }
    let mut kept = FxHashSet::default();
    while let Some(at) = waiting.pop() {
        if kept.insert(at) {
            let mut add_linked =
                |scalar: &Scalar| waiting.extend(scalar.linked_names().iter().filter_map(|key| generated.get(key)));
            objects[at].node.for_each_value(&mut add_linked);
        }
    }
    let is_about_share =
        |warning: &&Diagnostic| warning.mark.as_ref().is_none_or(|mark| mark.path().starts_with(folder));
    Ok(Built {
        objects: (0..objects.len()).filter(|at| kept.contains(at)).map(|at| objects[at].clone()).collect(),
        warnings: built.warnings.iter().filter(is_about_share).cloned().collect(),
        config: built.config.clone(),
        skipped: Vec::new(),
    })
}

/// The spec less the health checks of objects that are not in the share.
pub fn spec_for(spec: &Spec, share: &Built) -> Spec {
    let mut spec = spec.clone();
    spec.health_checks.retain(|check| {
        share.objects.iter().any(|object| object.id.gvk.kind == check.kind && object.id.name == check.name)
    });
    spec
}
