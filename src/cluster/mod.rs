//! The cluster: connecting, planning and applying, and all that makes that safe to leave running.

mod apply;
mod body;
mod client;
mod diff;
mod failure;
mod fields;
mod health;
mod hold;
mod inventory;
mod json;
mod live;
mod owner;
mod patch_only;
mod plan;
mod prune;
mod queries;
mod send;
mod session;

pub use client::{Cluster, ConnectionFlags, Destination, read_kubeconfig};
pub use health::Rollouts;
pub use inventory::Target;
pub use owner::Owner;
pub use queries::{answer, follow, kustomization_names, namespace_names};
use session::{Applied, Desired};
pub use session::{ApplyOptions, Session};

/// Flux absorbs managers whose names start with `kubectl`, so it can later remove a field that we added.
pub const DEFAULT_MANAGER: &str = "kubectl-kustomize-watch";

const FLUX_MANAGER: &str = "kustomize-controller";
