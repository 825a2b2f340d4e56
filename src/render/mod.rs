//! The render: from files and variables to the objects that Flux would apply, with honest names.
//!
//! A `Workspace` holds what all renders share, and a `Unit` for each Kustomization. A unit's render
//! finds its spec (`find`), builds its folder (`build`), gathers its `variables`, and finishes the
//! objects (`post_build`). What it needs to know of other Kustomizations comes from the `survey`.
//! It is synchronous, and knows no cluster, clock or terminal. Commands reach it through a [`Worker`], which gives it a thread of its own.

mod build;
mod charts;
mod children;
mod conflicts;
mod context;
mod effective;
mod find;
mod namespaces;
mod partial;
mod post_build;
mod provenance;
mod query;
mod rendered;
mod request;
mod secrecy;
mod share;
mod stream;
mod survey;
#[cfg(test)]
mod tests;
mod tree;
mod twins;
mod unit;
mod variables;
mod visit;
mod worker;
mod workspace;

pub use charts::{Charts, Depth, Holder, Order, Probe, ReleaseFacts, Stored, has_random_value, with_releases};
pub use effective::Effective;
pub use post_build::{CHECKSUM_ANNOTATION, stem};
pub use query::{Answer, Answers, Query, RepositoryKind, Stop};
pub use rendered::{Rendered, Resource, unused_by_all};
pub use request::{
    Decryption, Goal, ImageOverride, Input, LocalSource, OutsideSources, Overrides, Pick, Request, SearchScope,
    SpecChoice, VariableFlags,
};
pub use survey::{ClusterPlan, Plan};
pub use tree::{Tree, Units};
pub use twins::{Reuse, Twins};
pub use visit::Visit;
pub use worker::Worker;
pub use workspace::UnitId;

pub use crate::kustomize::Retention;
