//! The cluster: connecting, planning and applying, and all that makes that safe to leave running.

mod address;
mod api;
mod apply;
mod body;
mod connection;
mod diff;
mod discovery;
mod fields;
mod follow;
mod health;
mod hold;
mod inventory;
mod live;
mod patch_only;
mod plan;
mod prune;
mod send;
mod session;

pub use api::Api;
pub use connection::{ConnectionFlags, Destination, read_kubeconfig};
pub use follow::{answer, follow, names};
pub use health::Rollouts;
pub use inventory::Target;

use session::{Applied, Desired};
pub use session::{ApplyOptions, Session};

/// Flux absorbs managers whose names start with `kubectl`, so it can later remove a field that we added.
pub const DEFAULT_MANAGER: &str = "kubectl-kustomize-watch";

const FLUX_MANAGER: &str = "kustomize-controller";
