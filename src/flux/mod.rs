//! What Flux adds to kustomize: the Kustomization spec, post-build substitution and SOPS.

mod artifacts;
mod expression;
pub mod layering;
mod operators;
mod repository;
pub mod sops;
mod source_ignore;
mod spec;
mod string_fields;
pub mod substitute;
#[cfg(test)]
mod tests;
mod variables;

pub use repository::{Placement, Repository, search_root, shared_depth};
pub use source_ignore::{IgnoredFiles, SourceIgnore};
pub use spec::{GROUP, SourceKind, SourceRef, Spec, is_kustomization};
pub use variables::{Variable, Variables, decode_base64};
