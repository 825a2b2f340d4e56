//! Flux's part of the render, and the rehash.

mod cases;
mod generated;
mod rehash;
mod repository;
pub mod sops;
mod variables;

/// A Flux Kustomization in `flux-system`, with more fields of its spec.
pub fn kustomization(name: &str, path: &str, fields: &str) -> String {
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 1h, prune: true, path: '{path}', sourceRef: {{kind: GitRepository, name: flux-system}}, {fields}}}\n"
    )
}
