//! End to end, against a real control plane.

mod agreement;
mod apply;
mod as_flux;
mod connections;
mod diff;
mod drift;
mod faults;
pub mod hold;
mod identity;
mod inventory;
mod kubeconfig;
mod logs;
mod overrides;
mod ownership;
pub mod patch_only;
mod preview;
mod provenance;
mod prune;
mod recreation;
mod remedies;
mod removal;
mod requests;
pub mod rollout;
mod secret_marks;
mod secrets;
mod sharing;
mod sick_api;
mod simulation;
mod slips;
mod soak;
mod spec_warnings;
mod status;
pub mod terminal;
mod terminating;
mod trees;
mod tutorial;
mod watch;

/// A file with a plain ConfigMap, in the form that `Tree::add` takes.
pub fn config_map(name: &str) -> String {
    format!("\n-- {name}.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{a: b}}}}\n")
}

/// A kustomization of plain ConfigMaps.
pub fn config_maps(names: &[&str]) -> String {
    let listed: String = names.iter().map(|name| format!("- {name}.yaml\n")).collect();
    format!("-- kustomization.yaml\nresources:\n{listed}{}", names.iter().copied().map(config_map).collect::<String>())
}

/// `flux.yaml`: a Flux Kustomization `app` for the tree's root, with more fields of its spec.
pub fn flux_file(fields: &str) -> String {
    format!(
        "\n-- flux.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: app, namespace: @NS@}}\n\
         spec: {{interval: 1h, path: ./, sourceRef: {{kind: GitRepository, name: repo}}, {fields}}}\n"
    )
}
