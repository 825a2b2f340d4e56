//! What an export leaves pointing at the repository's own layout, or at a source that may not serve.

use crate::diagnostic::{Code, Diagnostic, problem};
use crate::flux::{SourceName, Spec, SyncSettings};
use crate::kustomize::{Id, Object};

/// `source` will serve the export, whose first Kustomization is at `top_path`.
pub fn of_object(object: &Object, source: &SourceName, top_path: &str) -> Option<Diagnostic> {
    let node = &object.node;
    let references = match object.id.gvk.kind.as_str() {
        "HelmRelease" => Vec::from_iter(node.at(&["spec", "chart", "spec", "sourceRef"])),
        "HelmChart" => Vec::from_iter(node.at(&["spec", "sourceRef"])),
        "ArtifactGenerator" => node.items_at(&["spec", "sources"]).iter().collect(),
        _ => Vec::new(),
    };
    let warning = if references.iter().any(|reference| SourceName::read(reference, object.id.scope()) == *source) {
        problem!("{} reads the repository's files from {source}, and an export lacks them", object.id)
            .help("serve the export from another source, with `--source-ref`")
    } else {
        let sync = SyncSettings::all_in(node).into_iter().find(|sync| sync.path() != top_path)?;
        problem!("the Flux Operator syncs the path {}, which is not rewritten", sync.path())
            .at(sync.mark())
            .help(format!("the export has that folder at {top_path}"))
    };
    Some(object.blame(warning.code(Code::UnexportedReference)))
}

pub fn of_spec(spec: &Spec, source: &SourceName) -> Option<Diagnostic> {
    let newly_crosses = spec.source.namespace == spec.namespace && source.namespace != spec.namespace;
    newly_crosses.then(|| {
        problem!("{spec} now has a source in another namespace, which `--no-cross-namespace-refs` forbids")
            .code(Code::UnexportedReference)
            .at(&spec.source_mark)
    })
}

/// For a root that renders itself, and so is expected to bring its own source.
pub fn of_missing_source<'a>(source: &SourceName, mut objects: impl Iterator<Item = &'a Object>) -> Option<Diagnostic> {
    let is_it = |id: &Id| id.gvk.kind == source.kind && id.name == source.name && id.scope() == source.namespace;
    if objects.any(|object| is_it(&object.id)) {
        return None;
    }
    let warning = problem!("{source} is not among the exported objects").code(Code::UnexportedReference);
    Some(warning.help("Flux stops unless the cluster has it: define it in the cluster's folder"))
}
