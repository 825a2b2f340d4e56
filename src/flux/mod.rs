//! What Flux adds to kustomize: the Kustomization spec, post-build substitution and SOPS.

mod expression;
mod ignore_file;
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

pub use repository::{Index, Placement, Repository};
pub use source_ignore::{IgnoredFiles, SourceIgnore};
pub use spec::{FLUX_NAMESPACE, GROUP, SourceKind, SourceRef, Spec, is_kustomization};
pub use variables::{Variable, Variables, decode_base64};
