//! What Flux adds to kustomize: the Kustomization spec, post-build substitution and SOPS.

mod expression;
mod glob;
pub mod helm;
pub mod layering;
mod operators;
pub mod placeholder;
mod readiness;
mod repository;
mod secret_content;
pub mod sops;
pub mod source;
mod spec;
mod string_fields;
pub mod substitute;
#[cfg(test)]
mod tests;
mod variables;

pub use readiness::{Condition, HealthRule};
pub use repository::{Includes, Index, Repository, SyncSettings, is_yaml};
pub use secret_content::{is_content_field, secret_content};
pub use source::{Placement, SourceName};
pub use spec::{
    Dependency, FLUX_NAMESPACE, GROUP, Name, SourceKind, SourceRef, Spec, has_switch, is_go_duration, is_kustomization,
};
pub use variables::{Secrecy, Variable, Variables, decode_base64};

/// The patch file that `check --fix` writes.
pub const RESTARTS_FILE: &str = "kustomize-watch-restarts.yaml";

/// At the top of a folder that `export` has written.
pub const EXPORT_MARKER: &str = ".kustomize-watch-export";
