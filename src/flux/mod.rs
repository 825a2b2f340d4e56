//! What Flux adds to kustomize: the Kustomization spec, post-build substitution and SOPS.

mod expression;
mod ignore_file;
pub mod layering;
mod operators;
mod repository;
mod secret_content;
pub mod sops;
mod source_ignore;
mod spec;
mod string_fields;
pub mod substitute;
#[cfg(test)]
mod tests;
mod variables;

pub use repository::{Index, Placement, Repository};
pub use secret_content::{is_content_field, secret_content};
pub use source_ignore::{IgnoredFiles, SourceIgnore};
pub use spec::{FLUX_NAMESPACE, GROUP, SourceKind, SourceRef, Spec, is_kustomization};
pub use variables::{Secrecy, Variable, Variables, decode_base64};
